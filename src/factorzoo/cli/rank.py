from factorzoo.cli.lines import shared
from factorzoo.cli.shell import Help

HELP = Help(
    """Call each anomaly negligible, tradable or undecided.

    Shrinks the alphas under a prior learned from the zoo, and holds the false share of each
    verdict to q. Each series uses its own months.
    """,
    {
        **shared("zoo", "benchmark", "factors", "catalog", "start", "end", "min_premium", "q"),
        "unseen": "Tests that were tried but are not in the zoo. They raise the hurdles.",
        **shared("significance", "train_share", "nw_lags", "out", "export"),
    },
    argument=("zoo", "ZOO"),
    required=("benchmark",),
)
