"""Put each period's stocks in the order of a signal.

Rows are stocks at formation. Those of period t are `bounds[t]:bounds[t + 1]`.
"""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.numerics.jit import bare_kernel

# Unsigned, so that compiled loops need not allow for an index from the end.
Indices: TypeAlias = NDArray[np.uint32]

_KEYS_AT_ONCE = 100_000  # They stay in the processor's cache between the steps.
_LAST = 2**63 - 1
_EXPONENT = 0x7FF << 52


@dataclass(frozen=True, eq=False)
class Ranking:
    """The rows that have a value, from low to high within each cell.

    Attributes:
        values: By row.
        levels: By row: the place of its value among its period's distinct ones, from 1; 0 for none.
        periods: The bounds of each period's rows, ranked or not.
        rows: The ranked rows. Those of cell c are `rows[bounds[c]:bounds[c + 1]]`.
        groups: The cells in a period: cell c is group `c % groups` of period `c // groups`.
    """

    values: Floats
    levels: Indices
    periods: Ints
    rows: Indices
    bounds: Ints
    groups: int = 1

    @property
    def counts(self) -> Ints:
        """(periods, groups): the stocks in each cell."""
        return np.diff(self.bounds).reshape(-1, self.groups)

    def among(self, kept: Bools) -> "Ranking":
        """Only the rows that are kept, in the same order."""
        rows, bounds = np.empty(len(self.rows) + 1, np.uint32), np.zeros_like(self.bounds)
        _filter(self.rows, self.bounds, kept, rows, bounds)
        return replace(self, rows=rows[: bounds[-1]], bounds=bounds)

    def within(self, group: Ints, groups: int) -> "Ranking":
        """Split each period by the rows' groups, from 0. Rows of the group −1 are left out."""
        rows = np.empty_like(self.rows)
        bounds = np.zeros((len(self.bounds) - 1) * groups + 1, np.int64)
        _partition(self.rows, self.bounds, group, np.zeros(groups + 1, np.int64), rows, bounds)
        return replace(self, rows=rows[: bounds[-1]], bounds=bounds, groups=groups)


def ranked(values: Floats, bounds: Ints) -> Ranking:
    """Rank the finite values of each period. Equal ones stay in the order of their rows.

    NumPy sorts integers several times faster than it finds a permutation. So each value becomes
    an integer of the same order, whose last bits give way to its place in the period.
    """
    periods, width = len(bounds) - 1, int(np.diff(bounds).max(initial=1))
    place_mask, step = (1 << width.bit_length()) - 1, _KEYS_AT_ONCE // width + 1
    rows, levels = np.empty(len(values), np.uint32), np.zeros(len(values), np.uint32)
    ends, keys = np.zeros(periods + 1, np.int64), np.empty((step, width), np.int64)

    def rank_block(numbers: Floats, first: int) -> bool:
        edges = bounds[first : first + step + 1]
        block, own_levels = keys[: len(edges) - 1], levels[edges[0] : edges[-1]]
        numbers = read_only(numbers)
        _pack(numbers.view(np.int64), edges, place_mask, block)
        block.sort(axis=1)
        return _unpack(block, numbers, edges, place_mask, rows, own_levels, ends[first:])

    for first in range(0, periods, step):
        numbers = values[bounds[first] : bounds[min(first + step, periods)]]
        if not rank_block(numbers, first):
            # Some values differ only in the bits that gave way. Their ranks differ in the first.
            places = np.unique(numbers, return_inverse=True)[1]
            rank_block(np.where(np.isfinite(numbers), places, np.nan), first)
    return Ranking(read_only(values), levels, bounds, rows[: ends[-1]], ends)


def read_only(values: Floats) -> Floats:
    """Columns of a file are read-only. If all are, a kernel is compiled once and not twice."""
    view = values.view()
    view.flags.writeable = False
    return view


@bare_kernel
def _pack(bits: Ints, edges: Ints, place_mask: int, keys: Ints) -> None:
    for t in range(len(keys)):
        own, packed = bits[edges[t] - edges[0] : edges[t + 1] - edges[0]], keys[t]
        for i in range(len(own)):
            size = own[i] & _LAST
            ordered = -size if own[i] < 0 else size
            packed[i] = (ordered & ~place_mask) | i if size < _EXPONENT else _LAST
        for i in range(len(own), len(packed)):
            packed[i] = _LAST


@bare_kernel
def _unpack(
    keys: Ints,
    values: Floats,
    edges: Ints,
    place_mask: int,
    rows: Indices,
    levels: Indices,
    ends: Ints,
) -> bool:
    """Read the order from sorted keys, and say whether it is the order of the values."""
    in_order = True
    for t in range(len(keys)):
        packed, start, ordered = keys[t], edges[t], rows[ends[t] :]
        own, own_levels = values[start - edges[0] :], levels[start - edges[0] :]
        count, level, last = len(packed), 0, _LAST
        while count and packed[count - 1] == _LAST:
            count -= 1
        for i in range(count):
            key = packed[i]
            place = np.uint64(key & place_mask)
            if key | place_mask == last | place_mask:
                before = own[np.uint64(last & place_mask)]
                in_order &= own[place] >= before
                level -= own[place] == before
            level, last = level + 1, key
            own_levels[place], ordered[i] = level, start + (key & place_mask)
        ends[t + 1] = ends[t] + count
    return in_order


@bare_kernel
def _filter(rows: Indices, bounds: Ints, kept: Bools, out: Indices, out_bounds: Ints) -> None:
    count = np.uint64(0)
    for cell in range(len(bounds) - 1):
        for row in rows[bounds[cell] : bounds[cell + 1]]:
            out[count] = row
            count += np.uint64(kept[row])
        out_bounds[cell + 1] = count


@bare_kernel
def _partition(
    rows: Indices, bounds: Ints, group: Ints, places: Ints, out: Indices, out_bounds: Ints
) -> None:
    groups = len(places) - 1
    for t in range(len(bounds) - 1):
        own = rows[bounds[t] : bounds[t + 1]]
        for row in own:
            places[group[row]] += 1
        for g in range(groups):
            start = out_bounds[t * groups + g]
            out_bounds[t * groups + g + 1], places[g] = start + places[g], start
        for row in own:
            if group[row] >= 0:
                out[places[group[row]]] = row
                places[group[row]] += 1
        for g in range(groups):
            places[g] = 0
