"""The smallest lasting return that is worth having."""

import numpy as np

from factorzoo.numerics.arrays import Floats
from factorzoo.stats.performance import yearly

HURDLE_SHARPE = 0.1
# What a t-statistic must exceed before a series' own record counts as evidence.
SIGNIFICANT_T = 1.96


def hurdles(volatility: Floats, min_premium: float | None) -> Floats:
    """Each series' hurdle, from its raw monthly volatility, both in % a month.

    It is a yearly Sharpe ratio, so that leverage decides nothing. `min_premium` replaces it with
    one fixed return.
    """
    if min_premium is not None:
        return np.full(np.shape(volatility), min_premium)
    return volatility * HURDLE_SHARPE / yearly(1.0)


def ruled_out(estimate: float, se: float, value: float) -> bool:
    """Whether an estimate is significantly below a value: evidence against, and not a mere lack."""
    return bool(estimate + SIGNIFICANT_T * se < value)


def describe_hurdle(min_premium: float | None) -> str:
    if min_premium is not None:
        return f"{min_premium:g}% a month"
    return f"a Sharpe ratio of {HURDLE_SHARPE:g} a year"
