"""The demo's report."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from factorzoo.commands.demo.result import DemoResult
from factorzoo.methods.verdicts.hurdle import describe_hurdle
from factorzoo.report import style
from factorzoo.report.page import Chart, Column, Fact, Page, Section, TableView

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LOOKS = {
    "spanned": (style.ORANGE, "o"),
    "removed": (style.GREY, "s"),
    "past": (style.GREEN, "D"),
    "remaining": (style.BLUE, "^"),
    "negligible": (style.ORANGE, "o"),
    "undecided": (style.GREY, "s"),
    "tradable": (style.BLUE, "^"),
}


def report(result: DemoResult) -> Page:
    calls = {row["verdict"]: row for row in result.verdicts.iter_rows(named=True)}
    spanned, tradable, new = calls["spanned"], calls["tradable"], result.candidate
    real = result.anomalies.filter(pl.col("true_alpha") != 0).height
    forecast, truth = (result.prior[name].to_numpy() for name in ("forecast", "truth"))
    verdicts = _verdicts_view(result)
    steps = {"command": Column("Step"), "found": Column("Found"), "truth": Column("Truth")}
    story = TableView("story", "Each step, and the truth behind it.", result.story, steps)
    return Page(
        title="Demo, on simulated data",
        finding=_finding(result)
        + (
            f"Of {result.anomalies.height} simulated anomalies, {real} truly have an alpha. The "
            f"scan calls {spanned['given']} spanned, {spanned['missed']} of them wrongly. Ranking "
            f"calls {tradable['given']} tradable, {tradable['missed']} of them wrongly."
        ),
        facts=[
            Fact(
                "A new signal's forecast",
                f"{new['expected']:.2f}% a month",
                f"90% interval {new['low']:.2f} to {new['high']:.2f}; truth {new['truth']:.2f}",
            ),
            Fact(
                "Mean prior variance",
                f"{forecast.mean():.2f} %²",
                f"forecast from a stock panel; truth {truth.mean():.2f}",
            ),
        ],
        caveats=["All of this is simulated. It shows what the methods do, not how markets behave."],
        summary_table=story if result.story.height else verdicts,
        links={f"The {name} report": f"{name}/report.html" for name in result.parts},
        sections=[
            *([Section("From a signal to a portfolio", [story])] if result.story.height else []),
            Section(
                "Verdicts against the truth",
                [
                    verdicts,
                    Chart(
                        "verdicts",
                        "Each anomaly's estimated alpha against its true one, marked by verdict.",
                        partial(_draw_verdicts, result.anomalies),
                    ),
                ],
            ),
            Section(
                "The base rate against the truth",
                [
                    Chart(
                        "prior",
                        "The forecast of the prior variance. It rests on the 60 months before, "
                        "so it turns after the truth does.",
                        partial(_draw_prior, result.prior),
                    )
                ],
            ),
        ],
    )


def _finding(result: DemoResult) -> str:
    if not result.story.height:  # A run saved in format 1 has no story.
        return ""
    found = dict(result.story.select("command", "found").rows())
    return f"The simulated stock signal {found['vet']}. In a portfolio, {found['combine']}. "


def _verdicts_view(result: DemoResult) -> TableView:
    columns = {
        "command": Column("Command"),
        "verdict": Column("Verdict"),
        "given": Column("Anomalies"),
        "miss": Column("Wrong if it truly"),
        "missed": Column("Wrong"),
        "share_missed": Column("Share", ".0%"),
    }
    note = (
        f"The hurdle is {describe_hurdle(result.settings.get('min_premium'))}. The scan's q of "
        f"{result.settings['q']:g} is about groups, and remaining means only that spanning was not "
        "shown."
    )
    return TableView("verdicts", "How often each verdict is wrong.", result.verdicts, columns, note)


def _draw_verdicts(anomalies: pl.DataFrame, figure: "Figure") -> None:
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


def _draw_prior(prior: pl.DataFrame, figure: "Figure") -> None:
    axes, months = figure.subplots(), np.array(prior["month"].to_list(), "datetime64[M]")
    axes.plot(months, prior["truth"], "--", color=style.BLACK, label="Truth")
    axes.plot(months, prior["forecast"], color=style.BLUE, label="Forecast")
    axes.set(ylabel="Prior variance, %²", ylim=(0, None))
    figure.legend(loc="outside upper right", ncols=2)
