from factorzoo.cli.lines import shared
from factorzoo.cli.shell import Help

HELP = Help(
    """Test whether the best of many backtests is luck.

    Give every trial that you ran, the losers too: daily, weekly or monthly returns, a column
    each. Or give a log of their yearly Sharpe ratios, with --periods and --periods-per-year.
    """,
    {
        "trials": "Every trial's returns, or a log with a column called sharpe.",
        "benchmark": "Factors of the same frequency. Alphas are then tested, not means.",
        **shared("factors", "start", "end"),
        "periods": "For a log: the number of returns behind each Sharpe ratio.",
        "periods_per_year": "Returns in a year, such as 252. Trials without dates need it.",
        "significance": "Largest chance of passing any worthless trial.",
        "bootstraps": "Bootstrap samples. [default: 1,000, or 50 / significance if more]",
        **shared("seed", "out", "export", "progress"),
    },
    argument=("trials", "TRIALS..."),
)
