"""What a book's stocks have in common at one date: their groups, and their betas."""

import numpy as np

from factorzoo.methods.sorts.market import Market
from factorzoo.numerics.arrays import Floats, Ints

# How many past periods give a stock's beta, and the fewest that will do.
BETA_WINDOWS = {"monthly": (60, 12), "weekly": (104, 26), "daily": (252, 40)}


def by_stock(market: Market, codes: Ints, period: int) -> Ints:
    """From a group for each row to one for each stock in this period; −1 if it has none."""
    rows = slice(market.bounds[period], market.bounds[period + 1])
    groups = np.full(market.formation.stocks, -1)
    groups[market.stock[rows]] = codes[rows]
    return groups


def betas(market: Market, period: int) -> Floats:
    """Each stock's slope on the panel's own mean return before this period; NaN with too few.

    That mean is weighted by size where size is known. Extreme returns are left out.
    """
    formation = market.ordinary or market.formation
    window, fewest = BETA_WINDOWS[formation.frequency]
    rows = np.arange(market.bounds[max(period - window, 0)], market.bounds[period])
    rows = rows[np.isfinite(formation.returns[rows])]
    returns, periods, stocks = formation.returns[rows], formation.period[rows], market.stock[rows]
    sizes = np.ones(len(rows))
    if market.size_column:
        sizes = np.fmax(market.numbers(market.size_column)[rows], 0)

    def summed(values: Floats) -> Floats:
        return np.bincount(stocks, values, formation.stocks).astype(np.float64)

    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.nan_to_num(np.bincount(periods, sizes * returns) / np.bincount(periods, sizes))
        whole, count = mean[periods], summed(np.ones(len(rows)))
        covariance = summed(whole * returns) - summed(whole) * summed(returns) / count
        slopes = covariance / (summed(whole**2) - summed(whole) ** 2 / count)
    return np.where((count >= fewest) & np.isfinite(slopes), slopes, np.nan)
