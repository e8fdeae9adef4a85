"""The statistics by which columns are judged, taken in one pass over blocks that fit the cache."""

from dataclasses import dataclass

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats

_CELLS_AT_ONCE = 60_000
# A cell this many times its column's usual size, or this fraction of it, may be in other units.
OFF_SCALE = 25


@dataclass(frozen=True, eq=False)
class Profile:
    """A number for each column, in the file's units.

    From `median` on, they ignore zeros and a repeated extreme, which may be padding or a code.

    Attributes:
        count: How many cells hold a number.
        low: The least, and `high` the greatest.
        zeros: How many are exactly 0.
        median: The middle one.
        spread: A standard deviation that single huge returns do not move: the distance between
            the quartiles, over 1.349.
        wide_spread: The same from the outer octiles, over 2.3.
        persistence: 1 − mean(change²) / (2 × variance): about 0 for returns, and 1 for levels.
        step: The root mean square of the changes from one row to the next.
        repeats: How many cells equal the one before.
        tiny: How many are `OFF_SCALE` times smaller than is usual.
    """

    count: Floats
    low: Floats
    high: Floats
    zeros: Floats
    median: Floats
    spread: Floats
    wide_spread: Floats
    persistence: Floats
    step: Floats
    repeats: Floats
    tiny: Floats

    @classmethod
    def of(cls, values: Floats) -> "Profile":
        """The profile of a (rows, columns) array, with NaN where missing."""
        width = _CELLS_AT_ONCE // len(values) + 1
        blocks = (values.T[at : at + width] for at in range(0, values.shape[1], width))
        with np.errstate(all="ignore"):
            return cls(*np.hstack([_statistics(block) for block in blocks], dtype=np.float64))

    @property
    def usual_size(self) -> Floats:
        """About the median of the absolute values."""
        return np.asarray(np.fmax(np.abs(self.median), 0.6745 * self.spread))

    @property
    def largest(self) -> Floats:
        return np.asarray(np.fmax(-self.low, self.high))


def without_ties(rows: Floats) -> Floats:
    """Series in rows, with NaN for zeros, and for a least or greatest value that is repeated."""
    tied: Bools = rows == 0
    for extreme in (np.fmin, np.fmax):
        at = rows == extreme.reduce(rows, axis=1, keepdims=True)
        tied |= at & (at.sum(axis=1, keepdims=True) > 1)
    return np.where(tied, np.nan, rows)


def _counts(flags: Bools) -> Floats:
    return np.asarray(flags.view(np.uint8).sum(axis=1, dtype=np.uint32))


def _statistics(block: Floats) -> Floats:
    x = np.array(block, np.float32, order="C")
    ordered, each = np.sort(x, axis=1), np.arange(len(x))
    count, zeros = _counts(x == x).astype(np.int64), _counts(x == 0)
    low, high = ordered[:, 0].copy(), ordered[each, count - 1]
    repeats = _counts(x[:, 1:] == x[:, :-1])
    next_low, next_high = ordered[each, 1 % x.shape[1]], ordered[each, np.maximum(count - 2, 0)]
    tied, kept = (zeros > 0) | ((count > 1) & ((low == next_low) | (high == next_high))), count
    if tied.any():
        x[tied] = without_ties(x[tied])
        ordered[tied] = np.sort(x[tied], axis=1)
        kept = _counts(x == x).astype(np.int64)
    places = np.rint(np.array([[1], [2], [4], [6], [7]]) / 8 * (kept - 1)).astype(np.int64)
    first, lower, median, upper, last = ordered[each, places]
    wide_spread = (last - first) / 2.3
    tiny = _counts(np.abs(x) < (0.6745 / OFF_SCALE * wide_spread)[:, None])

    x -= median[:, None]
    changes = x[:, 1:] - x[:, :-1]
    absent = np.isnan(changes)
    np.putmask(changes, absent, 0)
    np.putmask(x, np.isnan(x), 0)
    variance = np.vecdot(x, x) / kept - (x.sum(axis=1) / kept) ** 2
    squared_step = np.vecdot(changes, changes) / _counts(~absent)
    persistence = 1 - squared_step / (2 * variance)
    shape = median, (upper - lower) / 1.349, wide_spread, persistence, np.sqrt(squared_step)
    return np.array([count, low, high, zeros, *shape, repeats, tiny], np.float64)
