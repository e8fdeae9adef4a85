from factorzoo.cli.lines import shared
from factorzoo.cli.shell import Help

HELP = Help(
    """Give the weights to hold now, and the record of the same rule.

    Combines the series by their Sharpe ratios, correlations and costs, and never shorts one. The
    record refits the rule each December, beside equal weights.
    """,
    {
        "zoo": "Monthly long-short returns: one or more files, or jkp or osap.",
        **shared("catalog", "cost"),
        "target_volatility": "Volatility to aim at, % a month.",
        "max_weight": "Largest weight on one series, per unit of capital.",
        "previous": "An earlier run's folder, to list what has changed.",
        **shared("benchmark", "factors", "model"),
        "start": "First month of data.",
        **shared("end"),
        "test_start": "First month of the out-of-sample record. Its weights use all earlier data.",
        **shared("nw_lags", "out", "export"),
    },
    argument=("zoo", "ZOO..."),
)
