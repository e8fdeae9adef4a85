"""The top of a report for a run saved in format 1, which has a probability but no verdict."""

from typing import TYPE_CHECKING

from factorzoo.report.page import Fact
from factorzoo.report.wording import chance, number, percent

if TYPE_CHECKING:
    from factorzoo.analyses.vet.result import VetResult

_WORDS = (
    (0.9, "is very likely"),
    (2 / 3, "is probably"),
    (1 / 3, "may or may not be"),
    (0.1, "is probably not"),
    (0.0, "is very unlikely to be"),
)


def finding(result: "VetResult") -> str:
    verdict = next(words for least, words in _WORDS if (result.p_tradable or 0) >= least)
    tried = result.model["tried"]
    picked = f", picked from {tried:,} tried," if tried > 1 else ""
    return (
        f"This signal{picked} {verdict} tradable. It earned {percent(result.in_sample['mean'])} "
        f"a month in sample (t = {number(result.in_sample['t'])}); from now on, expect "
        f"{percent(result.expected_return)}."
    )


def facts(result: "VetResult") -> list[Fact]:
    interval = " to ".join(map(percent, result.interval or ()))
    hurdle = f"true mean above {result.settings['min_premium']:g}% a month"
    past = [
        Fact("Past alpha", f"{percent(alpha)} a month", f"t = {number(t)}, against {factors}")
        for alpha, t, factors in result.alphas.tail(1)
        .select("alpha", "t", "factors")
        .drop_nulls()
        .rows()
    ]
    return [
        Fact("Base rate", chance(result.base_rate), "chance that a published signal is tradable"),
        Fact(
            "Expected return",
            f"{percent(result.expected_return)} a month",
            f"90% interval {interval}",
        ),
        Fact("Probability tradable", chance(result.p_tradable), hurdle),
        *past,
    ]


def caveats(result: "VetResult") -> list[str]:
    source = (
        f"The prior comes from {result.forerunners.height:,} published anomalies in {result.zoo}, "
        f"as of {result.settings['as_of']}. Returns are before trading costs. For a verdict that "
        "weighs novelty and costs, run vet again."
    )
    return [source, *result.notes]
