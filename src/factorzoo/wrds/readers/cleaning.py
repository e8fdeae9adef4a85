"""CRSP's rows in one form: positive prices, decimal returns, and shares and volume in millions."""

import numpy as np
import polars as pl

from factorzoo.data.checks.fillers import RETURN_CODES
from factorzoo.data.files.months import month_of
from factorzoo.errors import InputError
from factorzoo.wrds.formulas import positive
from factorzoo.wrds.readers.extracts import collapse_repeats, permnos, require_filled


def in_common_units(label: str, rows: pl.DataFrame, volume_unit: int = 1) -> pl.DataFrame:
    """Shares come in thousands, and volume in units of `volume_unit` shares."""
    require_filled(label, rows, ["permno", "date"])
    volume = pl.col("volume")
    cleaned = {
        "permno": pl.lit(permnos(label, rows["permno"])),
        "price": positive(pl.col("price").abs()),
        "shares": positive(pl.col("shares")) / 1e3,
        "volume": pl.when(volume >= 0).then(volume * volume_unit / 1e6),
    }
    # On a day without trades, the low and the high are quotes with a minus sign: they go too.
    for name in ("sic", "share_factor", "price_factor", "bid", "ask", "low", "high"):
        cleaned[name] = positive(pl.col(name))
    for name in {"ret", "dlret"}.intersection(rows.columns):
        _require_decimals(label, rows, name)
        cleaned[name] = pl.when(pl.col(name) >= -1).then(name)
    return rows.with_columns(**{name: cleaned[name] for name in rows.columns if name in cleaned})


def by_month(label: str, rows: pl.DataFrame) -> pl.DataFrame:
    """One row for each `permno` and `month`."""
    months = rows.with_columns(pl.col("date").dt.month_end())
    months = collapse_repeats(label, months, ["permno", "date"])
    return months.with_columns(month=month_of(pl.col("date")).cast(pl.Int64)).drop("date")


def _require_decimals(label: str, rows: pl.DataFrame, name: str) -> None:
    returns = rows[name].to_numpy()
    if impossible := set(np.unique(returns[returns < -1]).tolist()) - set(RETURN_CODES):
        permno, date, value = rows.filter(returns == min(impossible))["permno", "date", name].row(0)
        raise InputError(
            f"{label}: permno {permno:.0f} has a return of {value:g} on {date}, which is below "
            "−100% and none of CRSP's codes. Give returns in decimals, as CRSP does."
        )
