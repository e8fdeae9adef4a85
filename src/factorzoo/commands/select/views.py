"""The part of `select`'s report that compares models."""

import polars as pl

from factorzoo.commands.common import contest_views as views
from factorzoo.commands.common.models import alphas_view, loadings_view
from factorzoo.commands.select.contest import INTERVAL_DRAWS, SELECTED
from factorzoo.commands.select.result import SelectResult
from factorzoo.errors import listed
from factorzoo.report.page import Column, Section, TableView


def verdict_on_models(result: SelectResult) -> str:
    """Which of the fixed models has the highest squared Sharpe ratio, and how surely."""
    fixed = result.comparison.drop_nulls("unbiased").sort("unbiased", descending=True)
    if fixed.height < 2:
        return ""
    best, *others = fixed["model"]
    won = result.differences.filter(better=best)
    close = [name for name in others if name not in (*won["model"], *won["other"])]
    surely = f"though it cannot be told from {listed(close)}" if close else "and reliably so"
    return f"Of the given models, {best} has the highest Sharpe ratio in sample, {surely}."


def contest_sections(result: SelectResult) -> list[Section]:
    models = result.comparison
    if not models.height:
        return []
    hindsight = (
        "In sample, figures are before costs, and the selected model's are hindsight. A model that "
        "was picked with the backtest's months in view has no backtest."
    )
    chosen = "The selected factors were chosen for their alphas, so they get no p-value."
    named_alphas = result.factor_alphas.filter(pl.col("model") != SELECTED)
    blocks = [
        verdict_on_models(result) or None,
        "The better model is the one whose factors reach the higher Sharpe ratio, whatever the "
        "test assets. The backtest refits only the weights of a named model, whose authors chose "
        "its factors knowing many of these months. It chooses the selected model's factors afresh.",
        views.comparison_view(models, hindsight),
        _differences(result),
        views.spanning_view("pricing", result.pricing, models, chosen),
        views.factor_alphas_view(named_alphas, models, "Returns are before costs."),
    ]
    picks = [alphas_view(result.models), loadings_view(result.models)]
    return [
        Section("Which model is better?", blocks),
        *([Section("The picks under each model", picks)] if result.models.height else []),
    ]


def _differences(result: SelectResult) -> TableView:
    settings = result.settings
    return TableView(
        "differences",
        "Differences between models.",
        result.differences.with_columns(pair=pl.format("{} − {}", "model", "other")),
        {
            "pair": Column("Models"),
            "difference": Column("Difference", ".3f", group=views.IN_SAMPLE),
            "low": Column("2.5%", ".3f", group=views.IN_SAMPLE),
            "high": Column("97.5%", ".3f", group=views.IN_SAMPLE),
            "better": Column("Better"),
            **views.backtest_column(result.comparison, "test_difference", "Difference"),
        },
        "Squared Sharpe ratios are monthly and bias-adjusted. Their intervals come from "
        f"{max(settings['bootstraps'], INTERVAL_DRAWS):,} bootstrap samples in blocks of "
        f"{settings['block_months']} months. The better model is named by a test that allows for "
        f"nesting and for the number of pairs. {views.samples(result.comparison)}",
    )
