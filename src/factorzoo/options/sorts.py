"""The options that say how stocks are sorted and traded."""

from typing import Literal, get_args

from factorzoo.options.option import COLUMN, NAMES, POSITIVE, Option
from factorzoo.options.rules import Flag, Number, NumberOrText, SortChoice, Text, Whole

Sort = Literal["deciles", "quintiles", "30/30", "2x3"]
JUNE, TWO_BY_THREE = "june", "2x3"
# Five years of trading days.
LONGEST_HOLD = 1260

DESIGN = {
    "signal": Option(
        None, NAMES, "The signals to sort on. [default: every other column of numbers]"
    ),
    "portfolio": Option(
        "deciles",
        SortChoice(*get_args(Sort)),
        "How to sort the stocks, or a number of portfolios. 2x3 is Fama and French's factor.",
    ),
    "weight_cap": Option(
        None,
        Number(0, 1, open=(0,), hint="It is a quantile, such as 0.8."),
        "Cap the weights at this quantile, such as 0.8.",
    ),
    "breakpoints": Option(
        None,
        Text("COLUMN[=VALUE]"),
        "The stocks that set the breakpoints, as in exchange=NYSE. [default: all]",
    ),
    "cap_stocks": Option(
        None, Text("COLUMN[=VALUE]"), "The stocks that set the cap. [default: --breakpoints]"
    ),
    "country": Option(
        None, COLUMN, "Sort each country's stocks apart, or none. [default: JKP's excntry]"
    ),
    "hold": Option(
        1, Whole(1, LONGEST_HOLD), "Periods to keep each purchase, so that purchases overlap."
    ),
    "rebalance": Option(
        1,
        NumberOrText("N|june", Whole(1, LONGEST_HOLD), JUNE),
        "Trade only every N periods, or at the end of each June.",
    ),
    "band": Option(False, Flag(), "Keep a stock while it stays in a tail twice as wide."),
    "lag": Option(0, Whole(0, LONGEST_HOLD), "Trade on the signal of so many periods earlier."),
    "neutral": Option(
        None, NAMES, "Sectors and exposures to take out of the signal before sorting."
    ),
    "long_only": Option(
        False, Flag(), "Hold only the winning portfolio, and measure it against all stocks."
    ),
    "designs": Option(True, Flag(), "Rerun over the choices of design that the columns allow."),
}

COSTS = {
    "spread": Option(
        None, COLUMN, "Full bid-ask spreads, as fractions of the price. Trades pay half."
    ),
    "trade_cost": Option(
        None,
        Number(0, 100, hint="It is in % of the value traded."),
        "The cost in % of the value traded, for stocks without a spread. [default: 0.2]",
    ),
    "volume": Option(
        None, COLUMN, "The mean value traded in a day, for price impact and capacity."
    ),
    "capital": Option(
        None, POSITIVE, "The value of each leg, in the currency of --volume. Trades pay its impact."
    ),
    "impact": Option(0.5, POSITIVE, "The coefficient of the square-root law of price impact."),
    "borrow_fee": Option(
        None,
        NumberOrText("X|COLUMN", Number(0, 1000, hint="It is in % a year.")),
        "The fee for borrowing stocks to short, in % a year: one for all, or a column.",
    ),
}
