"""What it costs to trade each series."""

import numpy as np

from factorzoo.data.catalog import Catalog
from factorzoo.data.series.returns import Returns
from factorzoo.numerics.arrays import Floats
from factorzoo.stats.performance import mean_and_sd


def known_costs(cost: float | None, catalog: Catalog, series: Returns) -> Floats:
    """Each series' cost in % a month, or NaN where none is known.

    The option `cost` comes first, then the catalog's, then the mean of the costs that came with
    the returns, over the months of `series`.
    """
    if cost is not None:
        return np.full(len(series.names), cost)
    costs = catalog.numbers("cost", series.names)
    if series.costs:
        monthly = series.costs.window(series.first, series.last).percent
        means = dict(zip(series.costs.names, mean_and_sd(monthly)[0], strict=True))
        costs = np.where(np.isnan(costs), [means.get(name, np.nan) for name in series.names], costs)
    return costs
