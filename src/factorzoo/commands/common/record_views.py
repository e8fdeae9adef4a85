"""An out-of-sample record in words, as a table and as a figure."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl

from factorzoo.commands.common.record import RECENT, WHOLE, Sharpe
from factorzoo.data.files.months import parse_month
from factorzoo.errors import listed
from factorzoo.report import style
from factorzoo.report.page import Column, Fact, TableView
from factorzoo.report.wording import counted, number
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.performance import drawdowns, yearly

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_YEARLY_VOLATILITY = 10


@dataclass(frozen=True)
class Standing:
    """One row of a `record` table: a strategy over a period, and its lead over its rival."""

    row: Mapping[str, Any]

    @classmethod
    def of(cls, record: pl.DataFrame, strategy: str, period: str = WHOLE) -> Self | None:
        rows = record.filter(strategy=strategy, period=period).to_dicts()
        return cls(rows[0]) if rows else None

    @property
    def sharpe(self) -> Sharpe:
        return Sharpe.in_row(self.row, "sharpe", "se")

    @property
    def lead(self) -> Sharpe:
        return Sharpe.in_row(self.row, "lead", "lead_se")

    @property
    def ahead(self) -> bool:
        """Whether it reliably made money, and more for its risk than the rival."""
        return self.sharpe.above_zero and self.lead.above_zero

    @property
    def span(self) -> str:
        return f"{self.row['start']} to {self.row['end']}"

    @property
    def too_short(self) -> str | None:
        """Why nothing can be tested, if that is so."""
        if self.row["months"] >= MIN_MONTHS:
            return None
        months = counted(self.row["months"], "month")
        return (
            f"The out-of-sample record has {months}, too few to judge: a test needs {MIN_MONTHS}."
        )

    def fact(self, label: str) -> Fact:
        error = f"standard error {self.sharpe.se:.2f}; " * math.isfinite(self.sharpe.se)
        return Fact(label, number(self.sharpe.estimate), error + self.span)


def among(dated: bool) -> str:
    return "among the series published by then" if dated else "among series chosen in hindsight"


def gain_claim(dated: bool, over: str = "") -> str:
    """What a record that passes its test shows. The best of many backtests would pass it too."""
    if dated:
        return f"That is a reliable gain{over}"
    return (
        f"That is a significant gain{over}, but with no publication dates hindsight could "
        "explain it"
    )


def with_interval(sharpe: Sharpe) -> str:
    low, high = sharpe.estimate - sharpe.margin, sharpe.estimate + sharpe.margin
    return f"{number(sharpe.estimate)} (95% interval {number(low)} to {number(high)})"


def too_good_sentence(suspects: Sequence[str], what: str, form: str = "") -> str:
    return (
        f"Do not trust this {what}: the record of {listed(suspects, 3)}{form} is beyond any real "
        "anomaly's, which points to look-ahead or an error in the data. Check it, or leave it out "
        f"with ZOO::drop={suspects[0]}."
    )


def start_advice(whole: Standing | None, settings: Mapping[str, Any], needed: int) -> Iterator[str]:
    """For one who took --start for the record's first month, and lost `needed` months to it."""
    if whole is None or not settings["start"] or settings["test_start"]:
        return
    begins = whole.row["start"]
    if parse_month(begins, "--start") - parse_month(settings["start"], "--start") < needed + 12:
        yield (
            f"No data before --start were used, so the record begins in {begins}. "
            "To set its first month and still learn from earlier data, use --test-start."
        )


def left_out_sentences(series: pl.DataFrame) -> list[str]:
    """One for each reason in the column `note`."""
    reasons = series.drop_nulls("note").group_by("note", maintain_order=True).agg("name")
    return [
        f"Left out {len(names):,} of {series.height:,} series ({note}): {listed(names, 5)}."
        for note, names in reasons.rows()
    ]


def record_view(record: pl.DataFrame, labels: Mapping[str, str], caption: str) -> TableView:
    """`labels` names the strategies, with the rival last."""
    *_, rival = labels.values()
    title = pl.col("period").replace({WHOLE: "Whole record", RECENT: "Last ten years"})
    frame = record.with_columns(
        pl.col("strategy").replace(labels), panel=pl.format("{}, {} to {}", title, "start", "end")
    )
    columns = {
        "strategy": Column("Portfolio"),
        "mean": Column("Mean, %"),
        "volatility": Column("Volatility, %"),
        "max_drawdown": Column("Max. drawdown, %", ".1f"),
        "sharpe": Column("Sharpe ratio", below="se"),
        "lead": Column("Difference", below="lead_se"),
    }
    note = (
        "Means and volatilities are monthly, and Sharpe ratios yearly. The difference is in the "
        f"Sharpe ratio, from the row {rival}. Newey-West standard errors are in brackets."
    )
    return TableView("record", caption, frame, columns, note, panel="panel")


def draw_record(months: pl.Series, strategies: Mapping[str, pl.Series], figure: "Figure") -> None:
    """Cumulative returns above drawdowns, at one volatility so that slopes compare."""
    above, below = figure.subplots(2, 1, sharex=True, height_ratios=(2, 1))
    dates = months.str.to_date("%Y-%m").to_numpy()
    for (label, earned), colour in zip(strategies.items(), (style.BLUE, style.GREY), strict=True):
        values = earned.to_numpy()
        # Rounded, or a riskless record's rounding errors would be scaled up to that volatility.
        values = values * _YEARLY_VOLATILITY / (yearly(values.std().round(12)) or np.inf)
        above.plot(dates, values.cumsum(), color=colour, label=label)
        below.plot(dates, drawdowns(values), color=colour, lw=1)
    above.set(ylabel="Sum of returns, %")
    above.legend(loc="upper left")
    below.set(ylabel="Drawdown, %")
