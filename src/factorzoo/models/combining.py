"""The combination through time: each date's weights, what they earned, and who contributed."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from factorzoo.models.combination import Book
from factorzoo.models.holding import held_returns
from factorzoo.numerics.arrays import Floats, Ints


class Sizing(NamedTuple):
    """The volatility to aim at, in % a month, and the largest weight on one series."""

    target: float
    cap: float | None


@dataclass(frozen=True)
class Holdings:
    """One strategy's (dates, series) weights, and its months: NaN until the first date has passed.

    Attributes:
        exposure: The sum of the weights held in each month.
        missing: How many returns of held series were missing, and counted as 0.
    """

    weights: Floats
    gross: Floats
    net: Floats
    exposure: Floats
    missing: int


@dataclass(frozen=True)
class Universe:
    """A zoo as a portfolio manager meets it.

    Attributes:
        returns: (months, series), with gaps.
        costs: (months, series): each month's trading cost, or NaN where it is not known.
        known_from: The row from which each series may be held, or NaN for never.
    """

    returns: Floats
    costs: Floats
    known_from: Floats

    def book(self, row: int) -> Book:
        """What the rule sees at the end of one row. No later row plays a part."""
        return Book.of(self.returns[: row + 1], self.known_from <= row, self.expected_costs[row])

    def spread(self, book: Book, values: Floats, elsewhere: float = 0.0) -> Floats:
        """From the series of a book to all of them."""
        full = np.full(self.returns.shape[1], elsewhere)
        full[book.columns] = values
        return full

    def hold(self, dates: Ints, weights: Floats) -> Holdings:
        """A held series with no return earns 0, and a month with no cost pays the mean so far."""
        returns, paid, gaps = self._filled
        gross = held_returns(returns, dates, weights)
        net = gross - held_returns(paid, dates, weights)
        exposure = held_returns(np.ones_like(returns), dates, weights)
        missing = np.nansum(held_returns(gaps, dates, np.sign(weights)))
        return Holdings(weights, gross, net, exposure, int(missing))

    @cached_property
    def expected_costs(self) -> Floats:
        """(months, series): the mean of the costs so far, or 0 with none."""
        months = np.maximum(np.isfinite(self.costs).cumsum(axis=0), 1)
        return np.asarray(np.nancumsum(self.costs, axis=0) / months)

    @cached_property
    def _filled(self) -> tuple[Floats, Floats, Floats]:
        paid = np.where(np.isnan(self.costs), self.expected_costs, self.costs)
        return np.nan_to_num(self.returns), paid, np.isnan(self.returns) * 1.0


@dataclass(frozen=True)
class Walk:
    """The rule and equal weights, from the first date at which a series qualified.

    Attributes:
        dates: The rows at which the weights were set.
        books: What the rule saw at each.
    """

    universe: Universe
    sizing: Sizing
    dates: Ints
    books: list[Book]

    @cached_property
    def combined(self) -> Holdings:
        return self._hold([book.weights(*self.sizing) for book in self.books])

    @cached_property
    def equal(self) -> Holdings:
        """1/N on the series that qualified."""
        sizes = [len(book.columns) for book in self.books]
        return self._hold([np.ones(size) / max(size, 1) for size in sizes])

    def without(self, column: int) -> Holdings:
        """The rule, had one series never existed."""
        return self._hold([book.without(column).weights(*self.sizing) for book in self.books])

    def _hold(self, weights: list[Floats]) -> Holdings:
        spread = list(map(self.universe.spread, self.books, weights))
        width = self.universe.returns.shape[1]
        return self.universe.hold(self.dates, np.reshape(spread, (len(spread), width)))


def walk(universe: Universe, dates: Ints, sizing: Sizing) -> Walk:
    books = [universe.book(row) for row in dates]
    first = next((i for i, book in enumerate(books) if book.columns.size), len(books))
    return Walk(universe, sizing, dates[first:], books[first:])
