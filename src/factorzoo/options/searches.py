"""The options that describe a search among many trials."""

from factorzoo.options.option import NAMES, Option
from factorzoo.options.rules import (
    Files,
    Flag,
    Number,
    Rule,
    Whole,
)

SEARCH = {
    "trials": Option(
        None,
        Files(),
        "Every trial's returns, or a log of their Sharpe ratios in a column called sharpe.",
        {"vet": "Instead of --tried, the returns of all the signals that were tried."},
    ),
    "tried": Option(
        None,
        Whole(1, 10**12, hint="It counts the candidate too."),
        "The number of signals that this one was picked from. "
        "[default: as its sort or audit counted, else 1]",
        {"audit": "The number of all trials, if that is more than are given."},
    ),
    "holdout": Option(
        None,
        Rule("DATE"),
        "First month of the holdout, on which the winner of the earlier months is tested.",
        {"search": "First month of the holdout, which stays sealed until the search is finished."},
    ),
    "finalists": Option(None, NAMES, "The trials to test on the holdout. [default: the best]"),
    "folder": Option(None, Rule("DIR", recorded=False), "The folder of the search."),
    "signals": Option(
        None, Files(), "Files of values by stock and date, long or wide; or the panel's columns."
    ),
    "json": Option(
        False, Flag(recorded=False), "Print a JSON list, with an object for each score."
    ),
    "periods": Option(
        None,
        Whole(36, 10**8, hint="It counts the returns behind a Sharpe ratio."),
        "For a log: the number of returns behind each Sharpe ratio.",
    ),
    "periods_per_year": Option(
        None,
        Number(1, 10**6, hint="For daily returns, write 252."),
        "Returns in a year, such as 252. Trials without dates need it.",
    ),
}
