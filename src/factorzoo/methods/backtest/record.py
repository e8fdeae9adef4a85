"""What a strategy earned month by month, and the one test of its Sharpe ratio."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.alphas import MIN_MONTHS, null_spread
from factorzoo.stats.corrections import critical_t
from factorzoo.stats.performance import sharpe_ratio, sharpe_test
from factorzoo.stats.regression import newey_west

RECENT_MONTHS = 120
LEVEL = 0.05
# Sharpe ratios that differ by less than this are those of one portfolio, but for rounding.
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Record:
    """Each array has a row for every month of the data. Returns are NaN outside the record.

    Attributes:
        gross: The return before costs, in %.
        net: The return after the costs that are known.
        exposure: The sum of the sizes of the weights.
        missing: How many held series had no return, and so earned 0.
    """

    gross: Floats
    net: Floats
    exposure: Floats
    missing: Ints

    @property
    def rows(self) -> Ints:
        """The rows that are in the record."""
        return np.flatnonzero(np.isfinite(self.gross))

    def break_even(self, rows: Bools | Ints) -> float:
        """The cost per series and month that would have left nothing. NaN without a gain."""
        gross = self.gross[rows].mean()
        return float(gross / self.exposure[rows].mean()) if gross > 0 else np.nan


class Sharpe(NamedTuple):
    """A yearly Sharpe ratio, or a difference of two. It has no error under three years."""

    estimate: float
    se: float

    @classmethod
    def of(cls, returns: Floats, against: Floats | None = None, lags: int | None = None) -> Self:
        """On the months that both have.

        Newey-West errors run low in short samples: on 36 months of noise they reject 8% of the
        time at the 5% level. So they are widened, which brings that back to 5%.
        """
        if against is not None:
            both = np.isfinite(returns + against)
            returns, against = np.where(both, [returns, against], np.nan)
        test = sharpe_test(returns, against, lags)
        if test.months < MIN_MONTHS or test.nw_lags is None:
            rival = 0 if against is None else sharpe_ratio(against)
            return cls(float(sharpe_ratio(returns) - rival), np.nan)
        widening = null_spread(np.asarray(test.months), 1, np.asarray(test.nw_lags))
        return cls(test.estimate, test.se * float(widening))

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return critical_t(LEVEL) * self.se

    def above_zero(self, tried: int = 1) -> bool:
        """Whether it is positive beyond what luck gives the best of so many tries."""
        return self.estimate > critical_t(LEVEL / tried) * self.se + _ROUNDING

    def below_zero(self) -> bool:
        return -self.estimate > self.margin + _ROUNDING


class Estimates(NamedTuple):
    """A record's mean and alpha, in % a month, and its Sharpe ratio, each with its error."""

    months: int
    lags: int
    mean: float
    mean_se: float
    alpha: float
    alpha_se: float
    sharpe: float
    sharpe_se: float

    @classmethod
    def of(
        cls, returns: Floats, factors: Floats, lags: int | None, against: Floats | None = None
    ) -> Self:
        """Given `against`, each figure is less that record's, on the months that both have."""
        gap = returns if against is None else returns - against
        months = int(np.isfinite(gap).sum())
        fits = newey_west(gap, lags=lags), newey_west(gap, factors, lags)
        mean, alpha = (float(fit.coefficients[0, 0]) for fit in fits)
        mean_se, alpha_se = (
            float(fit.se[0, 0]) if months >= MIN_MONTHS else np.nan for fit in fits
        )
        sharpe = Sharpe.of(returns, against, lags)
        return cls(months, int(fits[0].lags[0]), mean, mean_se, alpha, alpha_se, *sharpe)
