"""Cut ranked stocks into portfolios."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from factorzoo.methods.sorts.ranking import Indices, Ranking, read_only
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.numerics.jit import bare_kernel, inlined

# In place of a weight for each row.
EQUAL = np.empty(0)
_NAMED = {"deciles": (1,) * 10, "quintiles": (1,) * 5, "30/30": (3, 4, 3), "2x3": (3, 4, 3)}


def parts_of(portfolio: str | int) -> tuple[int, ...]:
    """The portfolios' relative sizes. Whole numbers keep a value on a breakpoint exactly on it."""
    return _NAMED[portfolio] if isinstance(portfolio, str) else (1,) * portfolio


@dataclass(frozen=True, eq=False)
class Portfolios:
    """Portfolio p of cell c holds `ranking.rows[cuts[c, p]:cuts[c, p + 1]]`.

    Attributes:
        discrete: By cell: whether each value has a portfolio of its own, the lowest the first.
        shares: (periods, groups): the relative weight of each cell of a period.
        band: The wider tails in which a buy/hold band keeps a stock, if there is a band.
        sleeves: A period's cells fall into so many equal runs, such as the small and the big stocks
            of a 2x3 sort. Each is held on its own, and a portfolio earns their mean.
    """

    ranking: Ranking
    cuts: Ints
    discrete: Bools
    shares: Floats
    band: "Portfolios | None" = None
    sleeves: int = 1

    @property
    def groups(self) -> int:
        """The cells in a period."""
        return int(self.shares.shape[1])

    @property
    def counts(self) -> Ints:
        """(cells, portfolios): the stocks in each."""
        return np.diff(self.cuts, axis=1)

    @cached_property
    def formed(self) -> Bools:
        """By cell: whether it has two legs."""
        return np.asarray(np.count_nonzero(self.counts, axis=1) > 1)

    @property
    def sorted_periods(self) -> Bools:
        return np.asarray((self.formed.reshape(self.shares.shape) & (self.shares > 0)).any(axis=1))

    @cached_property
    def legs(self) -> Ints:
        """(cells, 2, 2): the start and stop of the lowest and the highest portfolio with stocks."""
        filled, cells = self.counts > 0, np.arange(len(self.cuts))[:, None, None]
        outermost = [filled.argmax(axis=1), filled.shape[1] - 1 - filled[:, ::-1].argmax(axis=1)]
        spans = self.cuts[cells, np.column_stack(outermost)[:, :, None] + [0, 1]]
        return np.asarray(spans * self.formed[:, None, None])

    def of_group(self, group: int, count: int) -> Self:
        """Only one of the `count` groups that the stocks were last split into."""
        cells, band = slice(group, None, count), self.band and self.band.of_group(group, count)
        cuts, shares = self.cuts[cells].copy(), self.shares[:, cells]
        return replace(self, cuts=cuts, discrete=self.discrete[cells], shares=shares, band=band)

    def by_value(self) -> tuple["Portfolios", Floats]:
        """A discrete signal's portfolios with a fixed place for each value, and those values.

        A value then keeps its place when a lower one is absent. Other signals' values are NaN.
        """
        filled, ranking = (self.counts > 0) & self.formed[:, None], self.ranking
        cell, values = np.nonzero(filled)[0], np.full(filled.shape[1], np.nan)
        lowest = ranking.values[ranking.rows[self.cuts[:, :-1][filled]]]
        counts = np.where(filled, self.counts, 0)
        if self.discrete[cell].all() and len(distinct := np.unique(lowest)) <= len(values):
            values[: len(distinct)], counts[:] = distinct, 0
            counts[cell, np.searchsorted(distinct, lowest)] = self.counts[filled]
        return replace(self, cuts=np.hstack([self.cuts[:, :1], counts]).cumsum(axis=1)), values

    def numbers(self) -> Ints:
        """By row: its portfolio, from 0, or −1 if it is in none."""
        numbers = np.full(len(self.ranking.values), -1)
        _mark(self.ranking.rows, self.cuts, numbers)
        return numbers

    def sides(self) -> Ints:
        """By row: 1 in the high leg, −1 in the low one, else 0."""
        thirds = np.full(len(self.ranking.values), 1)
        _mark(self.ranking.rows, self.legs.reshape(-1, 4), thirds)
        thirds -= 1
        return thirds

    def means(self, values: Floats, weights: Floats) -> Floats:
        """(3, cells, portfolios): the weighted mean of the known values, their count and weight."""
        found = np.empty((3, *self.counts.shape))
        periods = self.ranking.periods
        own = np.empty(np.diff(periods).max())
        _means(self.ranking.rows, periods, self.cuts, read_only(values), weights, own, found)
        return found


def cut(
    ranking: Ranking, parts: tuple[int, ...], min_stocks: int, setters: Ranking | None = None
) -> Portfolios:
    """Cut each cell at the linearly interpolated quantiles of the breakpoint stocks.

    A value on a breakpoint goes to the lower portfolio, unless that would leave a single one. A
    cell with no more distinct values than portfolios gets a portfolio per value.

    Args:
        ranking: The stocks to sort.
        parts: The portfolios' relative sizes.
        min_stocks: A cell with fewer is not sorted.
        setters: The stocks that set the breakpoints, if not all do. A cell needs one a portfolio.
    """
    enough = np.diff(ranking.bounds) >= min_stocks
    cuts = np.repeat(ranking.bounds[:-1, None], len(parts) + 1, axis=1)
    discrete, fewest = np.zeros(len(cuts), bool), len(parts) if setters else 1
    setters = setters or ranking
    _cut(
        ranking.values, ranking.rows, ranking.bounds, setters.rows, setters.bounds,
        np.cumsum(parts), enough, fewest, cuts, discrete,
    )  # fmt: skip
    return Portfolios(ranking, cuts, discrete, np.ones(ranking.counts.shape))


def quantiles(ranking: Ranking, share: float) -> Floats:
    """Each cell's linearly interpolated quantile, or NaN if it is empty."""
    counts, found = np.diff(ranking.bounds), np.full(len(ranking.bounds) - 1, np.nan)
    starts, place = ranking.bounds[:-1][counts > 0], share * (counts[counts > 0] - 1)
    low, high = (
        ranking.values[ranking.rows[starts + step(place).astype(np.int64)]]
        for step in (np.floor, np.ceil)
    )
    found[counts > 0] = low + place % 1 * (high - low)
    return found


@inlined
def _first_above(values: Floats, rows: Indices, start: int, stop: int, limit: float) -> int:
    middle = start  # Without ties the answer is here, so look here first.
    while start < stop:
        if values[rows[middle]] > limit:
            stop = middle
        else:
            start = middle + 1
        middle = (start + stop) // 2
    return start


@bare_kernel
def _cut(
    values: Floats,
    rows: Indices,
    bounds: Ints,
    setter_rows: Indices,
    setter_bounds: Ints,
    totals: Ints,
    enough: Bools,
    fewest_setters: int,
    cuts: Ints,
    discrete: Bools,
) -> None:
    portfolios = len(totals)
    for cell in range(len(cuts)):
        if not enough[cell]:
            continue
        start, stop = bounds[cell], bounds[cell + 1]
        for p in range(portfolios):
            at = cuts[cell, p]
            value = values[rows[min(at, stop - 1)]]
            cuts[cell, p + 1] = _first_above(values, rows, min(at + 1, stop), stop, value)
        discrete[cell] = cuts[cell, portfolios] == stop
        if discrete[cell]:
            continue
        setters = setter_bounds[cell + 1] - setter_bounds[cell]
        for p in range(portfolios):
            if setters < fewest_setters:
                cuts[cell, p + 1] = start
            elif p == portfolios - 1:
                cuts[cell, p + 1] = stop
            else:
                place = (setters - 1) * totals[p]
                at, rest = setter_bounds[cell] + place // totals[-1], place % totals[-1]
                limit = values[setter_rows[at]]
                if rest:
                    above = values[setter_rows[at + 1]]
                    between = limit + (above - limit) * (rest / totals[-1])
                    limit = between if between < above else limit  # Rounding must not reach it.
                least = start + at - setter_bounds[cell] + 1
                cuts[cell, p + 1] = _first_above(values, rows, least, stop, limit)
        if cuts[cell, 1] == stop:  # Every breakpoint is the highest value, so that goes up.
            tied = stop - 1
            while values[rows[tied - 1]] == values[rows[tied]]:
                tied -= 1
            for p in range(1, portfolios):
                cuts[cell, p] = tied


@bare_kernel
def _mark(rows: Indices, cuts: Ints, numbers: Ints) -> None:
    for cell in range(len(cuts)):
        for p in range(cuts.shape[1] - 1):
            for row in rows[cuts[cell, p] : cuts[cell, p + 1]]:
                numbers[row] = p


@bare_kernel
def _means(
    rows: Indices,
    periods: Ints,
    cuts: Ints,
    values: Floats,
    weights: Floats,
    own: Floats,
    found: Floats,
) -> None:
    groups = len(cuts) // (len(periods) - 1)
    for cell in range(len(cuts)):
        start, stop = np.uint64(periods[cell // groups]), np.uint64(periods[cell // groups + 1])
        if cell % groups == 0:  # Memory is far quicker read in order than in the signal's.
            for i in range(start, stop):
                own[i - start] = values[i]
        for p in range(cuts.shape[1] - 1):
            total, mass, count = 0.0, 0.0, 0
            for i in range(np.uint64(cuts[cell, p]), np.uint64(cuts[cell, p + 1])):
                value = own[rows[i] - start]
                if value == value:
                    weight = weights[rows[i]] if len(weights) else 1.0
                    total += weight * value
                    mass += weight
                    count += 1
            found[0, cell, p], found[1, cell, p], found[2, cell, p] = total / mass, count, mass
