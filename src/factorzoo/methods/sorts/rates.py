"""What it costs to trade or borrow each stock. Tables are (periods, seats), NaN where unknown."""

import numpy as np

from factorzoo.methods.sorts.breakpoints import quantiles
from factorzoo.methods.sorts.design import ASSUMED_COST
from factorzoo.methods.sorts.ranking import ranked
from factorzoo.numerics.arrays import Floats

# How many past returns give a stock's volatility, the fewest that will do, and a period's days.
VOLATILITY_WINDOWS = {"monthly": (12, 6, 21), "weekly": (12, 6, 5), "daily": (60, 20, 1)}
# A stock without a volume is taken to be as thinly traded as this quantile of the others.
_THIN = 0.1


def filled(table: Floats, quantile: float = 0.5) -> Floats:
    """The same table, with each period's quantile written where a stock has no value."""
    bounds = np.arange(len(table) + 1) * table.shape[1]
    typical = quantiles(ranked(table.ravel(), bounds), quantile)
    np.copyto(table, typical[:, None], where=np.isnan(table))
    return table


def half_spreads(spreads: Floats, trade_cost: float | None) -> Floats:
    """The share of its value that a trade pays. `spreads` is overwritten.

    A stock without a spread pays `trade_cost`, in %, or else half of the period's median spread.
    """
    if trade_cost is None:
        spreads = filled(spreads)
    spreads /= 2
    spreads[np.isnan(spreads)] = (ASSUMED_COST if trade_cost is None else trade_cost) / 100
    return spreads


def daily_volatility(returns: Floats, frequency: str) -> Floats:
    """The standard deviation of each stock's returns before each period, per day.

    `returns` start a whole window before the first period.
    """
    window, fewest, days = VOLATILITY_WINDOWS[frequency]

    def before(values: Floats) -> Floats:
        running = np.zeros((len(values), values.shape[1]))
        np.cumsum(values[:-1], axis=0, out=running[1:])
        return running[window:] - running[:-window]

    known = np.isfinite(returns)
    returns = np.where(known, returns, 0.0)
    count = before(known.astype(np.float64))
    count[count < fewest] = np.nan
    variance = (before(returns**2) - before(returns) ** 2 / count) / (count - 1)
    return np.asarray(np.sqrt(np.maximum(variance, 0) / days))


def impact_rates(volatility: Floats, volume: Floats, coefficient: float) -> Floats:
    """By the square-root law, a change in weight Δ costs |Δ|^1.5 × √capital × this."""
    return np.asarray(coefficient * filled(volatility) / np.sqrt(filled(volume, _THIN)))
