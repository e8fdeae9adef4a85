"""The options of the commands that choose a model or a portfolio."""

from factorzoo.options.option import POSITIVE, Option
from factorzoo.options.rules import File, Number, Whole

PORTFOLIO = {
    "min_months": Option(
        120,
        Whole(1),
        "The months of data that the backtest needs before it holds anything.",
        {"combine": "The months of returns that a series needs before it is held."},
    ),
    "max_factors": Option(
        None, Whole(1, 200), "Add at most N series to the benchmark. [default: 100]"
    ),
    "target_volatility": Option(
        1.0,
        Number(0, 100, open=(0,), hint="It is in % a month."),
        "Predicted volatility to aim at, % a month.",
    ),
    "max_weight": Option(None, POSITIVE, "Largest weight on one series, per unit of capital."),
    "previous": Option(None, File("DIR"), "An earlier run's folder, to see what changed since."),
}
