"""What `combine` says first: its finding, key figures and caveats."""

import math
from collections.abc import Iterator

import polars as pl

from factorzoo.commands.combine.result import CombineResult
from factorzoo.commands.common.models import ALPHA
from factorzoo.commands.common.record import RECENT
from factorzoo.commands.common.record_views import (
    Standing,
    among,
    gain_claim,
    left_out_sentences,
    start_advice,
    too_good_sentence,
    with_interval,
)
from factorzoo.errors import listed
from factorzoo.methods.combination.rule import MIN_HISTORY
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T
from factorzoo.options.table import flag
from factorzoo.report.page import Fact
from factorzoo.report.wording import counted, number, percent

# Realised volatility this far over the target is worth a warning.
_OVERSHOOT = 1.15


def basis(result: CombineResult) -> str:
    """Which costs the net returns have paid. A cost of 0 for every series is none."""
    costs = result.weights["cost"]
    if not costs.abs().sum():
        return "before costs"
    if costs.has_nulls():
        return f"after costs for {costs.count():,} series and before costs for the rest"
    return "after costs"


def finding(result: CombineResult) -> str:
    if result.suspects:
        return too_good_sentence(result.suspects, "portfolio")
    return f"{_record(result)} {_holding(result)}"


def _record(result: CombineResult) -> str:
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
        f"ratio of {with_interval(whole.sharpe)} {basis(result)} from {whole.span}. "
        + " ".join(_verdict(result, whole, equal))
    )


def _verdict(result: CombineResult, whole: Standing, equal: Standing) -> Iterator[str]:
    """The gain is over 0, so it comes before equal weights are named."""
    if whole.sharpe.above_zero:
        yield f"{gain_claim(result.dated)}."
    else:
        loss = whole.sharpe.below_zero
        yield "That is a reliable loss." if loss else "That is no evidence of a gain."
    if math.isfinite(equal.sharpe.estimate):
        gap = "reliably less" if whole.lead.above_zero else "a gap that could be luck"
        gap = "reliably more" if whole.lead.below_zero else gap
        yield f"Equal weights gave {number(equal.sharpe.estimate)}, {gap}."
    if not whole.sharpe.above_zero:
        return
    if recent := Standing.of(result.record, "combined", RECENT):
        doubt = ", which could be luck" * (not recent.sharpe.above_zero)
        ratio = number(recent.sharpe.estimate)
        yield f"In the last ten years the combination gave {ratio}{doubt}."
    spanning = _alphas(result).filter(pl.col("t") <= SIGNIFICANT_T)["model"]
    if len(spanning):
        yield f"It has no reliably positive alpha against {' or '.join(map(_named, spanning))}."
    if basis(result) == "before costs":
        cost, lately = _break_even(result)
        yield (
            f"It breaks even at a cost of {percent(cost)} a month per series over the whole record"
            + f", and {percent(lately)} in the last ten years" * bool(lately)
            + "."
        )


def _alphas(result: CombineResult) -> pl.DataFrame:
    return result.models.filter(name="combined", term=ALPHA).drop_nulls("t")


def _named(model: str) -> str:
    return "the benchmark" if model == "Benchmark" else model


def _break_even(result: CombineResult) -> tuple[float | None, float | None]:
    """Over the whole record, and over its last ten years."""
    return result.costs["break_even"][0], result.costs["recent_break_even"][0]


def _holding(result: CombineResult) -> str:
    kept = result.weights.filter(decision="keep").height
    held = f"{kept:,} of {result.weights.height:,} series" if kept else "nothing"
    return f"As of {result.as_of} the rule holds {held}."


def facts(result: CombineResult) -> list[Fact]:
    whole = Standing.of(result.record, "combined")
    standings = {
        "Sharpe ratio, out of sample": whole,
        "Last ten years": Standing.of(result.record, "combined", RECENT),
        "Equal weights": Standing.of(result.record, "equal"),
    }
    found = [own.fact(label) for label, own in standings.items() if own and not own.too_short]
    if whole and not whole.too_short:
        target = f"a month; the target is {result.settings['target_volatility']:g}%"
        cost, lately = _break_even(result)
        per = "a month per series" + f"; {percent(lately)} in the last ten years" * bool(lately)
        found += [
            Fact("Realised volatility", percent(whole.row["volatility"]), target),
            Fact("Break-even cost", percent(cost), per),
            *(
                Fact(f"Alpha against {_named(model)}", percent(alpha), f"a month; t = {number(t)}")
                for model, alpha, t in _alphas(result).select("model", "estimate", "t").rows()
            ),
        ]
    return found


def changes_sentence(result: CombineResult) -> str:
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


def caveats(result: CombineResult) -> Iterator[str]:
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
    yield from start_advice(whole, result.settings, MIN_HISTORY)
    yield from left_out_sentences(weights)
    if missing := result.left_out.filter(item="returns")["count"].sum():
        yield f"Held series lack {counted(int(missing), 'monthly return')}, counted as 0."
    if result.dated and weights["published"].has_nulls():
        yield "To let in a series with no publication date, give the month when it became known."
