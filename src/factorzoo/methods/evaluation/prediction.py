"""Predictive likelihoods of held-out months, for many sets of anomalies (the paper's Table 2)."""

from typing import NamedTuple

import numpy as np

from factorzoo.methods.evaluation.posterior import EstimationMoments
from factorzoo.methods.evaluation.sets import Members, over_chunks
from factorzoo.methods.evaluation.systems import System
from factorzoo.methods.scan.evidence import Sample, common_term, short_form
from factorzoo.numerics.arrays import Floats
from factorzoo.numerics.workers import Workers


class Predictions(NamedTuple):
    """One value per set, in natural logarithms.

    `log_ratio` compares "the set is unspanned" with "the benchmark spans it" on the same series,
    so it does not depend on units. The other two are densities of returns in decimals.
    """

    log_ratio: Floats
    log_score_per_month: Floats
    log_average_likelihood: Floats


class _Window:
    """The months up to some last one, for sets of one size. The first series are in every set."""

    def __init__(self, returns: Floats, given: int, size: int, prior: Sample) -> None:
        seen = EstimationMoments.of(returns, prior)
        self.system = System.of(seen.covariance, np.column_stack([seen.mean, seen.shift]), given)
        self.factors, self.months = given + size, seen.months
        self.inflation = seen.inflation(prior)
        mean_form, shift_form = np.diagonal(self.system.base)
        self.if_spanned = short_form(
            mean_form, shift_form, given, size, self.months, seen.inflation(prior, size)
        )

    def evidence(self, members: Members) -> Floats:
        """Each set's log odds of being unspanned, and its log evidence if it is, as (2, sets)."""
        factors, months, system = self.factors, self.months, self.system
        factored = system.factor(members, sides=2)
        mean_form, shift_form = factored.forms
        if_unspanned = short_form(mean_form, shift_form, factors, 0, months, self.inflation)
        # log|F′F| = K log T + log|V| + log(1 + x̄′V⁻¹x̄), and the system has V in three parts.
        log_determinant = np.log((1 + mean_form) / factored.inverse_determinant)
        log_determinant += system.log_variance.take(members.T).sum(axis=0)
        log_determinant += system.base_log_determinant + factors * np.log(months)
        common = common_term(log_determinant, factors, months)
        return np.stack([if_unspanned - self.if_spanned, if_unspanned + common])


def _log_of_sum(first: Floats, second: Floats) -> Floats:
    """What `np.logaddexp` gives, in a fraction of its time."""
    return np.asarray(np.maximum(first, second) + np.log1p(np.exp(-np.abs(first - second))))


def predict(
    benchmark: Floats,
    anomalies: Floats,
    members: Members,
    prior: Sample,
    blocks: tuple[int, ...],
    workers: Workers,
) -> Predictions:
    """Hold out the last `blocks[i]` months in turn, and average over the blocks.

    With a benchmark of no columns, "spanned" means that the set's means are zero.
    """
    returns, size = np.column_stack([benchmark, anomalies]), members.shape[1]

    def evidence(held_out: int) -> Floats:
        window = _Window(returns[: len(returns) - held_out], benchmark.shape[1], size, prior)
        return over_chunks(window.evidence, members, 2 * (size + 2) ** 2, workers)

    # One window at a time, whose matrix then stays in the cache.
    whole = evidence(0)
    odds, score = np.zeros((2, len(members)))
    log_total = np.full(len(members), -np.inf)
    for block in blocks:
        # A block's prediction is what its months add to the evidence.
        log_ratio, likelihood = whole - evidence(block)
        odds += log_ratio
        score += likelihood / block
        log_total = _log_of_sum(log_total, likelihood)
    return Predictions(odds / len(blocks), score / len(blocks), log_total - np.log(len(blocks)))
