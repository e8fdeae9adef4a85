"""The options that say how stocks are sorted and traded."""

from typing import Literal, get_args

from factorzoo.options.option import COLUMN, Option
from factorzoo.options.rules import (
    Flag,
    Number,
    SortChoice,
    Text,
)

Sort = Literal["deciles", "quintiles", "30/30"]

DESIGN = {
    "portfolio": Option(
        "deciles", SortChoice(*get_args(Sort)), "How to sort the stocks, or a number of portfolios."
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
    "designs": Option(True, Flag(), "Rerun over the choices of design that the columns allow."),
}

COSTS = {
    "spread": Option(
        None, COLUMN, "Full bid-ask spreads, as fractions of the price. Trades pay half."
    ),
    "trade_cost": Option(
        None,
        Number(0, 100, hint="It is in % of the value traded."),
        "Without spreads, the cost in % of the value traded. [default: 0.2]",
    ),
}
