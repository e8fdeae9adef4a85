"""Options that mean the same in every command, and the shell around a public function."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import factorzoo

Zoo = Annotated[
    str, Argument(metavar="ZOO", help="Monthly long-short returns: a file, or jkp or osap.")
]
Benchmark = Annotated[
    list[str],
    Option(
        metavar="FILE",
        help="Benchmark factors: a file, or capm, ff3, ff5, ff6, q5 or newb6. Repeat to join.",
    ),
]
Factors = Annotated[
    str | None, Option(metavar="A,B,...", help="The benchmark columns to use. [default: all]")
]
Catalog = Annotated[
    list[str] | None,
    Option(metavar="FILE", help="Publication dates, themes and so on, by name. Repeat to merge."),
]
Start = Annotated[str | None, Option(metavar="YYYY-MM", help="First month.")]
End = Annotated[str | None, Option(metavar="YYYY-MM", help="Last month.")]
Q = Annotated[float, Option("--q", help="Largest expected false discovery rate (EFDR).")]
MaxSize = Annotated[int, Option(help="Largest group of anomalies tested together.")]
MaxGroups = Annotated[int, Option(help="Start no stage with more groups than this.")]
TrainShare = Annotated[float, Option(help="Share of the months that sets the prior.")]
MinPremium = Annotated[
    float, Option(help="Smallest lasting mean return or alpha worth having, % a month.")
]
NwLags = Annotated[
    int | None, Option(help="Newey-West lags. [default: 4 (months / 100)^(2/9), rounded down]")
]
Seed = Annotated[int, Option(help="Seed of the random draws.")]
Threads = Annotated[int | None, Option(help="Threads to use. [default: one per core]")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask scheduler at this address.")
]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="Write report.html, the tables and run.json here.")
]
Export = Annotated[
    str, Option(metavar="KINDS", help="Also write tables and figures as latex, pdf, png (commas).")
]
Progress = Annotated[bool, Option(help="Show a progress bar in a terminal.")]


def run(function: str, options: Mapping[str, Any]) -> None:
    """Call the public function of this name with a command's options, and print its summary."""
    result = getattr(factorzoo, function)(**options)
    typer.echo(result.summary())
    if options.get("out") is not None:
        typer.echo(f"\nReport: {Path(options['out'], 'report.html')}")
