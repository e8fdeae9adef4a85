"""Each month's cross-sectional slope of returns on one lagged, standardised characteristic.

Rows may come in any order and in pieces: six sums a month are all that is kept.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import boolean
from numba.extending import intrinsic
from numpy.typing import NDArray

from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import kernel
from factorzoo.numerics.lanes import NARROW, store
from factorzoo.numerics.lanes import load_narrow as load

MIN_STOCKS = 30

_UNIT_VECTORS = np.eye(3, NARROW)


@dataclass(frozen=True)
class Slopes:
    """Monthly estimates, in the units of the returns. The last axis runs over variables, if any.

    Attributes:
        slope: Return per standard deviation of the characteristic; NaN if there is none.
        se: Its standard error.
        stocks: How many stocks had both a value and a return.
        correlation: Of the characteristic with the return.
        infinite: How many values were left out for being infinite.
    """

    slope: Floats
    se: Floats
    stocks: Ints
    correlation: Floats
    infinite: Ints


class MonthlySums:
    """Running sums for one characteristic.

    Values are measured from the first one seen in their month. That keeps a large offset from
    costing precision, makes a constant's variance exactly 0, and needs no second pass.
    `ends` has the smallest and the largest finite value, in any row.
    """

    def __init__(self, months: int) -> None:
        # Each month has two vectors, (Σ1, Σr, Σr²) and (Σx, Σxr, Σx²), aligned to a cache line.
        # The extra month collects the rows that are not used, which spares the loop a branch.
        memory = np.zeros((months + 1) * 2 * NARROW + 8)
        start = -memory.ctypes.data % 64 // 8
        self._sums = memory[start : start - 8].reshape(-1, 2, NARROW)
        self._origin = np.full(months + 1, np.nan)
        self._infinite = np.zeros(months + 1, np.int64)
        self.ends = np.array([np.inf, -np.inf])

    def add(
        self,
        values: NDArray[np.floating[Any]],
        month: NDArray[np.int32],
        returns: Floats,
        valid: NDArray[np.uint8],
    ) -> None:
        """Add rows.

        Args:
            values: The characteristic. NaN is missing.
            month: Where each row's return falls, from 0; the number of months for an unused row.
            returns: Each row's return, less its month's mean. Finite in every row.
            valid: One bit a row, least significant first; a row whose bit is 0 is missing.
        """
        if not len(values) == len(month) == len(returns) <= 8 * len(valid):
            raise ValueError("The arrays describe different numbers of rows.")
        whole, rest = divmod(len(values), 64)
        words = np.frombuffer(valid.tobytes() + bytes(8), "<u8", whole + 1).copy()
        words[-1] &= np.uint64(2**rest - 1)
        _accumulate(
            values, month, returns, words, _UNIT_VECTORS, self._sums, self._origin, self._infinite,
            self.ends,
        )  # fmt: skip

    def slopes(self, min_stocks: int = MIN_STOCKS) -> Slopes:
        """β̂ = Σ(R − R̄)X / N and se² = RSS / ((N − 1)·N), for N + 1 stocks and standardised X."""
        (count, r, rr), (x, xr, xx) = self._sums[:-1, :, :3].transpose(1, 2, 0)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            xx, xr, rr = xx - x * x / count, xr - x * r / count, rr - r * r / count
            usable = (count >= min_stocks) & (xx > 0) & np.isfinite(xx)
            projection = np.where(usable, xr / np.sqrt(xx), np.nan)
            residual = np.maximum(rr - projection**2, 0.0)
            return Slopes(
                slope=projection / np.sqrt(count - 1),
                se=np.sqrt(residual / ((count - 2) * (count - 1))),
                stocks=count.astype(np.int64),
                correlation=np.where(rr > 0, projection / np.sqrt(rr), np.nan),
                infinite=self._infinite[:-1],
            )


@intrinsic  # type: ignore[untyped-decorator]
def _trailing_zeros(typing: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set, in one instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, False))

    return bits(bits), generate


@kernel
def _accumulate(
    values: NDArray[np.floating[Any]],
    month: NDArray[np.int32],
    returns: Floats,
    valid: NDArray[np.uint64],
    units: Floats,
    sums: Floats,
    origin: Floats,
    infinite: Ints,
    ends: Floats,
) -> None:
    first, second, third = load(units, (0,)), load(units, (1,)), load(units, (2,))
    # While rows stay in one month, its sums stay in registers.
    current = np.uint64(0)
    of_r, of_x = load(sums, (current, 0)), load(sums, (current, 1))
    low, high = ends[0], ends[1]
    for word in range(len(valid)):
        # Missing values fall at random, so a test of each row's bit would be mispredicted.
        bits = valid[word]
        while bits:
            row = np.uint64(64 * word) + _trailing_zeros(bits)
            bits &= bits - np.uint64(1)
            cell = np.uint64(month[row])
            if cell != current:
                store(sums, (current, 0), of_r)
                store(sums, (current, 1), of_x)
                current, of_r, of_x = cell, load(sums, (cell, 0)), load(sums, (cell, 1))
            value = np.float64(values[row])
            x = value - origin[cell]
            if not abs(x) < np.inf:
                if not abs(value) < np.inf:
                    infinite[cell] += abs(value) == np.inf
                    continue
                if np.isnan(origin[cell]):
                    origin[cell], x = value, 0.0
            low, high = value if value < low else low, value if value > high else high
            r = returns[row]
            linear = first + second * r
            of_r += linear + third * (r * r)
            of_x += (linear + third * x) * x
    store(sums, (current, 0), of_r)
    store(sums, (current, 1), of_x)
    ends[0], ends[1] = low, high
