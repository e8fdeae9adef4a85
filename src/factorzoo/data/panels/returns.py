"""A panel's returns: checked once, in decimals, and found by stock and period."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from factorzoo.data.checks.fillers import RETURN_CODES
from factorzoo.data.files.months import format_month
from factorzoo.data.panels.columns import as_array
from factorzoo.data.panels.keys import Keys, gather
from factorzoo.data.panels.return_checks import EXTREME_RETURN, check_returns
from factorzoo.errors import require
from factorzoo.numerics.arrays import Bools, Floats, Ints

# The falls that mirror extreme gains: to a sixth of the price. Failing firms do that too, so in a
# column of returns, which is seldom made from raw prices, only a fall to a fiftieth is doubted.
EXTREME_PRICE_FALL, EXTREME_FALL = 1 / (1 + EXTREME_RETURN) - 1, -0.98

_CRSP_LETTERS = tuple(f"{dot}{letter}" for letter in "ABCDEPST" for dot in ("", "."))


@dataclass(frozen=True, eq=False)
class StockReturns:
    """`values` has a return for each row of `keys`, earned `ahead` periods after that row's.

    Attributes:
        last: The last period whose returns were read, if later ones were kept out of sight.
        extreme_fall: A return below this may be an error, unless it is a total loss.
    """

    keys: Keys
    values: Floats
    ahead: int
    last: int | None = None
    extreme_fall: float = EXTREME_FALL

    @classmethod
    def of_prices(cls, keys: Keys, name: str, end: int | None) -> Self:
        """Changes in prices that have been checked, and cut at the month `end`, already."""
        values, label = keys.read(name).to_numpy(), keys.columns.table.label
        require(
            not np.isnan(values).all(),
            f"{label} has no stock with a price on two of the signal's dates.",
        )
        last = None if end is None else keys.calendar.last_period(end)
        return cls(keys, values, 0, last, EXTREME_PRICE_FALL)

    @classmethod
    def read(cls, keys: Keys, name: str, ahead: int, end: int | None = None) -> Self:
        """The returns up to the month `end`."""
        source = keys.columns.table.source
        last = None if end is None else keys.calendar.last_period(end)
        values = read_returns(keys, name, None if last is None else last - ahead)
        require(
            np.isfinite(values).any(),
            f"{source.label}, column {name} holds no returns"
            + ("." if end is None else f" up to {format_month(end)}. Give a later --end."),
        )
        check_returns(values, keys, name)
        return cls(keys, values / source.scale if source.scale > 1 else values, ahead, last)

    @cached_property
    def span(self) -> tuple[int, int]:
        """The first and the last period in which any stock has a return."""
        first, last = self.keys.span_of(np.isfinite(self.values))
        return first + self.ahead, last + self.ahead

    def rows_of(self, stock: Ints, period: Ints) -> Ints:
        """The row with each stock's return over each period, or −1."""
        return self.keys.rows_of(stock, period - self.ahead if self.ahead else period)

    def over(self, stock: Ints, period: Ints) -> Floats:
        """Each stock's return over each period, or NaN."""
        return gather(self.values, self.rows_of(stock, period))

    def is_extreme(self, values: Floats) -> Bools:
        return (values > EXTREME_RETURN) | ((values < self.extreme_fall) & (values > -1))

    def listing(self, rows: Ints) -> pl.DataFrame:
        """These rows as a table, largest first: stock, month or date, and value in %."""
        columns = [
            self.keys.ids(rows).cast(pl.String).alias("stock"),
            self.keys.calendar.labels(self.keys.period_of(rows) + self.ahead),
            pl.Series("value", 100 * self.values[rows]),
        ]
        table = pl.DataFrame(columns)
        return table.sort(table.columns[::-1], descending=[True, False, False])


def read_returns(keys: Keys, name: str, last: int | None = None) -> Floats:
    """A column in the file's units. CRSP's codes are NaN, and so are rows after period `last`."""
    values = np.array(as_array(keys.read(name, _CRSP_LETTERS)), dtype=np.float64)
    values[np.isinf(values) | (keys.stock < 0)] = np.nan
    if last is not None:
        values[keys.period > last] = np.nan
    if keys.columns.table.source.scale == 1:
        low = np.flatnonzero(values < -1)
        values[low[np.isin(values[low], RETURN_CODES)]] = np.nan
    return values
