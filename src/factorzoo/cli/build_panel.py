from typing import Annotated

from typer import Argument, Option

from factorzoo.cli import options


def command(
    crsp_monthly: Annotated[
        str, Argument(metavar="CRSP_MONTHLY", help="CRSP's monthly stock file, legacy or CIZ.")
    ],
    french: Annotated[
        str, Option(metavar="FILE", help="Ken French's monthly factors: a file, or ff3.")
    ],
    compustat: Annotated[
        str | None, Option(metavar="FILE", help="Compustat's annual fundamentals.")
    ] = None,
    links: Annotated[
        str | None, Option(metavar="FILE", help="The CRSP/Compustat link table.")
    ] = None,
    crsp_daily: Annotated[
        str | None, Option(metavar="FILE", help="CRSP's daily stock file, for seven variables.")
    ] = None,
    french_daily: Annotated[
        str | None, Option(metavar="FILE", help="French's daily three factors, for --crsp-daily.")
    ] = None,
    delistings: Annotated[
        str | None,
        Option(metavar="FILE", help="CRSP's legacy delistings, if the monthly file has no dlret."),
    ] = None,
    start: options.Start = None,
    end: options.End = None,
    min_price: Annotated[
        float, Option(help="Least price at the end of the month before, in dollars.")
    ] = 1.0,
    min_history: Annotated[
        int, Option(help="Least years in Compustat. With 0, stocks need no link to it.")
    ] = 2,
    missing_delisting_return: Annotated[
        float | None,
        Option(
            help="Decimal return, such as -0.3, for a legacy delisting for poor performance that "
            "has none. [default: fill in nothing]"
        ),
    ] = None,
    out: options.Out = None,
    export: options.Export = "",
    progress: options.Progress = True,
) -> None:
    """Build 85 predictors from CRSP and Compustat extracts.

    With --out DIR, writes DIR/panel.parquet, which base-rate reads with no further options.
    """
    options.run("build_panel", locals())
