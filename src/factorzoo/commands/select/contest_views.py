"""The part of `select`'s report that compares models."""

import polars as pl

from factorzoo.commands.common.models import alphas_view, loadings_view
from factorzoo.commands.select.contest import INTERVAL_DRAWS, SELECTED
from factorzoo.commands.select.result import SelectResult
from factorzoo.errors import listed
from factorzoo.report.page import Column, Section, TableView

LEVEL = 0.05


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
    samples = f"In sample: {months}. Out of sample: {later}."
    blocks = [
        verdict_on_models(result) or None,
        "The better model is the one whose factors reach the higher Sharpe ratio, whatever the "
        "test assets. Only the weights of a named model are out of sample: its authors chose its "
        "factors knowing many of these months. The selected model's factors are chosen afresh too.",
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
    squared = "Squared Sharpe ratio, in sample"
    return TableView(
        "comparison",
        "Sharpe ratios of each model's tangency portfolio, before costs.",
        result.comparison,
        {
            "model": Column("Model"),
            "factors": Column("Factors"),
            "squared_sharpe": Column("Estimate", ".3f", group=squared),
            "unbiased": Column("Bias-adjusted", ".3f", group=squared),
            "test_sharpe": Column("Sharpe ratio", below="test_se", group="Out of sample"),
        },
        "Squared Sharpe ratios are monthly, and the selected model's is hindsight. Out of sample, "
        "weights are refitted each December; Sharpe ratios are yearly, with Newey-West standard "
        f"errors in brackets. {samples}",
    )


def _differences(result: SelectResult, samples: str) -> TableView:
    squared, settings = "Squared Sharpe ratio, in sample", result.settings
    return TableView(
        "differences",
        "Differences between models.",
        result.differences.with_columns(pair=pl.format("{} − {}", "model", "other")),
        {
            "pair": Column("Models"),
            "difference": Column("Difference", ".3f", group=squared),
            "low": Column("2.5%", ".3f", group=squared),
            "high": Column("97.5%", ".3f", group=squared),
            "test_difference": Column("Sharpe ratio", below="test_se", group="Out of sample"),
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
    labels = list(enumerate(result.comparison["model"]))
    cells = [
        pl.col(part).filter(priced_by=label).first().alias(f"{part}_{place}")
        for place, label in labels
        for part in (top, under)
    ]
    columns = {
        f"{top}_{place}": Column(
            label, below=f"{under}_{place}", below_format=spec, group="Priced by"
        )
        for place, label in labels
    }
    return rows.group_by(keys, maintain_order=True).agg(cells), columns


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
