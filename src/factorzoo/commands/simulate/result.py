"""What `simulate` returns."""

from dataclasses import dataclass
from typing import ClassVar

import polars as pl

from factorzoo.runs.result import Result


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SimulationResult(Result):
    """Slopes are in % a month and variances in %². `variance` is the true σ², except in
    `publication`. Columns that end in `_se` are Monte Carlo standard errors.

    Attributes:
        publication: The moments of estimated and true slopes among the significant runs.
        densities: Their densities, and that of a normal with the true slopes' mean and variance.
        fits: The mean of each objective at each candidate v², less the least-squares error.
        minima: The candidate at which each is least, and the pooled Laplace likelihood's estimate.
        means: The mean `moment` and `constrained` estimates when the prior's mean is not zero.
        priors: The same under normal, Laplace and Student's t priors.
        floor: The same down to σ² = 0, with the true base rate and those that they imply.
    """

    command: ClassVar[str] = "simulate"

    publication: pl.DataFrame
    densities: pl.DataFrame
    fits: pl.DataFrame
    minima: pl.DataFrame
    means: pl.DataFrame
    priors: pl.DataFrame
    floor: pl.DataFrame
