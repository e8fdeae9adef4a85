"""What a book's stocks have in common at one date: their groups, and their betas."""

import numpy as np

from factorzoo.methods.sorts.market import Market
from factorzoo.numerics.arrays import Floats, Ints

# How many past periods give a stock's beta, and the fewest that will do.
BETA_WINDOWS = {"monthly": (60, 12), "weekly": (104, 26), "daily": (252, 40)}


def by_stock(market: Market, codes: Ints, period: int) -> Ints:
    """From a group for each row to each stock's latest as of this period; −1 if it has none."""
    rows = np.flatnonzero(codes[: market.bounds[period + 1]] >= 0)
    latest = np.full(market.formation.stocks, -1)
    np.maximum.at(latest, market.stock[rows], rows)
    return np.where(latest >= 0, codes[latest], -1)


def _latest_rows(market: Market, period: int) -> Ints:
    """The period's rows or, between a rare signal's dates, those of the last period with any."""
    stop = market.bounds[period + 1]
    return np.arange(market.bounds[market.bounds < stop].max(initial=0), stop)


def betas(market: Market, period: int) -> Floats:
    """Each stock's slope on the panel's own mean return before this period; NaN with too few.

    That mean is weighted by size where size is known. Extreme returns are left out.
    """
    formation = market.formation
    window, fewest = BETA_WINDOWS[formation.frequency]
    past = {t: _latest_rows(market, t) for t in range(max(period - window, 0), period)}
    if len(past) < fewest:
        return np.full(formation.stocks, np.nan)
    returns = np.concatenate(
        [market.returns_in(t, ordinary=True)[market.stock[own]] for t, own in past.items()]
    )
    known = np.isfinite(returns)
    rows, returns = np.concatenate(list(past.values()))[known], returns[known]
    periods = np.repeat(list(past), [len(own) for own in past.values()])[known]
    stocks = market.stock[rows]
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
