"""A few numbers that stand for a measure's values over many sets, or for one series."""

import math
from typing import NamedTuple

import numpy as np

from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.stats.performance import sharpe_ratio
from factorzoo.stats.regression import newey_west

_MOST_BINS = 50


def without_singular(values: Floats) -> Floats:
    """Sets run along the last axis. A singular set has NaN for some measure, and is left out."""
    finite = np.isfinite(np.atleast_2d(values)).all(axis=0)
    return values if finite.all() else values[..., finite]


class Spread(NamedTuple):
    """A distribution over sets. `low` to `high` holds 95% of it."""

    mean: float
    sd: float | None
    median: float
    low: float
    high: float
    share_positive: float

    @classmethod
    def of(cls, values: Floats) -> "Spread":
        low, median, high = np.quantile(values, [0.025, 0.5, 0.975])
        sd = values.std(ddof=1) if len(values) > 1 else None
        return cls(values.mean(), sd, median, low, high, float(np.mean(values > 0)))


class SharpeSpread(NamedTuple):
    """Sharpe ratios over sets, beside the benchmark's own, and their histogram."""

    mean: float
    max: float
    share_below_benchmark: float
    counts: Ints
    edges: Floats

    @classmethod
    def of(cls, ratios: Floats, benchmark: float) -> "SharpeSpread":
        counts, edges = np.histogram(ratios, min(_MOST_BINS, 3 + math.isqrt(len(ratios))))
        return cls(ratios.mean(), ratios.max(), float(np.mean(ratios < benchmark)), counts, edges)


class OwnFigures(NamedTuple):
    """Each series' mean and alpha, with Newey-West t-statistics, and its yearly Sharpe ratio."""

    mean: Floats
    mean_t: Floats
    alpha: Floats
    t: Floats
    sharpe: Floats

    @classmethod
    def of(cls, returns: Floats, factors: Floats, lags: int | None) -> "OwnFigures":
        means, alphas = newey_west(returns, lags=lags), newey_west(returns, factors, lags)
        mean, alpha = means.coefficients[:, 0], alphas.coefficients[:, 0]
        mean_t, t = mean / means.se[:, 0], alpha / alphas.se[:, 0]
        return cls(mean, mean_t, alpha, t, sharpe_ratio(returns))
