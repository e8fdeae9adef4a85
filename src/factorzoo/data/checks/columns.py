"""An input's series as the checks see them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from factorzoo.data.checks.profile import Profile
from factorzoo.numerics.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class SeriesColumns:
    """`values` are (rows, series), in the file's units. `row_name` gives a row's date."""

    values: Floats
    names: Sequence[str]
    row_name: Callable[[int], str]
    periods_per_year: int = 12

    @cached_property
    def profile(self) -> Profile:
        return Profile.of(self.values)

    @property
    def per_month(self) -> float:
        return self.periods_per_year / 12

    @property
    def monthly_spread(self) -> Floats:
        """Each spread, scaled to a month. A month moves about √21 times as far as a day."""
        return np.asarray(self.profile.spread * np.sqrt(self.per_month))

    def span(self, start: int, stop: int) -> str:
        """The dates of the rows from `start` up to `stop`."""
        first, last = self.row_name(int(start)), self.row_name(int(stop) - 1)
        return f"in {first}" if first == last else f"from {first} to {last}"


def typical_size(cells: Floats) -> float:
    """The median size of the numbers that are not 0: what messages call a typical return."""
    sizes = np.abs(cells[np.isfinite(cells) & (cells != 0)])
    return float(np.median(sizes)) if sizes.size else np.nan


def runs(flags: Bools) -> tuple[Ints, Ints]:
    """Where each run of true values starts and stops."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return edges[::2], edges[1::2]
