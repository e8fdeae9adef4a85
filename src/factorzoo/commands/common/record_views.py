"""A backtest's record in words, as a table and as a figure."""

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from factorzoo.commands.common.columns import usual
from factorzoo.commands.common.costs import cost_basis
from factorzoo.commands.common.doubts import doubt_sentences, restored
from factorzoo.commands.common.record import RECENT, WHOLE, BacktestResult, RecordRow
from factorzoo.data.files.months import parse_month
from factorzoo.errors import listed
from factorzoo.methods.backtest.record import LEVEL, RECENT_MONTHS, Sharpe
from factorzoo.report import style
from factorzoo.report.page import Column, Fact, TableView
from factorzoo.report.wording import counted, number, percent
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.corrections import critical_t
from factorzoo.stats.performance import drawdowns, yearly

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BEFORE_COSTS = "before costs"
_YEARLY_VOLATILITY = 10


def basis(result: BacktestResult) -> str:
    """Which costs the net returns have paid. A cost of 0 for every series is none."""
    if result.mean_cost == 0 and "paid" not in result.cost_kinds:
        return BEFORE_COSTS
    return cost_basis(result.cost_kinds)


def cost_used(result: BacktestResult) -> str:
    """The same, with the size of the costs."""
    if not result.mean_cost:
        return basis(result)
    size = f"{percent(result.mean_cost)} a month per series"
    if result.settings["cost"] is None:
        return f"{basis(result)} ({size} on average)"
    return f"{basis(result)} of {size}"


def sample_kind(result: BacktestResult) -> str:
    return "out of sample" if result.out_of_sample else "among series chosen in hindsight"


def opening(result: BacktestResult, row: RecordRow, cost: str | None = None) -> str:
    """The start of a finding: which months, what they had no part in, and the cost used."""
    when = f"In the last ten years ({row.span})"
    if row.months < RECENT_MONTHS:
        when = f"From {row.span}"
    return f"{when}, {sample_kind(result)} and {cost or cost_used(result)}"


def gain_words(result: BacktestResult) -> str:
    """What to call a record that passes its test. The best of many backtests would pass it too."""
    if result.out_of_sample:
        return "a reliable gain"
    return "a significant gain that hindsight could explain"


def with_interval(sharpe: Sharpe) -> str:
    low, high = sharpe.estimate - sharpe.margin, sharpe.estimate + sharpe.margin
    return f"{number(sharpe.estimate)} (95% interval {number(low)} to {number(high)})"


def too_short_sentence(row: RecordRow) -> str:
    months = counted(row.months, "month")
    return f"The record has {months}, too few to judge: a test needs {MIN_MONTHS}."


def inherited_doubts(result: BacktestResult) -> Iterator[str]:
    """What is known of the series that could overturn the record, the gravest first."""
    yield from doubts_of_data(result)
    yield from doubts_of_choice(result)


def doubts_of_data(result: BacktestResult) -> Iterator[str]:
    """Why the returns themselves may be wrong."""
    if result.suspects:
        yield (
            f"This leaves out {listed(result.suspects, 3)} as suspect: a record beyond any real "
            "anomaly's points to look-ahead or an error, which other series may share."
        )
    yield from doubt_sentences(restored(result.known))


def doubts_of_choice(result: BacktestResult) -> Iterator[str]:
    """How the record allows for the way that its series were chosen."""
    known = restored(result.known)
    if result.possible_picks > 1:
        tried = max((facts.tried for facts in known.values()), default=1)
        picked = "The way to trade was picked from several"
        if tried > 1:
            picked = f"The series were picked from {tried:,} trials"
        yield (
            f"{picked} with these months in view, so a gain needs "
            f"{critical_t(LEVEL / result.possible_picks):.1f} standard errors here, not 2."
        )
    chosen = {
        name: facts.chosen_until
        for name, facts in known.items()
        if facts.chosen_until and name not in result.hindsight
    }
    if chosen:
        yield (
            f"The months up to {max(chosen.values())} were used to choose {listed(chosen, 3)}, so "
            f"the record does not hold {'them' if len(chosen) > 1 else 'it'} until then."
        )


def hindsight_benchmark(result: BacktestResult) -> str:
    """The start of a sentence about a benchmark that was chosen in hindsight."""
    return (
        f"The benchmark was chosen in hindsight ({listed(result.hindsight, 3)}, on months up to "
        f"{max(result.hindsight.values())})"
    )


def sharpe_fact(label: str, row: RecordRow, remark: str = "") -> Fact:
    error = f"standard error {row.sharpe.se:.2f}" if math.isfinite(row.sharpe.se) else ""
    detail = "; ".join(filter(None, [error, row.span, remark]))
    return Fact(label, number(row.sharpe.estimate), detail)


def whole_label(result: BacktestResult) -> str:
    return "Sharpe ratio, out of sample" if result.out_of_sample else "Sharpe ratio, backtest"


def start_advice(result: BacktestResult, whole: RecordRow | None) -> Iterator[str]:
    """For one who took --start for the record's first month, and lost the first years to it."""
    settings = result.settings
    if whole is None or not settings["start"] or settings["test_start"]:
        return
    lost = parse_month(whole.start, "--start") - parse_month(settings["start"], "--start")
    if lost < settings["min_months"] + 12:
        yield (
            "No data before the start (--start) were used, so the record begins in "
            f"{whole.start}. "
            "To set its first month and still learn from earlier data, use --test-start."
        )


def reversed_sentences(series: pl.DataFrame) -> Iterator[str]:
    if names := listed(series.filter(direction=-1)["name"], 5):
        yield f"Held in reverse, with the long and the short leg swapped: {names}."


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
        **usual("mean", "volatility"),
        "max_drawdown": Column("Max. drawdown, %", ".1f"),
        "sharpe": Column("Sharpe ratio", below="se"),
        "lead": Column("Difference", below="lead_se"),
    }
    note = (
        "Means and volatilities are monthly, and Sharpe ratios yearly. The difference is in the "
        f"Sharpe ratio, from the row {rival}. Newey-West standard errors are in brackets."
    )
    return TableView("record", caption, frame, columns, note, panel="panel")


def draw_record(returns: pl.DataFrame, labels: Mapping[str, str], figure: "Figure") -> None:
    """Cumulative net returns above drawdowns, at one volatility so that slopes compare."""
    above, below = figure.subplots(2, 1, sharex=True, height_ratios=(2, 1))
    for (strategy, label), colour in zip(labels.items(), (style.BLUE, style.GREY), strict=True):
        own = returns.filter(strategy=strategy)
        dates, values = own["month"].str.to_date("%Y-%m").to_numpy(), own["net"].to_numpy()
        # Rounded, or a riskless record's rounding errors would be scaled up to that volatility.
        values = values * _YEARLY_VOLATILITY / (yearly(values.std().round(12)) or np.inf)
        above.plot(dates, values.cumsum(), color=colour, label=label)
        below.plot(dates, drawdowns(values), color=colour, lw=1)
    above.set(ylabel="Sum of returns, %")
    above.legend(loc="upper left")
    below.set(ylabel="Drawdown, %")
