"""Each series' mean and its error as they stood at the end of every month."""

import numpy as np

from factorzoo.numerics.arrays import Floats
from factorzoo.stats.alphas import MIN_MONTHS, null_spread
from factorzoo.stats.regression import default_lags

_SERIES_AT_ONCE = 32


def expanding_means(returns: Floats) -> tuple[Floats, Floats, Floats]:
    """Means, errors and counts, each (months, series), from running sums.

    Row t equals `Alphas.of(returns[: t + 1], None, None)`: its `alpha`, `widened_se` and `months`.
    """
    found = np.empty((3, *returns.shape))
    for at in range(0, returns.shape[1], _SERIES_AT_ONCE):
        block = slice(at, at + _SERIES_AT_ONCE)
        found[:, :, block] = _expanding(returns[:, block])
    return found[0], found[1], found[2]


def _expanding(returns: Floats) -> tuple[Floats, Floats, Floats]:
    known = np.isfinite(returns)
    values, count = np.where(known, returns, 0.0), known.cumsum(axis=0)
    months = np.where(count >= MIN_MONTHS, count, np.nan)
    mean, lags = values.cumsum(axis=0) / months, default_lags(count)
    squares = (values**2).cumsum(axis=0)
    total = squares - months * mean**2
    for lag in range(1, min(lags.max(initial=0) + 1, len(returns))):
        now, before, centre = values[lag:], values[:-lag], mean[lag:]
        pairs = known[lag:] & known[:-lag]
        products = (now * before).cumsum(axis=0) + centre * (
            centre * pairs.cumsum(axis=0) - ((now + before) * pairs).cumsum(axis=0)
        )
        total[lag:] += 2 * np.maximum(1 - lag / (lags[lag:] + 1), 0) * products
    varies = total > 1e-10 * squares
    se = np.sqrt(np.where(varies, total, np.nan)) / months * null_spread(months, 1, lags)
    return np.where(varies, mean, np.nan), se, count.astype(np.float64)
