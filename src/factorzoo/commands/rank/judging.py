"""Each series of a zoo, judged on its past and forecast from now on. All is in % a month."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from factorzoo.commands.common import periods
from factorzoo.data.series.returns import Returns
from factorzoo.methods.verdicts.decay import HORIZON
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T, hurdles
from factorzoo.methods.verdicts.judgement import Judgement, judge
from factorzoo.methods.verdicts.listing import ZooForecast, forecast_zoo, select_tradable
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.stats.alphas import Alphas
from factorzoo.stats.performance import mean_and_sd


@dataclass(frozen=True)
class Criteria:
    """The options that decide a verdict."""

    min_premium: float | None
    q: float
    nw_lags: int | None


@dataclass(frozen=True)
class JudgedZoo:
    """The series that can be tested, with their catalog's entries, benchmark and costs."""

    zoo: Returns
    entries: pl.DataFrame
    factors: Floats
    costs: Floats
    criteria: Criteria

    @cached_property
    def fits(self) -> Alphas:
        return Alphas.of(self._returns, self.factors, self.criteria.nw_lags)

    @cached_property
    def hurdle(self) -> Floats:
        return hurdles(mean_and_sd(self._returns)[1], self.criteria.min_premium)

    @cached_property
    def past(self) -> Judgement:
        fits = self.fits
        residuals = fits.hedged(self._returns, self.factors) - fits.alpha
        themes = self.entries["theme"].rank("dense").fill_null(0).to_numpy().astype(np.int64)
        return judge(fits.alpha, fits.widened_se, residuals, themes, self.hurdle, self.criteria.q)

    @cached_property
    def future(self) -> ZooForecast:
        in_sample = periods.in_sample(self.zoo, self.entries) & self.published
        public = periods.after(self.zoo, self.entries, "published")
        return forecast_zoo(self._returns, self.factors, in_sample, public, self.criteria.nw_lags)

    @cached_property
    def published(self) -> Bools:
        return self.entries["published"].is_not_null().to_numpy()

    @cached_property
    def direction(self) -> Floats:
        """Published returns come signed. Any other series is taken the way that it earned."""
        return np.where(self.published | (mean_and_sd(self._returns)[0] >= 0), 1.0, -1.0)

    @cached_property
    def p_tradable(self) -> Floats:
        needed, belief = self.hurdle + np.nan_to_num(self.costs), self.future.belief
        return np.where(self.direction > 0, belief.above(needed), belief.below(-needed))

    @cached_property
    def verdicts(self) -> list[str]:
        t = self.direction * self.fits.t
        alive = np.isfinite(self.zoo.values[-HORIZON:]).any(axis=0)
        calls = {
            "tradable": select_tradable(self.p_tradable * alive, t, self.criteria.q),
            "past": self.past.tradable & (t > SIGNIFICANT_T),
            "negligible": self.past.negligible,
        }
        return list(np.select(list(calls.values()), list(calls), "undecided").tolist())

    @cached_property
    def _returns(self) -> Floats:
        covered = np.isfinite(self.factors).all(axis=1, keepdims=True)
        return np.where(covered, self.zoo.percent, np.nan)
