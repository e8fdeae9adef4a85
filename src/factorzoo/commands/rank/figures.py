"""The figures of `rank`."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from factorzoo.report import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LOOKS = {
    "tradable": (style.BLUE, "o"),
    "likely": (style.SKY, "^"),
    "past": (style.GREEN, "D"),
    "undecided": (style.GREY, "."),
    "negligible": (style.ORANGE, "s"),
}
_MOST_POINTS = 1500


def outlook(anomalies: pl.DataFrame, figure: "Figure") -> None:
    """What to expect against what was earned."""
    tested = anomalies.drop_nulls("expected_alpha")
    shown = tested.gather_every(tested.height // _MOST_POINTS + 1)
    panels = figure.subplots(1, 2, sharey=True)
    across = {"alpha": "Over the window", "recent_alpha": "In its recent months"}
    for axes, (column, label) in zip(panels, across.items(), strict=True):
        for verdict, (colour, marker) in _LOOKS.items():
            rows, count = shown.filter(verdict=verdict), tested.filter(verdict=verdict).height
            if not count:
                continue
            look = {"color": colour, "ms": 4, "alpha": 0.75, "label": f"{verdict} ({count:,})"}
            axes.plot(rows[column], rows["expected_alpha"], marker, **look)
        axes.axhline(0, color=style.GREY, lw=0.8)
        axes.set_xlabel(f"{label}, % a month")
    panels[0].set_ylabel("Expected from now on, % a month")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper left", ncols=5)


def ladder(anomalies: pl.DataFrame, min_premium: float, figure: "Figure") -> None:
    """Each shrunk alpha with its interval, in order, and the estimate behind it."""
    ordered = anomalies.drop_nulls("alpha").sort("shrunk_alpha").with_row_index("place", 1)
    shown = ordered.gather_every(ordered.height // _MOST_POINTS + 1)
    axes = figure.subplots()
    axes.axhspan(-min_premium, min_premium, color=style.PALE, zorder=0)
    for verdict, (colour, marker) in _LOOKS.items():
        rows, count = shown.filter(verdict=verdict), ordered.filter(verdict=verdict).height
        if not count:
            continue
        axes.vlines(
            rows["place"], rows["shrunk_low"], rows["shrunk_high"], color=colour, lw=1, alpha=0.45
        )
        label = f"{verdict} ({count:,})"
        axes.plot(rows["place"], rows["shrunk_alpha"], marker, color=colour, ms=3, label=label)
    axes.plot(
        shown["place"], shown["alpha"], "+", color=style.BLACK, ms=3, mew=0.5, label="estimate"
    )
    axes.set(xlabel="Anomalies, in order of shrunk alpha", ylabel="Alpha, % a month")
    axes.locator_params(axis="x", integer=True)
    axes.legend(ncols=2, loc="upper left", markerscale=2)


def prior(bins: pl.DataFrame, min_premium: float, figure: "Figure") -> None:
    edges = np.r_[bins["low"], bins["high"][-1]]
    axes = figure.subplots()
    axes.axvspan(-min_premium, min_premium, color=style.PALE, zorder=0)
    axes.stairs(100 * bins["share"], edges, fill=True, color=style.SKY, label="estimated alphas")
    axes.stairs(100 * bins["probability"], edges, color=style.BLACK, lw=1.5, label="learned prior")
    axes.set(xlabel="Alpha, % a month", ylabel="Share of anomalies, %")
    axes.legend()
