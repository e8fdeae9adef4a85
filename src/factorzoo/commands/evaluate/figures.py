"""The figures of an evaluation."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from factorzoo.report import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PANELS_ACROSS = 3


def recursive_histograms(
    sharpe: pl.DataFrame, histogram: pl.DataFrame, months: str, figure: "Figure"
) -> None:
    from matplotlib.lines import Line2D

    alone, *rows = sharpe.iter_rows(named=True)
    grid = figure.add_gridspec(len(rows) // PANELS_ACROSS + 1, PANELS_ACROSS)
    marks = [
        ("Mean, adding remaining", style.BLUE, "-"),
        ("Mean, adding removed", style.ORANGE, "--"),
        ("Benchmark alone", style.BLACK, ":"),
    ]
    for at, row in enumerate(rows):
        axes = figure.add_subplot(grid[at], sharex=figure.axes[0] if at else None)
        bins = histogram.filter(added=row["added"])
        edges = [*bins["low"], bins["high"][-1]]
        axes.stairs(bins["count"].to_numpy(), edges, fill=True, color=style.SKY)
        values = row["mean"], row["removed_mean"], alone["mean"]
        for value, (_, colour, dashes) in zip(values, marks, strict=True):
            if value is not None:
                axes.axvline(value, color=colour, linestyle=dashes)
        axes.set(title=f"{row['added']} added: {row['combinations']:,} sets", xlabel="Sharpe ratio")
        axes.set_ylabel("" if at % PANELS_ACROSS else "Sets")
        axes.locator_params(axis="y", integer=True, nbins=4)
    key = figure.add_subplot(grid[len(rows)])
    key.axis("off")
    lines = [
        Line2D([], [], label=label, color=colour, ls=dashes) for label, colour, dashes in marks
    ]
    key.legend(handles=lines, loc="center left")
    figure.suptitle(months, x=0.01, ha="left", fontsize=9.5)


def risk_price_intervals(prices: pl.DataFrame, months: str, figure: "Figure") -> None:
    ordered = prices.sort("group", "mean", descending=[False, True]).with_row_index("place")
    axes = figure.subplots()
    for group, colour in (("benchmark", style.BLACK), ("remaining", style.BLUE)):
        own = ordered.filter(group=group)
        axes.hlines(own["place"], own["low"], own["high"], color=colour, linewidth=1.2, label=group)
        faces = [colour if clear else "white" for clear in own["excludes_zero"]]
        axes.scatter(own["mean"], own["place"], 20, facecolors=faces, edgecolors=colour, zorder=3)
    axes.axvline(0, color=style.GREY, linewidth=1)
    axes.set_yticks(range(ordered.height), ordered["name"], fontsize=8)
    axes.set(ylim=(ordered.height - 0.3, -0.7), title=months)
    axes.set_xlabel("Price of risk (returns in decimals)")
    figure.legend(loc="outside lower center", ncols=2)


def scan_stages(stages: pl.DataFrame, figure: "Figure") -> None:
    axes = figure.subplots()
    for (label,), own in stages.partition_by("scan", as_dict=True).items():
        counts = [own["remaining"][0] + own["removed"][0], *own["remaining"]]
        axes.plot([0, *own["size"]], counts, marker="o", label=f"{label}: {counts[-1]:,} remain")
    axes.set(xlabel="After groups of this size", ylabel="Anomalies remaining", ylim=(0, None))
    axes.locator_params(integer=True)
    axes.legend(axes.lines, [str(line.get_label()) for line in axes.lines])


def theme_shares(themes: pl.DataFrame, figure: "Figure") -> None:
    """`themes` has a row per pair of scans and theme."""
    shares = pl.concat(
        themes.select(
            "theme", "anomalies", scan=side, share=pl.col(f"removed_{side}") / pl.col("anomalies")
        )
        for side in ("first", "second")
    ).unique(["scan", "theme"], maintain_order=True)
    shares = shares.sort(pl.col("share").mean().over("theme"), "theme", maintain_order=True)
    axes, labels = figure.subplots(), pl.concat([themes["first"], themes["second"]])
    labels = labels.unique(maintain_order=True)
    height, keys = 0.8 / len(labels), []
    for at, label in enumerate(labels):
        own = shares.filter(scan=label)
        places = np.arange(own.height) + 0.4 - height * (at + 0.5)
        keys.append(axes.barh(places, own["share"], height)[0])
    names = [f"{theme} ({count})" for theme, count in own.select("theme", "anomalies").iter_rows()]
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="Removed, as a share of the theme", xlim=(0, 1))
    axes.xaxis.set_major_formatter("{x:.0%}")
    axes.grid(False)
    axes.grid(axis="x")
    figure.legend(keys, labels.to_list(), loc="outside upper right", ncols=4)
