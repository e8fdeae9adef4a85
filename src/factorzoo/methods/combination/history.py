"""The combination through time: each date's weights, what they earned, and who contributed."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from factorzoo.methods.backtest.holding import held_returns
from factorzoo.methods.combination.rule import Book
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
    """The rule and equal weights, set at the rows `dates`, once any series has qualified."""

    universe: Universe
    sizing: Sizing
    dates: Ints
    combined: Holdings
    equal: Holdings

    @classmethod
    def of(cls, universe: Universe, dates: Ints, sizing: Sizing) -> "Walk":
        combined, equal = np.zeros((2, len(dates), universe.returns.shape[1]))
        for i, book in enumerate(map(universe.book, dates)):
            combined[i, book.columns] = book.weights(*sizing)
            equal[i, book.columns] = 1 / max(len(book.columns), 1)
        begun = np.logical_or.accumulate(equal.any(axis=1))
        held = (universe.hold(dates[begun], weights[begun]) for weights in (combined, equal))
        return cls(universe, sizing, dates[begun], *held)

    def without(self, columns: Ints) -> list[Holdings]:
        """For each of these series, the rule had it never existed."""
        weights = np.zeros((len(columns), *self.combined.weights.shape))
        for i, book in enumerate(map(self.universe.book, self.dates)):
            for own, column in zip(weights, columns, strict=True):
                own[i, book.columns] = book.without(column).weights(*self.sizing)
        return [self.universe.hold(self.dates, own) for own in weights]
