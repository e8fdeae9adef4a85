"""Is it real, is it new, and is it worth its costs? The three answers, and the verdict."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import polars as pl

from factorzoo.commands.common.doubts import doubt_sentences
from factorzoo.commands.vet.review import Measure, Review
from factorzoo.errors import listed
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T, ruled_out
from factorzoo.methods.verdicts.novelty import COVERAGE, Spanning, is_explained
from factorzoo.methods.verdicts.plausibility import too_good
from factorzoo.report.wording import chance, counted, number, percent

Verdict = Literal["suspect", "broken", "unproven", "too costly", "not new", "tradable"]

REAL, NEW, WORTH = "Is it real?", "Is it new?", "Is it worth its costs?"


class Answer(NamedTuple):
    """An answer is "no" only if the evidence is against, and "not shown" if it is merely weak.

    `reason` is one sentence, but for a suspect record. `failure` is the verdict that follows.
    """

    answer: Literal["yes", "no", "not shown", "untested", "partly tested"]
    reason: str
    failure: Verdict | None = None


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    answers: dict[str, Answer]

    def table(self) -> pl.DataFrame:
        rows = [(question, each.answer, each.reason) for question, each in self.answers.items()]
        return pl.DataFrame(rows, ["question", "answer", "reason"], orient="row")


def rule(review: Review, leak: str | None = None) -> Ruling:
    """`leak` says why the candidate's own sort makes it suspect, if it does."""
    if cause := leak or _suspicion(review):
        waiting = Answer("untested", "The record must be explained first.")
        return Ruling("suspect", {REAL: Answer("no", cause), NEW: waiting, WORTH: waiting})
    real = _real(review)
    new, worth = _new(review), _worth(review, real)
    verdict = real.failure or worth.failure or new.failure or "tradable"
    return Ruling(verdict, {REAL: real, NEW: new, WORTH: worth})


def _suspicion(review: Review) -> str | None:
    if review.facts.suspect:
        return doubt_sentences({"": review.facts}, named=False)[0]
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
    part = ""
    if whole.months[0] < COVERAGE * total:
        part = f", from {whole.months[0]:.0f} of its {total:.0f} months"
    elif whole.months[0] > measure.outlook.before.months[0]:
        part = f", over all {whole.months[0]:.0f} months"
    return f"{percent(whole.mean[0])} a month (t = {number(whole.t[0])}{part})"


def _shortfall(review: Review, measure: Measure, *, net: bool = False) -> str | None:
    """Why a mean or an alpha cannot be counted on, if it cannot."""
    tried, p = review.search.tried, review.chance(measure, net=net)
    if measure.whole.t[0] < -SIGNIFICANT_T:
        return "is significantly below 0, against the claimed direction"
    if not measure.whole.t[0] > SIGNIFICANT_T:
        return "is not significantly above 0"
    if measure.p_search is not None and measure.p_search > review.standards.significance:
        if review.search.held_out:
            return f"did not pass its audit (p = {measure.p_search:.2f})"
        return f"is what luck gives the best of these {tried:,} trials (p = {measure.p_search:.2f})"
    if p > 0.5:
        return None
    allowed = f"a search of {tried:,}" if tried > 1 else "luck"
    allowed = "costs" if net else allowed
    return f"is only {chance(p)} likely to last, allowing for {allowed} and decay"


def _real(review: Review) -> Answer:
    mean, alpha = review.mean, review.alpha
    live = mean.outlook.after
    if live and review.backtest_end and mean.outlook.p_live < review.standards.significance:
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
    shown = {name: f"{name} of {_shown(review, measure)}" for name, measure in measures.items()}
    reasons = [f"{shown[name]} {fault}" for name, fault in faults.items()]
    if alpha and faults["mean"] == faults["alpha"]:
        reasons = [f"{shown['mean']} {faults['mean']}, and the same goes for its {shown['alpha']}"]
    wholes = [measure.whole for measure in measures.values()]
    against = all(ruled_out(whole.mean[0], whole.se[0], review.hurdle) for whole in wholes)
    return Answer("no" if against else "not shown", f"Its {'; its '.join(reasons)}.", "unproven")


def _not_new(review: Review, alpha: float, se: float, reason: str) -> Answer:
    against = is_explained(alpha, se, review.mean.whole.mean[0], review.hurdle)
    return Answer("no" if against else "not shown", reason, "not new")


def _new(review: Review) -> Answer:
    if review.series is None:
        return Answer(
            "untested", "A quoted result has no returns to compare with a benchmark or a zoo."
        )
    against, alpha = listed(review.benchmark.names) if review.benchmark else "", review.alpha
    if against and alpha is None:
        return Answer("no", f"It is a combination of {against}, so it has no alpha.", "not new")
    by_zoo = _new_to_the_zoo(review, review.spanning) if review.spanning else None
    if alpha:
        # Costs count here only if the mean can bear them; otherwise they are the next question's.
        borne = review.cost is not None and review.chance(review.mean, net=True) > 0.5
        if fault := _shortfall(review, alpha) or (borne and _shortfall(review, alpha, net=True)):
            reason = f"Its alpha of {_shown(review, alpha)} against {against} {fault}."
            answer = _not_new(review, alpha.whole.mean[0], alpha.whole.se[0], reason)
            firmer = answer.answer != "no" and by_zoo and by_zoo.answer == "no"
            return by_zoo if by_zoo and firmer else answer
    if by_zoo:
        return by_zoo
    absent = "no zoo was given"
    if review.background.peers:
        absent = "no zoo series covers enough of its months"
    if alpha is None:
        return Answer("untested", f"There is no benchmark, and {absent}.")
    reason = f"It has an alpha of {_shown(review, alpha)} against {against}, but {absent}."
    return Answer("partly tested", reason)


def _new_to_the_zoo(review: Review, found: Spanning) -> Answer:
    fit, beside = found.fit, f"the zoo's {listed(found.names, 3)}"
    if review.benchmark:
        beside = f"the benchmark and {beside}"
    if not fit.usable[0]:
        reason = f"Over {fit.months[0]} months it is reproduced exactly by {beside}."
        return Answer("no", reason, "not new")
    left = f"{percent(fit.alpha[0])} a month (t = {number(fit.t[0])})"
    if found.names:
        kept = f"It keeps an alpha of {left} against {beside}."
        lost = f"Against {beside}, its alpha is only {left}."
    else:
        none = f"None of the {found.compared:,} zoo series compared helps to explain it"
        what = "alpha" if review.benchmark else "mean"
        kept, lost = f"{none}, and its {what} is {left}.", f"{none}, but its {what} is only {left}."
    # Dozens of series leave so little noise that a trivial alpha can be significant.
    if found.broad and fit.alpha[0] < review.hurdle:
        return Answer("no", lost, "not new")
    if fit.t[0] > SIGNIFICANT_T:
        return Answer("yes", kept)
    if not found.names:
        return Answer("not shown", lost, "not new")
    return _not_new(review, fit.alpha[0], fit.se[0], lost)


def _worth(review: Review, real: Answer) -> Answer:
    if review.cost is None:
        return Answer("untested", "No cost is known: give one with --cost, in % a month.")
    measures = [measure for measure in (review.alpha, review.mean) if measure]
    best = max(measures, key=lambda measure: review.chance(measure, net=True))
    p, expected = review.chance(best, net=True), float(best.outlook.belief.mean[0])
    whole, faded = best.whole, ""
    if p <= 0.5 and whole.mean[0] > max(review.cost, expected):
        why = (
            "that could be luck" if real.answer == "not shown" else "returns fade and costs do not"
        )
        faded = f" (it earned {percent(whole.mean[0])}, but {why})"
    reason = (
        f"Trading it costs {percent(review.cost)} a month, against an expected "
        f"{'alpha' if best is review.alpha else 'return'} of {percent(expected)}{faded}, so its "
        f"chance of clearing the hurdle is {chance(p)}."
    )
    if review.facts.costs == "paid":
        reason = (
            f"Its returns are net of costs, and its chance of clearing the hurdle is {chance(p)}."
        )
    if p > 0.5:
        return Answer("yes", reason)
    # Where the return itself is in doubt, costs are to blame only if even its past was below them.
    against = real.answer != "not shown" or whole.mean[0] < review.cost
    return Answer("no" if against else "not shown", reason, "too costly")
