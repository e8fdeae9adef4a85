"""The options of the spanning scan, and of the commands that repeat or evaluate it."""

from factorzoo.options.option import SHARE, Option
from factorzoo.options.rules import (
    Files,
    Flag,
    Numbers,
    Rule,
    Whole,
)

# Each set of anomalies keeps a few numbers in memory until its table is made.
_SETS = Whole(1, 20_000_000)

SCAN = {
    "max_size": Option(6, Whole(1), "Largest group of anomalies tested together."),
    "max_groups": Option(20_000_000_000, Whole(1), "Start no stage with more groups than this."),
    "train_share": Option(
        0.25,
        SHARE,
        "The share of the months, from the start, that sets the prior.",
        {
            "vet": "The share of the months that sets the prior of p_spanned.",
            "rank": "The share of the months that sets the prior of the column lfdr.",
        },
    ),
    "stability": Option(
        False, Flag(), "Repeat the last scan on resampled months and on a grid of settings."
    ),
    "subperiods": Option(
        None,
        Rule("N|FIRST:LAST,..."),
        "Equal parts to scan beside the whole window, or all the stretches to scan, "
        "as in 1985:2004,2005:2024. [default: 2]",
    ),
    "q_grid": Option(
        None,
        Numbers(SHARE),
        "Limits on the share of mistakes, with a scan for each. [default: 0.2]",
        {"walk-forward": "Values of --q, for --stability. [default: 0.1,0.15,0.2,0.25,0.3]"},
    ),
    "train_share_grid": Option(
        None,
        Numbers(SHARE),
        "Shares of the months that set the prior, with a scan for each. [default: 0.15,0.25,0.35]",
        {
            "walk-forward": "Values of --train-share, for --stability. "
            "[default: 0.15,0.2,0.25,0.3,0.35]"
        },
    ),
}

EVALUATION = {
    "scans": Option(None, Files(), "Folders that `scan --out` wrote."),
    "set_size": Option(5, Whole(1, 30), "The anomalies in each set that is compared."),
    "draws": Option(50_000, _SETS, "Sets of removed anomalies to draw."),
    "max_sets": Option(
        500_000, _SETS, "Use every set of remaining anomalies up to this many, then a sample."
    ),
    # Each split keeps a covariance matrix in memory.
    "splits": Option(9, Whole(1, 15), "Predict the last 12, 24, ... months, this many times."),
    "recursive_months": Option(
        120, Whole(12, 12_000), "The last months, in which portfolios are renewed monthly."
    ),
}
