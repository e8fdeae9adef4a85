"""Test a search's finalists on rows that played no part in choosing them."""

from dataclasses import dataclass

import numpy as np

from factorzoo.methods.audit.trials import expected_sharpe, without_skew
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.stats import special
from factorzoo.stats.alphas import null_spread
from factorzoo.stats.corrections import adjusted
from factorzoo.stats.performance import mean_and_sd, sharpe_ratio
from factorzoo.stats.regression import newey_west

FEWEST_PERIODS = 12
_POWER = 0.8


def findable_sharpe(years: float, significance: float) -> float:
    """The true yearly Sharpe ratio that passes a holdout of this length four times in five."""
    return float((special.ndtri(1 - significance) + special.ndtri(_POWER)) / np.sqrt(years))


@dataclass(frozen=True)
class HoldoutTest:
    """Each finalist's figures per period. One that is too short, or flat, has NaN and p = 1.

    Attributes:
        mean, sharpe: With factors, the alpha and the appraisal ratio.
        t: Newey-West's.
        p: One-sided, and adjusted by Holm's rule.
        se: The error of the Sharpe ratio.
        skewness: The one that the test allowed for.
    """

    periods: Ints
    mean: Floats
    sharpe: Floats
    t: Floats
    p: Floats
    se: Floats
    skewness: float

    @classmethod
    def of(
        cls, returns: Floats, factors: Floats | None, skewness: float, unseen: int = 0
    ) -> "HoldoutTest":
        """Test (holdout rows, finalists). `unseen` more were also compared on those rows.

        A holdout may be too short to hold a rare loss, so `skewness` is that of the search.
        """
        fits = newey_west(returns, factors, slopes=False)
        hedged = returns if factors is None else returns - factors @ fits.coefficients[:, 1:].T
        (mean, sd), sharpe = mean_and_sd(hedged), sharpe_ratio(hedged, 1)
        usable = (fits.months >= FEWEST_PERIODS) & np.isfinite(sharpe) & (fits.se[:, 0] > 0)
        periods, error = (np.where(usable, x, np.nan) for x in (fits.months, fits.se[:, 0]))
        widened = error * null_spread(periods, fits.coefficients.shape[1], fits.lags)
        p = np.where(usable, special.ndtr(-without_skew(mean / widened, periods, skewness)), 1.0)
        sharpe[~usable] = np.nan
        p = adjusted(p, "holm", unseen)
        return cls(fits.months, mean, sharpe, mean / error, p, widened / sd, skewness)

    @property
    def best(self) -> int:
        """The finalist with the lowest p-value; of equal ones, the first."""
        return int(self.p.argmin())

    def expected(self) -> tuple[float, float, float]:
        """The true Sharpe ratio of the best finalist, which must be testable: mean and interval."""
        usable = np.isfinite(self.sharpe)
        figures = self.sharpe[usable], self.se[usable], self.periods[usable]
        place = int(usable[: self.best].sum())
        return expected_sharpe(*figures, int(usable.sum()), place, self.skewness)
