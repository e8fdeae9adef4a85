"""Find the dates and the series in a wide or a long table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from factorzoo.data.files.headers import DATE_NAMES, is_unnamed
from factorzoo.data.files.sources import ReturnKind, Units
from factorzoo.data.files.tables import Table
from factorzoo.data.known import Known
from factorzoo.errors import require

_SERIES_NAMES = (
    "name", "signalname", "factor", "anomaly", "signal", "series", "predictor", "characteristic",
    "variable", "portfolio", "strategy", "acronym",
)  # fmt: skip
_RETURN_NAMES = ("ret", "return", "returns", "value", "lsret", "retls", "excessreturn", "r")
_RISK_FREE = re.compile(r"(r_?f(ree)?|risk[\W_]*free|t[\W_]*bill)([\W_]*rate)?", re.I)
# Any series of returns has a loss or a number below 1, and no date, count or name has.
_RETURN = r"^[-−(]\d*[.,]\d|^\+?0?[.,]\d"
_DATE = r"^(\d{5,8}(\.0)?$|\d{4}\D\d|\d\d?\D\w+\D\d\d|\d\d?\D\d{4}$|\pL{3,9}\W+\d\d)"
_FULL_DATE = re.compile(
    r"^((19|20)\d\d[-/m]?[01]\d([-/]?[0-3]\d)?|\d\d?[-/. ]\w{1,9}[-/. ]\d{2,4})($|[ T]\d)"
)
_DATE_PARTS = {"year": r"\d{2,4}", "month": r"\d\d?|\pL+\.?", "day": r"\d\d?"}
_MOST_LONG_COLUMNS = 12
_STOCK_NAMES = ("permno", "gvkey", "ticker", "cusip")


@dataclass(frozen=True)
class Layout:
    """Where a table keeps its returns.

    A long table has a `series` and a `value` column, and may have one of `costs`. A wide one has
    a column per series, which `columns` maps to the series' names. `dates` is one column, or year
    and month, or none. `returns` says whether they are total or excess ones, if the layout tells.
    If `certain` is false, only column names suggest the publisher, so that a copy may have been
    converted to decimals since. Total returns that are only `presumed` to be so are used as they
    stand where there is no risk-free rate. `known` has the facts that the table itself states.
    """

    name: str
    table: Table
    dates: tuple[str, ...]
    columns: Mapping[str, str] = field(default_factory=dict)
    series: str | None = None
    value: str = ""
    costs: tuple[str, ...] = ()
    units: Units = "decimal"
    certain: bool = True
    missing: tuple[float, ...] = ()
    returns: ReturnKind | None = None
    notes: tuple[str, ...] = ()
    presumed: bool = False
    known: Mapping[str, Known] = field(default_factory=dict)


def is_risk_free(name: str) -> bool:
    return bool(_RISK_FREE.fullmatch(name))


def _holds_returns(table: Table, column: str) -> bool:
    return table.sample(column).str.contains(_RETURN).any()


def _key(table: Table, *names: str) -> str | None:
    """The first column with one of these names that is not a series called "time" or "factor"."""
    found = filter(None, map(table.find, names))
    return next((column for column in found if not _holds_returns(table, column)), None)


def _date_parts(table: Table) -> dict[str, str]:
    """The columns that hold just the year, the month or the day."""
    parts = {}
    for part, pattern in _DATE_PARTS.items():
        if column := table.find(part):
            fits = table.sample(column).str.contains(rf"^({pattern})(\.0)?$")
            if 2 * fits.sum() > len(fits):
                parts[part] = column
    return parts


def date_columns(table: Table) -> tuple[str, ...]:
    """The column that dates the rows, or the columns of year and month."""
    parts = _date_parts(table)
    split = "year" in parts and "month" in parts
    if named := _key(table, *(name for name in DATE_NAMES if name != "month" or not split)):
        return (named,)
    if split:
        return tuple(parts.values())
    typed = [name for name, kind in table.schema.items() if kind in (pl.Date, pl.Datetime)]
    if typed:
        return (typed[0],)
    for column in (*table.columns[:3], table.columns[-1]):
        dated = table.sample(column).head(1).str.contains(_DATE).any()
        if dated and not _holds_returns(table, column):
            return (column,)
    return ()


def _other_dates(table: Table, calendar: set[str]) -> list[str]:
    """Further columns of dates, such as the last trading day beside the month."""
    first = table.top.row(0) if calendar and table.top.height else ()
    cells = zip(table.columns, first, strict=False)
    dated = [
        name for name, cell in cells if not isinstance(cell, float) and _FULL_DATE.match(str(cell))
    ]
    return [
        name
        for name in dated
        if name not in calendar and table.sample(name).str.contains(_FULL_DATE.pattern).all()
    ]


def plain_layout(table: Table) -> Layout:
    dates = date_columns(table)
    calendar = {*dates, *_date_parts(table).values()} if dates else set()
    calendar |= set(_other_dates(table, calendar))
    rest = [name for name in table.columns if name not in calendar]
    stock = _key(table, *_STOCK_NAMES) or (_key(table, "id") if len(rest) > 2 else None)
    require(
        not stock,
        f"{table.label} has a column {stock}, so it is a panel of stocks, not a table of "
        "long-short returns. For a panel, give base-rate or vet --id, --month, --returns and "
        "--timing.",
    )
    series, value = _key(table, *_SERIES_NAMES), table.find(*_RETURN_NAMES)
    if series and (series in calendar or not len(table.sample(series))):
        series = None  # The dates have that name, or a series that starts late.
    if dates and not (series and value) and len(rest) <= _MOST_LONG_COLUMNS:
        returns = [name for name in rest if _holds_returns(table, name)]
        labels = [name for name in rest if name not in returns]
        labels = [name for name in labels if not is_unnamed(name)] or labels
        if len(returns) == 1 and (series or (len(labels) == 1 and _repeats(table, dates))):
            series, value = series or labels[0], returns[0]
    if series and value:
        return Layout("long", table, dates, series=series, value=value)
    return Layout("wide", table, dates, {name: name for name in rest})


def _repeats(table: Table, dates: tuple[str, ...]) -> bool:
    """Whether most dates have several rows, as in a long table."""
    with table.reading():
        return 2 * (rows := table.select(dates).collect()).is_duplicated().sum() > rows.height
