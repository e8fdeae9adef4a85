"""The verdict of `vet` in a few sentences, its three answers and its key figures."""

import polars as pl

from factorzoo.commands.common.doubts import restored
from factorzoo.commands.vet.questions import NEW, REAL, WORTH
from factorzoo.commands.vet.result import VetResult
from factorzoo.errors import listed
from factorzoo.methods.sorts.biases import ONLY_SURVIVORS
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T, describe_hurdle
from factorzoo.methods.verdicts.novelty import COVERAGE
from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import chance, counted, number, percent
from factorzoo.stats.mixture import INTERVAL

_STALE_YEARS = 3
_DECIDING = {"suspect": REAL, "broken": REAL, "unproven": REAL, "too costly": WORTH, "not new": NEW}


def headline(result: VetResult) -> Headline:
    return Headline(finding(result), facts(result), caveats(result))


def _survivors(result: VetResult) -> list[str]:
    return [ONLY_SURVIVORS] if restored(result.known)[result.name].only_survivors else []


def finding(result: VetResult) -> str:
    assert result.verdict
    answers = {question: rest for question, *rest in result.answers.rows()}
    if result.verdict == "tradable":
        parts = [_promise(result), _dissent(result), _untested(result, answers[NEW][0])]
        parts += _survivors(result)
    else:
        parts = [f"{result.verdict.capitalize()}.", answers[_DECIDING[result.verdict]][1]]
    if (other := result.without_extremes) and other["verdict"] != result.verdict:
        parts.append(f"But without its extreme stock returns it is {other['verdict']}.")
    return " ".join(filter(None, [*parts, _break_even(result)]))


def _promise(result: VetResult) -> str:
    costs = (
        "before costs" if result.cost is None else f"after costs of {percent(result.cost)} a month"
    )
    tried, own = result.model["tried"], result.in_sample
    picked = f" as the pick of {tried:,}" if tried > 1 else ""
    expected = f"a return of {percent(result.expected_return)}"
    if result.expected_alpha is not None:
        expected = f"an alpha of {percent(result.expected_alpha)}"
        expected += f" against {listed(result.settings['factors'])}"
        months = result.alphas["months"]
        if months[-1] < COVERAGE * months[0]:
            expected += f" (from {months[-1]} of its {months[0]} months)"
    return (
        f"Tradable {costs}, with a probability of {chance(result.p_tradable)}. It earned "
        f"{percent(own['mean'])} a month in sample (t = {number(own['t'])}){picked}"
        f"{_lately(result)}; from now on, expect {expected}{', gross' * (result.cost is not None)}."
    )


def _lately(result: VetResult) -> str:
    """What a reader must know of the record's end: live months, a lost decade, or its age."""
    parts, live = [], result.after_publication
    decade = result.subsamples.filter(period="last ten years")["mean"]
    if live:
        parts.append(
            f"{percent(live['mean'])} in its last {counted(int(live['months']), 'live month')}"
        )
    elif len(decade) and decade[0] < 0:
        parts.append(f"{percent(decade[0])} in its last ten years")
    if (
        result.window
        and int(result.settings["as_of"][:4]) - int(result.window[1][:4]) > _STALE_YEARS
    ):
        parts.append(f"has no returns after {result.window[1]}")
    return "".join(f", and {part}" for part in parts)


def _dissent(result: VetResult) -> str:
    """The named models that leave it no significant alpha."""
    weak = result.alphas.drop_nulls("factors").filter(
        ~(pl.col("t") > SIGNIFICANT_T).fill_null(False)
    )
    names = [f"{name} (t = {number(t)})" for name, t in weak.select("benchmark", "t").rows()]
    return f"But it has no significant alpha against {listed(names)}." if names else ""


def _untested(result: VetResult, new: str) -> str:
    if new == "untested":
        return "Whether it is new was not tested."
    return "Whether it is new against a zoo was not tested." if new == "partly tested" else ""


def _break_even(result: VetResult) -> str:
    if result.cost is not None or result.break_even is None:
        return ""
    opening = "The" if result.verdict == "tradable" else "This is before costs; the"
    return f"{opening} break-even cost is {percent(result.break_even)} a month."


def facts(result: VetResult) -> list[Fact]:
    answers = [Fact(question, answer.capitalize()) for question, answer, _ in result.answers.rows()]
    if result.verdict == "broken" or result.interval is None:
        return answers
    label, value, (low, high) = "Expected return", result.expected_return, result.interval
    raw = ""
    if result.alpha_interval:
        label, value, (low, high) = "Expected alpha", result.expected_alpha, result.alpha_interval
        raw = f"; unhedged, expect {percent(result.expected_return)}"
    doubt = f"{INTERVAL:.0%} interval {percent(low)} to {percent(high)}{raw}"
    what = "mean" if result.expected_alpha is None else "alpha"
    costs = "before costs" if result.cost is None else "after costs"
    detail = f"{what} {costs}; base rate {chance(result.base_rate)}"
    return [
        *answers,
        Fact(label, f"{percent(value)} a month", doubt),
        Fact("Chance of lasting", chance(result.p_tradable), detail),
    ]


def caveats(result: VetResult) -> list[str]:
    assert result.verdict
    if result.verdict == "suspect":
        return ["No forecast or probability is given for a record that cannot be believed."]
    reasons = [
        f"{question} {reason}"
        for question, _, reason in result.answers.rows()
        if question != _DECIDING.get(result.verdict)
    ]
    other = result.without_extremes
    if other and number(other["t"], ".1f") != number(result.in_sample["t"], ".1f"):
        reasons.append(
            f"Without the extreme stock returns it earned {percent(other['mean'])} a month in "
            f"sample (t = {number(other['t'])})."
        )
    if result.verdict == "broken":
        reasons.append("The forecasts still lean on the backtest, so take them as upper bounds.")
    hurdle = describe_hurdle(result.settings["min_premium"])
    if result.settings["min_premium"] is None:
        hurdle += f", which is {percent(result.hurdle)} a month at its volatility"
    source = f"{result.model['forerunners']:,} published anomalies in {result.zoo}"
    if result.shipped_prior:
        source = f"the parameters shipped with factorzoo, fitted to {source}"
    return [
        *reasons,
        f"To last is to keep clearing the hurdle: {hurdle}. The prior comes from {source}.",
        *result.notes,
        *(_survivors(result) if result.verdict != "tradable" else []),
    ]
