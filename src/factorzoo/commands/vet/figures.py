"""The figures of `vet`."""

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from factorzoo.commands.vet.result import VetResult
from factorzoo.report import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_POINTS = 1500
_LINES = {
    "your search": (style.RED, "-"),
    "not mined": (style.BLUE, "-"),
    "best of 10": (style.SKY, "--"),
    "best of 100": (style.GREEN, "--"),
    "best of 1,000": (style.PINK, "--"),
    "zero-mean normal": (style.ORANGE, "-."),
    "face value": (style.BLACK, "-."),
    "base rate": (style.GREY, ":"),
}


def forecasts(result: VetResult) -> list[tuple[str, float, tuple[float, float]]]:
    """Each forecast that was made, with its interval."""
    rows = [
        ("True mean from now on", result.expected_return, result.interval),
        ("True alpha from now on", result.expected_alpha, result.alpha_interval),
        ("Mean of the next ten years", result.expected_return, result.predictive_interval),
    ]
    return [(label, centre, span) for label, centre, span in rows if span and centre is not None]


def outlook(result: VetResult, figure: "Figure") -> None:
    """What was earned beside what to expect, on one scale."""
    axes = figure.subplots()
    rows = [("Earned in sample", result.in_sample["mean"], None, style.BLACK)]
    if result.after_publication:
        rows.append(("Earned lately", result.after_publication["mean"], None, style.BLACK))
    ranges = [(label, centre, span, style.BLUE) for label, centre, span in forecasts(result)]
    for place, (_, centre, span, colour) in enumerate([*rows, *ranges]):
        if span:
            axes.plot(span, [place, place], color=colour, lw=7, solid_capstyle="butt")
        axes.plot(centre, place, "o", color=style.BLACK, mec="white", ms=9)
        label = f"{centre:.2f}".replace("-", "−")
        axes.annotate(label, (centre, place), (0, 8), textcoords="offset points", ha="center")
    labels = [row[0] for row in [*rows, *ranges]]
    axes.axvline(0, color=style.GREY, lw=0.8)
    axes.axvline(result.hurdle + (result.cost or 0), color=style.RED, ls="--", lw=1)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="Return, % a month", ylim=(len(labels) - 0.5, -0.8))


def forerunners(result: VetResult, figure: "Figure") -> None:
    table = result.forerunners.gather_every(result.forerunners.height // _MOST_POINTS + 1)
    axes = figure.subplots()
    # Precise records weigh more in the fit, so they are drawn larger.
    se = table["se_after"].to_numpy()
    precision = (np.median(se) / se) ** 2
    after = table["mean_after"].to_numpy()
    lower, upper = np.quantile(after, [0.25, 0.75])
    shown = after.clip(lower - 4 * (upper - lower), upper + 4 * (upper - lower))
    before, sizes = table["mean_in_sample"].to_numpy(), np.clip(16 * precision, 4, 70)
    inside = shown == after
    look: dict[str, Any] = {"color": style.GREY, "alpha": 0.6, "lw": 0}
    axes.scatter(before[inside], shown[inside], sizes[inside], label="published anomalies", **look)
    for marker, outside in (("^", after > shown), ("v", after < shown)):
        axes.scatter(before[outside], shown[outside], marker=marker, **look)
    axes.axline((0, 0), slope=1, color=style.BLACK, lw=0.8, ls=":", label="no decay")
    axes.axhline(0, color=style.GREY, lw=0.8)
    claimed = result.in_sample["mean"]
    _, expected, interval = forecasts(result)[0]
    axes.plot([claimed, claimed], interval, color=style.BLUE, lw=2.5)
    axes.plot(claimed, expected, "D", color=style.BLUE, label="candidate's forecast")
    axes.set(xlabel="Mean in sample, % a month", ylabel="Mean after publication, % a month")
    axes.legend(loc="upper left")


def sensitivity(table: pl.DataFrame, min_premium: float, figure: "Figure") -> None:
    axes = figure.subplots()
    for place, rows in enumerate(table.partition_by("prior")):
        prior = rows["prior"][0]
        colour, dashes = _LINES[prior]
        look = {"color": colour, "ls": dashes, "lw": 1.3 if place else 3, "label": prior}
        axes.plot(rows["min_premium"], 100 * rows["p_tradable"], **look)
    axes.axvline(min_premium, color=style.RED, ls="--", lw=1)
    axes.set(xlabel="Threshold, % a month", ylabel="Chance of exceeding it, %", ylim=(0, 102))
    figure.legend(loc="outside right upper")


def cumulative(table: pl.DataFrame, published: str | None, figure: "Figure") -> None:
    axes = figure.subplots()
    months = table["month"].to_numpy().astype("datetime64[M]")
    axes.plot(months, table["cumulative"], color=style.BLUE, label="return")
    if table["hedged"].count():
        axes.plot(months, table["hedged"], color=style.ORANGE, label="benchmark hedged out")
    if published:
        month = np.array([published], "datetime64[M]")[0]
        axes.axvline(month, color=style.GREY, ls="--", lw=1, label="end of the backtest")
    axes.set_ylabel("Sum of monthly returns, %")
    axes.legend()
