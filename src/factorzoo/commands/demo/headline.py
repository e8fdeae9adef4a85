"""What the demo says first."""

import polars as pl

from factorzoo.commands.demo.result import DemoResult
from factorzoo.report.page import Fact, Headline

_SIMULATED = "All of this is simulated. It shows what the methods do, not how markets behave."


def headline(result: DemoResult) -> Headline:
    return Headline(
        " ".join([*_the_signal(result), _the_zoo(result)]), _facts(result), [_SIMULATED]
    )


def _the_signal(result: DemoResult) -> list[str]:
    if result.story.is_empty():
        return []
    found = dict(result.story.select("command", "found").rows())
    return [f"The simulated stock signal {found['vet']}.", f"As a book, {found['combine']}."]


def _the_zoo(result: DemoResult) -> str:
    calls = {row["verdict"]: row for row in result.verdicts.iter_rows(named=True)}
    spanned, tradable = calls["spanned"], calls["tradable"]
    real = result.anomalies.filter(pl.col("true_alpha") != 0).height
    return (
        f"Of {result.anomalies.height} simulated anomalies, {real} truly have an alpha: the scan "
        f"calls {spanned['given']} spanned, {spanned['missed']} of them wrongly, and rank calls "
        f"{tradable['given']} tradable, {tradable['missed']} of them wrongly."
    )


def _facts(result: DemoResult) -> list[Fact]:
    new = result.candidate
    forecast, truth = (result.prior[name].to_numpy() for name in ("forecast", "truth"))
    return [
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
    ]
