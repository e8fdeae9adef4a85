"""The top of a report for a run saved in format 1, whose verdicts concern its own months only."""

from factorzoo.commands.rank.result import RankResult
from factorzoo.report.page import Column, Fact
from factorzoo.report.wording import share

_WRONG = "of them expected to be wrong"
CAVEAT = (
    "Alphas are before trading costs, and average over the months used, those before "
    "publication included. For what to expect from now on, use vet."
)
COLUMNS = {
    "call": Column("Verdict"),
    "shrunk_alpha": Column("Shrunk alpha, %"),
    "shrunk_low": Column("From"),
    "shrunk_high": Column("To"),
    "p_negligible": Column("P(negligible)"),
    "alpha": Column("Alpha, %"),
    "t": Column("t"),
}


def finding(result: RankResult) -> str:
    count, settings = dict(result.verdicts.select("verdict", "count").rows()), result.settings
    return (
        f"Of {result.anomalies.height:,} anomalies, {count['tradable']:,} have a tradable alpha "
        f"against {', '.join(settings['factors'])}: at least {settings['min_premium']:g}% a month, "
        f"in either direction. For {count['negligible']:,} it is negligible, and for "
        f"{count['undecided']:,} the data cannot tell."
    )


def facts(result: RankResult) -> list[Fact]:
    rows, untested = result.verdicts.rows(), result.anomalies["note"].count()
    tradable, undecided, negligible = (
        Fact(name.title(), f"{count:,}", "" if efdr is None else f"{share(efdr)} {_WRONG}")
        for name, count, efdr in rows
    )
    detail = f"{untested:,} could not be tested" if untested else ""
    return [tradable, negligible, Fact(undecided.label, undecided.value, detail)]
