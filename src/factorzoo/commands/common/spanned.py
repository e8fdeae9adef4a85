"""Which of the anomalies that a scan removes may be called spanned."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from factorzoo.commands.common.inputs import factors_for
from factorzoo.data.catalog import Catalog
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.methods.verdicts.hurdle import hurdles
from factorzoo.methods.verdicts.judgement import judge
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.alphas import MIN_MONTHS, Alphas
from factorzoo.stats.performance import mean_and_sd


@dataclass(frozen=True)
class AlphaSettings:
    min_premium: float | None
    nw_lags: int | None

    def __post_init__(self) -> None:
        message = "--min-premium must be above 0: no alpha is smaller than 0 in size."
        require(self.min_premium != 0, message)


@dataclass(frozen=True)
class WindowAlphas:
    """The alphas of complete series over a scan's whole window, in % a month."""

    fits: Alphas
    residuals: Floats
    hurdles: Floats
    themes: Ints

    @classmethod
    def of(
        cls, zoo: Returns, benchmark: Returns, catalog: Catalog, settings: AlphaSettings
    ) -> "WindowAlphas":
        """A window too short for alphas can still be scanned. They are then NaN."""
        returns = zoo.percent
        factors = factors_for(zoo, benchmark) if len(returns) >= MIN_MONTHS else benchmark.percent
        fits = Alphas.of(returns, factors, settings.nw_lags)
        themes = catalog.of(zoo.names)["theme"].rank("dense").fill_null(0).cast(pl.Int64)
        limits = hurdles(mean_and_sd(returns)[1], settings.min_premium)
        return cls(fits, fits.hedged(returns, factors) - fits.alpha, limits, themes.to_numpy())

    def negligible(self, q: float) -> Bools:
        """Those shown to be within their hurdles, with an expected false share of at most q."""
        found = self.fits.usable
        if found.any():
            alpha, se = self.fits.alpha[found], self.fits.widened_se[found]
            given = self.residuals[:, found], self.themes[found], self.hurdles[found]
            found[found] = judge(alpha, se, *given, q).negligible
        return found


def statuses(removed_in: Ints, negligible: Bools) -> list[str]:
    """A scan's q bounds errors among groups only, so removal alone makes no anomaly spanned."""
    gone = np.where(negligible, "spanned", "removed")
    return list(np.where(removed_in > 0, gone, "remaining").tolist())
