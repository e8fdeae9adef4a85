"""What `audit` returns."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

import polars as pl

from factorzoo.runs.result import Result

# The setting `assumed`, for trials that may hold the market.
LIKE_LONG_ONLY = "excess returns, though they move as long-only portfolios do"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AuditResult(Result):
    """A search's winner, held against luck. Sharpe ratios are yearly.

    With a benchmark they are those of the hedged returns: alpha over residual volatility. What a
    log of Sharpe ratios cannot tell is None, or an empty table.

    Attributes:
        verdict: `suspect` if the winner is too good to be true; else `real` if it beats luck at
            the significance level, and `unproven` if not.
        best: The trial with the highest t: among trials of one length, the highest Sharpe ratio.
        sharpe, p_best: Its Sharpe ratio, and its search-adjusted p-value.
        luck_sharpe: The best Sharpe ratio that a worthless search like this one gives on average.
        needed_sharpe: The one that it exceeds with the chance `significance`.
        expected_sharpe, interval: The winner's true Sharpe ratio, corrected for its selection,
            and a 90% interval. None if it is suspect.
        deflated_sharpe: The confidence that its true Sharpe ratio is above `deflation_hurdle`.
        years_needed: How many more years at the same Sharpe ratio would bring that confidence to
            1 − significance. Infinite if none would.
        p_overfit: The share of halves of the sample whose winner is below the median in the other
            half. None if there are no different trials to choose between.
        effective_trials: How many independent trials would give luck as much room.
        trials: Best first: name, sharpe, t, p_adjusted, survives, suspect, periods, mean (% a
            period), start, cluster, and the correlation with that cluster's best trial.
        clusters: cluster, best, trials, sharpe, p_adjusted, survivors, mean_correlation.
        halves: Each half's winner, its Sharpe ratio in_sample and out_of_sample, and its rank
            there, from 0 to 1.
        luck: sharpe: the best that luck gave in each bootstrap sample.
    """

    command: ClassVar[str] = "audit"

    verdict: Literal["suspect", "real", "unproven"]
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
    p_overfit: float | None = None
    effective_trials: float | None = None
    clusters: pl.DataFrame = field(default_factory=pl.DataFrame)
    halves: pl.DataFrame = field(default_factory=pl.DataFrame)
    luck: pl.DataFrame = field(default_factory=pl.DataFrame)

    @property
    def survivors(self) -> list[str]:
        """The trials that beat luck and are not suspect, best first."""
        return self.trials.filter("survives")["name"].to_list()
