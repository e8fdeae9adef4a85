from typing import Annotated, Any

from typer import Argument, Option

from factorzoo import defaults
from factorzoo.cli import options


def _column(help: str) -> Any:
    return Option(metavar="COLUMN", help=help)


def _file(help: str) -> Any:
    return Option(metavar="FILE", help=help)


def command(
    data: Annotated[
        str,
        Argument(
            metavar="DATA", help="A stock panel, or long-short returns (a file, jkp or osap)."
        ),
    ],
    id: Annotated[str | None, _column("The panel's stock identifier.")] = None,
    month: Annotated[str | None, _column("The panel's month.")] = None,
    returns: Annotated[str | None, _column("The panel's return.")] = None,
    timing: Annotated[
        str | None,
        Option(
            metavar="same-month|lagged|lead",
            help="Required for a panel. same-month: a row's characteristics are from the end of "
            "its return's month. lagged: from the month before. lead: its return is next month's.",
        ),
    ] = None,
    returns_file: Annotated[str | None, _file("A second file that holds the returns.")] = None,
    catalog: options.Catalog = None,
    signed: Annotated[
        bool | None,
        Option(
            help="High values already mean high returns, so the catalog's directions are not "
            "applied. [default: for long-short returns and OSAP's signals]"
        ),
    ] = None,
    standard_errors: Annotated[
        str | None, _file("Monthly standard errors of long-short returns, laid out like them.")
    ] = None,
    start: Annotated[
        str | None,
        Option(metavar="YYYY-MM", help="First month reported; earlier ones still feed forecasts."),
    ] = None,
    end: options.End = None,
    threshold: Annotated[
        float, Option(help="Forecast that a month's trade must clear, and its cost, % a month.")
    ] = 1.0,
    scale: Annotated[float, Option(help="A variable's return is this times its slope.")] = 5.0,
    absolute: Annotated[bool, Option(help="Hold on a large forecast of either sign.")] = False,
    min_premium: options.MinPremium = defaults.MIN_PREMIUM,
    estimator: Annotated[
        str, Option(metavar="moment|constrained|cv", help="Estimator of the prior variance.")
    ] = "moment",
    cap: Annotated[float, Option(help="Largest monthly variance estimate, %²; or inf.")] = 16.0,
    order: Annotated[int, Option(help="Lags in the autoregressive forecasts.")] = 3,
    window: Annotated[int, Option(help="Months that each forecast is fitted to.")] = 60,
    portfolio: Annotated[
        str, Option(metavar="slope|30/30|deciles", help="Regression slopes, or sorted portfolios.")
    ] = "slope",
    rank: Annotated[bool, Option(help="Rank characteristics within each month.")] = False,
    winsorize: Annotated[
        float, Option(help="Share of each tail of a characteristic to pull in, such as 0.01.")
    ] = 0.0,
    weight: Annotated[str | None, _column("Market values to weight stocks by.")] = None,
    unadjusted_price: Annotated[
        str | None, _column("Prices as quoted, not adjusted for splits, for the price filter.")
    ] = None,
    min_price: Annotated[
        float | None, Option(help="Lowest lagged price kept. [default: 1, given a price column]")
    ] = None,
    min_stocks: Annotated[int, Option(help="Fewest stocks in a monthly regression.")] = 30,
    robustness: Annotated[
        bool, Option(help="Read the panel again to add sorts, price filters and cv to the grid.")
    ] = False,
    benchmark: Annotated[
        list[str] | None, _file("Factors for the strategies' alphas: a file, or a name like capm.")
    ] = None,
    factors: options.Factors = None,
    macro: Annotated[
        list[str] | None, _file("Series to compare the prior variance with. Repeat for more.")
    ] = None,
    macro_volatility: Annotated[
        list[str] | None, _file("Daily returns, whose realised volatility is such a series.")
    ] = None,
    macro_growth: Annotated[
        list[str] | None, _file("Levels, whose log growth is such a series.")
    ] = None,
    nw_lags: options.NwLags = None,
    seed: options.Seed = defaults.SEED,
    threads: options.Threads = None,
    out: options.Out = None,
    export: options.Export = "",
    progress: options.Progress = True,
) -> None:
    """Estimate how often a published predictor is worth trading.

    Gives the monthly and the long-run base rate, what trading on it earned, and next month's
    holdings. A stock panel needs --timing; without it, DATA is read as long-short returns.
    """
    options.run("base_rate", locals())
