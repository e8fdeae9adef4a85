"""Least squares with Newey-West errors, for many ragged series on the same regressors.

statsmodels fits one series at a time and closes up gaps. Zoos have thousands of series, and
a lag here is a calendar month.
"""

from dataclasses import dataclass

import numpy as np

from factorzoo.numerics.arrays import SINGULAR, Bools, Floats, Ints

_CELLS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Fits:
    """One regression per series, along the first axis. Coefficient 0 is the intercept.

    A series with no more months than coefficients, or collinear regressors, has NaN throughout.
    """

    coefficients: Floats
    covariance: Floats
    adjusted_r2: Floats
    months: Ints
    lags: Ints

    @property
    def se(self) -> Floats:
        return np.sqrt(np.diagonal(self.covariance, axis1=1, axis2=2))


def default_lags(months: Ints) -> Ints:
    """The rule of Newey and West (1994): ⌊4 (months / 100)^(2/9)⌋."""
    return np.floor(4 * (months / 100) ** (2 / 9)).astype(np.int64)


def newey_west(
    series: Floats,
    regressors: Floats | None = None,
    lags: int | None = None,
    *,
    slopes: bool = True,
) -> Fits:
    """Regress each column of `series` on a constant and `regressors`; rows are consecutive months.

    Each series uses the months in which it and all regressors are not NaN. Errors use Bartlett
    weights and no small-sample correction, as statsmodels' `cov_type="HAC"` does. Without
    regressors the intercept is the mean. Without `slopes`, only the intercept gets an error, which
    is much quicker.
    """
    series = series[:, None] if series.ndim == 1 else series
    design = np.column_stack([np.ones(len(series)), *([] if regressors is None else [regressors])])
    usable = np.isfinite(design).all(axis=1)
    design = np.where(usable[:, None], design, 0.0)
    step = max(1, _CELLS_AT_ONCE // max(design.size if slopes else len(design), 1))
    parts = [
        _fit(series.T[at : at + step], design, usable, lags, slopes)
        for at in range(0, max(series.shape[1], 1), step)
    ]
    return Fits(*(np.concatenate(field) for field in zip(*parts, strict=True)))


def _inverse_grams(present: Bools, design: Floats) -> Floats:
    """(X′X)⁻¹ over each series' months; NaN if they cannot tell the coefficients apart."""
    length, width = design.shape
    # Neighbours with the same months, as all are in a complete zoo, share one.
    is_new = np.ones(len(present), bool)
    is_new[1:] = (present[1:] != present[:-1]).any(axis=1)
    distinct = present[is_new]
    products = (design[:, :, None] * design[:, None, :]).reshape(length, width * width)
    gram = (distinct @ products).reshape(-1, width, width)
    norms = np.sqrt(np.maximum(np.diagonal(gram, axis1=1, axis2=2), 1e-300))
    smallest = np.linalg.eigvalsh(gram / (norms[:, :, None] * norms[:, None, :]))[:, 0]
    solvable = (distinct.sum(axis=1) > width) & (smallest > SINGULAR)
    inverse = np.linalg.inv(np.where(solvable[:, None, None], gram, np.eye(width)))
    inverse[~solvable] = np.nan
    return np.asarray(inverse[is_new.cumsum() - 1])


def _fit(
    series: Floats, design: Floats, usable: Bools, lags: int | None, slopes: bool
) -> tuple[Floats, Floats, Floats, Ints, Ints]:
    rows = np.array(series, np.float64, order="C")
    present = np.isfinite(rows) & usable
    absent, months, (length, width) = ~present, present.sum(axis=1), design.shape
    rows[absent] = 0.0
    inverse = _inverse_grams(present, design)
    coefficients = (inverse @ (rows @ design)[:, :, None])[:, :, 0]
    residuals = rows - np.dot(coefficients, design.T)
    residuals[absent] = 0.0

    used = default_lags(months) if lags is None else np.full(len(rows), lags)
    # How far each month moves each coefficient.
    wanted = inverse if slopes else inverse[:, :1]
    scores = np.dot(wanted.reshape(-1, width), design.T).reshape(*wanted.shape[:2], length)
    scores *= residuals[:, None, :]
    covariance = scores @ scores.transpose(0, 2, 1)
    for lag in range(1, min(used.max(initial=0) + 1, length)):
        cross = scores[:, :, lag:] @ scores[:, :, :-lag].transpose(0, 2, 1)
        weight = np.maximum(1 - lag / (used + 1), 0.0)
        covariance += weight[:, None, None] * (cross + cross.transpose(0, 2, 1))

    with np.errstate(divide="ignore", invalid="ignore"):
        rows -= (rows.sum(axis=1) / months)[:, None]
        rows[absent] = 0.0
        unexplained = np.vecdot(residuals, residuals) / np.vecdot(rows, rows)
        adjusted = 1 - unexplained * (months - 1) / (months - width)
    return coefficients, covariance, adjusted, months, used
