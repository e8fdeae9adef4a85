"""Columns that describe stocks, such as price, size or industry, as known before each return."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from factorzoo.data.panels.columns import as_array
from factorzoo.data.panels.keys import Keys, gather
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.panels.missing_codes import coded_message, codes_in, ends_of
from factorzoo.data.panels.returns import StockReturns
from factorzoo.data.panels.variables import text_columns
from factorzoo.errors import InputError, require
from factorzoo.numerics.arrays import Floats, Ints

# As a fraction of the price: several times the typical stock's spread in any era.
_WIDEST_TYPICAL_SPREAD = 0.15
_CRSP_PRICES = ("prc", "altprc")
# Where a value turns negative and its size changes by less than this, in logs, the sign is a mark.
_SAME_SIZE, _FEWEST_FLIPS = 0.3, 5
# More negative weights than this share are a fault of the column, not of a few stocks.
_MANY_NEGATIVE = 0.1


@dataclass(frozen=True, eq=False)
class Traits:
    """Gives a value for each row of `keys`, from the panel or from the file of returns.

    `may_be_late` is for lagged panels, whose makers often leave prices unlagged.
    """

    keys: Keys
    returns: StockReturns
    variables: Mapping[str, str]
    spec: PanelSpec
    may_be_late: bool
    alert: Callable[[str, str], None]
    note: Callable[[str], None]

    def _holder(self, name: str) -> tuple[Keys, str]:
        """The file that has a column, and what it calls it."""
        if name in self.variables:
            return self.keys, self.variables[name]
        own = self.keys.columns.table.find(name) or not self.returns.keys.columns.table.find(name)
        keys = self.keys if own else self.returns.keys
        return keys, keys.columns.table.column(name)

    def is_numeric(self, name: str) -> bool:
        keys, column = self._holder(name)
        return not text_columns(keys.columns.table, [column])

    def numbers(self, name: str) -> Floats:
        """A column such as a price or a weight, from the end of the period before the one held."""
        keys, column = self._holder(name)
        cells = keys.read(column)
        values = np.array(as_array(cells), dtype=np.float64)
        values[np.isinf(values)] = np.nan
        source, hints = keys.columns.table.source, values[:: len(values) // 5_000 + 1]
        if not source.values and (codes := codes_in(cells, np.append(hints, ends_of(values)))):
            raise InputError(coded_message(source, {column: codes}))
        if name in (self.spec.weight, self.spec.size) and (values < 0).any():
            values = self._as_sizes(keys, column, values, is_weight=name == self.spec.weight)
        late = self.may_be_late and self._moves_with_return(keys, values)
        if late:
            self.note(
                f"{column} moves with the same row's return, so the value of the "
                f"{keys.calendar.noun} before was used."
            )
        if keys is self.keys and not late:
            return values
        return gather(values, keys.rows_of(self.keys.stock, self.keys.period - late))

    def _as_sizes(self, keys: Keys, column: str, values: Floats, *, is_weight: bool) -> Floats:
        """CRSP marks a price that is a quote's midpoint by a minus, which market values inherit."""
        negative = np.flatnonzero(values < 0)
        count = f"{len(negative):,} of {np.count_nonzero(~np.isnan(values)):,} values of {column}"
        before = gather(values, keys.rows_of(keys.stock[negative], keys.period[negative] - 1))
        changes = np.abs(np.log(-values[negative][before > 0] / before[before > 0]))
        keeps_size = len(changes) >= _FEWEST_FLIPS and np.median(changes) < _SAME_SIZE
        if keeps_size or column.lower() in _CRSP_PRICES:
            self.alert(column, f"{count} are negative, as CRSP marks quotes. The sign was ignored.")
            return np.abs(values)
        source = keys.columns.table.source
        require(
            not is_weight or len(negative) <= _MANY_NEGATIVE * np.count_nonzero(~np.isnan(values)),
            f"{source.label}: {count} are negative, and a weight cannot be. If they come from "
            "CRSP's prices, where a minus only marks a quote, take absolute values. If those "
            "stocks are to be left out, empty their cells.",
        )
        if is_weight:
            self.alert(column, f"{count} are negative, so those rows were left out.")
        return values

    def spreads(self, column: str) -> Floats:
        """Each row's bid-ask spread, known beforehand. A negative one is missing."""
        values, label = self.numbers(column), self.keys.columns.table.label
        if negative := np.count_nonzero(values < 0):
            values[values < 0] = np.nan
            self.note(f"{negative:,} negative values of {column} were taken as missing.")
        known = values[values >= 0]
        require(
            len(known),
            f"{label}: {column} holds no spreads. Leave out --spread.",
        )
        typical = np.median(known[:: len(known) // 50_000 + 1])
        require(
            typical <= _WIDEST_TYPICAL_SPREAD,
            f"{label}: the typical {column} is {typical:.3g}, which is {typical:.0%} of the "
            "price. Give spreads as fractions of the price: 1%, or 100 basis points, is 0.01.",
        )
        return values

    def groups(self, name: str) -> tuple[Ints, list[str]]:
        """A column as each row's group, or −1, and the groups' labels: by value, or by alphabet."""
        keys, column = self._holder(name)
        cells = keys.agreed(keys.columns.labels(column))
        labels = cells.drop_nulls().unique().sort()
        require(len(labels), f"{keys.columns.table.label}: the column {column} is empty.")
        labels = labels.gather(labels.cast(pl.Float64, strict=False).arg_sort(nulls_last=True))
        codes = cells.cast(pl.Enum(labels)).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        if keys is not self.keys:
            codes = np.append(codes, -1).take(keys.rows_of(self.keys.stock, self.keys.period))
        return codes, labels.to_list()

    def _moves_with_return(self, keys: Keys, level: Floats) -> bool:
        """Whether a level is from the end of its row's period, as `prc` often is."""
        step = len(level) // 200_000 + 1
        stock, period = keys.stock[::step], keys.period[::step]
        rise = np.abs(level[::step]) - np.abs(gather(level, keys.rows_of(stock, period - 1)))
        agreement = rise * self.returns.over(stock, period)
        return bool(np.count_nonzero(agreement > 0) > 3 * np.count_nonzero(agreement < 0))
