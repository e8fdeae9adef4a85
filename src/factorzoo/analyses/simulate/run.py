"""The public function."""

import math
from collections.abc import Sequence

import numpy as np

from factorzoo import defaults
from factorzoo.analyses.simulate.result import SimulationResult
from factorzoo.analyses.simulate.tables import Experiments
from factorzoo.baserate.variance import CV_FOLDS
from factorzoo.errors import require
from factorzoo.report.result import Folder
from factorzoo.simulation.experiments import Market

_RUNS = range(100, 1_000_001)
_STOCKS = range(3 * CV_FOLDS, 10_000_001)


def simulate(
    *,
    runs: int = 10_000,
    stocks: int = 1_000,
    se: float = 1.0,
    threshold: float = 1.0,
    scale: float = 5.0,
    seed: int = defaults.SEED,
    out: Folder | None = None,
    export: str | Sequence[str] = "",
) -> SimulationResult:
    """Run the simulations of Chinco, Neuhierl and Weber (2019), and test two of its propositions.

    Each run draws a true slope β from a prior with variance σ², then a cross-section of returns
    Rₙ = β·Xₙ + εₙ, and estimates β, its standard error and σ². The defaults are the paper's.

    Args:
        runs: The number of simulated markets behind each point.
        stocks: The number of stocks in each.
        se: The true standard error of a slope, in % a month.
        threshold: The return that makes an anomaly tradable, in % a month. With `scale`, it turns
            variances into base rates in the table `floor`.
        scale: The long-short return per unit of slope.
        seed: The same seed gives the same result.
        out: A folder for the report and the tables.
        export: Any of `"latex"`, `"pdf"` and `"png"`, to write the tables and figures too.

    Raises:
        InputError: A setting is out of range.
    """
    for name, count, allowed in (("runs", runs, _RUNS), ("stocks", stocks, _STOCKS)):
        require(
            isinstance(count, int | np.integer) and int(count) in allowed,
            f"--{name} must be a whole number from {allowed[0]:,} to {allowed[-1]:,}, not {count}.",
        )
    require(0.01 <= se <= 100, f"--se must be from 0.01 to 100 (% a month), not {se}.")
    for name, value in (("threshold", threshold), ("scale", scale)):
        require(0 < value < math.inf, f"--{name} must be above 0, not {value}.")
    require(seed >= 0, f"--seed must be 0 or more, not {seed}.")
    SimulationResult.check_output(out, export)

    experiments = Experiments(Market(stocks, se), runs, np.random.default_rng(seed))
    densities, publication = experiments.publication_bias()
    fits, pooled_laplace = experiments.fits()
    return SimulationResult(
        settings={
            "runs": runs,
            "stocks": stocks,
            "se": se,
            "threshold": threshold,
            "scale": scale,
            "seed": seed,
        },
        publication=publication,
        densities=densities,
        fits=fits,
        minima=experiments.minima(fits, pooled_laplace),
        means=experiments.nonzero_means(),
        priors=experiments.other_priors(),
        floor=experiments.floor(threshold / scale),
    ).delivered(out, export)
