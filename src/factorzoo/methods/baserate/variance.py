"""Estimators of the prior variance σ² of true slopes, from estimated slopes.

Slopes are in % a month and variances in %². Missing values are NaN and stay NaN.
"""

import math
from typing import NamedTuple

import numpy as np

from factorzoo.numerics.arrays import Floats
from factorzoo.stats import special

CV_FOLDS = 10


def moment_variance(slope: Floats, se: Floats) -> Floats:
    """β̂² − se²: unbiased for σ², and so negative at times. Floor it only after averaging."""
    return slope**2 - se**2


def constrained_variance(slope: Floats, se: Floats) -> Floats:
    """max(β̂² − se², 0): the minimiser of the penalised ridge error. Biased upwards."""
    return np.maximum(moment_variance(slope, se), 0.0)


def cv_shrinkage(fold_xr: Floats, fold_xx: Floats) -> Floats:
    """The factor S in [0, 1] on the OLS slope that has the least cross-validated error.

    The last axis runs over folds, and holds each fold's Σxr and Σx² of centred data.
    With bₖ the slope fitted without fold k, S = Σ bₖ(Σxr)ₖ / Σ bₖ²(Σx²)ₖ.
    """
    training_xr = fold_xr.sum(axis=-1, keepdims=True) - fold_xr
    training_xx = fold_xx.sum(axis=-1, keepdims=True) - fold_xx
    with np.errstate(divide="ignore", invalid="ignore"):
        slopes = np.where(training_xx == 0, 0.0, training_xr / training_xx)
        gain = (slopes * fold_xr).sum(axis=-1)
        cost = (slopes**2 * fold_xx).sum(axis=-1)
        return np.clip(np.where(cost == 0, 0.0, gain / cost), 0.0, 1.0)


def cv_variance(shrinkage: Floats, se: Floats) -> Floats:
    """se²·S / (1 − S): the prior variance under which ridge shrinks by S. Infinite at S = 1."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(shrinkage == 1, np.inf, se**2 * shrinkage / (1 - shrinkage))


def laplace_log_likelihood(slope: Floats, se: Floats, variance: float) -> Floats:
    """Log density of each estimate, when truths are Laplace with this variance and noise normal."""
    rate, size = np.sqrt(2 / variance), np.abs(slope)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        spread, distance = rate * se / np.sqrt(2), size / se / np.sqrt(2)
        tails = special.erfcx(spread - distance) + special.erfcx(spread + distance)
        near = np.log(tails / 2) - distance**2
    # Far out in the tail erfcx overflows, and the density is the Laplace one to full precision.
    density: Floats = np.where(distance - spread < 6, near, spread**2 - rate * size)
    density += np.log(rate / 2)
    return density


def laplace_variance(slope: Floats, se: Floats) -> float:
    """The Laplace prior's variance, by maximum marginal likelihood over all the slopes given."""
    from scipy.optimize import minimize_scalar

    slope, se = np.broadcast_arrays(slope, se)
    known = np.isfinite(slope) & np.isfinite(se)
    slope, se = slope[known], se[known]
    if slope.size == 0:
        return np.nan
    if not slope.any():
        return 0.0
    if not se.any():
        return float(2 * np.mean(np.abs(slope)) ** 2)
    upper = np.log(4 * np.max(slope**2))
    lower = np.log(1e-8 * np.mean(slope**2))
    best = minimize_scalar(
        lambda log_variance: -laplace_log_likelihood(slope, se, np.exp(log_variance)).sum(),
        bounds=(lower, upper),
        method="bounded",
        options={"xatol": 1e-4},
    )
    return 0.0 if best.x < lower + 1 else float(np.exp(best.x))


def exceedance(variance: Floats, threshold: float | Floats) -> Floats:
    """2Φ(−threshold / σ): the chance that a draw from N(0, σ²) is beyond ±threshold."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(variance == 0, 0.0, 2 * special.ndtr(-threshold / np.sqrt(variance)))


class NewResult(NamedTuple):
    """What to believe about a new result's true return: N(`mean`, `sd`²), in % a month.

    `probability` is the chance that it is beyond ±threshold, and `base_rate` is that chance before
    the result was seen.
    """

    mean: float
    sd: float
    probability: float
    base_rate: float


def new_result(
    estimate: float, se: float, variance: float, scale: float, threshold: float
) -> NewResult:
    """The paper's equation 3: update the base rate with one estimated return and its error.

    True returns have the prior N(0, v²), where v² = `scale`² × `variance`. With k = v² / (v² + se²)
    the true return is N(k × estimate, k × se²). Like the prior, this is about one month.
    """
    prior = scale**2 * variance
    if prior == 0:
        return NewResult(0.0, 0.0, 0.0, 0.0)
    weight = prior / (prior + se**2)
    mean, sd = weight * estimate, se * math.sqrt(weight)
    beyond = special.ndtr((mean - threshold) / sd) + special.ndtr((-mean - threshold) / sd)
    return NewResult(mean, sd, float(beyond), float(exceedance(np.array(prior), threshold)))


def laplace_exceedance(variance: float, threshold: float) -> float:
    """exp(−√2·threshold / σ): the same chance for a Laplace prior."""
    return float(np.exp(-threshold * np.sqrt(2 / variance))) if variance else 0.0
