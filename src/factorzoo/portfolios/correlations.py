"""Rank correlations within periods: of a signal with later returns, and among signals."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import inlined, kernel
from factorzoo.portfolios.ranking import Indices

_FEWEST_PAIRS = 3


def spearman(x: Indices, y: Indices, bounds: Ints) -> Floats:
    """By period, from two `Ranking.levels`: the rank correlation among the rows that have both."""
    found, width = np.full(len(bounds) - 1, np.nan), int(np.diff(bounds).max()) + 1
    _spearman(x, y, bounds, np.zeros((2, width), np.int64), found)
    return found


def compounded(returns: Floats, horizons: tuple[int, ...]) -> Iterator[Floats]:
    """For each rising horizon h, (periods, stocks): the return over h periods from each on.

    A stock needs a return in the first. If it then vanishes it keeps what it had earned, so that
    failures stay in the sample. Spans that run past the last period are NaN.
    """
    growth, later, done = 1 + returns, np.where(np.isnan(returns), 1.0, 1 + returns), 1
    for horizon in horizons:
        for ahead in range(done, horizon):
            growth[:-ahead] *= later[ahead:]
        growth[max(len(growth) - horizon + 1, 0) :] = np.nan
        done = horizon
        yield growth - 1


def centred_ranks(levels: Indices) -> NDArray[np.float32]:
    """One period's levels as ranks between −½ and ½, with NaN for none. Ties share their mean."""
    counts = np.bincount(levels)
    counts[0] = 0
    ranks = (counts.cumsum() - counts / 2) / max(counts.sum(), 1) - 0.5
    ranks[0] = np.nan
    return np.asarray(ranks.astype(np.float32).take(levels))


def correlation_matrix(ranks: NDArray[np.float32], min_stocks: int) -> Floats:
    """From (signals, stocks): each pair's correlation over the stocks that have both."""
    known = np.isfinite(ranks)
    filled, present = np.where(known, ranks, np.float32(0)), known.astype(np.float32)
    count, sums = present @ present.T, filled @ present.T
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = (filled * filled) @ present.T - sums * sums / count
        found = (filled @ filled.T - sums * sums.T / count) / np.sqrt(spread * spread.T)
    usable = (count >= min_stocks) & (np.minimum(spread, spread.T) > 1e-5 * count)
    return np.where(usable, np.clip(found, -1, 1), np.nan).astype(np.float64)


@inlined
def _to_ranks(counts: Ints, levels: int, pairs: int) -> float:
    """Turn the count at each level into twice its centred rank. Returns the sum of squares."""
    below, squares = 0, 0.0
    counts[0] = 0
    for level in range(1, levels):
        count = counts[level]
        counts[level] = rank = 2 * below + count - pairs
        squares += count * rank * rank
        below += count
    return squares


@kernel
def _spearman(x: Indices, y: Indices, bounds: Ints, scratch: Ints, found: Floats) -> None:
    of_x, of_y = scratch[0], scratch[1]
    for t in range(len(found)):
        own_x, own_y = x[bounds[t] : bounds[t + 1]], y[bounds[t] : bounds[t + 1]]
        levels, pairs = len(own_x) + 1, 0
        for level in range(levels):
            of_x[level] = of_y[level] = 0
        for i in range(len(own_x)):
            both = (own_x[i] > 0) & (own_y[i] > 0)
            of_x[own_x[i]] += both
            of_y[own_y[i]] += both
            pairs += both
        scale = _to_ranks(of_x, levels, pairs) * _to_ranks(of_y, levels, pairs)
        products = 0
        for i in range(len(own_x)):
            products += of_x[own_x[i]] * of_y[own_y[i]]
        if pairs >= _FEWEST_PAIRS:
            found[t] = products / np.sqrt(scale)
