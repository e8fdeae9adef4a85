"""p-values that allow for a search: Romano and Wolf's step-down, on studentised means."""

from dataclasses import dataclass

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats import special
from factorzoo.stats.blocks import column_blocks
from factorzoo.stats.bootstrap import Singles, stationary_counts
from factorzoo.stats.performance import mean_and_sd

DRAWS = 1000
# A draw that misses the few periods in which a trial traded would make its luck infinite.
_LEAST_VARIANCE = 0.25
# A trial below this skewness may be selling insurance. A draw that misses its rare losses shows how
# lucky such a trial can be, so its variance has no floor but one that prevents division by 0.
INSURANCE_SKEWNESS, _NO_FLOOR = -1.0, 1e-4
# Its ordinary period earns a premium of at least this many standard deviations.
_LEAST_PREMIUM = 0.01
_MOST_AUTOCORRELATION = 0.9


@dataclass(frozen=True)
class StepDown:
    """Each column's t and adjusted p-value, and the best t that luck gave in each draw."""

    t: Floats
    p: Floats
    luck: Floats

    def critical(self, significance: float) -> float:
        """The t that the best column must exceed for its p-value to be at most `significance`."""
        allowed = int(significance * (len(self.luck) + 1) + 1e-9)
        return float(np.sort(self.luck)[-allowed]) if allowed else np.inf


def search_adjusted(returns: Floats, seed: int, draws: int = DRAWS, unseen: int = 0) -> Floats:
    """For each column, the one-sided p-value that its mean is above 0, given all the others.

    Whole rows are resampled, so the trials' correlation is kept, in blocks with a mean length of
    √rows. NaN is a missing return; every column needs at least two returns that differ.
    `unseen` more trials were tried. They count as independent, and as having done worse.
    """
    return step_down(returns, seed, draws, unseen).p


def step_down(returns: Floats, seed: int, draws: int = DRAWS, unseen: int = 0) -> StepDown:
    """The test of `search_adjusted`. Beyond the returns, its memory is draws × rows."""
    rows, trials = returns.shape
    t = np.concatenate([_t(returns[:, block]) for block in column_blocks(rows, trials)])
    order = np.argsort(t, kind="stable")
    random = np.random.default_rng(seed)
    counts = stationary_counts(random, rows, rows**0.5, draws)
    best, beaten = np.full(draws, -np.inf), np.empty(trials)
    if unseen:  # The largest of n draws has the distribution of one, to the power n.
        best = -special.stdtrit(rows - 1, -np.expm1(np.log(random.random(draws)) / unseen))
    for block in column_blocks(max(rows, draws), trials):
        chosen = order[block]
        luck = _luck(returns[:, chosen], counts)
        # Each trial faces the best luck among itself and those that did worse.
        luck[:, 0] = np.maximum(luck[:, 0], best)
        np.maximum.accumulate(luck, axis=1, out=luck)
        best, beaten[block] = luck[:, -1], (luck >= t[chosen]).sum(axis=0)
    p = np.empty(trials)
    p[order] = np.maximum.accumulate((1 + beaten[::-1]) / (1 + draws))[::-1]
    return StepDown(t, p, best.astype(np.float64))


def _t(returns: Floats) -> Floats:
    mean, sd = mean_and_sd(returns)
    return np.asarray(mean / sd * np.sqrt(np.isfinite(returns).sum(axis=0)))


def _luck(returns: Floats, counts: Singles) -> Floats:
    """(draws, columns): the t-statistics of the samples, were the true means 0."""
    known = np.isfinite(returns)
    mean, sd = mean_and_sd(returns)
    scores = np.where(known, (returns - mean) / sd, 0.0).astype(counts.dtype)
    sizes = len(known) if known.all() else np.maximum(counts @ known.astype(counts.dtype), 2)
    sums = counts @ scores
    # A sample with few of a short trial's returns takes the trial's own variance for the rest.
    periods = known.sum(axis=0)
    lacking = np.maximum(periods.astype(counts.dtype) - sizes, 0)
    variance = counts @ scores**2
    variance -= sums**2 / sizes - lacking
    variance /= sizes + lacking - 1
    floor = np.where(_sells_insurance(returns, scores, sd), _NO_FLOOR, _LEAST_VARIANCE).astype(
        counts.dtype
    )
    np.maximum(variance, floor, out=variance)
    variance *= sizes
    sums /= np.sqrt(variance, out=variance)
    return np.asarray(sums * _widening(scores, periods))


def _sells_insurance(returns: Floats, scores: Singles, sd: Floats) -> Bools:
    """Small steady gains and rare large losses. A trial that seldom trades has only the losses."""
    periods, cubes = np.isfinite(returns).sum(axis=0), np.einsum("tn,tn->n", scores**2, scores)
    skewed: Bools = cubes * np.sqrt(periods) / (periods - 1) ** 1.5 < INSURANCE_SKEWNESS
    skewed[skewed] = np.nanmedian(returns[:, skewed], axis=0) > _LEAST_PREMIUM * sd[skewed]
    return skewed


def _widening(scores: Singles, periods: Ints) -> Floats:
    """How much too narrow each column's draws are, as a factor on their spread.

    Blocks lose the variance that centring took out, most of it where a trial is hardly longer than
    a block. They also cut off autocorrelation, which is judged as that of an AR(1).
    """
    block = len(scores) ** 0.5
    blocks = periods / block
    kept = 1 - 2 / blocks * (1 + np.expm1(-blocks) / blocks)
    rho = np.einsum("tn,tn->n", scores[1:], scores[:-1]) / (periods - 1)
    # Less its own sampling error, in squares.
    rho = np.sqrt(np.maximum(np.clip(rho, 0, _MOST_AUTOCORRELATION) ** 2 - 1 / periods, 0))
    cut = rho * (1 - 1 / block)
    return np.asarray(np.sqrt((1 + rho) / (1 - rho) * (1 - cut) / (1 + cut) / kept))
