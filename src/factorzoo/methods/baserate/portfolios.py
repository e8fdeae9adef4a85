"""Monthly returns to a characteristic when the whole cross-section must be seen at once.

That is the case for sorts, ranks, winsorising, value weights and cross-validation. Each is a
regression of returns on a transformed characteristic: a long-short spread is the slope on a
dummy for the long leg, among the stocks of the two legs.
"""

from dataclasses import dataclass

import numpy as np

from factorzoo.methods.baserate.variance import CV_FOLDS, cv_shrinkage
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import kernel

LEG_SHARES = {"slope": 0.0, "30/30": 0.3, "deciles": 0.1}


@dataclass(frozen=True)
class Recipe:
    """How a characteristic becomes a monthly return.

    Attributes:
        portfolio: A key of `LEG_SHARES`.
        rank: Replace values by their ranks within the month; ties share the mean rank.
        winsorize: The share of stocks in each tail whose values are pulled in.
    """

    portfolio: str = "slope"
    rank: bool = False
    winsorize: float = 0.0


@dataclass(frozen=True)
class MonthlyFits:
    """By month: the slope or spread, its standard error, and the cross-validated shrinkage."""

    slope: Floats
    se: Floats
    shrinkage: Floats


def fit_months(
    values: Floats,
    returns: Floats,
    weights: Floats | None,
    bounds: Ints,
    recipe: Recipe,
    min_stocks: int,
    sides: Ints | None = None,
) -> MonthlyFits:
    """Fit each month, whose rows are `bounds[t]:bounds[t + 1]`.

    A sort gives `sides`: 1 for the rows of its long leg, −1 for its short leg, else 0.
    The stocks used are dealt into the folds in turn, so shuffle each month's rows beforehand.
    Equal weights get the classical standard error, and other weights the HC2 one.
    """
    months = len(bounds) - 1
    slope, se = np.full(months, np.nan), np.full(months, np.nan)
    fold_xr, fold_xx = np.zeros((months, CV_FOLDS)), np.zeros((months, CV_FOLDS))
    for month in range(months):
        rows = np.flatnonzero(np.isfinite(values[bounds[month] : bounds[month + 1]]))
        if len(rows) < min_stocks:
            continue
        rows += bounds[month]
        x = values[rows]
        if sides is not None:
            rows = rows[sides[rows] != 0]
            x = sides[rows] / 2
        else:
            x = _winsorized(x, recipe.winsorize) if recipe.winsorize else x
            x = _ranks(x) if recipe.rank else x
        if len(rows) < 3 or x.min() == x.max():
            continue
        w = np.ones(len(rows)) if weights is None else weights[rows]
        slope[month], se[month] = _fit(
            x, returns[rows], w, sides is None, weights is not None, fold_xr[month], fold_xx[month]
        )
    return MonthlyFits(slope, se, np.where(np.isnan(slope), np.nan, cv_shrinkage(fold_xr, fold_xx)))


def _winsorized(x: Floats, share: float) -> Floats:
    ordered, tail = np.sort(x), int(share * len(x) + 1e-9)
    return np.asarray(np.clip(x, ordered[tail], ordered[-1 - tail]))


def _ranks(x: Floats) -> Floats:
    _, position, ties = np.unique(x, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(ties) - (ties - 1) / 2)[position]
    return ranks


@kernel
def _fit(
    x: Floats,
    r: Floats,
    w: Floats,
    standardise: bool,
    robust: bool,
    fold_xr: Floats,
    fold_xx: Floats,
) -> tuple[float, float]:
    n = len(x)
    total = mean_x = mean_r = 0.0
    for i in range(n):
        total += w[i]
        mean_x += w[i] * (x[i] - x[0])
        mean_r += w[i] * r[i]
    mean_x, mean_r = mean_x / total, mean_r / total

    xx = xr = 0.0
    fold = 0
    for i in range(n):
        dx = x[i] - x[0] - mean_x
        square, product = w[i] * dx * dx, w[i] * dx * (r[i] - mean_r)
        xx += square
        xr += product
        fold_xx[fold] += square
        fold_xr[fold] += product
        fold = fold + 1 if fold + 1 < len(fold_xx) else 0
    slope = xr / xx

    rss = sandwich = unexplained = 0.0
    for i in range(n):
        dx = x[i] - x[0] - mean_x
        residual = r[i] - mean_r - slope * dx
        rss += residual * residual
        if robust:
            room = 1.0 - w[i] * (1.0 / total + dx * dx / xx)
            if room > 1e-9:
                sandwich += (w[i] * dx * residual) ** 2 / room
            else:
                # A stock alone in its leg has no residual; it is given the common variance.
                unexplained += (w[i] * dx) ** 2
    noise = rss / (n - 2)
    variance = (sandwich + unexplained * noise) / (xx * xx) if robust else noise / xx
    unit = np.sqrt(xx / total * n / (n - 1)) if standardise else 1.0
    return slope * unit, np.sqrt(variance) * unit
