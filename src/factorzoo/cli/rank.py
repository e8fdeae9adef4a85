from factorzoo.cli.lines import shared
from factorzoo.cli.shell import Help

HELP = Help(
    """Say which anomalies of a zoo will last.

    Forecasts each alpha from now on, and lists as tradable those likely to clear the hurdle after
    any known costs, with an expected false share of at most q. Each series uses its own months.
    """,
    {
        **shared("zoo", "benchmark", "factors", "model", "catalog", "start", "end"),
        **shared("cost", "min_premium", "q"),
        "unseen": "Tests that were tried but are not in the zoo. They raise the hurdles.",
        **shared("significance", "train_share", "nw_lags", "out", "export"),
    },
    argument=("zoo", "ZOO"),
)
