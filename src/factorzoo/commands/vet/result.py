"""What `vet` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from factorzoo.commands.common.doubts import StoredFacts, restored
from factorzoo.commands.vet.questions import Verdict
from factorzoo.data.files.results import Handover
from factorzoo.runs.result import Result


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class VetResult(Result):
    """A referee's report on one signal. Returns are in % a month, the way that it is held.

    Tables that need the candidate's returns are empty for a quoted mean and t-statistic. A
    `suspect` signal has no forecast and no probability: those attributes are None.

    Attributes:
        name: The candidate's name.
        verdict: The first that applies of `suspect`, `broken`, `unproven`, `too costly` and
            `not new`; else `tradable`. None in an early run that gave none.
        answers: question, answer (`yes`, `no`, `not shown`, `untested` or `partly tested`),
            reason.
        p_tradable: The probability that from now on, and after any known cost, its true alpha
            (without a benchmark, its mean) exceeds the hurdle.
        hurdle: That hurdle.
        cost: Its trading cost, if known.
        break_even: The cost that would use up its expected alpha (or mean).
        base_rate: The same probability for a published signal not yet seen, before costs.
        expected_alpha: Its expected true alpha from now on, before costs; None with no benchmark.
        alpha_interval: A 90% interval for that.
        expected_return: Its expected true mean from now on, before costs.
        sd: Its standard deviation.
        interval: A 90% interval for it.
        predictive_interval: A 90% interval for the mean that the next ten years will show.
        zoo: The zoo that the prior came from.
        shipped_prior: Whether that prior is the one that comes with the package.
        p_search: Its search-adjusted p-value, given `trials` or from an audit.
        member: The zoo's series that is the candidate, if any is.
        backtest_end: The last month of its backtest, if known. Later months are live.
        cheaper: For a stock-level signal, the option for a way of trading it that nets a
            significant return, such as `--hold 6`.
        next_month: If the zoo is a run of `base_rate`, Bayes' rule under that run's own prior (the
            paper's equation 3): month, the mean and sd of the true return in it, the probability
            that this is beyond ±threshold, its base_rate, and whether the prior's variance is only
            an upper_bound.
        known: What is known about the candidate, by its name, for the next command.
        benchmark_known: The doubts that came with the benchmark's factors.
        assumptions: What the verdict assumes of returns that were not declared total or excess.
        without_extremes: verdict, mean, t, months and volatility without extreme stock returns.
        p_spanned: The scan's stage-1 probability that the whole benchmark spans the candidate.
        in_sample: The mean, t, months and volatility that the forecast starts from.
        after_publication: The same for its live months, if it has any.
        model: kept (the share of a shrunk in-sample mean that lasts), kept_low, kept_high,
            spread (per unit of volatility), forerunners, tried, genuine_share (of those
            tried), and p_noise (the probability that the candidate is pure noise).
        notes: Warnings about this run.
        sensitivity: prior, expected_return, min_premium, p_tradable.
        forerunners: The anomalies behind the prior, in sample and after publication.
        alphas: benchmark, factors, alpha, t, r2 (adjusted), months, nw_lags, p_spanned.
        models: name, model, term, estimate, t, r2, months: the same alphas, with loadings.
        spanning: term, estimate, t, months: against the zoo's series that help to explain it.
        hurdles: method, t (needed), passed.
        percentiles: measure, candidate, zoo_median, percentile.
        neighbours: name, correlation, alpha, t, r2, months.
        subsamples: period, start, end, months, mean, t, alpha, alpha_t, alpha_months.
        returns: month, signal, gross, cost, net. The next command takes the result as this series.
        cumulative: month, ret, cumulative, hedged (running sums).
    """

    command = "vet"

    name: str
    zoo: str
    base_rate: float | None
    p_tradable: float | None
    expected_return: float | None
    sd: float | None
    interval: tuple[float, float] | None
    predictive_interval: tuple[float, float] | None
    p_spanned: float | None
    in_sample: Mapping[str, float]
    after_publication: Mapping[str, float] | None
    model: Mapping[str, float]
    notes: tuple[str, ...]
    sensitivity: pl.DataFrame
    forerunners: pl.DataFrame
    alphas: pl.DataFrame
    hurdles: pl.DataFrame
    percentiles: pl.DataFrame
    neighbours: pl.DataFrame
    subsamples: pl.DataFrame
    cumulative: pl.DataFrame
    verdict: Verdict | None
    answers: pl.DataFrame
    hurdle: float
    cost: float | None
    known: StoredFacts
    shipped_prior: bool
    p_search: float | None
    without_extremes: Mapping[str, Any] | None
    break_even: float | None
    expected_alpha: float | None
    alpha_interval: tuple[float, float] | None
    models: pl.DataFrame
    spanning: pl.DataFrame
    member: str | None
    backtest_end: str | None
    cheaper: str | None
    next_month: Mapping[str, Any] | None
    benchmark_known: StoredFacts
    assumptions: tuple[str, ...]
    returns: pl.DataFrame

    def handover(self) -> Handover | None:
        return Handover("returns", restored(self.known)) if self.returns.height else None
