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
        None,
        NAMES,
        "The signals to sort on. [default: each column of numbers that has no other role]",
        {"vet": "The signal or series to judge, if the input has several."},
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
        None,
        COLUMN,
        "Sort within each country of this column; none sorts all stocks as one market. "
        "[default: excntry, if the panel has it]",
    ),
    "hold": Option(
        1,
        Whole(1, LONGEST_HOLD),
        "Keep each purchase for N periods. With 12, a twelfth is replaced each period.",
    ),
    "rebalance": Option(
        1,
        NumberOrText("N|june", Whole(1, LONGEST_HOLD), JUNE),
        "Trade only every N periods, or at the end of each June.",
    ),
    "band": Option(
        False,
        Flag(),
        "Trade less: a stock bought in the top tenth, say, is kept while it is in the top fifth.",
    ),
    "lag": Option(0, Whole(0, LONGEST_HOLD), "Trade on the signal of N periods earlier."),
    "neutral": Option(
        None, NAMES, "Columns, such as sector,size, to take out of the signal before sorting."
    ),
    "long_only": Option(
        False, Flag(), "Hold only the winning portfolio, and measure it against all stocks."
    ),
    "designs": Option(
        True, Flag(), "Also show the results with other portfolios, weights and holding periods."
    ),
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
        None,
        POSITIVE,
        "The money on each side, in the currency of --volume. Trades then pay their price impact.",
    ),
    "impact": Option(0.5, POSITIVE, "The coefficient of the square-root law of price impact."),
    "borrow_fee": Option(
        None,
        NumberOrText("X|COLUMN", Number(0, 1000, hint="It is in % a year.")),
        "The fee for borrowing stocks to short, in % a year: one for all, or a column.",
    ),
}
