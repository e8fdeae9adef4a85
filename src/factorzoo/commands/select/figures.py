"""The figures of `select`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from factorzoo.report import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_NAMED = 40


def steps(path: pl.DataFrame, benchmark: Mapping[str, float], figure: "Figure") -> None:
    titles = {
        "alphas_left": "Alphas with |t| above 3",
        "squared_sharpe": "Squared Sharpe ratio, monthly, in hindsight",
    }
    for axes, (column, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        axes.plot([benchmark[column], *path[column]], "o-", color=style.BLUE, ms=3, clip_on=False)
        axes.set(title=title, xlabel="Series added to the benchmark", ylim=(0, None))
        axes.locator_params(axis="x" if column == "squared_sharpe" else "both", integer=True)


def stability(path: pl.DataFrame, figure: "Figure") -> None:
    shown, axes = path.head(MOST_NAMED), figure.subplots()
    places = np.arange(shown.height)
    axes.barh(places, 100 * shown["share_close"], color=style.SKY, label="it or a close substitute")
    axes.barh(places, 100 * shown["share_picked"], color=style.BLUE, label="the series itself")
    axes.set_yticks(places, shown["name"].str.head(40).to_list())
    axes.set(xlim=(0, 100), ylim=(shown.height - 0.4, -0.6))
    axes.set_xlabel("Bootstrap samples that pick it, %")
    axes.grid(axis="y", visible=False)
    axes.grid(axis="x", visible=True)
    figure.legend(loc="outside upper right", ncols=2, reverse=True)
