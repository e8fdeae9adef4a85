"""What `audit` returns."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal, TypeAlias

import polars as pl

from factorzoo.commands.common.doubts import StoredFacts, restored
from factorzoo.data.files.results import Handover
from factorzoo.runs.result import Result

Verdict: TypeAlias = Literal["suspect", "real", "unproven"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AuditResult(Result):
    """A search's winner, held against luck. Sharpe ratios are yearly, and net of known costs.

    With a benchmark they are those of the hedged returns: alpha over residual volatility. With a
    holdout, figures are of the earlier rows unless they say otherwise. What a log of Sharpe ratios
    cannot tell is None, or an empty table. `vet` and `combine` take the result as its winner.

    Attributes:
        verdict: `suspect` if the winner is too good to be true. Else `real` if it passes the
            holdout or, without one, beats luck; and `unproven` if not.
        best: The trial with the highest t, but for blends that fail where another trial passes.
            With a holdout, the finalist that did best on it.
        sharpe, p_best: Its Sharpe ratio, and its search-adjusted p-value.
        holdout_sharpe, p_holdout: Its Sharpe ratio and its p-value on the holdout.
        findable_sharpe: The true Sharpe ratio that the holdout would find four times in five.
        luck_sharpe: The best Sharpe ratio that a worthless search like this one gives on average.
        needed_sharpe: The one that it exceeds with the chance `significance`.
        expected_sharpe, interval: The winner's true Sharpe ratio, corrected for its selection, and
            a 90% interval. They come from the holdout if there is one. None if the winner is
            suspect, or a blend.
        deflated_sharpe: The confidence that its true Sharpe ratio is above `deflation_hurdle`.
        years_needed: How many more years at the same Sharpe ratio would bring that confidence to
            1 − significance. Infinite if none would.
        p_overfit: The share of halves of the sample whose winner is below the median in the other
            half. None if there are no different trials to choose between.
        skewness: That of the median trial.
        effective_trials: How many independent trials would give luck as much room.
        trials: Best first: name, sharpe, t, p_adjusted, survives, suspect, periods, mean (% a
            period), start, cluster, the correlation with that cluster's best trial, direction (−1
            if it is held in reverse), and blend (whether it fails as a blend of other trials).
        finalists: On the holdout, best first: name, sharpe_before, sharpe, t, p_adjusted,
            survives, periods, mean.
        returns: The winner, before any reversal, in % a period: month (or date), signal, gross,
            turnover (empty), cost, net.
        clusters: cluster, best, trials, sharpe, p_adjusted, survivors, mean_correlation.
        halves: Each half's winner, its Sharpe ratio in_sample and out_of_sample, and its rank
            there, from 0 to 1.
        luck: sharpe: the best that luck gave in each bootstrap sample.
        path: For a `Search`, its trials in the order of their scores, as `Search.trials` has them.
        known: What is known about the winner, for the next command.
        benchmark_known: The doubts that came with the benchmark's factors.
        assumptions: What the verdict assumes of returns that may still hold the risk-free rate.
    """

    command: ClassVar[str] = "audit"

    verdict: Verdict
    best: str
    sharpe: float
    p_best: float
    luck_sharpe: float
    needed_sharpe: float
    expected_sharpe: float | None
    interval: tuple[float, float] | None
    deflated_sharpe: float
    deflation_hurdle: float
    years_needed: float
    trials: pl.DataFrame
    holdout_sharpe: float | None = None
    p_holdout: float | None = None
    findable_sharpe: float | None = None
    skewness: float | None = None
    p_overfit: float | None = None
    effective_trials: float | None = None
    finalists: pl.DataFrame = field(default_factory=pl.DataFrame)
    returns: pl.DataFrame = field(default_factory=pl.DataFrame)
    clusters: pl.DataFrame = field(default_factory=pl.DataFrame)
    halves: pl.DataFrame = field(default_factory=pl.DataFrame)
    luck: pl.DataFrame = field(default_factory=pl.DataFrame)
    path: pl.DataFrame = field(default_factory=pl.DataFrame)
    known: StoredFacts = field(default_factory=dict)
    benchmark_known: StoredFacts = field(default_factory=dict)
    assumptions: tuple[str, ...] = ()

    @property
    def survivors(self) -> list[str]:
        """The trials that beat luck, or with a holdout those that pass it. None is suspect."""
        tested = self.trials if self.p_holdout is None else self.finalists
        return tested.filter("survives")["name"].to_list()

    def handover(self) -> Handover | None:
        return Handover("returns", restored(self.known)) if self.returns.height else None
