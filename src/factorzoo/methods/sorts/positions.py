"""Each stock's weight, or its change, period by period."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from factorzoo.methods.sorts.ranking import Indices
from factorzoo.methods.sorts.seats import Seats
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.numerics.jit import summing_kernel

_NO_RATES = np.empty((0, 0))


@dataclass(frozen=True, eq=False)
class Positions:
    """Period t has `stocks[bounds[t]:bounds[t + 1]]`, each once. Shorts and sales are negative."""

    stocks: Indices
    weights: Floats
    bounds: Ints

    @property
    def periods(self) -> Ints:
        """The period of each weight."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    @property
    def last_period(self) -> int:
        """The last period that has any weights, or the first if none has."""
        return int(np.flatnonzero(np.diff(self.bounds)).max(initial=0))

    def only(self, period: int) -> "Positions":
        start, stop = self.bounds[period : period + 2]
        bounds = self.bounds.clip(start, stop) - start
        return Positions(self.stocks[start:stop].copy(), self.weights[start:stop].copy(), bounds)

    def without(self, stopped: Bools) -> "Positions":
        """With these stocks out of the last period. The rest of each leg grows to keep its sum."""
        start = self.bounds[self.last_period]
        stocks, weights = self.stocks[start:], self.weights[start:]
        kept, leg = ~stopped[stocks], (weights > 0).astype(np.int64)
        if kept.all():
            return self
        whole, rest = np.bincount(leg, weights), np.bincount(leg, weights * kept)
        grown = weights[kept] * whole[leg[kept]] / rest[leg[kept]]
        return Positions(
            np.concatenate([self.stocks[:start], stocks[kept]]),
            np.concatenate([self.weights[:start], grown]),
            np.minimum(self.bounds, start + len(grown)),
        )

    def scaled(self, amounts: Floats) -> "Positions":
        """Each period's weights times its amount."""
        return replace(self, weights=self.weights * np.repeat(amounts, np.diff(self.bounds)))

    def charged(self, rates: Floats | float, seats: Seats) -> tuple[Floats, Floats]:
        """By period: Σ |weight|, and Σ |weight| × rate. `rates` are (periods, seats), or one."""
        sums, by_stock = np.zeros((2, len(self.bounds) - 1)), isinstance(rates, np.ndarray)
        table = rates if isinstance(rates, np.ndarray) else _NO_RATES
        column, gone = seats.column.copy(), seats.gone(sums.shape[1])
        _charge(self.stocks, self.weights, self.bounds, table, column, seats.leavers, gone, sums)
        return sums[0], sums[1] if by_stock else rates * sums[0]


def netted(parts: Sequence[Positions], stocks: int) -> Positions:
    """The sum of several positions, in which a stock's long and short weights cancel."""
    from scipy.sparse import csr_array  # Slow to import.

    shape = len(parts[0].bounds) - 1, stocks
    total = csr_array(shape)
    for part in parts:
        total += csr_array((part.weights, part.stocks, part.bounds), shape)
    return Positions(total.indices.astype(np.uint32), total.data, total.indptr.astype(np.int64))


@summing_kernel
def _charge(
    stocks: Indices,
    weights: Floats,
    bounds: Ints,
    rates: Floats,
    column: Indices,
    leavers: Ints,
    gone: Ints,
    sums: Floats,
) -> None:
    for t in range(len(bounds) - 1):
        for stock in leavers[gone[t] : gone[t + 1]]:
            column[stock] = rates.shape[1] - 1
        held, sizes = stocks[bounds[t] : bounds[t + 1]], weights[bounds[t] :]
        total = paid = 0.0
        for i in range(len(held)):
            total += abs(sizes[i])
        if len(rates):
            of_period = rates[t]
            for i in range(len(held)):
                paid += abs(sizes[i]) * of_period[column[held[i]]]
        sums[0, t], sums[1, t] = total, paid
