"""The vocabulary in which variables are declared.

Expressions run on a grid: a row for every calendar period of each `UNIT`, in order, with empty
rows where the extract has a gap. A shift by rows is therefore a shift by the calendar.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add

import polars as pl

UNIT = "_unit"

# A centred sum of squares below this share of the raw one is rounding error.
_NEGLIGIBLE = 1e-11


def lag(value: pl.Expr, periods: int = 1) -> pl.Expr:
    """The value so many months earlier, or years earlier for accounting data."""
    return value.shift(periods).over(UNIT) if periods else value


def change(value: pl.Expr) -> pl.Expr:
    """The value less that of the period before."""
    return value - lag(value)


def average(value: pl.Expr) -> pl.Expr:
    """The mean of this period's value and the last."""
    return (value + lag(value)) / 2


def positive(value: pl.Expr) -> pl.Expr:
    """The value where it is above zero, and missing elsewhere."""
    return pl.when(value > 0).then(value)


def ratio(numerator: pl.Expr, denominator: pl.Expr) -> pl.Expr:
    """Missing unless the denominator is positive: a negative one would reverse the meaning."""
    return numerator / positive(denominator)


def growth(value: pl.Expr, periods: int = 1) -> pl.Expr:
    """The proportional change from a positive base."""
    return ratio(value, lag(value, periods)) - 1


def log(value: pl.Expr) -> pl.Expr:
    """The natural logarithm of a positive value."""
    return positive(value).log()


def or_zero(value: pl.Expr) -> pl.Expr:
    """For items that firms leave blank when they have none."""
    return value.fill_null(0.0)


def total(*values: pl.Expr) -> pl.Expr:
    """The sum, missing if any part is."""
    return reduce(add, values)


def trailing_sum(value: pl.Expr, periods: int, at_least: int | None = None) -> pl.Expr:
    """The sum over the periods that end with this one; all are needed unless told otherwise."""
    return value.rolling_sum(periods, min_samples=at_least).over(UNIT)


def trailing_max(value: pl.Expr, periods: int) -> pl.Expr:
    """The largest value of the periods that end with this one, all of which are needed."""
    return value.rolling_max(periods).over(UNIT)


def trailing_median(value: pl.Expr, periods: int) -> pl.Expr:
    """The median of the periods that end with this one, all of which are needed."""
    return value.rolling_median(periods).over(UNIT)


@dataclass(frozen=True)
class LeastSquares:
    """Least squares of an outcome on a constant and regressors, from sums of products.

    Term 0 is the constant, the regressors follow, and the outcome is last. `sums(i, j)`, for
    i ≤ j, is the sum of term i times term j. Results are missing with fewer than `at_least`
    observations, or when a regressor adds no variation.
    """

    sums: Callable[[int, int], pl.Expr]
    regressors: int
    at_least: int

    @classmethod
    def trailing(cls, *terms: pl.Expr, periods: int, at_least: int) -> "LeastSquares":
        """The last term on the others, over those of the trailing periods that have them all."""
        known = pl.when(total(*terms).is_not_null()).then(1.0)
        factors = (known, *(known * term for term in terms))
        return cls(
            lambda i, j: trailing_sum(factors[i] * factors[j], periods, 1), len(terms) - 1, at_least
        )

    def pooled(self, periods: int, at_least: int) -> "LeastSquares":
        """The same regression on the observations of several periods together."""
        return LeastSquares(
            lambda i, j: trailing_sum(self.sums(i, j), periods, 1), self.regressors, at_least
        )

    @property
    def count(self) -> pl.Expr:
        """The number of observations, where there are enough."""
        return pl.when(self.sums(0, 0) >= self.at_least).then(self.sums(0, 0))

    def mean(self, term: int = -1) -> pl.Expr:
        """The mean of one term; of the outcome unless told otherwise."""
        return self.sums(0, term % (self.regressors + 2)) / self.count

    def slopes(self) -> list[pl.Expr]:
        """The coefficient of each regressor."""
        outcome = self.regressors + 1
        found: dict[int, pl.Expr] = {}
        for i in range(self.regressors, 0, -1):
            explained = (-self._net(i, j, i) * slope for j, slope in found.items())
            found[i] = total(self._net(i, outcome, i), *explained) / self._variation(i)
        return [found[i] for i in sorted(found)]

    def residual_sd(self) -> pl.Expr:
        """The standard error of the regression; with no regressors, the standard deviation."""
        outcome = self.regressors + 1
        residual = self._net(outcome, outcome, outcome)
        exact = residual <= _NEGLIGIBLE * self.sums(outcome, outcome)
        return (residual * ~exact / (self.count - outcome)).abs().sqrt()

    def _net(self, i: int, j: int, removed: int) -> pl.Expr:
        """The sum of products of terms i and j, net of the first `removed` terms."""
        if removed == 0:
            return self.sums(i, j)
        k = removed - 1
        pivot = self._variation(k) if k else self.count
        return self._net(i, j, k) - self._net(k, i, k) * self._net(k, j, k) / pivot

    def _variation(self, term: int) -> pl.Expr:
        """What a regressor adds to the terms before it; missing if that is nothing."""
        net = self._net(term, term, term)
        return pl.when(net > _NEGLIGIBLE * self.sums(term, term)).then(net)
