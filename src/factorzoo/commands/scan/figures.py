"""The scan's figures."""

import math
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from factorzoo.report import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PANELS_ACROSS = 3
_MOST_NAMED = 45
_MOST_STEPS = 1_000
_STATUS_LABELS = {
    "remaining": "Remaining",
    "removed": "Removed, not shown to be spanned",
    "spanned": "Removed and spanned",
}


def path(stages: pl.DataFrame, figure: "Figure") -> None:
    axes = figure.subplots()
    total = stages["candidates"][0]
    remaining = np.array([total, *stages["remaining"]])
    spanned = np.cumsum([0, *stages["spanned"]])
    counts = {"remaining": remaining, "removed": total - remaining - spanned, "spanned": spanned}
    at, below = np.arange(len(remaining)), np.zeros(len(remaining))
    for status, own in counts.items():
        if own.any():
            colour, label = style.STATUS[status], _STATUS_LABELS[status]
            bars = axes.bar(at, own, 0.6, bottom=below, color=colour, label=label)
            labels = [f"{count:,}" if count > total / 15 else "" for count in own]
            ink = "white" if status == "remaining" else style.BLACK
            axes.bar_label(bars, labels, label_type="center", color=ink)
            below += own
    axes.set_xticks(at, ["Start", *(f"Stage {size}" for size in stages["size"])])
    axes.set(ylabel="Anomalies", ylim=(0, total))
    axes.locator_params(axis="y", integer=True)
    figure.legend(loc="outside upper right", ncols=3)


def lfdr_by_anomaly(ordered: pl.DataFrame, q: float, figure: "Figure") -> None:
    axes = figure.subplots()
    count = ordered.height
    edges = np.unique(np.linspace(0, count, _MOST_STEPS).round().astype(int))
    lfdr, efdr = (ordered[name].to_numpy()[edges[1:] - 1] for name in ("lfdr", "efdr"))
    axes.stairs(lfdr, edges + 0.5, fill=True, color=style.SKY, label="lfdr")
    axes.plot(edges[1:], efdr, color=style.RED, label="Running EFDR")
    axes.axhline(q, color=style.BLACK, linestyle="--", linewidth=1, label=f"q = {q:g}")
    if removed := ordered.filter(stage=1).height:
        label = f"Stage 1 removes the first {removed:,}"
        axes.axvline(removed + 0.5, color=style.BLACK, linestyle=":", linewidth=1, label=label)
    if count <= _MOST_NAMED:
        names = [name if len(name) <= 18 else name[:17] + "…" for name in ordered["name"]]
        axes.set_xticks(edges[1:], names, rotation=90, fontsize=8)
    axes.set(xlim=(0.5, count + 0.5), ylim=(0, 1.02))
    axes.set(xlabel="Anomalies, from most to least clearly spanned", ylabel="P(not spanned)")
    figure.legend(loc="outside upper right", ncols=4)


def histograms(counts: pl.DataFrame, stages: pl.DataFrame, q: float, figure: "Figure") -> None:
    drawn = stages.filter(pl.col("groups") > 0)
    across = min(drawn.height, PANELS_ACROSS)
    down = math.ceil(drawn.height / across)
    for index, stage in enumerate(drawn.iter_rows(named=True)):
        axes = figure.add_subplot(down, across, index + 1)
        bins = counts.filter(size=stage["size"])
        width = 5 if stage["groups"] < 1_000 else 2
        lfdr, efdr = (
            bins[name].to_numpy().reshape(-1, width).sum(axis=1)
            for name in ("lfdr_groups", "efdr_groups")
        )
        edges = np.linspace(0, 1, len(lfdr) + 1)
        axes.stairs(lfdr, edges, fill=True, color=style.SKY, label="lfdr")
        axes.stairs(efdr, edges, color=style.RED, linewidth=1.2, label="Running EFDR")
        axes.axvline(q, color=style.BLACK, linestyle="--", linewidth=1, label=f"q = {q:g}")
        axes.set(yscale="log", ylim=(0.7, max(12, 2 * lfdr.max(), 2 * efdr.max())), xlim=(0, 1))
        axes.set(title=f"Stage {stage['size']}: mean EFDR {stage['mean_efdr']:.2f}")
        axes.set(xticks=[0, 0.5, 1], ylabel="" if index % across else "Groups")
        axes.minorticks_off()
    figure.supxlabel("P(not spanned)", fontsize="medium")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=3)


def other_q(choices: pl.DataFrame, own_q: float, figure: "Figure") -> None:
    from matplotlib import colormaps

    axes = figure.subplots()
    levels = choices["q"].unique().sort()
    width = 0.86 / len(levels)
    for index, q in enumerate(levels):
        rows = choices.filter(q=q)
        at = rows["size"].to_numpy() + (index - (len(levels) - 1) / 2) * width
        shade = colormaps["Blues"](0.3 + 0.7 * index / len(levels))
        label = f"q = {q:g}" + (" (used)" if q == own_q else "")
        bars = axes.bar(at, rows["removed"], width, color=style.ORANGE if q == own_q else shade)
        bars.set_label(label)
        counts = [f"{count:,}" if count else "" for count in rows["removed"]]
        axes.bar_label(bars, counts, fontsize=7.5, padding=1)
    axes.set_xticks(rows["size"], [f"Stage {size}" for size in rows["size"]])
    axes.set(ylabel="Anomalies removed", ylim=(0, 1.12 * max(1, *choices["removed"])))
    axes.locator_params(axis="y", integer=True)
    figure.legend(loc="outside upper right", ncols=len(levels), columnspacing=1, handlelength=1)
