"""The steps that trials' returns and a log of Sharpe ratios share: judging the winner."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from factorzoo.commands.audit.result import AuditResult
from factorzoo.methods.audit.deflation import TrackRecord, deflation_hurdle
from factorzoo.methods.audit.trials import expected_sharpe
from factorzoo.methods.verdicts.plausibility import too_good
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.stats.performance import yearly

_DETAILS = {"mean": pl.Float64, "start": pl.String, "cluster": pl.Int64, "correlation": pl.Float64}


@dataclass(frozen=True)
class AuditOptions:
    """See `audit` for their meanings."""

    start: str | None
    end: str | None
    periods: int | None
    periods_per_year: float | None
    significance: float
    bootstraps: int | None
    seed: int


@dataclass(frozen=True)
class TestedSearch:
    """A search after its test. Sharpe ratios and their errors are per period.

    Attributes:
        shape: The winner's skewness and kurtosis.
        luck: The mean of the best t that luck gives, and its critical value.
        independent: How many independent trials the search is worth to its winner.
        informative: How many it is worth to a prior, which their shared luck misleads.
    """

    names: Sequence[str]
    sharpe: Floats
    se: Floats
    periods: Ints
    t: Floats
    p: Floats
    shape: tuple[float, float]
    luck: tuple[float, float]
    independent: float
    informative: float
    periods_per_year: float


def judge_winner(search: TestedSearch, significance: float, **details: object) -> AuditResult:
    """The result, but for what only one kind of input has. `details` are columns of `trials`."""
    best, per_year = int(search.t.argmax()), search.periods_per_year
    record = TrackRecord(float(search.sharpe[best]), int(search.periods[best]), *search.shape)
    hurdle = deflation_hurdle(_variance(search, record.periods), search.independent)
    trials = _trials(search, significance, details)
    top = trials.row(0, named=True)

    def a_year(sharpe: float) -> float:
        return float(yearly(sharpe, per_year))

    expected, low, high = map(
        a_year, expected_sharpe(search.sharpe, search.se, search.periods, search.informative, best)
    )
    per_t = record.sharpe / top["t"] if top["t"] else record.periods**-0.5
    return AuditResult(
        settings={"periods_per_year": per_year},
        verdict="suspect" if top["suspect"] else "real" if top["survives"] else "unproven",
        best=top["name"],
        sharpe=top["sharpe"],
        p_best=top["p_adjusted"],
        luck_sharpe=a_year(search.luck[0] * per_t),
        needed_sharpe=a_year(search.luck[1] * per_t),
        expected_sharpe=None if top["suspect"] else expected,
        interval=None if top["suspect"] else (low, high),
        deflated_sharpe=record.chance_above(hurdle),
        deflation_hurdle=a_year(hurdle),
        years_needed=max(record.periods_needed(hurdle, significance) - record.periods, 0)
        / per_year,
        trials=trials,
    )


def _variance(search: TestedSearch, periods: int) -> float:
    """Of the trials' Sharpe ratios, were all of this length; at least that of sampling alone."""
    spread = np.var(search.sharpe * np.sqrt(search.periods), ddof=1) if len(search.t) > 1 else 0.0
    return max(float(spread), 1.0) / periods


def _trials(search: TestedSearch, significance: float, details: dict[str, object]) -> pl.DataFrame:
    sharpe = yearly(search.sharpe, search.periods_per_year)
    # Costs can make a trial lose with any certainty, so only gains are suspect.
    suspect = (sharpe > 0) & too_good(sharpe, search.periods, search.periods_per_year)
    table = pl.DataFrame(
        {
            "name": search.names,
            "sharpe": sharpe,
            "t": search.t,
            "p_adjusted": search.p,
            "survives": (search.p <= significance) & (sharpe > 0) & ~suspect,
            "suspect": suspect,
            "periods": search.periods,
            **dict.fromkeys(_DETAILS),
            **details,
        }
    )
    return table.cast(pl.Schema(_DETAILS)).sort("t", descending=True, maintain_order=True)
