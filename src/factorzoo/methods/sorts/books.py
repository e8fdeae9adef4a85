"""A long-short book: the weight of each stock in each leg, period by period."""

from dataclasses import dataclass

import numpy as np

from factorzoo.methods.sorts.breakpoints import Portfolios
from factorzoo.methods.sorts.ranking import Indices
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import kernel


@dataclass(frozen=True, eq=False)
class Positions:
    """Leg 2t is period t's low one, and leg 2t + 1 its high one. A leg's weights sum to 1.

    Leg k holds `stocks[bounds[k]:bounds[k + 1]]`. A period with no portfolio has empty legs.
    """

    stocks: Indices
    weights: Floats
    bounds: Ints

    @property
    def counts(self) -> Ints:
        """(periods, 2): the stocks in each leg."""
        return np.diff(self.bounds).reshape(-1, 2)


def long_short(
    portfolios: Portfolios, stock: Indices, weights: Floats, shares: Floats | None = None
) -> Positions:
    """The outermost portfolios of each period.

    Args:
        portfolios: The sort.
        stock: By row: the stock's number.
        weights: By row: what it is weighted by, such as its market value; or `EQUAL`.
        shares: (periods, groups): each group's relative weight, which is the same in both legs.
    """
    groups = portfolios.groups
    shares = np.ones((len(portfolios.cuts) // groups, groups)) if shares is None else shares
    shares = np.where(portfolios.formed.reshape(shares.shape), shares, 0.0)
    spans = portfolios.legs * (shares > 0).reshape(-1, 1, 1)
    return _book(portfolios.ranking.rows, spans, shares, stock, weights)


def banded(entry: Portfolios, stay: Portfolios, stock: Indices, weights: Floats) -> Positions:
    """A buy/hold band: stocks enter by the legs of one sort, and stay while in the wider ones.

    Both sorts are of the same ranking, which has no groups. A stock in one of the legs of
    `entry` is never kept in the other.
    """
    rows, spans = np.empty(2 * len(entry.ranking.rows), np.uint32), np.zeros_like(entry.legs)
    last_held = np.full((2, int(stock.max(initial=0)) + 1), -2)
    _band(entry.ranking.rows, entry.legs, stay.legs, stock, last_held, rows, spans)
    return _book(rows, spans, np.ones((len(spans), 1)), stock, weights)


def _book(rows: Indices, spans: Ints, shares: Floats, stock: Indices, weights: Floats) -> Positions:
    shares = shares / np.maximum(shares.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    counts = np.diff(spans).reshape(*shares.shape, 2).sum(axis=1)
    bounds = np.append(0, counts.cumsum())
    book = Positions(np.empty(bounds[-1], np.uint32), np.empty(bounds[-1]), bounds)
    _weigh(rows, spans, shares, stock, weights, book.stocks, book.weights)
    return book


@kernel
def _weigh(
    rows: Indices,
    spans: Ints,
    shares: Floats,
    stock: Indices,
    weights: Floats,
    book_stocks: Indices,
    book_weights: Floats,
) -> None:
    periods, groups = shares.shape
    at = 0
    for leg in range(2 * periods):
        for g in range(groups):
            cell = leg // 2 * groups + g
            own = rows[spans[cell, leg % 2, 0] : spans[cell, leg % 2, 1]]
            held, sizes, total = book_stocks[at:], book_weights[at:], 0.0
            for i in range(len(own)):
                held[i], sizes[i] = stock[own[i]], weights[own[i]] if len(weights) else 1.0
                total += sizes[i]
            scale = shares[leg // 2, g] / total
            for i in range(len(own)):
                sizes[i] *= scale
            at += len(own)


@kernel
def _band(
    rows: Indices,
    entry: Ints,
    stay: Ints,
    stock: Indices,
    last_held: Ints,
    out: Indices,
    spans: Ints,
) -> None:
    at = 0
    for t in range(len(entry)):
        low_stop, high_start = entry[t, 0, 1], entry[t, 1, 0]
        for side in range(2):
            start, stop = entry[t, side, 0], entry[t, side, 1]
            if side == 0:
                stop = min(max(stop, stay[t, 0, 1]), high_start)
            elif stay[t, 1, 1] > 0:
                start = max(min(start, stay[t, 1, 0]), low_stop)
            spans[t, side, 0] = at
            for i in range(start, stop):
                enters = i < low_stop or i >= high_start
                if enters or last_held[side, stock[rows[i]]] == t - 1:
                    last_held[side, stock[rows[i]]] = t
                    out[at] = rows[i]
                    at += 1
            spans[t, side, 1] = at
