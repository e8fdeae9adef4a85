"""Linear algebra on the sub-matrices that many sets of series pick from a moment matrix.

Every set contains the same leading series (the benchmark), so those are partialled out once.
A set whose sub-matrix is singular gets NaN in all that is computed from it.
"""

import math
from dataclasses import dataclass

import numpy as np

from factorzoo.methods.evaluation import kernels
from factorzoo.methods.evaluation.sets import Members
from factorzoo.numerics.arrays import SINGULAR, Floats, aligned, aligned_empty
from factorzoo.numerics.lanes import WIDTH


class CollinearError(ArithmeticError):
    """The series that every set contains are linearly dependent."""


def unit_cholesky(matrix: Floats) -> Floats:
    """The Cholesky factor of a matrix with a unit diagonal, unless it is singular."""
    try:
        root = np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError as error:
        raise CollinearError from error
    if not (np.diagonal(root) ** 2 > SINGULAR).all():
        raise CollinearError
    return np.asarray(root)


def covariance(returns: Floats) -> Floats:
    """With the number of months as divisor."""
    centred = (returns - returns.mean(axis=0)) / math.sqrt(len(returns))
    return np.asarray(centred.T @ centred)


def months_needed(series: int) -> int:
    """To estimate the means and an invertible covariance of these series, with one to spare."""
    return series + 2


@dataclass(frozen=True)
class System:
    """A moment matrix A and right-hand sides b, after the first series are partialled out.

    For the given series and a set G of the others, bᵢ′A⁻¹bⱼ is `base[i, j]` plus the same form
    in `matrix` and `sides` on G. Both are scaled to unit variance, which changes no such form.
    """

    matrix: Floats
    sides: Floats
    base: Floats
    base_log_determinant: float
    log_variance: Floats

    @classmethod
    def of(cls, moments: Floats, sides: Floats, given: int) -> "System":
        """`sides` is (series, right-hand sides), and the first `given` series are in every set."""
        variance = np.diagonal(moments)
        variance = np.where(variance > 0, variance, 1.0)
        sd = np.sqrt(variance)
        scaled_sides, leading = sides / sd[:, None], moments[:given] / sd / sd[:given, None]
        root = unit_cholesky(leading[:, :given])
        on_others = np.linalg.solve(root, leading[:, given:])
        on_sides = np.linalg.solve(root, scaled_sides[:given])
        # In place, since a new matrix of this size takes longer than the arithmetic on it.
        explained = on_others * sd[given:]
        matrix = explained.T @ -explained
        matrix += moments[given:, given:]
        matrix *= 1 / sd[given:]
        matrix *= 1 / sd[given:, None]
        return cls(
            matrix=matrix,
            sides=np.ascontiguousarray(scaled_sides[given:] - on_others.T @ on_sides),
            base=on_sides.T @ on_sides,
            base_log_determinant=float(2 * np.log(np.diagonal(root) * sd[:given]).sum()),
            log_variance=np.log(variance[given:]),
        )

    def factor(self, members: Members, sides: int = 1) -> "Factors":
        """Factor the matrix on each set, with its first `sides` right-hand sides."""
        count, size = members.shape
        blocks = math.ceil(count / WIDTH)
        values = aligned_empty(blocks, size, size + sides, WIDTH)
        totals = aligned_empty(sides + 1, blocks * WIDTH)
        kernels.factor_sets(self.matrix, self.sides, members, values, totals)
        forms = totals[:sides, :count] + np.diagonal(self.base)[:sides, None]
        return Factors(values, members, forms, totals[sides, :count])


@dataclass(frozen=True)
class Factors:
    """LDL′ factors of many sets, laid out as `numerics.ldl.extend` leaves them.

    `forms` is b′A⁻¹b as (right-hand sides, sets), with the given series included.
    `inverse_determinant` is that of the system's own matrix on each set.
    """

    values: Floats
    members: Members
    forms: Floats
    inverse_determinant: Floats

    def regress(self, covariances: Floats, start: Floats) -> Floats:
        """Regress other series on each set, as `kernels.regress_targets` describes."""
        work = aligned_empty(self.members.shape[1], covariances.shape[1], WIDTH)
        out = aligned_empty(*start.shape, len(self.values) * WIDTH)
        kernels.regress_targets(self.values, self.members, covariances, start, work, out)
        return out[:, :, : len(self.members)]

    def solution(self) -> "Weights":
        """The solution for the first right-hand side: its entries for the sets' own series."""
        values = aligned_empty(self.members.shape[1], len(self.values) * WIDTH)
        kernels.back_substitute(self.values, values)
        return Weights(values, self.members)

    def trace(self, other: Floats) -> Floats:
        """Each set's trace of A⁻¹H, for a symmetric H on the scale of the system's matrix."""
        return self._per_set(np.einsum("biiw->bw", self._solved(other)))

    def product_trace(self, first: Floats, second: Floats) -> Floats:
        """Each set's trace of the product A⁻¹H₁A⁻¹H₂, likewise."""
        return self._per_set(np.einsum("bijw,bjiw->bw", self._solved(first), self._solved(second)))

    def _solved(self, other: Floats) -> Floats:
        blocks, size = self.values.shape[:2]
        out = aligned_empty(blocks, size, size, WIDTH)
        kernels.solve_sub_matrices(self.values, other, self.members, out)
        return out

    def _per_set(self, values: Floats) -> Floats:
        return values.ravel()[: len(self.members)]


@dataclass(frozen=True)
class Weights:
    """A vector w on each set, as (size, sets rounded up to whole lanes)."""

    values: Floats
    members: Members

    def dot(self, vector: Floats) -> Floats:
        weights = self.values[:, : len(self.members)]
        return np.asarray(np.einsum("is,si->s", weights, vector.take(self.members)))

    def sandwich(self, other: Floats) -> Floats:
        """Each set's quadratic form w′Hw, such as a portfolio's variance. H is symmetric."""
        size, padded = self.values.shape
        out, work = np.zeros(padded), aligned_empty(1, size, size, WIDTH)
        kernels.sandwiches(self.values, other, self.members, work, out)
        return out[: len(self.members)]

    def residual_norms(self, start: Floats, rows: Floats) -> Floats:
        """Sums of squares and of sizes of start − w′rows[set]. Pad the columns with `in_lanes`."""
        out = np.empty((2, len(self.members)))
        kernels.residual_norms(self.values, start, rows, self.members, out)
        return out


def in_lanes(values: Floats) -> Floats:
    """The array with zeros added to its last axis, up to whole lanes."""
    widths = [(0, 0)] * (values.ndim - 1) + [(0, -values.shape[-1] % WIDTH)]
    return aligned(np.pad(values, widths))
