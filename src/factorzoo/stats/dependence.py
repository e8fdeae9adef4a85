"""How alike ragged series are. Matrices are (months, series), with NaN for a missing month."""

import numpy as np

from factorzoo.numerics.arrays import Floats

_MOST_SERIES = 500


def correlations(series: Floats, others: Floats, min_months: int) -> Floats:
    """The correlation of one series with each of the others, on the months that the pair shares.

    It is NaN where they share fewer than `min_months`, or one of them does not vary.
    """
    known = np.isfinite(series)
    own, others = series[known], others[known]
    shared = np.isfinite(others)
    others = np.where(shared, others, 0.0)
    months, own_sum, own_squares = np.stack([np.ones_like(own), own, own**2]) @ shared
    other_sum, other_squares = others.sum(axis=0), np.einsum("tn,tn->n", others, others)
    with np.errstate(divide="ignore", invalid="ignore"):
        covariance = own @ others - own_sum * other_sum / months
        spread = (own_squares - own_sum**2 / months) * (other_squares - other_sum**2 / months)
        result = np.clip(covariance / np.sqrt(spread), -1, 1)
    varies = spread > 1e-12 * own_squares * other_squares
    return np.where((months >= min_months) & varies, result, np.nan)


def effective_count(residuals: Floats) -> float:
    """How many independent estimates the means of these series are worth.

    With ρ the correlation between two series' errors, the variance of the group's average grows
    with Σρ and that of its spread with Σρ². The larger of the two decides.
    """
    count = residuals.shape[1]
    if count == 1:
        return 1.0
    if count > _MOST_SERIES:
        # Evenly spaced in volatility, so that the order of the columns does not matter.
        order = np.argsort(np.nansum(residuals**2, axis=0))
        residuals = residuals[:, order[np.linspace(0, count - 1, _MOST_SERIES).astype(int)]]
    unit = np.nan_to_num(residuals)
    unit = unit / np.linalg.norm(unit, axis=0)
    months, size = unit.shape
    products = unit.T @ unit if size < months else unit @ unit.T  # Their squares sum alike.
    squares = unit**2
    # Products within one month would make even independent series look related.
    same_month = np.sum(squares.sum(axis=1) ** 2) - np.vdot(squares, squares)
    rho = np.sum(unit.sum(axis=1) ** 2) - size
    rho_squared = np.vdot(products, products) - size - same_month
    typical = max(rho, rho_squared, 0.0) / (size * (size - 1))
    return float(count / (1 + (count - 1) * typical))
