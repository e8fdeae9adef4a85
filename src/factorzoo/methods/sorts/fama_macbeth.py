"""Each period's cross-sectional regression of returns on several characteristics."""

from dataclasses import dataclass

import numpy as np

from factorzoo.numerics.arrays import SINGULAR, Bools, Floats, Ints
from factorzoo.numerics.jit import bare_kernel


@dataclass(frozen=True, eq=False)
class CrossSections:
    """By period. `slopes` has a column per characteristic, and is NaN where there is no fit."""

    slopes: Floats
    r2: Floats
    stocks: Ints


def cross_sections(
    returns: Floats, characteristics: list[Floats], bounds: Ints, min_stocks: int
) -> CrossSections:
    """Least squares with a constant, over each period's rows that have every value.

    Slopes are per standard deviation of the characteristic among those rows. A period has none
    if a characteristic is constant, or a combination of the others.
    """
    columns, periods = np.array([*characteristics, returns]), len(bounds) - 1
    width, size = int(np.diff(bounds).max()), len(characteristics)
    moments, stocks = np.zeros((periods, size + 1, size + 1)), np.zeros(periods, np.int64)
    _moments(columns, bounds, np.empty(width, bool), np.empty((size + 1, width)), moments, stocks)
    norms = np.sqrt(np.diagonal(moments, axis1=1, axis2=2))
    usable = (stocks >= max(min_stocks, size + 2)) & ((norms > 0) & np.isfinite(norms)).all(axis=1)
    correlations = np.tile(np.eye(size + 1), (periods, 1, 1))
    correlations[usable] = moments[usable] / (norms[usable, :, None] * norms[usable, None, :])
    usable &= np.linalg.eigvalsh(correlations[:, :size, :size])[:, 0] > SINGULAR
    fitted = correlations[usable]
    betas = np.linalg.solve(fitted[:, :size, :size], fitted[:, :size, size:])[:, :, 0]
    slopes, r2 = np.full((periods, size), np.nan), np.full(periods, np.nan)
    slopes[usable] = betas * (norms[usable, size] / np.sqrt(stocks[usable] - 1))[:, None]
    r2[usable] = (betas * fitted[:, :size, size]).sum(axis=1)
    return CrossSections(slopes, r2, stocks)


@bare_kernel
def _moments(
    columns: Floats, bounds: Ints, complete: Bools, centred: Floats, moments: Floats, stocks: Ints
) -> None:
    for t in range(len(stocks)):
        rows = bounds[t + 1] - bounds[t]
        for j in range(len(columns)):
            own = columns[j][bounds[t] :]
            for i in range(rows):
                complete[i] = (abs(own[i]) < np.inf) & ((j == 0) | complete[i])
        for j in range(len(columns)):
            own, kept, count = columns[j][bounds[t] :], centred[j], np.uint64(0)
            for i in range(rows):
                kept[count] = own[i]
                count += np.uint64(complete[i])
            # Measured from the first value, a constant has a variance of exactly 0.
            stocks[t], origin, total = count, kept[0], 0.0
            for i in range(stocks[t]):
                total += kept[i] - origin
            mean = total / stocks[t]
            for i in range(stocks[t]):
                kept[i] = kept[i] - origin - mean
            for k in range(j + 1):
                other, total = centred[k], 0.0
                for i in range(stocks[t]):
                    total += kept[i] * other[i]
                moments[t, j, k] = moments[t, k, j] = total
