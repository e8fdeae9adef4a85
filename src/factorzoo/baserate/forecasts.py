"""Rolling one-month-ahead forecasts from autoregressions with a constant.

Arrays are months × variables. A forecast array has one row more than its data: row t uses rows
t − window to t − 1 only, so the last row is the forecast for the month after the data end.
"""

from dataclasses import dataclass

import numpy as np

from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import inlined, kernel

# Variables are fitted side by side, as vector lanes; this many keep a window in the cache.
_LANES = 64
# A lag is dropped when the constant and the earlier lags leave less than this share of it.
_COLLINEAR = 1e-10


@dataclass(frozen=True)
class Autoregression:
    """An AR(`order`) fitted to the last `window` months, with the lags inside the window."""

    order: int
    window: int

    @property
    def min_rows(self) -> int:
        """Complete rows that a fit needs: three fifths of the window, so 36 of 60."""
        return max(-(-3 * self.window // 5), self.order + 2)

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
        for at in range(0, len(by_start), _LANES):
            block = by_start[at : at + _LANES]
            first = starts[block[0]]
            lanes = np.full((months - first, -(-len(block) // 16) * 16), np.nan)
            lanes[:, : len(block)] = series[first:, block]
            out = np.full((2, len(lanes) + 1, lanes.shape[1]), np.nan)
            _roll(lanes, self.order, self.window, self.min_rows, with_noise, out[0], out[1])
            forecast[first:, block], noise[first:, block] = out[:, :, : len(block)]
        early = np.arange(months + 1)[:, None] < starts + self.window
        forecast[early] = noise[early] = np.nan
        return forecast, noise


@kernel
def _roll(
    series: Floats,
    order: int,
    window: int,
    min_rows: int,
    with_noise: bool,
    forecast: Floats,
    noise: Floats,
) -> None:
    months, lanes = series.shape
    rows = window - order
    design = np.empty((order + 2, rows, lanes))
    gram = np.empty((order + 1, order + 1, lanes))
    means = np.empty((order + 2, lanes))
    squares = np.empty((rows, lanes))
    typical = np.empty(lanes)
    for month in range(window, months + 1):
        _fit(series[month - window : month], order, min_rows, design, gram, means, forecast[month])
        if not with_noise:
            continue
        _square_residuals(order, design, gram, means, squares, typical)
        _fit(squares, order, min_rows, design, gram, means, noise[month])
        for v in range(lanes):
            if np.isnan(forecast[month, v]):
                noise[month, v] = np.nan
            elif not noise[month, v] > 0.0:
                noise[month, v] = typical[v]


@kernel
def _fit(
    y: Floats, order: int, min_rows: int, design: Floats, gram: Floats, means: Floats, out: Floats
) -> None:
    """Fit one window in every lane, and write its forecast to `out`.

    Terms 0 to order − 1 are the lags, oldest first; term `order` is the response; the last
    marks the complete rows. `design` is left holding the centred terms, and the last column of
    `gram` the coefficients.
    """
    length, lanes = y.shape
    rows = length - order
    _centre(y, order, design, means)
    for j in range(order):
        for k in range(j, order + 1):
            for v in range(lanes):
                gram[j, k, v] = 0.0
            for r in range(rows):
                for v in range(lanes):
                    gram[j, k, v] += design[j, r, v] * design[k, r, v]
    _solve(order, gram, means)
    for v in range(lanes):
        out[v] = means[order, v] if means[order + 1, v] >= min_rows else np.nan
    for j in range(order):
        for v in range(lanes):
            out[v] += gram[j, order, v] * (y[rows + j, v] - means[j, v])


@inlined
def _centre(y: Floats, order: int, design: Floats, means: Floats) -> None:
    length, lanes = y.shape
    rows, complete = length - order, order + 1
    for j in range(order + 2):
        for v in range(lanes):
            means[j, v] = 0.0
    for r in range(rows):
        for v in range(lanes):
            design[complete, r, v] = 1.0
        for j in range(order + 1):
            for v in range(lanes):
                design[complete, r, v] *= y[r + j, v] == y[r + j, v]
        for v in range(lanes):
            means[complete, v] += design[complete, r, v]
    for j in range(order + 1):
        for r in range(rows):
            for v in range(lanes):
                value = y[r + j, v]
                means[j, v] += value if design[complete, r, v] > 0.0 else 0.0
        for v in range(lanes):
            means[j, v] /= means[complete, v]
        for r in range(rows):
            for v in range(lanes):
                value = y[r + j, v] - means[j, v]
                design[j, r, v] = value if design[complete, r, v] > 0.0 else 0.0


@inlined
def _solve(order: int, gram: Floats, means: Floats) -> None:
    """Gaussian elimination on the upper triangle. A collinear lag gets the coefficient 0."""
    lanes = gram.shape[2]
    # The response's own row is free. It keeps each lag's tolerance, which also covers the
    # rounding that centring leaves in a constant.
    for j in range(order):
        for v in range(lanes):
            gram[order, j, v] = _COLLINEAR * (gram[j, j, v] + _COLLINEAR * means[j, v] ** 2)
    for j in range(order):
        for v in range(lanes):
            pivot = gram[j, j, v]
            gram[j, j, v] = 1.0 / pivot if pivot > gram[order, j, v] else 0.0
        for i in range(j + 1, order):
            for k in range(i, order + 1):
                for v in range(lanes):
                    gram[i, k, v] -= gram[j, i, v] * gram[j, j, v] * gram[j, k, v]
    for j in range(order - 1, -1, -1):
        for k in range(j + 1, order):
            for v in range(lanes):
                gram[j, order, v] -= gram[j, k, v] * gram[k, order, v]
        for v in range(lanes):
            gram[j, order, v] *= gram[j, j, v]


@inlined
def _square_residuals(
    order: int, design: Floats, gram: Floats, means: Floats, squares: Floats, typical: Floats
) -> None:
    rows, lanes = squares.shape
    for v in range(lanes):
        typical[v] = 0.0
    for r in range(rows):
        for j in range(order):
            for v in range(lanes):
                design[order, r, v] -= gram[j, order, v] * design[j, r, v]
        for v in range(lanes):
            square = design[order, r, v] ** 2
            typical[v] += square
            squares[r, v] = square if design[order + 1, r, v] > 0.0 else np.nan
    for v in range(lanes):
        typical[v] /= means[order + 1, v]
