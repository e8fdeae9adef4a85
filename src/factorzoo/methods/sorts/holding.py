"""Hold targets through time: what they earn, how their weights drift, and what is traded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from factorzoo.methods.sorts.positions import Positions
from factorzoo.methods.sorts.ranking import Indices
from factorzoo.methods.sorts.seats import Seats
from factorzoo.methods.sorts.targets import Targets
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.numerics.jit import inlined, summing_kernel

# The kernel adds up two lists of weights for each holding period.
_TRADES, _POSITIONS = 0, 1


@dataclass(frozen=True, eq=False)
class Outturn:
    """What came of holding some targets.

    Attributes:
        returns: (periods, legs), NaN where a leg has none.
        unknown: (periods, legs): the share of the leg's weight that had no return.
        traded, spread: By period: the sum of the changes in weight at its start, and what they pay.
        trades: Those changes, if they were asked for.
        positions: The weights after those, in the periods that were asked for.
        settled: The first period whose trades count. Before it the positions are being built up.
    """

    returns: Floats
    unknown: Floats
    traded: Floats
    spread: Floats
    trades: Positions
    positions: Positions
    settled: int


@dataclass(frozen=True, eq=False)
class Trading:
    """How targets are traded, and what is kept of that.

    Attributes:
        signs: 1 for each long leg, and −1 for each short one.
        rates: The share of its value that a trade pays: (periods, seats), or one for all.
        keeps_trades: Whether to list each stock's trades, which takes much memory.
        positions: Whether to keep `"none"`, the `"last"` period's that has any, or `"all"`.
    """

    signs: tuple[int, ...]
    rates: Floats | float = 0.0
    keeps_trades: bool = False
    positions: str = "none"


def hold(
    targets: Targets,
    returns: Floats,
    seats: Seats,
    holds: Sequence[int],
    trading: Trading | None = None,
) -> list[Outturn]:
    """Buy each date's targets, and keep them until a date at least a holding period later.

    A stock with no return earns its leg's. Over a period a weight w drifts to
    w (1 + r) / (1 + the leg's return). Where several dates' purchases are open at once, each has an
    equal share. Trades go from the drifted weights to the new ones.

    Args:
        targets: What is bought on each date.
        returns: (periods, seats), in decimals, with NaN for none.
        seats: The column of each stock.
        holds: The holding periods. Each gets an outturn, and they share one pass over the returns.
        trading: Without it only the returns are worked out.
    """
    dates, periods, legs = targets.schedule.dates, len(returns), targets.legs
    overlaps = np.array([targets.schedule.overlap(length) for length in holds])
    # The dates oldest[h, t + 1]:newest[t + 1] are open in period t. Place 0 is before the start.
    newest = np.searchsorted(dates, np.arange(periods + 1))
    oldest = np.maximum(newest - overlaps[:, None], 0)
    bought = np.append(0, targets.counts.any(axis=1).cumsum())
    open_now = bought[newest] - bought[oldest]
    shares = np.where(open_now > 0, 1 / np.maximum(open_now, 1), 0.0)

    amounts = _amounts(shares, trading)
    trading, sleeves = trading or Trading((0,) * (legs // targets.sleeves)), targets.sleeves
    listed = np.array([trading.keeps_trades, True])
    touched = targets.bounds[legs * newest[1:]] - targets.bounds[legs * oldest[:, None, :-1]]
    room = np.minimum(touched, len(seats.column)) * (amounts.any(axis=3) & listed[:, None])
    # The lists lie end to end, each with room to spare for a period that it does not keep.
    sizes = room.sum(axis=2, keepdims=True) + len(seats.column) + 1
    bounds = np.repeat(sizes.cumsum().reshape(sizes.shape) - sizes, periods + 1, axis=2)
    stocks, weights = np.empty(sizes.sum(), np.uint32), np.empty(sizes.sum())
    rates = trading.rates
    totals, charges = np.zeros((len(holds), 3, periods, legs)), np.zeros(amounts.shape)
    _hold(
        targets.stocks, targets.weights.copy(), targets.bounds,
        np.repeat(trading.signs, sleeves) / sleeves, oldest, newest, amounts, listed,
        returns, rates if isinstance(rates, np.ndarray) else np.full((1, seats.count), rates),
        seats.column.copy(), seats.leavers, seats.gone(periods),
        np.zeros((4, max(len(seats.column), seats.count))), np.empty(len(targets.bounds)),
        totals, charges, stocks, weights, bounds,
    )  # fmt: skip

    def outturn(h: int) -> Outturn:
        earned, counted, known_weight = totals[h]
        gains = earned / np.where(counted > 0, counted, np.nan)
        unknown = np.where(counted > 0, 1 - known_weight * shares[h, 1:, None], np.nan)
        trades, kept = (
            Positions(stocks[own[0] : own[-1]], weights[own[0] : own[-1]], own - own[0])
            for own in bounds[h]
        )
        first_replaced = np.searchsorted(bought, 1) - 1 + overlaps[h]
        return Outturn(
            gains.reshape(periods, -1, sleeves).mean(axis=2),
            unknown.reshape(periods, -1, sleeves).mean(axis=2),
            charges[h, _TRADES, :, 0],
            charges[h, _TRADES, :, 1],
            trades,
            replace(kept, stocks=kept.stocks.copy(), weights=kept.weights.copy()),
            int(dates[first_replaced - 1]) + 1 if 0 < first_replaced <= len(dates) else periods,
        )

    return [outturn(h) for h in range(len(holds))]


def _amounts(shares: Floats, trading: Trading | None) -> Floats:
    """(holds, lists, periods, 2): the share of each open purchase before the trades, and after.

    A list is what is held after, less what was held before. Positions are measured from nothing.
    """
    amounts = np.zeros((len(shares), 2, shares.shape[1] - 1, 2))
    if trading:
        amounts[:, _TRADES] = np.stack([shares[:, :-1], shares[:, 1:]], axis=2)
    if trading and trading.positions != "none":
        for after, own in zip(amounts[:, _POSITIONS, :, 1], shares[:, 1:], strict=True):
            kept = np.flatnonzero(own)[0 if trading.positions == "all" else -1 :]
            after[kept] = own[kept]
    return amounts


@summing_kernel
def _hold(
    stocks: Indices,
    weights: Floats,
    bounds: Ints,
    signs: Floats,
    oldest: Ints,
    newest: Ints,
    amounts: Floats,
    listed: Bools,
    returns: Floats,
    rates: Floats,
    column: Indices,
    leavers: Ints,
    gone: Ints,
    scratch: Floats,
    scales: Floats,
    totals: Floats,
    charges: Floats,
    out_stocks: Indices,
    out_weights: Floats,
    out_bounds: Ints,
) -> None:
    """In each period: trade for each holding period, then earn. `weights` drift in place.

    `totals` are sums over the open dates. `charges` are each list's total size, and its cost.
    """
    legs, seats = len(signs), returns.shape[1]
    by_stock, work, return_of, rate_of = scratch[0], scratch[1], scratch[2], scratch[3]
    for t in range(len(returns)):
        for place in range(gone[t], gone[t + 1]):
            column[leavers[place]] = seats - 1
        returns_now, rates_now = returns[t], rates[t % len(rates)]  # A flat rate has one row.
        for seat in range(seats):  # Memory is far quicker read in order than in the signal's.
            return_of[seat], rate_of[seat] = returns_now[seat], rates_now[seat]

        first_open = stop = legs * newest[t + 1]
        for h in range(len(oldest)):
            first, first_kept = legs * oldest[h, t], legs * oldest[h, t + 1]
            first_open = first_kept if first_kept < first_open else first_open
            for kind in range(2):
                for leg in range(first, stop):
                    before = amounts[h, kind, t, 0] if leg < legs * newest[t] else 0.0
                    after = amounts[h, kind, t, 1] if leg >= first_kept else 0.0
                    scales[leg] = (after - before) * signs[leg % legs]
                at = out_bounds[h, kind, t]
                end = _net(
                    stocks, weights, bounds, scales, first, stop,
                    by_stock, out_stocks, out_weights, at,
                )  # fmt: skip
                out_bounds[h, kind, t + 1] = end if listed[kind] else at
                total = paid = 0.0
                for i in range(np.uint64(at), np.uint64(end)):
                    total += abs(out_weights[i])
                    paid += abs(out_weights[i]) * rate_of[column[out_stocks[i]]]
                charges[h, kind, t, 0], charges[h, kind, t, 1] = total, paid

        for leg in range(first_open, stop):
            start, end = bounds[leg], bounds[leg + 1]
            mean, mass = _earn(stocks[start:end], weights[start:end], return_of, column, work)
            for h in range(len(oldest)):
                if mass != 0 and leg >= legs * oldest[h, t + 1]:
                    totals[h, 0, t, leg % legs] += mean
                    totals[h, 1, t, leg % legs] += 1
                    totals[h, 2, t, leg % legs] += mass


@inlined
def _net(
    stocks: Indices,
    weights: Floats,
    bounds: Ints,
    scales: Floats,
    first: int,
    stop: int,
    by_stock: Floats,
    out_stocks: Indices,
    out_weights: Floats,
    at: int,
) -> int:
    """Add up some legs, each times its scale. List the stocks left from `at`, and give the end."""
    count = np.uint64(at)
    for leg in range(first, stop):
        scale = scales[leg]
        if scale != 0:
            for i in range(np.uint64(bounds[leg]), np.uint64(bounds[leg + 1])):
                by_stock[stocks[i]] += scale * weights[i]
    for leg in range(first, stop):
        if scales[leg] != 0:
            for i in range(np.uint64(bounds[leg]), np.uint64(bounds[leg + 1])):
                stock = stocks[i]
                weight, by_stock[stock] = by_stock[stock], 0.0
                out_stocks[count], out_weights[count] = stock, weight
                count += np.uint64(weight != 0)
    return np.int64(count)  # type: ignore[return-value]


@inlined
def _earn(
    stocks: Indices, weights: Floats, return_of: Floats, column: Indices, gains: Floats
) -> tuple[float, float]:
    """One leg's return over a period, and the weight that had one. Its `weights` drift."""
    total = mass = 0.0
    for i in range(len(stocks)):
        gains[i] = return_of[column[stocks[i]]]
    for i in range(len(stocks)):
        # With the choices made before the sums, several stocks are added at once.
        gain, weight = gains[i], weights[i]
        known = gain == gain
        gain, weight = gain if known else 0.0, weight if known else 0.0
        total += weight * gain
        mass += weight
    mean = total / mass
    if mean > -1:  # A leg that lost everything has no weights to drift to.
        scale = 1 / (1 + mean)
        for i in range(len(stocks)):
            gain = gains[i]
            growth = (1 + gain) * scale if gain > -1 else 0.0
            weights[i] *= growth if gain == gain else 1.0
    return mean, mass
