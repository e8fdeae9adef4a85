"""The options of the tables that a paper on a signal prints."""

from factorzoo.options.option import COLUMN, Option
from factorzoo.options.rules import Choice, Flag, NameSets, Number, Numbers, Whole
from factorzoo.options.sorts import LONGEST_HOLD

TABLES = {
    "size": Option(
        None,
        COLUMN,
        "Market values, for results by size. [default: --weight]",
        {"search": "Market values, for --portfolio 2x3. [default: --weight]"},
    ),
    "group": Option(
        None,
        COLUMN,
        "Labels such as sectors, for one more sort inside each.",
        {"combine": "Labels such as sectors, to show how much the book holds of each."},
    ),
    "within": Option(None, COLUMN, "A column to sort on first, for a double sort."),
    "independent": Option(
        False, Flag(), "Give all groups of a double sort the same breakpoints for the signal."
    ),
    "controls": Option(
        None,
        NameSets("A,B,..."),
        "Columns for a Fama-MacBeth regression. Repeat it for more. [default: the log of size]",
        {"vet": "Series of the zoo, or signals of the panel, that the alpha must hold against."},
    ),
    "effects": Option(
        None, COLUMN, "Labels such as industries, which each get an intercept in the regressions."
    ),
    "size_weighted": Option(False, Flag(), "Weight the regressions by size."),
    "raw_slopes": Option(False, Flag(), "Give slopes per unit, not per standard deviation."),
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
        0.01,
        Number(0, 0.5, open=(0.5,), hint="It is the share in each tail."),
        "Before a regression, clip this share of each tail of a characteristic.",
    ),
}
