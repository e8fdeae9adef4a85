"""Multiple-testing corrections that allow for tests that were tried but not seen.

statsmodels gives the same numbers, and the tests compare with it. Importing it takes longer than
a whole `rank`, and it would need every unseen test as an entry of the array.
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from factorzoo.numerics.arrays import Floats
from factorzoo.stats import special

METHODS = {"holm": "Holm", "bh": "Benjamini-Hochberg", "by": "Benjamini-Yekutieli"}
T_HURDLE = 3.0


def p_values(t: ArrayLike) -> Floats:
    """Two-sided, from the normal distribution."""
    return np.asarray(2 * special.ndtr(-np.abs(t)))


def critical_t(p: float) -> float:
    return -NormalDist().inv_cdf(p / 2)


def fixed_b_critical_t(lags: int, periods: int) -> float:
    """The 5% critical value of a Newey-West t-statistic, by Kiefer and Vogelsang (2005).

    It rises above 1.96 as the lags become a larger share of the sample.
    """
    b = min((lags + 1) / periods, 1.0)
    return 1.96 + 2.9694 * b + 0.416 * b**2 - 0.5324 * b**3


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


def hurdles(t: Floats, level: float, unseen: int = 0) -> dict[str, float]:
    """For each rule, the |t| that separates the tests that pass from those that fail."""
    p = p_values(t)
    needed = {"One test alone": critical_t(level)}
    for method, label in METHODS.items():
        passed = int((adjusted(p, method, unseen) <= level).sum())
        # Holm stops at the first failure; the other two stop at the last success.
        deciding = min(passed, len(p) - 1) if method == "holm" else max(passed - 1, 0)
        needed[label] = critical_t(level / _multipliers(method, len(p), unseen)[deciding])
    return {**needed, f"t > {T_HURDLE:g}": T_HURDLE}


def _multipliers(method: str, seen: int, unseen: int) -> Floats:
    """What each p-value is multiplied by, from the smallest up."""
    total, place = float(seen + unseen), np.arange(1.0, seen + 1)
    if method == "holm":
        return total - place + 1
    harmonic_sum = special.digamma(total + 1) + np.euler_gamma
    return np.asarray(total / place * {"bh": 1.0, "by": harmonic_sum}[method])
