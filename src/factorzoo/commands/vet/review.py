"""All that was measured of a candidate, in % a month. `questions` draws the verdict from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from factorzoo.commands.common.inputs import factors_for
from factorzoo.commands.vet.background import Background
from factorzoo.commands.vet.candidate import Claim, check_backtest, until
from factorzoo.commands.vet.search import Search
from factorzoo.data.files.months import format_month, parse_month
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.methods.verdicts.decay import Record, backtest_and_live
from factorzoo.methods.verdicts.hurdle import hurdles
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
    p_search: float | None


@dataclass(frozen=True)
class Review:
    """`series` is None for a quoted result, and `cost` if none is known."""

    series: Returns | None
    claim: Claim
    benchmark: Returns | None
    background: Background
    search: Search
    cost: float | None
    standards: Standards

    @cached_property
    def launch(self) -> int:
        return launch_month(self.claim, self.background.now)

    @cached_property
    def factors(self) -> Floats | None:
        return factors_for(self.series, self.benchmark) if self.series and self.benchmark else None

    @cached_property
    def mean(self) -> Measure:
        prior = self.background.forerunners.mean
        if self.series is None:
            record = self.claim.quoted(prior.months)
            share = self.search.share(prior, None, self.standards.nw_lags)
            return Measure(record, Outlook(record, None, prior, share), None)
        check_backtest(self.series, self.launch)
        return self._measure(self.series, None, prior)

    @cached_property
    def alpha(self) -> Measure | None:
        """None without a benchmark, and for a series that the benchmark reproduces exactly."""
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
        raw = mean_and_sd(self.series.percent)[1] if self.series else self.mean.whole.volatility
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
        """None if there is nothing to compare."""
        series, peers = self.series, self.background.peers
        if series is None or peers is None:
            return None
        others = peers.window(series.first, series.last).percent
        factors = others[:, :0] if self.factors is None else self.factors
        return span(series.percent[:, 0], factors, others, peers.names, self.standards.nw_lags)

    def _measure(self, series: Returns, benchmark: Returns | None, prior: SignalPrior) -> Measure:
        factors, lags = self.factors if benchmark else None, self.standards.nw_lags
        before, after = backtest_and_live(
            series.percent, factors, series.months > self.launch, lags
        )
        return Measure(
            Record.of(series.percent, factors, lags),
            Outlook(before, after, prior, self.search.share(prior, benchmark, lags)),
            self.search.p_value(until(series, self.launch), benchmark, self.standards.seed),
        )


def launch_month(claim: Claim, now: int) -> int:
    """The last month of the backtest."""
    launch = now if claim.published is None else parse_month(claim.published, "--published")
    require(launch <= now, f"--published is after {format_month(now)}.")
    return launch
