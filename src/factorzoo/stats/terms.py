"""Regressions with named terms, of which some may be empty or redundant in a given sample."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.stats import special
from factorzoo.stats.regression import newey_west

CONSTANT = "constant"

Terms = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Estimate:
    """A coefficient, or a difference of two. NaN if the sample cannot identify it."""

    estimate: float = np.nan
    se: float = np.nan
    t: float = np.nan
    p_value: float = np.nan


@dataclass(frozen=True)
class TermFit:
    """A fit. `freedom` is that of its t statistics: infinite when they are taken as normal."""

    terms: tuple[str, ...]
    coefficients: Floats
    covariance: Floats
    freedom: float
    adjusted_r2: float
    observations: int
    nw_lags: int | None = None

    def estimate(self, term: str, minus: str | None = None) -> Estimate:
        """A term's coefficient, less that of another if one is named."""
        if term not in self.terms or (minus is not None and minus not in self.terms):
            return Estimate()
        weights = np.array([(name == term) - (name == minus) for name in self.terms])
        value = float(weights @ self.coefficients)
        se = float(np.sqrt(max(weights @ self.covariance @ weights, 0.0)))
        if not se > 0:
            return Estimate(value)
        return Estimate(
            value, se, value / se, float(2 * special.stdtr(self.freedom, -abs(value / se)))
        )


def clustered(response: Floats, terms: Terms, groups: Ints) -> TermFit | None:
    """OLS with errors clustered by group, on complete rows. None if there is too little data."""
    names, design = _independent(terms, np.ones(len(response), dtype=bool))
    clusters = np.count_nonzero(np.bincount(groups))
    if clusters < 2 or len(response) <= len(names) or not np.ptp(response):
        return None
    inverse = np.linalg.inv(design.T @ design)
    coefficients = inverse @ (response @ design)
    residuals = response - design @ coefficients
    scores = inverse @ [np.bincount(groups, column * residuals) for column in design.T]
    rows, freedom = len(response), len(response) - len(names)
    covariance = scores @ scores.T * clusters / (clusters - 1) * (rows - 1) / freedom
    adjusted_r2 = float(1 - residuals @ residuals / freedom / response.var(ddof=1))
    return TermFit(names, coefficients, covariance, float(clusters - 1), adjusted_r2, rows)


def serial(response: Floats, terms: Terms, lags: int | None) -> TermFit | None:
    """OLS with Newey-West errors; a row with NaN is a gap. None if there is too little data."""
    complete = np.isfinite(np.column_stack([response, *terms.values()])).all(axis=1)
    if complete.sum() <= len(terms) + 1:
        return None
    names, design = _independent(terms, complete)
    fit = newey_west(np.where(complete, response, np.nan), design[:, 1:], lags)
    if np.isnan(fit.coefficients).any():
        return None
    return TermFit(
        terms=names,
        coefficients=fit.coefficients[0],
        covariance=fit.covariance[0],
        freedom=np.inf,
        adjusted_r2=float(fit.adjusted_r2[0]),
        observations=int(fit.months[0]),
        nw_lags=int(fit.lags[0]),
    )


def _independent(terms: Terms, rows: NDArray[np.bool_]) -> tuple[tuple[str, ...], Floats]:
    """A constant, and the terms that add something to those before them in the given rows."""
    names = (CONSTANT, *terms)
    design = np.array([np.ones(len(rows), bool), *terms.values()], dtype=np.float64)
    sample = design if rows.all() else design[:, rows]
    gram = sample @ sample.T
    size, kept = gram.diagonal().copy(), []
    for j in range(len(names)):
        if gram[j, j] > 1e-9 * size[j]:
            kept.append(j)
            gram = gram - np.outer(gram[j], gram[j]) / gram[j, j]
    for place, j in enumerate(kept):  # In place, since there may be millions of rows.
        design[place] = design[j]
    return tuple(names[j] for j in kept), design[: len(kept)].T
