"""The verdict of `vet` in a few sentences, its three answers and its key figures."""

import math

import polars as pl

from factorzoo.commands.common.doubts import benchmark_sentences, doubt_sentences, restored
from factorzoo.commands.vet.questions import NEW, REAL, WORTH
from factorzoo.commands.vet.result import VetResult
from factorzoo.errors import listed
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T, describe_hurdle
from factorzoo.methods.verdicts.novelty import COVERAGE, NEIGHBOURS
from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import chance, counted, number, percent
from factorzoo.stats.mixture import INTERVAL

_STALE_YEARS = 3
_DECIDING = {"suspect": REAL, "broken": REAL, "unproven": REAL, "too costly": WORTH, "not new": NEW}


def headline(result: VetResult) -> Headline:
    assert result.verdict
    if result.verdict == "suspect":
        caveat = "No forecast or probability is given for a record that cannot be believed."
        return Headline(f"Suspect. {_answers(result)[REAL][1]}", _facts(result), [caveat])
    doubts = _doubts(result)
    last = doubts[0] if doubts else _closest(result)
    finding = " ".join(filter(None, [_verdict(result), _main_figure(result), last]))
    return Headline(finding, _facts(result), [*doubts[1:], *_caveats(result)])


def _answers(result: VetResult) -> dict[str, list[str]]:
    return {question: rest for question, *rest in result.answers.rows()}


def _verdict(result: VetResult) -> str:
    assert result.verdict
    if result.verdict == "tradable":
        return f"Tradable {_costs(result)}, with a probability of {chance(result.p_tradable)}."
    opening = result.verdict.capitalize()
    if result.cost is None:
        opening += ", even before costs"
    if _answers(result)[_DECIDING[result.verdict]][0] != "not shown":
        return f"{opening}."
    claim = "to be real" if result.verdict == "unproven" else "to add to what is known"
    return f"{opening}: it is not shown {claim}."


def _costs(result: VetResult) -> str:
    kind = restored(result.known)[result.name].costs
    if result.cost is None:
        return "before costs"
    if kind == "paid":
        return "after the costs that its returns have paid"
    costs = "measured costs" if kind == "measured" else "costs"
    return f"after {costs} of {percent(result.cost)} a month"


def _main_figure(result: VetResult) -> str:
    assert result.verdict
    if result.verdict != "tradable":
        return _answers(result)[_DECIDING[result.verdict]][1]
    tried, own = result.model["tried"], result.in_sample
    picked = f" as the pick of {tried:,} tries" if tried > 1 else ""
    expected = f"a return of {percent(result.expected_return)}"
    if result.expected_alpha is not None:
        expected = f"an alpha of {percent(result.expected_alpha)}"
        expected += f" against {listed(result.settings['factors'])}"
        months = result.alphas["months"]
        if months[-1] < COVERAGE * months[0]:
            expected += f" (from {months[-1]} of its {months[0]} months)"
    if result.cost is None:
        expected += ", which is its break-even cost"
    elif result.cost:
        expected += ", gross of those costs"
    return (
        f"It earned {percent(own['mean'])} a month in sample (t = {number(own['t'])}){picked}"
        f"{_lately(result)}; from now on, expect {expected}."
    )


def _lately(result: VetResult) -> str:
    """What a reader must know of the record's end: later months, a lost decade, or its age."""
    parts, later = [], result.after_publication
    decade = result.subsamples.filter(period="last ten years")["mean"]
    if later:
        months = counted(int(later["months"]), "live month" if result.backtest_end else "month")
        parts.append(f"{percent(later['mean'])} in its last {months}")
    elif len(decade) and decade[0] < 0:
        parts.append(f"{percent(decade[0])} in its last ten years")
    if (
        result.window
        and int(result.settings["as_of"][:4]) - int(result.window[1][:4]) > _STALE_YEARS
    ):
        parts.append(f"has no returns after {result.window[1]}")
    return "".join(f", and {part}" for part in parts)


def _doubts(result: VetResult) -> list[str]:
    """What could overturn the verdict, the gravest first."""
    doubts, other = [], result.without_extremes
    if other and other["verdict"] != result.verdict:
        doubts.append(f"But without its extreme stock returns it is {other['verdict']}.")
    doubts += doubt_sentences(restored(result.known), named=False)
    if result.cheaper and result.verdict == "too costly":
        doubts.append(f"Traded with {result.cheaper} it nets a significant return: vet that too.")
    doubts += benchmark_sentences(result.benchmark_known, result.window)
    if len(result.assumptions) > 1:
        doubts += result.assumptions
    doubts += [_next_month(result), _neighbours_dissent(result)]
    if result.verdict == "tradable":
        doubts += [_dissent(result), _untested(_answers(result)[NEW][0])]
    if len(result.assumptions) == 1:
        doubts += result.assumptions
    return list(filter(None, doubts))


def _next_month(result: VetResult) -> str:
    found = result.next_month
    if not found:
        return ""
    bound = " at most" if found["upper_bound"] else ""
    return (
        f"Under the zoo's monthly base rate of{bound} {chance(found['base_rate'])}, the chance "
        f"that its true return is beyond ±{found['threshold']:g}% in one month, {found['month']}, "
        f"is {chance(found['probability'])}."
    )


def _against_neighbours(result: VetResult) -> tuple[float, float] | None:
    """Its alpha and t against the closest series together."""
    rows = result.neighbours.tail(1).drop_nulls(["alpha", "t"]).select("alpha", "t").rows()
    return rows[0] if rows else None


def _with_t(alpha: float | None, t: float | None) -> str:
    return f"{percent(alpha)} a month (t = {number(t)})"


def _closest_few(result: VetResult) -> str:
    count = result.neighbours["correlation"].count()
    return "its five closest series" if count == NEIGHBOURS else f"its closest {count}"


def _neighbours_dissent(result: VetResult) -> str:
    """Where the closest series and the stepwise regression disagree on whether an alpha is left."""
    left, stepwise = _against_neighbours(result), result.spanning["t"].head(1).drop_nulls()
    if result.verdict == "tradable" and left and left[1] <= SIGNIFICANT_T:
        name, correlation = result.neighbours.select("name", "correlation").row(0)
        return (
            f"But against {_closest_few(result)}, led by {name} with a correlation of "
            f"{number(correlation)}, it keeps only {_with_t(*left)}."
        )
    if result.verdict != "not new" or not left or not len(stepwise):
        return ""
    passed_benchmark = (result.alphas["t"][-1] or 0) > SIGNIFICANT_T
    if not (passed_benchmark and stepwise[0] <= SIGNIFICANT_T < left[1]):
        return ""
    return (
        f"Against {_closest_few(result)} alone, led by {result.neighbours['name'][0]}, it keeps "
        f"{_with_t(*left)}, but the stepwise regression decides."
    )


def _closest(result: VetResult) -> str:
    if result.verdict not in ("tradable", "not new") or not result.neighbours.height:
        return ""
    name, correlation = result.neighbours.select("name", "correlation").row(0)
    return f"The zoo's closest series is {name}, with a correlation of {number(correlation)}."


def _dissent(result: VetResult) -> str:
    """The named models that leave it no significant alpha."""
    weak = result.alphas.drop_nulls("factors").filter(
        ~(pl.col("t") > SIGNIFICANT_T).fill_null(False)
    )
    names = [f"{name} (t = {number(t)})" for name, t in weak.select("benchmark", "t").rows()]
    return f"But it has no significant alpha against {listed(names)}." if names else ""


def _untested(new: str) -> str:
    if new == "untested":
        return "Whether it is new was not tested."
    return "Whether it is new against a zoo was not tested." if new == "partly tested" else ""


def _facts(result: VetResult) -> list[Fact]:
    answers = [Fact(question, answer.capitalize()) for question, answer, _ in result.answers.rows()]
    return [*answers, *_forecast_facts(result), *_zoo_facts(result)]


def _zoo_facts(result: VetResult) -> list[Fact]:
    if result.verdict == "suspect" or not result.neighbours.height:
        return []
    name, correlation = result.neighbours.select("name", "correlation").row(0)
    facts = [Fact("Closest in the zoo", name, f"correlation {number(correlation)}")]
    if result.spanning.height and result.spanning["t"][0] is not None:
        alpha, t = result.spanning.select("estimate", "t").row(0)
        detail = (
            f"t = {number(t)}, against {counted(result.spanning.height - 1, 'series', 'series')}"
        )
        if result.settings["factors"]:
            detail += " and the benchmark"
        facts.append(Fact("Stepwise alpha", f"{percent(alpha)} a month", detail))
    if left := _against_neighbours(result):
        detail = f"t = {number(left[1])}, against {_closest_few(result)} alone"
        facts.append(Fact("Neighbours' alpha", f"{percent(left[0])} a month", detail))
    return facts


def _forecast_facts(result: VetResult) -> list[Fact]:
    if result.verdict == "broken" or result.interval is None:
        return []
    label, value, (low, high) = "Expected return", result.expected_return, result.interval
    raw = ""
    if result.alpha_interval:
        label, value, (low, high) = "Expected alpha", result.expected_alpha, result.alpha_interval
        raw = f"; unhedged, expect {percent(result.expected_return)}"
    doubt = f"{INTERVAL:.0%} interval {percent(low)} to {percent(high)}{raw}"
    # Both quantiles are at noise's true return of 0, and the interval was stretched to the mean.
    if value and min(low, high, key=abs) == 0 and math.isclose(max(low, high, key=abs), value):
        doubt = f"at least {INTERVAL:.0%} likely to be pure noise{raw}"
    what = "mean" if result.expected_alpha is None else "alpha"
    costs = "before costs" if result.cost is None else "after costs"
    detail = f"{what} {costs}; base rate {chance(result.base_rate)}"
    return [
        Fact(label, f"{percent(value)} a month", doubt),
        Fact("Chance of lasting", chance(result.p_tradable), detail),
    ]


def _caveats(result: VetResult) -> list[str]:
    assert result.verdict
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
    if result.cost is None and result.verdict != "tradable":
        reasons.append(f"Its break-even cost is {percent(result.break_even)} a month.")
    hurdle = describe_hurdle(result.settings["min_premium"])
    if result.settings["min_premium"] is None:
        hurdle += f", which is {percent(result.hurdle)} a month at its volatility"
    source = f"{result.model['forerunners']:,} published anomalies in {result.zoo}"
    if result.shipped_prior:
        source = f"the parameters shipped with factorzoo, fitted to {source}"
    if result.member:
        source = "the zoo"
    return [
        *reasons,
        f"To last is to keep clearing the hurdle: {hurdle}. The prior comes from {source}.",
        *result.notes,
    ]
