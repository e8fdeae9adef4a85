"""The verdict of `vet` in a few sentences, its three answers and its key figures."""

from typing import TYPE_CHECKING

from factorzoo.analyses.vet.questions import NEW, REAL, WORTH
from factorzoo.errors import listed
from factorzoo.report.page import Fact
from factorzoo.report.wording import chance, number, percent
from factorzoo.stats.mixture import INTERVAL
from factorzoo.verdicts.hurdle import describe_hurdle

if TYPE_CHECKING:
    from factorzoo.analyses.vet.result import VetResult

_DECIDING = {"suspect": REAL, "broken": REAL, "unproven": REAL, "too costly": WORTH, "not new": NEW}


def finding(result: "VetResult") -> str:
    assert result.verdict
    answers = {question: rest for question, *rest in result.answers.rows()}
    if result.verdict == "tradable":
        parts = [_promise(result), _untested(result, answers[NEW][0])]
    else:
        parts = [f"{result.verdict.capitalize()}.", answers[_DECIDING[result.verdict]][1]]
    if (other := result.without_extremes) and other["verdict"] != result.verdict:
        parts.append(f"But without its extreme stock returns it is {other['verdict']}.")
    return " ".join(filter(None, [*parts, _break_even(result)]))


def _promise(result: "VetResult") -> str:
    costs = "before costs" if result.cost is None else f"after costs of {percent(result.cost)}"
    tried, own = result.model["tried"], result.in_sample
    picked = f", as the pick of {tried:,} tried" if tried > 1 else ""
    expected = f"a return of {percent(result.expected_return)}"
    if result.expected_alpha is not None:
        expected = f"an alpha of {percent(result.expected_alpha)}"
        expected += f" against {listed(result.settings['factors'])}"
    gross = "" if result.cost is None else ", gross"
    return (
        f"Tradable {costs}{'' if result.cost is None else ' a month'}, with a probability of "
        f"{chance(result.p_tradable)}. It earned {percent(own['mean'])} a month in sample "
        f"(t = {number(own['t'])}){picked}; from now on, expect {expected}{gross}."
    )


def _untested(result: "VetResult", new: str) -> str:
    if new == "untested":
        return "Whether it is new was not tested."
    return "Whether it is new against a zoo was not tested." if new == "partly tested" else ""


def _break_even(result: "VetResult") -> str:
    if result.cost is not None or result.break_even is None:
        return ""
    opening = "The" if result.verdict == "tradable" else "This is before costs; the"
    return f"{opening} break-even cost is {percent(result.break_even)} a month."


def facts(result: "VetResult") -> list[Fact]:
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


def caveats(result: "VetResult") -> list[str]:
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
    ]
