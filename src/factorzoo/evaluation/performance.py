"""Means, alphas and Sharpe ratios of monthly returns, with Newey-West standard errors."""

from typing import NamedTuple

from factorzoo.numerics.arrays import Floats
from factorzoo.stats.performance import sharpe_test
from factorzoo.stats.regression import newey_west


class Performance(NamedTuple):
    """Means and alphas are in the returns' units; Sharpe ratios are annual. NaN: too few months."""

    months: int
    lags: int
    mean: float
    mean_se: float
    alpha: float
    alpha_se: float
    sharpe: float
    sharpe_se: float


def performance(
    returns: Floats, benchmark: Floats, lags: int | None, against: Floats | None = None
) -> Performance:
    """The figures of `returns` less those of `against`, in the months in which neither is NaN."""
    gap = returns if against is None else returns - against
    sharpe = sharpe_test(returns, against, lags)
    means = newey_west(gap, lags=lags)
    alphas = newey_west(gap, benchmark, lags)
    return Performance(
        months=sharpe.months,
        lags=int(means.lags[0]),
        mean=means.coefficients[0, 0],
        mean_se=means.se[0, 0],
        alpha=alphas.coefficients[0, 0],
        alpha_se=alphas.se[0, 0],
        sharpe=sharpe.estimate,
        sharpe_se=sharpe.se,
    )
