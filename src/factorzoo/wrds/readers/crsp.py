"""CRSP's monthly and daily stock files, legacy or CIZ, in one form.

Prices are positive, returns are decimals, and shares and volume are in millions.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import polars as pl

from factorzoo.data.files.months import month_of
from factorzoo.data.files.sources import Input
from factorzoo.data.files.tables import Table
from factorzoo.data.units import RETURN_CODES
from factorzoo.errors import InputError, listed, require
from factorzoo.wrds.formulas import positive
from factorzoo.wrds.readers.extracts import (
    Extract,
    collapse_repeats,
    find_columns,
    open_extract,
    permnos,
    require_filled,
    typed_batches,
)

LEGACY, CIZ = "CRSP legacy", "CRSP CIZ"

_REQUIRED = ("permno", "date", "ret", "price")
_ROWS_TO_JUDGE = 100_000
_LEGACY_EXCHANGES = {1.0: "NYSE", 2.0: "Amex", 3.0: "Nasdaq"}
_CIZ_EXCHANGES = {"N": "NYSE", "A": "Amex", "Q": "Nasdaq"}
_CIZ_COMMON = {
    "sharetype": ["NS"],
    "securitytype": ["EQTY"],
    "securitysubtype": ["COM"],
    "usincflg": ["Y"],
    "issuertype": ["ACOR", "CORP"],
}
# The legacy exchange codes 1 to 3 leave out halted and when-issued stocks; CIZ flags them apart.
_CIZ_TRADING = {"conditionaltype": ["RW"], "tradingstatusflg": ["A"]}
_CIZ_TEXT = (*_CIZ_COMMON, "primaryexch", *_CIZ_TRADING)
_SELECTORS = ("shrcd", "exchcd", *_CIZ_COMMON, "primaryexch")

# fmt: off
MONTHLY_COLUMNS = {
    LEGACY: {
        "permno": "permno", "date": "date", "ret": "ret", "price": "prc", "shares": "shrout",
        "volume": "vol", "share_factor": "cfacshr", "sic": "siccd", "permco": "permco",
        "shrcd": "shrcd", "exchcd": "exchcd", "dlret": "dlret", "dlstcd": "dlstcd",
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
        "volume": "vol", "price_factor": "cfacpr", "bid": "bid", "ask": "ask",
    },
    CIZ: {
        "permno": "permno", "date": "dlycaldt", "ret": "dlyret", "price": "dlyprc",
        "shares": "shrout", "volume": "dlyvol", "price_factor": "dlycumfacpr", "bid": "dlybid",
        "ask": "dlyask",
    },
}
# fmt: on
DELISTING_COLUMNS = {"permno": "permno", "date": "dlstdt", "dlret": "dlret", "dlstcd": "dlstcd"}

# Shumway's (1997) codes of delistings for poor performance.
_FAILED = (pl.col("dlstcd") == 500) | pl.col("dlstcd").is_between(520, 584)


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
            yield _in_common_units(self.label, batch, volume_unit=1)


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
    layout = CIZ if table.find("mthcaldt", "mthret") else LEGACY
    columns, absent = find_columns(table, MONTHLY_COLUMNS[layout], _REQUIRED)
    if layout == CIZ and "shares" in absent and (cap := table.find("mthcap")):
        columns["cap"] = cap
        del absent["shares"]
    batches = typed_batches(table, columns, dates=["date"], text=_CIZ_TEXT)
    rows = pl.concat(_not_daily(table.label, batch) for batch in batches)
    if "cap" in columns:
        shares = pl.col("cap") / positive(pl.col("price").abs())
        rows = rows.with_columns(shares=shares).drop("cap")
    rows = _in_common_units(table.label, rows, volume_unit=100 if layout == LEGACY else 1)
    rows = _classified(rows, layout)
    frame = _by_month(table.label, rows)
    left_out = {"repeats of another row": rows.height - frame.height}

    warnings, supplements = [], []
    if unchecked := [name for name in _SELECTORS if name in absent]:
        warnings.append(
            f"{table.label} has no column {listed(unchecked)}, so its rows are taken to be "
            "common stocks on NYSE, Amex or Nasdaq in that respect."
        )
    if layout == CIZ:
        require(
            delistings is None and missing_delisting_return is None,
            f"{table.label} is in the CIZ layout, whose mthret includes delisting returns. "
            "Leave out the delistings file and the missing delisting return.",
        )
    else:
        if delistings is not None:
            events = open_extract(delistings)
            frame, left_out["delistings that follow no row"] = _with_delistings(
                table.label, frame, events
            )
            supplements.append(events.provenance("CRSP delistings"))
        frame, remarks = _count_delistings(table.label, frame, missing_delisting_return)
        warnings += remarks
    return Extract(
        frame, table.provenance(layout), absent, left_out, tuple(warnings), tuple(supplements)
    )


def _not_daily(label: str, batch: pl.DataFrame) -> pl.DataFrame:
    """Catch the daily file at its first batch, before it fills the memory."""
    days = batch.select("permno", "date").head(_ROWS_TO_JUDGE).unique()
    require(
        days.height <= 2 * days.with_columns(month_of(pl.col("date"))).n_unique(),
        f"{label} has many dates a month for each stock. Give CRSP's monthly file here.",
    )
    return batch


def _in_common_units(label: str, rows: pl.DataFrame, volume_unit: int) -> pl.DataFrame:
    require_filled(label, rows, ["permno", "date"])
    volume = pl.col("volume")
    cleaned = {
        "permno": pl.lit(permnos(label, rows["permno"])),
        "price": positive(pl.col("price").abs()),
        "shares": positive(pl.col("shares")) / 1e3,
        "volume": pl.when(volume >= 0).then(volume * volume_unit / 1e6),
        "sic": positive(pl.col("sic")),
    }
    for name in ("share_factor", "price_factor", "bid", "ask"):
        cleaned[name] = positive(pl.col(name))
    for name in {"ret", "dlret"}.intersection(rows.columns):
        _require_decimals(label, rows, name)
        cleaned[name] = pl.when(pl.col(name) >= -1).then(name)
    return rows.with_columns(**{name: cleaned[name] for name in rows.columns if name in cleaned})


def _require_decimals(label: str, rows: pl.DataFrame, name: str) -> None:
    low = rows.select("permno", "date", name).filter(pl.col(name) < -1)
    if (impossible := low.filter(~pl.col(name).is_in(RETURN_CODES))).height:
        permno, date, value = impossible.row(0)
        raise InputError(
            f"{label}: permno {permno:.0f} has a return of {value:g} on {date}, which is below "
            "−100% and none of CRSP's codes. Give returns in decimals, as CRSP does."
        )


def _classified(rows: pl.DataFrame, layout: str) -> pl.DataFrame:
    def meets(allowed: Mapping[str, list[str] | list[float]]) -> pl.Expr:
        tests = (pl.col(name).is_in(allowed[name]) for name in allowed if name in rows.columns)
        return pl.all_horizontal(True, *tests).fill_null(False)

    exchanges: Mapping[str, str] | Mapping[float, str]
    if layout == LEGACY:
        market, exchanges = "exchcd", _LEGACY_EXCHANGES
        common, trading = meets({"shrcd": [10.0, 11.0]}), meets({market: [*_LEGACY_EXCHANGES]})
    else:
        market, exchanges = "primaryexch", _CIZ_EXCHANGES
        common, trading = meets(_CIZ_COMMON), meets({market: [*_CIZ_EXCHANGES], **_CIZ_TRADING})
    names = pl.Enum(exchanges.values())
    exchange = pl.lit(None, names)
    if market in rows.columns:
        exchange = pl.col(market).replace_strict(exchanges, default=None, return_dtype=names)
    rows = rows.with_columns(common=common, eligible=common & trading, exchange=exchange)
    return rows.drop(*_SELECTORS, *_CIZ_TRADING, strict=False)


def _by_month(label: str, rows: pl.DataFrame) -> pl.DataFrame:
    months = rows.with_columns(pl.col("date").dt.month_end())
    months = collapse_repeats(label, months, ["permno", "date"])
    return months.with_columns(month=month_of(pl.col("date")).cast(pl.Int64)).drop("date")


def _with_delistings(label: str, frame: pl.DataFrame, table: Table) -> tuple[pl.DataFrame, int]:
    """The months with their delisting returns, and the number of delistings that match none."""
    require(
        "dlret" not in frame.columns,
        f"{label} has delisting returns of its own, in dlret. Leave out {table.label}.",
    )
    columns, _ = find_columns(table, DELISTING_COLUMNS, ("permno", "date", "dlret"))
    rows = pl.concat(typed_batches(table, columns, dates=["date"]))
    events = _by_month(table.label, _in_common_units(table.label, rows, volume_unit=1))
    # A delisting may fall in the month after the stock's last row, and then makes a row.
    keys = ["permno", "month"]
    months = pl.concat([frame.select(keys), frame.select("permno", pl.col("month") + 1)])
    matched = events.join(months, on=keys, how="semi")
    frame = frame.drop("dlstcd", strict=False).join(matched, on=keys, how="full", coalesce=True)
    frame = frame.with_columns(pl.col("common", "eligible").fill_null(False))
    return frame, events.height - matched.height


def _count_delistings(
    label: str, frame: pl.DataFrame, missing_return: float | None
) -> tuple[pl.DataFrame, list[str]]:
    """Compound `dlret` into `ret`, and say what could not be."""
    require(
        missing_return is None or {"dlret", "dlstcd"} <= set(frame.columns),
        f"{label} needs the columns dlret and dlstcd for a missing delisting return to be filled.",
    )
    if "dlret" not in frame.columns:
        return frame.drop("dlstcd", strict=False), [
            f"{label} has no column dlret, so delisting returns are not counted, and the returns "
            "of failing stocks are too high. Add the column, or give CRSP's delistings file."
        ]
    ret, dlret, remarks = pl.col("ret"), pl.col("dlret"), []
    unknown = _FAILED & dlret.is_null()
    if "dlstcd" in frame.columns and (count := frame.filter(unknown).height):
        outcome = "None was filled in" if missing_return is None else f"Each got {missing_return:g}"
        remarks.append(f"Delistings for poor performance without a return: {count:,}. {outcome}.")
        dlret = pl.when(unknown).then(pl.lit(missing_return, pl.Float64)).otherwise(dlret)
    frame = frame.with_columns(ret=pl.coalesce((1 + ret) * (1 + dlret) - 1, ret, dlret))
    return frame.drop("dlret", "dlstcd", strict=False), remarks
