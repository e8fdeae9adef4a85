"""Refuse numbers that cannot be monthly returns in the stated units.

Single returns can be huge (27.6 occurs, in decimals), so every judgement uses a robust spread.
"""

from collections.abc import Callable, Sequence

import numpy as np

from factorzoo.data.sources import Source
from factorzoo.errors import InputError, listed
from factorzoo.numerics.arrays import Floats

# Robust standard deviations a month, in decimals. Long-short returns lie between 0.005 and 0.1.
LARGEST_SPREAD = 0.4
SMALLEST_SPREAD = 0.001

_MISSING_CODES = (-0.9999, -9.99, -44, -55, -66, -77, -88, -99, -99.9, -99.99, -999, -9999, -99999)


def _medians(values: Floats) -> Floats:
    """Of each column, ignoring NaN. One sort is far quicker than `np.nanmedian`'s loop."""
    ordered = np.sort(values, axis=0)
    count = np.maximum(np.isfinite(values).sum(axis=0), 1)
    columns = np.arange(values.shape[1])
    return np.asarray(ordered[(count - 1) // 2, columns] + ordered[count // 2, columns]) / 2


def robust_spreads(values: Floats) -> Floats:
    """Each column's standard deviation, judged by its median absolute deviation."""
    return 1.4826 * _medians(np.abs(values - _medians(values)))


def check_missing_codes(
    values: Floats, units: str, source: Source, cell_name: Callable[[int, int], str]
) -> None:
    """Refuse codes such as −99.99 left among the returns, which are still in the file's units."""
    # In percent, a loss of 10 or 44 is an ordinary return.
    codes = np.array([code for code in _MISSING_CODES if units == "decimal" or code <= -99])
    rows, columns = np.nonzero(values <= codes.max() + 1e-6)
    coded = np.isclose(values[rows, columns][:, None], codes, rtol=1e-7, atol=0)
    if coded.any():
        cell, code = np.argwhere(coded)[0]
        raise InputError(
            f"{source.label}, {cell_name(rows[cell], columns[cell])}: {codes[code]:g} is a code "
            "for a missing value, not a return. Empty those cells, or declare the code: "
            f"{source.spelled('missing', f'{codes[code]:g}')}."
        )


def check_not_prices(values: Floats, names: Sequence[str], source: Source) -> None:
    counted = np.isfinite(values).sum(axis=0) >= 24
    levels = counted & ~(values <= 0).any(axis=0)
    levels[levels] = (_medians(values[:, levels]) > 0.5) & (robust_spreads(values[:, levels]) > 0)
    if levels.any():
        raise InputError(
            f"{source.label}: {listed(np.array(names)[levels])} never falls to 0 or below, so it "
            "looks like prices, index levels, counts or 1 + return. Give returns (this month's "
            "price over last month's, less 1), or leave it out: "
            f"{source.spelled('drop', np.array(names)[levels][0])}."
        )


def check_spread(values: Floats, names: Sequence[str], units: str, source: Source) -> None:
    """Refuse returns whose spread contradicts their units."""
    decimals = values / 100 if units == "percent" else values
    spreads = robust_spreads(decimals)
    wide = spreads > LARGEST_SPREAD
    if wide.any():
        remedy = f"If they are in percent, say so: {source.spelled('units', 'percent')}."
        if units == "percent" or wide.mean() < 0.5:
            remedy = "Put all columns in the same units, decimal or percent."
        raise InputError(
            f"{source.label}: {listed(np.array(names)[wide])} cannot be monthly returns in "
            f"{units} units: a typical month would move by {spreads[wide][0]:.0%}. {remedy}"
        )
    if units == "percent" and too_calm(decimals):
        raise InputError(
            f"{source.label} cannot be in percent: a typical month would move by less than "
            f"{SMALLEST_SPREAD:.1%}. If it is in decimals, say so: "
            f"{source.spelled('units', 'decimal')}."
        )


def too_calm(decimals: Floats) -> bool:
    """Whether most series move too little to be returns, as decimals taken for percent do."""
    spreads = robust_spreads(decimals)
    moving = spreads[spreads > 0]
    return bool(moving.size and np.median(moving) < SMALLEST_SPREAD)
