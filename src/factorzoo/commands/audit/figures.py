"""The figures of an audit."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from factorzoo.commands.audit.headline import measure
from factorzoo.commands.audit.result import AuditResult
from factorzoo.commands.audit.tables import held_t
from factorzoo.report import style
from factorzoo.report.page import Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The figure of luck ends at this multiple of the winner's Sharpe ratio.
_WIDEST = 4


def luck(result: AuditResult) -> Chart:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        samples = [("The trials", result.trials["sharpe"].to_numpy(), style.GREY)]
        if result.luck.height:
            samples.append(
                ("Best of a worthless search", result.luck["sharpe"].to_numpy(), style.ORANGE)
            )
        # Where trials have rare large losses, luck has no bound. The last bar holds its far tail.
        limit = _WIDEST * max(abs(result.sharpe), 1)
        samples = [(label, np.minimum(x, limit), colour) for label, x, colour in samples]
        edges = np.histogram_bin_edges(np.concatenate([values for _, values, _ in samples]), 50)
        for label, values, colour in samples:
            shares = np.histogram(values, edges)[0] / len(values)
            axes.stairs(shares, edges, fill=True, color=colour, alpha=0.6, label=label)
        if result.needed_sharpe < limit:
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


def record(result: AuditResult) -> Chart:
    def draw(figure: "Figure") -> None:
        axes, returns = figure.subplots(), result.returns
        sign = result.trials.filter(name=result.best)["direction"][0]
        cost = pl.col("cost").fill_null(strategy="mean").fill_null(0)
        total = returns.select((sign * pl.col("gross") - cost).cum_sum()).to_series().to_numpy()
        dates = returns.to_series().cast(pl.String).to_numpy().astype("M8[D]")
        last = int((dates < np.datetime64(result.settings["holdout"])).sum()) - 1
        axes.plot(dates[: last + 1], total[: last + 1], color=style.GREY, label="Chosen on these")
        axes.plot(dates[last:], total[last:], color=style.BLUE, label="The holdout")
        axes.axvline(dates[last], color=style.BLACK, ls=":")
        axes.set(ylabel="Sum of returns, %")
        figure.legend(loc="outside upper left", ncols=2)

    caption = "The winner before and after the start of the holdout, net of any known costs."
    return Chart("record", caption, draw)


def path(result: AuditResult) -> Chart:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        t = held_t(result.settings)
        scored = result.path.filter(~pl.col("suspect")).select("trials", "luck_t", t=t).drop_nulls()
        order, luck, t_values = scored.to_numpy().T
        axes.plot(order, t_values, "o", color=style.GREY, label="Each trial", ms=3, rasterized=True)
        best = np.maximum.accumulate(t_values)
        axes.step(order, best, where="post", color=style.BLUE, label="The best so far")
        axes.plot(order, luck, color=style.ORANGE, label="Luck, in independent trials")
        axes.set(xlabel="Trials, in the order of their scores", ylabel="Net t before the holdout")
        axes.locator_params(axis="x", integer=True)
        figure.legend(loc="outside upper left", ncols=3)

    caption = (
        "The search's scores, but for suspect and failed trials. Trials that build on earlier "
        "scores can climb far above luck's line, even on noise."
    )
    return Chart("path", caption, draw)
