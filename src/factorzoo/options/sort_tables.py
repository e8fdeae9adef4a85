"""The options of the tables that a paper on a signal prints."""

from factorzoo.options.option import COLUMN, NAMES, Option
from factorzoo.options.rules import Choice, Number, Numbers, Whole
from factorzoo.options.sorts import LONGEST_HOLD

TABLES = {
    "size": Option(None, COLUMN, "Sizes, for size groups. [default: --weight]"),
    "group": Option(None, COLUMN, "Labels such as sectors, for a sort that is neutral to them."),
    "within": Option(None, COLUMN, "A column to sort on first, for a conditional double sort."),
    "controls": Option(
        None, NAMES, "Columns for the Fama-MacBeth regressions. [default: the log of size]"
    ),
    "horizons": Option(
        None,
        Numbers(Whole(1, LONGEST_HOLD)),
        "Periods over which to show decay and longer holding. [default: 1,3,6,12 months; "
        "1,4,13,26 weeks; 1,5,21,63 days]",
    ),
    "positions": Option(
        "last", Choice("last", "all"), "Give the weights to hold now, or those of every period."
    ),
    "winsorize": Option(
        0.0,
        Number(0, 0.5, open=(0.5,), hint="It is the share in each tail."),
        "Share of each tail of a characteristic to pull in, such as 0.01.",
    ),
}
