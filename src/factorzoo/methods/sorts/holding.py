"""Hold a book: its returns, the drift of its weights, and what it trades and pays."""

from dataclasses import dataclass

import numpy as np

from factorzoo.methods.sorts.books import Positions
from factorzoo.methods.sorts.ranking import Indices
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import kernel

# Replacing both legs sells and buys the whole of each.
TRADED_PER_TURNOVER = 4
_NO_RATES = np.empty((0, 0))


@dataclass(frozen=True, eq=False)
class Track:
    """By period held, as shares of the value of one leg. NaN where there is none.

    Attributes:
        traded: The sum of the changes in weight at the period's start, over both legs.
        cost: What those trades cost.
    """

    long: Floats
    short: Floats
    traded: Floats
    cost: Floats

    @property
    def gross(self) -> Floats:
        return self.long - self.short


def hold(
    book: Positions, returns: Floats, rates: Floats | float, holdings: tuple[int, ...] = (1,)
) -> list[Track]:
    """The track of a book, long its high leg, for each holding period.

    A stock with no return earns its leg's. Over a period a weight w drifts to
    w (1 + r) / (1 + the leg's return), and trades go from there to the new weights. Held for h
    periods, the book is the mean of the last h that were formed, each left to drift until it is
    replaced. The first h periods have no trades to count. Trades that fall in a period with no
    return, such as the sale before a gap, are charged to the next that has one.

    Args:
        book: The weights at each formation.
        returns: (periods, stocks), in decimals, with NaN for none.
        rates: The cost as a share of the value traded: (periods, stocks), or one for all.
        holdings: The holding periods, in rising order.
    """
    periods, counts = len(returns), book.counts
    earned = np.full((holdings[-1], 2, periods), np.nan)
    traded, cost = np.zeros((2, len(holdings), periods))
    _hold(
        book.stocks, book.weights, book.bounds, returns,
        rates if isinstance(rates, np.ndarray) else _NO_RATES, np.array(holdings),
        np.empty((2, counts.max())), np.zeros(returns.shape[1]), earned, traded, cost,
    )  # fmt: skip
    if not isinstance(rates, np.ndarray):
        cost = rates * traded
    first = int(counts[:, 0].astype(bool).argmax())
    return [
        _overlapped(earned[:holding], traded[i], cost[i], first + holding)
        for i, holding in enumerate(holdings)
    ]


def _overlapped(earned: Floats, traded: Floats, cost: Floats, first_trade: int) -> Track:
    live = np.isfinite(earned).all(axis=1, keepdims=True)
    books = live.sum(axis=(0, 1))
    share = 1 / np.where(books > 0, books, np.nan)
    short, long = earned.sum(axis=0, where=live) * share
    charged_to = np.append(np.flatnonzero(books), len(books))
    charged_to = charged_to[np.searchsorted(charged_to, np.arange(len(books)))]
    share[:first_trade] = np.nan
    due = (np.bincount(charged_to, x, len(books))[: len(books)] * share for x in (traded, cost))
    return Track(long, short, *due)


@kernel
def _hold(
    stocks: Indices,
    weights: Floats,
    bounds: Ints,
    returns: Floats,
    rates: Floats,
    holdings: Ints,
    scratch: Floats,
    by_stock: Floats,
    earned: Floats,
    traded: Floats,
    cost: Floats,
) -> None:
    """Follow each leg from its formation: `earned` is by its age, its side and the period."""
    periods, drifted, gains = len(returns), scratch[0], scratch[1]
    for leg in range(2 * periods):
        formed, side = leg // 2, leg % 2
        held, start = stocks[bounds[leg] : bounds[leg + 1]], weights[bounds[leg] :]
        for i in range(len(held)):
            drifted[i] = start[i]
        due = 0
        for t in range(formed, min(formed + holdings[-1], periods)):
            own, total, mass = returns[t], 0.0, 0.0
            for i in range(len(held)):
                gains[i] = own[held[i]]
                if gains[i] == gains[i]:
                    total += drifted[i] * gains[i]
                    mass += drifted[i]
            mean = total / mass
            earned[t - formed, side, t] = mean
            if mean > -1:  # A leg that lost everything has no weights to drift to.
                scale = 1 / (1 + mean)
                for i in range(len(held)):
                    growth = max(1 + gains[i], 0.0) * scale
                    drifted[i] *= growth if gains[i] == gains[i] else 1.0
            if t + 1 - formed < holdings[due] or t + 1 == periods:
                continue
            new = 2 * (t + 1) + side
            wanted, target = stocks[bounds[new] : bounds[new + 1]], weights[bounds[new] :]
            for i in range(len(held)):
                by_stock[held[i]] = drifted[i]
            for i in range(len(wanted)):
                by_stock[wanted[i]] -= target[i]
            changed = paid = 0.0
            for some in (held, wanted):
                for stock in some:
                    change, by_stock[stock] = abs(by_stock[stock]), 0.0
                    changed += change
                    if len(rates):
                        paid += change * rates[t + 1, stock]
            traded[due, t + 1] += changed
            cost[due, t + 1] += paid
            due += 1
