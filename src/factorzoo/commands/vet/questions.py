"""Is it real, is it new, and is it worth its costs? The three answers, and the verdict."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from factorzoo.commands.vet.review import Measure, Review
from factorzoo.errors import listed
from factorzoo.methods.sorts.biases import ADJUSTED_PRICE
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T
from factorzoo.methods.verdicts.novelty import COVERAGE
from factorzoo.methods.verdicts.plausibility import BEST_IC, leaks, too_good
from factorzoo.numerics.arrays import Floats
from factorzoo.report.wording import chance, counted, number, percent

Verdict = Literal["suspect", "broken", "unproven", "too costly", "not new", "tradable"]

REAL, NEW, WORTH = "Is it real?", "Is it new?", "Is it worth its costs?"
_ADJUSTED = f"Its name gives the cause: {ADJUSTED_PRICE}"


class Answer(NamedTuple):
    """`failure` is the verdict that a "no" leads to."""

    answer: Literal["yes", "no", "untested", "partly tested"]
    reason: str
    failure: Verdict | None = None


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    answers: dict[str, Answer]

    def table(self) -> pl.DataFrame:
        rows = [(question, each.answer, each.reason) for question, each in self.answers.items()]
        return pl.DataFrame(rows, ["question", "answer", "reason"], orient="row")


def rule(review: Review, ic: Floats | None, *, adjusted_price: bool = False) -> Ruling:
    """`ic` holds a stock-level signal's rank correlations with the returns that it predicts."""
    if cause := _ADJUSTED if adjusted_price else _suspicion(review, ic):
        waiting = Answer("untested", "The record must be explained first.")
        return Ruling("suspect", {REAL: Answer("no", cause), NEW: waiting, WORTH: waiting})
    real, new, worth = _real(review), _new(review), _worth(review)
    verdict = real.failure or worth.failure or new.failure or "tradable"
    return Ruling(verdict, {REAL: real, NEW: new, WORTH: worth})


def _suspicion(review: Review, ic: Floats | None) -> str | None:
    if ic is not None and leaks(ic):
        return (
            f"Its rank correlation with the return that it should predict averages "
            f"{number(float(np.nanmean(ic)))}, where real signals stay under {BEST_IC:g}. Most "
            "likely it already knows that return: check --timing, and when its inputs were known."
        )
    for kind, sharpe, months in review.sharpe_ratios():
        if too_good(sharpe, months):
            return (
                f"{kind} of {number(sharpe, '.1f')} a year over {months} months is "
                "beyond any published anomaly's. The likely cause is look-ahead in the signal or "
                "the sample; stale or smoothed prices can do it too."
            )
    return None


def _shown(review: Review, measure: Measure) -> str:
    whole, total = measure.whole, review.mean.whole.months[0]
    part = f", from {whole.months[0]:.0f} of its {total:.0f} months" * bool(
        whole.months[0] < COVERAGE * total
    )
    return f"{percent(whole.mean[0])} a month (t = {number(whole.t[0])}{part})"


def _shortfall(review: Review, measure: Measure, *, net: bool = False) -> str | None:
    """Why a mean or an alpha cannot be counted on, if it cannot."""
    tried, p = review.search.tried, review.chance(measure, net=net)
    if measure.whole.t[0] < -SIGNIFICANT_T:
        return "is significantly below 0, against the claimed --direction"
    if not measure.whole.t[0] > SIGNIFICANT_T:
        return "is not significantly above 0"
    if measure.p_search is not None and measure.p_search > review.standards.significance:
        return f"is what luck gives the best of these {tried:,} trials (p = {measure.p_search:.2f})"
    if p > 0.5:
        return None
    allowed = "costs" if net else f"a search of {tried:,}" if tried > 1 else "luck"
    return f"is only {chance(p)} likely to last, allowing for {allowed} and decay"


def _real(review: Review) -> Answer:
    mean, alpha = review.mean, review.alpha
    live = mean.outlook.after
    if live and mean.outlook.p_live < review.standards.significance:
        reason = (
            f"Its last {counted(int(live.months[0]), 'live month')} earned "
            f"{percent(live.mean[0])} a month, significantly below the "
            f"{percent(mean.outlook.at_launch.mean[0])} that was to be expected after a backtest "
            f"of {percent(mean.outlook.before.mean[0])}."
        )
        return Answer("no", reason, "broken")
    measures = {"mean": mean, **({"alpha": alpha} if alpha else {})}
    faults = {name: _shortfall(review, measure) for name, measure in measures.items()}
    for name, measure in measures.items():
        if faults[name] is None:
            lasting = chance(review.chance(measure, net=False))
            return Answer(
                "yes", f"Its {name} of {_shown(review, measure)} is {lasting} likely to last."
            )
    reasons = [
        f"Its {name} of {_shown(review, measures[name])} {fault}." for name, fault in faults.items()
    ]
    return Answer("no", " ".join(reasons), "unproven")


def _new(review: Review) -> Answer:
    if review.series is None:
        return Answer(
            "untested", "A quoted result has no returns to compare with a benchmark or a zoo."
        )
    against = listed(review.benchmark.names) if review.benchmark else ""
    if against:
        alpha = review.alpha
        if alpha is None:
            return Answer("no", f"It is a combination of {against}, so it has no alpha.", "not new")
        # Costs count here only if the mean can bear them; otherwise they are the next question's.
        borne = review.cost is not None and review.chance(review.mean, net=True) > 0.5
        if fault := _shortfall(review, alpha) or (borne and _shortfall(review, alpha, net=True)):
            return Answer(
                "no", f"Its alpha of {_shown(review, alpha)} against {against} {fault}.", "not new"
            )
    found = review.spanning
    if found is None:
        absent = (
            "no zoo was given" if not review.background.peers else "no zoo series covers its months"
        )
        if not against:
            return Answer("untested", f"There is no benchmark, and {absent}.")
        assert review.alpha
        reason = (
            f"It has an alpha of {_shown(review, review.alpha)} against {against}, but {absent}."
        )
        return Answer("partly tested", reason)
    beside = "the benchmark and " * bool(against) + f"the zoo's {listed(found.names, 3)}"
    if not found.fit.usable[0]:
        reason = f"Over {found.fit.months[0]} months it is reproduced exactly by {beside}."
        return Answer("no", reason, "not new")
    left = f"{percent(found.fit.alpha[0])} a month (t = {number(found.fit.t[0])})"
    if not found.names:
        explained = f"None of the {found.compared:,} zoo series compared helps to explain it."
        return Answer("yes", f"{explained} Its {'alpha' if against else 'mean'} is {left}.")
    # Dozens of series leave so little noise that a trivial alpha can be significant.
    trivial = found.broad and found.fit.alpha[0] < review.hurdle
    if found.fit.t[0] > SIGNIFICANT_T and not trivial:
        return Answer("yes", f"It keeps an alpha of {left} against {beside}.")
    return Answer("no", f"Against {beside}, its alpha is only {left}.", "not new")


def _worth(review: Review) -> Answer:
    measures = [measure for measure in (review.alpha, review.mean) if measure]
    if review.cost is None:
        return Answer("untested", "No cost is known. Give one with --cost, in % a month.")
    best = max(measures, key=lambda measure: review.chance(measure, net=True))
    p, expected = review.chance(best, net=True), float(best.outlook.belief.mean[0])
    reason = (
        f"Trading it costs {percent(review.cost)} a month, against an expected "
        f"{'alpha' if best is review.alpha else 'return'} of {percent(expected)}. Net of that, "
        f"its chance of clearing the hurdle is {chance(p)}."
    )
    return Answer("yes", reason) if p > 0.5 else Answer("no", reason, "too costly")
