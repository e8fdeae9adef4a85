"""The tables of regressions, with a column per model as journals print them."""

import math
from dataclasses import replace

import polars as pl

from factorzoo.commands.base_rate.result import BaseRateResult
from factorzoo.commands.base_rate.wording import judged_months, net_of
from factorzoo.commands.common.columns import usual
from factorzoo.methods.baserate.terms import CONTROLS
from factorzoo.report.estimates import side_by_side
from factorzoo.report.page import Column, TableView
from factorzoo.stats.alphas import MIN_MONTHS

_CONTROLS_NOTE = (
    "Forecast noise (%²) and size of forecast (%) are in the units of slopes. A dash marks a "
    "term that is not in the model, or that the sample cannot identify."
)
# The rows under the coefficients: each one's column in the result, label and format.
_FOOTER = (
    ("adjusted_r2", "Adjusted R²", ".1%"),
    ("observations", "Observations", ",.0f"),
    ("nw_lags", "Newey-West lags", ".0f"),
)


def selection(result: BaseRateResult) -> TableView:
    caption = (
        "A variable's return, in % a month, on whether a strategy held it (the paper's Table 8)."
    )
    note = (
        f"Models 5 and 6 use the whole sample's mean prior, so they look ahead. {_CONTROLS_NOTE} "
        "Errors are clustered by variable, which ignores that variables move together in a "
        f"month. {judged_months(result)}"
    )
    return _models("selection", caption, result.selection, note)


def selection_tests(result: BaseRateResult) -> TableView:
    columns = {
        **usual("model"),
        "difference": Column("Difference"),
        "estimate": Column("Estimate", below="t"),
        "p_value": Column("p-value", ".3f"),
    }
    caption = "Differences between coefficients of the regressions on holdings, in % a month."
    note = "In brackets are t-statistics, clustered by variable."
    return TableView("selection_tests", caption, result.selection_tests, columns, note)


def new_variables(result: BaseRateResult) -> TableView:
    caption = (
        "A new variable's return over its first ten years in the zoo, in % a year, on whether a "
        "strategy held it in the first month (the paper's Table 11)."
    )
    note = (
        f"A variable needs {MIN_MONTHS} of those months. {_CONTROLS_NOTE} Errors are Newey-West, "
        "in order of publication."
    )
    return _models("new_variables", caption, result.new_variables, note)


def factor_summary(result: BaseRateResult) -> TableView:
    caption = "The benchmark factors, in % a month (the paper's Table 10, panel a)."
    columns = usual("name", "mean") | {"sd": Column("SD, %")} | usual("sharpe")
    columns |= {"start": Column("First month"), **usual("months")}
    note = "Sharpe ratios are annualised."
    return TableView("factor_summary", caption, result.factor_summary, columns, note)


def alphas(result: BaseRateResult) -> TableView:
    caption = (
        f"Returns {net_of(result)}, in % a month, on a constant and any benchmark factors (the "
        "paper's Table 10, panel b)."
    )
    note = f"{judged_months(result)} Errors are Newey-West."
    return _models("alphas", caption, result.alphas, note)


def macro_summary(result: BaseRateResult) -> TableView:
    caption = "The macroeconomic series, in their own units (the paper's Table 5)."
    columns = usual("name") | {"mean": Column("Mean"), "sd": Column("SD")}
    columns |= {"start": Column("First month"), **usual("months")}
    return TableView("macro_summary", caption, result.macro_summary, columns)


def macro(result: BaseRateResult) -> TableView:
    caption = (
        "The prior variance, in %², on its own lags and any macroeconomic series (the paper's "
        "Table 6)."
    )
    return _models("macro_regressions", caption, result.macro_regressions, "Errors are Newey-West.")


def _models(name: str, caption: str, long: pl.DataFrame, note: str) -> TableView:
    decimals = {term: _decimals(rows) for (term,), rows in long.group_by("term")}
    format = pl.col("term").replace_strict(decimals, return_dtype=pl.String)
    parts = [long.select("model", "term", "estimate", "t", format=format)]
    for column, label, spec in _FOOTER:
        rows = long.unique("model", maintain_order=True).drop_nulls(column)
        value = pl.col(column).cast(pl.Float64)
        parts.append(rows.select("model", term=pl.lit(label), estimate=value, format=pl.lit(spec)))
    frame, models = side_by_side(pl.concat(parts, how="diagonal"), ["term", "format"], "model")
    # The controls go last among the coefficients, above the footer.
    last = [*CONTROLS, *(label for _, label, _ in _FOOTER)]
    frame = frame.sort(pl.col("term").is_in(last), maintain_order=True)
    columns = {"term": Column("Term")} | {key: _heading(model) for key, model in models.items()}
    note = f"{note} In brackets are t-statistics."
    return TableView(name, caption, frame, columns, note, row_format="format")


def _heading(model: Column) -> Column:
    if model.label.isdecimal():
        return replace(model, label=f"({model.label})")
    strategy, _, factors = model.label.partition(", ")
    return replace(model, label="Alpha" if factors else "Mean", group=strategy.capitalize())


def _decimals(rows: pl.DataFrame) -> str:
    """Small coefficients get the decimals that they need."""
    size = rows.select(pl.max_horizontal(pl.col("estimate").abs(), "se").max()).item() or 1
    return f".{min(max(2, 1 - math.floor(math.log10(size))), 6)}f"
