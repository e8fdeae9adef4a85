"""Daily returns as monthly ones."""

import numpy as np

from factorzoo.data.files.months import format_month
from factorzoo.data.series.alignment import Timeline
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed
from factorzoo.numerics.arrays import Bools, Floats, Ints

# A table's first or last month is whole if it reaches this close to the month's edge.
_EDGE_DAYS = 4
# No exchange closes for more weekdays of a month: New York lost 5 in September 2001.
_MOST_CLOSED_DAYS = 8


def compounded(daily: Returns, timeline: Timeline) -> Returns:
    """Each month's compounded return, and its summed costs. A month that lacks a day is missing."""
    months = timeline.months
    distinct, starts = np.unique(months, return_index=True)

    def monthly(series: Returns, values: Floats, whole: Bools) -> Returns:
        placed = np.full((months[-1] - months[0] + 1, len(series.names)), np.nan)
        placed[distinct - months[0]] = np.where(whole, values, np.nan)
        return series.on(int(months[0]), placed)

    def compound(series: Returns) -> tuple[Returns, Bools]:
        present = np.isfinite(series.values)
        whole = _whole_months(present, timeline, starts)
        growth = np.multiply.reduceat(np.where(present, 1 + series.values, 1), starts)
        return monthly(series, growth - 1, whole), np.logical_or.reduceat(present, starts) & ~whole

    result, partial = compound(daily)
    rate, costs = daily.risk_free and compound(daily.risk_free)[0], daily.costs
    if costs:
        known = np.logical_or.reduceat(np.isfinite(costs.values), starts)
        costs = monthly(costs, np.add.reduceat(np.nan_to_num(costs.values), starts), known)
    alerts = ["Daily returns were compounded into months."]
    if partial.any():
        which = listed(map(format_month, distinct[partial.any(axis=1)]), 4)
        whose = listed(np.array(daily.names)[partial.any(axis=0)], 4)
        alerts.append(f"Left out months that lack a day's return: {which}, of {whose}.")
    return result.beside(rate, costs).saying(alerts)


def _whole_months(present: Bools, timeline: Timeline, starts: Ints) -> Bools:
    """Which months each series covers, judged by the table's dates and that series alone.

    Every weekday in the table is a trading day, unless the series leaves holidays blank, as one
    does that runs through New Year's Day and never has a return for it.
    """
    dates = timeline.days.astype("datetime64[D]")
    weekday = (timeline.weekdays < 5)[:, None] | (timeline.periods_per_year == 365)
    begun = np.logical_or.accumulate(present)
    alive = begun & np.logical_or.accumulate(present[::-1])[::-1]
    new_year = (dates == dates.astype("datetime64[Y]")) & weekday[:, 0]
    blank_holidays = alive[new_year].any(axis=0) & ~present[new_year].any(axis=0)
    lacking = np.logical_or.reduceat(weekday & ~present & ~blank_holidays, starts)

    month = dates[starts].astype("datetime64[M]")
    first, after = month.astype("datetime64[D]"), (month + 1).astype("datetime64[D]")
    counted = np.add.reduceat(present, starts, dtype=np.int16)
    whole = ~lacking & (counted >= (np.busday_count(first, after) - _MOST_CLOSED_DAYS)[:, None])
    series = np.arange(present.shape[1])
    opening, closing = present.argmax(axis=0), len(dates) - 1 - present[::-1].argmax(axis=0)
    opened, closed = (np.searchsorted(starts, row, side="right") - 1 for row in (opening, closing))
    whole[opened, series] &= (dates[opening] - first[opened]).astype(int) < _EDGE_DAYS
    whole[closed, series] &= (after[closed] - dates[closing]).astype(int) <= _EDGE_DAYS
    return np.asarray(whole)
