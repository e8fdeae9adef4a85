"""Find numbers such as −999 that stand for a missing value in a column of any scale."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from factorzoo.data.files.sources import Source
from factorzoo.data.units import RETURN_CODES
from factorzoo.errors import listed
from factorzoo.numerics.arrays import Floats

_NINES = [10**digits - step for digits in range(2, 10) for step in (1, 0.1, 0.01)]
CODES = np.unique([-9, -9.99, *RETURN_CODES, *_NINES, *np.negative(_NINES)])

_SPIKE = 10


def codes_in(column: pl.Series, sample: Floats) -> list[float]:
    """The codes that a column uses: those at its ends, and those common enough to be sampled."""
    dtype = np.float32 if column.dtype == pl.Float32 else np.float64
    hints = np.append(sample, np.array([column.min(), column.max()], float)).astype(dtype)
    written = CODES.astype(dtype)
    seen = np.flatnonzero(np.isin(written, hints[np.abs(hints) >= 9]))
    suspects = {float(written[at]): float(CODES[at]) for at in seen}
    if not suspects:
        return []
    every = column.to_numpy()
    others = every[np.isfinite(every) & ~np.isin(every, written)]
    counts = {code: int(np.count_nonzero(every == value)) for value, code in suspects.items()}
    found = [code for code, count in counts.items() if _is_code(code, count, others / code)]
    # A rarer code may hide behind one at the end.
    return (
        sorted([*found, *codes_in(pl.Series(every[~np.isin(every, written[seen])]), sample[:0])])
        if found
        else []
    )


def _is_code(code: float, count: int, ratios: Floats) -> bool:
    """A code has no neighbours, or is far more common than they are. `ratios` are others to it."""
    distance = np.abs(ratios - 1)
    if not (distance < 0.5).any():
        return count > 1 or code <= -99
    is_cap = code > 0 and ratios.max() < 1
    neighbours = int(np.count_nonzero(distance < 0.02 + 1 / abs(code)))
    return not is_cap and count > _SPIKE * max(neighbours, 1)


def coded_message(source: Source, coded: Mapping[str, list[float]]) -> str:
    found = (f"{name} holds {listed(map(_written, codes))}" for name, codes in coded.items())
    codes = {code for own in coded.values() for code in own}
    return (
        f"{source.label}: {listed(found, 20)}, which the other values show to be a code for a "
        "missing value. Empty those cells, or declare the code: "
        f"{source.spelled('missing', ','.join(map(_written, sorted(codes))))}."
    )


def _written(code: float) -> str:
    return f"{code:.12g}"
