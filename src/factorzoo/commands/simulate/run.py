"""Run the simulations of the base-rate paper."""

from collections.abc import Sequence

import numpy as np

from factorzoo.commands.simulate.result import SimulationResult
from factorzoo.commands.simulate.tables import Experiments
from factorzoo.errors import require
from factorzoo.options.table import DEFAULTS
from factorzoo.runs.result import Folder
from factorzoo.runs.running import analysis
from factorzoo.simulation.experiments import CrossSection


@analysis
def simulate(
    *,
    runs: int = DEFAULTS["runs"],
    stocks: int = DEFAULTS["stocks"],
    se: float = DEFAULTS["se"],
    threshold: float = DEFAULTS["threshold"],
    scale: float = DEFAULTS["scale"],
    seed: int = DEFAULTS["seed"],
    out: Folder | None = None,
    export: str | Sequence[str] = "",
) -> SimulationResult:
    """Test the base-rate paper's estimators on simulated markets.

    It draws markets in which the truth is known, and shows what each estimator of Chinco, Neuhierl
    and Weber (2019) makes of them. That gives the paper's Figures 2 to 5, and a test of its
    Propositions 2.2 and B. It needs no data, and the defaults are the paper's.

    Each run draws a true slope β from a prior with variance σ², then a cross-section of returns
    Rₙ = β·Xₙ + εₙ, and estimates β, its standard error and σ².

    Args:
        runs: The number of simulated markets behind each point.
        stocks: The number of stocks in each.
        se: The true standard error of a slope, in % a month.
        threshold: The return that makes an anomaly tradable, in % a month. With `scale`, it turns
            variances into base rates in the table `floor`.
        scale: The long-short return per unit of slope.
        seed: The same seed gives the same result.
        out: A folder for the report and the tables.
        export: Any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`, for tables and figures.

    Raises:
        InputError: A setting is out of range.

    Example:
        >>> import factorzoo
        >>> noise = factorzoo.simulate(runs=500).floor.row(0, named=True)
        >>> noise["base_rate"], noise["constrained_base_rate"] > 0.5
        (0.0, True)
    """
    require(threshold > 0, "--threshold must be above 0, or every slope would clear it.")
    experiments = Experiments(CrossSection(stocks, se), runs, np.random.default_rng(seed))
    densities, publication = experiments.publication_bias()
    fits, pooled_laplace = experiments.fits()
    return SimulationResult(
        settings={},
        publication=publication,
        densities=densities,
        fits=fits,
        minima=experiments.minima(fits, pooled_laplace),
        means=experiments.nonzero_means(),
        priors=experiments.other_priors(),
        floor=experiments.floor(threshold / scale),
    )
