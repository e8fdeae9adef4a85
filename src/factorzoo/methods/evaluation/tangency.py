"""Sharpe ratios of tangency portfolios, for many sets of anomalies (Table 3 and Figure 6)."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from factorzoo.methods.evaluation.posterior import Posterior
from factorzoo.methods.evaluation.sets import Members, over_chunks
from factorzoo.methods.evaluation.systems import Stack, System, covariance
from factorzoo.methods.scan.evidence import Sample
from factorzoo.numerics.arrays import Floats
from factorzoo.numerics.lanes import WIDTH
from factorzoo.numerics.workers import Workers
from factorzoo.stats.performance import yearly


def annual_sharpe(mean: Any, variance: Any, months: int) -> Any:
    """From a monthly mean and a variance with divisor `months`; the ratio uses `months` − 1."""
    return yearly(mean / np.sqrt(variance * months / (months - 1)))


class SharpeRatios(NamedTuple):
    """Annualised, one per set. The second half uses the weights of the first."""

    full_sample: Floats
    second_half: Floats


def tangency_sharpe(
    benchmark: Floats, anomalies: Floats, members: Members, workers: Workers
) -> SharpeRatios:
    """From plain sample moments. Sets of no members give the benchmark alone."""
    returns = np.column_stack([benchmark, anomalies])
    given, size = benchmark.shape[1], members.shape[1]
    first, second = np.split(returns, [len(returns) // 2])
    whole = System.of(covariance(returns), returns.mean(axis=0)[:, None], given)
    # With later months as right-hand sides, the portfolio earns base[0, t] + w′sides[set, t].
    early = System.of(covariance(first), np.column_stack([first.mean(axis=0), second.T]), given)
    later = np.column_stack([early.base[0, 1:], early.sides[:, 1:].T])
    means, moments = later.mean(axis=0), covariance(later)
    own_moments = np.ascontiguousarray(moments[1:, 1:])

    def measure(chunk: Members) -> Floats:
        squared = whole.factor(chunk).forms(0, 0)[0]
        weights = early.factor(chunk).solution()
        mean = means[0] + weights.dot(means[1:])
        variance = moments[0, 0] + 2 * weights.dot(moments[0, 1:]) + weights.sandwich(own_moments)
        full_sample = annual_sharpe(np.sqrt(squared), 1.0, len(returns))
        return np.stack([full_sample, annual_sharpe(mean, variance, len(second))])

    return SharpeRatios(*over_chunks(measure, members, (size + 1) ** 2, workers))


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


def recursive_sums(
    benchmark: Floats,
    anomalies: Floats,
    collections: Sequence[Members],
    prior: Sample,
    months: int,
    workers: Workers,
) -> list[Floats]:
    """Each set's sum of returns and of squared returns over the last `months`, as (2, sets)."""
    returns = np.column_stack([benchmark, anomalies])

    def monthly_systems() -> Iterator[System]:
        posterior = Posterior.of(returns[:-months], prior)
        for earned in returns[-months:]:
            sides = np.column_stack([posterior.mean, earned, np.ones(len(earned))])
            yield System.of(posterior.scale, sides, benchmark.shape[1])
            posterior = posterior.updated(earned)

    sums = [np.zeros((2, len(members))) for members in collections]
    systems = monthly_systems()
    while some_months := list(islice(systems, WIDTH)):
        stack = Stack(some_months, [(0, 1), (0, 2)])
        for total, members in zip(sums, collections, strict=True):
            # A portfolio earns its payoff over the size of what it invests.
            total += over_chunks(stack.ratio_sums, members, 6 * WIDTH, workers)
    return sums
