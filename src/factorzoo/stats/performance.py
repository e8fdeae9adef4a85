"""Sharpe ratios and other summaries of returns. Rows are periods; NaN ones are left out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from factorzoo.numerics.arrays import Floats
from factorzoo.stats.corrections import p_values
from factorzoo.stats.regression import newey_west

MONTHLY = 12
_MIN_PERIODS_TO_TEST = 12
# A standard deviation below this share of the mean is rounding.
_LEAST_VARIATION = 1e-12


@dataclass(frozen=True)
class Performance:
    """Moments of one series. Kurtosis is 3 for a normal; the Sharpe ratio is yearly."""

    months: int
    mean: float = np.nan
    sd: float = np.nan
    skewness: float = np.nan
    kurtosis: float = np.nan
    sharpe: float = np.nan


@dataclass(frozen=True)
class SharpeTest:
    """A yearly Sharpe ratio, or a difference of two, with its Newey-West standard error."""

    months: int
    estimate: float = np.nan
    se: float = np.nan
    p_value: float = np.nan
    nw_lags: int | None = None


def yearly(sharpe: ArrayLike, periods_per_year: float = MONTHLY) -> Floats:
    """Sharpe ratios per period as yearly ones."""
    return np.asarray(np.multiply(sharpe, np.sqrt(periods_per_year)))


def mean_and_sd(returns: Floats) -> tuple[Floats, Floats]:
    """Of each column. The mean needs one return and the standard deviation two, or is NaN."""
    known = np.isfinite(returns)
    count, values = known.sum(axis=0), np.where(known, returns, np.float64(0))
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = values.sum(axis=0) / count
        values -= mean
        values[~known] = 0.0
        squares = np.einsum("t...,t...->...", values, values)
        return np.asarray(mean), np.asarray(np.sqrt(squares / np.where(count > 1, count - 1, 0)))


def skewness(returns: Floats) -> Floats:
    """Of each column; NaN if it does not vary."""
    known = np.isfinite(returns)
    centred = np.where(known, returns - mean_and_sd(returns)[0], 0.0)
    squares = centred * centred
    with np.errstate(divide="ignore", invalid="ignore"):
        cubes = (squares * centred).sum(axis=0)
        return np.asarray(cubes * np.sqrt(known.sum(axis=0)) / squares.sum(axis=0) ** 1.5)


def sharpe_ratio(returns: Floats, periods_per_year: float = MONTHLY) -> Floats:
    """Each column's yearly Sharpe ratio; NaN if it does not vary."""
    mean, sd = mean_and_sd(returns)
    return yearly(
        mean / np.where(sd > _LEAST_VARIATION * np.abs(mean), sd, np.nan), periods_per_year
    )


def performance(returns: Floats, periods_per_year: float = MONTHLY) -> Performance:
    """The mean, standard deviation, skewness, kurtosis and Sharpe ratio."""
    known = returns[np.isfinite(returns)]
    mean, sd = map(float, mean_and_sd(known))
    if not sd > _LEAST_VARIATION * abs(mean):
        return Performance(len(known), mean, sd)
    z = (known - mean) / known.std()
    squares, sharpe = z * z, float(yearly(mean / sd, periods_per_year))
    skew, kurtosis = float(squares @ z) / len(z), float(squares @ squares) / len(z)
    return Performance(len(known), mean, sd, skew, kurtosis, sharpe)


def sharpe_test(
    returns: Floats,
    against: Floats | None = None,
    lags: int | None = None,
    periods_per_year: float = MONTHLY,
) -> SharpeTest:
    """Test that a Sharpe ratio is 0 or equals that of `against`, over the periods that both cover.

    By the delta method (Ledoit and Wolf, 2008), a period moves a Sharpe ratio S by
    z − S(z² − 1)/2, where z is its standardised return. The error is that of the mean of those
    terms, so fat tails, autocorrelation and the correlation of two series are all allowed for.
    """
    series = np.column_stack([returns, *([] if against is None else [against])])
    shared, signs = np.isfinite(series).all(axis=1), np.array([1.0, -1.0])[: series.shape[1]]
    series, count = np.where(shared[:, None], series, np.nan), int(shared.sum())
    sharpe = sharpe_ratio(series, 1)
    if count < _MIN_PERIODS_TO_TEST or np.isnan(sharpe).any():
        return SharpeTest(count)
    mean, sd = mean_and_sd(series)
    z = (series - mean) / sd
    fit = newey_west((z - sharpe * (z**2 - 1) / 2) @ signs, lags=lags)
    estimate, se = yearly([sharpe @ signs, fit.se[0, 0]], periods_per_year).tolist()
    p_value = float(p_values(estimate / se)) if se > 0 else np.nan
    return SharpeTest(count, estimate, se, p_value, int(fit.lags[0]))


def wealth(returns: Floats) -> Floats:
    """The value of 1 reinvested each period at returns in %. A loss of 100% is final."""
    growth = np.maximum(1 + np.nan_to_num(returns) / 100, 0.0)
    return np.where(np.isnan(returns), np.nan, np.cumprod(growth))


def drawdowns(returns: Floats) -> Floats:
    """How far that value is below its peak so far, in %: 0 or less."""
    value = wealth(returns)
    return np.asarray(100 * (value / np.fmax(np.fmax.accumulate(value), 1) - 1))
