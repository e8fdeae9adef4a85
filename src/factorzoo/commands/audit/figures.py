"""The figures of an audit."""

from typing import TYPE_CHECKING

import numpy as np

from factorzoo.commands.audit.headline import measure
from factorzoo.commands.audit.result import AuditResult
from factorzoo.report import style
from factorzoo.report.page import Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def luck(result: AuditResult) -> Chart:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        samples = [("The trials", result.trials["sharpe"].to_numpy(), style.GREY)]
        if result.luck.height:
            samples.append(
                ("Best of a worthless search", result.luck["sharpe"].to_numpy(), style.ORANGE)
            )
        edges = np.histogram_bin_edges(np.concatenate([values for _, values, _ in samples]), 50)
        for label, values, colour in samples:
            shares = np.histogram(values, edges)[0] / len(values)
            axes.stairs(shares, edges, fill=True, color=colour, alpha=0.6, label=label)
        axes.axvline(result.needed_sharpe, color=style.BLACK, ls=":", label="Needed to pass")
        axes.axvline(result.sharpe, color=style.BLUE, label="The winner")
        axes.set(xlabel=f"Yearly {measure(result)}", ylabel="Share")
        axes.yaxis.set_major_formatter("{x:.0%}")
        figure.legend(loc="outside upper left", ncols=4)

    return Chart("luck", "The winner, against the other trials and against luck.", draw)


def overfitting(result: AuditResult) -> Chart | None:
    def draw(figure: "Figure") -> None:
        pairs, ranks = figure.subplots(1, 2, width_ratios=(3, 2))
        inside, outside, rank = (
            result.halves.select("in_sample", "out_of_sample", "rank").to_numpy().T
        )
        for chosen, colour, label in (
            (rank >= 0.5, style.BLUE, "At or above the median in the other half"),
            (rank < 0.5, style.ORANGE, "Below it"),
        ):
            look = {"ms": 2, "mew": 0, "alpha": 0.35, "rasterized": True}
            pairs.plot(inside[chosen], outside[chosen], "o", color=colour, **look)
            shares = np.histogram(rank[chosen], 20, (0, 1))[0] / len(rank)
            ranks.stairs(shares, np.linspace(0, 1, 21), fill=True, color=colour, label=label)
        pairs.axhline(0, color=style.BLACK, lw=0.8)
        pairs.set(xlabel="Sharpe ratio in the half that chose it", ylabel="In the other half")
        ranks.set(xlabel="Percentile in the other half", ylabel="Share of halves", xlim=(0, 1))
        for axis in (ranks.xaxis, ranks.yaxis):
            axis.set_major_formatter("{x:.0%}")
        figure.legend(loc="outside upper left", ncols=2)

    caption = (
        "Each half's winner against its result in the other half. The points slope down even for "
        "a real winner, because its two halves add up to one fixed record."
    )
    return Chart("overfitting", caption, draw) if result.halves.height else None
