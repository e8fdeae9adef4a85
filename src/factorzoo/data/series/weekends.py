"""Daily returns and a benchmark that are not open on the same days."""

from functools import reduce

import numpy as np

from factorzoo.data.calendar import FRIDAY, weekdays
from factorzoo.data.series.alignment import NumberedRows, Timeline
from factorzoo.data.series.checked import Dated
from factorzoo.data.series.compounding import merged
from factorzoo.numerics.arrays import Bools, Ints

# The most days in a row that are compounded into the next. A longer gap is missing data.
_LONGEST_WEEKEND = 4


def on_shared_days(
    timeline: Timeline, files: list[Dated], benchmark: list[Dated]
) -> tuple[Timeline, list[Dated], list[Dated]]:
    """The days on which both sides are open, with each other day compounded into the next of them.

    So the weekend of a market that never closes counts on Monday. Days beyond the benchmark's
    span stay as they are.
    """
    daily = [file for file in benchmark if file.timeline.frequency == "daily"]
    if not daily or any(isinstance(file.timeline, NumberedRows) for file in daily):
        return timeline, files, benchmark
    theirs = Timeline("daily", reduce(np.intersect1d, (file.open_days for file in daily)))
    shared = np.intersect1d(timeline.days, theirs.days)
    if not len(shared):
        return timeline, files, benchmark
    days = timeline.days
    closed = _joins_next(days, shared)
    if theirs.periods_per_year < timeline.periods_per_year:
        closed |= (weekdays(days) > FRIDAY) & ~np.isin(days, shared)
    timeline = Timeline("daily", days[~closed])
    return (
        timeline,
        [_rolled(file, timeline) for file in files],
        [
            _rolled(file, timeline) if file.timeline.frequency == "daily" else file
            for file in benchmark
        ],
    )


def _joins_next(days: Ints, open_days: Ints) -> Bools:
    """Which days are not among the open ones, and lie in a gap no longer than a long weekend."""
    after = np.searchsorted(open_days, days).clip(1, len(open_days) - 1)
    start, stop = open_days[after - 1], open_days[after]
    return np.asarray((start < days) & (days < stop) & (stop - start <= _LONGEST_WEEKEND + 1))


def _rolled(file: Dated, timeline: Timeline) -> Dated:
    """The file with the returns of short closures compounded into the next day of the timeline."""
    days = file.timeline.days
    moves = _joins_next(days, timeline.days)
    traded = int(np.isfinite(file.returns.values[moves]).any(axis=1).sum())
    if not traded:
        return file
    following = timeline.days[np.searchsorted(timeline.days, days).clip(max=len(timeline.days) - 1)]
    dates, rows = np.unique(np.where(moves, following, days), return_inverse=True)
    alert = (
        f"Compounded {traded:,} days that only one of the returns and the benchmark has, such as "
        "weekends, into the next day that both have."
    )
    return Dated(merged(file.returns, rows).saying([alert]), Timeline("daily", dates))
