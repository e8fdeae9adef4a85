"""The tables of slopes, prior variances and base rates."""

import numpy as np
import polars as pl

from factorzoo.commands.base_rate.result import BaseRateResult
from factorzoo.commands.base_rate.wording import judged_months
from factorzoo.commands.common.columns import usual
from factorzoo.report.page import Column, Sparkline, TableView

_MOST_SPARKLINES = 1_000
_NAME = {"name": Column("Variable")}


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


def slopes(result: BaseRateResult) -> TableView:
    frame = _with_history(result, result.slopes, pl.col("in_zoo"), pl.col("slope"))
    frame = frame.with_columns(t=pl.col("premium") / pl.col("premium_se"))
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
        "with its Newey-West t-statistic in brackets."
    )
    caption = "Monthly slopes in the zoo, in % a month (the paper's Table 2, with Table 1's dates)."
    return TableView("slopes", caption, frame, columns, note)


def variances(result: BaseRateResult) -> TableView:
    frame = _with_history(result, result.slopes, pl.col("in_zoo"), pl.col("variance"))
    columns = {
        **_NAME,
        "history": Column("Variance, 0 to 6", sparkline=Sparkline(0, 6)),
        "variance_mean": Column("Mean"),
        "variance_sd": Column("SD"),
    }
    caption = (
        "Each variable's monthly estimates of the prior variance, in %² (the paper's Table 3)."
    )
    settings = result.settings
    cap = f"capped at {settings['cap']:g} %²" if np.isfinite(settings["cap"]) else "with no cap"
    note = f"The estimator is {settings['estimator']}, {cap}."
    return TableView("variances", caption, frame, columns, note)


def usage(result: BaseRateResult) -> TableView:
    status = pl.when("adjusted").then(1).when("benchmark").then(-1).otherwise(0)
    adjusting = pl.col("adjusted").is_not_null()
    frame = _with_history(result, result.holdings, adjusting, status).drop_nulls("benchmark_share")
    columns = {
        **_NAME,
        "history": Column("Kept (up), discarded (down)", sparkline=Sparkline(-1, 1, bars=True)),
        "benchmark_share": Column("Benchmark", ".0%"),
        "adjusted_share": Column("Adjusted", ".0%"),
    }
    caption = (
        "The share of its months with a forecast in which each strategy held a variable "
        "(the paper's Table 7)."
    )
    return TableView("usage", caption, frame, columns, judged_months(result))


def long_run(result: BaseRateResult) -> TableView:
    shown = [0.1, 0.2, 0.3, 0.5, 1.0, result.settings["min_premium"]]
    columns = {
        "premium": Column("Premium, % a month"),
        "base_rate": Column("Base rate", ".0%"),
        "lower": Column("Lower", ".0%", group="Plausible range"),
        "upper": Column("Upper", ".0%", group="Plausible range"),
    }
    caption = "The share of variables whose true mean return is beyond a premium, of either sign."
    frame = result.long_run_curve.filter(pl.col("premium").is_in(shown))
    note = (
        "The range allows for sampling error, for which variables the zoo happens to hold, and for "
        "premia too small to see. It is not an exact confidence interval."
    )
    return TableView("long_run", caption, frame, columns, note)


def prior_summary(result: BaseRateResult) -> TableView:
    frame = result.prior_summary
    history = pl.Series([result.prior["variance"]] * frame.height, dtype=pl.List(pl.Float64))
    highest = result.prior.select(pl.col("variance").max()).item() or 1
    columns = {
        "history": Column("Over time", sparkline=Sparkline(0, highest)),
        **usual("months"),
        "mean": Column("Mean"),
        "sd": Column("SD"),
        **{name: Column(f"{name[1:]}%") for name in frame.columns if name.startswith("p")},
    }
    caption = "The forecast prior variance, in %²: moments and percentiles (the paper's Table 4)."
    return TableView(
        "prior_summary",
        caption,
        frame.with_columns(history=history),
        columns,
        "Each month's forecast uses earlier months only.",
    )


def estimators(result: BaseRateResult) -> TableView:
    columns = {
        "estimator": Column("Estimator"),
        "variance": Column("Variance, %²"),
        "uncapped": Column("Without the cap"),
        "share_capped": Column("Capped", ".1%"),
        "base_rate": Column("Base rate", ".0%"),
    }
    note = (
        "The floor of the constrained estimator biases it upwards. The Laplace estimator is fitted "
        "to all the slopes at once, without a cap, and its base rate assumes a Laplace prior "
        "(the paper's Appendix B)."
    )
    caption = "One prior variance for all the months in the zoo, by each estimator."
    noted = note if result.estimators.height > 1 else ""
    return TableView("estimators", caption, result.estimators, columns, noted)
