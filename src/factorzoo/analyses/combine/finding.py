"""What `combine` says first: its finding, key figures and caveats."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from factorzoo.analyses.common.record import RECENT
from factorzoo.analyses.common.record_views import (
    Standing,
    among,
    gain_claim,
    left_out_sentences,
    too_good_sentence,
    with_interval,
)
from factorzoo.errors import listed
from factorzoo.options import flag
from factorzoo.report.page import Fact
from factorzoo.report.wording import number, percent

if TYPE_CHECKING:
    from factorzoo.analyses.combine.result import CombineResult

# Realised volatility this far over the target is worth a warning.
_OVERSHOOT = 1.15


def basis(result: "CombineResult") -> str:
    """Which costs the net returns have paid. A cost of 0 for every series is none."""
    costs = result.weights["cost"]
    if not costs.abs().sum():
        return "before costs"
    if costs.has_nulls():
        return f"after costs for {costs.count():,} series and before costs for the rest"
    return "after costs"


def finding(result: "CombineResult") -> str:
    if result.suspects:
        return too_good_sentence(result.suspects, "portfolio")
    return f"{_record(result)} {_holding(result)}"


def _record(result: "CombineResult") -> str:
    whole, equal = (Standing.of(result.record, name) for name in ("combined", "equal"))
    untested = f"The weights, {basis(result)} and {among(result.dated)}, are untested."
    if whole is None or equal is None:
        return f"There is no out-of-sample record yet. {untested}"
    if whole.too_short:
        return f"{whole.too_short} {untested}"
    if math.isnan(whole.sharpe.estimate):
        return (
            f"From {whole.span} the rule found nothing worth holding {basis(result)} "
            f"{among(result.dated)}."
        )
    return (
        f"Refitted each December {among(result.dated)}, the combination earned a yearly Sharpe "
        f"ratio of {with_interval(whole.sharpe)} {basis(result)} from {whole.span}, against "
        f"{number(equal.sharpe.estimate)} for equal weights. {_verdict(result, whole)}"
    )


def _verdict(result: "CombineResult", whole: Standing) -> str:
    if not whole.sharpe.above_zero:
        loss = whole.sharpe.below_zero
        return "That is a reliable loss." if loss else "That is no evidence of a gain."
    if whole.lead.above_zero:
        rival = "Equal weights did reliably worse."
    elif whole.lead.below_zero:
        rival = "Equal weights did reliably better."
    else:
        rival = "The gap to equal weights could be luck."
    said = f"{gain_claim(result.dated)}. {rival}"
    if recent := Standing.of(result.record, "combined", RECENT):
        doubt = ", which could be luck" * (not recent.sharpe.above_zero)
        said += f" The last ten years gave {number(recent.sharpe.estimate)}{doubt}."
    if basis(result) == "before costs":
        cost = percent(_break_even(result))
        said += f" At a cost of {cost} a month per series, those weights would have earned nothing."
    return said


def _break_even(result: "CombineResult") -> float | None:
    return next(iter(result.costs["break_even"]), None)


def _holding(result: "CombineResult") -> str:
    kept = result.weights.filter(decision="keep").height
    held = f"{kept:,} of {result.weights.height:,} series" if kept else "nothing"
    return f"As of {result.as_of} the rule holds {held}."


def facts(result: "CombineResult") -> list[Fact]:
    whole = Standing.of(result.record, "combined")
    standings = {
        "Sharpe ratio, out of sample": whole,
        "Last ten years": Standing.of(result.record, "combined", RECENT),
        "Equal weights": Standing.of(result.record, "equal"),
    }
    found = [own.fact(label) for label, own in standings.items() if own and not own.too_short]
    if whole and not whole.too_short:
        target = f"a month; the target is {result.settings['target_volatility']:g}%"
        found += [
            Fact("Realised volatility", percent(whole.row["volatility"]), target),
            Fact("Break-even cost", percent(_break_even(result)), "a month per series"),
        ]
    return found


def changes_sentence(result: "CombineResult") -> str:
    assert result.previous
    earlier, changes = dict(result.previous), result.changes
    since = f"Since the run as of {earlier.pop('as_of')}"
    if not changes.height:
        return f"{since}, no weight has changed."
    counts = [
        f"{len(names):,} {action}" + f" ({listed(names, 3)})" * (action in ("added", "removed"))
        for action in ("added", "removed", "raised", "cut")
        if len(names := changes.filter(action=action)["name"])
    ]
    differ = [flag(name) for name, value in earlier.items() if result.settings[name] != value]
    return (
        f"{since}: {', '.join(counts)}. The trades sum to {changes['change'].abs().sum():.3f}."
        + f" That run had another {listed(differ)}." * bool(differ)
    )


def caveats(result: "CombineResult") -> Iterator[str]:
    weights, target = result.weights, result.settings["target_volatility"]
    if result.previous:
        yield changes_sentence(result)
    whole = Standing.of(result.record, "combined")
    if whole and not whole.too_short and whole.row["volatility"] > _OVERSHOOT * target:
        over = whole.row["volatility"] / target - 1
        yield f"Realised volatility ran {over:.0%} above the target."
    if 0 < result.volatility < 0.995 * target:
        yield (
            f"--max-weight keeps the predicted volatility at {percent(result.volatility)} a month, "
            f"under the target of {target:g}%."
        )
    costless = weights.filter(pl.col("cost").is_null(), decision="keep")["name"]
    if len(costless) and basis(result) != "before costs":
        yield f"No cost is known for {listed(costless)}, which favours them. Add it to the catalog."
    yield from left_out_sentences(weights)
    if result.dated and weights["published"].has_nulls():
        yield "To let in a series with no publication date, give the month when it became known."
