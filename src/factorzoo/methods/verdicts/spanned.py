"""Which of the anomalies that a scan removes may be called spanned, by their own alphas."""

from dataclasses import dataclass

import numpy as np

from factorzoo.methods.verdicts.hurdle import hurdles
from factorzoo.methods.verdicts.judgement import judge
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.alphas import Alphas
from factorzoo.stats.performance import mean_and_sd


@dataclass(frozen=True)
class WindowAlphas:
    """The alphas of complete series over a scan's whole window, in % a month."""

    fits: Alphas
    residuals: Floats
    hurdles: Floats
    themes: Ints

    @classmethod
    def of(
        cls,
        returns: Floats,
        factors: Floats,
        themes: Ints,
        min_premium: float | None,
        nw_lags: int | None,
    ) -> "WindowAlphas":
        """A window too short for alphas can still be scanned. They are then NaN."""
        fits = Alphas.of(returns, factors, nw_lags)
        limits = hurdles(mean_and_sd(returns)[1], min_premium)
        return cls(fits, fits.hedged(returns, factors) - fits.alpha, limits, themes)

    def negligible(self, q: float) -> Bools:
        """Those shown to be within their hurdles, with an expected false share of at most q."""
        found = self.fits.usable
        if found.any():
            alpha, se = self.fits.alpha[found], self.fits.widened_se[found]
            given = self.residuals[:, found], self.themes[found], self.hurdles[found]
            found[found] = judge(alpha, se, *given, q).negligible
        return found

    def net(self, costs: Floats, paid: Bools) -> tuple[Floats, Floats]:
        """The alpha that a trader keeps, and its t-statistic. An unknown cost (NaN) counts as 0.

        The trader takes the side that has the alpha, and pays the cost on either side. A series
        whose costs are `paid` already cannot be reversed, since they would turn into gains.
        """
        alpha = np.where(paid, self.fits.alpha, np.abs(self.fits.alpha)) - np.nan_to_num(costs)
        return alpha, alpha / self.fits.se


def statuses(removed_in: Ints, negligible: Bools) -> list[str]:
    """A scan's q bounds errors among groups only, so removal alone makes no anomaly spanned."""
    gone = np.where(negligible, "spanned", "removed")
    return list(np.where(removed_in > 0, gone, "remaining").tolist())
