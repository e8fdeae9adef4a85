"""Signals that are held long only, by either their high or their low portfolio."""

from dataclasses import dataclass

import numpy as np

from factorzoo.methods.backtest.holding import Universe
from factorzoo.numerics.arrays import Floats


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
