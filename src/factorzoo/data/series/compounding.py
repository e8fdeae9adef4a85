"""Series compounded into longer periods, with their costs and their risk-free rate."""

import numpy as np

from factorzoo.data.calendar import Months, compounded_into, summed_into
from factorzoo.data.files.months import format_months
from factorzoo.data.series.alignment import Timeline
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed
from factorzoo.numerics.arrays import Ints

_DONE = {
    "daily": "Daily returns were compounded into months.",
    "weekly": "Weekly returns were compounded into the months in which the weeks end. Those differ "
    "from calendar months by a few days, so loadings on monthly factors come out a little low.",
}


def compounded(series: Returns, timeline: Timeline) -> Returns:
    """Each month's compounded return and summed costs, by the rule of `Months`."""

    def months_of(part: Returns) -> Months:
        return Months.of(timeline.frequency, timeline.days, part.values)

    months, rate, costs = months_of(series), series.risk_free, series.costs
    if rate:
        rate = rate.on(months.first, months_of(rate).compounded(rate.values))
    if costs:
        costs = costs.on(months.first, months_of(series.select(costs.names)).summed(costs.values))
    alerts = [_DONE[timeline.frequency]]
    partial = (months.counts > 0) & ~months.whole
    if partial.any():
        which = listed(format_months(months.first + np.flatnonzero(partial.any(axis=1))), 4)
        whose = listed(np.array(series.names)[partial.any(axis=0)], 4)
        alerts.append(f"Left out months that are only partly covered: {which}, of {whose}.")
    monthly = series.on(months.first, months.compounded(series.values))
    return monthly.beside(rate, costs).saying(alerts)


def merged(series: Returns, rows: Ints) -> Returns:
    """The series with the periods that share one of these rising `rows` compounded into one."""
    rate, costs = series.risk_free, series.costs
    return series.on(0, compounded_into(rows, series.values)).beside(
        rate and rate.on(0, compounded_into(rows, rate.values)),
        costs and costs.on(0, summed_into(rows, costs.values)),
    )
