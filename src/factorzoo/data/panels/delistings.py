"""Add the delisting returns that JKP's and legacy CRSP's files keep in a column of their own."""

from dataclasses import replace

import numpy as np

from factorzoo.data.files.headers import simplified
from factorzoo.data.files.sources import renaming
from factorzoo.data.files.tables import Table
from factorzoo.data.panels.keys import gather
from factorzoo.data.panels.layout import PanelSpec, is_jkp
from factorzoo.data.panels.returns import StockReturns, read_returns
from factorzoo.numerics.arrays import Floats

_JKP_LEAD, _CRSP_DELISTING = "ret_exc_lead1m", "dlret"
# A total and an excess return differ by the risk-free rate, which stays below this in a month.
_HIGHEST_RATE = 0.015
# If this share of the delisting returns are the month's return already, someone has added them.
_COPIED = 0.1


def delisting_column(table: Table, spec: PanelSpec) -> str | None:
    """The column with the delisting returns that the column of returns leaves out."""
    returns, found = simplified(str(spec.returns)), None
    if spec.timing == "same-month" and returns.startswith("ret"):
        found = table.find(_JKP_LEAD)
    if not found and spec.timing != "lead" and returns in ("ret", "retx"):
        found = table.find(_CRSP_DELISTING)
    dropped = [table.column(name) for name in renaming(table.source.drop or ())]
    return None if found in dropped else found


def with_delistings(returns: StockReturns, spec: PanelSpec) -> tuple[StockReturns, list[str]]:
    """The returns with their delistings, and what the summary must say about those."""
    table, name = returns.keys.columns.table, str(spec.returns)
    column = delisting_column(table, spec)
    if column is None:
        return returns, _warnings(table, spec)
    is_lead = simplified(column) != _CRSP_DELISTING
    last = None if returns.last is None else returns.last - int(is_lead)
    extra = read_returns(returns.keys, column, last) / table.source.scale
    if not is_lead:
        return _compounded(returns, extra, name, column)
    return _continued(returns, extra, name, column)


def _warnings(table: Table, spec: PanelSpec) -> list[str]:
    name = str(spec.returns)
    if is_jkp(table) and spec.timing == "same-month":
        return [
            f"JKP's {name} lacks the month in which a stock is delisted, which flatters failing "
            f"stocks. Include the column {_JKP_LEAD}, which has it."
        ]
    is_legacy = name.lower() in ("ret", "retx") and table.find("shrcd", "exchcd", "dlstcd")
    if (is_legacy or {"PERMNO", "RET"} <= {*table.columns}) and not table.find(_CRSP_DELISTING):
        return [
            f"In CRSP's legacy files, {name} lacks the delisting return, which flatters failing "
            "stocks. Include the column DLRET, unless it has been added already."
        ]
    return []


def _compounded(
    returns: StockReturns, delisting: Floats, name: str, column: str
) -> tuple[StockReturns, list[str]]:
    rows = np.flatnonzero(np.abs(delisting) > 0)
    if not len(rows):
        return returns, []
    own, extra = returns.values[rows], delisting[rows]
    if not np.isnan(own).any() and np.isclose(own, extra, rtol=1e-6).mean() >= _COPIED:
        return returns, [f"{name} holds the delisting returns already, so {column} was not added."]
    values = returns.values.copy()
    values[rows] = (1 + np.nan_to_num(own)) * (1 + extra) - 1
    alert = (
        f"Delisting returns from {column} were compounded with {name}: {len(rows):,}. If {name} "
        f"has them already, say {returns.keys.columns.table.source.spelled('drop', column)}."
    )
    return replace(returns, values=values), [alert]


def _continued(
    returns: StockReturns, lead: Floats, name: str, column: str
) -> tuple[StockReturns, list[str]]:
    """JKP drop a delisting month's row, but its return is still in the row before, as the lead."""
    keys = returns.keys
    following = gather(returns.values, keys.rows_of(keys.stock, keys.period + 1))
    lacking = np.isnan(following) & np.isfinite(lead)
    differences = np.abs(following - lead)[np.isfinite(following + lead)]
    if not lacking.any() or not len(differences) or np.median(differences) > _HIGHEST_RATE:
        return returns, []
    alert = (
        f"Returns that {name} lacks, such as those of delistings, were taken from {column}: "
        f"{np.count_nonzero(lacking):,}."
    )
    return replace(returns, values=np.where(lacking, lead, following), ahead=1), [alert]
