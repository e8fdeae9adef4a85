"""The search for a few remaining anomalies that, with the benchmark, price another anomaly.

A set prices an anomaly if two tests agree: its alpha is not significant at 5% over the whole
sample, and the posterior probability that it is spanned exceeds one half.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from factorzoo.methods.evaluation.posterior import EstimationMoments
from factorzoo.methods.evaluation.sets import Members, chunks
from factorzoo.methods.evaluation.systems import System, covariance
from factorzoo.methods.scan.evidence import Sample, short_form
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.workers import Workers
from factorzoo.stats import special

LEVEL = 0.05
# Ranks every set that fails a test after every set that passes both, whatever their |t|.
_FAILED = 1e6


@dataclass(frozen=True)
class PricingSet:
    """The best set for one anomaly, and how many of the sets of that size price it."""

    members: tuple[int, ...]
    alpha: float
    t: float
    p_spanned: float
    pricing_sets: int
    tried_sets: int

    @property
    def priced(self) -> bool:
        return self.pricing_sets > 0


class _Regressions:
    """Of the last `targets` series on each set, for some right-hand sides such as the means."""

    def __init__(self, moments: Floats, sides: Floats, given: int, targets: int) -> None:
        pool, self.sides = len(moments) - targets, sides.shape[1]
        self.sd = np.sqrt(np.diagonal(moments)[pool:])
        own = np.column_stack([sides[:pool], moments[:pool, pool:] / self.sd])
        self.system = System.of(moments[:pool, :pool], own, given)
        self.covariances = np.ascontiguousarray(self.system.sides[:, self.sides :])
        explained = self.system.base[:, self.sides :]
        intercepts = sides[pool:].T / self.sd - explained[: self.sides]
        variances = 1 - np.diagonal(explained[self.sides :])
        self.on_benchmark = np.ascontiguousarray(np.vstack([intercepts, variances]))

    def fit(self, members: Members) -> tuple[Floats, Floats, Floats]:
        """The sets' forms, the targets' appraisal ratios, and their residuals' shares of `sd`.

        An appraisal ratio is an intercept over the residual's standard deviation. They come as
        (sides, sets), (sides, targets, sets) and (targets, sets).
        """
        factors = self.system.factor(members, self.sides)
        fitted = factors.regress(self.covariances, self.on_benchmark)
        return factors.forms, fitted[:-1], fitted[-1]


class _Tests:
    """Both tests of several targets, on any sets from the pool."""

    def __init__(self, benchmark: Floats, pool: Floats, targets: Floats, prior: Sample) -> None:
        returns = np.column_stack([benchmark, pool, targets])
        self.given, self.months, self.prior = benchmark.shape[1], len(returns), prior
        shape = self.given, targets.shape[1]
        self.whole = _Regressions(covariance(returns), returns.mean(axis=0)[:, None], *shape)
        self.seen = EstimationMoments.of(returns, prior)
        sides = np.column_stack([self.seen.mean, self.seen.shift])
        self.later = _Regressions(self.seen.covariance, sides, *shape)

    def alphas(self, members: Members) -> Floats:
        """As (targets, sets)."""
        _, (ratio,), residual = self.whole.fit(members)
        return np.asarray(ratio * residual * self.whole.sd[:, None])

    def t(self, members: Members) -> Floats:
        """The alphas' t-statistics, as (targets, sets)."""
        (squared,), (ratio,), _ = self.whole.fit(members)
        return np.asarray(ratio * np.sqrt(self._degrees(members) / (1 + squared)))

    def log_odds(self, members: Members, targets: Ints, sets: Ints) -> Floats:
        """The log odds of "spanned", for each of these targets with the set beside it."""
        factors = self.given + members.shape[1]
        needed, places = np.unique(sets, return_inverse=True)
        forms, ratios, _ = self.later.fit(members[needed])
        forms = forms[:, places]
        larger = forms + ratios[:, targets, places] ** 2
        months, inflations = self.seen.months, [self.seen.inflation(self.prior, m) for m in (0, 1)]
        unspanned = short_form(larger[0], larger[1], factors + 1, 0, months, inflations[0])
        spanned = short_form(forms[0], forms[1], factors, 1, months, inflations[1])
        return np.asarray(spanned - unspanned)

    def screen(self, members: Members) -> tuple[Floats, Members, Ints, Ints]:
        """Per target: the best set's rank and members, and the sets that passed and were tried."""
        size_of_t = np.abs(self.t(members))
        # Few of the large sets pass the first test, and only those need the second.
        hopeful = np.flatnonzero(size_of_t < special.stdtrit(self._degrees(members), 1 - LEVEL / 2))
        targets, sets = np.divmod(hopeful, len(members))
        passes = self.log_odds(members, targets, sets) > 0
        targets, sets = targets[passes], sets[passes]
        rank = np.fmin(size_of_t + _FAILED, np.inf)  # A set that was not tried has NaN.
        rank[targets, sets] = size_of_t[targets, sets]
        passed = np.bincount(targets, minlength=len(rank))
        tried = np.count_nonzero(rank < np.inf, axis=1)
        return rank.min(axis=1), members[rank.argmin(axis=1)], passed, tried

    def _degrees(self, members: Members) -> int:
        return int(self.months - self.given - members.shape[1] - 1)


def find_pricing_sets(
    benchmark: Floats,
    pool: Floats,
    targets: Floats,
    collections: Iterable[Members],
    prior: Sample,
    workers: Workers,
) -> list[PricingSet | None]:
    """For each target, the smallest set that prices it and, among those, the one of least |t|.

    `collections` holds sets of the pool's columns, by growing size. If no set prices a target, it
    gets the set of least |t| in the last collection. Sets that contain the target, or
    replicate it exactly, are not tried; a target with no other sets gets None.
    """
    found_sets: list[PricingSet | None] = [None] * targets.shape[1]
    for members in collections:
        unpriced = [at for at, found in enumerate(found_sets) if not (found and found.priced)]
        if not unpriced:
            break
        tests = _Tests(benchmark, pool, targets[:, unpriced], prior)
        cells = (members.shape[1] + 2) ** 2 + 2 * len(unpriced)
        parts = zip(*workers.map(_Tests.screen, tests, chunks(members, cells)), strict=True)
        ranks, best, passed, tried = (np.stack(part) for part in parts)
        each = np.arange(len(unpriced))
        chosen = best[ranks.argmin(axis=0), each]
        alpha, t = np.diagonal(tests.alphas(chosen)), np.diagonal(tests.t(chosen))
        p_spanned = special.expit(tests.log_odds(chosen, each, each))
        for at in np.flatnonzero(tried.any(axis=0)):
            counts = int(passed[:, at].sum()), int(tried[:, at].sum())
            numbers = tuple(sorted(chosen[at].tolist()))
            found_sets[unpriced[at]] = PricingSet(numbers, alpha[at], t[at], p_spanned[at], *counts)
    return found_sets
