"""A strategy's positions and trades, the record that they leave, and several held as one book."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from factorzoo.methods.sorts import rates
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.positions import Positions, netted
from factorzoo.numerics.arrays import Floats

# Replacing both legs sells and buys the whole of each.
TRADED_PER_TURNOVER = 4


@dataclass(frozen=True, eq=False)
class Strategy:
    """Series are by period held, the one to come included. Weights are shares of one leg's value.

    Attributes:
        long, short: The legs' returns. Under long only, `short` is that of the universe.
        unknown: The share of the weight that had no return, in the leg that had the most of it.
        traded, spread: The sum of the changes in weight at each period's start, and what they pay.
        trades: Those changes.
        positions: The weights after those trades, in the periods that were asked for.
        settled: The first period whose trades count. Before it the positions are being built up.
        ordinary: The same with extreme stock returns taken as missing; None if there are none.
    """

    long: Floats
    short: Floats
    unknown: Floats
    traded: Floats
    spread: Floats
    trades: Positions
    positions: Positions
    settled: int
    ordinary: "Strategy | None" = None


@dataclass(frozen=True, eq=False)
class Record:
    """By period that has passed, in decimals of one leg's value. NaN where there is none.

    Attributes:
        traded: The sum of the changes in weight at the period's start, over both legs.
        spread: What those trades pay in spreads, or at the flat cost.
        unit_impact: Their price impact at a capital of 1. NaN without volumes.
        borrow: The fees for borrowing the stocks that are short.
        direction: The sign of the side that is held, which decides the stocks that are borrowed.
        ordinary: The same with extreme stock returns taken as missing; None if there are none.
    """

    long: Floats
    short: Floats
    traded: Floats
    spread: Floats
    unit_impact: Floats
    borrow: Floats
    capital: float | None
    direction: int
    ordinary: "Record | None"

    @property
    def gross(self) -> Floats:
        return self.long - self.short

    @property
    def impact(self) -> Floats:
        """The price impact at the capital; NaN without one."""
        return np.asarray(self.unit_impact * np.sqrt(self.capital or np.nan))

    @property
    def cost(self) -> Floats:
        """Spreads, price impact and borrowing fees together."""
        return np.asarray(self.spread + np.nan_to_num(self.impact) + self.borrow)


def record_of(market: Market, strategy: Strategy, direction: int = 1) -> Record:
    """What a strategy earned and paid. With borrowing fees it must have all its positions.

    Trades that fall in a period with no return, such as the sale before a gap, are charged to the
    next period that has one.
    """
    trades, seats, periods = strategy.trades, market.seats, market.formation.realised
    earns = np.isfinite(strategy.long - strategy.short)[:periods]
    charged_to = np.append(np.flatnonzero(earns), periods)
    charged_to = charged_to[np.searchsorted(charged_to, np.arange(periods))]
    counts = earns & (np.arange(periods) >= strategy.settled)

    def due(amounts: Floats) -> Floats:
        return np.where(
            counts, np.bincount(charged_to, amounts[:periods], periods)[:periods], np.nan
        )

    impact, borrow = np.full(periods, np.nan), np.zeros(periods)
    if market.costs.volume:
        steeper = replace(trades, weights=trades.weights * np.sqrt(np.abs(trades.weights)))
        impact = steeper.charged(rates.impact_rates(market), seats)[1]
        impact[np.isnan(rates.impact_rates(market)[:, -1])] = np.nan  # Even if nothing was traded.
    if market.costs.borrow_fee:
        held = strategy.positions
        shorts = replace(held, weights=np.minimum(direction * held.weights, 0))
        borrow = shorts.charged(rates.borrow_rates(market), seats)[1]
    long, short, borrow = (
        np.where(earns, x[:periods], np.nan) for x in (strategy.long, strategy.short, borrow)
    )
    ordinary = record_of(market, strategy.ordinary, direction) if strategy.ordinary else None
    paid = due(strategy.traded), due(strategy.spread), due(impact), borrow
    return Record(long, short, *paid, market.costs.capital, direction, ordinary)


def share_traded_without(market: Market, strategy: Strategy, column: str | None) -> float:
    """The share of the value traded whose stock's row had no spread, or no volume."""
    lacking = rates.lacking(market, column) if column else None
    if lacking is None:
        return 0.0
    traded, without = strategy.trades.charged(lacking, market.seats)
    total = traded[: market.formation.realised].sum()
    return float(without[: market.formation.realised].sum() / total) if total else 0.0


def book_of(market: Market, strategies: Sequence[Strategy], amounts: Floats) -> Strategy:
    """Strategies held together, so that one's purchases cancel another's sales.

    Args:
        market: The panel that they all trade.
        strategies: Each with all its positions.
        amounts: How much is held of each, as (strategies,) or (periods, strategies). A negative
            amount holds it in reverse. One that has no return in a period earns 0.
    """
    amounts = np.broadcast_to(amounts, (market.formation.periods, len(strategies)))
    before = np.vstack([np.zeros(len(strategies)), amounts[:-1]])
    positions, trades = [], []
    for strategy, now, earlier in zip(strategies, amounts.T, before.T, strict=True):
        positions.append(strategy.positions.scaled(now))
        # Its own trades at the old amount, and then the change in that amount.
        trades += [strategy.trades.scaled(earlier), strategy.positions.scaled(now - earlier)]
    high, low, unknown = (
        np.column_stack([getattr(strategy, part) for strategy in strategies])
        for part in ("long", "short", "unknown")
    )
    earns = np.isfinite(high - low) & (amounts != 0)
    sizes = np.where(earns, np.abs(amounts), 0.0)

    def summed(values: Floats) -> Floats:
        return np.where(earns.any(axis=1), np.nansum(sizes * values, axis=1), np.nan)

    ordinary = [strategy.ordinary for strategy in strategies if strategy.ordinary]
    opened = int(earns.any(axis=1).argmax())
    net_trades = netted(trades, market.formation.stocks)
    return Strategy(
        summed(np.where(amounts > 0, high, low)),
        summed(np.where(amounts > 0, low, high)),
        summed(unknown) / summed(np.ones_like(sizes)),
        *net_trades.charged(rates.trade_rates(market), market.seats),
        net_trades,
        netted(positions, market.formation.stocks),
        max(opened + 1, min(strategy.settled for strategy in strategies)),
        book_of(market, ordinary, amounts) if ordinary else None,
    )
