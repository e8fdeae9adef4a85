"""What a strategy buys on each of its dates: the stocks of each leg, and their weights."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factorzoo.methods.sorts.breakpoints import Portfolios
from factorzoo.methods.sorts.ranking import Indices
from factorzoo.methods.sorts.schedule import Schedule
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import bare_kernel


@dataclass(frozen=True, eq=False)
class Targets:
    """Leg k of date j holds `stocks[bounds[i]:bounds[i + 1]]`, where i = j × `legs` + k.

    A leg's weights sum to 1. A date with no sort has empty legs. Each run of `sleeves` legs
    makes one portfolio, in equal parts.
    """

    schedule: Schedule
    legs: int
    stocks: Indices
    weights: Floats
    bounds: Ints
    sleeves: int = 1

    @property
    def counts(self) -> Ints:
        """(dates, legs): the stocks in each."""
        return np.diff(self.bounds).reshape(-1, self.legs)


@dataclass(frozen=True, eq=False)
class Buyer:
    """Turns one sort into targets.

    Attributes:
        stock: By row: the stock's number.
        weights: By row: what it is weighted by, such as its market value; or `EQUAL`.
    """

    portfolios: Portfolios
    schedule: Schedule
    stock: Indices
    weights: Floats

    def outermost(self, sides: tuple[int, ...] = (0, 1)) -> Targets:
        """The low (0) and the high (1) portfolio, with the stocks that a band keeps in them."""
        rows, spans = self.portfolios.ranking.rows, self._on_dates(self.portfolios.legs)
        if self.portfolios.band:
            rows, spans = self._banded(spans, self._on_dates(self.portfolios.band.legs))
        return self._weighed(rows, spans[:, :, list(sides)])

    def each_portfolio(self) -> Targets:
        cuts = self.portfolios.cuts
        return self._between(cuts[:, :-1], cuts[:, 1:])

    def universe(self) -> Targets:
        """All the stocks that were sorted, as one leg."""
        cuts = self.portfolios.cuts
        return self._between(cuts[:, :1], cuts[:, -1:])

    def _between(self, starts: Ints, stops: Ints) -> Targets:
        spans = self._on_dates(np.stack([starts, stops], axis=-1))
        return self._weighed(self.portfolios.ranking.rows, spans)

    def _on_dates(self, spans: Ints) -> Ints:
        """From (cells, legs, 2) to (dates, groups, legs, 2), empty where there is no sort."""
        sorts, shares = self.schedule.sorts, self.portfolios.shares
        used = self.portfolios.formed.reshape(shares.shape) & (shares > 0)
        used = used[sorts] & (sorts >= 0)[:, None]
        return np.where(used[:, :, None, None], spans.reshape(*shares.shape, -1, 2)[sorts], 0)

    def _banded(self, entry: Ints, stay: Ints) -> tuple[Indices, Ints]:
        """Stocks enter by the outermost portfolios, and stay while they are in the wider tails."""
        ranked = self.portfolios.ranking.rows
        rows, spans = np.empty(2 * len(ranked), np.uint32), np.zeros_like(entry)
        last_held = np.full((2, int(self.stock.max(initial=0)) + 1), -2)
        _band(ranked, entry, stay, self.stock, last_held, rows, spans)
        return rows, spans

    def _weighed(self, rows: Indices, spans: Ints) -> Targets:
        counts = np.diff(spans)[..., 0]
        shares = np.where(counts > 0, self.portfolios.shares[self.schedule.sorts, :, None], 0.0)
        sleeves = self.portfolios.sleeves
        spans, counts, shares = (_sleeves_as_legs(x, sleeves) for x in (spans, counts, shares))
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), np.finfo(float).tiny)
        bounds = np.append(0, counts.sum(axis=1).cumsum())
        stocks, weights = np.empty(bounds[-1], np.uint32), np.empty(bounds[-1])
        spans, shares = np.ascontiguousarray(spans), np.ascontiguousarray(shares)
        _weigh(rows, spans, shares, self.stock, self.weights, stocks, weights)
        return Targets(self.schedule, spans.shape[2], stocks, weights, bounds, sleeves)


def _sleeves_as_legs(cells: NDArray[Any], sleeves: int) -> NDArray[Any]:
    """From (dates, sleeves × groups, legs, …) to (dates, groups, legs × sleeves, …)."""
    dates, groups, legs, *rest = cells.shape
    apart = cells.reshape(dates, sleeves, groups // sleeves, legs, *rest)
    return np.moveaxis(apart, 1, 3).reshape(dates, groups // sleeves, legs * sleeves, *rest)


@bare_kernel
def _weigh(
    rows: Indices,
    spans: Ints,
    shares: Floats,
    stock: Indices,
    weights: Floats,
    out_stocks: Indices,
    out_weights: Floats,
) -> None:
    dates, groups, legs = shares.shape
    at = 0
    for date in range(dates):
        for leg in range(legs):
            for group in range(groups):
                own = rows[spans[date, group, leg, 0] : spans[date, group, leg, 1]]
                held, sizes, total = out_stocks[at:], out_weights[at:], 0.0
                for i in range(len(own)):
                    held[i], sizes[i] = stock[own[i]], weights[own[i]] if len(weights) else 1.0
                    total += sizes[i]
                scale = shares[date, group, leg] / total
                for i in range(len(own)):
                    sizes[i] *= scale
                at += len(own)


@bare_kernel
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
    for date in range(len(entry)):
        for group in range(entry.shape[1]):
            inner, wider = entry[date, group], stay[date, group]
            low_stop, high_start = inner[0, 1], inner[1, 0]
            for side in range(2):
                # A stock that enters one leg is never kept in the other.
                start, stop = inner[side, 0], inner[side, 1]
                if side == 0:
                    stop = min(max(stop, wider[0, 1]), high_start)
                elif wider[1, 1] > 0:
                    start = max(min(start, wider[1, 0]), low_stop)
                spans[date, group, side, 0] = at
                for i in range(start, stop):
                    enters = i < low_stop or i >= high_start
                    if enters or last_held[side, stock[rows[i]]] == date - 1:
                        last_held[side, stock[rows[i]]] = date
                        out[at] = rows[i]
                        at += 1
                spans[date, group, side, 1] = at
