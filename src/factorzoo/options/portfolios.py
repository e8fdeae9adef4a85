"""The options of the commands that choose a model or a portfolio."""

from factorzoo.options.option import POSITIVE, Option
from factorzoo.options.rules import File, Number, Whole

PORTFOLIO = {
    "min_months": Option(120, Whole(1), "Fewest months of returns that a refit needs."),
    "max_factors": Option(
        None, Whole(1, 200), "Most series to add to the benchmark. [default: 100]"
    ),
    "target_volatility": Option(
        1.0,
        Number(0, 100, open=(0,), hint="It is in % a month."),
        "Volatility to aim at, % a month.",
    ),
    "max_weight": Option(None, POSITIVE, "Largest weight on one series, per unit of capital."),
    "previous": Option(None, File("DIR"), "An earlier run's folder, to see what changed since."),
}
