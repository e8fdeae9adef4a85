"""The finding, the headline numbers and the caveats of an audit."""

import math

import polars as pl

from factorzoo.commands.audit.result import LIKE_LONG_ONLY, AuditResult
from factorzoo.errors import listed
from factorzoo.report.page import Fact
from factorzoo.report.wording import chance, counted, number, share

PERIODS = {"daily": "day", "weekly": "week", "monthly": "month"}
_FEW_PERIODS = 120
_FEW_YEARS = 2


def is_log(result: AuditResult) -> bool:
    return bool(result.settings["input"] == "log")


def measure(result: AuditResult) -> str:
    return "hedged Sharpe ratio" if result.settings["factors"] else "Sharpe ratio"


def _length(result: AuditResult) -> str:
    return counted(
        result.trials["periods"][0], PERIODS.get(result.settings.get("frequency", ""), "period")
    )


def _years(result: AuditResult) -> float:
    return float(result.trials["periods"][0] / result.settings["periods_per_year"])


def _p(result: AuditResult) -> str:
    digits = 2 if result.p_best >= 0.1 else 3
    return "p < 0.001" if result.p_best < 0.001 else f"p = {result.p_best:.{digits}f}"


def finding(result: AuditResult) -> str:
    tried, own = result.settings["tried"], f"its {measure(result)} of {number(result.sharpe)}"
    who = f"The best of {tried:,} trials, {result.best},"
    if tried == 1:
        who = f"The only trial tested, {result.best},"
    if result.verdict == "suspect":
        return (
            f"{who} is too good to be true: {own} over {_length(result)} is beyond any published "
            "anomaly's. Look for a signal that sees the return it trades, or for stale prices, "
            "before believing any trial of this search."
        )
    if result.sharpe <= 0:
        lost = "had a positive alpha" if result.settings["factors"] else "made money"
        return f"{who} does not beat luck: {own} shows that no trial {lost}."
    beats = "beats luck" if result.verdict == "real" else "does not beat luck"
    expect = f"Expect about {number(result.expected_sharpe, '.1f')} from it"
    may_be_nothing = result.interval and result.interval[0] <= 0
    expect += ", though it may yet be worth nothing." if may_be_nothing else "."
    if result.verdict == "unproven":
        expect = "It may well be worth nothing." if may_be_nothing else "That leaves it unproven."
    elif result.settings.get("assumed") == LIKE_LONG_ONLY:
        beats += " only if its returns are long-short or excess ones"
        expect = (
            "But the trials move together as long-only portfolios do, so this may be just the "
            "risk-free rate and the market's premium: test them against a benchmark."
        )
    elif result.settings.get("assumed"):
        expect += " This takes the returns to be long-short, or in excess of the risk-free rate."
    if tried == 1:
        alone = " if nothing else was tried" if result.verdict == "real" else ""
        return f"{who} {beats}{alone}: {own} over {_length(result)} has {_p(result)}. {expect}"
    luck = "could give" if is_log(result) else "gives"
    return (
        f"{who} {beats}: {own} compares with {number(result.luck_sharpe)} that luck {luck} a "
        f"search like this one, and {number(result.needed_sharpe)} needed to pass "
        f"(search-adjusted {_p(result)}). {expect}"
    )


def facts(result: AuditResult) -> list[Fact]:
    detail = f"a year, over {_length(result)}; t = {number(result.trials['t'][0])}"
    found = [Fact(f"Best {measure(result)}", number(result.sharpe), detail), _search(result)]
    if result.interval is None:
        return found
    level, (low, high) = result.settings["significance"], map(number, result.interval)
    survivors = f"at the {100 * level:g}% level, over the whole search"
    hurdle = f"confidence that the true ratio is above {number(result.deflation_hurdle)}"
    found += [
        Fact("Trials that beat luck", f"{len(result.survivors):,}", survivors),
        Fact(
            f"Expected {measure(result)}",
            number(result.expected_sharpe),
            f"90% interval: {low} to {high}",
        ),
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
    return Fact("Trials", f"{result.settings['tried']:,}", detail)


def _wait(years: float) -> str:
    if years > 100:
        return "no length is enough" if math.isinf(years) else "over 100 years"
    return f"{max(years, 0.1):.1f} years" if years else "none"


def caveats(result: AuditResult) -> list[str]:
    trials, found = result.trials, []
    if result.verdict == "real":
        found.append(
            "This holds only if these are all the trials that you ran and none of them looks "
            "ahead. It is before any costs that their returns leave out."
        )
        if result.deflated_sharpe < 1 - result.settings["significance"]:
            found.append(
                "The deflated Sharpe ratio is stricter here. It takes the whole spread of the "
                "trials for luck, including any true differences between them."
            )
    if is_log(result):
        found.append(
            "Sharpe ratios were read as yearly. A log cannot show the trials' correlation, "
            "clusters or overfitting. Its p-values (Holm's) are too strict for trials that are "
            "alike, and too lenient for returns that are autocorrelated or have rare large losses. "
            "Give the returns to settle these."
        )
    elif result.verdict == "unproven" and result.sharpe > 0 and _is_short(result):
        found.append(
            f"{_length(result)} can show little: even a true {measure(result)} of "
            f"{number(result.needed_sharpe, '.1f')} would fail half the time."
        )
    if result.verdict == "real" and _is_short(result):
        found.append(f"{_length(result)} may not hold the rare losses that a longer test would.")
    highest = trials.row(trials["sharpe"].arg_max() or 0, named=True)
    if highest["sharpe"] > max(result.sharpe + 0.005, 0):
        found.append(
            f"Trials are ranked by t. {highest['name']} has a higher {measure(result)}, "
            f"{number(highest['sharpe'])}, but a lower t, from {highest['periods']:,} returns."
        )
    if len(others := trials.filter("suspect", pl.col("name") != result.best)["name"]):
        found.append(f"Too good to be true, and so not among the survivors: {listed(others)}.")
    for item, count, reason in result.left_out.rows():
        found.append(f"Left out: {counted(count, item.removesuffix('s'))} ({reason}).")
    return found


def _is_short(result: AuditResult) -> bool:
    return bool(result.trials["periods"][0] < _FEW_PERIODS or _years(result) < _FEW_YEARS)
