"""Multiple-testing corrections that allow for tests that were tried but not seen.

statsmodels gives the same numbers, and the tests compare with it. Importing it takes longer than
a whole `rank`, and it would need every unseen test as an entry of the array.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import digamma, ndtr, ndtri

from factorzoo.numerics.arrays import Floats

METHODS = {"holm": "Holm", "bh": "Benjamini-Hochberg", "by": "Benjamini-Yekutieli"}
T_HURDLE = 3.0


def p_values(t: ArrayLike) -> Floats:
    """Two-sided, from the normal distribution."""
    return np.asarray(2 * ndtr(-np.abs(t)))


def critical_t(p: float) -> float:
    return float(-ndtri(p / 2))


def adjusted(p: Floats, method: str, unseen: int = 0) -> Floats:
    """Adjusted p-values, in the order given. Unseen tests count as failures, with p = 1."""
    order = np.argsort(p)
    scaled = p[order] * _multipliers(method, len(p), unseen)
    if method == "holm":
        monotone = np.maximum.accumulate(scaled)
    else:
        monotone = np.minimum.accumulate(scaled[::-1])[::-1]
    result = np.empty(len(p))
    result[order] = np.minimum(monotone, 1)
    return result


def hurdle(p: Floats, method: str, level: float, unseen: int = 0) -> float:
    """The |t| that separates the tests that pass at this level from those that fail."""
    passed = int((adjusted(p, method, unseen) <= level).sum())
    # Holm stops at the first failure; the other two stop at the last success.
    deciding = min(passed, len(p) - 1) if method == "holm" else max(passed - 1, 0)
    return critical_t(level / _multipliers(method, len(p), unseen)[deciding])


def _multipliers(method: str, seen: int, unseen: int) -> Floats:
    """What each p-value is multiplied by, from the smallest up."""
    total, place = float(seen + unseen), np.arange(1.0, seen + 1)
    if method == "holm":
        return total - place + 1
    harmonic_sum = digamma(total + 1) + np.euler_gamma
    return np.asarray(total / place * {"bh": 1.0, "by": harmonic_sum}[method])
