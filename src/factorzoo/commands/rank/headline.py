"""The finding of `rank`, its key figures and its caveats."""

from typing import cast

import polars as pl

from factorzoo.commands.rank.result import RankResult
from factorzoo.commands.rank.tables import TOO_GOOD
from factorzoo.errors import listed
from factorzoo.methods.verdicts.hurdle import describe_hurdle
from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import counted, percent, share

_FEW_RECENT = 10
_FEW_INDEPENDENT = 8


def headline(result: RankResult) -> Headline:
    return Headline(finding(result), facts(result), [*caveats(result), *_caveats(result)])


def measure(result: RankResult) -> str:
    return "alpha" if result.settings["factors"] else "mean return"


def finding(result: RankResult) -> str:
    table, factors = result.anomalies, result.settings["factors"]
    count = dict(result.verdicts.select("verdict", "count").rows())
    tradable = table.filter(verdict="tradable")
    costed = table["cost"].count()
    costs = "after costs" if costed == table["alpha"].count() else "before costs"
    if 0 < costed < table["alpha"].count():
        costs = f"after costs for the {costed:,} that have one and before costs for the rest"
    against = f" against {listed(factors)}" if factors else ""
    verb = "is" if tradable.height < 2 else "are"
    text = (
        f"Of {counted(table.height, 'anomaly', 'anomalies')}, {tradable.height or 'none':} {verb} "
        f"likely to be tradable from now on{against}, {costs}."
    )
    if result.decay and (early := result.decay["unpublished"]):
        text += f" That is hindsight: {early:,} were published only after the window's end."
    if tradable.height:
        wrong = result.verdicts.filter(verdict="tradable")["efdr"].item()
        typical = percent(cast(float, tradable["expected_alpha"].abs().median()))
        return text + (
            f" Expect about {share(wrong)} of that list to fall short. Its median expected "
            f"{measure(result)} is {typical} a month before costs, which is the break-even cost."
        )
    rest = {
        "past": "{:,} cleared the hurdle in the past but cannot be counted on",
        "negligible": "{:,} never earned enough to matter",
        "undecided": "for {:,} the data cannot tell",
    }
    others = "; ".join(words.format(count[name]) for name, words in rest.items() if count[name])
    return f"{text} Looking back, {others}."


def facts(result: RankResult) -> list[Fact]:
    rows = {row["verdict"]: row for row in result.verdicts.iter_rows(named=True)}
    untested = result.anomalies["note"].count()
    details = {
        "tradable": f"{share(rows['tradable']['efdr'])} of them expected to fall short",
        "past": "cleared the hurdle over the window, but not listed",
        "negligible": f"{share(rows['negligible']['efdr'])} of them expected to be wrong",
        "undecided": f"{untested:,} could not be tested" if untested else "",
    }
    return [
        Fact(name.title(), f"{rows[name]['count']:,}", detail if rows[name]["count"] else "")
        for name, detail in details.items()
    ]


def caveats(result: RankResult) -> list[str]:
    table, decay = result.anomalies, result.decay
    assert decay
    lines = [
        f"Tradable means that from now on the {measure(result)}, less any known cost, is likely "
        f"to exceed {describe_hurdle(result.settings['min_premium'])}. The forecast stands at the "
        f"end of the window, {result.window and result.window[1]}."
    ]
    if not result.settings["factors"]:
        lines.append(
            "With no benchmark, a series can be tradable and add nothing to known factors."
        )
    if undated := decay["undated"]:
        lines.append(
            f"{counted(int(undated), 'series has', 'series have')} no publication date with a "
            "sample in the window, so the last ten years stand in for life after publication. If "
            "those years helped to pick them, the forecast is too hopeful: use audit on a search."
        )
    if decay["recent"] < _FEW_RECENT:
        lines.append(
            f"Only {counted(int(decay['recent']), 'series has', 'series have')} a later record, so "
            "how much lasts is poorly known. vet judges a signal by published anomalies instead."
        )
    if len(suspect := table.filter(pl.col("note") == TOO_GOOD)["name"]):
        lines.append(f"Not judged, since too good to be true (look for a leak): {listed(suspect)}.")
    return lines


def _caveats(result: RankResult) -> list[str]:
    caveats = []
    opposed = result.anomalies.filter("opposes_published")["name"]
    if len(opposed):
        caveats.append(f"With an alpha against the published direction (*): {listed(opposed)}.")
    if result.effective_count < _FEW_INDEPENDENT:
        caveats.append(
            f"The zoo is worth only {result.effective_count:.1f} independent series, so the prior "
            "is poorly known and few verdicts can be given."
        )
    return caveats
