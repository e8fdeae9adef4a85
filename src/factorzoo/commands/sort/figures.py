"""The figures of `sort`. Each takes the rows of one signal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from factorzoo.report import style
from factorzoo.stats.performance import drawdowns

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CHOICES = {
    "portfolio": "{}",
    "weights": "{} weights",
    "breakpoints": "breakpoints: {}",
    "stocks": "stocks: {}",
    "holding": "held for {}",
}
_ORDINARY = "without extreme returns"
_UNITS = ((1e9, ", billions"), (1e6, ", millions"), (1e3, ", thousands"), (1, ""))
# The share of the capacity at which capital × net return is greatest.
_MOST_PROFIT = 4 / 9
_AVERAGED = {"month": 12, "week": 52, "day": 252}


def _dates(rows: pl.DataFrame) -> Any:
    return rows.to_series(0).to_numpy().astype("datetime64[D]")


def _date_axis(axes: Any) -> None:
    dates: Any = import_module("matplotlib.dates")  # Slow to import, and untyped.
    locator = dates.AutoDateLocator(minticks=3, maxticks=7)
    axes.xaxis.set(major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator))


def performance(
    quantiles: pl.DataFrame, returns: pl.DataFrame, sign: int, period: str, figure: "Figure"
) -> None:
    """Each portfolio's mean return, and the long-short return over time with its drawdowns."""
    axes = figure.subplot_mosaic("AB;AC", width_ratios=(2, 3), height_ratios=(2, 1))
    bars, above, below = axes["A"], axes["B"], axes["C"]
    bars.bar(quantiles["portfolio"], quantiles["mean"].fill_null(np.nan), color=style.SKY)
    if "ordinary_mean" in quantiles:
        means = quantiles["ordinary_mean"].to_numpy()
        bars.plot(quantiles["portfolio"], means, "x", color=style.BLACK, ms=4, label=_ORDINARY)
        bars.legend(loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)
    bars.set(xlabel="Portfolio, from low to high", ylabel=f"Mean return, % a {period}")
    bars.set_xticks(quantiles["portfolio"].gather_every(quantiles.height // 13 + 1))
    gross, dates = sign * returns["gross"].to_numpy(), _dates(returns)
    net = gross - returns["cost"].fill_null(0).to_numpy()
    for label, series, colour in (("gross", gross, style.BLUE), ("net", net, style.ORANGE)):
        above.plot(dates, series.cumsum(), color=colour, label=label)
        below.plot(dates, drawdowns(series), color=colour, lw=1)
    above.axhline(0, color=style.GREY, lw=0.8)
    above.set(ylabel="Sum of returns, %")
    above.tick_params(labelbottom=False)
    above.legend(ncols=2)
    below.sharex(above)
    below.set(ylabel="Drawdown, %")
    _date_axis(below)


def prediction(
    returns: pl.DataFrame, legs: pl.DataFrame, decay: pl.DataFrame, period: str, figure: "Figure"
) -> None:
    """The IC by period, its decay, and the stocks covered."""
    axes = figure.subplot_mosaic("AC;BC", width_ratios=(2, 1), height_ratios=(2, 1))
    above, below, later = axes["A"], axes["B"], axes["C"]
    span, dates = _AVERAGED[period], _dates(returns)
    above.plot(dates, returns["ic"].to_numpy(), color=style.SKY, lw=0.6)
    above.plot(dates, returns["ic"].rolling_mean(span).to_numpy(), color=style.BLUE)
    above.axhline(0, color=style.GREY, lw=0.8)
    above.set(ylabel="IC")
    above.tick_params(labelbottom=False)
    below.sharex(above)
    below.fill_between(_dates(legs), legs["stocks"], step="mid", color=style.GREY, lw=0, alpha=0.5)
    below.set(ylabel="Stocks", ylim=(0, None))
    _date_axis(below)
    margin = pl.col("se") * pl.col("critical_t").fill_null(1.96)
    horizon, ic, margins = decay.select("horizon", "ic", margin).to_numpy().T
    later.errorbar(horizon, ic, margins, fmt="o-", color=style.BLUE, ms=4, capsize=3, lw=1)
    later.axhline(0, color=style.GREY, lw=0.8)
    later.set(xlabel=f"Horizon, {period}s", ylabel="Mean IC", xticks=horizon)


def capacity(
    before_impact: float, limit: float, capital: float | None, period: str, figure: "Figure"
) -> None:
    """The net return and the profit against the capital. Impact grows as its square root."""
    returns, profits = figure.subplots(1, 2, sharex=True)
    unit, word = next(pair for pair in _UNITS if limit >= pair[0] or pair[0] == 1)
    sizes = np.linspace(0, np.sqrt(max(1.2 * limit, 1.1 * (capital or 0))), 200) ** 2
    net = before_impact * (1 - np.sqrt(sizes / limit))
    for axes, values in (returns, net), (profits, net / 100 * sizes / unit):
        axes.plot(sizes / unit, values, color=style.BLUE)
        axes.axhline(0, color=style.GREY, lw=0.8)
        axes.axvline(limit / unit, color=style.ORANGE, lw=1, label="capacity")
        axes.axvline(
            _MOST_PROFIT * limit / unit, color=style.GREEN, lw=1, ls=":", label="most profit"
        )
        if capital:
            axes.axvline(capital / unit, color=style.BLACK, lw=0.8, ls="--", label="your capital")
        axes.set(xlabel=f"Capital in each leg{word}")
    returns.set(ylabel=f"Net return, % a {period}")
    profits.set(ylabel=f"Profit a {period}{word}")
    figure.legend(*returns.get_legend_handles_labels(), loc="outside upper left", ncols=3)


def choices(designs: pl.DataFrame) -> list[tuple[str, Any, str]]:
    """The column, value and label of each choice that differs between designs."""
    return [
        (
            column,
            value,
            f"{value} portfolios"
            if column == "portfolio" and value.isdecimal()
            else label.format(value),
        )
        for column, label in _CHOICES.items()
        if designs[column].n_unique() > 1
        for value in designs[column].unique(maintain_order=True)
    ]


def specification_curve(designs: pl.DataFrame, needed_t: float, figure: "Figure") -> None:
    """The t-statistics of every design, in order, over the choices that made each."""
    rows, ordered = choices(designs), designs.drop_nulls("t").sort("t")
    above, below = figure.subplots(2, sharex=True, height_ratios=(14, len(rows)))
    place, size = np.arange(1, ordered.height + 1), 5 if ordered.height < 60 else 3
    above.axhspan(-needed_t, needed_t, color=style.PALE, zorder=0)
    above.axhline(0, color=style.GREY, lw=0.8)
    above.plot(place, ordered["t"], "o", color=style.BLUE, ms=size, label="gross")
    above.plot(place, ordered["net_t"].to_numpy(), "s", color=style.ORANGE, ms=size, label="net")
    if "ordinary_t" in ordered:
        others = ordered.select("ordinary_t", "ordinary_net_t").to_numpy().ravel()
        above.plot(place.repeat(2), others, "x", color=style.BLACK, ms=3, mew=0.6, label=_ORDINARY)
    for own in place[ordered["chosen"].to_numpy()]:
        above.axvline(own, color=style.BLACK, lw=0.8, label="your design")
        below.axvline(own, color=style.BLACK, lw=0.8)
    above.set(ylabel="t-statistic")
    above.legend(ncols=4, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)
    for line, (column, value, _) in enumerate(rows):
        used = place[(ordered[column] == value).to_numpy()]
        colour = (style.BLACK, style.GREEN)[len({row[0] for row in rows[: line + 1]}) % 2 == 0]
        below.plot(used, np.full(len(used), line), "s", color=colour, ms=size - 0.5)
    below.set_yticks(range(len(rows)), [label for _, _, label in rows], fontsize=8)
    below.set(xlabel="Designs, in order of the gross t-statistic", ylim=(len(rows) - 0.4, -0.6))
    below.locator_params(axis="x", integer=True)
