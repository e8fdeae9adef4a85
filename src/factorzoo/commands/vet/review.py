"""All that was measured of a candidate, in % a month. `questions` draws the verdict from it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from factorzoo.commands.common.costs import Costs
from factorzoo.commands.common.inputs import factors_for
from factorzoo.commands.rank.judging import with_factors
from factorzoo.commands.vet.background import Background
from factorzoo.commands.vet.inputs import Claim, check_backtest, until
from factorzoo.commands.vet.search import Search
from factorzoo.data.known import NOTHING, Known
from factorzoo.data.series.returns import Returns
from factorzoo.methods.verdicts.decay import Record, backtest_and_live
from factorzoo.methods.verdicts.hurdle import hurdles
from factorzoo.methods.verdicts.mining import counted_share
from factorzoo.methods.verdicts.novelty import Spanning, span
from factorzoo.methods.verdicts.outlook import Outlook, SignalPrior, chance
from factorzoo.numerics.arrays import Floats
from factorzoo.stats.alphas import Alphas
from factorzoo.stats.performance import mean_and_sd, sharpe_ratio, yearly


@dataclass(frozen=True)
class Standards:
    """The options that set the tests."""

    min_premium: float | None
    significance: float
    nw_lags: int | None
    seed: int


@dataclass(frozen=True)
class Measure:
    """The mean, or the alpha: over all months, as forecast, and against the search."""

    whole: Record
    outlook: Outlook
    prior: SignalPrior
    p_search: float | None


@dataclass(frozen=True)
class Review:
    """The candidate, and all that it is measured with.

    Attributes:
        series: Its returns as they are held, with its facts. None for a quoted result.
        direction: The sign that turned the returns as given into those.
        backtest_end: The last month of its backtest, if that is known. Later months are live.
        cost: Its mean trading cost, if one is known.
        costs: Its costs month by month, if it has returns.
        controls: The series that its alpha must hold against, whether they explain it or not.
    """

    series: Returns | None
    direction: int
    claim: Claim
    backtest_end: int | None
    benchmark: Returns | None
    background: Background
    search: Search
    cost: float | None
    costs: Costs | None
    controls: Returns | None
    standards: Standards

    @property
    def facts(self) -> Known:
        return self.series.about(self.series.names[0]) if self.series else NOTHING

    @property
    def launch(self) -> int:
        return self.background.now if self.backtest_end is None else self.backtest_end

    @cached_property
    def factors(self) -> Floats | None:
        return factors_for(self.series, self.benchmark) if self.series and self.benchmark else None

    @cached_property
    def mean(self) -> Measure:
        prior = self.background.forerunners.mean
        if self.series is None:
            record = self.claim.quoted(prior.months)
            outlook = Outlook(record, None, prior.decay, prior.t, counted_share(1))
            return Measure(record, self._searched(outlook, None), prior, None)
        check_backtest(self.series, self.launch)
        return self._measure(self.series, None, prior)

    @cached_property
    def alpha(self) -> Measure | None:
        """Its alpha. None without a benchmark, or if the benchmark reproduces it exactly."""
        if self.series is None or self.factors is None:
            return None
        if not Record.of(self.series.percent, self.factors, 0).usable[0]:
            return None
        known = self.background.forerunners
        return self._measure(self.series, self.benchmark, known.alpha or known.mean)

    @property
    def decisive(self) -> Measure | None:
        """What "tradable" is about: the alpha or, without a benchmark, the mean."""
        return self.mean if self.factors is None else self.alpha

    @cached_property
    def hurdle(self) -> float:
        """The least return worth having, from its volatility in the months that are judged."""
        raw = self.mean.whole.volatility
        if self.series:
            returns = (
                self.series.percent
                if self.factors is None
                else with_factors(self.series, self.factors)
            )
            raw = mean_and_sd(returns)[1]
        return float(hurdles(raw, self.standards.min_premium)[0])

    def sharpe_ratios(self) -> Iterator[tuple[str, float, int]]:
        """Each yearly Sharpe ratio that could give a leak away, with its kind and its months."""
        whole = self.mean.whole
        if self.series is None:
            yield "A Sharpe ratio", float(yearly(whole.sharpe)[0]), int(whole.months[0])
            return
        returns = self.series.percent
        kinds = {
            "A Sharpe ratio": returns,
            "Its backtest's Sharpe ratio": returns[self.series.months <= self.launch],
        }
        if self.factors is not None:
            fit = Alphas.of(returns, self.factors, 0)
            kinds["Its hedged Sharpe ratio"] = fit.hedged(returns, self.factors)
        for kind, values in kinds.items():
            yield kind, float(sharpe_ratio(values)[0]), int(np.isfinite(values).sum())

    def chance(self, measure: Measure | None, *, net: bool) -> float:
        """The probability of clearing the hurdle from now on."""
        cost = (self.cost or 0.0) if net else 0.0
        return chance(measure.outlook.belief, self.hurdle + cost) if measure else 0.0

    @cached_property
    def spanning(self) -> Spanning | None:
        """Its regression on the controls and the zoo. None if there is nothing to compare."""
        series, controls = self.series, self.controls
        parts = [part for part in (controls, self.background.peers) if part]
        if series is None or not parts:
            return None
        others = np.hstack([part.window(series.first, series.last).percent for part in parts])
        names = [name for part in parts for name in part.names]
        factors = others[:, :0] if self.factors is None else self.factors
        forced = len(controls.names) if controls else 0
        return span(series.percent[:, 0], factors, others, names, self.standards.nw_lags, forced)

    def _measure(self, series: Returns, benchmark: Returns | None, prior: SignalPrior) -> Measure:
        factors, lags = self.factors if benchmark else None, self.standards.nw_lags
        member, outlook = self.background.member, None
        if member:
            stated = None if self.claim.published is None else self.backtest_end
            outlook = member.outlook(series, benchmark, stated, lags)
        if outlook is None:
            records = backtest_and_live(series.percent, factors, series.months > self.launch, lags)
            outlook = Outlook(*records, prior.decay, prior.t, counted_share(1))
        return Measure(
            Record.of(series.percent, factors, lags),
            self._searched(outlook, benchmark),
            prior,
            self.search.p_value(until(series, self.launch), benchmark, self.standards.seed),
        )

    def _searched(self, outlook: Outlook, benchmark: Returns | None) -> Outlook:
        return replace(outlook, share=self.search.share(outlook, benchmark, self.standards.nw_lags))
