"""The part of `select`'s report that compares models."""

from dataclasses import replace

import polars as pl

from factorzoo.commands.common.models import alphas_view, loadings_view
from factorzoo.commands.select.contest import INTERVAL_DRAWS, SELECTED
from factorzoo.commands.select.result import SelectResult
from factorzoo.errors import listed
from factorzoo.methods.backtest.record import LEVEL
from factorzoo.report.estimates import side_by_side
from factorzoo.report.page import Column, Section, TableView

_IN_SAMPLE, _BACKTEST = "Squared Sharpe ratio, in sample", "Backtest"


def verdict_on_models(result: SelectResult) -> str:
    """Which of the fixed models has the highest squared Sharpe ratio, and how surely."""
    fixed = result.comparison.drop_nulls("unbiased").sort("unbiased", descending=True)
    if fixed.height < 2:
        return ""
    best, *others = fixed["model"]
    close = [name for name in others if not _is_ahead(result, best, name)]
    surely = f"though it cannot be told from {listed(close)}" if close else "and reliably so"
    return f"Of the given models, {best} has the highest Sharpe ratio in sample, {surely}."


def _is_ahead(result: SelectResult, best: str, other: str) -> bool:
    """By the GRS test where `best` has all the other's factors, and else by the interval."""
    pricing, pairs = result.pricing, result.differences
    if not pricing.filter(model=other, priced_by=best)["factors"].item():
        return pricing.filter(pl.col("p") < LEVEL, model=best, priced_by=other).height > 0
    above = pairs.filter(pl.col("low") > 0, model=best, other=other)
    return above.height + pairs.filter(pl.col("high") < 0, model=other, other=best).height > 0


def contest_sections(result: SelectResult) -> list[Section]:
    if not result.comparison.height:
        return []
    first = result.comparison.row(0, named=True)
    months = f"{first['start']} to {first['end']}"
    later = f"{first['test_start']} to {first['test_end']}" if first["test_start"] else "no months"
    samples = f"In sample: {months}. Backtest: {later}."
    blocks = [
        verdict_on_models(result) or None,
        "The better model is the one whose factors reach the higher Sharpe ratio, whatever the "
        "test assets. The backtest refits only the weights of a named model, whose authors chose "
        "its factors knowing many of these months. It chooses the selected model's factors afresh.",
        _comparison(result, samples),
        _differences(result, samples),
        *(v for v in (_pricing(result, months), _factor_alphas(result, months)) if v.frame.height),
    ]
    picks = [alphas_view(result.models), loadings_view(result.models)]
    return [
        Section("Which model is better?", blocks),
        *([Section("The picks under each model", picks)] if result.models.height else []),
    ]


def _comparison(result: SelectResult, samples: str) -> TableView:
    return TableView(
        "comparison",
        "Sharpe ratios of each model's tangency portfolio.",
        result.comparison,
        {
            "model": Column("Model"),
            "factors": Column("Factors"),
            "squared_sharpe": Column("Estimate", ".3f", group=_IN_SAMPLE),
            "unbiased": Column("Bias-adjusted", ".3f", group=_IN_SAMPLE),
            "test_sharpe": Column("Sharpe ratio", below="test_se", group=_BACKTEST),
        },
        "Squared Sharpe ratios are monthly and before costs, and the selected model's is "
        "hindsight. The backtest refits the weights each December and pays any known costs; its "
        "Sharpe ratios are yearly, with Newey-West standard errors in brackets. A model that was "
        f"picked with those months in view has none. {samples}",
    )


def _differences(result: SelectResult, samples: str) -> TableView:
    settings = result.settings
    return TableView(
        "differences",
        "Differences between models.",
        result.differences.with_columns(pair=pl.format("{} − {}", "model", "other")),
        {
            "pair": Column("Models"),
            "difference": Column("Difference", ".3f", group=_IN_SAMPLE),
            "low": Column("2.5%", ".3f", group=_IN_SAMPLE),
            "high": Column("97.5%", ".3f", group=_IN_SAMPLE),
            "test_difference": Column("Sharpe ratio", below="test_se", group=_BACKTEST),
        },
        "Squared Sharpe ratios are monthly and bias-adjusted. Their intervals come from "
        f"{max(settings['bootstraps'], INTERVAL_DRAWS):,} bootstrap samples in blocks of "
        f"{settings['block_months']} months; where one model contains the other, the GRS test is "
        "sharper. Sharpe ratios are yearly, with Newey-West standard errors in brackets. "
        f"{samples}",
    )


def _by_model(
    result: SelectResult, rows: pl.DataFrame, keys: list[str], top: str, under: str, spec: str
) -> tuple[pl.DataFrame, dict[str, Column]]:
    """A column for each model that does the pricing."""
    order = {label: place for place, label in enumerate(result.comparison["model"])}
    by_model = rows.sort(pl.col("priced_by").replace_strict(order), maintain_order=True)
    frame, columns = side_by_side(by_model, keys, "priced_by", value=top, below=under)
    frame = rows.select(keys).unique(maintain_order=True).join(frame, keys, maintain_order="left")
    grouped = {k: replace(c, below_format=spec, group="Priced by") for k, c in columns.items()}
    return frame, grouped


def _pricing(result: SelectResult, months: str) -> TableView:
    frame, columns = _by_model(
        result, result.pricing.drop_nulls("grs"), ["model"], "grs", "p", ".3f"
    )
    return TableView(
        "pricing",
        "GRS tests of each model's factors under the other models.",
        frame,
        {"model": Column("Model"), **columns},
        "p-values are in brackets: a small one means that the column's model does not span the "
        "row's. Factors that both have are left out. The selected factors were chosen for their "
        f"alphas, so they get no p-value. Months: {months}.",
    )


def _factor_alphas(result: SelectResult, months: str) -> TableView:
    rows = result.factor_alphas.drop_nulls("alpha").filter(pl.col("model") != SELECTED)
    frame, columns = _by_model(result, rows, ["model", "factor"], "alpha", "t", ".2f")
    return TableView(
        "factor_alphas",
        "Alphas of each model's factors under the other models, in % a month.",
        frame,
        {"factor": Column("Factor"), **columns},
        "Newey-West t-statistics are in brackets. A dash marks a factor that the column's "
        f"model has too. Months: {months}.",
        panel="model",
    )
