"""What the results of all backtests share: some fields, and the tables of a record."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from factorzoo.commands.common.doubts import StoredFacts
from factorzoo.data.files.months import format_month, format_months
from factorzoo.data.known import CostKind
from factorzoo.errors import listed
from factorzoo.methods.backtest.record import RECENT_MONTHS, Record, Sharpe
from factorzoo.numerics.arrays import Ints
from factorzoo.runs.result import LeftOut, Result
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.performance import drawdowns, performance

WHOLE, RECENT = "whole record", "last ten years"
_SCHEMA = {
    **dict.fromkeys(("period", "strategy", "start", "end"), pl.String),
    "months": pl.Int64,
    **dict.fromkeys(
        ("mean", "volatility", "max_drawdown", "sharpe", "se", "lead", "lead_se"), pl.Float64
    ),
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BacktestResult(Result):
    """What a record rests on.

    Attributes:
        dated: Whether series were held only once they were published.
        live: Whether each is an audit's winner, held only after the months that chose it.
        known: The doubts that earlier commands had about the series that were held.
        hindsight: The benchmark's factors that were chosen in hindsight, each with the last month
            that was used to choose it.
        cost_kinds: The kinds of cost of the series that were held. None stands for unknown.
        mean_cost: The mean of the costs that were taken off them, in % a month per series.
        possible_picks: In how many ways the series could have been picked from the search that
            they came from. A gain must be more than the luckiest of so many would show.
        suspects: The series that were left out because this run found them too good to be true.
    """

    dated: bool
    live: bool
    known: StoredFacts
    hindsight: Mapping[str, str]
    cost_kinds: tuple[CostKind | None, ...]
    mean_cost: float | None
    possible_picks: int
    suspects: tuple[str, ...]

    @property
    def holds_a_suspect(self) -> bool:
        """Then no gain counts. Only a run that an earlier version saved can."""
        return any(facts.get("suspect") for facts in self.known.values())

    @property
    def out_of_sample(self) -> bool:
        """Whether the record's months played no part in the choice of its series."""
        return (self.dated or self.live) and self.possible_picks == 1


def returns_table(months: Ints, records: Mapping[str, Record]) -> pl.DataFrame:
    """A row per strategy and month of its record."""
    return pl.concat(
        pl.DataFrame(
            {
                "month": format_months(months[record.rows]),
                "strategy": pl.Series([strategy] * len(record.rows), dtype=pl.String),
                "gross": record.gross[record.rows],
                "net": record.net[record.rows],
            }
        )
        for strategy, record in records.items()
    )


def record_table(months: Ints, records: Mapping[str, Record]) -> pl.DataFrame:
    """A row per period and strategy, after costs. `lead` is over the last strategy."""
    *_, rival = records.values()
    periods = {WHOLE: rival.rows} if rival.rows.size else {}
    if len(rival.rows) > RECENT_MONTHS:
        periods[RECENT] = rival.rows[-RECENT_MONTHS:]
    table = []
    for period, rows in periods.items():
        span = format_month(months[rows[0]]), format_month(months[rows[-1]])
        for strategy, record in records.items():
            net, moments = record.net[rows], performance(record.net[rows])
            lead = (np.nan, np.nan) if record is rival else Sharpe.of(net, rival.net[rows])
            figures = moments.mean, moments.sd, float(drawdowns(net).min()), *Sharpe.of(net), *lead
            table.append((period, strategy, *span, len(net), *figures))
    return pl.DataFrame(table, _SCHEMA, orient="row").fill_nan(None)


@dataclass(frozen=True)
class RecordRow:
    """One row of the table `record`: a strategy over a period, and its lead over its rival."""

    start: str
    end: str
    months: int
    volatility: float
    sharpe: Sharpe
    lead: Sharpe

    @classmethod
    def of(cls, record: pl.DataFrame, strategy: str, period: str = WHOLE) -> Self | None:
        found = record.filter(strategy=strategy, period=period).to_dicts()
        if not found:
            return None
        row: dict[str, Any] = {k: np.nan if cell is None else cell for k, cell in found[0].items()}
        sharpe, lead = Sharpe(row["sharpe"], row["se"]), Sharpe(row["lead"], row["lead_se"])
        return cls(row["start"], row["end"], row["months"], row["volatility"], sharpe, lead)

    @property
    def span(self) -> str:
        return f"{self.start} to {self.end}"

    @property
    def testable(self) -> bool:
        return self.months >= MIN_MONTHS

    def ahead(self, tried: int) -> bool:
        """Whether it reliably made money, and more for its risk than the rival."""
        return self.sharpe.above_zero(tried) and self.lead.above_zero(tried)


def series_left_out(names: Iterable[str], reasons: Iterable[str | None]) -> list[LeftOut]:
    """A row for each reason, with the names that have it."""
    named: dict[str, list[str]] = {}
    for name, reason in zip(names, reasons, strict=True):
        if reason:
            named.setdefault(reason, []).append(name)
    return [("series", len(own), f"{reason}: {listed(own)}") for reason, own in named.items()]
