"""The report's tables. Each function returns a view, or None if the result has no rows for it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.base_rate.result import BaseRateResult
from factorzoo.methods.baserate.regressions import CONTROLS
from factorzoo.report.page import Column, Sparkline, TableView

_MOST_SPARKLINES = 1_000
_NAME = {"name": Column("Variable")}
_NET = {
    "gross": Column("Gross, %"),
    "net": Column("Net, %"),
    "sd": Column("SD, %"),
    "skewness": Column("Skewness"),
    "kurtosis": Column("Kurtosis"),
    "sharpe": Column("Sharpe"),
}
_NET_NOTE = (
    "Means and standard deviations are in % a month. All but the gross mean are net of costs. "
    "Sharpe ratios are annualised, and a normal distribution has a kurtosis of 3."
)
_GROSS_NOTE = (
    "Returns are in % a month, with Newey-West t-statistics in brackets. Sharpe ratios are "
    "annualised. The break-even cost is per month traded."
)


def _view(
    name: str,
    caption: str,
    frame: pl.DataFrame,
    columns: Mapping[str, Column],
    note: str = "",
    **layout: str,
) -> TableView | None:
    return TableView(name, caption, frame, columns, note, **layout) if frame.height else None


def judged_months(result: BaseRateResult) -> str:
    """A sentence for the notes of tables that cover only the months in which strategies exist."""
    traded = result.strategies.drop_nulls("gross")
    adjusted = traded.filter(strategy="adjusted")
    months = (adjusted if adjusted.height else traded)["month"]
    return f"The strategies run from {months[0]} to {months[-1]}." if len(months) else ""


def _with_history(
    result: BaseRateResult, cells: pl.DataFrame, used: pl.Expr, value: pl.Expr
) -> pl.DataFrame:
    """The variables, each with a list of its `used` values over the same months; gaps are null."""
    names = result.variables["name"].head(_MOST_SPARKLINES)
    row = pl.col("name").cast(pl.Enum(names), strict=False).to_physical()
    month = pl.col("month").rle_id()  # The cells are in order of month.
    drawn = (
        cells.lazy()
        .select("month", row, value=value, used=used)
        .filter("used", pl.col("name").is_not_null())
    )
    rows, months, values = drawn.select("name", month, "value").collect().get_columns()
    grid = np.full((len(names), months.n_unique() or 1), np.nan)
    grid[rows.to_numpy(), months.to_numpy()] = values.to_numpy()
    lists = pl.Series(grid.ravel(), nan_to_null=True).reshape(grid.shape).arr.to_list()
    rest = result.variables.height - len(names)
    return result.variables.with_columns(history=lists.extend_constant(None, rest).fill_null([]))


def slopes(result: BaseRateResult) -> TableView | None:
    frame = _with_history(result, result.slopes, pl.col("in_zoo"), pl.col("slope"))
    frame = frame.with_columns(t=pl.col("premium") / pl.col("premium_se"))
    errors = "" if result.is_from_0_1 else "Newey-West "
    columns = {
        **_NAME,
        "published": Column("Published"),
        "history": Column("Slope, −3 to 3", sparkline=Sparkline(-3, 3, bars=True)),
        "slope_mean": Column("Mean"),
        "slope_sd": Column("SD"),
        "premium": Column("Premium", below="t"),
    }
    note = (
        f"The premium is the mean return: {result.settings['scale']:g} × direction × mean slope, "
        f"with its {errors}t-statistic in brackets."
    )
    return _view("slopes", "Monthly slopes in the zoo, in % a month.", frame, columns, note)


def variances(result: BaseRateResult) -> TableView | None:
    frame = _with_history(result, result.slopes, pl.col("in_zoo"), pl.col("variance"))
    columns = {
        **_NAME,
        "history": Column("Variance, 0 to 6", sparkline=Sparkline(0, 6)),
        "variance_mean": Column("Mean"),
        "variance_sd": Column("SD"),
    }
    caption = "Each variable's monthly estimates of the prior variance, in %²."
    settings = result.settings
    note = f"The estimator is {settings['estimator']}, capped at {settings['cap']:g} %²."
    return _view("variances", caption, frame, columns, note)


def usage(result: BaseRateResult) -> TableView | None:
    status = pl.when("adjusted").then(1).when("benchmark").then(-1).otherwise(0)
    adjusting = pl.col("adjusted").is_not_null()
    frame = _with_history(result, result.holdings, adjusting, status).drop_nulls("benchmark_share")
    columns = {
        **_NAME,
        "history": Column("Kept (up), discarded (down)", sparkline=Sparkline(-1, 1, bars=True)),
        "benchmark_share": Column("Benchmark", ".0%"),
        "adjusted_share": Column("Adjusted", ".0%"),
    }
    caption = "The share of its months with a forecast in which each strategy held a variable."
    return _view("usage", caption, frame, columns, judged_months(result))


def long_run(result: BaseRateResult) -> TableView | None:
    shown = [0.1, 0.2, 0.3, 0.5, 1.0, result.settings["min_premium"]]
    limits = "95% interval" if result.is_from_0_1 else "Plausible range"
    columns = {
        "premium": Column("Premium, % a month"),
        "base_rate": Column("Base rate", ".0%"),
        "lower": Column("Lower", ".0%", group=limits),
        "upper": Column("Upper", ".0%", group=limits),
    }
    caption = "The share of variables whose true mean return is beyond a premium, of either sign."
    frame = result.long_run_curve.filter(pl.col("premium").is_in(shown))
    note = (
        "The range allows for sampling error, for which variables the zoo happens to hold, and for "
        "premia too small to see. It is not an exact confidence interval."
    )
    return _view("long_run", caption, frame, columns, "" if result.is_from_0_1 else note)


def prior_summary(result: BaseRateResult) -> TableView | None:
    frame = result.prior_summary
    history = pl.Series([result.prior["variance"]] * frame.height, dtype=pl.List(pl.Float64))
    highest = result.prior.select(pl.col("variance").max()).item() or 1
    columns = {
        "history": Column("Over time", sparkline=Sparkline(0, highest)),
        "months": Column("Months"),
        "mean": Column("Mean"),
        "sd": Column("SD"),
        **{name: Column(f"{name[1:]}%") for name in frame.columns if name.startswith("p")},
    }
    caption = "The forecast prior variance, in %²: moments and percentiles."
    return _view(
        "prior_summary",
        caption,
        frame.with_columns(history=history),
        columns,
        "Each month's forecast uses earlier months only.",
    )


def estimators(result: BaseRateResult) -> TableView | None:
    columns = {
        "estimator": Column("Estimator"),
        "variance": Column("Variance, %²"),
        "uncapped": Column("Without the cap"),
        "share_capped": Column("Capped", ".1%"),
        "base_rate": Column("Base rate", ".0%"),
    }
    note = (
        "The floor of the constrained estimator biases it upwards. The Laplace estimator is fitted "
        "to all the slopes at once, without a cap, and its base rate assumes a Laplace prior."
    )
    caption = "One prior variance for all the months in the zoo."
    noted = note if result.estimators.height > 1 else ""
    return _view("estimators", caption, result.estimators, columns, noted)


def next_month(result: BaseRateResult) -> TableView | None:
    columns = {
        **_NAME,
        "direction": Column("Direction", "+d"),
        "forecast": Column("Forecast, %"),
        "adjusted_forecast": Column("Adjusted, %"),
        "adjusted": Column("Hold"),
        "weight": Column("Weight", ".1%"),
    }
    caption = f"Variables whose forecast for {result.outlook['month']} clears the threshold."
    note = "The benchmark holds all of these. The table next_month has the other forecasts too."
    return _view("next_month", caption, result.next_month.filter("benchmark"), columns, note)


def performance(result: BaseRateResult) -> TableView | None:
    title = pl.format("Threshold of {}% a month", pl.col("threshold").round(4))
    frame = result.performance.with_columns(title=title)
    caption, columns, note = "The threshold is also the cost of a month's trading.", _NET, _NET_NOTE
    if not result.is_from_0_1:
        caption, note = f"A month's trading costs {result.cost:g}%.", _GROSS_NOTE
        columns = {
            "gross": Column("Mean", below="gross_t", group="Gross"),
            "gross_sharpe": Column("Sharpe", group="Gross"),
            "break_even": Column("Break-even"),
            **(_net_columns() if result.cost else {}),
            "skewness": Column("Skew"),
            "kurtosis": Column("Kurtosis", ".1f"),
            "traded": Column("Traded", ".0%"),
        }
        note += " Traded is the share of months with a holding; held is their mean number."
    columns = {"strategy": Column("Strategy"), **columns, "held": Column("Held", ".1f")}
    note += " The constant prior is the whole sample's mean, so it looks ahead."
    note += f" {judged_months(result)}"
    caption = f"What the strategies earned. {caption}"
    return _view("performance", caption, frame, columns, note, panel="title")


def _net_columns() -> dict[str, Column]:
    return {"net": Column("Mean", group="Net"), "sharpe": Column("Sharpe", group="Net")}


def sharpe_test(result: BaseRateResult) -> TableView | None:
    frame = result.sharpe_test.with_columns(t=pl.col("difference") / pl.col("se"))
    columns = {
        "returns": Column("Returns"),
        "difference": Column("Difference", below="t"),
        "p_value": Column("p-value", ".3f"),
        "months": Column("Months"),
        "nw_lags": Column("Lags"),
    }
    caption = "The adjusted strategy's annualised Sharpe ratio less the benchmark's."
    note = "The Newey-West t-statistic is in brackets."
    if not result.is_from_0_1:
        frame = frame.filter(returns="gross")
        note += " Net returns are not compared here, since they reward merely trading less."
    return _view("sharpe_test", caption, frame, columns, f"{note} {judged_months(result)}")


def robustness(result: BaseRateResult) -> TableView | None:
    columns, note = {**_NET, "benchmark_sharpe": Column("Benchmark Sharpe")}, _NET_NOTE
    if not result.is_from_0_1:
        columns = {
            "gross": Column("Mean", below="gross_t", group="Adjusted"),
            "gross_sharpe": Column("Sharpe", group="Adjusted"),
            "break_even": Column("Break-even", group="Adjusted"),
            "benchmark_gross": Column("Mean", group="Benchmark"),
            "benchmark_gross_sharpe": Column("Sharpe", group="Benchmark"),
        }
        note = f"All is before costs. {_GROSS_NOTE}"
    columns = {"variant": Column("Variant"), "months": Column("Months"), **columns}
    caption = "The adjusted strategy, with one choice changed at a time."
    return _view(
        "robustness", caption, result.robustness, columns, f"{note} {judged_months(result)}"
    )


def selection_tests(result: BaseRateResult) -> TableView | None:
    columns = {
        "model": Column("Model"),
        "difference": Column("Difference"),
        "estimate": Column("Estimate", below="t"),
        "p_value": Column("p-value", ".3f"),
    }
    caption = "Differences between coefficients of the regressions on holdings, in % a month."
    note = "In brackets are t-statistics, clustered by variable."
    return _view("selection_tests", caption, result.selection_tests, columns, note)


def series_summary(name: str, caption: str, frame: pl.DataFrame) -> TableView | None:
    labels = {"name": "Series", "mean": "Mean", "sd": "SD", "sharpe": "Sharpe"}
    labels |= {"start": "First month", "months": "Months"}
    columns = {column: Column(label) for column, label in labels.items() if column in frame}
    note = "Sharpe ratios are annualised." if "sharpe" in frame else ""
    return _view(name, caption, frame, columns, note)


def regressions(name: str, caption: str, long: pl.DataFrame, note: str) -> TableView | None:
    """A column per model, as journals print them."""
    if not long.height:
        return None
    terms = sorted(long["term"].unique(maintain_order=True), key=lambda term: term in CONTROLS)
    footer = {"adjusted_r2": ("Adjusted R²", ".1%"), "observations": ("Observations", ",.0f")}
    if long["nw_lags"].count():
        footer["nw_lags"] = ("Newey-West lags", ".0f")
    labels, formats = zip(*footer.values(), strict=True)
    cells: dict[str, list[Any]] = {
        "term": [*terms, *labels],
        "format": [*(_decimals(long.filter(term=term)) for term in terms), *formats],
    }
    columns = {"term": Column("Term")}
    for model in long.partition_by("model", maintain_order=True):
        label = model["model"][0]
        estimate, t = (dict(model.select("term", part).rows()) for part in ("estimate", "t"))
        cells[label] = [*map(estimate.get, terms), *(model[field][0] for field in footer)]
        cells[f"{label} t"] = [*map(t.get, terms), *[None] * len(footer)]
        columns[label] = _model_column(label)
    schema = {name: pl.String if name in ("term", "format") else pl.Float64 for name in cells}
    note = f"{note} In brackets are t-statistics."
    return _view(name, caption, pl.DataFrame(cells, schema), columns, note, row_format="format")


def _model_column(model: str) -> Column:
    if model.isdecimal():
        return Column(f"({model})", below=f"{model} t")
    strategy, _, factors = model.partition(", ")
    return Column("Alpha" if factors else "Mean", below=f"{model} t", group=strategy.capitalize())


def _decimals(rows: pl.DataFrame) -> str:
    """Small coefficients get the decimals that they need."""
    size = rows.select(pl.max_horizontal(pl.col("estimate").abs(), "se").max()).item() or 1
    return f".{min(max(2, 1 - math.floor(math.log10(size))), 6)}f"
