"""The finding, the headline numbers and the caveats of an audit."""

import math
from typing import Any

import polars as pl

from factorzoo.commands.audit.result import AuditResult
from factorzoo.commands.common.doubts import benchmark_sentences, doubt_sentences, restored
from factorzoo.data.calendar import NOUNS
from factorzoo.data.known import NOTHING, Known
from factorzoo.errors import listed
from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import chance, counted, number, share
from factorzoo.stats.stepdown import INSURANCE_SKEWNESS

_FEW_PERIODS = 120
_FEW_YEARS = 2
_NOT_ADAPTIVE = "no trial was built on the others' results"


def headline(result: AuditResult) -> Headline:
    if result.verdict == "suspect":
        return Headline(_suspect(result), _facts(result), _caveats(result))
    verdict, figure = _on_holdout(result) if result.finalists.height else _against_luck(result)
    doubts = _doubts(result)
    finding = " ".join([verdict, figure, *doubts[:1]])
    return Headline(finding, _facts(result), [*doubts[1:], *_caveats(result)])


def is_log(result: AuditResult) -> bool:
    return bool(result.settings["input"] == "log")


def measure(result: AuditResult) -> str:
    return "hedged Sharpe ratio" if result.settings["factors"] else "Sharpe ratio"


def period(result: AuditResult) -> str:
    return "period" if is_log(result) else NOUNS[result.settings["frequency"]]


def _winner(result: AuditResult) -> dict[str, Any]:
    return result.trials.filter(name=result.best).row(0, named=True)


def _known(result: AuditResult) -> Known:
    return restored(result.known).get(result.best, NOTHING)


def _length(result: AuditResult) -> str:
    return counted(_winner(result)["periods"], period(result))


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.{2 if p >= 0.1 else 3}f}"


def _who(result: AuditResult) -> str:
    tried, winner = result.settings["tried"], _winner(result)
    name = f"{result.best} (reversed)" if winner["direction"] == -1 else result.best
    if result.settings.get("finalists"):
        several = f"best of {result.finalists.height} finalists"
        which = several if result.finalists.height > 1 else "finalist"
        return f"The {which} from {counted(tried, 'trial')}, {name},"
    if tried == 1:
        return f"The only trial tested, {name},"
    top = result.trials.row(0, named=True)
    if top["name"] != result.best and (top["suspect"] or top["blend"]):
        aside = "suspect ones" if top["suspect"] else "blends"
        return f"The best of {tried:,} trials but for {aside}, {name},"
    return f"The best of {tried:,} trials, {name},"


def _costs(result: AuditResult) -> str:
    basis = result.settings.get("costs")
    return f" {basis}" if basis else ""


def _message(result: AuditResult) -> str | None:
    """What a `Search` said of the winner when it was scored."""
    return result.path.filter(name=result.best)["message"][0] if result.path.height else None


def _suspect(result: AuditResult) -> str:
    if message := _message(result):
        return f"{_who(result)} is suspect. {message}"
    sharpe = f"Its {measure(result)} is {number(result.sharpe)} over {_length(result)}"
    if result.holdout_sharpe is not None:
        sharpe += f", and {number(result.holdout_sharpe)} on the holdout"
    cause = "its record is beyond any published anomaly's"
    if result.settings.get("suspect_before"):
        cause = "an earlier step found it suspect"
    return (
        f"{_who(result)} is too good to be true: {cause}. {sharpe}. Look for a signal that sees "
        "the return it trades, or for stale prices, before believing any trial of this search."
    )


def _against_luck(result: AuditResult) -> tuple[str, str]:
    """The verdict and its main figure, for an audit without a holdout."""
    alone, own = result.settings["tried"] == 1, f"Its {measure(result)} of {number(result.sharpe)}"
    verdict = f"{_who(result)} does not beat luck{_costs(result)}."
    if result.verdict == "real":
        proviso = "nothing else was tried" if alone else _NOT_ADAPTIVE
        verdict = f"{_who(result)} beats luck{_costs(result)}, assuming that {proviso}."
    if result.sharpe <= 0:
        lost = "had a positive alpha" if result.settings["factors"] else "made money"
        return verdict, f"{own} shows that no trial {lost}."
    if _winner(result)["blend"]:
        return f"{_who(result)} is unproven: it behaves like a blend of other trials.", (
            f"{own} may add up their luck, and a blend of worthless trials could do as well "
            f"({_p(result.p_best)})."
        )
    if alone:
        return verdict, f"{own} over {_length(result)} has {_p(result.p_best)}{_expect(result)}."
    luck = "could give" if is_log(result) else "gives"
    return verdict, (
        f"{own} compares with {number(result.luck_sharpe)} that luck {luck} a search like this "
        f"one, and {number(result.needed_sharpe)} needed to pass (search-adjusted "
        f"{_p(result.p_best)}){_expect(result)}."
    )


def _on_holdout(result: AuditResult) -> tuple[str, str]:
    """The verdict and its main figure, for an audit with a holdout."""
    final = result.finalists.row(0, named=True)
    passes = "passes" if result.verdict == "real" else "is unproven: it does not pass"
    verdict = f"{_who(result)} {passes} the holdout{_costs(result)}."
    span = f"{counted(final['periods'], period(result))} from {result.settings['holdout']}"
    if result.holdout_sharpe is None:
        return verdict, f"It has too few returns that vary to be tested there: {span}."
    return verdict, (
        f"Its {measure(result)} was {number(result.sharpe)} before the holdout, and "
        f"{number(result.holdout_sharpe)} in the {span} ({_p(final['p_adjusted'])})"
        f"{_expect(result)}."
    )


def _expect(result: AuditResult) -> str:
    if result.verdict != "real" or result.interval is None:
        return ""
    expect = f"; expect about {number(result.expected_sharpe, '.1f')} from it"
    return f"{expect}, though it may yet be worth nothing" if result.interval[0] <= 0 else expect


def _doubts(result: AuditResult) -> list[str]:
    """What might overturn the verdict, the likeliest first."""
    known, has_holdout = _known(result), result.finalists.height > 0
    doubts = doubt_sentences({result.best: known}, named=False)
    doubts += benchmark_sentences(result.benchmark_known, result.window)
    if result.sharpe > 0 and (result.skewness or 0) < INSURANCE_SKEWNESS:
        doubts.append(
            f"The trials have rare large losses (a skewness of {number(result.skewness, '.1f')}), "
            "so the best may only be one whose loss has yet to come."
        )
    power = (
        f"A holdout of this length finds a true {measure(result)} of "
        f"{number(result.findable_sharpe, '.1f')} four times in five, and may miss a lower one."
    )
    if result.verdict == "real":
        if known.chosen_until and not has_holdout:
            hindsight = f"It was itself chosen on the months up to {known.chosen_until}"
            doubts.insert(0, f"{hindsight}, so only a holdout after them can test it.")
        doubts += result.assumptions
        move_together = result.clusters.height == 1 < result.trials.height
        if result.assumptions and move_together and not result.settings["factors"]:
            doubts.append(
                "The trials all move together. If they are long only, this may be just the "
                "market's premium: test them against a benchmark."
            )
        if has_holdout:
            doubts += ["This holds only if the holdout played no part in making the trials.", power]
        return doubts
    if has_holdout:
        return [*doubts, power]
    if _winner(result)["blend"]:
        return ["Only a holdout can test it: keep the last years from the search.", *doubts]
    if result.sharpe > 0 and result.interval and result.interval[0] <= 0:
        doubts.append("It may well be worth nothing.")
    return doubts


def _facts(result: AuditResult) -> list[Fact]:
    detail = f"a year, over {_length(result)}; t = {number(_winner(result)['t'])}"
    label = "Before the holdout" if result.finalists.height else f"Best {measure(result)}"
    found = [Fact(label, number(result.sharpe), detail), _search(result)]
    if result.finalists.height:
        final = result.finalists.row(0, named=True)
        detail = f"over {counted(final['periods'], period(result))}; t = {number(final['t'])}"
        found.insert(1, Fact("On the holdout", number(result.holdout_sharpe), detail))
    if result.interval is None:
        return found
    level, (low, high) = result.settings["significance"], map(number, result.interval)
    interval = f"90% interval: {low} to {high}"
    found.append(Fact(f"Expected {measure(result)}", number(result.expected_sharpe), interval))
    if result.finalists.height:
        return found
    survivors = f"at the {100 * level:g}% level, over the whole search"
    hurdle = f"confidence that the true ratio is above {number(result.deflation_hurdle)}"
    found += [
        Fact("Trials that beat luck", f"{len(result.survivors):,}", survivors),
        Fact("Deflated Sharpe ratio", chance(result.deflated_sharpe), hurdle),
        Fact(
            "Track record still needed",
            _wait(result.years_needed),
            f"for that to reach {100 * (1 - level):g}%, at the same Sharpe ratio",
        ),
    ]
    if result.p_overfit is not None:
        detail = "of halves' winners are below the median in the other half; 50% on noise"
        found.append(Fact("Probability of overfitting", share(result.p_overfit), detail))
    return found


def _search(result: AuditResult) -> Fact:
    detail = "taken as independent"
    if result.effective_trials is not None:
        count = number(result.effective_trials, ",.1f" if result.effective_trials < 10 else ",.0f")
        detail = f"worth {count} independent; in {counted(result.clusters.height, 'cluster')}"
    if result.settings.get("signs_chosen"):
        detail = f"each tried both ways; {detail}"
    return Fact("Trials", f"{result.settings['tried']:,}", detail)


def _wait(years: float) -> str:
    if years > 100:
        return "no length is enough" if math.isinf(years) else "over 100 years"
    return f"{max(years, 0.1):.1f} years" if years else "none"


def _caveats(result: AuditResult) -> list[str]:
    found = [] if result.finalists.height else _limits_of_the_test(result)
    if result.verdict != "suspect" and (message := _message(result)):
        found.append(message)
    others = result.trials.filter(pl.col("name") != result.best)
    if result.verdict == "real" and not result.settings.get("costs"):
        found.append("This is before any costs that the returns leave out.")
    if len(suspects := others.filter("suspect")["name"]):
        why = "Suspect" if result.path.height else "Too good to be true"
        found.append(f"{why}, and so not among the survivors: {listed(suspects)}.")
    if len(blends := others.filter("blend")["name"]):
        found.append(
            f"Like blends of other trials, so only a holdout tests them: {listed(blends)}."
        )
    for item, count, reason in result.left_out.rows():
        found.append(f"Left out: {counted(count, item.removesuffix('s'))} ({reason}).")
    return found


def _limits_of_the_test(result: AuditResult) -> list[str]:
    """The caveats of a verdict that rests on the search-adjusted p-value."""
    found, periods = [], _winner(result)["periods"]
    is_short = periods < max(_FEW_PERIODS, _FEW_YEARS * result.settings["periods_per_year"])
    if result.verdict == "real":
        found.append(
            "This holds only if every trial that you ran is counted and none of them looks ahead. "
            "If later trials built on earlier results, only a holdout can test the winner."
        )
        if result.deflated_sharpe < 1 - result.settings["significance"]:
            found.append(
                "The deflated Sharpe ratio is stricter here. It takes the whole spread of the "
                "trials for luck, including any true differences between them."
            )
        if is_short:
            found.append(
                f"{_length(result)} may not hold the rare losses that a longer test would."
            )
    elif result.verdict == "unproven" and result.sharpe > 0 and not _winner(result)["blend"]:
        if is_short and not is_log(result):
            found.append(
                f"{_length(result)} can show little: even a true {measure(result)} of "
                f"{number(result.needed_sharpe, '.1f')} would fail half the time."
            )
        if result.settings["tried"] > 1:
            found.append(f"The test assumes that {_NOT_ADAPTIVE}. If one was, luck gives more.")
    if is_log(result):
        found.append(
            "Sharpe ratios were read as yearly. A log cannot show the trials' correlation, "
            "clusters or overfitting. Its p-values (Holm's) are too strict for trials that are "
            "alike, and too lenient for returns that are autocorrelated or have rare large losses. "
            "Give the returns to settle these."
        )
    highest = result.trials.row(result.trials["sharpe"].arg_max() or 0, named=True)
    if highest["sharpe"] > max(result.trials["sharpe"][0] + 0.005, 0):
        found.append(
            f"Trials are ranked by t. {highest['name']} has a higher {measure(result)}, "
            f"{number(highest['sharpe'])}, but a lower t, from {highest['periods']:,} returns."
        )
    return found
