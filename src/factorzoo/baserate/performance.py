"""Summaries of monthly strategy returns. NaN months are left out."""

from dataclasses import dataclass

import numpy as np

from factorzoo.numerics.arrays import Floats
from factorzoo.numerics.regression import newey_west

_MIN_MONTHS_TO_TEST = 12


@dataclass(frozen=True)
class Performance:
    """Moments of monthly returns. Kurtosis is 3 for a normal; the Sharpe ratio is annualised."""

    months: int
    mean: float = np.nan
    sd: float = np.nan
    skewness: float = np.nan
    kurtosis: float = np.nan
    sharpe: float = np.nan


@dataclass(frozen=True)
class SharpeGap:
    """A difference of annualised Sharpe ratios, with its Newey-West standard error."""

    months: int
    difference: float = np.nan
    se: float = np.nan
    p_value: float = np.nan
    nw_lags: int | None = None


def performance(returns: Floats) -> Performance:
    """The mean, standard deviation, skewness, kurtosis and Sharpe ratio."""
    known = returns[np.isfinite(returns)]
    if len(known) < 2:
        return Performance(len(known), float(known[0]) if len(known) else np.nan)
    mean, sd = float(known.mean()), float(known.std(ddof=1))
    if sd == 0:
        return Performance(len(known), mean, sd)
    z = (known - mean) / known.std()
    skewness, kurtosis = float(np.mean(z**3)), float(np.mean(z**4))
    return Performance(len(known), mean, sd, skewness, kurtosis, 12**0.5 * mean / sd)


def sharpe_gap(first: Floats, second: Floats, lags: int | None = None) -> SharpeGap:
    """Test that two series have the same Sharpe ratio, over the months that both cover.

    By the delta method, a month moves a Sharpe ratio S by z − S(z² − 1)/2, where z is its
    standardised return. The error of the difference is that of the mean of those terms, so fat
    tails, autocorrelation and the correlation of the two series are all allowed for.
    """
    from scipy.special import ndtr

    both = np.isfinite(first) & np.isfinite(second)
    pair = np.column_stack([first, second])[both]
    if len(pair) < _MIN_MONTHS_TO_TEST or not pair.std(axis=0).all():
        return SharpeGap(len(pair))
    mean, sd = pair.mean(axis=0), pair.std(axis=0, ddof=1)
    sharpe, z = mean / sd, (pair - mean) / sd
    influence = np.full(len(both), np.nan)
    influence[both] = (z - sharpe * (z**2 - 1) / 2) @ [1.0, -1.0]
    fit = newey_west(influence, lags=lags)
    gap, se = float(sharpe[0] - sharpe[1]), float(fit.se[0, 0])
    p_value = float(2 * ndtr(-abs(gap) / se)) if se > 0 else np.nan
    return SharpeGap(len(pair), 12**0.5 * gap, 12**0.5 * se, p_value, int(fit.lags[0]))


def wealth(returns: Floats) -> Floats:
    """The value of 1 reinvested each month at returns in %. A loss of 100% is final."""
    growth = np.maximum(1 + np.nan_to_num(returns) / 100, 0.0)
    return np.where(np.isnan(returns), np.nan, np.cumprod(growth))
