"""Columns that are no returns: prices, running totals, flags and interest rates."""

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from factorzoo.data.checks.columns import SeriesColumns
from factorzoo.data.checks.faults import Fault, in_columns, named
from factorzoo.data.checks.scale import DOUBTFUL_SPREAD
from factorzoo.data.files.months import month_number
from factorzoo.data.files.sources import RateKind
from factorzoo.numerics.arrays import Bools, Floats, Ints

# Steps on the scale of `Profile.persistence`, which is about 0 for returns and 1 for levels.
_NO_MEMORY, _SOME_MEMORY, _SLOW, _SLOWER_THAN_FACTORS = 0.3, 0.4, 0.5, 0.6
_VERY_SLOW, _SMOOTHEST, _PLAINLY_A_LEVEL = 0.7, 0.8, 0.9
# A running sum of n returns has a persistence above 1 − this / n.
_RUNNING_SUM = 25
# A level's squared change over two periods is more than this times that over one.
_TWO_STEPS = 1.3
# The mean excess of `_reversals` in a file of overlapping returns: so much, and so many errors.
_FILE_REVERSAL, _FILE_ERRORS = 0.2, 1.5
# So many cells with no loss, and a median above this, are no returns. In percent it takes more.
_FEWEST_PRICES, _FEWEST_IN_PERCENT = 6, 24
_LEAST_PRICE, _LEAST_IN_PERCENT = 0.5, 10
# The most that `_reversals` are for an AR(1), whatever its coefficient.
_MOST_REVERSAL = 0.125
# A month's rate, in decimals. Treasury bills paid up to 1.5% in 1981, and under 0.7% since 1990.
_HIGHEST_RATE, _HIGHEST_RECENT_RATE, _RECENT = 0.016, 0.008, month_number(1991, 1)
_LOWEST_RATE = -0.001
# The same for a column that only looks like a rate, and for a rate that was declared.
_HIGHEST_LIKE_RATE, _HIGHEST_YEARLY_RATE, _HIGHEST_STATED_RATE = 0.02, 0.04, 0.1
_LARGEST_RATE_STEP, _RATE_NEAR_ZERO = 0.0018, 0.001
# A rate's median, in units of its spread: less will do if it is very slow.
_RATE_MEDIAN, _SLOW_RATE_MEDIAN = 1.3, 0.5
_FEWEST_RATES = 24
_RATE_NAME = re.compile(
    r"bills?(?![a-z])|(?<![a-z])rates?(?![a-z])|yield|sofr|ibor|fed.?funds|^(t30|tb\d|dgs|dtb)",
    re.I,
)
# The range of a rate that is quoted in percent a year.
_QUOTED_RATES = (-1, 25)

# What to do with a lone rate: call it RF, and perhaps say too that it is in the other series.
RateRemedy: TypeAlias = Literal["rename", "rename and take off"]


def prices(series: SeriesColumns, scale: int) -> Bools:
    """Which columns look like prices: never negative, and whole or far too large for returns."""
    profile = series.profile
    # In percent, a year of gains above 0.5 is ordinary.
    fewest = _FEWEST_PRICES if scale == 1 else _FEWEST_IN_PERCENT
    found = (profile.low >= 0) & (profile.high > 0) & (profile.count >= fewest)
    # A signal in percent that never loses moves too much for 1 + return, and has no memory.
    in_percent = (profile.spread > DOUBTFUL_SPREAD) & (profile.median < _LEAST_IN_PERCENT)
    in_percent &= (profile.persistence < _NO_MEMORY) & (profile.count >= _FEWEST_IN_PERCENT)
    least = _LEAST_PRICE if scale == 1 else _LEAST_IN_PERCENT * scale / 100
    large = (profile.median > least) & ~in_percent
    found[found] = large[found] | ~(series.values[:, found] % 1 > 0).any(axis=0)
    return np.asarray(found)


def persistent(series: SeriesColumns, *, stated: bool) -> Bools:
    """Which columns stay closer to their last value than returns do.

    Smoothed returns pass if they are `stated` to be returns.
    Published factors reach a persistence of 0.76 over 36 months, 0.60 over 120 and 0.45 over 360.
    """
    persistence = series.profile.persistence
    still = np.maximum(series.profile.zeros, series.profile.repeats)
    moving = np.maximum(series.profile.count - still, 1)
    floor = _PLAINLY_A_LEVEL if stated else _SLOWER_THAN_FACTORS
    bound = np.maximum(_SLOW + 2 / np.sqrt(moving), floor)
    found = np.asarray(persistence > bound)
    # A rule that seldom trades has too few returns in a row to judge by, and zeros between them.
    found[found] = [_autocorrelation(cells) > _SLOW for cells in series.values.T[found]]
    # A mean that shifts is persistent too, but only a level moves further in two steps than one.
    for column in np.flatnonzero(found & (persistence < _PLAINLY_A_LEVEL)).tolist():
        x = series.values[:, column]
        found[column] = np.nanmean((x[2:] - x[:-2]) ** 2) > _TWO_STEPS * np.nanmean(np.diff(x) ** 2)
    if not found.any():
        return found

    # The most extreme of many series is further out by chance alone.
    chance = (2 + np.sqrt(2 * np.log(len(found)))) / np.sqrt(moving)
    level = found & (persistence > np.minimum(1 - _RUNNING_SUM / moving, _SMOOTHEST))
    others = persistence[~level & (persistence < _SMOOTHEST)]
    clear = level
    if len(others) > level.sum():
        usual = max(float(np.quantile(others, 0.75)), 0)
        clear = level & (persistence > np.tanh(np.arctanh(usual) + chance))
    undone = np.array([_reversals(series.values[:, column]) for column in np.flatnonzero(found)])
    excess = undone - _MOST_REVERSAL
    overlapping = (excess.max(axis=1) > chance[found]).any()
    if len(excess) >= max(3, len(found) / 10):  # A whole file shows what no single series can.
        least = max(_FILE_ERRORS / np.sqrt(moving[found].mean()), _FILE_REVERSAL)
        overlapping |= excess.mean(axis=0).max() > least
    found[found] = level[found] | (excess.max(axis=1) > _MOST_REVERSAL)
    return np.asarray(found & (clear.any() or overlapping))


def _autocorrelation(cells: Floats) -> float:
    """The correlation of each number with the one before."""
    both = np.isfinite(cells[1:] + cells[:-1])
    if both.sum() < 3:
        return np.nan
    with np.errstate(all="ignore"):
        return float(np.corrcoef(cells[1:][both], cells[:-1][both])[0, 1])


def _reversals(cells: Floats) -> Floats:
    """How far changes are undone 2 to 12 periods later: by ½ as a return leaves a moving sum."""
    changes = np.diff(cells)
    most = np.nanquantile(np.abs(changes), 0.9)  # Two large returns must not decide it.
    x = np.nan_to_num(changes.clip(-most, most))
    return np.array([-x[lag:] @ x[:-lag] / (x @ x or 1) for lag in range(2, 13)])


def rates(series: SeriesColumns, scale: int) -> Bools:
    """Which columns look like interest rates: small, hardly ever negative, and slow to change."""
    profile, a_month = series.profile, series.per_month / scale
    small = (profile.low * a_month >= _LOWEST_RATE) & (profile.high * a_month <= _HIGHEST_LIKE_RATE)
    # A seller of far puts earns as little and as surely, but has small losses and no memory.
    smooth = profile.step * a_month < _LARGEST_RATE_STEP
    smooth &= (profile.low >= 0) | (profile.persistence > _SOME_MEMORY)
    steady = (profile.persistence > _SLOW) | smooth
    # Returns that were divided by 100 once too often are as small, but half of them are losses.
    least = np.where(profile.persistence > _VERY_SLOW, _SLOW_RATE_MEDIAN, _RATE_MEDIAN)
    signed = (profile.median > least * profile.spread) | (profile.persistence > _SMOOTHEST)
    moving = (profile.high > profile.low) & (profile.count - profile.zeros >= _FEWEST_RATES)
    # Near zero, a rate that is rounded to basis points is mostly 0.
    floored = (profile.low == 0) & (profile.high > 0) & (profile.high * a_month < _RATE_NEAR_ZERO)
    floored &= profile.count >= _FEWEST_RATES
    # One that is named so may be in any units, or be one figure for all periods.
    fixed = (profile.low == profile.high) & (profile.low > 0)
    quoted = (profile.low >= _QUOTED_RATES[0]) & (profile.high <= _QUOTED_RATES[1])
    quoted &= named_like_rates(series.names) & (fixed | (profile.persistence > _PLAINLY_A_LEVEL))
    return np.asarray(quoted | (small & ((moving & steady & signed) | floored)))


def named_like_rates(names: Sequence[str]) -> Bools:
    return np.array([bool(_RATE_NAME.search(name)) for name in names])


def price_fault(series: SeriesColumns, which: Bools) -> Fault | None:
    text = (
        f"{named(series.names, which)} never falls below 0, so it looks like prices, index levels, "
        "counts, flags or 1 + return. Give returns (each price over the one before, less 1)"
    )
    return in_columns(text, series.names, which) if which.any() else None


def level_fault(series: SeriesColumns, which: Bools) -> Fault | None:
    if not which.any():
        return None
    first = int(which.argmax())
    whose = f" in {series.names[first]}" if which.sum() > 1 else ""
    text = (
        f"{named(series.names, which)} stays close to its last value (autocorrelation "
        f"{_autocorrelation(series.values[:, first]):.2f}{whose}), so it looks like a level, a "
        "cumulative return or a return over overlapping periods. "
    )
    if series.profile.persistence[which].max() < _PLAINLY_A_LEVEL:
        text += "If they are returns that are smoothed, say returns=excess or returns=total. "
    text += (
        "Give each period's own return (the change in a running sum, or in compounded wealth over "
        "its last value)"
    )
    return in_columns(text, series.names, which)


def rate_fault(series: SeriesColumns, which: Bools, remedy: RateRemedy | None) -> Fault | None:
    """The fault of columns that look like rates. A `remedy` renames one, if the file has no RF."""
    if not which.any():
        return None
    text = (
        f"{named(series.names, which)} is steady and hardly ever negative, so it looks like "
        "an interest rate, and no factor or anomaly. "
    )
    if not remedy or which.sum() > 1 or which.all():
        text += "If it is a fund's total return, say returns=total. Otherwise give returns"
        return in_columns(text, series.names, which)
    options = {"rename": f"{series.names[int(which.argmax())]}:RF"}
    text += "If it is the risk-free rate, call it RF"
    if remedy == "rename and take off":
        options["returns"] = "total"
        text += (
            ", and have it taken off the other series (or say returns=excess, if they are "
            "long-short or excess returns)"
        )
    return Fault(text, options)


def risk_free_fault(
    monthly: Floats, months: Ints, name: str, rate: RateKind | None
) -> Fault | None:
    """A rate in other units, or a factor that its name would keep out of the analysis.

    `monthly` is the rate as it was read, in decimals a month.
    """
    known = np.isfinite(monthly)
    monthly, months = monthly[known], months[known]
    ceiling = np.where(months < _RECENT, _HIGHEST_RATE, _HIGHEST_RECENT_RATE)
    declared = _HIGHEST_STATED_RATE if rate == "per-period" else _HIGHEST_YEARLY_RATE
    too_high = monthly > (declared if rate else ceiling)
    if not (too_high.any() or (monthly < 5 * _LOWEST_RATE).any()):
        return None
    text = (
        f"{name} is named like the risk-free rate, but as it is read it comes to between "
        f"{monthly.min():.2%} and {monthly.max():.2%} a month"
    )
    steady = (monthly > 12 * _LOWEST_RATE).all()
    if rate is None and steady and (monthly <= 12 * ceiling).all():
        text += ". If it is that high, say rate=per-period; if it is a yearly rate"
        return Fault(text, {"rate": "yearly"}, is_guess=False)
    remedy = "Give it in the units of the other columns, or rename it if it is a factor"
    is_possible = bool(monthly.max() < 1)
    return Fault(f"{text}. {remedy}", droppable=(name,), is_guess=is_possible)
