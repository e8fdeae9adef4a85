"""A prior for alphas, learned from the zoo itself. The formulas are in docs/methods/verdicts.md.

The prior is on alpha per unit of volatility, so levering a series moves no other's verdict. It is
a point mass at 0 and a row of narrow normal bumps, with weights fitted by penalised likelihood.
"""

from dataclasses import dataclass

import numpy as np

from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.stats import special
from factorzoo.stats.mixture import Mixture

# The grid, in typical standard errors: even steps near 0, then steps that grow.
_STEP, _EVEN_UP_TO, _GROWTH = 0.5, 3.0, 1.17
# Far from 0 the anomalies are few, so a bump there is wider: this share of its centre, times the
# usual n^(−1/5) of a smoothing bandwidth.
_FAR_WIDTH = 0.34
# The penalty is worth one anomaly from a broad prior that has this much mass at 0.
_BROAD_NULL = 0.3
# A theme's prior starts from the zoo's, which counts as this many independent anomalies.
_ZOO_WEIGHT = 5.0
_ZOO_ROUNDS, _THEME_ROUNDS = 300, 8


@dataclass(frozen=True)
class Themes:
    """Each anomaly's theme (0, 1, …), and each theme's effective count."""

    codes: Ints
    effective: Floats


def learned_beliefs(
    alpha: Floats, se: Floats, months: Ints, effective: float, themes: Themes | None
) -> tuple[Mixture, Mixture]:
    """Each alpha's prior and posterior.

    Args:
        alpha: The estimates.
        se: Their standard errors.
        months: The length of each series.
        effective: How many independent estimates the zoo is worth.
        themes: Groups that each get a prior of their own, pooled toward the zoo's.
    """
    noise = 1 / np.sqrt(months)
    ratio, unit = alpha / se * noise, float(np.median(noise))
    grid = _broad_prior(ratio, unit, effective)
    weights = _zoo_weights(grid, ratio, noise, unit, effective)
    if themes is not None:
        likelihoods = special.softmax(grid.log_likelihoods(ratio, noise), axis=1)
        weights = _theme_weights(weights, likelihoods, themes)
    volatility = (se / noise)[:, None]
    prior = Mixture.of(weights, grid.means * volatility, grid.sds * volatility)
    return prior, prior.given(alpha, se)


def _zoo_weights(
    grid: Mixture, ratio: Floats, noise: Floats, unit: float, effective: float
) -> Floats:
    # Close estimates share one row, so that a round costs little even in a large zoo.
    cells = np.rint(ratio / unit * 50) + 1j * np.rint(np.log(noise / unit) * 20)
    cells, counts = np.unique(cells, return_counts=True)
    likelihoods = special.softmax(
        grid.log_likelihoods(cells.real * unit / 50, np.exp(cells.imag / 20) * unit), axis=1
    )
    # The data's claims and the penalty always add up to the same total.
    shares = counts / len(ratio) * effective / (effective + 1)
    penalty = grid.weights[0] / (effective + 1)
    weights: Floats = grid.weights[0]
    for _ in range(_ZOO_ROUNDS):
        weights = weights * (shares / likelihoods.dot(weights)).dot(likelihoods) + penalty
    return weights


def _theme_weights(zoo: Floats, likelihoods: Floats, themes: Themes) -> Floats:
    """A row of weights per anomaly, from its theme's other members and the zoo."""
    codes, sizes = themes.codes, np.bincount(themes.codes)
    worth = (themes.effective / sizes)[codes, None]
    order, starts = np.argsort(codes), np.cumsum(sizes) - sizes
    weights = zoo
    for _ in range(_THEME_ROUNDS):
        claims = _normalised(weights * likelihoods)
        # Without its own claim, an anomaly alone in its theme gets the zoo's prior.
        peers = np.maximum(np.add.reduceat(claims[order], starts)[codes] - claims, 0)
        weights = worth * peers + _ZOO_WEIGHT * zoo
    return _normalised(weights)


def _broad_prior(ratio: Floats, unit: float, effective: float) -> Mixture:
    """The grid, weighted by a point mass and a Student's t as wide as the estimates."""
    reach = max(np.abs(ratio).max() / unit, 2 * _EVEN_UP_TO)
    steps = np.ceil(np.log(reach / _EVEN_UP_TO) / np.log(_GROWTH))
    side = np.r_[
        np.arange(_STEP, _EVEN_UP_TO, _STEP), _EVEN_UP_TO * _GROWTH ** np.arange(steps + 1)
    ]
    centres = np.r_[-side[::-1], 0.0, side] * unit
    gaps = np.gradient(centres)
    width = max(1.5 * float(np.median(np.abs(ratio))), unit)
    bumps = (1 - _BROAD_NULL) * _normalised(gaps / (3 + (centres / width) ** 2) ** 2)
    sds = np.maximum(gaps / 2, _FAR_WIDTH * effective**-0.2 * np.abs(centres))
    return Mixture.of(np.r_[_BROAD_NULL, bumps], np.r_[0.0, centres], np.r_[0.0, sds])


def _normalised(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
