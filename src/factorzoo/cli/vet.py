from typing import Annotated, Any

from typer import Argument, Option

from factorzoo import defaults
from factorzoo.cli import options
from factorzoo.cli.rank import Significance

_MONTH = "YYYY-MM"


def _column(help: str) -> Any:
    return Option(metavar="COLUMN", help=help)


def command(
    candidate: Annotated[
        str | None,
        Argument(
            metavar="[CANDIDATE]",
            help="One series of monthly long-short returns, or a stock-level signal.",
        ),
    ] = None,
    *,
    zoo: Annotated[
        list[str], Option(metavar="FILE", help="Published anomalies' returns: a file, jkp or osap.")
    ],
    benchmark: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Factors for the alphas: a file, or a name such as ff6."),
    ] = None,
    factors: options.Factors = None,
    catalog: options.Catalog = None,
    as_of: Annotated[
        str | None, Option(metavar=_MONTH, help="Use nothing later. [default: the last month]")
    ] = None,
    min_premium: options.MinPremium = defaults.MIN_PREMIUM,
    name: Annotated[str | None, Option(help="The candidate's name.")] = None,
    direction: Annotated[int, Option(help="The claimed sign of its returns: 1 or -1.")] = 1,
    start: options.Start = None,
    end: options.End = None,
    published: Annotated[
        str | None, Option(metavar=_MONTH, help="Count its later returns as out of sample.")
    ] = None,
    mean: Annotated[float | None, Option(help="A quoted mean return, % a month.")] = None,
    t: Annotated[float | None, Option("--t", help="Its t-statistic.")] = None,
    sample_months: Annotated[
        int | None, Option(help="Its sample's length. [default: the forerunners' median]")
    ] = None,
    tried: Annotated[int, Option(help="The number of signals that it was picked from.")] = 1,
    trials: Annotated[
        list[str] | None, Option(metavar="FILE", help="Instead of --tried, those signals' returns.")
    ] = None,
    id: Annotated[str | None, _column("A stock panel's identifier.")] = None,
    month: Annotated[str | None, _column("Its month.")] = None,
    returns: Annotated[str | None, _column("Its return.")] = None,
    timing: Annotated[
        str | None,
        Option(metavar="same-month|lagged|lead", help="Required for a panel, as in base-rate."),
    ] = None,
    returns_file: Annotated[
        str | None, Option(metavar="FILE", help="A second file that holds the stocks' returns.")
    ] = None,
    portfolio: Annotated[
        str, Option(metavar="deciles|30/30", help="How to sort the stocks, high minus low.")
    ] = "deciles",
    weight: Annotated[str | None, _column("Market values to weight stocks by.")] = None,
    unadjusted_price: Annotated[
        str | None, _column("Prices as quoted, for the price filter.")
    ] = None,
    min_price: Annotated[
        float | None, Option(help="Lowest lagged price. [default: 1, given a price]")
    ] = None,
    significance: Significance = 0.05,
    train_share: options.TrainShare = defaults.TRAIN_SHARE,
    nw_lags: options.NwLags = None,
    out: options.Out = None,
    export: options.Export = "",
) -> None:
    """Referee one signal: what will it earn from now on?

    Judges it by how published anomalies did after publication. Give its returns, or only a
    quoted --mean and --t.
    """
    options.run("vet", locals())
