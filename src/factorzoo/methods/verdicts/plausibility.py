"""Records that are too good to be true: beyond any real anomaly's, by more than sampling error."""

import numpy as np
from numpy.typing import ArrayLike

from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.stats import special
from factorzoo.stats.alphas import Alphas
from factorzoo.stats.performance import MONTHLY, mean_and_sd, sharpe_ratio, yearly

# The best published anomalies kept up about this yearly Sharpe ratio over decades. Their best
# stretches ran over four standard errors higher, since a true Sharpe ratio wanders too.
BEST_SHARPE, _SHARPE_ERRORS = 2.5, 5.0
# Real signals' rank correlations with the next return average well below this.
BEST_IC, _IC_ERRORS = 0.1, 3.0


def too_good(sharpe: ArrayLike, periods: ArrayLike, periods_per_year: float = MONTHLY) -> Bools:
    """Whether each yearly Sharpe ratio, of either sign and over so many periods, is implausible."""
    size = np.abs(sharpe)
    with np.errstate(divide="ignore", invalid="ignore"):
        # Capped, or the error would grow so fast that no Sharpe ratio could be too good.
        own = np.minimum(size / yearly(1.0, periods_per_year), 2.0)
        se = yearly(np.sqrt((1 + own**2 / 2) / periods), periods_per_year)
    return np.asarray(size > BEST_SHARPE + _SHARPE_ERRORS * se)


def too_good_raw(returns: Floats) -> Bools:
    """Whether each column of monthly returns is too good as it stands."""
    return too_good(sharpe_ratio(returns), np.isfinite(returns).sum(axis=0))


def too_good_hedged(returns: Floats, factors: Floats, fits: Alphas | None = None) -> Bools:
    """Whether each column is too good, as it stands or with the factors hedged out by `fits`."""
    hedged = (fits or Alphas.of(returns, factors, 0)).hedged(returns, factors)
    return too_good_raw(returns) | too_good_raw(hedged)


def leaks(ic: Floats) -> Bools:
    """Whether a signal knows the return that it should predict. `ic` is (periods, signals) or one.

    Its entries are rank correlations between the signal and that return, NaN where there is none.
    """
    mean, sd = mean_and_sd(ic)
    periods = np.maximum(np.isfinite(ic).sum(axis=0), 2)
    # More standard errors are needed when few periods tell the error.
    errors = special.stdtrit(periods - 1, special.ndtr(_IC_ERRORS))
    return np.asarray(np.abs(mean) > BEST_IC + errors * sd / np.sqrt(periods))
