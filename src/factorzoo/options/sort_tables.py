"""The options of the tables that a paper on a signal prints."""

from factorzoo.options.option import COLUMN, NAMES, Option
from factorzoo.options.rules import (
    Number,
)

TABLES = {
    "size": Option(None, COLUMN, "Sizes, for size groups. [default: --weight]"),
    "group": Option(None, COLUMN, "Labels such as sectors, for a sort that is neutral to them."),
    "within": Option(None, COLUMN, "A column to sort on first, for a conditional double sort."),
    "controls": Option(
        None, NAMES, "Columns for the Fama-MacBeth regressions. [default: the log of size]"
    ),
    "winsorize": Option(
        0.0,
        Number(0, 0.5, open=(0.5,), hint="It is the share in each tail."),
        "Share of each tail of a characteristic to pull in, such as 0.01.",
    ),
}
