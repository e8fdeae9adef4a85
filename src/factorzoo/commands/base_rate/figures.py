"""The report's figures. Each function returns a chart, or None if the result has no data for it."""

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from factorzoo.commands.base_rate.result import BaseRateResult
from factorzoo.commands.base_rate.wording import before_costs, net_of
from factorzoo.numerics.arrays import Floats
from factorzoo.report import style
from factorzoo.report.page import Chart
from factorzoo.stats.performance import wealth

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LOOKS: dict[str, dict[str, Any]] = {
    "benchmark": {"color": style.BLACK},
    "adjusted": {"color": style.BLUE},
    "discarded": {"color": style.ORANGE, "linestyle": (0, (3, 1))},
}


def _years(months: pl.Series) -> Floats:
    """The start of each month, on an axis of years."""
    year, month = months.str.head(4).cast(pl.Float64), months.str.tail(2).cast(pl.Float64)
    return (year + (month - 1) / 12).to_numpy()


def _whole_ticks(axis: Any) -> None:
    axis.get_major_locator().set_params(integer=True, steps=[1, 2, 5, 10])


def _shares(axes: "Axes", label: str) -> None:
    axes.set(ylim=(0, 1.02), ylabel=label)
    axes.yaxis.set_major_formatter("{x:.0%}")


def prior_variance(result: BaseRateResult) -> Chart | None:
    prior = result.prior

    def draw(figure: "Figure") -> None:
        top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 1.3))
        years = _years(prior["month"])
        yearly = prior.select(pl.col("variance").mean().over(pl.col("month").str.head(4)))
        top.plot(years, prior["variance"], color=style.SKY, linewidth=0.8, label="Month")
        top.step(years, yearly["variance"], where="post", color=style.BLACK, label="Year's mean")
        top.set(ylabel="Prior variance, %²", ylim=(0, None))
        top.legend(ncols=2, loc="lower left", bbox_to_anchor=(0, 1))
        dates = result.variables["published"].fill_null(result.variables["entered"])
        entered, counts = np.unique(np.floor(_years(dates)), return_counts=True)
        shown = (entered >= np.floor(years[0])) & (entered <= years[-1])
        bottom.bar(entered[shown] + 0.5, counts[shown], color=style.GREY)
        bottom.set(ylabel="New variables", ylim=(0, counts[shown].max(initial=1) * 1.1))
        _whole_ticks(bottom.yaxis)
        _whole_ticks(bottom.xaxis)

    caption = (
        "The prior variance, forecast a month ahead, and the variables published each year "
        "(the paper's Figure 1)."
    )
    return Chart("prior_variance", caption, draw, (8, 4.4)) if prior.height else None


def monthly_base_rate(result: BaseRateResult) -> Chart | None:
    prior = result.prior

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        years, scale = _years(prior["month"]), result.settings["scale"]
        label = f"Returns are {scale:g} × slopes"
        axes.plot(years, prior["base_rate"], color=style.BLUE, linewidth=1, label=label)
        if scale != 1:
            unscaled, label = result.unscaled(prior["variance"]), "Unscaled, as printed"
            axes.plot(years, unscaled, color=style.ORANGE, linewidth=1, label=label)
            axes.legend(ncols=2, loc="lower left", bbox_to_anchor=(0, 1))
        _shares(axes, "Monthly base rate")
        _whole_ticks(axes.xaxis)

    caption = (
        "The chance that a variable's true return in the month is beyond "
        f"±{result.settings['threshold']:g}% (the paper's equation 9)."
    )
    return Chart("base_rate", caption, draw, (8, 2.9)) if prior["base_rate"].count() else None


def long_run(result: BaseRateResult) -> Chart | None:
    curve, history = result.long_run_curve, result.long_run_history
    premium = result.settings["min_premium"]

    def draw(figure: "Figure") -> None:
        left, right = figure.subplots(1, 2, sharey=True)
        band = {"color": style.SKY, "alpha": 0.35, "linewidth": 0, "label": "Plausible range"}
        left.plot(curve["premium"], curve["base_rate"], color=style.BLUE, label="Estimate")
        left.fill_between(curve["premium"], curve["lower"], curve["upper"], **band)
        left.plot(premium, result.long_run["base_rate"], "o", color=style.BLUE)
        left.set(title="By size of premium", xlabel="Lasting premium, % a month", xlim=(0, None))
        left.legend()
        _shares(left, "Chance of a larger premium")
        right.plot(_years(history["month"]), history["base_rate"], color=style.BLUE, linewidth=1)
        right.set(title=f"Beyond ±{premium:g}% a month, as known at the time")
        _whole_ticks(right.xaxis)

    caption = (
        "The long-run base rate: the chance that a variable's mean return after publication is "
        "beyond a given size, in either direction. Early values rest on few variables."
    )
    return Chart("long_run", caption, draw) if curve.height else None


def zoo_size(result: BaseRateResult) -> Chart:
    def draw(figure: "Figure") -> None:
        axes, entered = figure.subplots(), np.sort(_years(result.variables["entered"]))
        first, last = _years(pl.Series(result.window))
        years = np.arange(round(12 * first), round(12 * last) + 2) / 12
        count = np.searchsorted(entered, years + 0.01)  # Counts each in its own month.
        axes.step(years, count, where="post", color=style.BLUE)
        axes.set(ylabel="Variables in the zoo", ylim=(0, 1.08 * max(count[-1], 1)))
        _whole_ticks(axes.yaxis)
        _whole_ticks(axes.xaxis)

    caption = "How many variables had entered the zoo (the paper's Figure 6)."
    return Chart("zoo_size", caption, draw, (8, 2.4))


def _by_strategy(result: BaseRateResult, value: pl.Expr) -> pl.DataFrame:
    """A column per strategy, from the first month in which all that are judged exist."""
    long = result.strategies.with_columns(value=value)
    wide = long.pivot("strategy", index="month", values="value")
    latest = "adjusted" if "adjusted" in result.earned else "benchmark"
    return wide.slice(wide[latest].is_not_null().arg_max() or 0)


def holdings(result: BaseRateResult) -> Chart | None:
    def draw(figure: "Figure") -> None:
        held = _by_strategy(result, pl.col("held"))
        axes, years = figure.subplots(), _years(held["month"])
        kept, everything = held["adjusted"].to_numpy(), held["benchmark"].to_numpy()
        fill: dict[str, Any] = {"step": "post", "linewidth": 0}
        axes.fill_between(years, kept, color=style.BLUE, label="Adjusted", **fill)
        axes.fill_between(years, kept, everything, color=style.ORANGE, label="Discarded", **fill)
        axes.set(ylabel="Variables held", ylim=(0, None))
        axes.legend(ncols=3, loc="lower left", bbox_to_anchor=(0, 1))
        _whole_ticks(axes.yaxis)
        _whole_ticks(axes.xaxis)

    caption = (
        "The benchmark's holdings, split into those that the base rate keeps and discards "
        "(the paper's Figure 7)."
    )
    return Chart("holdings", caption, draw) if "adjusted" in result.earned else None


def cumulative_returns(result: BaseRateResult) -> Chart | None:
    def draw(figure: "Figure") -> None:
        threshold = result.settings["threshold"]
        charged = pl.when(pl.col("held") > 0).then(threshold).otherwise(0)
        titles = {
            before_costs(result): pl.col("gross"),
            f"Net of the {threshold:g}% threshold": pl.col("gross") - charged,
        }
        if (
            result.cost != threshold
            and (result.strategies["net"] != result.strategies["gross"]).any()
        ):
            titles[net_of(result).capitalize()] = pl.col("net")
        panels = figure.subplots(1, len(titles), sharey=True, squeeze=False)[0]
        for axes, (title, kind) in zip(panels, titles.items(), strict=True):
            returns = _by_strategy(result, kind)
            ends = _years(returns["month"]) + 1 / 12
            for name, look in _LOOKS.items():
                if name not in result.earned:
                    continue
                value = np.append(1.0, wealth(returns[name].to_numpy()))
                years, ruined = np.append(ends[0] - 1 / 12, ends), np.flatnonzero(value == 0)
                value[ruined] = np.nan
                axes.plot(years, value, label=name.capitalize(), linewidth=1.2, **look)
                if len(ruined):
                    last = np.flatnonzero(np.isfinite(value))[-1]
                    axes.plot(years[last], value[last], "x", color=look["color"])
            axes.set(title=title, yscale="log")
            _whole_ticks(axes.xaxis)
        panels[0].set_ylabel("Value of 1 (log scale)")
        figure.legend(*panels[0].get_legend_handles_labels(), ncols=3, loc="outside lower center")

    caption = (
        "The value of 1 reinvested each month (the paper's Figure 8). A line that ends in a cross "
        "lost everything."
    )
    return Chart("cumulative_returns", caption, draw, (8, 3.6)) if result.earned else None
