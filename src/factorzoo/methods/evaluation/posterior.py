"""The posterior of a model in which every factor is unspanned, and its prices of risk.

Ω ~ IW(ν, Ψ) and λ | Ω ~ N(λ₁, cΩ). The formulas are in docs/methods/evaluation.md.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from factorzoo.methods.evaluation.systems import covariance, unit_cholesky
from factorzoo.methods.scan.evidence import Sample
from factorzoo.numerics.arrays import Floats
from factorzoo.stats import special

_NODES = 512
_TAIL = 1e-13
_MOST_STEPS = 50


@dataclass(frozen=True)
class EstimationMoments:
    """Of the rows after the training sample. `shift` is their mean less the training mean."""

    months: int
    mean: Floats
    shift: Floats
    covariance: Floats

    @classmethod
    def of(cls, returns: Floats, prior: Sample) -> "EstimationMoments":
        training, estimation = np.split(returns, [prior.training])
        mean = estimation.mean(axis=0)
        return cls(len(estimation), mean, mean - training.mean(axis=0), covariance(estimation))

    def inflation(self, prior: Sample, spanned: int = 0) -> float:
        """The variance of the shift over the mean's: 1 + Tκ, with this T and the prior's κ."""
        return float(1 + self.months * prior.kappa(spanned))


@dataclass(frozen=True)
class Posterior:
    """The covariance's degrees of freedom ν and scale Ψ, and the means' centre λ₁ and spread c."""

    degrees: int
    scale: Floats
    mean: Floats
    spread: float

    @classmethod
    def of(cls, returns: Floats, prior: Sample) -> "Posterior":
        """`prior` fixes the training rows and κ, however many rows `returns` has."""
        seen = EstimationMoments.of(returns, prior)
        inflation = seen.inflation(prior)
        scale = seen.months * (seen.covariance + np.outer(seen.shift, seen.shift / inflation))
        mean = seen.mean - seen.shift / inflation
        return cls(seen.months, scale, mean, prior.kappa(0) / inflation)

    def inverse_scale(self) -> Floats:
        """Raises `CollinearError` if the scale matrix has no inverse."""
        sd = np.sqrt(np.diagonal(self.scale))
        with np.errstate(invalid="ignore"):
            root = np.linalg.inv(unit_cholesky(self.scale / np.outer(sd, sd))) / sd
        return np.asarray(root.T @ root)

    def tangency_weights(self) -> Floats:
        """The best mix, Ψ⁻¹λ₁, over the size of its sum, so a negative sum reverses nothing."""
        weights = self.inverse_scale() @ self.mean
        return np.asarray(weights / abs(weights.sum()))


class RiskPrices(NamedTuple):
    """The marginal posterior of each entry of Ω⁻¹λ. `low` and `high` bound 95% of it."""

    mean: Floats
    sd: Floats
    median: Floats
    low: Floats
    high: Floats
    p_positive: Floats


def risk_prices(posterior: Posterior) -> RiskPrices:
    """Exact marginals: given u ~ χ²(ν), a price of risk is N(u·drift, u·variance)."""
    degrees, inverse = posterior.degrees, posterior.inverse_scale()
    drift = inverse @ posterior.mean
    variance = np.diagonal(inverse) * (posterior.mean @ drift + posterior.spread) - drift**2
    mean, sd = degrees * drift, np.sqrt(degrees * (variance + 2 * drift**2))

    # The trapezoid rule in log u: the integrand is smooth and vanishes at both ends.
    nodes = np.geomspace(special.chdtri(degrees, 1 - _TAIL), special.chdtri(degrees, _TAIL), _NODES)
    log_weights = degrees / 2 * np.log(nodes) - nodes / 2
    weights = np.exp(log_weights - log_weights.max())
    weights /= weights.sum()

    centres, spreads = drift[:, None] * nodes, np.sqrt(variance[:, None] * nodes)
    # Newton's method from the mean, in short steps. SciPy's root finders take 0.2 s to import.
    levels, quantiles = np.array([[0.5], [0.025], [0.975]]), np.tile(mean, (3, 1))
    for _ in range(_MOST_STEPS):
        scores = (quantiles[..., None] - centres) / spreads
        density = np.exp(-(scores**2) / 2) / spreads @ weights / np.sqrt(2 * np.pi)
        step = np.clip((levels - special.ndtr(scores) @ weights) / density / sd, -0.5, 0.5)
        quantiles += step * sd
        if np.abs(step).max() < 1e-9:
            break
    median, low, high = quantiles
    return RiskPrices(mean, sd, median, low, high, special.ndtr(centres / spreads) @ weights)
