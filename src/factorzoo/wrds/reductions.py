"""Summaries of a stock's days in one month that can be built up a batch of days at a time.

Each keeps a row of numbers for every stock-month of the grid, so the days may come in any order
and are never held all at once.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NamedTuple, cast

import numpy as np
import polars as pl

from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import bare_kernel
from factorzoo.wrds.formulas import LeastSquares

MIN_DAYS = 15
# Until 1952, stocks traded on Saturdays too.
_MOST_TRADING_DAYS = 27

Terms = tuple[Floats, ...]


class Places(NamedTuple):
    """Each stock-day's row of the grid, which is negative to skip it, and its day of the calendar.

    `turns` has each calendar day's place among the trading days of its month, or −1.
    """

    rows: Ints
    days: Ints
    turns: Ints


@dataclass(frozen=True, eq=False)
class Reduction(ABC):
    """A summary of `terms`, which are expressions in the daily file's fields."""

    name: str
    terms: tuple[pl.Expr, ...]

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """The names of the numbers kept for each stock-month. All start at zero."""

    def new_state(self, rows: int) -> Floats:
        return np.zeros((rows, len(self.columns)))

    @abstractmethod
    def add(self, state: Floats, places: Places, values: Terms) -> None:
        """Take in stock-days, given the values of the terms, with NaN for those missing."""


class ProductSums(Reduction):
    """Sums of products of a constant and the terms, over the days that have every term."""

    @property
    def columns(self) -> list[str]:
        pairs = combinations_with_replacement(range(len(self.terms) + 1), 2)
        return [self._column(i, j) for i, j in pairs]

    @property
    def fit(self) -> LeastSquares:
        """The month's regression of the last term on the others."""
        return LeastSquares(lambda i, j: pl.col(self._column(i, j)), len(self.terms) - 1, MIN_DAYS)

    def add(self, state: Floats, places: Places, values: Terms) -> None:
        _add_products(state, places.rows, values)

    def _column(self, i: int, j: int) -> str:
        return f"{self.name}:{i}{j}"


class Peak(Reduction):
    """The highest and the last value of one positive term."""

    @property
    def columns(self) -> list[str]:
        return [f"{self.name}:{part}" for part in ("highest", "last", "day")]

    @property
    def highest(self) -> pl.Expr:
        """The month's highest value."""
        return pl.col(self.columns[0]).replace(0.0, None)

    @property
    def last(self) -> pl.Expr:
        """The value on the month's last day that has one."""
        return pl.col(self.columns[1]).replace(0.0, None)

    def add(self, state: Floats, places: Places, values: Terms) -> None:
        _add_peaks(state, places.rows, places.days, *values)


class NextDayProducts(Reduction):
    """The number and the sum of products of one term with another on the month's next day."""

    @property
    def columns(self) -> list[str]:
        return [f"{self.name}:pairs", f"{self.name}:sum"]

    def new_state(self, rows: int) -> Floats:
        """Days arrive in any order, so a day's value is stored until its neighbour is read."""
        state = np.full((rows, len(self.columns) + _MOST_TRADING_DAYS), np.nan, dtype=np.float32)
        state[:, : len(self.columns)] = 0
        return cast(Floats, state)

    def add(self, state: Floats, places: Places, values: Terms) -> None:
        for days_back, term in enumerate(values):
            _add_pairs(state, places.rows, places.days, places.turns, term, days_back)


@bare_kernel
def _add_products(state: Floats, rows: Ints, values: Terms) -> None:
    terms = len(values)
    for n in range(len(rows)):
        check = 0.0
        for i in range(terms):
            check += values[i][n]
        if rows[n] < 0 or not np.isfinite(check):
            continue
        sums = state[np.uint64(rows[n])]
        sums[0] += 1.0
        at = terms + 1
        for i in range(terms):
            value = values[i][n]
            sums[i + 1] += value
            for j in range(i, terms):
                sums[at] += value * values[j][n]
                at += 1


@bare_kernel
def _add_pairs(
    state: Floats, rows: Ints, days: Ints, turns: Ints, values: Floats, days_back: int
) -> None:
    for n in range(len(rows)):
        row, pair, value = rows[n], turns[days[n]] - days_back, np.float32(values[n])
        if row >= 0 and 0 <= pair < _MOST_TRADING_DAYS and np.isfinite(value):
            waiting = state[row, 2 + pair]
            if np.isnan(waiting):
                state[row, 2 + pair] = value
            else:
                state[row, 0] += 1
                state[row, 1] += waiting * value


@bare_kernel
def _add_peaks(state: Floats, rows: Ints, days: Ints, values: Floats) -> None:
    for n in range(len(rows)):
        row, value = rows[n], values[n]
        if row >= 0 and np.isfinite(value):
            state[row, 0] = max(state[row, 0], value)
            if days[n] > state[row, 2]:
                state[row, 1] = value
                state[row, 2] = days[n]
