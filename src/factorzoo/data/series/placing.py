"""A table's numbers on their calendar, as (dates, series)."""

from typing import NamedTuple

import numpy as np
import polars as pl

from factorzoo.data.series.alignment import Intraday, NumberedRows, Timeline, place, timeline_of
from factorzoo.data.series.layouts import Layout
from factorzoo.data.series.rows import SeriesRows, row_dates
from factorzoo.errors import require
from factorzoo.numerics.arrays import Floats, Ints

# Dates or periods that hold this many returns each, on average, are not what a return covers.
_STAMPS_IN_A_DAY, _DAYS_IN_A_PERIOD = 1.5, 1.2
# The steps between the days on which a rule trades vary by more than this share of their mean.
_IRREGULAR = 0.3


class Placed(NamedTuple):
    """`repeats` counts the cells that were given twice, with the same number."""

    timeline: Timeline
    values: Floats
    costs: Floats | None
    repeats: int


def placed(layout: Layout, rows: SeriesRows, rows_per_year: float | None) -> Placed:
    source = layout.table.source
    require(
        np.isfinite(rows.values).any() or (rows.offered and not rows.names),
        f"{source.label} holds no returns. Export it again.",
    )
    timeline, at = _timeline(layout, rows, rows_per_year)
    parts, series = [rows.values], rows.series
    if layout.series:
        taken = series >= 0 if series.min() < 0 else slice(None)
        parts, at, series = list(rows.values[:, taken]), at[taken], series[taken]
    (values, repeats), *costs = (
        place(part, at, series, timeline, rows.names, source) for part in parts
    )
    return Placed(timeline, values, costs[0][0] if costs else None, repeats)


def _timeline(
    layout: Layout, rows: SeriesRows, rows_per_year: float | None
) -> tuple[Timeline, Ints]:
    """The table's calendar, and the place in it of each of the table's rows."""
    source, height = layout.table.source, rows.values.shape[1]
    on_a_calendar = source.first_month or source.shift or source.compound
    if rows_per_year and not (layout.dates or layout.series or on_a_calendar):
        return NumberedRows.of(height, rows_per_year, source), np.arange(height)
    dates = row_dates(layout, rows.keys, height)
    timeline, at = timeline_of(dates, source)
    if timeline.frequency == "daily" and len(layout.dates) == 1:
        return _intraday(dates, rows.keys[layout.dates[0]], len(timeline.days)) or (timeline, at)
    if timeline.frequency != "daily" and _are_trading_days(dates, at, rows, bool(layout.series)):
        return timeline_of(dates, source, "daily")
    return timeline, at


def _intraday(dates: pl.Series, written: pl.Series, days: int) -> tuple[Timeline, Ints] | None:
    """A row for each time stamp, if most days have several."""
    has_clock = written.dtype == pl.Datetime or ":" in str(written[0])
    if not has_clock or written.n_unique() < _STAMPS_IN_A_DAY * days:
        return None
    stamps = pl.DataFrame({"day": dates.to_physical(), "stamp": written})
    at = stamps.select(pl.struct("day", "stamp").rank("dense")).to_series().to_numpy() - 1
    day_of_row = np.empty(at.max() + 1, np.int64)
    day_of_row[at] = stamps["day"].to_numpy()
    return Intraday("daily", day_of_row), at.astype(np.int64)


def _are_trading_days(dates: pl.Series, at: Ints, rows: SeriesRows, is_long: bool) -> bool:
    """Whether dates that lie weeks apart are the odd days on which a rule traded.

    They are if they come irregularly, and often give one series two returns in a week or month.
    """
    steps = np.diff(np.sort(dates.unique().to_physical().to_numpy()))
    if len(steps) < 12 or steps.std() < _IRREGULAR * steps.mean():
        return False
    values = rows.values[:1] if is_long else rows.values
    series, row = np.nonzero(np.isfinite(values))
    cells = pl.DataFrame(
        {
            "series": rows.series[row] if is_long else series,
            "period": at[row],
            "day": dates.gather(row),
            "value": values[series, row],
        }
    )
    counts = cells.group_by("series", "period").agg(pl.all().n_unique())
    return bool(np.minimum(counts["day"], counts["value"]).mean() > _DAYS_IN_A_PERIOD)
