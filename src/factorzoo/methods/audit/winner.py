"""Test all the trials of a search against luck, and say what to make of its winner."""

from dataclasses import dataclass

import numpy as np

from factorzoo.methods.audit.deflation import TrackRecord, deflation_hurdle, expected_best
from factorzoo.methods.audit.trials import TrialRecords, expected_sharpe, median_skewness
from factorzoo.methods.verdicts.plausibility import too_good
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats import special
from factorzoo.stats.corrections import adjusted
from factorzoo.stats.dependence import effective_count
from factorzoo.stats.performance import yearly
from factorzoo.stats.stepdown import StepDown

# So many trials tell how alike all of them are, which saves a copy of them all.
_TRIALS_TO_JUDGE_LIKENESS = 500


@dataclass(frozen=True)
class TestedSearch:
    """Each trial's Sharpe ratio and its error, per period, with its t and its adjusted p-value.

    Attributes:
        luck_t, needed_t: The mean of the best t that luck gives, and its critical value.
        independent: How many independent trials the search is worth to its winner.
        informative: How many it is worth to a prior, which the trials' shared luck misleads.
        skewness: That of the median trial.
    """

    sharpe: Floats
    se: Floats
    periods: Ints
    t: Floats
    p: Floats
    luck_t: float
    needed_t: float
    independent: float
    informative: float
    skewness: float = 0.0

    @classmethod
    def of_returns(
        cls, records: TrialRecords, test: StepDown, independent: float, significance: float
    ) -> "TestedSearch":
        some = np.argsort(test.t)[:: max(len(test.t) // _TRIALS_TO_JUDGE_LIKENESS, 1)]
        return cls(
            sharpe=records.sharpe,
            se=records.se,
            periods=records.periods[records.usable],
            t=test.t,
            p=test.p,
            luck_t=max(test.luck.mean(), 0),
            needed_t=test.critical(significance),
            independent=independent,
            informative=effective_count(records.hedged[:, some] - records.mean[some]),
            skewness=median_skewness(records.hedged),
        )

    @classmethod
    def of_log(
        cls, sharpe: Floats, periods: int, tried: int, significance: float
    ) -> "TestedSearch":
        """Holm's rule holds whatever the trials' correlation, which a log does not show."""
        t, count = sharpe * np.sqrt(periods), len(sharpe)
        # Independent trials' t-statistics have a variance of 1 or more. Less shows shared luck.
        correlation = max(1 - t.var() - 2 * np.sqrt(2 / count), 0.0) if np.ptp(t) else 1.0
        return cls(
            sharpe=sharpe,
            se=np.full(count, periods**-0.5),
            periods=np.full(count, periods),
            t=t,
            p=adjusted(special.stdtr(periods - 1, -t), "holm", unseen=tried - count),
            luck_t=expected_best(tried),
            needed_t=-special.stdtrit(periods - 1, significance / tried),
            independent=tried,
            informative=float(count / (1 + (count - 1) * correlation)),
        )


@dataclass(frozen=True)
class Winner:
    """The figures of one trial, in years. `AuditResult` has them under the same names."""

    sharpe: float
    p_best: float
    luck_sharpe: float
    needed_sharpe: float
    expected_sharpe: float | None
    interval: tuple[float, float] | None
    deflated_sharpe: float
    deflation_hurdle: float
    years_needed: float


def judge_winner(
    search: TestedSearch,
    best: int,
    shape: tuple[float, float],
    periods_per_year: float,
    significance: float,
) -> Winner:
    """`best` is the winner's place among the trials, and `shape` its skewness and kurtosis."""

    def a_year(sharpe: float) -> float:
        return float(yearly(sharpe, periods_per_year))

    record = TrackRecord(float(search.sharpe[best]), int(search.periods[best]), *shape)
    hurdle = deflation_hurdle(_sharpe_variance(search, record.periods), search.independent)
    expected, low, high = expected_sharpe(
        search.sharpe, search.se, search.periods, search.informative, best, search.skewness
    )
    sharpe_per_t = record.sharpe / search.t[best] if search.t[best] else record.periods**-0.5
    more_periods = max(record.periods_needed(hurdle, significance) - record.periods, 0)
    return Winner(
        sharpe=a_year(record.sharpe),
        p_best=float(search.p[best]),
        luck_sharpe=a_year(search.luck_t * sharpe_per_t),
        needed_sharpe=a_year(search.needed_t * sharpe_per_t),
        expected_sharpe=a_year(expected),
        interval=(a_year(low), a_year(high)),
        deflated_sharpe=record.chance_above(hurdle),
        deflation_hurdle=a_year(hurdle),
        years_needed=more_periods / periods_per_year,
    )


def gains_too_good(sharpe: Floats, periods: Ints, periods_per_year: float) -> Bools:
    """From Sharpe ratios per period. Costs can make a loss certain, so only gains are suspect."""
    return (sharpe > 0) & too_good(yearly(sharpe, periods_per_year), periods, periods_per_year)


def _sharpe_variance(search: TestedSearch, periods: int) -> float:
    """Of the trials' Sharpe ratios, were all of this length; at least that of sampling alone."""
    spread = np.var(search.sharpe * np.sqrt(search.periods), ddof=1) if len(search.t) > 1 else 0.0
    return max(float(spread), 1.0) / periods
