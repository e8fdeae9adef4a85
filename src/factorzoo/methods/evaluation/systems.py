"""Linear algebra on the sub-matrices that many sets of series pick from a moment matrix.

Every set contains the same leading series (the benchmark), so those are partialled out once.
A set whose sub-matrix is singular gets NaN in all that is computed from it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from factorzoo.methods.evaluation import kernels
from factorzoo.methods.evaluation.sets import Members
from factorzoo.numerics.arrays import SINGULAR, Floats, aligned, aligned_empty
from factorzoo.numerics.lanes import WIDTH

# Systems are turned into lanes this many rows at a time.
_ROWS_IN_CACHE = 4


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
    centred = returns - returns.mean(axis=0)
    return np.asarray(centred.T @ centred / len(returns))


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
        matrix = moments[given:, given:] * (1 / sd[given:])
        matrix *= 1 / sd[given:, None]
        matrix -= on_others.T @ on_others.copy()  # NumPy's route for X′X is slower on a thin X.
        return cls(
            matrix=np.ascontiguousarray(matrix),
            sides=np.ascontiguousarray(scaled_sides[given:] - on_others.T @ on_sides),
            base=on_sides.T @ on_sides,
            base_log_determinant=float(2 * np.log(np.diagonal(root) * sd[:given]).sum()),
            log_variance=np.log(variance[given:]),
        )

    def factor(self, members: Members, sides: int = 1) -> "Factors":
        """Factor the matrix on each set, with its first `sides` right-hand sides."""
        count, size = members.shape
        values = aligned_empty(math.ceil(count / WIDTH), size, size + sides, WIDTH)
        kernels.factor_sets(self.matrix, self.sides, members, values)
        return Factors(values, members, self.base)


@dataclass(frozen=True)
class Factors:
    """LDL′ factors of many sets, laid out as `numerics.ldl.extend` leaves them."""

    values: Floats
    members: Members
    base: Floats

    def forms(self, left: int | slice, right: int | slice) -> Floats:
        """The forms bᵢ′A⁻¹bⱼ, the given series included, as (pairs, sets). Slices broadcast."""
        size = self.members.shape[1]
        sides = np.arange(self.values.shape[2] - size)
        whitened = self.values[:, :, size:]
        first, second = (
            whitened[:, :, at] if isinstance(at, slice) else whitened[:, :, at : at + 1]
            for at in (left, right)
        )
        precision = np.einsum("biiw->biw", self.values[:, :, :size])
        forms = np.einsum("bipw,bipw->pbw", first * precision[:, :, None], second)
        base = np.atleast_1d(self.base[sides[left], sides[right]])
        return np.asarray(forms.reshape(len(base), -1)[:, : len(self.members)] + base[:, None])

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


class Stack:
    """Up to `WIDTH` systems on the same series, such as one for each of several windows."""

    def __init__(self, systems: Sequence[System], pairs: Sequence[tuple[int, int]]) -> None:
        series, sides = systems[0].sides.shape
        self._table = aligned_empty(series, series + sides, WIDTH)
        by_lane = np.zeros((WIDTH, _ROWS_IN_CACHE, series + sides))
        for first in range(0, series, _ROWS_IN_CACHE):
            rows = slice(first, first + _ROWS_IN_CACHE)
            part = by_lane[:, : len(self._table[rows])]
            for lane, system in zip(part, systems, strict=False):
                lane[:, :series], lane[:, series:] = system.matrix[rows], system.sides[rows]
            self._table[rows] = part.transpose(1, 2, 0)
        self._pairs = np.array(pairs, dtype=np.int64)
        self._count = len(systems)
        self._log_variance = np.column_stack([system.log_variance for system in systems])
        self._base_log_determinant = np.array([each.base_log_determinant for each in systems])
        self.base = np.array([[system.base[pair] for system in systems] for pair in pairs])

    def ratio_sums(self, members: Members) -> Floats:
        """The first form over the size of the second, and its square, summed over the systems."""
        out = np.empty((2, len(members)))
        kernels.ratio_sums(self._run(members), (np.arange(WIDTH) < self._count).astype(float), out)
        return out

    def forms_and_log_determinants(self, members: Members) -> tuple[Floats, Floats]:
        """Each pair's form bᵢ′A⁻¹bⱼ as (pairs, sets, systems), and log|A| as (sets, systems).

        Both include the given series.
        """
        out = self._run(members)[:, :, : self._count]
        logs = self._base_log_determinant - np.log(out[-1])
        for column in members.T:
            logs += self._log_variance.take(column, axis=0)
        return out[:-1], logs

    def _run(self, members: Members) -> Floats:
        count, size = members.shape
        sides = self._table.shape[1] - len(self._table)
        out = aligned_empty(len(self._pairs) + 1, count, WIDTH)
        work = aligned_empty(1, size, size + sides, WIDTH)
        totals = aligned(np.ones((size + 1, len(out), WIDTH)))
        totals[0, :-1, : self._count] = self.base
        kernels.stack_forms(self._table, members, self._pairs, work, totals, out)
        return out
