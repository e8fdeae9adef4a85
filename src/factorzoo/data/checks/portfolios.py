"""Long-only portfolios, as far as they show with no benchmark, and what rules them out."""

import numpy as np

from factorzoo.data.files.months import parse_month
from factorzoo.numerics.arrays import Floats, Ints

# Months in which American stocks lost about 8% or more.
_CRASHES = """
    1929-10 1931-09 1932-05 1937-09 1938-03 1940-05 1946-09 1962-05 1970-04 1973-11 1974-09 1978-10
    1980-03 1987-10 1990-08 1998-08 2000-11 2001-02 2001-09 2002-09 2008-09 2008-10 2009-02 2010-05
    2011-09 2018-12 2020-02 2020-03 2022-04 2022-06 2022-09
"""
_LEAST_SERIES, _LEAST_MONTHS, _ENOUGH_SERIES = 3, 36, 200


def hold_the_market(values: Floats, months: Ints) -> bool:
    """Whether these series, (months, series) in decimals, move together as stocks do.

    The anomalies of one theme move together too. But their average does not fall with the market
    in its crashes, and that of the themes which are most alike gains in them.
    """
    values = values[:, :: values.shape[1] // _ENOUGH_SERIES + 1]
    rows = np.isfinite(values).sum(axis=1) >= _LEAST_SERIES
    if rows.sum() < _LEAST_MONTHS:
        return False
    average = np.nanmean(values[rows], axis=1)
    volatility = average.std()
    if volatility < 0.025:
        return False
    alike = _typical_correlation(values[rows])
    crashes = average[np.isin(months[rows], [parse_month(m, "month") for m in _CRASHES.split()])]
    if len(crashes) >= 2 and crashes.mean() < -0.06 and (crashes < 0).mean() >= 0.9:
        return alike > 0.5
    defensive = crashes.sum() > 2 * volatility * np.sqrt(len(crashes))
    return bool(alike > 0.8 and volatility > 0.03 and average.mean() > 0.003 and not defensive)


def lack_the_rate(values: Floats, factors: Floats, rate: Floats) -> bool:
    """Whether every series' alpha is near 0 and clearly under the risk-free rate.

    Such is a mix of the factors. As total returns, each would have to lose just that rate.
    """
    design = np.column_stack([np.ones(len(values)), factors])
    for series in values.T:
        rows = np.isfinite(series + design.sum(axis=1) + rate)
        if rows.sum() < _LEAST_MONTHS + design.shape[1]:
            return False
        weights = np.linalg.pinv(design[rows])
        residuals = series[rows] - design[rows] @ (weights @ series[rows])
        alpha, margin = weights[0] @ series[rows], 3 * residuals.std() * np.linalg.norm(weights[0])
        if abs(alpha) > margin + 1e-9 or alpha > rate[rows].mean() - margin:
            return False
    return True


def _typical_correlation(values: Floats) -> float:
    """The median, over the series, of the correlation with the average of the others."""
    present = np.isfinite(values)
    own = np.where(present, values, 0)
    others = (own.sum(axis=1, keepdims=True) - own) / (present.sum(axis=1, keepdims=True) - 1)
    with np.errstate(all="ignore"):
        x, y = (
            present * (z - (z * present).sum(axis=0) / present.sum(axis=0)) for z in (own, others)
        )
        correlations = (x * y).sum(axis=0) / np.sqrt((x * x).sum(axis=0) * (y * y).sum(axis=0))
    known = correlations[np.isfinite(correlations)]
    return float(np.median(known)) if known.size else 0.0
