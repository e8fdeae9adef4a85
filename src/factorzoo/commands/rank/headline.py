"""The finding of `rank`, its key figures and its caveats."""

from typing import cast

import polars as pl

from factorzoo.commands.common.costs import cost_basis
from factorzoo.commands.common.doubts import (
    benchmark_sentences,
    doubt_sentences,
    last_choice,
    restored,
)
from factorzoo.commands.rank.result import RankResult
from factorzoo.commands.rank.tables import TOO_GOOD
from factorzoo.data.known import Known
from factorzoo.errors import listed
from factorzoo.methods.verdicts.hurdle import describe_hurdle
from factorzoo.methods.verdicts.listing import MIN_PUBLISHED
from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import chance, counted, percent, share

_FEW_INDEPENDENT = 8


def headline(result: RankResult) -> Headline:
    doubts = _doubts(result)
    finding = " ".join([_verdict(result), _main_figure(result), *doubts[:1]])
    return Headline(finding, _facts(result), [*doubts[1:], *_caveats(result)])


def measure(result: RankResult) -> str:
    return "alpha" if result.settings["factors"] else "mean return"


def _counts(result: RankResult) -> dict[str, int]:
    return dict(result.verdicts.select("verdict", "count").rows())


def _verdict(result: RankResult) -> str:
    table, factors, count = result.anomalies, result.settings["factors"], _counts(result)
    tested = table.drop_nulls("alpha")
    costs, costed = cost_basis(tested["cost_kind"]), tested["cost"].count()
    if 0 < costed < tested.height:
        costs = f"after costs for the {costed:,} that have one and before costs for the rest"
    terms = (
        f"from now on against {listed(factors)}, {costs}" if factors else f"from now on, {costs}"
    )
    opening = f"Of {counted(table.height, 'anomaly', 'anomalies')}"
    if not count["tradable"] and not count["likely"]:
        return f"{opening}, none is likely to be tradable {terms}."
    if not count["tradable"]:
        likely = counted(count["likely"], "is", "are")
        return f"{opening}, none is sure enough to list as tradable {terms}, but {likely} likely."
    more = (
        f", and {counted(count['likely'], 'more is', 'more are')} likely" if count["likely"] else ""
    )
    return f"{opening}, {counted(count['tradable'], 'is', 'are')} tradable {terms}{more}."


def _main_figure(result: RankResult) -> str:
    count = _counts(result)
    for verdict, group in (("tradable", "the tradable"), ("likely", "those")):
        if not count[verdict]:
            continue
        best = result.anomalies.filter(verdict=verdict)
        wrong = result.verdicts.filter(verdict=verdict)["efdr"].item()
        typical = percent(cast(float, best["expected_alpha"].abs().median()))
        if best.height == 1:
            return (
                f"The chance that {best['name'][0]} falls short is {_about(wrong)}; its expected "
                f"{measure(result)} is {typical} a month before costs, which is the break-even "
                "cost."
            )
        return (
            f"Expect {_about(wrong)} of {group} to fall short; their median expected "
            f"{measure(result)} is {typical} a month before costs, which is the break-even cost."
        )
    rest = {
        "past": "{:,} cleared the hurdle in the past but cannot be counted on",
        "negligible": "{:,} never earned enough to matter",
        "undecided": "for {:,} the data cannot tell",
    }
    others = "; ".join(words.format(count[name]) for name, words in rest.items() if count[name])
    return f"Looking back, {others}."


def _chosen_in_hindsight(result: RankResult) -> bool:
    assert result.decay
    chosen = any(facts.chosen_until for facts in restored(result.doubts).values())
    return chosen and ("borrowed" in result.decay or result.decay["recent"] < MIN_PUBLISHED)


def _about(expected_share: float) -> str:
    words = chance(expected_share)
    return f"about {words}" if words == share(expected_share) else words


def _doubts(result: RankResult) -> list[str]:
    """What could overturn the list, the gravest first."""
    assert result.decay and result.window
    doubts, known = [], restored(result.doubts)
    if early := result.decay["unpublished"]:
        doubts.append(f"That is hindsight: {early:,} were published only after the window's end.")
    until = last_choice(known, result.window[0])
    if until and _chosen_in_hindsight(result):
        doubts.append(
            f"They were chosen on the months up to {until}, so the forecast is how published "
            "anomalies with such records have decayed."
        )
    elif until:
        doubts.append(
            f"An earlier run picked some or all of these on months up to {until}, so only later "
            "months show whether they last."
        )
    # The doubts about series that are left out overturn nothing, so they come last.
    doubts += doubt_sentences({name: facts for name, facts in known.items() if not facts.suspect})
    doubts += benchmark_sentences(result.benchmark_known, result.window)
    doubts += result.assumptions
    return doubts + doubt_sentences({n: Known(suspect=f.suspect) for n, f in known.items()})


def _facts(result: RankResult) -> list[Fact]:
    rows = {row["verdict"]: row for row in result.verdicts.iter_rows(named=True)}
    untested = result.anomalies["note"].count()
    details = {
        "tradable": f"{share(rows['tradable']['efdr'])} of them expected to fall short",
        "likely": f"better than even, but {share(rows['likely']['efdr'])} expected to fall short",
        "past": "cleared the hurdle over the window, but not shown to go on",
        "negligible": f"{share(rows['negligible']['efdr'])} of them expected to be wrong",
        "undecided": f"{untested:,} could not be tested" if untested else "",
    }
    return [
        Fact(name.title(), f"{rows[name]['count']:,}", detail if rows[name]["count"] else "")
        for name, detail in details.items()
    ]


def _caveats(result: RankResult) -> list[str]:
    table, decay = result.anomalies, result.decay
    assert decay and result.window
    lines = [
        f"Tradable means that from now on the {measure(result)}, less any known cost, is likely "
        f"to exceed {describe_hurdle(result.settings['min_premium'])}. The forecast stands at the "
        f"end of the window, {result.window[1]}."
    ]
    if not result.settings["factors"]:
        lines.append(
            "With no benchmark, a series can be tradable and add nothing to known factors."
        )
    if undated := decay["undated"]:
        lines.append(
            f"{counted(int(undated), 'series has', 'series have')} no publication date with a "
            "sample in the window, so the last ten years stand in for life after publication. If "
            "those years helped to pick a series, its forecast is too hopeful: use audit on a "
            "search."
        )
    if "borrowed" in decay and not _chosen_in_hindsight(result):
        lines.append(
            f"Fewer than {MIN_PUBLISHED} series have a later record of a year, so the forecast "
            "takes the decay of published anomalies."
        )
    elif decay["recent"] < MIN_PUBLISHED and not _chosen_in_hindsight(result):
        few = counted(int(decay["recent"]), "series has", "series have")
        lines.append(f"Only {few} a later record, so how much lasts is poorly known.")
    if len(suspect := table.filter(pl.col("note") == TOO_GOOD)["name"]):
        lines.append(f"Not judged, since too good to be true (look for a leak): {listed(suspect)}.")
    if result.unreversed:
        lines.append(
            f"Clear losers, but not judged in reverse: {listed(result.unreversed)}. A series may "
            "lose only to its costs, which a short pays too. If the returns are before costs, give "
            "--cost, or add ::signs=unknown to the input."
        )
    if len(opposed := table.filter("opposes_published")["name"]):
        lines.append(f"With an alpha against the published direction (*): {listed(opposed)}.")
    if result.effective_count < _FEW_INDEPENDENT:
        lines.append(
            f"The zoo is worth only {result.effective_count:.1f} independent series, so the prior "
            "is poorly known and few verdicts can be given."
        )
    return lines
