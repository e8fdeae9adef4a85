"""Refuse numbers that cannot be monthly returns in the stated units.

Single returns can be huge (27.6 occurs, in decimals), so every judgement uses a robust spread.
"""

from collections.abc import Callable, Sequence

import numpy as np

from factorzoo.data.files.sources import Source
from factorzoo.errors import InputError, listed
from factorzoo.numerics.arrays import Floats

# Robust standard deviations a month, in decimals. Long-short returns lie between 0.005 and 0.1.
LARGEST_SPREAD = 0.4
SMALLEST_SPREAD = 0.001
# Above this, calm returns in percent are as likely as wild ones in decimals: the user must say.
DOUBTFUL_SPREAD = 0.15

_MISSING_CODES = (-0.9999, -9.99, -44, -55, -66, -77, -88, -99, -99.9, -99.99, -999, -9999, -99999)
# CRSP's codes for a missing return.
RETURN_CODES = [-44.0, -55.0, -66.0, -77.0, -88.0, -99.0]


def _medians(values: Floats) -> Floats:
    """Of each column, ignoring NaN. One sort is far quicker than `np.nanmedian`'s loop."""
    ordered = np.sort(values.T, axis=1)
    count = np.maximum(np.isfinite(ordered).sum(axis=1), 1)
    columns = np.arange(len(ordered))
    return np.asarray((ordered[columns, (count - 1) // 2] + ordered[columns, count // 2]) / 2)


def robust_spreads(values: Floats) -> Floats:
    """Each column's standard deviation, judged by its median absolute deviation."""
    blocks = np.array_split(values, values.shape[1] // 100 + 1, axis=1)  # They fit in the cache.
    return 1.4826 * np.concatenate([_medians(np.abs(x - _medians(x))) for x in blocks])


def check_missing_codes(
    values: Floats, units: str, source: Source, cell_name: Callable[[int, int], str]
) -> None:
    """Refuse codes such as −99.99 left among the returns, which are still in the file's units."""
    # In percent, a loss of 10 or 44 is an ordinary return.
    codes = np.array([code for code in _MISSING_CODES if units == "decimal" or code <= -99])
    columns, rows = np.nonzero(codes.max() + 1e-6 >= values.T)
    coded = np.isclose(values[rows, columns][:, None], codes, rtol=1e-7, atol=0)
    if coded.any():
        cell, code = np.argwhere(coded)[0]
        raise InputError(
            f"{source.label}, {cell_name(rows[cell], columns[cell])}: {codes[code]:g} is a code "
            "for a missing value, not a return. Empty those cells, or declare the code: "
            f"{source.spelled('missing', f'{codes[code]:g}')}."
        )


def check_not_prices(
    values: Floats, names: Sequence[str], source: Source, *, least_months: int = 24
) -> None:
    counted = np.isfinite(values).sum(axis=0) >= least_months
    levels = counted & ~(values < 0).any(axis=0) & (values > 0).any(axis=0)
    some = values[:, levels]
    prices = ~(some == 0).any(axis=0) & (_medians(some) > 0.5) & (robust_spreads(some) > 0)
    levels[levels] = prices | ~(some % 1 > 0).any(axis=0)
    if levels.any():
        raise InputError(
            f"{source.label}: {listed(np.array(names)[levels])} never falls below 0, so it looks "
            "like prices, index levels, counts, flags or 1 + return. Give returns (this month's "
            "price over last month's, less 1), or leave it out: "
            f"{source.spelled('drop', np.array(names)[levels][0])}."
        )


def check_spread(values: Floats, names: Sequence[str], units: str, source: Source) -> float:
    """Refuse returns whose spread contradicts their units. Gives the typical one, in decimals."""
    spreads = robust_spreads(values) / (100 if units == "percent" else 1)
    wide = spreads > LARGEST_SPREAD
    if wide.any():
        remedy = f"If they are in percent, say so: {source.spelled('units', 'percent')}."
        if units == "percent" or wide.mean() < 0.5:
            remedy = "Put all columns in the same units, decimal or percent."
        raise InputError(
            f"{source.label}: {listed(np.array(names)[wide])} cannot be monthly returns in "
            f"{units} units: a typical month would move by {spreads[wide][0]:.0%}. {remedy}"
        )
    if units == "percent" and _typical(spreads) < SMALLEST_SPREAD:
        raise InputError(
            f"{source.label} cannot be in percent: a typical month would move by less than "
            f"{SMALLEST_SPREAD:.1%}. If it is in decimals, say so: "
            f"{source.spelled('units', 'decimal')}."
        )
    calm = (spreads > 0) & (spreads < min(SMALLEST_SPREAD, _typical(spreads) / 20))
    calm[calm] = np.isfinite(values[:, calm]).sum(axis=0) >= 24
    if units == "percent" and calm.any():
        raise InputError(
            f"{source.label} is in percent, but {listed(np.array(names)[calm])} seems to be in "
            f"decimals: a typical month would move by {spreads[calm][0]:.3%}. Put all columns in "
            f"the same units, or leave it out: {source.spelled('drop', np.array(names)[calm][0])}."
        )
    return _typical(spreads)


def check_unstated(spread: float, source: Source) -> None:
    """Refuse to take for decimals what could as well be calm returns in percent."""
    if spread > DOUBTFUL_SPREAD:
        raise InputError(
            f"{source.label} could be in decimals or in percent: a typical month would move by "
            f"{spread:.0%} or by {spread:.2f}%. Say which: {source.spelled('units', 'percent')} "
            "(or decimal)."
        )


def too_calm(decimals: Floats) -> bool:
    """Whether most series move too little to be returns, as decimals taken for percent do."""
    return _typical(robust_spreads(decimals)) < SMALLEST_SPREAD


def _typical(spreads: Floats) -> float:
    moving = spreads[spreads > 0]
    return float(np.median(moving)) if moving.size else np.nan


def check_risk_free(decimals: Floats, name: str, source: Source) -> None:
    """Refuse a rate in other units, and a factor that its name would keep out of the analysis."""
    rates = decimals[np.isfinite(decimals)]
    if rates.size and (np.median(rates) > 0.02 or rates.min() < -0.005):
        raise InputError(
            f"{source.label}: {name} is named like the risk-free rate, but runs from "
            f"{rates.min():.2%} to {rates.max():.2%} a month. Give a monthly rate in the units of "
            f"the other columns, rename it if it is a factor, or leave it out: "
            f"{source.spelled('drop', name)}."
        )
