"""Sharpe ratios of tangency portfolios, for many sets of anomalies (Table 3 and Figure 6)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from factorzoo.methods.evaluation.renewal import recursive_sums
from factorzoo.methods.evaluation.sets import Members, over_chunks
from factorzoo.methods.evaluation.systems import System, Weights, covariance
from factorzoo.methods.scan.evidence import Sample
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.numerics.workers import Workers
from factorzoo.stats.performance import yearly


def annual_sharpe(mean: Any, variance: Any, months: int) -> Any:
    """From a monthly mean and a variance with divisor `months`; the ratio uses `months` − 1."""
    return yearly(mean / np.sqrt(variance * months / (months - 1)))


class SharpeRatios(NamedTuple):
    """Annualised, one per set. The second half uses the weights of the first."""

    full_sample: Floats
    second_half: Floats


class _SecondHalf:
    """What portfolios with the first half's weights earn in the second half."""

    def __init__(self, returns: Floats, given: int) -> None:
        first, second = np.split(returns, [len(returns) // 2])
        # With later months as right-hand sides, the portfolio earns base[0, t] + w′sides[set, t].
        sides = np.column_stack([first.mean(axis=0), second.T])
        self.early = System.of(covariance(first), sides, given)
        later = np.column_stack([self.early.base[0, 1:], self.early.sides[:, 1:].T])
        self._means, self._moments = later.mean(axis=0), covariance(later)
        self._own_moments, self._months = np.ascontiguousarray(self._moments[1:, 1:]), len(second)

    def sharpe(self, weights: Weights, cost: Floats | float = 0.0) -> Floats:
        mean = self._means[0] + weights.dot(self._means[1:]) - cost
        variance = self._moments[0, 0] + 2 * weights.dot(self._moments[0, 1:])
        variance += weights.sandwich(self._own_moments)
        return np.asarray(annual_sharpe(mean, variance, self._months))


def tangency_sharpe(
    benchmark: Floats, anomalies: Floats, members: Members, workers: Workers
) -> SharpeRatios:
    """From plain sample moments. Sets of no members give the benchmark alone."""
    returns = np.column_stack([benchmark, anomalies])
    given, size = benchmark.shape[1], members.shape[1]
    whole = System.of(covariance(returns), returns.mean(axis=0)[:, None], given)
    later = _SecondHalf(returns, given)

    def measure(chunk: Members) -> Floats:
        squared = whole.factor(chunk).forms[0]
        full_sample = annual_sharpe(np.sqrt(squared), 1.0, len(returns))
        return np.stack([full_sample, later.sharpe(later.early.factor(chunk).solution())])

    return SharpeRatios(*over_chunks(measure, members, (size + 1) ** 2, workers))


def net_second_half_sharpe(
    benchmark: Floats,
    anomalies: Floats,
    costs: Floats,
    paid: Bools,
    members: Members,
    workers: Workers,
) -> Floats:
    """The second half's Sharpe ratio when each anomaly pays its cost on the size of its weight.

    An anomaly whose costs are `paid` already cannot be sold short, since they would turn into
    gains. Where its weight is negative, it is not held, and nor is its hedge in the benchmark.
    """
    later = _SecondHalf(np.column_stack([benchmark, anomalies]), benchmark.shape[1])
    # The weights are those of series at unit variance.
    unit_costs = costs / np.exp(later.early.log_variance / 2)

    def measure(chunk: Members) -> Floats:
        weights = later.early.factor(chunk).solution()
        values = weights.values[:, : len(chunk)]
        values[paid[chunk.T] & (values < 0)] = 0.0
        holds_nothing = ~values.any(axis=0) & (benchmark.shape[1] == 0)
        with np.errstate(invalid="ignore"):
            ratios = later.sharpe(weights, Weights(np.abs(values), chunk).dot(unit_costs))
        return np.where(holds_nothing, 0.0, ratios)

    return over_chunks(measure, members, (members.shape[1] + 1) ** 2, workers)


def recursive_sharpe(
    benchmark: Floats,
    anomalies: Floats,
    collections: Sequence[Members],
    prior: Sample,
    months: int,
    workers: Workers,
) -> list[Floats]:
    """Sharpe ratios over the last `months`, with posterior weights renewed before each month.

    Each collection holds sets of one size, and gets one ratio per set.
    """
    sums = recursive_sums(benchmark, anomalies, collections, prior, months, workers)
    averages = (each / months for each in sums)
    return [annual_sharpe(mean, square - mean**2, months) for mean, square in averages]
