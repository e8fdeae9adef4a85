from typing import Annotated

from typer import Option

from factorzoo import defaults
from factorzoo.cli import options


def command(
    runs: Annotated[int, Option(help="Simulated markets for each point.")] = 10_000,
    stocks: Annotated[int, Option(help="Stocks in each market.")] = 1_000,
    se: Annotated[float, Option(help="True standard error of a slope, % a month.")] = 1.0,
    threshold: Annotated[
        float, Option(help="Return that makes an anomaly tradable, % a month.")
    ] = 1.0,
    scale: Annotated[float, Option(help="Long-short return per unit of slope.")] = 5.0,
    seed: options.Seed = defaults.SEED,
    out: options.Out = None,
    export: options.Export = "",
) -> None:
    """Test the base-rate estimators on simulated markets.

    Makes the paper's Figures 2 to 5, and shows the bias of flooring each estimate at zero and the
    failure of its LASSO estimator.
    """
    options.run("simulate", locals())
