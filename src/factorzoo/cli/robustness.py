from factorzoo.cli.lines import shared
from factorzoo.cli.shell import Help

HELP = Help(
    """Find the anomalies that hold in every subperiod, model and setting.

    Repeats the scan over that grid, and shows each anomaly's status in each cell. Give --model,
    --benchmark or both.
    """,
    {
        **shared("zoo", "model", "benchmark", "factors", "catalog", "start", "end"),
        "subperiods": "Equal parts to scan beside the whole window, or all the stretches to scan, "
        "as in 1985:2004,2005:2024. [default: 2]",
        "q_grid": "Values of q. [default: 0.2]",
        "train_share_grid": "Training shares. [default: 0.15,0.25,0.35]",
        **shared("max_size", "max_groups", "min_premium", "nw_lags"),
        **shared("threads", "cluster", "out", "export", "progress"),
    },
    argument=("zoo", "ZOO"),
)
