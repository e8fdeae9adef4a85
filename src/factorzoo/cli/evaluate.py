from factorzoo.cli.lines import shared
from factorzoo.cli.shell import Help

HELP = Help(
    """Compare what remains after a scan with what it removed.

    Gives predictive likelihoods, Sharpe ratios, pricing errors and prices of risk. Several scans
    are compared, and their common survivors evaluated with the first scan's benchmark.
    """,
    {
        "scans": "Folders that `scan --out` wrote.",
        "test_assets": "Returns to price; repeat for more sets. A quoted pattern such as "
        "'tree_*.csv', or files given the same NAME, form one set.",
        "set_size": "Anomalies in a set.",
        "draws": "Sets of removed anomalies to draw.",
        "max_sets": "Use every set of remaining anomalies up to this many, then a sample.",
        "splits": "Predict the last 12, 24, ... months, this many times.",
        "recursive_months": "The last months, in which portfolios are renewed monthly.",
        "zoo": "The zoo with later months, to evaluate past the scan's end.",
        "benchmark": "The first scan's benchmark with later months, for --zoo.",
        "end": "Last month to take from --zoo.",
        **shared("seed", "threads", "out", "export", "progress"),
    },
    argument=("scans", "SCAN_DIR..."),
)
