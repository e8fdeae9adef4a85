"""Rolling one-month-ahead forecasts from autoregressions with a constant.

Arrays are months × variables. A forecast array has one row more than its data: row t uses rows
t − window to t − 1 only, so the last row is the forecast for the month after the data end.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from factorzoo.numerics.arrays import Floats, Ints, aligned, aligned_empty
from factorzoo.numerics.jit import bare_kernel, inlined
from factorzoo.numerics.lanes import (
    WIDTH,
    Lanes,
    keep_loops_rolled,
    load,
    store,
    where_above,
    zeros,
)

# A lag is dropped when the constant and the earlier lags leave less than this share of it.
_COLLINEAR = 1e-10


class _Workspace(NamedTuple):
    """One window's fit, with a variable in each lane.

    Terms 0 to order − 1 are the lags, oldest first; term `order` is the response; the last
    marks the complete rows.
    """

    design: Floats  # (term, row): centred, and 0 in a row that is not complete
    gram: Floats  # (term, term): a fit leaves the coefficients in the last column
    means: Floats  # (term): the last is the number of complete rows
    squares: Floats  # (row): the squared residuals

    @classmethod
    def of(cls, order: int, rows: int) -> "_Workspace":
        shapes = (order + 2, rows), (order + 1, order + 1), (order + 2,), (rows,)
        return cls(*(aligned_empty(*shape, WIDTH) for shape in shapes))


@dataclass(frozen=True)
class Autoregression:
    """An AR(`order`) fitted to the last `window` months, with the lags inside the window."""

    order: int
    window: int

    @property
    def min_rows(self) -> int:
        """Complete rows that a fit needs: three fifths of the window, so 36 of 60."""
        return max(math.ceil(3 * self.window / 5), self.order + 2)

    @property
    def has_enough_rows(self) -> bool:
        """Whether the window leaves that many, also for the fit to the squared residuals."""
        return self.window - 2 * self.order >= self.min_rows

    def forecast(self, series: Floats) -> Floats:
        """Forecast each column. Gaps are never closed up: only complete rows are fitted."""
        return self._roll(series, with_noise=False)[0]

    def forecast_with_noise(self, series: Floats, since: Ints | int = 0) -> tuple[Floats, Floats]:
        """Forecasts, and their squared errors as the same AR on squared residuals expects them.

        Where that second forecast is not positive, or a gap prevents it, the mean squared
        residual stands in. Rows before a column's `since` are not needed, and are NaN.
        """
        return self._roll(series, with_noise=True, since=since)

    def _roll(
        self, series: Floats, with_noise: bool, since: Ints | int = 0
    ) -> tuple[Floats, Floats]:
        months, variables = series.shape
        forecast, noise = np.full((2, months + 1, variables), np.nan)
        known = np.isfinite(series)
        starts = np.where(known.any(axis=0), known.argmax(axis=0), months)
        starts = np.maximum(starts, since - self.window)
        # Variables that start together share lanes, so that few empty windows are fitted.
        by_start = np.argsort(starts, kind="stable")[: np.count_nonzero(starts < months)]
        work = _Workspace.of(self.order, self.window - self.order)
        for at in range(0, len(by_start), WIDTH):
            block = by_start[at : at + WIDTH]
            first = starts[block[0]]
            lanes = aligned(np.full((months - first, WIDTH), np.nan))
            lanes[:, : len(block)] = series[first:, block]
            out = np.full((2, len(lanes) + 1, WIDTH), np.nan)
            _roll(lanes, self.window, self.min_rows, with_noise, work, out[0], out[1])
            forecast[first:, block], noise[first:, block] = out[:, :, : len(block)]
        early = np.arange(months + 1)[:, None] < starts + self.window
        forecast[early] = noise[early] = np.nan
        return forecast, noise


@bare_kernel
def _roll(
    series: Floats,
    window: int,
    min_rows: int,
    with_noise: bool,
    work: _Workspace,
    forecast: Floats,
    noise: Floats,
) -> None:
    keep_loops_rolled()
    design, gram, means, squares = work
    for month in range(window, len(series) + 1):
        level = _fit(series[month - window : month], min_rows, design, gram, means)
        store(forecast, (month,), level)
        if with_noise:
            typical = _square_residuals(design, gram, means, squares)
            expected = _fit(squares, min_rows, design, gram, means)
            expected = where_above(expected, 0.0, expected, typical)
            store(noise, (month,), where_above(level, -np.inf, expected, np.nan))


@inlined
def _fit(y: Floats, min_rows: int, design: Floats, gram: Floats, means: Floats) -> Lanes:
    """Fit one window in every lane, and return its forecast."""
    order = len(gram) - 1
    rows = len(y) - order
    _centre(y, order, design, means)
    for j in range(order):
        for k in range(j, order + 1):
            products = zeros()
            for r in range(rows):
                products += load(design, (j, r)) * load(design, (k, r))
            store(gram, (j, k), products)
    _solve(order, gram, means)
    level = where_above(load(means, (order + 1,)), min_rows - 0.5, load(means, (order,)), np.nan)
    for j in range(order):
        level += load(gram, (j, order)) * (load(y, (rows + j,)) - load(means, (j,)))
    return level


@inlined
def _centre(y: Floats, order: int, design: Floats, means: Floats) -> None:
    rows, complete, count = len(y) - order, order + 1, zeros()
    for r in range(rows):
        mark = zeros() + 1.0
        for j in range(order + 1):
            mark = where_above(load(y, (r + j,)), -np.inf, mark, 0.0)
        store(design, (complete, r), mark)
        count += mark
    store(means, (complete,), count)
    for j in range(order + 1):
        mean = zeros()
        for r in range(rows):
            mean += where_above(load(design, (complete, r)), 0.0, load(y, (r + j,)), 0.0)
        mean /= count
        store(means, (j,), mean)
        for r in range(rows):
            centred = load(y, (r + j,)) - mean
            store(design, (j, r), where_above(load(design, (complete, r)), 0.0, centred, 0.0))


@inlined
def _solve(order: int, gram: Floats, means: Floats) -> None:
    """Gaussian elimination on the upper triangle. A collinear lag gets the coefficient 0."""
    # The response's own row is free. It keeps each lag's tolerance, which also covers the
    # rounding that centring leaves in a constant.
    for j in range(order):
        mean = load(means, (j,))
        store(gram, (order, j), _COLLINEAR * (load(gram, (j, j)) + _COLLINEAR * mean * mean))
    for j in range(order):
        pivot = load(gram, (j, j))
        inverse = where_above(pivot, load(gram, (order, j)), 1.0 / pivot, 0.0)
        store(gram, (j, j), inverse)
        for i in range(j + 1, order):
            weight = load(gram, (j, i)) * inverse
            for k in range(i, order + 1):
                store(gram, (i, k), load(gram, (i, k)) - weight * load(gram, (j, k)))
    for j in range(order - 1, -1, -1):
        value = load(gram, (j, order))
        for k in range(j + 1, order):
            value -= load(gram, (j, k)) * load(gram, (k, order))
        store(gram, (j, order), value * load(gram, (j, j)))


@inlined
def _square_residuals(design: Floats, gram: Floats, means: Floats, squares: Floats) -> Lanes:
    """Fill `squares` from the last fit, and return their mean."""
    order, total = len(gram) - 1, zeros()
    for r in range(len(squares)):
        residual = load(design, (order, r))
        for j in range(order):
            residual -= load(gram, (j, order)) * load(design, (j, r))
        square = residual * residual
        total += square
        store(squares, (r,), where_above(load(design, (order + 1, r)), 0.0, square, np.nan))
    return total / load(means, (order + 1,))
