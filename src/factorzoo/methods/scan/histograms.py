"""The distributions of a stage's lfdrs and running EFDRs, from its tally (Figure 3)."""

from typing import NamedTuple

import numpy as np

from factorzoo.methods.scan.tally import BINS, Tally
from factorzoo.stats.efdr import TRILLION

HISTOGRAM_BINS = 100
_TOP_BIN_MIDDLE = 0.995


class Distribution(NamedTuple):
    """Counts in bins of 0.01. lfdrs above 0.99 count as 0.995, so means are right to 0.005."""

    lfdr_counts: list[int]
    efdr_counts: list[int]
    mean_lfdr: float
    mean_efdr: float


def distribution(tally: Tally, groups: int) -> Distribution:
    """From a tally of all lfdrs up to 0.99."""
    used = tally.counts > 0
    counts = np.append(tally.counts[used], groups - tally.counts.sum())
    means = np.append(
        tally.sums[used].astype(float) / tally.counts[used] / TRILLION, _TOP_BIN_MIDDLE
    )
    bins = np.append((tally.slots[used] - 1) * HISTOGRAM_BINS // BINS, HISTOGRAM_BINS - 1)
    lfdr_counts = np.zeros(HISTOGRAM_BINS, np.int64)
    np.add.at(lfdr_counts, bins, counts)

    # Within a fine bin all lfdrs are taken as equal, so the running mean has a closed form.
    counts, means = counts[counts > 0], means[counts > 0]
    ranks, sums = np.cumsum(counts), np.cumsum(counts * means)
    deficit = ranks * means - sums  # At rank r in a bin, the running mean is mean − deficit / r.
    edges = np.arange(1, HISTOGRAM_BINS) / HISTOGRAM_BINS
    at = np.minimum(np.searchsorted(sums / ranks, edges), len(ranks) - 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        reached = np.where(means[at] > edges, deficit[at] / (means[at] - edges), groups)
    below = np.floor(np.clip(reached, (ranks - counts)[at], ranks[at])).astype(np.int64)
    efdr_counts = np.diff(below, prepend=0, append=groups)
    harmonic = np.log((ranks + 0.5) / (ranks - counts + 0.5))
    mean_efdr = (sums[-1] - deficit @ harmonic) / groups
    return Distribution(lfdr_counts.tolist(), efdr_counts.tolist(), sums[-1] / groups, mean_efdr)
