"""Small zoos with known truth. Arrays are in %, and frames in decimals."""

import numpy as np
import polars as pl

from factorzoo.data.files.months import format_months, month_number
from factorzoo.data.series.returns import Returns

FIRST = month_number(1990, 1)


def names(count, prefix="s"):
    return [f"{prefix}{i:02d}" for i in range(count)]


def frame(values, labels=None):
    values = values.reshape(len(values), -1)
    return Returns(tuple(labels or names(values.shape[1])), FIRST, values / 100).to_frame()


def market(months, seed=99):
    return np.random.default_rng(seed).normal(0.6, 4.5, (months, 1))


def zoo(means, months=300, seed=0):
    """Series with these means, a volatility near 2.5, and a part that they share."""
    random = np.random.default_rng(seed)
    common = random.normal(size=(months, 2)) @ random.normal(0, 0.7, (2, len(means)))
    return np.asarray(means) + common + random.normal(0, 2.3, (months, len(means)))


def ragged(values, seed=0):
    """Some series start late, one ends early, and a few returns are missing."""
    random, values = np.random.default_rng(seed), values.copy()
    values[random.random(values.shape) < 0.01] = np.nan
    values[:30, 1] = values[:130, 2] = values[-40:, 3] = np.nan
    return values


def catalog(published_rows, **columns):
    months = format_months(FIRST + np.asarray(published_rows))
    return pl.DataFrame({"name": names(len(months)), "published": months, **columns})
