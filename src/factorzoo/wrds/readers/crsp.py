"""CRSP's monthly and daily stock files: legacy, CIZ, or as tidyfinance delivers them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from factorzoo.data.files.months import month_of
from factorzoo.data.files.sources import Input
from factorzoo.data.files.tables import Table
from factorzoo.errors import listed, require
from factorzoo.wrds.formulas import positive
from factorzoo.wrds.readers.cleaning import by_month, in_common_units
from factorzoo.wrds.readers.delistings import with_ciz_delistings, with_legacy_delistings
from factorzoo.wrds.readers.extracts import Extract, find_columns, open_extract, typed_batches

LEGACY, CIZ, TIDYFINANCE = "CRSP legacy", "CRSP CIZ", "CRSP from tidyfinance"

_REQUIRED = ("permno", "date", "ret", "price")
_ROWS_TO_JUDGE = 100_000
_LEGACY_EXCHANGES = {1.0: "NYSE", 2.0: "Amex", 3.0: "Nasdaq"}
_CIZ_EXCHANGES = {"N": "NYSE", "A": "Amex", "Q": "Nasdaq"}
_TIDY_EXCHANGES = {"NYSE": "NYSE", "AMEX": "Amex", "NASDAQ": "Nasdaq"}
_TIDY_MARKS = ("calculation_date", "listing_age", "mktcap_lag")
# In thousands of shares, and of dollars. No market's median stock comes near the second.
_MANY_SHARES, _IMPOSSIBLE_CAP = 1e5, 1e9
_CIZ_COMMON = {
    "sharetype": ["NS"],
    "securitytype": ["EQTY"],
    "securitysubtype": ["COM"],
    "usincflg": ["Y"],
    "issuertype": ["ACOR", "CORP"],
}
# The legacy exchange codes 1 to 3 leave out halted and when-issued stocks; CIZ flags them apart.
_CIZ_TRADING = {"conditionaltype": ["RW"], "tradingstatusflg": ["A"]}
_CIZ_TEXT = (*_CIZ_COMMON, "primaryexch", *_CIZ_TRADING, "mthdelflg")
_SELECTORS = ("shrcd", "exchcd", *_CIZ_COMMON, "primaryexch")

# fmt: off
MONTHLY_COLUMNS = {
    LEGACY: {
        "permno": "permno", "date": "date", "ret": "ret", "price": "prc", "shares": "shrout",
        "volume": "vol", "share_factor": "cfacshr", "sic": "siccd", "permco": "permco",
        "shrcd": "shrcd", "exchcd": "exchcd", "dlret": "dlret", "dlstcd": "dlstcd",
        "bid": "bid", "ask": "ask",
    },
    CIZ: {
        "permno": "permno", "date": "mthcaldt", "ret": "mthret", "price": "mthprc",
        "shares": "shrout", "volume": "mthvol", "share_factor": "mthcumfacshr", "sic": "siccd",
        "permco": "permco", **{name: name for name in _CIZ_TEXT},
    },
}
DAILY_COLUMNS = {
    LEGACY: {
        "permno": "permno", "date": "date", "ret": "ret", "price": "prc", "shares": "shrout",
        "volume": "vol", "price_factor": "cfacpr", "bid": "bid", "ask": "ask", "low": "bidlo",
        "high": "askhi",
    },
    CIZ: {
        "permno": "permno", "date": "dlycaldt", "ret": "dlyret", "price": "dlyprc",
        "shares": "shrout", "volume": "dlyvol", "price_factor": "dlycumfacpr", "bid": "dlybid",
        "ask": "dlyask", "low": "dlylow", "high": "dlyhigh",
    },
}
# fmt: on


@dataclass(frozen=True)
class DailyExtract:
    """The daily file, which is only ever read a batch at a time."""

    table: Table
    layout: str
    columns: Mapping[str, str]
    absent: Mapping[str, str]

    @property
    def label(self) -> str:
        return self.table.label

    def batches(self) -> Iterator[pl.DataFrame]:
        for batch in typed_batches(self.table, self.columns, dates=["date"]):
            yield in_common_units(self.label, batch)


def open_crsp_daily(given: Input) -> DailyExtract:
    """Find the daily file's layout and columns. No rows are read."""
    table = open_extract(given)
    layout = CIZ if table.find("dlycaldt", "dlyret") else LEGACY
    return DailyExtract(
        table, layout, *find_columns(table, DAILY_COLUMNS[layout], ("permno", "date", "ret"))
    )


def read_crsp_monthly(
    given: Input, delistings: Input | None = None, missing_delisting_return: float | None = None
) -> Extract:
    """One row for each `permno` and `month`, with the delisting return in `ret`, once.

    `common` marks common stocks, and `eligible` those of them on NYSE, Amex or Nasdaq.
    """
    table = open_extract(given)
    layout = _monthly_layout(table)
    columns, absent = find_columns(table, _monthly_names(table, layout), _REQUIRED)
    batches = typed_batches(table, columns, dates=["date"], text=(*_CIZ_TEXT, "exchange"))
    rows = pl.concat(_not_daily(table.label, batch) for batch in batches)
    if "cap" in columns:
        shares = pl.col("cap") / positive(pl.col("price").abs())
        rows = rows.with_columns(shares=shares).drop("cap")
        del absent["shares"]
    rescaled = "shares" in columns and layout != TIDYFINANCE
    rescaled = rescaled and _counts_single_shares(table.label, rows)
    if rescaled or (layout == TIDYFINANCE and "shares" in columns):
        rows = rows.with_columns(pl.col("shares") / 1e3)
        legacy_only = {"shrcd", "dlret", "dlstcd"} & columns.keys()
        if layout == LEGACY and not legacy_only and (rows["date"].dt.day() == 1).all():
            layout = TIDYFINANCE
    in_hundreds = columns.get("volume", "").lower() == "vol"
    rows = _classified(in_common_units(table.label, rows, 100 if in_hundreds else 1))
    frame = by_month(table.label, rows)
    left_out = {"repeats of another row": rows.height - frame.height}
    unchecked = [name for name in _SELECTORS if name in absent]
    months = Extract(frame, table.provenance(layout), absent, left_out)
    if unchecked:
        months = months.warned(
            f"{table.label} has no column {listed(unchecked)}, so its rows are taken to be "
            "common stocks on NYSE, Amex or Nasdaq in that respect."
        )
    if rescaled:
        months = months.warned(
            f"{table.label}: every shrout is a multiple of 1,000, so it was read as a number of "
            "shares, where CRSP has thousands."
        )
    if "ret_adj" in columns["ret"].lower():
        require(
            delistings is None and missing_delisting_return is None,
            f"{table.label} includes delisting returns in ret_adj, with the missing ones filled "
            "in. Leave out --delistings and --missing-delisting-return.",
        )
        return months
    count = with_legacy_delistings if layout == LEGACY else with_ciz_delistings
    return count(
        months, None if delistings is None else open_extract(delistings), missing_delisting_return
    )


def _monthly_layout(table: Table) -> str:
    if table.find("mthcaldt", "mthret"):
        return CIZ
    tidy = table.find(*_TIDY_MARKS) and not table.find("shrcd", "dlret", "dlstcd")
    return TIDYFINANCE if tidy and _caps_are_tidyfinances(table) else LEGACY


def _caps_are_tidyfinances(table: Table) -> bool:
    """Whether `mktcap` is in millions and `shrout` in shares: others use those names too."""
    names = {"cap": "mktcap", "shares": "shrout", "price": table.find("prc") or "altprc"}
    columns, absent = find_columns(table, names, ())
    if absent:
        return bool(table.find("calculation_date", "listing_age"))
    rows = next(typed_batches(table, columns, dates=()))
    unit = rows.select((pl.col("price").abs() * pl.col("shares") / pl.col("cap")).median()).item()
    return unit is not None and 0.9e6 < unit < 1.1e6


def _monthly_names(table: Table, layout: str) -> dict[str, str]:
    if layout != TIDYFINANCE:
        by_cap = layout == CIZ and not table.find("shrout") and table.find("mthcap")
        return {**MONTHLY_COLUMNS[layout], **({"cap": "mthcap"} if by_cap else {})}
    # It holds common stocks only. Its legacy form has the delisting returns in ret_adj.
    choices = {
        "ret": ("ret_adj", "ret"),
        "price": ("altprc", "prc"),
        "volume": ("vol", "mthvol"),
        "share_factor": ("cfacshr", "mthcumfacshr"),
    }
    names = {name: name for name in ("permno", "date", "permco", "exchange", "mthdelflg")}
    names |= {key: table.find(*usual) or usual[-1] for key, usual in choices.items()}
    return names | {"sic": "siccd", "shares": "shrout"}


def _not_daily(label: str, batch: pl.DataFrame) -> pl.DataFrame:
    """Refuse a daily file given as the monthly one, at its first batch, to spare memory."""
    days = batch.select("permno", "date").head(_ROWS_TO_JUDGE).unique()
    require(
        days.height <= 2 * days.with_columns(month_of(pl.col("date"))).n_unique(),
        f"{label} has many dates a month for each stock. Give CRSP's monthly file here.",
    )
    return batch


def _counts_single_shares(label: str, rows: pl.DataFrame) -> bool:
    """Whether CRSP's thousands were multiplied out, which leaves three zeros on each."""
    shares = positive(pl.col("shares"))
    if rows.select((shares % 1e3 == 0).all() & (shares.median() >= _MANY_SHARES)).item():
        return True
    cap = rows.select((shares * pl.col("price").abs()).median()).item() or 0
    require(
        cap < _IMPOSSIBLE_CAP,
        f"{label}: the median stock would be worth ${cap / 1e6:,.0f} billion. Give shrout in "
        "thousands of shares, as CRSP does.",
    )
    return False


def _classified(rows: pl.DataFrame) -> pl.DataFrame:
    def meets(allowed: Mapping[str, list[str] | list[float]]) -> pl.Expr:
        tests = (pl.col(name).is_in(allowed[name]) for name in allowed if name in rows.columns)
        return pl.all_horizontal(True, *tests).fill_null(False)

    markets: dict[str, Mapping[Any, str]] = {
        "exchcd": _LEGACY_EXCHANGES,
        "primaryexch": _CIZ_EXCHANGES,
        "exchange": _TIDY_EXCHANGES,
    }
    common = meets({"shrcd": [10.0, 11.0], **_CIZ_COMMON})
    trading = meets({**{name: [*codes] for name, codes in markets.items()}, **_CIZ_TRADING})
    names = pl.Enum(_CIZ_EXCHANGES.values())
    exchange = pl.lit(None, names)
    for market in markets.keys() & set(rows.columns):
        exchange = pl.col(market).replace_strict(markets[market], default=None, return_dtype=names)
    rows = rows.with_columns(common=common, eligible=common & trading, exchange=exchange)
    return rows.drop(*_SELECTORS, *_CIZ_TRADING, strict=False)
