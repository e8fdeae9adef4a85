"""Hold targets through time: what they earn, how their weights drift, and what is traded."""

from dataclasses import dataclass

import numpy as np

from factorzoo.methods.sorts.positions import Positions
from factorzoo.methods.sorts.ranking import Indices
from factorzoo.methods.sorts.seats import Seats
from factorzoo.methods.sorts.targets import Targets
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import bare_kernel, summing_kernel


@dataclass(frozen=True, eq=False)
class Outturn:
    """What came of holding some targets.

    Attributes:
        returns: (periods, legs), NaN where a leg has none.
        unknown: (periods, legs): the share of the leg's weight that had no return.
        trades: The changes in weight at the start of each period.
        positions: The weights after those, in the periods that were asked for.
        settled: The first period whose trades count. Before it the positions are being built up.
    """

    returns: Floats
    unknown: Floats
    trades: Positions
    positions: Positions
    settled: int


def hold(
    targets: Targets,
    returns: Floats,
    seats: Seats,
    periods_held: int = 1,
    signs: tuple[int, ...] | None = None,
    positions: str = "none",
) -> Outturn:
    """Buy each date's targets, and keep them until a date at least `periods_held` later.

    A stock with no return earns its leg's. Over a period a weight w drifts to
    w (1 + r) / (1 + the leg's return). Where several dates' purchases are open at once, each has an
    equal share. Trades go from the drifted weights to the new ones.

    Args:
        targets: What is bought on each date.
        returns: (periods, seats), in decimals, with NaN for none.
        seats: The column of each stock.
        periods_held: The holding period.
        signs: 1 for each long leg and −1 for each short one. Without them nothing is traded.
        positions: Whether to keep `"none"`, the `"last"` period's that has any, or `"all"`.
    """
    dates, periods, legs = targets.schedule.dates, len(returns), targets.legs
    overlap = targets.schedule.overlap(periods_held)
    # The dates oldest[t + 1]:newest[t + 1] are open in period t. Place 0 is before the start.
    newest = np.searchsorted(dates, np.arange(periods + 1))
    oldest = np.maximum(newest - overlap, 0)
    bought = np.append(0, targets.counts.any(axis=1).cumsum())
    open_now = bought[newest] - bought[oldest]
    shares = np.where(open_now > 0, 1 / np.maximum(open_now, 1), 0.0)
    since = {"none": periods, "last": periods - 1 - (open_now[:0:-1] > 0).argmax(), "all": 0}

    touched = targets.bounds[legs * newest[1:]] - targets.bounds[legs * oldest[:-1]]
    room = np.minimum(touched, len(seats.column)) if signs else np.zeros(periods, np.int64)
    trades, kept = _empty(room.sum(), periods), _empty(room[since[positions] :].sum(), periods)
    totals, sleeves = np.zeros((3, periods, legs)), targets.sleeves
    sides = np.repeat(signs or (), sleeves) / sleeves
    _hold(
        targets.stocks, targets.weights.copy(), targets.bounds, sides,
        oldest, newest, shares, int(since[positions]), returns,
        seats.column.copy(), seats.leavers, seats.gone(periods),
        np.zeros(len(seats.column)), np.empty(len(dates)), np.empty(targets.counts.max(initial=0)),
        totals, trades.stocks, trades.weights, trades.bounds,
        kept.stocks, kept.weights, kept.bounds,
    )  # fmt: skip
    earned, counted, known_weight = totals
    first_replaced = np.searchsorted(bought, 1) - 1 + overlap
    gains = earned / np.where(counted > 0, counted, np.nan)
    unknown = np.where(counted > 0, 1 - known_weight * shares[1:, None], np.nan)
    return Outturn(
        gains.reshape(periods, -1, sleeves).mean(axis=2),
        unknown.reshape(periods, -1, sleeves).mean(axis=2),
        _trimmed(trades),
        _trimmed(kept),
        int(dates[first_replaced - 1]) + 1 if 0 < first_replaced <= len(dates) else periods,
    )


def _empty(room: int, periods: int) -> Positions:
    bounds = np.zeros(periods + 1, np.int64)
    return Positions(np.empty(room + 1, np.uint32), np.empty(room + 1), bounds)


def _trimmed(filled: Positions) -> Positions:
    end = filled.bounds[-1]
    return Positions(filled.stocks[:end], filled.weights[:end], filled.bounds)


@bare_kernel
def _net(
    stocks: Indices,
    weights: Floats,
    bounds: Ints,
    signs: Floats,
    scales: Floats,
    by_stock: Floats,
    out_stocks: Indices,
    out_weights: Floats,
) -> int:
    """Add up the legs of some dates, each times its scale. List the stocks left, and count them."""
    legs, count = len(signs), np.uint64(0)
    for leg in range(legs * len(scales)):
        scale = scales[leg // legs] * signs[leg % legs]
        if scale != 0:
            for i in range(np.uint64(bounds[leg]), np.uint64(bounds[leg + 1])):
                by_stock[stocks[i]] += scale * weights[i]
    for leg in range(legs * len(scales)):
        if scales[leg // legs] != 0:
            for i in range(np.uint64(bounds[leg]), np.uint64(bounds[leg + 1])):
                stock = stocks[i]
                weight, by_stock[stock] = by_stock[stock], 0.0
                out_stocks[count], out_weights[count] = stock, weight
                count += np.uint64(weight != 0)
    return np.int64(count)  # type: ignore[return-value]


@summing_kernel
def _hold(
    stocks: Indices,
    weights: Floats,
    bounds: Ints,
    signs: Floats,
    oldest: Ints,
    newest: Ints,
    shares: Floats,
    since: int,
    returns: Floats,
    column: Indices,
    leavers: Ints,
    gone: Ints,
    by_stock: Floats,
    scales: Floats,
    gains: Floats,
    totals: Floats,
    traded_stocks: Indices,
    traded_weights: Floats,
    traded_bounds: Ints,
    kept_stocks: Indices,
    kept_weights: Floats,
    kept_bounds: Ints,
) -> None:
    """`weights` drift in place. `totals` are sums over the open dates, by period and leg."""
    legs = totals.shape[2]
    for t in range(len(returns)):
        first, stop = oldest[t], newest[t + 1]
        edges, own = bounds[legs * first :], scales[: stop - first]
        for date in range(first, stop):
            before = shares[t] if date < newest[t] else 0.0
            own[date - first] = (shares[t + 1] if date >= oldest[t + 1] else 0.0) - before
        at = traded_bounds[t]
        traded_bounds[t + 1] = at + _net(
            stocks, weights, edges, signs, own, by_stock, traded_stocks[at:], traded_weights[at:]
        )
        for date in range(first, stop):
            own[date - first] = shares[t + 1] if date >= oldest[t + 1] and t >= since else 0.0
        at = kept_bounds[t]
        kept_bounds[t + 1] = at + _net(
            stocks, weights, edges, signs, own, by_stock, kept_stocks[at:], kept_weights[at:]
        )

        of_period = returns[t]
        for stock in leavers[gone[t] : gone[t + 1]]:
            column[stock] = len(of_period) - 1
        for leg in range(legs * oldest[t + 1], legs * stop):
            held, drifted = stocks[bounds[leg] : bounds[leg + 1]], weights[bounds[leg] :]
            total = mass = 0.0
            for i in range(len(held)):
                gains[i] = of_period[column[held[i]]]
            for i in range(len(held)):
                known = gains[i] == gains[i]
                total += drifted[i] * gains[i] if known else 0.0
                mass += drifted[i] if known else 0.0
            if mass == 0:
                continue
            mean = total / mass
            totals[0, t, leg % legs] += mean
            totals[1, t, leg % legs] += 1
            totals[2, t, leg % legs] += mass
            if mean > -1:  # A leg that lost everything has no weights to drift to.
                scale = 1 / (1 + mean)
                for i in range(len(held)):
                    growth = max(1 + gains[i], 0.0) * scale
                    drifted[i] *= growth if gains[i] == gains[i] else 1.0
