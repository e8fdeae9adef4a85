"""p-values that allow for a search: Romano and Wolf's step-down, on studentised means."""

import numpy as np

from factorzoo.numerics.arrays import Floats
from factorzoo.stats.bootstrap import row_counts, stationary_blocks
from factorzoo.stats.performance import mean_and_sd

DRAWS = 1000


def search_adjusted(returns: Floats, seed: int, draws: int = DRAWS) -> Floats:
    """For each column, the one-sided p-value that its mean is above 0, given all the others.

    Whole rows are resampled, so the trials' correlation is kept, in blocks with a mean length of
    √rows. NaN is a missing return; every column needs at least two returns that differ.
    """
    known = np.isfinite(returns)
    mean, sd = mean_and_sd(returns)
    observed = mean / sd * np.sqrt(known.sum(axis=0))
    order = np.argsort(observed, kind="stable")
    centred, known = np.where(known, returns - mean, 0.0)[:, order], known[:, order]
    rows = len(returns)
    counts = row_counts(stationary_blocks(np.random.default_rng(seed), rows, rows**0.5, draws))
    sizes, sums = counts @ known, counts @ centred
    with np.errstate(divide="ignore", invalid="ignore"):
        luck = sums / np.sqrt((counts @ centred**2 - sums**2 / sizes) * sizes / (sizes - 1))
    # Each trial faces the best luck among itself and those that did worse.
    best = np.fmax.accumulate(luck, axis=1)
    p = (1 + (best >= observed[order]).sum(axis=0)) / (1 + draws)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[::-1])[::-1]
    return adjusted
