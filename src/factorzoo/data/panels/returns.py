"""A panel's returns: checked once, in decimals, and found by stock and period."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from factorzoo.data import units
from factorzoo.data.panels.columns import as_array
from factorzoo.data.panels.keys import Keys, gather
from factorzoo.data.panels.missing_codes import coded_message, codes_in
from factorzoo.errors import InputError, listed, require
from factorzoo.numerics.arrays import Bools, Floats, Ints

# A gain of 500% in one period. Some are real, but most are splits that were missed.
EXTREME_RETURN = 5.0
# Less the risk-free rate, a total loss is a little below −100%.
_LOWEST_RETURN = -1.03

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
        values = np.array(as_array(keys.read(name, _CRSP_LETTERS)), dtype=np.float64)
        values[np.isinf(values) | (keys.stock < 0)] = np.nan
        if source.scale == 1:
            low = np.flatnonzero(values < -1)
            values[low[np.isin(values[low], units.RETURN_CODES)]] = np.nan
        _check(values, keys, name)
        return cls(keys, values / source.scale if source.scale > 1 else values, ahead)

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

    def listing(self, rows: Ints) -> pl.DataFrame:
        """These rows as a table, largest first: stock, month or date, and value in %."""
        columns = [
            self.keys.columns.stocks.gather(rows).cast(pl.String).alias("stock"),
            self.keys.calendar.labels(self.keys.period[rows] + self.ahead),
            pl.Series("value", 100 * self.values[rows]),
        ]
        table = pl.DataFrame(columns)
        return table.sort(table.columns[::-1], descending=[True, False, False])


def _check(values: Floats, keys: Keys, name: str) -> None:
    """Refuse numbers, still in the file's units, that cannot be stocks' returns."""
    source = keys.columns.table.source
    unit = source.units or "decimal"
    known = values[np.isfinite(values)]
    require(len(known), f"{source.label}, column {name} holds no returns.")
    some = known[:: len(known) // 50_000 + 1]
    units.check_not_prices(some[:, None], [name], source)
    # Stocks may well move by 20% a month and never by 0.2%, so their units are not in doubt.
    moving = some[some != 0] if some.any() else some
    units.check_spread(
        moving[:, None],
        [name],
        unit,
        replace(source, units=unit),
        periods_per_year=keys.calendar.periods_per_year,
    )
    units.check_missing_codes(
        values[:, None], unit, source, lambda row, _: f"{name}, {keys.row_name(row)}"
    )
    if codes := codes_in(pl.Series(known), np.append(some[some > 0], known.max())):
        raise InputError(coded_message(source, {name: codes}))
    low = np.flatnonzero(values < _LOWEST_RETURN * source.scale)
    if len(low):
        cells = (f"{keys.row_name(row)} ({values[row]:g})" for row in low[:4])
        raise InputError(
            f"{source.label}, column {name}: no stock can lose more than 100%, but {len(low):,} "
            f"returns are below that, such as {listed(cells)}. Correct or empty them. If they are "
            "log returns, give exp(r) − 1; if some are in percent, put all in the same units."
        )
