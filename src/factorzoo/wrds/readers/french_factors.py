"""Ken French's three factors with the risk-free rate, by month or by day."""

import polars as pl

from factorzoo.data.files.delimited import is_french
from factorzoo.data.files.downloads import resolve
from factorzoo.data.files.headers import DATE_NAMES
from factorzoo.data.files.months import month_of
from factorzoo.data.files.sources import SCALES, Input, as_source
from factorzoo.data.files.tables import open_table
from factorzoo.errors import require
from factorzoo.wrds.readers.extracts import Extract, collapse_repeats, find_columns, typed_batches

_MONTHLY = {"mkt": "Mkt-RF", "rf": "RF"}
_DAILY = {**_MONTHLY, "smb": "SMB", "hml": "HML"}
_MISSING = [-99.99, -999.0]
# The market's mean absolute return is near 0.007 a day and 0.035 a month. These bounds are a
# factor of ten to either side, so percent and decimals cannot both fit.
_PLAUSIBLE_MOVE = {"day": (0.0007, 0.07), "month": (0.0035, 0.35)}


def read_french_factors(given: Input, *, daily: bool) -> Extract:
    """Decimals, keyed by `date` if daily and by `month` otherwise."""
    source, *others = resolve(as_source(given))
    require(not others, f"{given} is several files. Give French's three factors, such as ff3.")
    table = open_table(source)
    source.allow("units")
    period = "day" if daily else "month"
    names = _DAILY if daily else _MONTHLY
    columns, _ = find_columns(table, names, names)
    date = table.find(*DATE_NAMES) or table.columns[0]
    require(date not in columns.values(), f"{table.label} has no dates. Add a column named date.")
    rows = pl.concat(typed_batches(table, {"date": date, **columns}, dates=["date"]))
    rows = collapse_repeats(table.label, rows.drop_nulls("date"), ["date"])
    months = rows.select(month=month_of(pl.col("date")).cast(pl.Int64)).to_series()
    require(
        months.is_duplicated().any() == daily,
        f"{table.label} should have a row for each {period}. Give French's "
        f"{'daily' if daily else 'monthly'} factors here.",
    )
    units = source.units or ("percent" if is_french(table.preamble) else "decimal")
    values = pl.col(list(names)).replace(_MISSING, None) / SCALES[units]
    rows = rows.with_columns(values)
    least, most = _PLAUSIBLE_MOVE[period]
    move = rows.select(pl.col("mkt").abs().mean().fill_null(0)).item()
    fitting = next(
        (name for name, scale in SCALES.items() if move * SCALES[units] / scale < most), units
    )
    require(
        move < most and (units == "decimal" or move > least),
        f"{table.label} cannot be in {units} units: the market would move by {move:.3%} a "
        f"{period}. State them: {source.spelled('units', fitting)}.",
    )
    frame = rows if daily else rows.drop("date").with_columns(months)
    return Extract(frame, table.provenance("French", units))
