"""Take out of a signal what sectors and other exposures explain."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from factorzoo.methods.sorts.ranking import Indices, ranked
from factorzoo.numerics.arrays import SINGULAR, Floats, Ints

# Residuals that are equal must stay tied, whatever the rounding on the way.
_DECIMALS = 7


def neutralised(
    values: Floats, bounds: Ints, numbers: Sequence[Indices], labels: Sequence[Ints]
) -> Floats:
    """Each period's residuals of the signal's ranks on the numbers' ranks and the labels' dummies.

    Args:
        values: The signal, by row.
        bounds: The bounds of each period's rows.
        numbers: Each exposure's `Ranking.levels`.
        labels: Each row's label, from 0, or −1. A row that lacks anything gets NaN.
    """
    columns = [*numbers, ranked(values, bounds).levels]
    complete = np.logical_and.reduce([x > 0 for x in columns] + [x >= 0 for x in labels])
    # The labels with the most values are taken out by their means, which needs no dummies.
    widest, *others = sorted(labels, key=np.max, reverse=True) or [np.zeros(len(values), np.int64)]
    residuals = np.full(len(values), np.nan)
    for start, stop in pairwise(bounds):
        rows = start + np.flatnonzero(complete[start:stop])
        if len(rows):
            dummies = [x[rows] == label for x in others for label in np.unique(x[rows])]
            terms = [*dummies, *(_mean_ranks(levels[rows]) for levels in columns)]
            residuals[rows] = _residuals(np.array([demeaned(x, widest[rows]) for x in terms]))
    return residuals.round(_DECIMALS)


def demeaned(values: Floats, groups: Ints) -> Floats:
    """Values less their group's mean. Those that are missing stay so."""
    known = np.isfinite(values)
    sums, counts = np.bincount(groups, np.where(known, values, 0)), np.bincount(groups, known)
    return np.asarray(values - (sums / np.maximum(counts, 1))[groups])


def _mean_ranks(levels: Indices) -> Floats:
    counts = np.bincount(levels)
    return np.asarray((counts.cumsum() - counts / 2).take(levels))


def _residuals(terms: Floats) -> Floats:
    """The last row less its least-squares fit on the others, which may repeat each other."""
    if len(terms) == 1:
        return np.asarray(terms[0])
    products = terms @ terms.T
    norms = np.sqrt(np.maximum(products.diagonal()[:-1], 1))
    scaled = products[:-1, :-1] / np.outer(norms, norms)
    slopes = np.linalg.lstsq(scaled, products[:-1, -1] / norms, rcond=SINGULAR)[0] / norms
    return np.asarray(terms[-1] - slopes @ terms[:-1])
