from factorzoo.cli.lines import shared
from factorzoo.cli.shell import Help

HELP = Help(
    """Scan each December on what was known then, and hold what remains.

    Compares its returns with the removed anomalies', the whole zoo's and the benchmark's. With
    publication dates in --catalog, an anomaly enters only once it is published.
    """,
    {
        **shared("zoo", "benchmark", "factors", "catalog", "start", "end"),
        "min_months": "Fewest months that a scan may have.",
        **shared("q", "max_size", "train_share", "max_groups", "nw_lags"),
        "stability": "Repeat the last scan on resampled months and on a grid of settings.",
        "bootstraps": "Block-bootstrap scans, for --stability. [default: 100]",
        "block_months": "Length of the bootstrap's blocks. [default: 12]",
        "q_grid": "Grid of q. [default: 0.1,0.15,0.2,0.25,0.3]",
        "train_share_grid": "Grid of shares. [default: 0.15,0.2,0.25,0.3,0.35]",
        **shared("seed", "threads", "cluster", "out", "export", "progress"),
    },
    argument=("zoo", "ZOO"),
    required=("benchmark",),
)
