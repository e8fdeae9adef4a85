"""Rank correlations within periods: of a signal with later returns, and among signals."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from factorzoo.methods.sorts.ranking import Indices
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import bare_kernel
from factorzoo.stats.dependence import correlations

Singles = NDArray[np.float32]
# `Ranking.levels`, in any type that holds them.
Levels = NDArray[np.unsignedinteger]

_TWINS = 0.99
# A signal and its negative have the very same ranks, yet ties at a breakpoint part their returns.
_SAME_RANKS, _TIED_TWINS = 0.9999, 0.9
_FEWEST_PAIRS = 3
_ROWS_AT_ONCE = 250_000


def spearman(x: Indices, y: Levels, bounds: Ints) -> Floats:
    """By period, from two `Ranking.levels`: the rank correlation among the rows that have both."""
    found, width = np.full(len(bounds) - 1, np.nan), int(np.diff(bounds).max()) + 1
    scratch, step = np.zeros((2, width), np.int32), _ROWS_AT_ONCE // width + 1
    for first in range(0, len(found), step):  # So that a narrow `y` is never widened whole.
        edges = bounds[first : first + step + 1]
        rows, own = slice(edges[0], edges[-1]), found[first : first + step]
        _spearman(x[rows], y[rows].astype(np.uint32, copy=False), edges - edges[0], scratch, own)
    return found


def compounded(returns: Floats, columns: Indices, bounds: Ints, horizon: int) -> Floats:
    """By row: the return over so many periods, from its column of the (periods, seats) `returns`.

    A stock needs a return in the first. If it then vanishes it keeps what it had earned, so that
    failures stay in the sample. Spans that run past the last period are NaN.
    """
    found, factors = np.full(len(columns), np.nan), 1 + np.where(np.isnan(returns), 0.0, returns)
    starts = min(len(returns) - horizon + 1, len(bounds) - 1)
    # A span is the end of one block of `horizon` periods times the start of the next, so its cost
    # does not grow with the horizon.
    for block in range(0, starts, horizon):
        to_end, since = factors[block : block + horizon], np.ones(returns.shape[1])
        for row in range(horizon - 2, -1, -1):
            to_end[row] *= to_end[row + 1]
        for t in range(block, min(block + horizon, starts)):
            if t > block:
                since *= factors[t + horizon - 1]
            growth, rows = to_end[t - block] * since, slice(bounds[t], bounds[t + 1])
            growth[np.isnan(returns[t])] = np.nan
            found[rows] = growth.take(columns[rows]) - 1
    return found


def centred_ranks(levels: Indices) -> Singles:
    """One period's (signals, stocks) levels as ranks between −½ and ½, with NaN for none.

    Ties share their mean.
    """
    signals, stocks = levels.shape
    cells = levels + (stocks + 1) * np.arange(signals)[:, None]
    counts = np.bincount(cells.ravel(), minlength=signals * (stocks + 1)).reshape(signals, -1)
    counts[:, 0] = 0
    up_to = counts.cumsum(axis=1)
    ranks = ((up_to - counts / 2) / np.maximum(up_to[:, -1:], 1) - 0.5).astype(np.float32)
    ranks[:, 0] = np.nan
    return np.asarray(ranks.take(cells))


def correlation_matrix(ranks: Singles, min_stocks: int) -> Floats:
    """From (signals, stocks): each pair's correlation over the stocks that have both."""
    known = np.isfinite(ranks)
    filled, present = np.where(known, ranks, np.float32(0)), known.astype(np.float32)
    count, sums = present @ present.T, filled @ present.T
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = (filled * filled) @ present.T - sums * sums / count
        found = (filled @ filled.T - sums * sums.T / count) / np.sqrt(spread * spread.T)
    usable = (count >= min_stocks) & (np.minimum(spread, spread.T) > 1e-5 * count)
    return np.where(usable, np.clip(found, -1, 1), np.nan).astype(np.float64)


def mean_correlations(
    levels: Sequence[Indices], bounds: Ints, min_stocks: int
) -> tuple[Floats, Ints]:
    """From each signal's levels in some periods: each pair's mean correlation, and its periods."""
    shape = len(levels), len(levels)
    total, count = np.zeros(shape), np.zeros(shape, np.int64)
    for start, stop in pairwise(bounds):
        ranks = centred_ranks(np.array([own[start:stop] for own in levels]))
        matrix = correlation_matrix(ranks, min_stocks)
        total += np.nan_to_num(matrix)
        count += np.isfinite(matrix)
    return total / np.where(count > 0, count, np.nan), count


def originals(likeness: Floats, gross: Floats) -> Ints:
    """For each signal, the first one that it is a twin of, or else itself.

    Twins rank the stocks alike, or in reverse, and their (periods, signals) returns agree too.
    """
    original, present = np.arange(len(likeness)), np.isfinite(gross)
    for later, earlier in np.argwhere(np.tril(np.abs(likeness) > _TWINS, -1)):
        both = present[:, later] & present[:, earlier]
        either = present[:, later] | present[:, earlier]
        if (
            original[later] == later
            and original[earlier] == earlier
            and both.sum() > _TWINS * either.sum()
        ):
            alike = correlations(gross[:, later], gross[:, [earlier]], _FEWEST_PAIRS)[0]
            least = _TIED_TWINS if abs(likeness[later, earlier]) > _SAME_RANKS else _TWINS
            original[later] = earlier if abs(alike) > least else later
    return original


@bare_kernel
def _spearman(
    x: Indices, y: Indices, bounds: Ints, scratch: NDArray[np.int32], found: Floats
) -> None:
    of_x, of_y = scratch[0], scratch[1]
    for t in range(len(found)):
        own_x, own_y = x[bounds[t] : bounds[t + 1]], y[bounds[t] : bounds[t + 1]]
        for level in range(len(own_x) + 1):
            of_x[level] = of_y[level] = 0
        pairs = 0
        for i in range(len(own_x)):
            level_x, level_y = own_x[i], own_y[i]
            both = (level_x > 0) & (level_y > 0)
            of_x[level_x] += both
            of_y[level_y] += both
            pairs += both
        # The count at each level becomes twice its centred rank.
        below_x = below_y = -pairs
        xx = yy = xy = 0
        for level in range(len(own_x) + 1):
            count_x, count_y = of_x[level], of_y[level]
            rank_x, rank_y = below_x + count_x, below_y + count_y
            of_x[level], of_y[level] = rank_x, rank_y
            below_x, below_y = rank_x + count_x, rank_y + count_y
            xx += count_x * rank_x * rank_x
            yy += count_y * rank_y * rank_y
        of_x[0] = of_y[0] = 0
        for i in range(len(own_x)):
            xy += of_x[own_x[i]] * of_y[own_y[i]]
        if pairs >= _FEWEST_PAIRS:
            found[t] = xy / np.sqrt(float(xx) * float(yy))
