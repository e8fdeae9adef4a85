"""Audit a search of which only the Sharpe ratios were kept."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import polars as pl
from scipy.special import stdtr, stdtrit

from factorzoo.commands.audit.result import AuditResult
from factorzoo.commands.audit.winner import AuditOptions, TestedSearch, judge_winner
from factorzoo.data.files.cells import read_cells
from factorzoo.data.files.sources import as_sources
from factorzoo.data.files.tables import Table, open_table
from factorzoo.errors import InputError, listed, require
from factorzoo.methods.audit.deflation import expected_best
from factorzoo.numerics.arrays import Floats
from factorzoo.runs.result import left_out_table
from factorzoo.stats.corrections import adjusted
from factorzoo.stats.performance import yearly

_SHARPE = ("sharpe", "sharpe_ratio", "annual_sharpe", "annualised_sharpe", "annualized_sharpe")
_NAME = ("name", "trial", "strategy", "variant", "id", "run")
_NORMAL = {"skewness": 0.0, "kurtosis": 3.0}
HOW_TO_GIVE_A_LOG = (
    "A log of Sharpe ratios needs the length of its sample. For five years of daily returns, give "
    "--periods 1260 and --periods-per-year 252."
)


def is_numbers(given: Any) -> bool:
    """Whether this is a flat list or array of numbers. A pandas Series with dates is not."""
    is_flat = isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.ndim == 1)
    return is_flat and len(given) > 0 and all(isinstance(value, Real) for value in given)


def is_log(given: Any) -> bool:
    try:
        return bool(open_log(given).find(*_SHARPE))
    except InputError:
        return False


def open_log(given: Any) -> Table:
    """A table, or plain numbers as a table of one column."""
    if hasattr(given, "rename_axis") and given.ndim == 1:  # A pandas Series, with its names.
        given = given.rename("sharpe").rename_axis("name").reset_index()
    elif hasattr(given, "rename_axis") and given.index.dtype.kind == "O":  # Names in the index.
        if given.index.nlevels == 1 and "name" not in given:
            given = given.rename_axis("name").reset_index()
    elif isinstance(given, pl.Series):
        given = given.to_numpy()
    if is_numbers(given):
        given = pl.DataFrame({"sharpe": np.array(given, dtype=np.float64)})
    sources = as_sources(given)
    require(len(sources) == 1, "A log of Sharpe ratios is one table. Put all its trials in one.")
    return open_table(sources[0])


def audit_log(table: Table, options: AuditOptions) -> AuditResult:
    """Holm's rule holds whatever the trials' correlation, which a log does not show."""
    periods, per_year = options.periods, options.periods_per_year
    if periods is None or per_year is None:
        raise InputError(HOW_TO_GIVE_A_LOG)
    names, ratios, shapes = _read(table)
    known, tried = np.isfinite(ratios), len(ratios)
    sharpe = ratios[known] / yearly(1.0, per_year)
    t = sharpe * np.sqrt(periods)
    shape = np.where(np.isnan(shapes), [*_NORMAL.values()], shapes)[known][t.argmax()]
    require(
        shape[1] >= 1 + shape[0] ** 2,
        f"{table.label}: no returns have a skewness of {shape[0]:g} and a kurtosis of "
        f"{shape[1]:g}. If that is excess kurtosis, add 3.",
    )
    search = TestedSearch(
        names=names.filter(known).to_list(),
        sharpe=sharpe,
        se=np.full(len(t), periods**-0.5),
        periods=np.full(len(t), periods),
        t=t,
        p=adjusted(stdtr(periods - 1, -t), "holm", unseen=tried - len(t)),
        shape=(shape[0], shape[1]),
        luck=(expected_best(tried), -stdtrit(periods - 1, options.significance / tried)),
        independent=tried,
        informative=_informative(t),
        periods_per_year=per_year,
    )
    result = judge_winner(search, options.significance)
    why = f"no Sharpe ratio, but counted as tried: {listed(names.filter(~known))}"
    return replace(
        result,
        settings={**result.settings, "input": "log", "tried": tried},
        inputs=(table.provenance("log of Sharpe ratios"),),
        left_out=left_out_table([("trials", tried - len(t), why)]),
    )


def _read(table: Table) -> tuple[pl.Series, Floats, Floats]:
    """Names, yearly Sharpe ratios, and (trials, 2) of any skewness and kurtosis."""
    table.source.allow()
    column, name = table.find(*_SHARPE), table.find(*_NAME)
    require(
        column,
        f"{table.label} has no column `sharpe`; its columns are {listed(table.columns)}. Name the "
        "yearly Sharpe ratios so; or, if these are returns, leave out --periods.",
    )
    moments = {at: found for at, moment in enumerate(_NORMAL) if (found := table.find(moment))}
    keys, values = read_cells(table, [name] if name else [], [str(column), *moments.values()])
    require(np.isfinite(values[0]).any(), f"{table.label} has no Sharpe ratio. Export it again.")
    rows = pl.select(pl.format("trial {}", pl.int_range(1, values.shape[1] + 1))).to_series()
    shapes = np.full((len(rows), 2), np.nan)
    shapes[:, list(moments)] = values[1:].T
    return keys[name].cast(pl.String).fill_null(rows) if name else rows, values[0], shapes


def _informative(t: Floats) -> float:
    """Independent trials' t-statistics have a variance of 1 or more. Less shows shared luck."""
    correlation = max(1 - t.var() - 2 * np.sqrt(2 / len(t)), 0.0) if np.ptp(t) else 1.0
    return float(len(t) / (1 + (len(t) - 1) * correlation))
