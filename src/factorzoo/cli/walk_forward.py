from typing import Annotated

from typer import Option

from factorzoo import defaults
from factorzoo.cli import options


def command(
    zoo: options.Zoo,
    benchmark: options.Benchmark,
    factors: options.Factors = None,
    catalog: options.Catalog = None,
    start: options.Start = None,
    end: options.End = None,
    min_months: Annotated[int, Option(help="Fewest months that a scan may have.")] = 120,
    q: options.Q = defaults.Q,
    max_size: options.MaxSize = 5,
    train_share: options.TrainShare = defaults.TRAIN_SHARE,
    max_groups: options.MaxGroups = defaults.MAX_GROUPS,
    nw_lags: options.NwLags = None,
    stability: Annotated[
        bool, Option(help="Repeat the last scan on resampled months and on a grid of settings.")
    ] = False,
    bootstraps: Annotated[
        int | None, Option(help="Block-bootstrap scans, for --stability. [default: 100]")
    ] = None,
    block_months: Annotated[
        int | None, Option(help="Length of the bootstrap's blocks. [default: 12]")
    ] = None,
    q_grid: Annotated[
        str | None,
        Option(metavar="A,B,...", help="Grid of q. [default: 0.1,0.15,0.2,0.25,0.3]"),
    ] = None,
    train_share_grid: Annotated[
        str | None,
        Option(metavar="A,B,...", help="Grid of shares. [default: 0.15,0.2,0.25,0.3,0.35]"),
    ] = None,
    seed: options.Seed = defaults.SEED,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    out: options.Out = None,
    export: options.Export = "",
    progress: options.Progress = True,
) -> None:
    """Scan each December on what was known then, and hold what remains.

    Compares its returns with the spanned anomalies', the whole zoo's and the benchmark's. With
    publication dates in --catalog, an anomaly enters only once it is published.
    """
    options.run("walk_forward", locals())
