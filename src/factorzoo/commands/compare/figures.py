"""The figures of `compare`."""

import math
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from factorzoo.report import style
from factorzoo.report.wording import number

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PANELS_ACROSS = 3
_LONGEST_NAME = 40


def sharpe_ratios(comparison: pl.DataFrame, figure: "Figure") -> None:
    axes, places = figure.subplots(), np.arange(comparison.height)
    in_sample = np.sqrt(12 * comparison["unbiased"].clip(0).to_numpy())
    axes.barh(places - 0.2, in_sample, 0.4, color=style.SKY, label="in sample, bias-adjusted")
    if comparison["test_sharpe"].count():
        later, errors = (comparison[x].to_numpy() for x in ("test_sharpe", "test_se"))
        label = "backtest, with one standard error"
        axes.barh(places + 0.2, later, 0.4, xerr=errors, color=style.BLUE, label=label)
    _name_bars(axes, comparison["model"], "Sharpe ratio, yearly")
    figure.legend(loc="outside upper right", ncols=2)


def inclusion(factors: pl.DataFrame, figure: "Figure") -> None:
    axes = figure.subplots()
    axes.barh(np.arange(factors.height), 100 * factors["probability"], color=style.BLUE)
    axes.axvline(50, color=style.GREY, ls=":")
    axes.set_xlim(0, 100)
    _name_bars(axes, factors["counted_as"], "Probability of belonging, %")


def _name_bars(axes: "Axes", names: pl.Series, quantity: str) -> None:
    axes.set_yticks(np.arange(len(names)), names.str.head(_LONGEST_NAME).to_list())
    axes.set(xlabel=quantity, ylim=(len(names) - 0.4, -0.6))
    axes.grid(axis="y", visible=False)
    axes.grid(axis="x", visible=True)


def fit(assets: pl.DataFrame, pricing: pl.DataFrame, figure: "Figure") -> None:
    """A panel for each model, all on one scale."""
    across = min(pricing.height, PANELS_ACROSS)
    grid = figure.add_gridspec(math.ceil(pricing.height / across), across)
    both = assets.select("mean", "predicted").to_numpy()
    margin = 0.05 * np.ptp(both) or 0.1
    limits = both.min() - margin, both.max() + margin
    for at, (model, r2) in enumerate(pricing.select("model", "r2").rows()):
        axes, own = figure.add_subplot(grid[at]), assets.filter(model=model)
        axes.plot(limits, limits, color=style.GREY, lw=1)
        axes.scatter(own["predicted"], own["mean"], s=12, color=style.BLUE, alpha=0.7, lw=0)
        title = model[:_LONGEST_NAME] + ("" if r2 is None else f": R² = {number(r2)}")
        axes.set(title=title, xlim=limits, ylim=limits, aspect="equal")
        axes.set_xlabel("Predicted, % a month")
        if at % across == 0:
            axes.set_ylabel("Realised, % a month")
