"""A zoo as monthly slopes, with each variable's date of publication and its direction."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from factorzoo.methods.baserate import variance
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.options.base_rate import Estimator


@dataclass(frozen=True, eq=False)
class ZooSlopes:
    """Arrays are months × variables from the month `first` on, in % a month.

    Attributes:
        se: The slopes' standard errors; None if only long-short returns are known.
        published: Each variable's month of publication; all NaN if none is known.
        given: Each variable's direction, or NaN if it has to be learnt.
        stocks, shrinkage: For a panel, the size of each regression and its cross-validated factor.
    """

    names: tuple[str, ...]
    first: int
    slope: Floats
    se: Floats | None
    published: Floats
    given: Floats
    stocks: Ints | None = None
    shrinkage: Floats | None = None

    @property
    def last(self) -> int:
        return self.first + len(self.slope) - 1

    @property
    def months(self) -> Ints:
        return np.arange(self.first, self.last + 1)

    @cached_property
    def entry(self) -> Ints:
        """Each variable's first row in the zoo: after publication, or else its first slope."""
        first_slope = np.isfinite(self.slope).argmax(axis=0)
        entry = np.where(np.isnan(self.published), first_slope, self.published + 1 - self.first)
        return entry.astype(np.int64)

    @cached_property
    def in_zoo(self) -> Bools:
        return np.arange(len(self.slope))[:, None] >= self.entry

    def after_publication(self, values: Floats) -> Floats:
        """The values, with NaN in the months before each variable's entry."""
        return np.where(self.in_zoo, values, np.nan)

    def variance(self, estimator: Estimator, cap: float = np.inf) -> Floats:
        """Each month's estimate of the prior variance, in %²."""
        se = np.zeros(1) if self.se is None else self.se
        if estimator == "cv" and self.shrinkage is not None:
            found = variance.cv_variance(self.shrinkage, se)
        elif estimator == "constrained":
            found = variance.constrained_variance(self.slope, se)
        else:
            found = variance.moment_variance(self.slope, se)
        return np.minimum(found, cap)
