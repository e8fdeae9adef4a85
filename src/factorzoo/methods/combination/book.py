"""Signals held together as one book of stocks, in which their trades cancel."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from factorzoo.data.calendar import Months
from factorzoo.data.series.returns import Returns
from factorzoo.methods.backtest.record import LEVEL, Record
from factorzoo.methods.combination.long_only import on_each_end
from factorzoo.methods.sorts.inference import Inference
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.strategy import Strategy, book_of, record_of
from factorzoo.numerics.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class LowEnds:
    """Each signal's low portfolio, which a long-only book may hold in place of its high one.

    Attributes:
        returns: By month, less those of all stocks, and with their costs.
        declared: 1 or −1 for a signal whose direction was given, and 0 for any other. Only the
            declared portfolio is traded, and it stands in for the other too.
    """

    strategies: Sequence[Strategy]
    returns: Returns
    declared: Floats


@dataclass(frozen=True, eq=False)
class Book:
    """Some signals' strategies on one panel, each with all its positions.

    A weight on a signal is signed here: a negative one buys the low values and sells the high.
    Under long only, it buys the signal's portfolio in `low_ends` and sells nothing.
    """

    market: Market
    strategies: Sequence[Strategy]
    low_ends: LowEnds | None = None

    def _held(self, weights: Floats) -> tuple[list[Strategy], Floats]:
        """The strategies that (periods, signals) weights ever hold, and the amounts of those."""
        strategies = list(self.strategies)
        if self.low_ends:
            strategies += self.low_ends.strategies
            weights = on_each_end(weights)
        used = np.flatnonzero(weights.any(axis=0)).tolist()
        return [strategies[at] for at in used], weights[:, used]

    @cached_property
    def months(self) -> Ints:
        """The month that each period counts in, the one to come included."""
        calendar = self._months(np.zeros(self.market.formation.periods))
        return np.asarray(calendar.first + calendar.rows)

    def _months(self, returns: Floats) -> Months:
        formation = self.market.formation
        return Months.of(formation.frequency, formation.days[: len(returns)], returns[:, None])

    def netted(
        self, unnetted: Record, first_month: int, refits: Ints, weights: Floats
    ) -> tuple[Record, float]:
        """The record of (refits, signals) weights if only the net trades pay, and its capacity.

        Args:
            unnetted: The record in which each signal pays for its own trades. It stands in for any
                month that the book has no figure for, such as the cost of the first.
            first_month: The month of that record's first row.
            refits: The rows of the refits.
            weights: Those that each refit set.
        """
        rows, held = self.months - first_month, unnetted.rows
        if not held.size or not weights.any():
            return unnetted, np.nan
        refit = refits.searchsorted(rows) - 1
        amounts = np.where(((refit >= 0) & (rows <= held[-1]))[:, None], weights[refit], 0.0)
        by_period = record_of(self.market, book_of(self.market, *self._held(amounts)))

        calendar = self._months(by_period.gross)
        places = held + first_month - calendar.first
        earned = 100 * calendar.compounded(by_period.gross[:, None])[places, 0]
        paid = 100 * calendar.summed(by_period.cost[:, None])[places, 0]
        gross, net = unnetted.gross.copy(), unnetted.net.copy()
        gross[held] = np.where(np.isnan(earned), gross[held], earned)
        net[held] = gross[held] - np.where(np.isnan(paid), (unnetted.gross - net)[held], paid)

        in_record = np.isin(rows[: len(by_period.long)], held)
        parts = ("long", "spread", "unit_impact", "borrow")
        shown: dict[str, Any] = {
            part: np.where(in_record, getattr(by_period, part), np.nan) for part in parts
        }
        inference = Inference(None, LEVEL, self.market.formation.periods_per_year)
        capacity = inference.summary([replace(by_period, **shown)])["capacity"][0]
        return replace(unnetted, gross=gross, net=net), float(capacity)

    def period_after(self, month: int | None) -> int:
        """The first period after this month, or else the last one in which any signal trades."""
        last = max(own.positions.last_period for own in self.strategies)
        return last if month is None else min(int(self.months.searchsorted(month, "right")), last)

    def positions(self, period: int, weights: Floats, stopped: Bools) -> tuple[Floats, Bools]:
        """The weight of every stock in one period, and the `stopped` ones that signals held.

        Those that have also left the panel get no weight.
        """
        total, were_held = np.zeros(len(stopped)), np.zeros(len(stopped), bool)
        departed = stopped & self.market.absent(period)
        strategies, (amounts,) = self._held(weights[None])
        for strategy, amount in zip(strategies, amounts, strict=True):
            own = strategy.positions.only(period)
            were_held[own.stocks] = stopped[own.stocks]
            own = own.without(departed)
            total[own.stocks] += amount * own.weights
        return total, were_held

    def growth(self, first: int, stop: int) -> Floats:
        """What 1 in each stock became over these periods. A missing return counts as 0."""
        growth = np.ones(self.market.formation.stocks)
        for period in range(first, stop):
            growth *= 1 + np.nan_to_num(self.market.returns_in(period))
        return growth
