"""The tables of a `Contest` as reports show them. Each takes a `remark` for the end of its note."""

from dataclasses import replace

import polars as pl

from factorzoo.commands.common.columns import usual
from factorzoo.report.estimates import side_by_side
from factorzoo.report.page import Column, TableView

IN_SAMPLE = "Squared Sharpe ratio, in sample"


def backtest_column(comparison: pl.DataFrame, name: str, label: str) -> dict[str, Column]:
    """A column of the backtest's figures, unless there were no months for one."""
    if not comparison["test_start"].count():
        return {}
    return {name: Column(label, below="test_se", group="Backtest Sharpe ratio")}


def samples(comparison: pl.DataFrame) -> str:
    """The months in sample, and what a reader must know of the backtest."""
    first = comparison.row(0, named=True)
    if not first["test_start"]:
        return _months(comparison)
    return (
        f"In sample: {first['start']} to {first['end']}. The backtest, from {first['test_start']} "
        f"to {first['test_end']}, refits the weights each December and pays any known costs. Its "
        "Sharpe ratios are yearly, with Newey-West standard errors in brackets."
    )


def comparison_view(comparison: pl.DataFrame, remark: str) -> TableView:
    return TableView(
        "comparison",
        "Sharpe ratios of each model's tangency portfolio.",
        comparison,
        {
            **usual("model"),
            "factors": Column("Factors"),
            "squared_sharpe": Column("Estimate", ".3f", group=IN_SAMPLE),
            "unbiased": Column("Bias-adjusted", ".3f", group=IN_SAMPLE),
            **backtest_column(comparison, "test_sharpe", "Estimate"),
        },
        f"Squared Sharpe ratios are monthly. {remark} {samples(comparison)}",
    )


def spanning_view(
    name: str, spanning: pl.DataFrame, comparison: pl.DataFrame, remark: str
) -> TableView | None:
    rows = spanning.drop_nulls("grs")
    if not rows.height:
        return None
    frame, columns = _by_model(comparison, rows, ["model"], "grs", "p", ".3f")
    return TableView(
        name,
        "GRS tests of each model's factors under the other models.",
        frame,
        {**usual("model"), **columns},
        "p-values are in brackets: a small one means that the column's model does not span the "
        f"row's. Factors that both have are left out. {remark} {_months(comparison)}",
    )


def factor_alphas_view(
    alphas: pl.DataFrame, comparison: pl.DataFrame, remark: str
) -> TableView | None:
    rows = alphas.drop_nulls("alpha")
    if not rows.height:
        return None
    frame, columns = _by_model(comparison, rows, ["model", "factor"], "alpha", "t", ".2f")
    return TableView(
        "factor_alphas",
        "Alphas of each model's factors under the other models, in % a month.",
        frame,
        {"factor": Column("Factor"), **columns},
        "Newey-West t-statistics are in brackets. A dash marks a factor that the column's "
        f"model has too. {remark} {_months(comparison)}",
        panel="model",
    )


def _months(comparison: pl.DataFrame) -> str:
    return f"Months: {comparison['start'][0]} to {comparison['end'][0]}."


def _by_model(
    comparison: pl.DataFrame, rows: pl.DataFrame, keys: list[str], top: str, under: str, spec: str
) -> tuple[pl.DataFrame, dict[str, Column]]:
    """A column for each model that does the pricing, in the models' order."""
    order = {label: place for place, label in enumerate(comparison["model"])}
    by_model = rows.sort(pl.col("priced_by").replace_strict(order), maintain_order=True)
    frame, columns = side_by_side(by_model, keys, "priced_by", value=top, below=under)
    frame = rows.select(keys).unique(maintain_order=True).join(frame, keys, maintain_order="left")
    grouped = {k: replace(c, below_format=spec, group="Priced by") for k, c in columns.items()}
    return frame, grouped
