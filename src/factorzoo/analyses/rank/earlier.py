"""The top of a report for a run saved in format 1, whose verdicts concern its own months only."""

from typing import TYPE_CHECKING

from factorzoo.report.page import Fact
from factorzoo.report.wording import share

if TYPE_CHECKING:
    from factorzoo.analyses.rank.result import RankResult

CAVEAT = (
    "Alphas are before trading costs, and average over the months used, those before "
    "publication included. For what to expect from now on, run rank again."
)


def finding(result: "RankResult") -> str:
    count, settings = dict(result.verdicts.select("verdict", "count").rows()), result.settings
    return (
        f"Of {result.anomalies.height:,} anomalies, {count['tradable']:,} have a tradable alpha "
        f"against {', '.join(settings['factors'])}: at least {settings['min_premium']:g}% a month, "
        f"in either direction. For {count['negligible']:,} it is negligible, and for "
        f"{count['undecided']:,} the data cannot tell."
    )


def facts(result: "RankResult") -> list[Fact]:
    return [
        Fact(name.title(), f"{count:,}", f"{share(efdr)} of them expected to be wrong" * bool(efdr))
        for name, count, efdr in result.verdicts.rows()
    ]
