"""What a signal looks like: its distribution, its coverage and its persistence.

Each figure is worked out across the stocks of one period, and then averaged over the periods.
"""

from itertools import pairwise

import numpy as np

from factorzoo.methods.sorts.breakpoints import EQUAL, Portfolios, quantiles
from factorzoo.methods.sorts.correlations import spearman
from factorzoo.methods.sorts.inference import means_of
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.ranking import Indices, Ranking
from factorzoo.methods.sorts.schedule import usual_spacing
from factorzoo.numerics.arrays import Floats, Ints

PERCENTILES = {"p5": 0.05, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95}
# Persistence is measured on at most so many pairs of periods, evenly spaced.
_MOST_PAIRS = 600


def distribution(market: Market, ranking: Ranking, periods: Ints) -> dict[str, float]:
    """Of the ranked stocks, in these periods.

    `coverage` is their share of the panel's stocks, and `size_coverage` that of their total size.
    """
    counts = np.diff(ranking.bounds)
    periods = periods[counts[periods] > 0]
    moments = np.full((3, len(counts)), np.nan)
    for t in periods:
        moments[:, t] = _moments(ranking.values.take(_rows(ranking, t)))
    figures = {"mean": moments[0], "sd": moments[1], "skewness": moments[2]}
    figures |= {name: quantiles(ranking, share) for name, share in PERCENTILES.items()}
    figures["stocks"] = counts * 1.0
    figures["coverage"] = counts / np.maximum(np.diff(market.bounds), 1)
    figures["size_coverage"] = _share_of_size(market, ranking)
    return {name: float(means_of(values[periods])) for name, values in figures.items()}


def _rows(ranking: Ranking, period: int) -> Indices:
    return ranking.rows[ranking.bounds[period] : ranking.bounds[period + 1]]


def _moments(values: Floats) -> tuple[float, float, float]:
    """The mean, the standard deviation and the skewness."""
    mean = values.sum() / len(values)
    gaps = values - mean
    squares = gaps * gaps
    sd = np.sqrt(squares.sum() / len(values))
    return mean, sd, squares @ gaps / len(values) / sd**3 if sd > 0 else np.nan


def _share_of_size(market: Market, ranking: Ranking) -> Floats:
    shares = np.full(market.formation.periods, np.nan)
    if market.size_column:
        sizes = np.fmax(market.numbers(market.size_column), 0.0)
        for t, (start, stop) in enumerate(pairwise(market.bounds)):
            if whole := sizes[start:stop].sum():
                shares[t] = sizes.take(_rows(ranking, t)).sum() / whole
    return shares


def portfolio_means(portfolios: Portfolios, values: Floats, periods: Ints) -> Floats:
    """By portfolio: the equally weighted mean of its stocks' values, in these periods."""
    means, counts, _ = portfolios.means(values, EQUAL)
    shape = *portfolios.shares.shape, -1
    totals, counts = (x.reshape(shape).sum(axis=1) for x in (np.nan_to_num(means) * counts, counts))
    return means_of((totals / np.where(counts > 0, counts, np.nan))[periods])


def persistence(market: Market, ranking: Ranking) -> dict[int, float]:
    """By lag, in periods: the signal's rank correlation with its own earlier value.

    The lags are one step from date to date of the signal, and a year.
    """
    given = ranking.counts.sum(axis=1)[: market.formation.realised] >= market.design.min_stocks
    dates, found = np.flatnonzero(given), {}
    spacing, width = usual_spacing(dates), int(np.diff(market.bounds).max())
    for steps in sorted({1, max(round(market.formation.periods_per_year / spacing), 1)}):
        pairs = np.column_stack([dates[:-steps], dates[steps:]])
        # A pair that spans a gap in the signal is further apart than the lag.
        pairs = pairs[np.diff(pairs)[:, 0] < (steps + 1) * spacing]
        pairs = pairs[:: len(pairs) // _MOST_PAIRS + 1]
        if len(pairs):
            then, now = _paired(market, ranking.levels, pairs, width)
            each = spearman(then.ravel(), now.ravel(), width * np.arange(len(pairs) + 1))
            found[steps * spacing] = float(means_of(each))
    return found


def _paired(market: Market, levels: Indices, pairs: Ints, width: int) -> Indices:
    """(2, pairs, width): the levels of the later period's stocks, in both periods of each pair."""
    found = np.zeros((2, len(pairs), width), np.uint32)
    by_stock = np.zeros(market.formation.stocks, np.uint32)
    for then, now, pair in zip(*found, pairs, strict=True):
        earlier, later = (slice(market.bounds[t], market.bounds[t + 1]) for t in pair)
        stocks, count = market.formation.stock[earlier], later.stop - later.start
        by_stock[stocks] = levels[earlier]
        then[:count], now[:count] = by_stock.take(market.formation.stock[later]), levels[later]
        by_stock[stocks] = 0
    return found
