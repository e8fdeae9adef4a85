"""What it costs to trade or borrow each stock. Tables are (periods, seats), NaN where unknown."""

import numpy as np

from factorzoo.errors import require
from factorzoo.methods.sorts.breakpoints import quantiles
from factorzoo.methods.sorts.design import ASSUMED_COST
from factorzoo.methods.sorts.market import VOLATILITY_WINDOWS, Market, once
from factorzoo.methods.sorts.ranking import ranked
from factorzoo.numerics.arrays import Floats

# A stock without a volume is taken to be as thinly traded as this quantile of the others.
_THIN = 0.1


@once
def trade_rates(market: Market) -> Floats | float:
    """The share of its value that a trade pays: (periods, seats), or one for all."""
    if market.flat_cost is not None:
        return market.flat_cost / 100
    return _half_spreads(
        _table(market, _quoted(market, str(market.costs.spread))), market.costs.trade_cost
    )


@once
def impact_rates(market: Market) -> Floats:
    """By the square-root law, a change in weight Δ costs |Δ|^1.5 × √capital × this."""
    frequency = market.formation.frequency
    history = market.returns_of(market.formation, earlier=VOLATILITY_WINDOWS[frequency][0])
    volatility = _daily_volatility(history, frequency)
    volume = _table(market, _quoted(market, str(market.costs.volume)))
    return np.asarray(market.costs.impact * _filled(volatility) / np.sqrt(_filled(volume, _THIN)))


@once
def borrow_rates(market: Market) -> Floats | float:
    """The fee for a period, as a share of the value borrowed."""
    fee, scale = market.costs.borrow_fee or 0.0, 100 * market.formation.periods_per_year
    if not isinstance(fee, str):
        return fee / scale
    fees = market.formation.panel.traits.numbers(fee)
    require(np.isfinite(fees).any(), f"{market.formation.label}: {fee} holds no fees.")
    table = _filled(_table(market, fees))
    # A period in which no stock has a fee pays the usual one.
    return np.asarray(np.nan_to_num(table, nan=np.nanmedian(fees)) / scale)


@once
def lacking(market: Market, column: str) -> Floats | None:
    """(periods, seats): 1 where a stock's row has no spread or volume. None if all have."""
    missing = np.isnan(_quoted(market, column))
    return np.nan_to_num(_table(market, missing.astype(np.float64))) if missing.any() else None


def periods_without_spreads(market: Market) -> int:
    if market.flat_cost is not None or market.costs.trade_cost is not None:
        return 0
    formation, known = market.formation, np.isfinite(_quoted(market, str(market.costs.spread)))
    quoted = np.isin(formation.first + np.arange(formation.periods), formation.panel.held[known])
    return int((~quoted & (np.diff(market.bounds) > 0))[: formation.realised].sum())


@once
def _quoted(market: Market, column: str) -> Floats:
    """Spreads or volumes, by row of the file. One that is 0 is missing."""
    traits = market.formation.panel.traits
    values = traits.spreads(column) if column == market.costs.spread else traits.numbers(column)
    require((values > 0).any(), f"{market.formation.label}: {column} has no positive value.")
    return np.where(values > 0, values, np.nan)


def _table(market: Market, values: Floats) -> Floats:
    """By row of the file, as (periods, seats). A period without rows repeats the one before."""
    table = market.formation.grid(values, market.seats.column.astype(np.int64), market.seats.count)
    for t in np.flatnonzero(np.diff(market.bounds) == 0):
        table[t] = table[t - 1]
    return table


def _filled(table: Floats, quantile: float = 0.5) -> Floats:
    """The same table, with each period's quantile written where a stock has no value."""
    bounds = np.arange(len(table) + 1) * table.shape[1]
    typical = quantiles(ranked(table.ravel(), bounds), quantile)
    np.copyto(table, typical[:, None], where=np.isnan(table))
    return table


def _half_spreads(spreads: Floats, trade_cost: float | None) -> Floats:
    """The share of its value that a trade pays. `spreads` is overwritten.

    A stock without a spread pays `trade_cost`, in %, or else half of the period's median spread.
    """
    if trade_cost is None:
        spreads = _filled(spreads)
    spreads /= 2
    spreads[np.isnan(spreads)] = (ASSUMED_COST if trade_cost is None else trade_cost) / 100
    return spreads


def _daily_volatility(returns: Floats, frequency: str) -> Floats:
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
