"""The report of `combine`."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from factorzoo.commands.combine.headline import changes_sentence, since_sentence
from factorzoo.commands.combine.result import CombineResult
from factorzoo.commands.combine.views import stock_section
from factorzoo.commands.common.models import loadings_view
from factorzoo.commands.common.record_views import basis, draw_record, record_view, sample_kind
from factorzoo.methods.combination import rule
from factorzoo.report import style
from factorzoo.report.page import Chart, Column, Page, Section, TableView
from factorzoo.report.references import NEWEY_WEST

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LABELS = {"combined": "Combined", "equal": "Equal weights"}
_MOST_ROWS, _MOST_BARS = 250, 20
_WEIGHT_COLUMNS = {
    "name": Column("Series"),
    "decision": Column("Decision"),
    "weight": Column("Weight", ".3f"),
    "risk_share": Column("Share of risk", ".1%"),
    "added_sharpe": Column("Sharpe added", ".3f"),
}


def report(result: CombineResult) -> Page:
    shown = _WEIGHT_COLUMNS | {"sharpe": Column("Own Sharpe"), "t": Column("t")}
    if result.weights["record_gain"].count():
        shown = _WEIGHT_COLUMNS | {"record_gain": Column("In the record", below="record_gain_se")}
    return Page(
        title="What to hold",
        sections=[
            *([_record(result)] if result.record.height else []),
            *([_changes(result)] if result.previous else []),
            _weights(result),
            *([stock_section(result)] if result.book else []),
        ],
        summary_table=TableView("top", "", result.weights, shown),
        methods=_methods(result),
        references=[NEWEY_WEST],
    )


def _record(result: CombineResult) -> Section:
    kind = f"{sample_kind(result)} and {basis(result)}"
    means, ratios = "Mean, % a month", "Sharpe ratio"
    costs = TableView(
        "costs",
        "Gross and net returns, and the cost that would leave nothing.",
        result.costs.with_columns(pl.col("strategy").replace(_LABELS)),
        {
            "strategy": Column("Portfolio"),
            "exposure": Column("Sum of weights"),
            "gross": Column("Gross", group=means),
            "cost": Column("Cost", group=means),
            "net": Column("Net", group=means),
            "gross_sharpe": Column("Gross", group=ratios),
            "net_sharpe": Column("Net", group=ratios),
            "break_even": Column("Break-even cost, %"),
        },
        "The break-even cost is a month per series, with the weights as they were. "
        f"{_what_is_charged(result)} {_record_months(result)}",
    )
    return Section(
        "The record",
        [
            "Each December the rule is fitted on the months so far, and its weights are held for "
            "the next year. Equal weights put 1/N on every series that the rule could have held.",
            Chart(
                "record",
                f"Returns {kind}, each scaled to a volatility of 10% a year.",
                partial(draw_record, result.returns, _LABELS),
                (8.0, 4.4),
            ),
            record_view(result.record, _LABELS, f"Performance {kind}."),
            costs,
            _alphas(result),
        ],
    )


def _what_is_charged(result: CombineResult) -> str:
    if result.book and result.book["netted"]:
        return "The signals' trades are netted stock by stock, and changes of weights pay too."
    return (
        "Costs are those of running each series: nothing is saved by netting trades across series, "
        "and nothing is charged for changing the weights."
    )


def _record_months(result: CombineResult) -> str:
    months = result.returns["month"].sort()
    return f"The record runs from {months[0]} to {months[-1]}."


def _alphas(result: CombineResult) -> TableView | None:
    """A panel per model, and a row per portfolio."""
    view = loadings_view(result.models.with_columns(pl.col("name").replace(_LABELS)))
    caption = f"Alphas {basis(result)}, in % a month, and loadings under each model."
    return view and replace(view, caption=caption, note=f"{view.note} {_record_months(result)}")


def _changes(result: CombineResult) -> Section:
    columns = {
        "name": Column("Series"),
        "action": Column("Change"),
        "before": Column("Before", ".4f", group="Weight"),
        "now": Column("Now", ".4f", group="Weight"),
        "change": Column("Trade", "+.4f", group="Weight"),
        **({"note": Column("Why")} if result.changes["note"].count() else {}),
    }
    view = _first_rows("changes", "Changes in weights.", result.changes, columns)
    blocks = [since_sentence(result), _since(result), changes_sentence(result), view]
    return Section("Since last time", blocks)


def _since(result: CombineResult) -> TableView | None:
    columns = {
        "name": Column("Series"),
        "weight": Column("Weight", ".3f"),
        "earned": Column("Earned, %"),
        "expected": Column("Expected, %", below="se"),
        "broken": Column("Broken"),
    }
    note = (
        "Sums over the months since, in % of capital, after each series' own costs. The earlier "
        "run expected each series' past Sharpe ratio to go on, which is usually too much. The "
        "standard deviation that luck alone gives is in brackets."
    )
    caption = "What the earlier weights have earned, the largest shortfall first."
    return _first_rows("since", caption, result.since, columns, note)


def _first_rows(
    name: str, caption: str, table: pl.DataFrame, columns: dict[str, Column], note: str = ""
) -> TableView | None:
    if table.height > _MOST_ROWS:
        note = f"{note} The first {_MOST_ROWS} rows; {name}.csv has all.".strip()
    return TableView(name, caption, table[:_MOST_ROWS], columns, note) if table.height else None


def _weights(result: CombineResult) -> Section:
    table, kept = result.weights, result.weights.filter(decision="keep")
    columns = {
        **_WEIGHT_COLUMNS,
        "added_sharpe": Column("In sample", ".3f", group="Sharpe ratio added"),
        "record_gain": Column("In the record", below="record_gain_se", group="Sharpe ratio added"),
        "sharpe": Column("Own Sharpe ratio", below="t"),
    }
    if (table["direction"] < 0).any():
        columns["direction"] = Column("Direction", "+d")
    note = (
        "A weight is the size of each leg, per unit of capital; they sum to "
        f"{table['weight'].sum():.2f}. The Sharpe ratio added is yearly: how far the portfolio's "
        "falls when the rule is refitted without the series. A series' own Sharpe ratio is yearly "
        f"and from all its months, with its t-statistic in brackets. All are {basis(result)}."
    )
    text = (
        "The rule keeps any series that seems to help, however weak the evidence, and scales the "
        "whole to the target volatility. So keep is not a test. To know how much of one backtest "
        "to believe, use vet."
    )
    if table["record_gain"].count():
        note += " What a series added in the record has its standard error in brackets."
        text += " To know whether a series helped, compare what it added with two standard errors."
    chart = Chart(
        "risk",
        "Shares of the portfolio's predicted risk, the largest first.",
        partial(_draw_risk, kept),
        (8.0, 1.0 + 0.2 * min(kept.height, _MOST_BARS)),
    )
    shown = {name: column for name, column in columns.items() if table[name].count()}
    caption = "The weights to hold, and what each series adds."
    view = _first_rows("weights", caption, table, shown, note)
    return Section(f"Weights as of {result.as_of}", [text, chart if kept.height else None, view])


def _draw_risk(kept: pl.DataFrame, figure: "Figure") -> None:
    shown, axes = kept[:_MOST_BARS], figure.subplots()
    axes.barh(range(shown.height), 100 * shown["risk_share"], color=style.BLUE)
    axes.set_yticks(range(shown.height), shown["name"].str.head(40).to_list())
    axes.set(xlabel="Share of risk, %", ylim=(shown.height - 0.4, -0.6))
    axes.grid(axis="y", visible=False)
    axes.grid(axis="x", visible=True)
    if rest := kept.height - shown.height:
        share = kept["risk_share"][_MOST_BARS:].sum()
        axes.set_title(f"The other {rest:,} series carry {share:.0%}", loc="right")


def _methods(result: CombineResult) -> str:
    settings = result.settings
    cap = f", with no weight above {settings['max_weight']:g}" if settings["max_weight"] else ""
    months, broken = settings["min_months"], ""
    if result.drops_broken:
        broken = (
            f"We drop any whose mean over the last {' or '.join(map(str, rule.BROKEN_SPANS))} "
            f"months is {rule.BROKEN_ERRORS:g} standard errors below zero. "
        )
    return (
        f"Each December we take the {'published series' if result.dated else 'series'} that are "
        f"live and have {months} months of returns, {min(rule.MIN_RECENT, months)} of them in the "
        f"last {rule.VOLATILITY_MONTHS}. {broken}"
        "We estimate Sharpe ratios on all months so far, volatilities "
        f"on the last {rule.VOLATILITY_MONTHS} and correlations on the last "
        f"{rule.CORRELATION_MONTHS}, and shrink the correlations half-way to zero. We hold, for "
        "the next year, the mean-variance portfolio without short positions at a predicted "
        f"volatility of {settings['target_volatility']:g}% a month{cap}. A held series with no "
        f"return earns 0. Returns are {basis(result)}. {_what_is_charged(result)} Standard "
        f"errors of Sharpe ratios use the delta method with the weights of {NEWEY_WEST}."
    )
