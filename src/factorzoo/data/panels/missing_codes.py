"""Find numbers such as −999 that stand for a missing value in a column of any scale."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from factorzoo.data.checks.fillers import RETURN_CODES
from factorzoo.data.files.sources import Source
from factorzoo.errors import listed
from factorzoo.numerics.arrays import Floats

_NINES = [10**digits - step for digits in range(2, 10) for step in (1, 0.1, 0.01)]
CODES = np.unique([-9, -9.99, *RETURN_CODES, *_NINES, *np.negative(_NINES)])

_SPIKE = 10


def ends_of(values: NDArray[np.floating[Any]]) -> Floats:
    """The smallest and the largest finite value."""
    ends = np.array(
        [np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan)]
    )
    return ends_of(values[np.isfinite(values)]) if np.isinf(ends).any() else ends


def codes_in(column: pl.Series, hints: Floats) -> list[float]:
    """The codes that a column uses. `hints` are its two ends, and a sample of its values."""
    hints = hints[np.abs(hints) >= 9]
    written = CODES.astype(np.float32 if column.dtype == pl.Float32 else np.float64)
    seen = np.isin(written, hints)
    if not seen.any():
        return []
    values = column.to_numpy()
    others = values[np.isfinite(values) & ~np.isin(values, written)]
    found = [
        float(code)
        for code, value in zip(CODES[seen], written[seen], strict=True)
        if _is_code(code, int(np.count_nonzero(values == value)), others / code, -value in values)
    ]
    if not found:
        return []
    rest = values[~np.isin(values, written[seen])]  # Another code may hide behind one at the end.
    return sorted([*found, *codes_in(pl.Series(rest), ends_of(rest))])


def _is_code(code: float, count: int, ratios: Floats, has_opposite: bool) -> bool:
    """A code has no values near it, or is far more common than they are and is no limit to them.

    `ratios` are the other values over the code. A score that is clipped at −99 and 99 piles up
    there too, but runs right up to those limits, or has both.
    """
    distance = np.abs(ratios - 1)
    if not (distance < 0.5).any():
        return count > 1 or code <= -99
    neighbours = int(np.count_nonzero(distance < 0.02 + 1 / abs(code)))
    if ratios.max() > 1:  # A score in steps of 5 or 11 has its neighbours further off.
        neighbours = max(neighbours, int(np.count_nonzero(ratios == ratios[ratios > 1].min())))
    is_limit = ratios.max() < 1 and (code > 0 or neighbours > 0 or has_opposite)
    return not is_limit and count > _SPIKE * max(neighbours, 1)


def coded_message(source: Source, coded: Mapping[str, list[float]]) -> str:
    found = (f"{name} holds {listed(map(_written, codes))}" for name, codes in coded.items())
    codes = {code for own in coded.values() for code in own}
    return (
        f"{source.label}: {listed(found, 20)}, which the other values suggest is a code for a "
        "missing value. Empty those cells, or declare the code: "
        f"{source.spelled('missing', ','.join(map(_written, sorted(codes))))}. "
        + source.if_real("it is a real value")
    )


def _written(code: float) -> str:
    return f"{code:.12g}"
