"""The long-run base rate: how widely *lasting* premia are spread, after publication.

The moment estimator is applied to each variable's mean return, with that mean's standard error.
Arrays are months × variables, with NaN wherever a return is not to be used.
"""

from dataclasses import dataclass

import numpy as np

from factorzoo.numerics.arrays import Floats, Ints

MIN_MONTHS = 36


@dataclass(frozen=True)
class LongRun:
    """The variance of lasting premia with its interval, and each variable's part in it."""

    variance: float
    lower: float
    upper: float
    mean: Floats
    se: Floats
    months: Ints


def _running_means(returns: Floats) -> tuple[Floats, Floats, Ints]:
    """Each variable's mean, squared standard error and count, up to and including each month."""
    known = np.isfinite(returns)
    values = np.where(known, returns, 0.0)
    count = known.cumsum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.where(count >= MIN_MONTHS, values.cumsum(axis=0) / count, np.nan)
        noise = np.maximum((values**2).cumsum(axis=0) / count - mean**2, 0.0) / (count - 1)
    return mean, noise, count


def variance_history(returns: Floats) -> tuple[Floats, Ints]:
    """The estimate at the end of each month, and the number of variables behind it."""
    mean, noise, _ = _running_means(returns)
    variables = np.isfinite(mean).sum(axis=1)
    with np.errstate(invalid="ignore"):
        return np.maximum(np.nansum(mean**2 - noise, axis=1) / variables, 0.0), variables


def estimate(returns: Floats, level: float = 0.95) -> LongRun:
    """The estimate from all the months; NaN if no variable has `MIN_MONTHS` of them."""
    mean, noise, count = (running[-1] for running in _running_means(returns))
    used = np.isfinite(mean)
    if not used.any():
        return LongRun(np.nan, np.nan, np.nan, mean, np.sqrt(noise), count)
    mean_square = float(np.mean(mean[used] ** 2))
    dependence = _squared_correlations(returns[:, used] - mean[used])
    lower, upper = (
        _limit(mean_square, noise[used], dependence, tail)
        for tail in ((1 + level) / 2, (1 - level) / 2)
    )
    variance = max(mean_square - float(noise[used].mean()), 0.0)
    return LongRun(variance, lower, upper, mean, np.sqrt(noise), count)


def _squared_correlations(errors: Floats) -> Floats:
    """Squared correlations between the means, less what sampling alone would put there."""
    known = np.isfinite(errors)
    errors = np.where(known, errors, 0.0)
    length = np.sqrt((errors**2).sum(axis=0))
    unit = errors / np.where(length > 0, length, 1.0)
    coverage = known / known.sum(axis=0)
    squared = (unit.T @ unit) ** 2
    squared -= (1 - squared) * (coverage.T @ coverage)
    np.fill_diagonal(squared, 1.0)
    return np.asarray(squared)


def _limit(mean_square: float, noise: Floats, dependence: Floats, probability: float) -> float:
    """The σ² under which a mean square this small or smaller has the given probability.

    The mean square is taken as a scaled χ², with Satterthwaite's degrees of freedom. Variables
    that move together are assumed to have premia as alike as their returns, so copies add nothing.
    """
    from scipy.optimize import brentq
    from scipy.special import chdtr

    def excess(variance: float) -> float:
        total = np.maximum(variance + noise, 1e-100)
        freedom = total.sum() ** 2 / max(total @ dependence @ total, total @ total)
        return float(chdtr(freedom, freedom * mean_square / total.mean())) - probability

    if excess(0.0) <= 0:
        return 0.0
    return float(brentq(excess, 0.0, 1e9 * mean_square, xtol=1e-12, maxiter=500))
