"""Means, alphas and Sharpe ratios of monthly returns, with Newey-West standard errors."""

import math
from typing import NamedTuple

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.numerics.regression import newey_west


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
    """The figures of `returns` less those of `against`, in the months in which neither is NaN.

    A Sharpe ratio's error comes from the delta method, as in Ledoit and Wolf (2008).
    """
    gap = returns if against is None else returns - against
    present = np.isfinite(gap)
    sharpe, influence = _sharpe(returns, present)
    if against is not None:
        other, other_influence = _sharpe(against, present)
        sharpe, influence = sharpe - other, influence - other_influence
    means = newey_west(np.column_stack([gap, influence]), lags=lags)
    alphas = newey_west(gap, benchmark, lags)
    return Performance(
        months=int(present.sum()),
        lags=int(means.lags[0]),
        mean=means.coefficients[0, 0],
        mean_se=means.se[0, 0],
        alpha=alphas.coefficients[0, 0],
        alpha_se=alphas.se[0, 0],
        sharpe=sharpe,
        sharpe_se=means.se[1, 0],
    )


def _sharpe(returns: Floats, present: Bools) -> tuple[float, Floats]:
    """The annual ratio, and a series whose mean has the same sampling error."""
    seen = returns[present]
    if len(seen) < 2 or not np.ptp(seen):
        return math.nan, np.full(len(returns), np.nan)
    mean, sd = seen.mean(), seen.std(ddof=1)
    score = np.where(present, (returns - mean) / sd, np.nan)
    return math.sqrt(12) * mean / sd, math.sqrt(12) * (score - mean / sd * (score**2 - 1) / 2)
