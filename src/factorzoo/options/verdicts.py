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
        "The claimed sign of its returns as given: 1 or -1. [default: as it is held, else 1]",
        {"search": "1 if high values should win, -1 if low ones. [default: either]"},
    ),
    "published": Option(
        None,
        Month(year_means=12),
        "The end of its backtest: later returns count as live. [default: a zoo member's date]",
    ),
    "mean": Option(None, Number(), "A quoted mean return, % a month."),
    "t": Option(None, Number(), "Its t-statistic."),
    "sample_months": Option(
        None, Whole(36, 6_000), "Its sample's length. [default: published anomalies' median]"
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
        0, Whole(0, 10**12), "Tests that were tried but are not in the zoo. They raise the hurdles."
    ),
}

COSTS = {
    "cost": Option(
        None,
        RETURN,
        "Trading cost of each series, % a month. [default: the catalog's or the sort's, else none]",
        {"base-rate": "Cost of a month's trading, %. [default: 1 for a panel; a series' own]"},
    ),
}
