"""A panel's returns: checked once, in decimals, and found by stock and period."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from factorzoo.data import units
from factorzoo.data.panels.keys import Keys, gather
from factorzoo.errors import require
from factorzoo.numerics.arrays import Bools, Floats, Ints

# A gain of 1,000%. CRSP has a few dozen in a century of months; in other data most are errors.
EXTREME_RETURN = 10.0

_CRSP_LETTERS = tuple(f"{dot}{letter}" for letter in "ABCDE" for dot in ("", "."))


@dataclass(frozen=True, eq=False)
class StockReturns:
    """`values` has a return for each row of `keys`, earned `ahead` periods after that row's."""

    keys: Keys
    values: Floats
    ahead: int

    @classmethod
    def read(cls, keys: Keys, name: str, ahead: int) -> Self:
        source = keys.columns.table.source
        unit = source.units or "decimal"
        values = np.array(keys.read(name, _CRSP_LETTERS).to_numpy(), dtype=np.float64)
        values[np.isinf(values) | (keys.stock < 0)] = np.nan
        if unit == "decimal":
            low = np.flatnonzero(values < -1)
            values[low[np.isin(values[low], units.RETURN_CODES)]] = np.nan
        known = values[np.isfinite(values)]
        require(len(known), f"{source.label}, column {name} holds no returns.")
        some = known[:: len(known) // 50_000 + 1, None]
        units.check_not_prices(some, [name], source)
        # Stocks may well move by 20% a month and never by 0.2%, so their units are not in doubt.
        units.check_spread(some, [name], unit, replace(source, units=unit))
        units.check_missing_codes(
            values[:, None], unit, source, lambda row, _: f"{name}, {keys.row_name(row)}"
        )
        return cls(keys, values / 100 if unit == "percent" else values, ahead)

    @cached_property
    def span(self) -> tuple[int, int]:
        """The first and the last period in which any stock has a return."""
        periods = self.keys.period[np.isfinite(self.values)]
        return int(periods.min()) + self.ahead, int(periods.max()) + self.ahead

    def rows_of(self, stock: Ints, period: Ints) -> Ints:
        """The row with each stock's return over each period, or −1."""
        return self.keys.rows_of(stock, period - self.ahead if self.ahead else period)

    def over(self, stock: Ints, period: Ints) -> Floats:
        """Each stock's return over each period, or NaN."""
        return gather(self.values, self.rows_of(stock, period))

    @staticmethod
    def is_extreme(values: Floats) -> Bools:
        return values > EXTREME_RETURN

    def listing(self, stock: Ints, period: Ints) -> pl.DataFrame:
        """These returns as a table, largest first: stock, month or date, and value in %."""
        rows = self.rows_of(stock, period)
        columns = [
            self.keys.columns.stocks.gather(rows).cast(pl.String).alias("stock"),
            self.keys.calendar.labels(period),
            pl.Series("value", 100 * self.values[rows]),
        ]
        return (
            pl.DataFrame(columns)
            .sort(pl.all().exclude("value"))
            .sort("value", descending=True, maintain_order=True)
        )
