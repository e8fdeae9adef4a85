"""When a backtest refits its weights."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from factorzoo.numerics.arrays import Bools, Ints


@dataclass(frozen=True)
class Schedule:
    """The dates of the refits, as rows of the returns.

    Attributes:
        refits: The rows at whose end the weights are set. They are held until the next refit.
        first_held: The first row that may be in the record.
    """

    refits: Ints
    first_held: int = 0

    @classmethod
    def each_december(cls, months: Ints, first_held: int = 0) -> Self:
        """Every December among these month numbers whose weights could reach the record."""
        decembers = np.flatnonzero(months % 12 == 11)
        return cls(decembers[decembers >= first_held - 12], max(first_held, 0))

    def after(self, min_months: int) -> Self:
        """Only the refits that have so many months to learn from."""
        return replace(self, refits=self.refits[self.refits + 1 >= min_months])

    def from_first(self, ready: Bools) -> Self:
        """Only the refits from the first one that is `ready` on."""
        return replace(self, refits=self.refits[np.logical_or.accumulate(ready)])

    def holding_periods(self, rows: int) -> list[slice]:
        """For each refit, the rows of the record in which its weights are held."""
        starts = np.maximum(self.refits + 1, self.first_held).tolist()
        return [slice(*ends) for ends in zip(starts, [*starts[1:], rows], strict=False)]
