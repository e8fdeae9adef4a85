"""What a signal looks like: its distribution, its coverage and its persistence.

Each figure is worked out across the stocks of one period, and then averaged over the periods.
"""

import numpy as np

from factorzoo.methods.sorts.breakpoints import EQUAL, Portfolios, quantiles
from factorzoo.methods.sorts.correlations import spearman
from factorzoo.methods.sorts.inference import means_of
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.ranking import Indices, Ranking
from factorzoo.methods.sorts.schedule import usual_spacing
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import bare_kernel

PERCENTILES = {"p5": 0.05, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95}
# Persistence is measured on at most so many pairs of periods, evenly spaced.
_MOST_PAIRS = 600


def distribution(market: Market, ranking: Ranking, periods: Ints) -> dict[str, float]:
    """Of the ranked stocks, in these periods.

    `coverage` is their share of the panel's stocks, and `size_coverage` that of their total size.
    """
    counts = np.diff(ranking.bounds)
    periods = periods[counts[periods] > 0]
    moments = np.empty((3, len(counts)))
    _moments(ranking.values, ranking.rows, ranking.bounds, moments)
    figures = {"mean": moments[0], "sd": moments[1], "skewness": moments[2]}
    figures |= {name: quantiles(ranking, share) for name, share in PERCENTILES.items()}
    figures["stocks"] = counts * 1.0
    figures["coverage"] = counts / np.maximum(np.diff(market.bounds), 1)
    figures["size_coverage"] = _share_of_size(market, ranking)
    return {name: float(means_of(values[periods])) for name, values in figures.items()}


def _share_of_size(market: Market, ranking: Ranking) -> Floats:
    shares = np.full(market.formation.periods, np.nan)
    if market.size_column:
        sizes = market.numbers(market.size_column)
        _shares(sizes, market.bounds, ranking.rows, ranking.bounds, shares)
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
        pairs = np.ascontiguousarray(pairs[:: len(pairs) // _MOST_PAIRS + 1])
        if len(pairs):
            then, now = np.zeros((2, len(pairs), width), np.uint32)
            by_stock = np.zeros(market.formation.stocks, np.uint32)
            _paired(ranking.levels, market.stock, market.bounds, pairs, by_stock, then, now)
            each = spearman(then.ravel(), now.ravel(), width * np.arange(len(pairs) + 1))
            found[steps * spacing] = float(means_of(each))
    return found


@bare_kernel
def _moments(values: Floats, rows: Indices, bounds: Ints, found: Floats) -> None:
    """Each cell's mean, standard deviation and skewness."""
    for cell in range(len(bounds) - 1):
        own, total, squares, cubes = rows[bounds[cell] : bounds[cell + 1]], 0.0, 0.0, 0.0
        for row in own:
            total += values[row]
        mean = total / len(own)
        for row in own:
            gap = values[row] - mean
            squares += gap * gap
            cubes += gap * gap * gap
        sd = np.sqrt(squares / len(own))
        found[0, cell], found[1, cell], found[2, cell] = mean, sd, cubes / len(own) / sd**3


@bare_kernel
def _shares(sizes: Floats, periods: Ints, rows: Indices, bounds: Ints, shares: Floats) -> None:
    for t in range(len(shares)):
        part = whole = 0.0
        for size in sizes[periods[t] : periods[t + 1]]:
            whole += size if size > 0 else 0.0
        for row in rows[bounds[t] : bounds[t + 1]]:
            part += sizes[row] if sizes[row] > 0 else 0.0
        shares[t] = part / whole


@bare_kernel
def _paired(
    levels: Indices,
    stock: Indices,
    bounds: Ints,
    pairs: Ints,
    by_stock: Indices,
    then: Indices,
    now: Indices,
) -> None:
    """For each pair of periods: the levels of the later one's stocks in both."""
    for pair in range(len(pairs)):
        earlier, later = pairs[pair, 0], pairs[pair, 1]
        for row in range(bounds[earlier], bounds[earlier + 1]):
            by_stock[stock[row]] = levels[row]
        for i in range(bounds[later + 1] - bounds[later]):
            row = bounds[later] + i
            then[pair, i], now[pair, i] = by_stock[stock[row]], levels[row]
        for row in range(bounds[earlier], bounds[earlier + 1]):
            by_stock[stock[row]] = 0
