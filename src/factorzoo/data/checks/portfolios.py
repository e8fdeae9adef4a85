"""Series that may be total returns: long-only portfolios and funds, and what rules them out."""

import re
from collections.abc import Sequence

import numpy as np

from factorzoo.data.checks.comovement import LEAST_ROWS, SAME, Bound, Comovement
from factorzoo.data.files.months import parse_month
from factorzoo.numerics.arrays import Bools, Floats, Ints

_MARKET = re.compile(
    r"mkt|market|markt|vwret|ewret|sprtrn|s&?p_? ?500|msci|^(rm|e?rm[\W_]*r?f|spx|spy|index)$", re.I
)
_LONG_SHORT = re.compile(
    r"smb|hml|mom|umd|wml|rmw|cma|bab|qmj|liq|rev|size|value|^(me|ia|roe|eg)$", re.I
)

# Months in which American stocks lost about 8% or more.
_CRASHES = """
    1929-10 1931-09 1932-05 1937-09 1938-03 1940-05 1946-09 1962-05 1970-04 1973-11 1974-09 1978-10
    1980-03 1987-10 1990-08 1998-08 2000-11 2001-02 2001-09 2002-09 2008-09 2008-10 2009-02 2010-05
    2011-09 2018-12 2020-02 2020-03 2022-04 2022-06 2022-09
"""
_CRASH_MONTHS = [parse_month(month, "month") for month in _CRASHES.split()]
LEAST_SERIES, _LEAST_MONTHS, ENOUGH_SERIES = 3, 36, 200

# A portfolio of stocks has at least this beta. Under the second, a series is apart from the market.
_HELD_BETA, _APART_BETA = 0.4, 0.2
# Correlations with the market. High-minus-low beta alone reaches 0.95 over 36 months and 0.83 over
# 360. But no zoo has nearly all its series on the market's side, so for a file far less will do.
_ONE_SERIES, _SMALL_FILE, _LARGE_FILE = Bound(0.95, 6), Bound(0.3, 3), Bound(0.2, 1)
_LARGE_FILE_SERIES, _MOST_OF_SMALL, _MOST_OF_LARGE = 20, 0.8, 0.7
_LOOSELY, _PLAINLY, _CLOSELY = 0.3, 0.5, 0.7
# The market's own excess return, given again, has this correlation and no larger an intercept.
_COPY_CORRELATION, _COPY_INTERCEPT = 0.9999, 2e-5
# No risk-free rate explains a larger intercept, in decimals a month.
_HIGHEST_RATE = 0.01
# Loadings of all sizes are common where this share of the series has a middling one.
_COMMON_SHARE = 0.2

# This share of a file's funds leans on the market, with at least this median correlation.
_MOST_FUNDS, _FUND_CORRELATION = 0.75, 0.15
# In crashes, the middle fund falls this many standard deviations below its mean. The market falls
# about 2.3, and the long-short size factor under 1.
_FUND_FALL = 1.3
# Stock portfolios' average has at least this volatility and mean a month, and loses this much in
# crashes. Each has this correlation with the average of the others.
_STOCK_VOLATILITY, _STOCK_MEAN, _STOCK_FALL, _AS_ONE = 0.03, 0.003, 0.06, 0.8


def market_among(factors: Sequence[str], *, beside_a_rate: bool) -> int | None:
    """The factor named like the market, or else the first of a model that has a risk-free rate.

    Values cannot tell: momentum is as volatile, and earns as much.
    """
    first = 0 if beside_a_rate and not _LONG_SHORT.search(factors[0]) else None
    return next((i for i, name in enumerate(factors) if _MARKET.search(name)), first)


def long_only(
    moves: Comovement, own: Ints, factors: Sequence[str], market: int | None
) -> tuple[Bools, int]:
    """Which of one file's series hold the market, as no long-short return does, and that factor."""
    count, correlation, beta, intercept, error = (
        part[SAME, own]
        for part in (moves.count, moves.correlation, moves.slope, moves.intercept, moves.error)
    )
    is_copy = (correlation >= _COPY_CORRELATION) & (np.abs(intercept) <= _COPY_INTERCEPT)
    holds = (beta > _HELD_BETA) & ~is_copy
    judged = max(int((count >= LEAST_ROWS).any(axis=1).sum()), 1)
    is_large = judged >= _LARGE_FILE_SERIES
    follows = holds & (correlation > (_LARGE_FILE if is_large else _SMALL_FILE).at(count))
    if market is None:
        # Without a name to go by, only a file that is all one factor's will do.
        unknown = np.array([not _LONG_SHORT.search(name) for name in factors])
        alike = (follows & unknown & (correlation > _CLOSELY) & (beta < 2 - _HELD_BETA)).sum(axis=0)
        return np.full(len(own), alike.max() >= max(5, _MOST_OF_SMALL * judged)), int(
            alike.argmax()
        )

    tracks = holds & (correlation > _ONE_SERIES.at(count))
    most = max(LEAST_SERIES, (_MOST_OF_LARGE if is_large else _MOST_OF_SMALL) * judged)
    loosely = (holds & (correlation > _LOOSELY))[:, market].sum() >= _MOST_OF_SMALL * judged
    trackers = tracks[:, market].sum()
    if follows[:, market].sum() >= most or 2 * trackers > judged or (trackers and loosely):
        apart = (count >= LEAST_ROWS) & (beta < _APART_BETA)
        return (~is_copy & ~apart)[:, market], market

    # Among long-short returns, a few that track the market count only if they look like total
    # returns in all else, and stand apart from the rest.
    near_one = np.abs(beta - 1) < _HELD_BETA
    earns_a_rate = (intercept > 2 * error) & (intercept < _HIGHEST_RATE)
    middling = (beta < 1 - _HELD_BETA) & (np.abs(correlation) > _PLAINLY)
    stands_apart = middling.sum(axis=0) < _COMMON_SHARE * judged
    return (tracks & near_one & earns_a_rate & stands_apart)[:, market], market


def like_funds(values: Floats, market: Floats, rate: Floats) -> bool:
    """Whether (periods, series) lean on the market, and share an alpha that the rate could explain.

    The variants of one long-short idea may lean on it too, but have far more in common besides.
    """
    rows = (np.isfinite(values).sum(axis=1) >= LEAST_SERIES) & np.isfinite(market + rate)
    if rows.sum() < _LEAST_MONTHS:
        return False
    values, market, rate = values[rows], market[rows], rate[rows]
    columns = np.column_stack([values, np.nanmean(values, axis=1)])
    moves = Comovement.of(columns, np.pad(market, 1, constant_values=np.nan)[:, None])
    count, correlation, alpha, error = (
        part[SAME, :, 0] for part in (moves.count, moves.correlation, moves.intercept, moves.error)
    )
    each = np.flatnonzero(count[:-1] >= LEAST_ROWS)
    if len(each) < LEAST_SERIES:
        return False
    leaning = correlation[each] * np.sqrt(count[each]) > 2
    least = max(_FUND_CORRELATION, _typical_correlation(values) / 2)
    shared_alpha, margin = alpha[-1], 2 * error[-1]
    return bool(
        min(leaning.mean(), (alpha[each] > 0).mean()) >= _MOST_FUNDS
        and np.median(correlation[each]) > least
        and max(margin, rate.mean() / 2) < shared_alpha < 3 * rate.mean() + margin
    )


def fall_in_crashes(values: Floats, months: Ints) -> bool:
    """Whether (months, series) in decimals lose in the market's crashes, as stocks and funds do."""
    rows = np.isfinite(values).sum(axis=1) >= LEAST_SERIES
    crashed = np.isin(months[rows], _CRASH_MONTHS)
    if rows.sum() < _LEAST_MONTHS or crashed.sum() < 2:
        return False
    middle = np.nanmedian(values[rows], axis=1)
    crashes, volatility = middle[crashed], middle.std()
    like_stocks = crashes.mean() < -_STOCK_FALL and (crashes < 0).mean() >= 0.9
    # With few crashes to go by, the fall must be deeper to rule out chance.
    fall = max(_FUND_FALL, 4 / np.sqrt(len(crashes))) * volatility
    earns = middle.mean() > 2 * volatility / np.sqrt(len(middle))
    like_hedge_funds = earns and crashes.mean() < middle.mean() - fall
    return bool((like_stocks or like_hedge_funds) and _typical_correlation(values[rows]) > _PLAINLY)


def move_as_one(values: Floats, months: Ints) -> bool:
    """Whether (months, series) in decimals are as alike, as volatile and as gainful as stocks.

    The anomalies of one theme move together too, but those that are most alike gain in crashes.
    """
    rows = np.isfinite(values).sum(axis=1) >= LEAST_SERIES
    if rows.sum() < _LEAST_MONTHS:
        return False
    average = np.nanmean(values[rows], axis=1)
    crashes = average[np.isin(months[rows], _CRASH_MONTHS)]
    defensive = crashes.sum() > 2 * average.std() * np.sqrt(len(crashes))
    like_stocks = average.std() > _STOCK_VOLATILITY and average.mean() > _STOCK_MEAN
    return bool(like_stocks and not defensive and _typical_correlation(values[rows]) > _AS_ONE)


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
