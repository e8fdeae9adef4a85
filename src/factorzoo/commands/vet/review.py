"""All that was measured of a candidate, in % a month. `questions` draws the verdict from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from factorzoo.commands.common.inputs import factors_for
from factorzoo.commands.vet.background import Background
from factorzoo.commands.vet.candidate import Claim, Identity, check_backtest, records, until
from factorzoo.commands.vet.search import Search
from factorzoo.data.files.months import format_month, parse_month
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.methods.verdicts.decay import Record
from factorzoo.methods.verdicts.hurdle import hurdles
from factorzoo.methods.verdicts.novelty import USUAL_STEPS, covering, spanning_series
from factorzoo.methods.verdicts.outlook import Outlook, SignalPrior, chance
from factorzoo.numerics.arrays import Floats
from factorzoo.stats.alphas import MIN_MONTHS, Alphas
from factorzoo.stats.dependence import correlations
from factorzoo.stats.performance import mean_and_sd, sharpe_ratio, yearly

_ALIKE = 0.95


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
class Spanning:
    """The candidate's regression on the benchmark and on the zoo's series that help to explain it.

    `compared` series cover enough of its months; `gaps` of the chosen ones' returns count as 0.
    It is `broad` if it is a mix of more series than the usual steps take.
    """

    names: list[str]
    fit: Alphas
    compared: int
    gaps: int
    broad: bool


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
        own = series.percent[:, 0] + 0 * factors.sum(axis=1)
        twins = Identity((), series).has_returns_of(peers)
        if twins.any() and not covering(own, others[:, twins]).any():
            # A longer history of a known series is compared on the months that they share.
            shared = own + 0 * others[:, twins.argmax()]
            own = shared if np.isfinite(shared).sum() >= MIN_MONTHS else own
        rows, columns = np.isfinite(own), np.flatnonzero(covering(own, others))
        if not columns.size:
            return None
        others = others[:, columns]
        average = np.nan_to_num(others).mean(axis=1, keepdims=True)
        if len(columns) > USUAL_STEPS and correlations(own, average, MIN_MONTHS)[0] > _ALIKE:
            # Hundreds of small weights: no few series stand for it.
            chosen, names, broad = average, ["average"], True
        else:
            steps = spanning_series(own[rows], factors[rows], np.nan_to_num(others[rows]))
            chosen, broad = others[:, steps], len(steps) > USUAL_STEPS
            names = [peers.names[column] for column in columns[steps]]
        design = np.hstack([factors, np.nan_to_num(chosen)])
        fit = Alphas.of(own, design, self.standards.nw_lags, loadings=True)
        return Spanning(names, fit, len(columns), int(np.isnan(chosen[rows]).sum()), broad)

    def _measure(self, series: Returns, benchmark: Returns | None, prior: SignalPrior) -> Measure:
        factors, lags = self.factors if benchmark else None, self.standards.nw_lags
        before, after = records(series, factors, self.launch, lags)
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
