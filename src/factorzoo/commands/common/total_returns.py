"""What a favourable verdict assumes of series that nobody declared total or excess returns."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from factorzoo.data.series.periodic import Periodic
from factorzoo.data.series.returns import USUAL_YEARLY_RATE, Returns
from factorzoo.numerics.arrays import Floats
from factorzoo.stats.performance import MONTHLY

Series = TypeVar("Series", Returns, Periodic)

ASSUMPTION = "This takes the returns to be long-short, or in excess of the risk-free rate."


def excess_assumption(
    series: Series, benchmark: Series | None, verdict: str, judge: Callable[[Series], str]
) -> tuple[str, ...]:
    """What a favourable `verdict` must say about total returns. Empty if the series are declared.

    The first sentence is the assumption. A second gives the other reading, if taking off the
    risk-free rate changes the verdict. `judge` gives the verdict on other returns, in the same
    words as `verdict`: a short clause such as "2 of 5 trials beat luck".
    """
    undeclared = np.array([name in series.undeclared for name in series.names])
    if not undeclared.any():
        return ()
    rate, which = _rate(series, benchmark)
    values = series.values - np.outer(rate, undeclared)
    other = judge(replace(series, values=values, undeclared=frozenset(), sources={}))
    if other == verdict:
        return (ASSUMPTION,)
    return (
        ASSUMPTION,
        f"If they are total returns, as funds report them, then with {which} taken off, {other}. "
        "Say which they are: add ::returns=total or ::returns=excess to the input.",
    )


def _rate(series: Series, benchmark: Series | None) -> tuple[Floats, str]:
    """The rate for each period, and its name. Where none is known, the usual one stands in."""
    if isinstance(series, Periodic):
        known, per_year = series.risk_free, series.periods_per_year
    else:
        own = series.risk_free or (benchmark.risk_free if benchmark else None)
        known = own.window(series.first, series.last).values[:, 0] if own else None
        per_year = MONTHLY
    if known is None or np.isnan(known).all():
        usual = np.full(len(series.values), USUAL_YEARLY_RATE / per_year)
        return usual, f"a risk-free rate of {USUAL_YEARLY_RATE:.0%} a year"
    return np.where(np.isnan(known), np.nanmean(known), known), "the risk-free rate"
