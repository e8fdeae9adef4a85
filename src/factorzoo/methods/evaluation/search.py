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
from factorzoo.numerics.arrays import SINGULAR, Floats, Ints
from factorzoo.numerics.workers import Workers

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


@dataclass(frozen=True)
class _Regressions:
    """Of several targets on each set, for some right-hand sides such as the means."""

    system: System
    values: Floats
    variances: Floats

    @classmethod
    def of(cls, moments: Floats, sides: Floats, given: int, targets: int) -> "_Regressions":
        """The last `targets` series are the targets."""
        pool = len(moments) - targets
        own = np.column_stack([sides[:pool], moments[:pool, pool:]])
        system = System.of(moments[:pool, :pool], own, given)
        return cls(system, sides[pool:].T[:, :, None], np.diagonal(moments)[pool:, None])

    def fit(self, members: Members) -> tuple[Floats, Floats, Floats]:
        """Per side, the factors' form and the targets' intercepts; and the residual variances."""
        count = len(self.values)
        factors = self.system.factor(members, self.system.sides.shape[1])
        targets = slice(count, None)
        residual = self.variances - factors.forms(targets, targets)
        residual[~(residual > SINGULAR * self.variances)] = np.nan
        intercepts = self.values - np.stack([factors.forms(at, targets) for at in range(count)])
        return factors.forms(slice(count), slice(count)), intercepts, residual


class _Tests:
    """Both tests of several targets, on any sets from the pool."""

    def __init__(self, benchmark: Floats, pool: Floats, targets: Floats, prior: Sample) -> None:
        returns = np.column_stack([benchmark, pool, targets])
        self.given, self.months, self.prior = benchmark.shape[1], len(returns), prior
        shape = self.given, targets.shape[1]
        self.whole = _Regressions.of(covariance(returns), returns.mean(axis=0)[:, None], *shape)
        self.seen = EstimationMoments.of(returns, prior)
        sides = np.column_stack([self.seen.mean, self.seen.shift])
        self.later = _Regressions.of(self.seen.covariance, sides, *shape)

    def alphas(self, members: Members) -> tuple[Floats, Floats]:
        """Alpha and its t, each as (targets, sets)."""
        (squared,), (alpha,), residual = self.whole.fit(members)
        return alpha, alpha * np.sqrt(self._degrees(members) / (residual * (1 + squared)))

    def log_odds(self, members: Members) -> Floats:
        """The log odds of "spanned", as (targets, sets)."""
        factors = self.given + members.shape[1]
        forms, intercepts, residual = self.later.fit(members)
        larger = forms[:, None] + intercepts**2 / residual
        months, inflations = self.seen.months, [self.seen.inflation(self.prior, m) for m in (0, 1)]
        unspanned = short_form(larger[0], larger[1], factors + 1, 0, months, inflations[0])
        spanned = short_form(forms[0], forms[1], factors, 1, months, inflations[1])
        return np.asarray(spanned - unspanned)

    def screen(self, members: Members) -> tuple[Floats, Members, Ints, Ints]:
        """Per target: the best set's rank and members, and the sets that passed and were tried."""
        from scipy.special import stdtrit

        size_of_t = np.abs(self.alphas(members)[1])
        passes = size_of_t < stdtrit(self._degrees(members), 1 - LEVEL / 2)
        tried = np.isfinite(size_of_t)
        # Few of the large sets pass the first test, and only those need the second.
        hopeful = passes.any(axis=0)
        if hopeful.any():
            passes[:, hopeful] &= self.log_odds(members[hopeful]) > 0
        rank = np.where(tried, np.where(passes, size_of_t, size_of_t + _FAILED), np.inf)
        return rank.min(axis=1), members[rank.argmin(axis=1)], passes.sum(axis=1), tried.sum(axis=1)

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
    from scipy.special import expit

    found_sets: list[PricingSet | None] = [None] * targets.shape[1]
    for members in collections:
        unpriced = [at for at, found in enumerate(found_sets) if not (found and found.priced)]
        if not unpriced:
            break
        tests = _Tests(benchmark, pool, targets[:, unpriced], prior)
        cells = (members.shape[1] + 2) * (len(unpriced) + members.shape[1])
        parts = zip(*workers.map(_Tests.screen, tests, chunks(members, cells)), strict=True)
        ranks, best, passed, tried = (np.stack(part) for part in parts)
        for column, target in enumerate(unpriced):
            if tried[:, column].any():
                chosen = best[None, ranks[:, column].argmin(), column]
                alpha, t, odds = (
                    values[column, 0] for values in (*tests.alphas(chosen), tests.log_odds(chosen))
                )
                counts = int(passed[:, column].sum()), int(tried[:, column].sum())
                numbers = tuple(sorted(chosen[0].tolist()))
                found_sets[target] = PricingSet(numbers, alpha, t, expit(odds), *counts)
    return found_sets
