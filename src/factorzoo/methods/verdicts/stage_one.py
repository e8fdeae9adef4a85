"""The scan's stage-1 lfdr for ragged series, each on its own months."""

from typing import Any

import numpy as np

from factorzoo.methods.scan.evidence import Sample, short_form, subsets
from factorzoo.numerics.arrays import SINGULAR, Floats
from factorzoo.stats import special

_CELLS_AT_ONCE = 100_000
# The work doubles with each factor.
_FACTORS = range(1, 11)


def own_lfdrs(series: Floats, benchmark: Floats, train_share: float) -> Floats:
    """The probability that each column of `series` is unspanned by the benchmark.

    It is NaN for a series with too few months, or one that the benchmark reproduces exactly;
    and for all, if the benchmark has no factor or more than ten.
    """
    if benchmark.shape[1] not in _FACTORS:
        return np.full(series.shape[1], np.nan)
    usable = np.isfinite(benchmark).all(axis=1)
    rows, benchmark = series[usable].T, benchmark[usable]
    step = max(1, _CELLS_AT_ONCE // max(len(benchmark), 2 ** benchmark.shape[1]))
    with np.errstate(divide="ignore", invalid="ignore"):
        parts = [
            _lfdrs(rows[at : at + step], benchmark, train_share) for at in range(0, len(rows), step)
        ]
    return np.concatenate(parts)


def _lfdrs(rows: Floats, benchmark: Floats, train_share: float) -> Floats:
    present = np.isfinite(rows)
    rows = np.where(present, rows, 0.0)
    factors = benchmark.shape[1] + 1
    samples = [Sample.split(months, train_share) for months in present.sum(axis=1).tolist()]
    early = present & (present.cumsum(axis=1) <= [[sample.training] for sample in samples])
    late = present & ~early
    counts: tuple[Any, Any] = early.sum(axis=1), late.sum(axis=1)
    sample = Sample(*counts)  # Its formulas work on a count for each series too.

    early_weights, weights = early / early.sum(axis=1)[:, None], late / late.sum(axis=1)[:, None]
    mean = _means(rows, benchmark, weights)
    shift = mean - _means(rows, benchmark, early_weights)
    products = (benchmark[:, :, None] * benchmark[:, None, :]).reshape(len(benchmark), -1)
    covariance = np.empty((factors, factors, len(rows)))
    covariance[:-1, :-1] = (products.T @ weights.T).reshape(factors - 1, factors - 1, -1)
    covariance[-1] = covariance[:, -1] = _means(rows, benchmark, weights * rows)
    covariance -= mean[:, None] * mean
    sd = np.sqrt(np.einsum("iin->in", covariance))
    forms = _subset_forms(covariance / sd / sd[:, None], np.stack([mean, shift]) / sd)

    splits = subsets(factors)[1:]
    count = splits.sum(axis=1)[:, None]
    spanned = factors - count
    logs = short_form(
        forms[1:, 0], forms[1:, 1], count, spanned, sample.estimation, sample.inflation(spanned)
    )
    lfdrs = np.minimum(splits[:, -1] @ special.softmax(logs, axis=0), 1)
    return np.where([sample.supports(factors) for sample in samples], lfdrs, np.nan)


def _means(rows: Floats, benchmark: Floats, weights: Floats) -> Floats:
    """(factors + 1, series): weighted sums of the benchmark, then of the series itself."""
    return np.vstack([benchmark.T @ weights.T, np.einsum("nt,nt->n", weights, rows)])


def _subset_forms(correlation: Floats, vectors: Floats) -> Floats:
    """v′R⁻¹v on every subset, in the order of `subsets`: (subsets, vectors, series).

    Each factor in turn doubles the list: it is skipped, or the rest is conditioned on it.
    """
    matrix, rest = correlation[None], vectors[None]
    forms = np.zeros_like(rest[:, :, 0])
    for _ in range(len(correlation)):
        pivot = np.where(matrix[:, :1, 0] > SINGULAR, matrix[:, :1, 0], np.nan)
        loadings = (matrix[:, 0, 1:] / pivot)[:, None]
        forms = np.concatenate([forms, forms + rest[:, :, 0] ** 2 / pivot])
        rest = np.concatenate([rest[:, :, 1:], rest[:, :, 1:] - rest[:, :, :1] * loadings])
        skipped = matrix[:, 1:, 1:]
        matrix = np.concatenate([skipped, skipped - matrix[:, 1:, :1] * loadings])
    return forms
