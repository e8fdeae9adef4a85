"""The figures of the demo."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from factorzoo.report import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LOOKS = {
    "spanned": (style.ORANGE, "o"),
    "removed": (style.GREY, "s"),
    "past": (style.GREEN, "D"),
    "remaining": (style.BLUE, "^"),
    "negligible": (style.ORANGE, "o"),
    "undecided": (style.GREY, "s"),
    "likely": (style.BLACK, "v"),
    "tradable": (style.BLUE, "^"),
}


def draw_verdicts(anomalies: pl.DataFrame, figure: "Figure") -> None:
    panels = figure.subplots(1, 2, sharey=True)
    for axes, command, column in zip(panels, ("scan", "rank"), ("status", "verdict"), strict=True):
        for verdict, (colour, marker) in _LOOKS.items():
            rows = anomalies.filter(pl.col(column) == verdict)
            if rows.height:
                points = rows["true_alpha"], rows["alpha"]
                axes.scatter(*points, s=16, c=colour, marker=marker, alpha=0.8, label=verdict)
        axes.axline((0, 0), slope=1, color=style.GREY, linewidth=0.8, zorder=0)
        axes.set(title=command, xlabel="True alpha, % a month")
        axes.legend(loc="lower right")
    panels[0].set_ylabel("Estimated alpha, % a month")


def draw_prior(prior: pl.DataFrame, figure: "Figure") -> None:
    axes, months = figure.subplots(), np.array(prior["month"].to_list(), "datetime64[M]")
    axes.plot(months, prior["truth"], "--", color=style.BLACK, label="Truth")
    axes.plot(months, prior["forecast"], color=style.BLUE, label="Forecast")
    axes.set(ylabel="Prior variance, %²", ylim=(0, None))
    figure.legend(loc="outside upper right", ncols=2)
