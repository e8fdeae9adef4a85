"""The paper's analysis of one zoo: the prior, the base rates, and what the strategies earn."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from factorzoo.data.files.months import parse_month
from factorzoo.methods.baserate import long_run, variance
from factorzoo.methods.baserate.forecasts import Autoregression
from factorzoo.methods.baserate.model import Forecasts
from factorzoo.methods.baserate.strategies import Earnings, HeldVariables, TradingRule
from factorzoo.methods.baserate.terms import SIGNIFICANCE
from factorzoo.methods.baserate.zoo import ZooSlopes
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.options.base_rate import Estimator
from factorzoo.stats.alphas import MIN_MONTHS, Alphas
from factorzoo.stats.corrections import critical_t
from factorzoo.stats.performance import SharpeTest, mean_and_sd, sharpe_test

_DECEMBER = 11
# A change in a mean return, in standard errors, that a reader would want to know of.
_NOTABLE = 0.5


@dataclass(frozen=True)
class StudyOptions:
    """The options of `base_rate` that apply once the slopes are known.

    With `threshold_is_cost`, as in the paper, strategies pay `cost` whatever each series' own is.
    """

    start: str | None
    threshold: float
    cost: float
    threshold_is_cost: bool
    scale: float
    absolute: bool
    min_premium: float
    estimator: Estimator
    cap: float
    order: int
    window: int
    nw_lags: int | None


class PooledEstimate(NamedTuple):
    """One prior variance for all the months in the zoo, in %², and the base rate that it gives."""

    estimator: str
    variance: float
    uncapped: float
    share_capped: float
    base_rate: float


@dataclass(frozen=True, eq=False)
class Study:
    """Rows count months from `zoo.first`. Forecasts and holdings have one more, for next month."""

    zoo: ZooSlopes
    options: StudyOptions

    @property
    def months(self) -> int:
        return len(self.zoo.slope)

    def monthly_variance(self) -> Floats:
        return self.zoo.variance(self.options.estimator, self.options.cap)

    @cached_property
    def model(self) -> Forecasts:
        zoo, forecaster = self.zoo, Autoregression(self.options.order, self.options.window)
        return Forecasts.fit(zoo.slope, self.monthly_variance(), zoo.entry, zoo.given, forecaster)

    @cached_property
    def rule(self) -> TradingRule:
        options, own = self.options, self.zoo.costs
        cost = options.cost if own is None or options.threshold_is_cost else own
        return TradingRule(options.threshold, options.scale, options.absolute, cost)

    @cached_property
    def returns(self) -> Floats:
        return self.model.returns(self.options.scale)

    @property
    def direction(self) -> Floats:
        """Each variable's direction, given or learnt; NaN if the data end before it is learnt."""
        return np.where(np.isnan(self.zoo.given), self.model.direction[-1], self.zoo.given)

    @cached_property
    def holdings(self) -> dict[str, HeldVariables]:
        return self.model.holdings(self.rule)

    @cached_property
    def earnings(self) -> dict[str, Earnings]:
        return self.model.earnings(self.rule)

    @cached_property
    def eligible(self) -> Bools:
        """Which variables are in the zoo with a forecast and a direction."""
        return np.isfinite(self.model.forecast * self.model.direction)

    @cached_property
    def from_start(self) -> Bools:
        """The months from the option `start` on."""
        start = self.options.start
        return self.zoo.months >= (parse_month(start, "start") if start else self.zoo.first)

    @cached_property
    def compared(self) -> Bools:
        """The months over which strategies are judged: those in which all of them exist.

        If those are too few, they are the benchmark's own, or else none.
        """
        for strategy in ("adjusted", "benchmark"):
            if self.earnings[strategy].over(self.from_start).can_be_judged:
                return self.from_start & self.holdings[strategy].exists[:-1]
        return np.zeros(self.months, dtype=bool)

    @cached_property
    def judged(self) -> dict[str, Earnings]:
        """What the strategies earned in those months. One with too few of them is left out."""
        earned = {name: each.over(self.compared) for name, each in self.earnings.items()}
        return {name: each for name, each in earned.items() if each.can_be_judged}

    @property
    def prior_variance(self) -> Floats:
        """The pooled forecast for each month of the data."""
        return self.model.prior.pooled[:-1]

    @cached_property
    def constant_prior(self) -> float:
        """The mean of that forecast over the whole sample. Using it looks ahead."""
        return float(mean_and_sd(self.prior_variance)[0])

    @cached_property
    def long_run(self) -> long_run.LongRun:
        returns = self.zoo.after_publication(self.options.scale * self.zoo.slope)
        year_ends = self.zoo.months % 12 == _DECEMBER
        return long_run.estimate(returns, self.options.min_premium, year_ends)

    def net_long_run_rate(self) -> float:
        """The long-run rate after each series' own costs; NaN if none is known.

        A premium in either direction must cover the cost. A series that is net already cannot be
        reversed, so only its gains count.
        """
        zoo, beliefs = self.zoo, self.long_run.posterior
        if zoo.costs is None or zoo.paid is None or beliefs is None:
            return np.nan
        used = np.isfinite(self.long_run.se)
        costs = mean_and_sd(zoo.after_publication(np.where(np.isnan(zoo.slope), np.nan, zoo.costs)))
        needed = self.options.min_premium + costs[0][used]
        reversed_too = np.where(zoo.paid[used], 0.0, beliefs.below(-needed))
        return float(np.mean(beliefs.above(needed) + reversed_too))

    def base_rate(self, prior_variance: Floats) -> Floats:
        """The monthly rate. NaN without standard errors: the variance is then mostly volatility."""
        if self.zoo.se is None:
            return np.full_like(prior_variance, np.nan)
        return variance.exceedance(prior_variance, self.options.threshold / self.options.scale)

    def pooled_estimates(self) -> list[PooledEstimate]:
        """One prior variance for all months after publication, by each estimator at hand."""
        zoo, options = self.zoo, self.options
        cells = zoo.in_zoo & np.isfinite(zoo.variance("moment"))
        if not cells.any():
            return []
        found = []
        names: list[Estimator] = ["moment"] if zoo.se is None else ["moment", "constrained"]
        for name in dict.fromkeys([*names, options.estimator]):
            values, capped = zoo.variance(name)[cells], zoo.variance(name, options.cap)[cells]
            uncapped = values.mean() if np.isfinite(values).all() else np.nan
            rate = self.base_rate(np.maximum(capped.mean(keepdims=True), 0.0))[0]
            share_capped = float(np.mean(values != capped))
            found.append(PooledEstimate(name, capped.mean(), uncapped, share_capped, rate))
        if zoo.se is not None:
            fitted = variance.laplace_variance(zoo.slope[cells], zoo.se[cells])
            rate = variance.laplace_exceedance(fitted, options.threshold / options.scale)
            found.append(PooledEstimate("laplace", fitted, fitted, np.nan, rate))
        return found

    def share_held(self, strategy: str) -> Floats:
        """For each variable, the share of its months with a forecast in which it was held."""
        if strategy not in self.judged:
            return np.full(len(self.zoo.names), np.nan)
        holdings = self.holdings[strategy]
        cells = self.eligible[:-1] & self.compared[:, None]
        return mean_and_sd(np.where(cells, holdings.held[:-1], np.nan))[0]

    def earnings_at(self, threshold: float) -> dict[str, Earnings]:
        """As `judged`, at any threshold, and with the strategy of the constant prior."""
        rule = replace(self.rule, threshold=threshold)
        constant = self.model.earnings(rule, self.constant_prior)["adjusted"]
        found = {**self.model.earnings(rule), "constant prior": constant}
        earned = {name: each.over(self.compared) for name, each in found.items()}
        return {name: each for name, each in earned.items() if each.can_be_judged}

    def sharpe_gaps(self) -> dict[str, SharpeTest]:
        """The adjusted strategy's Sharpe ratio less the benchmark's, net and gross."""
        if not {"adjusted", "benchmark"} <= self.judged.keys():
            return {}
        adjusted, benchmark = self.judged["adjusted"], self.judged["benchmark"]
        return {
            "net": sharpe_test(adjusted.net, benchmark.net, self.options.nw_lags),
            "gross": sharpe_test(adjusted.gross, benchmark.gross, self.options.nw_lags),
        }

    def gain(self) -> bool:
        """Whether adjusting for the base rate is shown to help.

        Trading less flatters a net return, and a gross one that is negative. So the adjusted
        strategy must beat both the benchmark and doing nothing, before costs, and trade often
        enough to judge. Where the series have known costs, it must beat doing nothing after them.
        """
        if not (gaps := self.sharpe_gaps()):
            return False
        adjusted, needed = self.judged["adjusted"], critical_t(SIGNIFICANCE)
        earned = adjusted.gross if self.zoo.costs is None else adjusted.net
        return bool(
            np.count_nonzero(np.nan_to_num(adjusted.gross)) >= MIN_MONTHS
            and gaps["gross"].estimate > needed * gaps["gross"].se
            and Alphas.of(earned, None, self.options.nw_lags).t[0] > needed
        )

    def moved_by(self, other: "Study") -> list[str]:
        """The variables whose mean return here is notably unlike that in the `other` study."""
        theirs = zip(other.long_run.mean, other.long_run.se, strict=True)
        by_name = dict(zip(other.zoo.names, theirs, strict=True))
        return [
            name
            for name, mean in zip(self.zoo.names, self.long_run.mean, strict=True)
            if name in by_name and abs(mean - by_name[name][0]) > _NOTABLE * by_name[name][1]
        ]
