"""What many sets' tangency portfolios earn when their weights are renewed every month.

A month's surprise u, its returns less the posterior mean, adds uu′/(1 + c) to the posterior's scale
matrix. What the benchmark leaves of that matrix then changes by one outer product too. So each set
is factored once and updated after that, and no month needs a matrix of its own.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from factorzoo.methods.evaluation import kernels
from factorzoo.methods.evaluation.posterior import Posterior
from factorzoo.methods.evaluation.sets import Members, over_chunks
from factorzoo.methods.evaluation.systems import System
from factorzoo.methods.scan.evidence import Sample
from factorzoo.numerics.arrays import Floats, aligned_empty
from factorzoo.numerics.lanes import WIDTH
from factorzoo.numerics.workers import Workers


class _Month(NamedTuple):
    """The benchmark's part in one month. e is what it leaves of the anomalies' surprises."""

    payoff: float  # of the weights Ψ⁻¹λ₁
    invested: float  # the sum of those weights
    divisor: float  # What it leaves of the scale matrix grows by ee′ over this.
    mean_step: float  # What it leaves of the means grows by e times this,
    ones_step: float  # and what it leaves of a vector of ones by e times this.


def _given_benchmark(posterior: Posterior, returns: Floats, given: int) -> tuple[Floats, Floats]:
    """For these later months: e as (anomalies, months), and a `_Month` in each row."""
    scale, mean, spread = posterior.scale[:given], posterior.mean, posterior.spread
    surprises, months = [], []
    for earned in returns:
        surprise = earned - mean
        sides = np.column_stack([mean[:given], surprise[:given]])
        weights, hedge = np.linalg.solve(scale[:, :given], sides).T
        surprises.append(surprise[given:] - hedge @ scale[:, given:])
        divisor = 1 + spread + hedge @ surprise[:given]
        scale = scale + np.outer(surprise[:given], surprise / (1 + spread))
        spread /= 1 + spread
        mean = mean + spread * surprise
        steps = spread - hedge @ mean[:given] / divisor, -hedge.sum() / divisor
        months.append(_Month(weights @ earned[:given], weights.sum(), divisor, *steps))
    return np.column_stack(surprises), np.array(months)


def recursive_sums(
    benchmark: Floats,
    anomalies: Floats,
    collections: Sequence[Members],
    prior: Sample,
    months: int,
    workers: Workers,
) -> list[Floats]:
    """Each set's sum of returns and of squared returns over the last `months`, as (2, sets)."""
    returns, given = np.column_stack([benchmark, anomalies]), benchmark.shape[1]
    first = Posterior.of(returns[:-months], prior)
    system = System.of(first.scale, np.column_stack([first.mean, np.ones_like(first.mean)]), given)
    surprises, by_month = _given_benchmark(first, returns[-months:], given)
    surprises /= np.exp(system.log_variance / 2)[:, None]  # The system's series have unit variance.

    def measure(chunk: Members) -> Floats:
        factors = system.factor(chunk, sides=2).values
        work = aligned_empty(chunk.shape[1], months, WIDTH)
        sums = aligned_empty(2, len(factors) * WIDTH)
        kernels.renew_monthly(factors, chunk, surprises, by_month, work, sums)
        return sums[:, : len(chunk)]

    return [over_chunks(measure, sets, (sets.shape[1] + 2) ** 2, workers) for sets in collections]
