"""Recognise each publisher's table of returns, and say how it is to be read."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from factorzoo.data.files.delimited import is_french
from factorzoo.data.files.headers import DATE_NAMES, is_unnamed, simplified
from factorzoo.data.files.tables import Table
from factorzoo.errors import listed, require

_SERIES_NAMES = (
    "name", "signalname", "factor", "anomaly", "signal", "series", "predictor", "characteristic",
    "variable", "portfolio", "strategy", "acronym",
)  # fmt: skip
_RETURN_NAMES = ("ret", "return", "returns", "value", "lsret", "retls", "excessreturn", "r")
_RISK_FREE = re.compile(r"(r_?f(ree)?|risk[\W_]*free|t[\W_]*bill)([\W_]*rate)?", re.I)
# Any series of returns has a loss or a number below 1, and no date, count or name has.
_RETURN = r"^[-−(]\d*[.,]\d|^\+?0?[.,]\d"
_DATE = r"^(\d{5,8}(\.0)?$|\d{4}\D\d|\d\d?\D\w+\D\d\d|\d\d?\D\d{4}$|\pL{3,9}\W+\d\d)"
_DATE_PARTS = {"year": r"\d{2,4}", "month": r"\d\d?|\pL+\.?", "day": r"\d\d?"}
_MOST_LONG_COLUMNS = 12
_STOCK_NAMES = ("permno", "gvkey", "ticker", "cusip")
OSAP_NAMES = (
    "AbnormalAccruals", "AccrualsBM", "AnnouncementReturn", "AssetGrowth", "BMdec", "BetaFP",
    "CBOperProf", "ChInvIA", "CompEquIss", "IdioVol3F", "Mom12m", "ShareIss1Y", "STreversal",
)  # fmt: skip


@dataclass(frozen=True)
class Layout:
    """Where a table keeps its returns.

    A long table has a `series` and a `value` column. A wide one has a column per series, which
    `columns` maps to the series' names. `dates` is one column, or year and month, or none.
    If `certain` is false, only column names suggest the publisher, so that a copy may have been
    converted to decimals since.
    """

    name: str
    table: Table
    dates: tuple[str, ...]
    columns: Mapping[str, str] = field(default_factory=dict)
    series: str | None = None
    value: str = ""
    units: str = "decimal"
    certain: bool = True
    missing: tuple[float, ...] = ()
    excess: bool = True
    notes: tuple[str, ...] = ()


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


def _plain(table: Table) -> Layout:
    dates = date_columns(table)
    calendar = {*dates, *_date_parts(table).values()} if dates else set()
    rest = [name for name in table.columns if name not in calendar]
    stock = _key(table, *_STOCK_NAMES) or (_key(table, "id") if len(rest) > 2 else None)
    require(
        not stock,
        f"{table.label} has a column {stock}, so it is a panel of stocks, not a table of "
        "long-short returns. For a panel, give base-rate or vet --id, --month, --returns and "
        "--timing.",
    )
    series, value = _key(table, *_SERIES_NAMES), table.find(*_RETURN_NAMES)
    if series and not len(table.sample(series)):
        series = None  # A series of that name that starts late.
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


def _french(table: Table) -> Layout | None:
    if not is_french(table.preamble):
        return None
    title = table.preamble.strip().splitlines()[-1].strip(' \t,;"')
    portfolios = bool(re.search(r"weight.*returns", title, re.I))
    return replace(
        _plain(table),
        name="French",
        units="percent",
        missing=(-99.99, -999),
        excess=not portfolios,
        notes=(f"Read the first block: {title}.",) if portfolios else (),
    )


def _one_value(table: Table, column: str, wanted: str | None, option: str) -> Table:
    """Narrow a long table to the one location or weighting that is meant."""
    cells = pl.col(column).cast(pl.String).str.strip_chars().str.to_lowercase()
    with table.reading():
        distinct = table.frame.select(cells.drop_nulls().unique().sort()).collect().to_series()
    found = [value for value in distinct if value not in ("", column.lower())]
    require(
        wanted.lower() in found if wanted else len(found) <= 1,
        f"{table.label} has these values of {column}: {listed(found, 20)}. Pick one, as in "
        f"{table.source.spelled(option, 'usa' if 'usa' in found else ''.join(found[:1]))}.",
    )
    return table.filter(cells == wanted.lower()) if wanted else table


def _jkp(table: Table) -> Layout | None:
    location, weighting, series, value = map(table.find, ("location", "weighting", "name", "ret"))
    if not (location and weighting and series and value):
        return None
    table = _one_value(table, location, table.source.location, "location")
    table = _one_value(table, weighting, table.source.weighting, "weighting")
    # The returns are signed already, so the direction column is never applied.
    return Layout("JKP", table, date_columns(table), series=series, value=value)


def _osap(table: Table) -> Layout | None:
    port = table.find("port")
    if port and table.find("signalname"):
        table = table.filter(pl.col(port).cast(pl.String) == "LS")
    elif not (
        table.label.lower().startswith("predictorlsret")
        or sum(table.find(name) is not None for name in OSAP_NAMES) >= 3
    ):
        return None
    return replace(_plain(table), name="OSAP", units="percent", certain=False)


def _global_q(table: Table) -> Layout | None:
    if not (table.find("year") and table.find("R_MKT") and table.find("R_IA", "R_F")):
        return None
    layout = _plain(table)
    columns = {name: name.upper().removeprefix("R_") for name in layout.columns}
    columns = {old: "RF" if new == "F" else new for old, new in columns.items()}
    return replace(layout, name="global-q", columns=columns, units="percent", certain=False)


def _pastor_stambaugh(table: Table) -> Layout | None:
    traded = [name for name in table.columns if simplified(name).startswith("tradedliq")]
    if not traded:
        return None
    note = "Took the traded factor only: the other columns are not returns."
    dates = (table.columns[0],)
    return Layout(
        "Pastor-Stambaugh", table, dates, {traded[0]: "LIQ"}, missing=(-99,), notes=(note,)
    )


def _aqr(table: Table) -> Layout | None:
    return replace(_plain(table), name="AQR") if "AQR Capital" in table.preamble else None


_PUBLISHERS: tuple[Callable[[Table], Layout | None], ...] = (
    _french,
    _jkp,
    _osap,
    _global_q,
    _pastor_stambaugh,
    _aqr,
)


def recognise(table: Table) -> Layout:
    """The first publisher's layout that fits, else a plain wide or long table."""
    return next(filter(None, (publisher(table) for publisher in _PUBLISHERS)), None) or _plain(
        table
    )
