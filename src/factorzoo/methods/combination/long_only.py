"""Signals that are held long only, by either their high or their low portfolio."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from factorzoo.methods.backtest.holding import Universe
from factorzoo.methods.backtest.record import Record
from factorzoo.methods.backtest.schedule import Schedule
from factorzoo.numerics.arrays import Floats


def on_each_end(weights: Floats) -> Floats:
    """From (rows, signals) signed weights to those on the high portfolios, and then on the low."""
    return np.hstack([np.maximum(weights, 0), np.maximum(-weights, 0)])


@dataclass(frozen=True)
class LongOnly(Universe):
    """A positive weight buys a signal's high portfolio, and a negative one buys its low one.

    `returns` and `costs` are those of the high portfolio. Returns are less those of all stocks.

    Attributes:
        low_returns, low_costs: The same for the low portfolio.
        declared: 1 or −1 for a signal whose direction was given, and 0 where each refit picks it.
    """

    low_returns: Floats
    low_costs: Floats
    declared: Floats

    def signs(self, row: int) -> Floats:
        """−1 where the low portfolio was declared, or has earned more than the high one so far."""
        lead = np.nansum(self.returns[: row + 1] - self.low_returns[: row + 1], axis=0)
        return np.where(self.declared != 0, self.declared, np.where(lead < 0, -1.0, 1.0))

    def facing(self, weights: Floats) -> Universe:
        returns = np.where(weights < 0, -self.low_returns, self.returns)
        costs = np.where(weights < 0, self.low_costs, self.costs)
        return Universe(returns, costs, self.known_from, self.either_sign, self.long_only)

    def hold(self, schedule: Schedule, weights: Floats) -> Record:
        return self._each_end.hold(schedule, on_each_end(weights))

    @cached_property
    def _each_end(self) -> Universe:
        returns = np.hstack([self.returns, self.low_returns])
        return replace(Universe.plain(returns), costs=np.hstack([self.costs, self.low_costs]))
