from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from factorzoo import defaults
from factorzoo.cli import options


def command(
    scans: Annotated[
        list[Path], Argument(metavar="SCAN_DIR...", help="Folders that `scan --out` wrote.")
    ],
    test_assets: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]FILE",
            help="Returns to price; repeat for more sets. A quoted pattern such as 'tree_*.csv', "
            "or files given the same NAME, form one set.",
        ),
    ] = None,
    set_size: Annotated[int, Option(help="Anomalies in a set.")] = 5,
    draws: Annotated[int, Option(help="Sets of spanned anomalies to draw.")] = 50_000,
    max_sets: Annotated[
        int, Option(help="Use every set of remaining anomalies up to this many, then a sample.")
    ] = 500_000,
    splits: Annotated[
        int, Option(help="Predict the last 12, 24, ... months, this many times.")
    ] = 9,
    recursive_months: Annotated[
        int, Option(help="The last months, in which portfolios are renewed monthly.")
    ] = 120,
    zoo: Annotated[
        str | None,
        Option(metavar="FILE", help="The zoo with later months, to evaluate past the scan's end."),
    ] = None,
    benchmark: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="The first scan's benchmark with later months, for --zoo."),
    ] = None,
    end: Annotated[
        str | None, Option(metavar="YYYY-MM", help="Last month to take from --zoo.")
    ] = None,
    seed: options.Seed = defaults.SEED,
    threads: options.Threads = None,
    out: options.Out = None,
    export: options.Export = "",
    progress: options.Progress = True,
) -> None:
    """Compare what remains after a scan with what it spanned.

    Gives predictive likelihoods, Sharpe ratios, pricing errors and prices of risk. Several scans
    are compared, and their common survivors evaluated with the first scan's benchmark.
    """
    options.run("evaluate", locals())
