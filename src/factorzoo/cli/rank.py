from typing import Annotated

from typer import Option

from factorzoo import defaults
from factorzoo.cli import options

Significance = Annotated[float, Option(help="Level of the multiple-testing hurdles.")]


def command(
    zoo: options.Zoo,
    benchmark: options.Benchmark,
    factors: options.Factors = None,
    catalog: options.Catalog = None,
    start: options.Start = None,
    end: options.End = None,
    min_premium: options.MinPremium = defaults.MIN_PREMIUM,
    q: options.Q = defaults.Q,
    unseen: Annotated[
        int, Option(help="Tests that were tried but are not in the zoo. They raise the hurdles.")
    ] = 0,
    significance: Significance = 0.05,
    train_share: options.TrainShare = defaults.TRAIN_SHARE,
    nw_lags: options.NwLags = None,
    out: options.Out = None,
    export: options.Export = "",
) -> None:
    """Call each anomaly negligible, tradable or undecided.

    Shrinks the alphas under a prior learned from the zoo, and holds the false share of each
    verdict to q. Each series uses its own months.
    """
    options.run("rank", locals())
