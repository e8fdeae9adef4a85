"""Summaries of lfdrs that merge across threads and machines, and the exact cut-off from them.

A tally is a histogram of lfdrs, counted in trillionths. If it also holds the values themselves, one
pass is enough. Otherwise it names the bin with the cut-off, and the next pass covers just that bin.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import bare_kernel
from factorzoo.stats.efdr import TRILLION, kept_count

BINS = 10_000
MAX_VALUES = 4_000_000


class Window(NamedTuple):
    """BINS bins of width `step`, the first starting at `low`, and none reaching past `top`."""

    low: int
    step: int
    top: int


def whole_window(top: int) -> Window:
    return Window(0, TRILLION // BINS, top)


class Cut(NamedTuple):
    """A selection: the number of lfdrs kept, their sum and the largest (−1 if none)."""

    selected: int
    total: int
    largest: int


@bare_kernel
def _count(lfdrs: Floats, low: int, step: int, top: int, bins: Ints, inside: Ints) -> int:
    found = 0
    for i in range(len(lfdrs)):
        value = int(np.rint(lfdrs[i] * TRILLION))
        if value > top:
            continue
        slot = 0
        if value >= low:
            slot = 1 + (value - low) // step
            inside[found] = value
            found += 1
        bins[0, slot] += 1
        bins[1, slot] += value
        bins[2, slot] = max(bins[2, slot], value)
    return found


@dataclass
class Tally:
    """Count, sum and maximum of each occupied slot. Slot 0 is all that lies below the window.

    Sums are Python integers, which cannot overflow. `values` is None once there are too many.
    """

    window: Window
    slots: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    counts: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    sums: NDArray[Any] = field(default_factory=lambda: np.zeros(0, object))
    maxima: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    values: list[Ints] | None = field(default_factory=list)

    @classmethod
    def of(cls, lfdrs: Floats, window: Window) -> "Tally":
        """Of at most 9 million lfdrs, whose trillionths add up within 64 bits."""
        if not len(lfdrs):  # As in most pieces of a large stage.
            return cls(window)
        bins, inside = np.zeros((3, BINS + 2), np.int64), np.empty(len(lfdrs), np.int64)
        found = _count(lfdrs, *window, bins, inside)
        slots = np.flatnonzero(bins[0])
        counts, sums, maxima = bins[:, slots]
        # A wide window this full in one piece would not hold the whole stage's values anyway.
        crowded = found > MAX_VALUES // 8 and window.top - window.low > TRILLION // 2
        values = None if crowded else [inside[:found].copy()]
        return cls(window, slots, counts, sums.astype(object), maxima, values)

    def merge(self, other: "Tally") -> None:
        if not len(other.slots):
            return
        if not len(self.slots):
            vars(self).update(vars(other))
            return
        if len(self.slots) < BINS + 2:
            self._fill_out()
        self.counts[other.slots] += other.counts
        self.sums[other.slots] += other.sums
        self.maxima[other.slots] = np.maximum(self.maxima[other.slots], other.maxima)
        held = self.counts[1:].sum()
        if self.values is None or other.values is None or held > MAX_VALUES:
            self.values = None
        else:
            self.values += other.values

    def _fill_out(self) -> None:
        """Give every slot a place, so that merging is by position."""
        for name in ("counts", "sums", "maxima"):
            occupied = getattr(self, name)
            setattr(self, name, np.zeros(BINS + 2, occupied.dtype))
            getattr(self, name)[self.slots] = occupied
        self.slots = np.arange(BINS + 2)

    def around(self, rank: int, scale: float) -> Window:
        """The bins near this rank, as many as would keep their values among `scale` times more."""
        reach = 0.4 * MAX_VALUES / scale
        places = np.searchsorted(self.counts.cumsum(), [rank - reach, rank + reach])
        first, last = self.slots.take(places, mode="clip").tolist()
        low, step, top = self.window
        return Window(low + max(first - 1, 0) * step, step, min(low + last * step - 1, top))

    def holds(self, window: Window) -> bool:
        """Whether every value in the window is at hand."""
        covers = self.window.low <= window.low and window.top <= self.window.top
        return covers and self.values is not None

    def cut(self, level: int) -> Cut | Window:
        """The EFDR selection at `level` among these lfdrs, or the window that would settle it."""
        excess = np.cumsum(self.sums - self.counts.astype(object) * level)
        over = np.flatnonzero((excess > 0) & (self.slots > 0))
        whole = int(over[0]) if over.size else len(self.slots)
        kept = Cut(
            int(self.counts[:whole].sum()),
            int(self.sums[:whole].sum()),
            int(self.maxima[:whole][self.counts[:whole] > 0].max(initial=-1)),
        )
        if not over.size or self.window.step == 1:
            return kept
        step, slack = self.window.step, level * kept.selected - kept.total
        low = self.window.low + (int(self.slots[whole]) - 1) * step
        if low - level > slack:
            return kept
        if self.values is None:
            return Window(low, step // BINS, min(low + step - 1, self.window.top))
        in_bin = np.sort(np.concatenate([v[(v >= low) & (v < low + step)] for v in self.values]))
        more = in_bin[: kept_count(in_bin, level, slack)]
        largest = int(more.max(initial=kept.largest))
        return Cut(kept.selected + len(more), kept.total + int(more.sum()), largest)
