"""The tables of what the strategies hold and earn."""

import math

import polars as pl

from factorzoo.commands.base_rate.result import BaseRateResult
from factorzoo.commands.base_rate.wording import before_costs, judged_months, net_of
from factorzoo.commands.common.columns import usual
from factorzoo.options.table import DEFAULTS
from factorzoo.report.estimates import side_by_side
from factorzoo.report.page import Column, TableView

_GROSS_NOTE = (
    "Returns are in % a month, with Newey-West t-statistics in brackets. Sharpe ratios are "
    "annualised. The break-even cost is per month traded."
)
_THRESHOLD = pl.format("Threshold of {}% a month", pl.col("threshold").round(4))
_MOMENTS = {
    "gross": "Gross mean",
    "net": "Net mean",
    "sd": "Net standard deviation",
    "skewness": "Net skewness",
    "kurtosis": "Net kurtosis",
    "sharpe": "Net Sharpe ratio",
}
# The paper's tables that are net of the threshold: each one's name here, and what it shows.
_PRINTED = {
    "9": ("performance", "What the strategies earned at three thresholds"),
    "C1": ("samples", "The adjusted strategy on other portfolios and stocks"),
    "C2": ("orders", "The adjusted strategy with other numbers of lags in its forecasts"),
    "C3": ("cross_validation", "The adjusted strategy with a cross-validated prior variance"),
}


def next_month(result: BaseRateResult) -> TableView:
    columns = {
        "name": Column("Variable"),
        "direction": Column("Direction", "+d"),
        "forecast": Column("Forecast, %"),
        "adjusted_forecast": Column("Adjusted, %"),
        "adjusted": Column("Hold"),
        "weight": Column("Weight", ".1%"),
    }
    caption = f"Variables whose forecast for {result.outlook['month']} clears the threshold."
    note = "The benchmark holds all of these. The table next_month has the other forecasts too."
    return TableView("next_month", caption, result.next_month.filter("benchmark"), columns, note)


def printed(result: BaseRateResult, number: str) -> TableView:
    """One of the paper's Tables 9 and C1 to C3, laid out as it is there."""
    name, subject = _PRINTED[number]
    rows = result.net_of_threshold.filter(table=number)
    long = rows.unpivot([*_MOMENTS], index=["threshold", "column"], variable_name="moment").select(
        pl.col("column").str.replace("^[a-z]", pl.col("column").str.head(1).str.to_uppercase()),
        pl.col("moment").replace_strict(_MOMENTS),
        title=_THRESHOLD,
        estimate="value",
        t=pl.lit(None, pl.Float64),
    )
    frame, columns = side_by_side(long, ["title", "moment"], "column")
    notes = [
        "Returns are in % a month. Net returns pay the threshold in each month that holds "
        "anything. Sharpe ratios are annualised, and a normal distribution has a kurtosis of 3.",
        judged_months(result),
    ]
    lacking = rows.drop_nulls("missing").group_by("missing", maintain_order=True)
    for why, labels in lacking.agg(pl.col("column").unique(maintain_order=True)).rows():
        notes.append(f"Not available: {', '.join(labels)}. {why}")
    if number == "C3" and result.settings["cap"] == math.inf:
        notes.append(f"Cross-validation needs a cap, and has one of {DEFAULTS['cap']:g} %².")
    caption = f"{subject} (the paper's Table {number})."
    plain = {key: Column(column.label) for key, column in columns.items()}
    return TableView(
        name, caption, frame, {"moment": Column("Statistic"), **plain}, " ".join(notes), "title"
    )


def break_even(result: BaseRateResult) -> TableView:
    frame = result.performance.with_columns(title=_THRESHOLD)
    columns = {
        "strategy": Column("Strategy"),
        "gross": Column("Mean", below="gross_t"),
        "gross_sharpe": Column("Sharpe"),
        "break_even": Column("Break-even"),
    }
    caption = (
        f"{before_costs(result)}: what the strategies earned, and the cost that they could bear."
    )
    note = _GROSS_NOTE
    if result.cost != result.settings["threshold"] and (frame["net"] != frame["gross"]).any():
        columns |= {"net": Column("Mean", group="Net"), "sharpe": Column("Sharpe", group="Net")}
        note += f" Net figures are {net_of(result)}."
    columns |= {"traded": Column("Traded", ".0%"), "held": Column("Held", ".1f")}
    note += (
        " Traded is the share of months with a holding; held is their mean number. The constant "
        f"prior is the whole sample's mean, so it looks ahead. {judged_months(result)}"
    )
    return TableView("break_even", caption, frame, columns, note, panel="title")


def sharpe_test(result: BaseRateResult) -> TableView:
    frame = result.sharpe_test.with_columns(t=pl.col("difference") / pl.col("se"))
    columns = {
        "returns": Column("Returns"),
        "difference": Column("Difference", below="t"),
        "p_value": Column("p-value", ".3f"),
        **usual("months"),
        "nw_lags": Column("Lags"),
    }
    caption = "The adjusted strategy's annualised Sharpe ratio less the benchmark's."
    note = "The Newey-West t-statistic is in brackets."
    if result.cost or result.own_costs:
        note += f" The first row is {net_of(result)}, which also rewards merely trading less."
    else:
        frame = frame.filter(returns="gross")
    return TableView("sharpe_test", caption, frame, columns, f"{note} {judged_months(result)}")


def robustness(result: BaseRateResult) -> TableView:
    columns = {
        "variant": Column("Variant"),
        **usual("months"),
        "gross": Column("Mean", below="gross_t", group="Adjusted"),
        "gross_sharpe": Column("Sharpe", group="Adjusted"),
        "break_even": Column("Break-even", group="Adjusted"),
        "benchmark_gross": Column("Mean", group="Benchmark"),
        "benchmark_gross_sharpe": Column("Sharpe", group="Benchmark"),
    }
    note = _GROSS_NOTE
    if result.cost or result.own_costs:
        columns["sharpe"] = Column("Adjusted", group="Net Sharpe")
        columns["benchmark_sharpe"] = Column("Benchmark", group="Net Sharpe")
        note += f" Only the last two columns are {net_of(result)}."
    caption = "The strategies, with one choice changed at a time."
    note += f" {judged_months(result)}"
    return TableView("robustness", caption, result.robustness, columns, note)
