"""A few thousand rows of a panel with their later returns, to tell what a column's values are."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from factorzoo.data.panels.keys import Keys, gather
from factorzoo.data.panels.returns import StockReturns
from factorzoo.numerics.arrays import Floats, Ints

_HORIZONS = {
    "monthly": (1, 2, 3, 4, 6, 9, 12, 18, 24, 36, 48, 60),
    "weekly": (1, 2, 3, 4, 6, 9, 13, 18, 26, 39, 52, 78, 104),
    "daily": (1, 2, 3, 5, 7, 10, 15, 21, 30, 42, 63, 90, 126, 180, 252),
}
_PERIODS, _STOCKS, _FEWEST_ROWS = 24, 100, 100
# Returns over two horizons next to each other in the lists above agree by more than this.
_SAME_LEVEL = 0.7
# A lasting predictor can agree with a long return too, but does not shed each return as it passes.
_SAME_CHANGE = 0.25
# Two-period returns that overlap correlate at 0.5. Changes in independent ones correlate at −0.5.
_PERSISTENT, _REVERTING = 0.35, -0.25


class ForwardReturn(NamedTuple):
    """How many periods a column looks ahead, and its rank correlation with the first of them."""

    horizon: int
    with_next_return: float


@dataclass(frozen=True, eq=False)
class Probe:
    """Arrays are periods × stocks. `rows` is −1 where a period has fewer stocks."""

    keys: Keys
    returns: StockReturns
    rows: Ints
    held: Ints

    @classmethod
    def of(cls, keys: Keys, returns: StockReturns, ahead: int) -> Self:
        """Evenly spaced stocks and periods. A row predicts the period so far `ahead` of its own."""
        first, last = returns.span
        periods = np.flatnonzero(keys.rows_per_period)
        periods = _spaced(periods[(periods + ahead >= first) & (periods + ahead <= last)], _PERIODS)
        rows = np.full((len(periods), _STOCKS), -1)
        for chosen, period in zip(rows, periods, strict=True):
            found = keys.rows_of(np.arange(keys.stocks), np.full(keys.stocks, period))
            found = _spaced(found[found >= 0], _STOCKS)
            chosen[: len(found)] = found
        return cls(keys, returns, rows, keys.period_of(rows) + ahead)

    @property
    def _horizons(self) -> tuple[int, ...]:
        return _HORIZONS[self.keys.calendar.frequency]

    @cached_property
    def _stock(self) -> Ints:
        return np.where(self.rows < 0, -1, self.keys.stock.take(self.rows))

    def _returns(self, periods: int) -> Floats:
        """Of the period held and those after it, which the first axis counts."""
        held = self.held + np.arange(periods)[:, None, None]
        rows = self.returns.rows_of(np.broadcast_to(self._stock, held.shape), held)
        return gather(self.returns.values, rows)

    @cached_property
    def _forward_ranks(self) -> Floats:
        """Of the return over each horizon, in which a gap counts as 0."""
        returns = np.nan_to_num(self._returns(self._horizons[-1]))
        growth = np.log1p(np.maximum(returns, -0.99)).cumsum(axis=0)
        growth[:, self.rows < 0] = np.nan
        return np.array([_ranks(growth[horizon - 1]) for horizon in self._horizons])

    def values(self, column: pl.Series, rows: Ints | None = None) -> Floats:
        rows = self.rows if rows is None else rows
        found = column.alias("").gather(np.maximum(rows, 0).ravel()).to_numpy().reshape(rows.shape)
        return np.where((rows < 0) | np.isinf(found), np.nan, found)

    def forward_return(self, column: pl.Series, values: Floats) -> ForwardReturn | None:
        """If the column, whose `values` these are, is a return over several periods to come."""
        if np.count_nonzero(~np.isnan(values)) < _FEWEST_ROWS:
            return None
        levels = _correlations(_ranks(values), self._forward_ranks)
        best = int(np.abs(levels).argmax())
        if best == 0 or abs(levels[best]) < _SAME_LEVEL:
            return None
        later = self.keys.rows_of(self._stock, self.keys.period_of(self.rows) + 1)
        shed = (_ranks(values) - _ranks(self.values(column, later))) * np.sign(levels[best])
        if _correlations(shed, np.array([*map(_ranks, self._returns(2))])).max() < _SAME_CHANGE:
            return None
        return ForwardReturn(self._horizons[best], abs(float(levels[0])))

    def with_return(self, values: Floats) -> float:
        """The rank correlation of a column's `values` with the return that they should predict."""
        (returns,) = self._returns(1)
        both = ~np.isnan(values + returns)
        if np.count_nonzero(both) < _FEWEST_ROWS:
            return 0.0
        return float(_correlations(*(_ranks(np.where(both, x, np.nan)) for x in (values, returns))))

    def returns_overlap(self) -> bool:
        """Whether each return shares most of its span with the next, or is a running total."""
        now, then, last = (_ranks(values) for values in self._returns(3))
        if np.count_nonzero(~np.isnan(now + then + last)) < 5 * _FEWEST_ROWS:
            return False
        # Lasting differences in mean make returns persist too, but then their changes revert.
        persistence, reversal = _correlations(now, then), _correlations(then - now, last - then)
        return bool(
            persistence > _PERSISTENT and reversal > _REVERTING and (then != now).mean() > 0.5
        )


def _spaced(values: Ints, most: int) -> Ints:
    return values[np.linspace(0, len(values) - 1, min(most, len(values))).astype(np.int64)]


def _ranks(values: Floats) -> Floats:
    """Within each period, from −½ to ½. Ties share a rank, and NaN stays NaN."""
    ranks = np.full(values.shape, np.nan)
    for found, own, ordered in zip(ranks, values, np.sort(values), strict=True):
        found[:] = ordered.searchsorted(own) + ordered.searchsorted(own, side="right")
    known = ~np.isnan(values)
    count = np.maximum(known.sum(axis=1, keepdims=True), 1)
    return np.where(known, ranks / (2 * count) - 0.5, np.nan)


def _correlations(one: Floats, others: Floats) -> Floats:
    """Of centred values, over the cells that both have. `others` may hold several arrays."""
    products = one * others
    known = ~np.isnan(products)
    xy, xx, yy = (
        np.where(known, part, 0).sum(axis=(-2, -1)) for part in (products, one**2, others**2)
    )
    return np.asarray(xy / np.sqrt(np.maximum(xx * yy, 1e-300)))
