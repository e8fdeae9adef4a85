"""Series with blanks all through their lives, as a rule has that reports only the days it trades.

Left as gaps, those periods would count for nothing, and the Sharpe ratio would be far too high.
"""

import numpy as np

from factorzoo.data import calendar
from factorzoo.data.checks.faults import MOST_NAMED, Fault
from factorzoo.data.series.alignment import Timeline
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed
from factorzoo.numerics.arrays import Floats, Ints

# The share of a series' periods that may be blank. Holidays take up to 8% of the weekdays.
_MOST_BLANK = {"daily": 0.2, "weekly": 0.2, "monthly": 1 / 3}
# A series' longest gaps are taken to be missing data, and do not count towards that share.
_TRUE_GAPS = 2
_FEWEST_BLANKS = 12
# A table with rows for this share of the periods lacks only holidays.
_HOLIDAYS_ONLY = 0.92


def _steps(timeline: Timeline) -> Ints:
    """Each row's number among the periods in which a market may be open."""
    if timeline.frequency != "daily" or timeline.periods_per_year == 365:
        return timeline.periods
    dates = timeline.days.astype("M8[D]")
    return np.busday_count(dates[0], dates)


def scattered_blanks(series: Returns, timeline: Timeline) -> Fault | None:
    """The question for series that lack much of their lives, in many separate gaps."""
    present, most = np.isfinite(series.values), _MOST_BLANK[timeline.frequency]
    counts, steps = present.sum(axis=0), _steps(timeline)
    found = {}
    for column in np.flatnonzero((counts > 1) & (counts < (1 - most) * np.ptp(steps))).tolist():
        own = Timeline(timeline.frequency, timeline.days[present[:, column]])
        gaps = np.sort(np.diff(_steps(own)) - 1).clip(min=0)
        scattered = gaps[:-_TRUE_GAPS].sum()
        if scattered >= max(_FEWEST_BLANKS, most * (scattered + counts[column])):
            found[series.names[column]] = gaps.sum() / (gaps.sum() + counts[column])
    if not found:
        return None
    first = next(iter(found))
    text = (
        f"There are blanks all through {listed(found, MOST_NAMED)} ({found[first]:.0%} of the "
        f"{calendar.NOUNS[timeline.frequency]}s of {first}). If those returns are unknown, say "
        "blanks=missing. If a blank means out of the market, earning nothing"
    )
    return Fault(text, {"blanks": "zero"}, is_guess=False)


def filled_with_zeros(series: Returns, timeline: Timeline) -> tuple[Returns, Timeline]:
    """The series with 0 for each blank in its life, and a row for each period that had none."""
    full = _every_period(timeline)
    rows = full.rows_of(timeline.days)

    def spread_out(part: Returns) -> Floats:
        values = np.full((len(full.days), len(part.names)), np.nan)
        values[rows] = part.values
        return values

    def filled(part: Returns) -> Returns:
        values = spread_out(part)
        for cells in values.T:
            life = _life(np.flatnonzero(np.isfinite(cells)), len(cells))
            cells[life] = np.nan_to_num(cells[life])
        return part.on(part.first, values)

    rate, costs = series.risk_free, series.costs
    if rate:  # A period that had no row earns the last known rate.
        rate = rate.on(
            rate.first, rate.values[np.searchsorted(rows, np.arange(len(full.days)), "right") - 1]
        )
    result = filled(series).beside(rate, costs and filled(costs))
    added = np.isfinite(result.values).sum() - np.isfinite(series.values).sum()
    return result.saying([f"Took {added:,} blanks as returns of 0, as declared."]), full


def _life(rows: Ints, height: int) -> slice:
    """From a series' first row to its last; or to the table's edge, if it is only a gap away."""
    if not len(rows):
        return slice(0)
    longest = np.diff(rows).max(initial=0)
    start = rows[0] if rows[0] > longest else 0
    return slice(start, rows[-1] + 1 if height - rows[-1] > longest else height)


def _every_period(timeline: Timeline) -> Timeline:
    """The timeline with the periods that it lacks, unless they are so few as to be holidays."""
    if len(timeline.days) > _HOLIDAYS_ONLY * (np.ptp(_steps(timeline)) + 1):
        return timeline
    days = np.arange(
        timeline.days[0], timeline.days[-1] + 1, 7 if timeline.frequency == "weekly" else 1
    )
    if timeline.periods_per_year == 252:
        days = days[calendar.weekdays(days) <= calendar.FRIDAY]
    return Timeline.covering(timeline.frequency, np.concatenate([days, timeline.days]))
