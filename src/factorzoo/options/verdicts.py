"""The options of `vet` and `rank`."""

from factorzoo.options.option import RETURN, Option
from factorzoo.options.rules import (
    File,
    Month,
    Number,
    Text,
    Whole,
)

CANDIDATE = {
    "candidate": Option(None, File(), "One series of long-short returns, or a stock-level signal."),
    "name": Option(None, Text(), "The candidate's name.", {"search": "The trial's name."}),
    "direction": Option(
        None,
        Whole(-1, 1, open=(0,), hint="Write 1 or -1."),
        "1 if high values should win, -1 if low ones. [default: as the panel states, else either]",
        {
            "vet": "1 if you claim that its returns as given are positive, -1 if negative. "
            "[default: the side that an earlier command held, else 1]"
        },
    ),
    "published": Option(
        None,
        Month(year_means=12),
        "The last month of its backtest. Later returns count as live. "
        "[default: its date in the catalog, if it is in the zoo]",
    ),
    "mean": Option(None, Number(), "Instead of returns, a quoted mean return in % a month."),
    "t": Option(None, Number(), "The t-statistic of --mean."),
    "sample_months": Option(
        None, Whole(36, 6_000), "The months behind --mean. [default: published anomalies' median]"
    ),
}

HURDLES = {
    "min_premium": Option(
        None,
        RETURN,
        "Smallest lasting return or alpha worth having, % a month. "
        "[default: a Sharpe ratio of 0.1 a year]",
    ),
    "unseen": Option(
        0,
        Whole(0, 10**12),
        "Tests that were tried but are not in the zoo. They raise the adjusted p-values.",
    ),
}

COSTS = {
    "cost": Option(
        None,
        RETURN,
        "Trading cost of each series, % a month. [default: the catalog's or the sort's, else none]",
        {
            "base-rate": "What a month's trading costs, in %. "
            "[default: 1 for a panel, else each series' own cost]"
        },
    ),
}
