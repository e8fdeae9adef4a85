"""The EFDR rule: keep the longest run of smallest lfdrs whose mean is at most q.

lfdrs are counted in whole trillionths. Sums are then exact, so a selection cannot depend on
the order of the additions, and values that differ only by rounding are ties.
"""

import numpy as np
from numpy.typing import ArrayLike

from factorzoo.errors import require
from factorzoo.numerics.arrays import Bools, Ints
from factorzoo.options.table import OPTIONS

TRILLION = 10**12


def in_trillionths(probabilities: ArrayLike) -> Ints:
    return np.asarray(np.rint(np.multiply(probabilities, TRILLION)), dtype=np.int64)


def kept_count(ordered: Ints, level: int, slack: int = 0) -> int:
    """How many of the sorted lfdrs, in trillionths, to keep, with ties kept or left together.

    `slack` is Σ(level − lfdr) over smaller values that are kept already.
    """
    # Whole numbers in floats: they stay exact near the limit, and cannot overflow far from it.
    within = np.cumsum(ordered - level, dtype=np.longdouble) <= slack
    within[:-1] &= ordered[:-1] != ordered[1:]
    return int(np.flatnonzero(within).max(initial=-1)) + 1


def select_efdr(lfdrs: ArrayLike, q: float) -> Bools:
    """Select as many hypotheses as possible with an expected false discovery rate of at most `q`.

    Sort the local false discovery rates, and keep the longest prefix whose mean is at most `q`.
    Values equal to 12 decimals are kept or left together, so their order never matters.

    Args:
        lfdrs: One probability per hypothesis that selecting it is a mistake. None may be missing.
        q: The level, between 0 and 1.

    Returns:
        A flag per hypothesis, in the order given: true if it is selected.

    Example:
        >>> import factorzoo
        >>> factorzoo.select_efdr([0.05, 0.9, 0.3], q=0.2).tolist()
        [True, False, True]
    """
    q = OPTIONS["q"].rule.checked(q, "--q")
    values = np.asarray(lfdrs, dtype=np.float64)
    require(values.ndim == 1, f"lfdrs must be a flat list, not of shape {values.shape}.")
    wrong = np.flatnonzero(~((values >= 0) & (values <= 1 + 1 / TRILLION)))
    require(not wrong.size, f"lfdrs must lie between 0 and 1; see position {wrong[:1].tolist()}.")
    whole = in_trillionths(values)
    ordered = np.sort(whole)
    kept = kept_count(ordered, int(in_trillionths(q)))
    return whole <= (ordered[kept - 1] if kept else -1)
