"""Each experiment, as a table."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from factorzoo.methods.baserate import variance as estimators
from factorzoo.numerics.arrays import Floats
from factorzoo.simulation import experiments
from factorzoo.simulation.experiments import PRIORS, CrossSection, Runs

REGIMES = (0.25, 1.0, 4.0)
PUBLISHED_VARIANCE = MEANS_VARIANCE = 1.0

_MEANS = np.arange(-10, 11) / 10
_VARIANCES = np.arange(1, 17) / 4
_FLOOR_VARIANCES = (0.0, 0.01, 0.04, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
# Steps of 2%. Ridge stops at the paper's 16; the LASSO objective is least far beyond that.
_RIDGE_CANDIDATES = 2 ** (np.arange(-192, 129) / 32)
_LASSO_CANDIDATES = 2 ** (np.arange(-128, 257) / 32)
_BINS = 60


@dataclass(frozen=True)
class Experiments:
    """The experiments draw in turn from one generator."""

    market: CrossSection
    runs: int
    rng: np.random.Generator

    def publication_bias(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Figure 2's densities, and the moments of the slopes behind them."""
        truth, slope, share = self.market.draw_published(self.rng, PUBLISHED_VARIANCE, self.runs)
        moments = [
            {"slopes": name, "share_published": share, **experiments.slope_moments(values, slope)}
            for name, values in (("estimated", slope), ("true", truth))
        ]
        return pl.DataFrame(experiments.slope_densities(truth, slope, _BINS)), pl.DataFrame(moments)

    def fits(self) -> tuple[pl.DataFrame, list[float]]:
        """The curves of Figures 3 and 5 and of Proposition B, and the pooled Laplace estimates."""
        curves, pooled = [], []
        for variance in REGIMES:
            normal = self._draw(variance, folds=estimators.CV_FOLDS)
            laplace = self._draw(variance, prior="laplace")
            ridge, lasso = _RIDGE_CANDIDATES, _LASSO_CANDIDATES
            for objective, candidates, fit in (
                ("ridge", ridge, experiments.ridge_fit(normal, ridge)),
                ("cross_validated", ridge, experiments.cross_validated_fit(normal, ridge)),
                ("lasso_printed", lasso, experiments.lasso_fit(laplace, lasso, 1.0)),
                ("lasso_halved", lasso, experiments.lasso_fit(laplace, lasso, 0.5)),
            ):
                columns = {"objective": objective, "variance": variance, "candidate": candidates}
                curves.append(pl.DataFrame({**columns, "fit": fit}))
            pooled.append(estimators.laplace_variance(laplace.slope, laplace.se))
        return pl.concat(curves), pooled

    @staticmethod
    def minima(fits: pl.DataFrame, pooled_laplace: list[float]) -> pl.DataFrame:
        """For each true variance, the candidate at which each mean objective is least."""
        best = fits.group_by("variance", "objective", maintain_order=True).agg(
            pl.col("candidate").get(pl.col("fit").arg_min())
        )
        wide = best.pivot("objective", index="variance", values="candidate")
        return wide.with_columns(laplace_likelihood=pl.Series(pooled_laplace))

    def nonzero_means(self) -> pl.DataFrame:
        """The top of Figure 4."""
        return pl.DataFrame(
            {"mean": mean, **self._draw(MEANS_VARIANCE, mean=mean).mean_estimates()}
            for mean in _MEANS
        )

    def other_priors(self) -> pl.DataFrame:
        """The bottom of Figure 4."""
        return pl.DataFrame(
            {"prior": prior, "variance": variance}
            | self._draw(variance, prior=prior).mean_estimates()
            for prior in PRIORS
            for variance in _VARIANCES
        )

    def floor(self, slope_threshold: float) -> pl.DataFrame:
        """The mean estimates with and without the floor, and the base rates that they imply."""
        table = pl.DataFrame(
            {"variance": variance, **self._draw(variance).mean_estimates()}
            for variance in _FLOOR_VARIANCES
        )

        def base_rate(column: str) -> Floats:
            return estimators.exceedance(np.maximum(table[column].to_numpy(), 0), slope_threshold)

        return table.with_columns(
            base_rate=base_rate("variance"),
            moment_base_rate=base_rate("moment"),
            constrained_base_rate=base_rate("constrained"),
        )

    def _draw(
        self, variance: float, *, prior: str = "normal", mean: float = 0.0, folds: int = 1
    ) -> Runs:
        truth = mean + np.sqrt(variance) * PRIORS[prior](self.rng, self.runs)
        return self.market.draw(self.rng, truth, folds)
