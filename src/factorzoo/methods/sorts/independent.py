"""Independent sorts: stocks keep their portfolio, and are split into groups afterwards."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from factorzoo.methods.sorts.breakpoints import Portfolios
from factorzoo.methods.sorts.ranking import Ranking
from factorzoo.numerics.arrays import Bools, Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class Crossed(Portfolios):
    """Portfolios whose breakpoints came from more stocks than the cell's own.

    A cell may then hold no stock of a leg. No other portfolio takes that leg's place.

    Attributes:
        leg_counts: (cells, 2): the stocks that each cell has of the low and of the high leg.
    """

    leg_counts: Ints

    @cached_property
    def formed(self) -> Bools:
        """By cell: whether any of its stocks were sorted."""
        return np.asarray(self.cuts[:, -1] > self.cuts[:, 0])

    @cached_property
    def legs(self) -> Ints:
        start, stop, (low, high) = self.cuts[:, 0], self.cuts[:, -1], self.leg_counts.T
        spans = np.column_stack([start, start + low, stop - high, stop]).reshape(-1, 2, 2)
        return np.asarray(spans * ((low > 0) & (high > 0))[:, None, None])

    def of_group(self, group: int, count: int) -> Self:
        return replace(super().of_group(group, count), leg_counts=self.leg_counts[group::count])


def crossed(portfolios: Portfolios, cells: Ranking, sleeves: int = 1) -> Crossed:
    """The same stocks in the same portfolios, split into finer `cells`."""
    count = len(cells.bounds) - 1
    cell = np.repeat(np.arange(count), np.diff(cells.bounds))

    def tally(places: Ints, width: int) -> Ints:
        """(cells, width): the stocks at each place, from 0. The place −1 is not counted."""
        slots = cell * (width + 1) + places.take(cells.rows) + 1
        return np.bincount(slots, minlength=count * (width + 1)).reshape(count, -1)[:, 1:]

    counts = tally(portfolios.numbers(), portfolios.counts.shape[1])
    return Crossed(
        cells,
        np.column_stack([cells.bounds[:-1], counts]).cumsum(axis=1),
        np.full(count, portfolios.discrete[portfolios.formed].all()),
        np.ones(cells.counts.shape),
        portfolios.band and crossed(portfolios.band, cells),
        sleeves,
        leg_counts=tally(portfolios.sides() + 1, 3)[:, [0, 2]],
    )
