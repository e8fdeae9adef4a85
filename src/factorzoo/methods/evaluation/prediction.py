"""Predictive likelihoods of held-out months, for many sets of anomalies (the paper's Table 2)."""

from typing import NamedTuple

import numpy as np

from factorzoo.methods.evaluation.posterior import EstimationMoments
from factorzoo.methods.evaluation.sets import Members, over_chunks
from factorzoo.methods.evaluation.systems import Stack, System
from factorzoo.methods.scan.evidence import Sample, common_term, short_form
from factorzoo.numerics.arrays import Floats
from factorzoo.numerics.lanes import WIDTH
from factorzoo.numerics.workers import Workers


class Predictions(NamedTuple):
    """One value per set, in natural logarithms.

    `log_ratio` compares "the set is unspanned" with "the benchmark spans it" on the same series,
    so it does not depend on units. The other two are densities of returns in decimals.
    """

    log_ratio: Floats
    log_score_per_month: Floats
    log_average_likelihood: Floats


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
    returns = np.column_stack([benchmark, anomalies])
    given, size = benchmark.shape[1], members.shape[1]
    factors = given + size
    windows = [EstimationMoments.of(returns[: len(returns) - held], prior) for held in (0, *blocks)]
    systems = [
        System.of(seen.covariance, np.column_stack([seen.mean, seen.shift]), given)
        for seen in windows
    ]
    stack = Stack(systems, [(0, 0), (1, 1)])  # Side by side, one in each lane.
    months = np.array([seen.months for seen in windows])
    inflation = np.array([seen.inflation(prior) for seen in windows])
    spanned_inflation = np.array([seen.inflation(prior, size) for seen in windows])
    if_spanned = short_form(stack.base[0], stack.base[1], given, size, months, spanned_inflation)
    # C is linear in log|F′F| = K log T + log|V| + log(1 + x̄′V⁻¹x̄): this is its first part.
    constant = np.array([common_term(factors * np.log(count), factors, count) for count in months])
    average = np.full(len(blocks), 1 / len(blocks))

    def measure(chunk: Members) -> Floats:
        (mean_form, shift_form), log_determinant = stack.forms_and_log_determinants(chunk)
        if_unspanned = short_form(mean_form, shift_form, factors, 0, months, inflation)
        evidence = if_unspanned + constant - months / 2 * (log_determinant + np.log1p(mean_form))
        odds = if_unspanned - if_spanned
        likelihood = evidence[:, 0] - np.ascontiguousarray(evidence[:, 1:].T)
        best = likelihood.max(axis=0)
        return np.stack(
            [
                odds[:, 0] - odds[:, 1:] @ average,
                (average / blocks) @ likelihood,
                best + np.log(average @ np.exp(likelihood - best)),
            ]
        )

    return Predictions(*over_chunks(measure, members, 12 * WIDTH, workers))
