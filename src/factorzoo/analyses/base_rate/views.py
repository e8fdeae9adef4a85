"""The report's tables. Each function returns a view, or None if the result has no rows for it."""

import math
from collections.abc import Mapping

import polars as pl

from factorzoo.analyses.base_rate.regression_tables import CONTROLS
from factorzoo.analyses.base_rate.result import BaseRateResult
from factorzoo.report.page import Column, Sparkline, TableView

_STARS = "Standard errors in brackets; *, ** and *** mark 10%, 5% and 1%."
_NAME = {"name": Column("Variable")}
_PERFORMANCE = {
    "gross": Column("Gross, %"),
    "net": Column("Net, %"),
    "sd": Column("Sd, %"),
    "skewness": Column("Skewness"),
    "kurtosis": Column("Kurtosis"),
    "sharpe": Column("Sharpe"),
}
_NET_NOTE = (
    "Means and standard deviations are in % a month. All but the gross mean are net of costs. "
    "Sharpe ratios are annualised, and a normal distribution has a kurtosis of 3."
)


def _view(
    name: str, caption: str, frame: pl.DataFrame, columns: Mapping[str, Column], note: str = ""
) -> TableView | None:
    return TableView(name, caption, frame, columns, note) if frame.height else None


def _with_history(result: BaseRateResult, cells: pl.DataFrame, value: pl.Expr) -> pl.DataFrame:
    """The variables, each with a list of its values over the same months; gaps are null."""
    months = cells.select(pl.col("month").unique().sort())
    grid = result.variables.select("name").join(months, how="cross", maintain_order="left_right")
    known = cells.select("name", "month", history=value.cast(pl.Float64))
    filled = grid.join(known, on=["name", "month"], how="left", maintain_order="left")
    lists = filled.group_by("name").agg("history")
    return result.variables.join(lists, on="name", maintain_order="left")


def slopes(result: BaseRateResult) -> TableView | None:
    frame = _with_history(result, result.slopes.filter("in_zoo"), pl.col("slope"))
    columns = {
        **_NAME,
        "published": Column("Published"),
        "history": Column("Slope, −3 to 3", sparkline=Sparkline(-3, 3, bars=True)),
        "slope_mean": Column("Mean"),
        "slope_sd": Column("Sd"),
        "premium": Column("Premium"),
        "premium_se": Column("Its se"),
    }
    note = (
        f"The premium is the mean return: {result.settings['scale']:g} × direction × mean slope. "
        "Bars point up for a positive slope."
    )
    return _view("slopes", "Monthly slopes in the zoo, in % a month.", frame, columns, note)


def variances(result: BaseRateResult) -> TableView | None:
    frame = _with_history(result, result.slopes.filter("in_zoo"), pl.col("variance"))
    columns = {
        **_NAME,
        "history": Column("Variance, 0 to 6", sparkline=Sparkline(0, 6)),
        "variance_mean": Column("Mean"),
        "variance_sd": Column("Sd"),
    }
    caption = "Each variable's monthly estimates of the prior variance, in %²."
    return _view("variances", caption, frame, columns)


def usage(result: BaseRateResult) -> TableView | None:
    status = pl.when("adjusted").then(1).when("benchmark").then(-1).otherwise(0)
    adjusting = result.holdings.filter(pl.col("adjusted").is_not_null())
    frame = _with_history(result, adjusting, status).drop_nulls("benchmark_share")
    columns = {
        **_NAME,
        "history": Column("Kept (up), discarded (down)", sparkline=Sparkline(-1, 1, bars=True)),
        "benchmark_share": Column("Benchmark", ".0%"),
        "adjusted_share": Column("Adjusted", ".0%"),
    }
    caption = "The share of its months with a forecast in which each strategy held a variable."
    return _view("usage", caption, frame, columns, "Every bar is a month in the benchmark.")


def prior_summary(result: BaseRateResult) -> TableView | None:
    frame = result.prior_summary
    history = pl.Series([result.prior["variance"]] * frame.height, dtype=pl.List(pl.Float64))
    highest = result.prior.select(pl.col("variance").max()).item() or 1
    columns = {
        "history": Column("Over time", sparkline=Sparkline(0, highest)),
        "months": Column("Months"),
        "mean": Column("Mean"),
        "sd": Column("Sd"),
        **{name: Column(f"{name[1:]}%") for name in frame.columns if name.startswith("p")},
    }
    caption = "The forecast prior variance, in %²: moments and percentiles."
    return _view("prior_summary", caption, frame.with_columns(history=history), columns)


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
    columns = {
        "threshold": Column("Threshold, %"),
        "strategy": Column("Strategy"),
        **_PERFORMANCE,
        "held": Column("Held", ".1f"),
    }
    note = f"{_NET_NOTE} The constant prior is the whole sample's mean, so it looks ahead."
    caption = "What the strategies earned. The threshold is also the cost of a month's trading."
    return _view("performance", caption, result.performance, columns, note)


def sharpe_test(result: BaseRateResult) -> TableView | None:
    columns = {
        "returns": Column("Returns"),
        "difference": Column("Difference"),
        "se": Column("Se"),
        "p_value": Column("p", ".3f"),
        "months": Column("Months"),
        "nw_lags": Column("Newey-West lags"),
    }
    caption = "The adjusted strategy's annualised Sharpe ratio less the benchmark's."
    return _view("sharpe_test", caption, result.sharpe_test, columns)


def robustness(result: BaseRateResult) -> TableView | None:
    columns = {
        "variant": Column("Variant"),
        "months": Column("Months"),
        **_PERFORMANCE,
        "benchmark_sharpe": Column("Benchmark's Sharpe"),
    }
    caption = "The adjusted strategy, with one choice changed at a time."
    return _view("robustness", caption, result.robustness, columns, _NET_NOTE)


def selection_tests(result: BaseRateResult) -> TableView | None:
    columns = {
        "model": Column("Model"),
        "difference": Column("Difference"),
        "estimate": Column("% a month"),
        "se": Column("Se"),
        "p_value": Column("p", ".3f"),
    }
    caption = "Differences between coefficients of those models."
    return _view("selection_tests", caption, result.selection_tests, columns)


def series_summary(name: str, caption: str, frame: pl.DataFrame) -> TableView | None:
    labels = {"name": "Series", "mean": "Mean", "sd": "Sd", "sharpe": "Sharpe"}
    labels |= {"start": "From", "months": "Months"}
    columns = {column: Column(label) for column, label in labels.items() if column in frame}
    return _view(name, caption, frame, columns)


def regressions(name: str, caption: str, long: pl.DataFrame, note: str) -> TableView | None:
    """A column per model, as journals print them."""
    models = long.partition_by("model", maintain_order=True)
    terms = long["term"].unique(maintain_order=True).to_list()
    terms.sort(key=lambda term: term in CONTROLS)
    footer = {"adjusted_r2": Column("Adjusted R²", ".1%"), "observations": Column("Observations")}
    if long["nw_lags"].count():
        footer["nw_lags"] = Column("Newey-West lags")
    cells = {"term": [text for term in terms for text in (term, "")]}
    cells["term"] += [column.label for column in footer.values()]
    columns = {"term": Column("")}
    for model in models:
        label = model["model"][0]
        shown = {row["term"]: _coefficient(row) for row in model.iter_rows(named=True)}
        cells[label] = [text for term in terms for text in shown.get(term, ("", ""))]
        cells[label] += [column.show(model[field][0]) for field, column in footer.items()]
        columns[label] = Column(f"({label})" if label.isdecimal() else label.capitalize())
    frame = pl.DataFrame(cells)
    return _view(name, caption, frame, columns, f"{note} {_STARS}") if models else None


def _coefficient(row: Mapping[str, float | None]) -> tuple[str, str]:
    """The estimate with its stars, and its error. Small ones get the decimals that they need."""
    estimate, se, p_value = row["estimate"], row["se"], row["p_value"]
    if estimate is None or se is None or p_value is None:
        return Column("").show(estimate), ""
    decimals = min(max(2, -math.floor(math.log10(max(abs(estimate), se)))), 6)
    show = Column("", f".{decimals}f").show
    stars = "*" * sum(p_value < level for level in (0.1, 0.05, 0.01))
    return f"{show(estimate)}{stars}", f"({show(se)})"
