"""Recognise each publisher's table of returns, and say how it is to be read."""

import re
from collections.abc import Callable
from dataclasses import replace

import polars as pl

from factorzoo.data.files.delimited import is_french
from factorzoo.data.files.headers import GUARDED_TEXT, simplified
from factorzoo.data.files.headers import OSAP_NAMES as OSAP_NAMES
from factorzoo.data.files.tables import Table
from factorzoo.data.known import Known
from factorzoo.data.series.layouts import Layout, date_columns, plain_layout
from factorzoo.errors import listed, require


def _french(table: Table) -> Layout | None:
    if not is_french(table.preamble):
        return None
    title = table.preamble.strip().splitlines()[-1].strip(' \t,;"')
    portfolios = bool(re.search(r"weight.*returns", title, re.I))
    return replace(
        plain_layout(table),
        name="French",
        units="percent",
        missing=(-99.99, -999),
        returns="total" if portfolios else "excess",
        notes=(f"Read the first block: {title}.",) if portfolios else (),
    )


def _one_value(table: Table, written: pl.Series, wanted: str | None, option: str) -> Table:
    """Narrow a long table to the one location or weighting that is meant, of those `written`."""
    column, plain = written.name, written.cast(pl.String).str.strip_chars().str.to_lowercase()
    found = sorted(set(plain.drop_nulls()) - {"", column.lower()})
    require(
        wanted.lower() in found if wanted else len(found) <= 1,
        f"{table.label} has these values of {column}: {listed(found, 20)}. Pick one, as in "
        f"{table.source.spelled(option, 'usa' if 'usa' in found else ''.join(found[:1]))}.",
    )
    if not wanted:
        return table
    return table.filter(pl.col(column).is_in(written.filter(plain == wanted.lower()).to_list()))


def _jkp(table: Table) -> Layout | None:
    location, weighting, series, value = map(table.find, ("location", "weighting", "name", "ret"))
    if not (location and weighting and series and value):
        return None
    with table.reading():
        kinds = table.frame.select(pl.col(location, weighting).unique().implode()).collect()
    table = _one_value(table, kinds[location].explode(), table.source.location, "location")
    if table.source.location:
        with table.reading():
            kinds = table.frame.select(pl.col(weighting).unique().implode()).collect()
    table = _one_value(table, kinds[weighting].explode(), table.source.weighting, "weighting")
    # The returns are signed already, so the direction column is never applied.
    return Layout("JKP", table, date_columns(table), series=series, value=value, returns="excess")


def _osap(table: Table) -> Layout | None:
    port = table.find("port")
    if port and table.find("signalname"):
        table = table.filter(pl.col(port).cast(pl.String) == "LS")
    elif not (
        table.label.lower().startswith("predictorlsret")
        or sum(table.find(name) is not None for name in OSAP_NAMES) >= 3
    ):
        return None
    return replace(
        plain_layout(table), name="OSAP", units="percent", certain=False, returns="excess"
    )


def _global_q(table: Table) -> Layout | None:
    if not (table.find("year") and table.find("R_MKT") and table.find("R_IA", "R_F")):
        return None
    layout = plain_layout(table)
    columns = {name: name.upper().removeprefix("R_") for name in layout.columns}
    columns = {old: "RF" if new == "F" else new for old, new in columns.items()}
    return replace(
        layout, name="global-q", columns=columns, units="percent", certain=False, returns="excess"
    )


def _global_q_portfolios(table: Table) -> Layout | None:
    ranks = [name for name in table.columns if name.lower().startswith("rank_")]
    if not (ranks and table.find("nstocks") and (value := table.find("ret_vw"))):
        return None
    parts = (
        name[len("rank_") :] + "_" + pl.col(name).cast(pl.String).str.strip_suffix(".0")
        for name in ranks
    )
    table = replace(
        table, frame=table.frame.with_columns(pl.concat_str(parts, separator="_").alias(ranks[0]))
    )
    layout = Layout("global-q portfolios", table, date_columns(table), series=ranks[0], value=value)
    return replace(layout, units="percent", certain=False, returns="total")


def _own_results(table: Table) -> Layout | None:
    """The table `returns` of `sort` or `combine`: gross returns and their costs, in percent."""
    series = "signal" if "turnover" in table.schema and "signal" in table.schema else "strategy"
    if not {series, "gross", "net"} <= set(table.columns):
        return None
    gross, net = (pl.col(name).cast(pl.Float64, strict=False) for name in ("gross", "net"))
    # Net returns that are the gross ones throughout mean that no cost was known, not that it is 0.
    charged = pl.when((gross != net).any().over(series)).then((gross - net).round(12))
    costs = {} if "cost" in table.schema else {"cost": charged}
    table = replace(table, frame=table.frame.with_columns(**costs))
    layout = Layout("sort" if series == "signal" else "combine", table, date_columns(table))
    layout = replace(layout, series=series, value="gross", costs=("cost",))
    return replace(layout, units="percent", certain=False, returns="excess")


def _base_rate_returns(table: Table) -> Layout | None:
    """The table `returns` of `base-rate`, in percent."""
    if table.columns != ["month", "name", "gross", "cost", "in_zoo"]:
        return None
    layout = Layout("base-rate", table, ("month",), series="name", value="gross", costs=("cost",))
    return replace(layout, units="percent", returns="excess")


def _scan_returns(table: Table) -> Layout | None:
    """The table `remaining_returns` of `scan`, in percent."""
    if table.columns != ["month", "anomaly", "percent", "cost"]:
        return None
    require(table.top.height, f"{table.label} is a scan after which no anomaly remains.")
    names = pl.col("anomaly").cast(pl.String).str.replace(GUARDED_TEXT, "${1}")
    table = replace(table, frame=table.frame.with_columns(names))
    layout = Layout("scan", table, ("month",), series="anomaly", value="percent", costs=("cost",))
    return replace(layout, units="percent", returns="excess")


def _sorted_portfolios(table: Table) -> Layout | None:
    """The table `portfolio_returns` of `sort`, in percent. Series are named as in value_10."""
    if table.columns[1:4] != ["signal", "portfolio", "return"]:
        return None
    signal = pl.col("signal").cast(pl.String).str.replace(GUARDED_TEXT, "${1}")
    names = pl.concat_str(signal, "portfolio", separator="_").alias("signal")
    table = replace(table, frame=table.frame.with_columns(names))
    layout = Layout(
        "sorted portfolios", table, (table.columns[0],), series="signal", value="return"
    )
    if table.columns[4:] != ["kind", "suspect"]:  # It may be anyone's, so nothing is known.
        return layout
    with table.reading():
        facts = table.frame.select("signal", "kind", pl.col("suspect").cast(pl.String)).unique()
        rows = facts.collect().rows()
    kinds = {kind for _, kind, _ in rows}
    require(
        "excess" not in kinds or len(kinds) == 1,
        f"{table.label} mixes total and excess returns. Give each kind as an input of its own.",
    )
    return replace(
        layout,
        units="percent",
        certain=False,
        returns="excess" if "excess" in kinds else "total",
        presumed="presumed total" in kinds,
        known={name: Known(suspect=str(x).lower() == "true", ours=True) for name, _, x in rows},
    )


def _pastor_stambaugh(table: Table) -> Layout | None:
    traded = [name for name in table.columns if simplified(name).startswith("tradedliq")]
    if not traded:
        return None
    note = "Took the traded factor only: the other columns are not returns."
    dates = (table.columns[0],)
    return Layout(
        "Pastor-Stambaugh",
        table,
        dates,
        {traded[0]: "LIQ"},
        missing=(-99,),
        returns="excess",
        notes=(note,),
    )


def _aqr(table: Table) -> Layout | None:
    if "AQR Capital" not in table.preamble:
        return None
    # Its first sheet is the one that everybody means.
    layout = plain_layout(replace(table, alerts=()))
    return replace(layout, name="AQR", returns="excess", notes=table.alerts)


_PUBLISHERS: tuple[Callable[[Table], Layout | None], ...] = (
    _french,
    _jkp,
    _osap,
    _global_q,
    _global_q_portfolios,
    _own_results,
    _base_rate_returns,
    _scan_returns,
    _sorted_portfolios,
    _pastor_stambaugh,
    _aqr,
)


def recognise(table: Table) -> Layout:
    """The first publisher's layout that fits, else a plain wide or long table."""
    known = (publisher(table) for publisher in _PUBLISHERS)
    return next(filter(None, known), None) or plain_layout(table)
