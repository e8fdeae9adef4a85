"""The calendar of series and panels: how often dates come, and how days and weeks become months.

Dates are days since 1970. Months are month numbers (year × 12 + month − 1).
"""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats, Ints

Frequency: TypeAlias = Literal["daily", "weekly", "monthly"]

NOUNS: dict[Frequency, str] = {"monthly": "month", "weekly": "week", "daily": "day"}
MONDAY, FRIDAY = 0, 4

_EPOCH_MONTH, _EPOCH_WEEKDAY = 12 * 1970, 3
# The longest usual step between dates, in days: a long weekend, and a week with a holiday.
_DAILY_STEP, _WEEKLY_STEP = 4, 10
# A market that never closes has 2/7 of its days at weekends. One that opens on Sundays has 1/5.
_WEEKEND_SHARE = 0.25
# A month may lack this many days. Asian exchanges close for as long at the lunar new year.
MOST_BLANK_DAYS = 8
# A series' first month may start, and its last may end, this many weekdays short.
_MOST_EDGE_DAYS = 3


def numbered(days: Ints, frequency: Frequency) -> Ints:
    """A number for each date's calendar month, its week (Monday to Sunday), or the day itself."""
    if frequency == "monthly":
        return days.astype("M8[D]").astype("M8[M]").astype(np.int64) + _EPOCH_MONTH
    return (days + _EPOCH_WEEKDAY) // 7 if frequency == "weekly" else days


def starts_of(periods: Ints, frequency: Frequency) -> Ints:
    """The first day of each period that `numbered` gives."""
    if frequency == "monthly":
        return (periods - _EPOCH_MONTH).astype("M8[M]").astype("M8[D]").astype(np.int64)
    return 7 * periods - _EPOCH_WEEKDAY if frequency == "weekly" else periods


def weekdays(days: Ints) -> Ints:
    """From 0 for Monday to 6 for Sunday."""
    return (days + _EPOCH_WEEKDAY) % 7


def frequency_of(days: Ints, owners: Ints | None = None) -> Frequency:
    """How often these dates come. They may repeat, in any order.

    `owners` numbers the stock or series of each date, where those need not share their dates.
    """
    distinct = np.unique(days)
    if len(np.unique(numbered(distinct, "monthly"))) == len(distinct):
        return "monthly"
    # Each step counts by the time that it covers, so month ends that differ by a day or two are
    # still monthly. A hole in the data counts as one month.
    steps = np.sort(np.diff(distinct).clip(max=31))
    step = steps[np.searchsorted(steps.cumsum(), steps.sum() / 2)]
    if owners is not None:
        order = np.lexsort((days, owners))
        own = np.diff(days[order])[np.diff(owners[order]) == 0]
        step = max(step, np.median(own[own > 0]) if own.any() else np.inf)
    return "daily" if step <= _DAILY_STEP else "weekly" if step <= _WEEKLY_STEP else "monthly"


def periods_per_year(frequency: Frequency, days: Ints) -> int:
    """12, 52 or 252; or 365 if the days include weekends."""
    if frequency == "daily":
        return 365 if (weekdays(days) > FRIDAY).mean() > _WEEKEND_SHARE else 252
    return 52 if frequency == "weekly" else 12


@dataclass(frozen=True, eq=False)
class Months:
    """The calendar months of some returns, by the one rule that turns days and weeks into months.

    A week belongs to the month in which it ends, so no month holds a later month's return. Weeks
    dated on Mondays are taken to end that Friday. A month counts unless it lacks more than 8 days
    or more than one week, or the series starts or stops within it. Blanks in it earn nothing.
    Each series is judged by its own returns, so other series and blank rows change nothing.

    Attributes:
        first: The first month. The results have a row for each month from it on.
        rows: That row for each period.
        present: Which (periods, series) have a return.
        counts: The number of returns in each of (months, series).
        whole: Which (months, series) count.
    """

    first: int
    rows: Ints
    present: Bools
    counts: Ints
    whole: Bools

    @classmethod
    def of(cls, frequency: Frequency, days: Ints, returns: Floats) -> Self:
        """The months of (periods, series) of returns, whose rows have these rising dates."""
        present = np.isfinite(returns)
        if frequency == "weekly":
            days = np.where(weekdays(days) == MONDAY, days + FRIDAY, days)
        months = numbered(days, "monthly")
        rows = months - months[0]
        counts = _by_row(np.add, rows, present.astype(np.int16))
        whole = counts > 0
        if frequency != "monthly":
            whole = _whole(frequency, days, rows, present, counts)
        return cls(int(months[0]), rows, present, counts, whole)

    def compounded(self, returns: Floats) -> Floats:
        """Each month's compounded return, in decimals. No period loses more than everything."""
        given = np.where(self.present, returns, np.nan)
        return np.where(self.whole, compounded_into(self.rows, given), np.nan)

    def summed(self, values: Floats) -> Floats:
        """Each month's sum of costs or turnover over its periods with a return; NaN if none."""
        given = np.where(self.present, values, np.nan)
        return np.where(self.whole, summed_into(self.rows, given), np.nan)


def compounded_into(rows: Ints, returns: Floats) -> Floats:
    """Compound the periods that share a row, as `summed_into` adds them up."""
    present = np.isfinite(returns)
    growth = _by_row(np.multiply, rows, np.where(present, np.maximum(1 + returns, 0), 1.0))
    several = _by_row(np.add, rows, present.astype(np.int16)) > 1
    return np.where(several, growth - 1, summed_into(rows, returns))  # One return stays exact.


def summed_into(rows: Ints, values: Floats) -> Floats:
    """Add up the periods that share a row; NaN where none has a value. `rows` rise from 0."""
    present = np.isfinite(values)
    sums = _by_row(np.add, rows, np.where(present, values, 0.0))
    return np.where(_by_row(np.logical_or, rows, present), sums, np.nan)


def _by_row(operation: np.ufunc, rows: Ints, values: np.ndarray) -> np.ndarray:
    """Reduce the periods of each row. A row without any gets zeros."""
    distinct, starts = np.unique(rows, return_index=True)
    reduced = np.zeros((rows[-1] + 1, values.shape[1]), values.dtype)
    reduced[distinct] = operation.reduceat(values, starts)
    return reduced


def _whole(frequency: Frequency, days: Ints, rows: Ints, present: Bools, counts: Ints) -> Bools:
    """Which (months, series) of daily or weekly returns count."""
    edges = starts_of(numbered(days[:1], "monthly") + np.arange(len(counts) + 1), "monthly")
    opening, closing = present.argmax(axis=0), len(days) - 1 - present[::-1].argmax(axis=0)
    before = edges[rows[opening]], days[opening]
    after = days[closing] + 1, edges[rows[closing] + 1]
    if frequency == "weekly":
        usual = np.arange(7) == np.bincount(weekdays(days)).argmax()
        needed = _count_days(edges[:-1], edges[1:], usual)[:, None] - 1
        late, early = (stop - start >= 7 for start, stop in (before, after))
    else:
        workdays = np.arange(7) <= FRIDAY
        at_weekends = present[weekdays(days) > FRIDAY].sum(axis=0)
        never_closed = at_weekends > _WEEKEND_SHARE * counts.sum(axis=0)
        open_days = _count_days(edges[:-1], edges[1:], workdays)
        needed = np.where(never_closed, np.diff(edges)[:, None], open_days[:, None])
        needed -= MOST_BLANK_DAYS
        late, early = (_count_days(*span, workdays) > _MOST_EDGE_DAYS for span in (before, after))
    whole, series = counts >= needed, np.arange(present.shape[1])
    whole[rows[opening], series] &= ~late
    whole[rows[closing], series] &= ~early
    return np.asarray(whole)


def _count_days(start: Ints, stop: Ints, week: Bools) -> Ints:
    """How many of these days of the week lie from each start to just before its stop."""
    return np.busday_count(start.astype("M8[D]"), stop.astype("M8[D]"), week.tolist())
