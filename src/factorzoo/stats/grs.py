"""Squared Sharpe ratios of sets of returns, and the test of Gibbons, Ross and Shanken (1989)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from factorzoo.numerics.arrays import SINGULAR, Floats
from factorzoo.stats import special


class Span(NamedTuple):
    """The best squared Sharpe ratio per period of some series, and how many are distinct."""

    squared_sharpe: float
    rank: int


def span(returns: Floats) -> Span:
    """Of complete (periods, series) returns: μ′Σ⁻¹μ, where Σ has the divisor periods − 1.

    Constants, copies and exact combinations of the other series add nothing.
    """
    mean, sd = returns.mean(axis=0), returns.std(axis=0, ddof=1)
    varies = sd**2 > SINGULAR * mean**2
    scores = (returns - mean)[:, varies] / sd[varies]
    scores /= np.sqrt(len(returns) - 1)
    if scores.shape[1] > len(scores):  # The periods' products are then far quicker to factor.
        variances, periods = np.linalg.eigh(scores @ scores.T)
        kept = variances > SINGULAR
        sharpes = periods.T[kept] @ (scores @ (mean[varies] / sd[varies])) / variances[kept]
    else:
        _, roots, directions = np.linalg.svd(np.linalg.qr(scores, mode="r"))
        kept = roots**2 > SINGULAR
        sharpes = directions[kept] @ (mean[varies] / sd[varies]) / roots[kept]
    return Span(float(sharpes @ sharpes), int(kept.sum()))


def whitened(centred: Floats) -> tuple[Floats, Floats]:
    """Uncorrelated combinations of demeaned series, each of variance 1, and their weights.

    There is one for each series that is no combination of the others. With W the (series,
    combinations) weights, WW′ is the inverse of the covariance, whose divisor is the periods.
    """
    sd = centred.std(axis=0)
    sd = np.where(sd > SINGULAR * sd.max(initial=0), sd, np.inf)  # A constant adds nothing.
    scores = centred / sd
    variances, directions = np.linalg.eigh(scores.T @ scores / len(scores))
    kept = variances > SINGULAR
    weights = directions[:, kept] / np.sqrt(variances[kept]) / sd[:, None]
    return centred @ weights, weights


def grs_degrees(periods: int, assets: int, factors: int) -> tuple[int, int]:
    """The degrees of freedom of the GRS statistic's F distribution."""
    return assets, periods - assets - factors


def grs_statistic(alone: ArrayLike, together: ArrayLike, degrees: tuple[int, int]) -> Floats:
    """From the squared Sharpe ratios of the factors `alone` and `together` with the assets.

    Both take the covariance's divisor to be the number of periods.
    GRS = (T − N − K) / N × (together − alone) / (1 + alone).
    """
    assets, spare = degrees
    return np.asarray(spare / assets * np.subtract(together, alone) / np.add(1, alone))


def grs_test(factors: Span, together: Span, periods: int) -> tuple[float, float]:
    """The statistic and p-value for "no asset has an alpha". NaN with no asset, or too many."""
    degrees = grs_degrees(periods, together.rank - factors.rank, factors.rank)
    # With every direction used up, the rank stops counting the assets.
    if degrees[0] < 1 or together.rank >= periods - 1:
        return np.nan, np.nan
    alone, both = (s.squared_sharpe * periods / (periods - 1) for s in (factors, together))
    statistic = max(float(grs_statistic(alone, both, degrees)), 0.0)
    return statistic, float(special.fdtrc(*degrees, statistic))
