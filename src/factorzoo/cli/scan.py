from factorzoo.cli.lines import shared
from factorzoo.cli.shell import Help

HELP = Help(
    """Find the anomalies that a benchmark already explains.

    Tests them alone, then in pairs and ever larger groups, under false-discovery control.
    One that is removed is called spanned only if its own alpha is negligible.
    The window defaults to the months that all series share.
    """,
    {
        **shared(
            "zoo",
            "benchmark",
            "factors",
            "catalog",
            "start",
            "end",
            "q",
            "max_size",
            "train_share",
            "max_groups",
            "min_premium",
            "nw_lags",
            "threads",
            "cluster",
            "out",
            "export",
            "progress",
        ),
    },
    argument=("zoo", "ZOO"),
    required=("benchmark",),
)
