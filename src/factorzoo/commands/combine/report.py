"""The report of `combine`."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from factorzoo.commands.combine import headline as finding
from factorzoo.commands.combine.result import CombineResult
from factorzoo.commands.common.models import loadings_view
from factorzoo.commands.common.record_views import draw_record, record_view
from factorzoo.methods.combination import rule as rule
from factorzoo.report import style
from factorzoo.report.page import Chart, Column, Page, Section, TableView
from factorzoo.report.references import NEWEY_WEST

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LABELS = {"combined": "Combined", "equal": "Equal weights"}
_MOST_ROWS, _MOST_BARS = 250, 20
_HOLDING = {
    "name": Column("Series"),
    "decision": Column("Decision"),
    "weight": Column("Weight", ".3f"),
    "risk_share": Column("Share of risk", ".1%"),
    "added_sharpe": Column("Sharpe added", ".3f"),
}


def report(result: CombineResult) -> Page:
    shown = _HOLDING | {"sharpe": Column("Own Sharpe"), "t": Column("t")}
    if result.weights["record_gain"].count():
        shown = _HOLDING | {"record_gain": Column("In the record", below="record_gain_se")}
    return Page(
        title="What to hold",
        finding=finding.finding(result),
        facts=finding.facts(result),
        caveats=list(finding.caveats(result)),
        sections=[
            *([_record(result)] if result.record.height else []),
            *([_changes(result)] if result.previous else []),
            _weights(result),
        ],
        summary_table=TableView("top", "", result.weights, shown),
        methods=_methods(result),
        references=[NEWEY_WEST],
    )


def _record(result: CombineResult) -> Section:
    basis = finding.basis(result)
    earned = {label: result.returns.filter(strategy=name) for name, label in _LABELS.items()}
    lines = {label: own["net"] for label, own in earned.items()}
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
        "The break-even cost is a month per series, with the weights as they were. Costs are those "
        "of running each series: nothing is saved by netting trades across series, and nothing is "
        f"charged for changing the weights. {_record_months(result)}",
    )
    return Section(
        "The record",
        [
            "Each December the rule is fitted on the months so far, and its weights are held for "
            "the next year. Equal weights put 1/N on every series that the rule could have held.",
            Chart(
                "record",
                f"Out-of-sample returns {basis}, each scaled to a volatility of 10% a year.",
                partial(draw_record, earned["Combined"]["month"], lines),
                (8.0, 4.4),
            ),
            record_view(result.record, _LABELS, f"Out-of-sample performance, {basis}."),
            costs,
            _alphas(result),
        ],
    )


def _record_months(result: CombineResult) -> str:
    months = result.returns["month"].sort()
    return f"The record runs from {months[0]} to {months[-1]}."


def _alphas(result: CombineResult) -> TableView | None:
    """A panel per model, and a row per portfolio."""
    view = loadings_view(result.models.with_columns(pl.col("name").replace(_LABELS)))
    caption = f"Alphas {finding.basis(result)}, in % a month, and loadings under each model."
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
    rest = f"The largest {_MOST_ROWS}; changes.csv has all." * (result.changes.height > _MOST_ROWS)
    view = TableView("changes", "Changes in weights.", result.changes[:_MOST_ROWS], columns, rest)
    blocks = [finding.changes_sentence(result), view if result.changes.height else None]
    return Section("What has changed", blocks)


def _weights(result: CombineResult) -> Section:
    table, kept = result.weights, result.weights.filter(decision="keep")
    rewalked = table["record_gain"].count() > 0
    columns = {
        **_HOLDING,
        "added_sharpe": Column("In sample", ".3f", group="Sharpe ratio added"),
        "record_gain": Column("In the record", below="record_gain_se", group="Sharpe ratio added"),
        "sharpe": Column("Own Sharpe ratio", below="t"),
    }
    note = (
        "A weight is the size of each leg, per unit of capital; they sum to "
        f"{table['weight'].sum():.2f}. The Sharpe ratio added is yearly: "
        "how far the portfolio's falls when the rule is refitted without the series"
        + ", with a standard error in brackets for the record"
        * rewalked
        + ". A series' own Sharpe ratio is yearly and from all its months, with its t-statistic "
        f"in brackets. All are {finding.basis(result)}."
        + f" The first {_MOST_ROWS} rows; weights.csv has all."
        * (table.height > _MOST_ROWS)
    )
    chart = Chart(
        "risk",
        "Shares of the portfolio's predicted risk, the largest first.",
        partial(_draw_risk, kept),
        (8.0, 1.0 + 0.2 * min(kept.height, _MOST_BARS)),
    )
    return Section(
        f"Weights as of {result.as_of}",
        [
            "The rule keeps any series that seems to help, however weak the evidence, and sizes it "
            "to match. So keep is not a test. "
            + "For that, compare what a series added in the record with two standard errors. "
            * rewalked
            + "To know how much of one backtest to believe, use vet.",
            chart if kept.height else None,
            TableView(
                "weights",
                "The weights to hold, and what each series adds.",
                table[:_MOST_ROWS],
                {name: column for name, column in columns.items() if table[name].count()},
                note,
            ),
        ],
    )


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
    return (
        f"Each December we take the {'published ' * result.dated}series that are live and have "
        f"{rule.MIN_HISTORY} months of returns, {rule.MIN_RECENT} of them in the last "
        f"{rule.VOLATILITY_MONTHS}. We estimate Sharpe ratios on all months so far, volatilities "
        f"on the last {rule.VOLATILITY_MONTHS} and correlations on the last "
        f"{rule.CORRELATION_MONTHS}, and shrink the correlations half-way to zero. We hold, for "
        "the next year, the mean-variance portfolio without short positions at a predicted "
        f"volatility of {settings['target_volatility']:g}% a month{cap}. A held series with no "
        f"return earns 0. Returns are {finding.basis(result)}. Standard errors of Sharpe ratios "
        f"use the delta method with the weights of {NEWEY_WEST}."
    )
