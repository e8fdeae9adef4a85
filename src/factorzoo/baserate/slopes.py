"""Each month's cross-sectional slope of returns on one lagged, standardised characteristic.

Rows may come in any order and in pieces: six sums a month are all that is kept.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import kernel

MIN_STOCKS = 30

# Eight columns, so that a month fills one cache line.
_COUNT, _X, _XX, _XR, _R, _RR, _ORIGIN, _INFINITE = range(8)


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
    """

    def __init__(self, months: int) -> None:
        # The extra row collects the rows that have no month, which spares the loop a branch.
        self._sums = np.zeros((months + 1, 8))
        self._sums[:, _ORIGIN] = np.nan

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
        _accumulate(values, month, returns, valid, self._sums)

    def slopes(self, min_stocks: int = MIN_STOCKS) -> Slopes:
        """β̂ = Σ(R − R̄)X / N and se² = RSS / ((N − 1)·N), for N + 1 stocks and standardised X."""
        count, x, xx, xr, r, rr, _, infinite = self._sums[:-1].T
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
                infinite=infinite.astype(np.int64),
            )


@kernel
def _accumulate(
    values: NDArray[np.floating[Any]],
    month: NDArray[np.int32],
    returns: Floats,
    valid: NDArray[np.uint8],
    sums: Floats,
) -> None:
    for row in range(len(values)):
        value = np.float64(values[row])
        cell = np.uint64(month[row])
        # Missing values fall at random, so they get weight 0: a branch would be mispredicted.
        present = (valid[row >> 3] >> (row & 7)) & (value == value)
        x = value - sums[cell, _ORIGIN] if present else 0.0
        if not abs(x) < np.inf:
            if abs(value) == np.inf:
                sums[cell, _INFINITE] += 1.0
                continue
            sums[cell, _ORIGIN] = value
            x = 0.0
        weight = np.float64(present)
        r = returns[row] * weight
        sums[cell, _COUNT] += weight
        sums[cell, _X] += x
        sums[cell, _XX] += x * x
        sums[cell, _XR] += x * r
        sums[cell, _R] += r
        sums[cell, _RR] += r * r
