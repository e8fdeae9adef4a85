"""Weights that are set on some dates and held until the next."""

import numpy as np

from factorzoo.numerics.arrays import SINGULAR, Floats, Ints

# The volatility that a factor model's portfolio aims at, in % a month.
MODEL_VOLATILITY = 1.0


def tangency_weights(returns: Floats) -> Floats:
    """The weights with the best Sharpe ratio over these months, at `MODEL_VOLATILITY`.

    w = Σ⁻¹μ / √(μ′Σ⁻¹μ). At a fixed risk, the years with the most overfitted models do not
    dominate the record, as they would with Σ⁻¹μ itself.
    """
    mean, covariance = returns.mean(axis=0), np.atleast_2d(np.cov(returns.T))
    sd = np.sqrt(np.diag(covariance))
    sd = np.where(sd > 0, sd, np.inf)
    weights = np.linalg.lstsq(covariance / np.outer(sd, sd), mean / sd, SINGULAR / 100)[0] / sd
    variance = weights @ mean
    return np.asarray(weights * (MODEL_VOLATILITY / np.sqrt(variance) if variance > 0 else 0))


def held_returns(returns: Floats, dates: Ints, weights: Floats) -> Floats:
    """What (dates, series) weights earn in the rows after their date. NaN up to the first date."""
    earned = np.full(len(returns), np.nan)
    for row, until, own in zip(dates, [*dates[1:], len(returns)], weights, strict=False):
        earned[row + 1 : until + 1] = returns[row + 1 : until + 1] @ own
    return earned
