"""Find the row of any stock and period, without sorting or joining the panel."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from factorzoo.data.files import limits
from factorzoo.data.panels.columns import Columns
from factorzoo.data.panels.periods import PanelCalendar
from factorzoo.errors import InputError, require
from factorzoo.numerics.arrays import Bools, Floats, Ints

_LARGEST_TABLE = 2_000_000


def stock_codes(files: Sequence[Columns]) -> list[Ints]:
    """Each stock of `axes` as a small number, the same in all files; −1 where there is none.

    Codes follow the order of the identifiers, so they do not depend on the order of the rows.
    """
    own = [_distinct(file.axes[0]) for file in files]
    common = [_as_whole_numbers(distinct) for distinct in own]
    if any(labels.dtype != pl.Int64 for labels in common):
        common = [distinct.cast(pl.String) for distinct in own]
    everything = pl.concat([labels.alias("id") for labels in common]).unique().sort()
    codes = []
    for file, distinct, labels in zip(files, own, common, strict=True):
        require(len(distinct), f"{file.table.label}: the column {file.axes[0].name} is empty.")
        positions = everything.search_sorted(labels).cast(pl.Int64)
        codes.append(_looked_up(file.axes[0], distinct, positions))
    return codes


def in_order_of_codes(names: pl.Series) -> Ints:
    """The order in which `stock_codes` numbers these distinct identifiers."""
    return _as_whole_numbers(names).arg_sort().to_numpy().astype(np.int64)


def _is_small(column: pl.Series) -> bool:
    """Whether identifiers can index a table, which spares hashing them."""
    if not column.dtype.is_integer() or column.has_nulls():
        return False
    values = column.to_numpy()
    return bool(0 <= values.min() <= values.max() < _LARGEST_TABLE)


def _distinct(column: pl.Series) -> pl.Series:
    if not _is_small(column):
        return column.drop_nulls().unique()
    seen = np.zeros(_LARGEST_TABLE, bool)
    seen[column.to_numpy()] = True
    return pl.Series(np.flatnonzero(seen))


def _looked_up(column: pl.Series, distinct: pl.Series, numbers: pl.Series) -> Ints:
    """The number for each cell's value, or −1."""
    if column.has_nulls() or not _is_small(distinct):
        return column.replace_strict(distinct, numbers, default=-1).to_numpy()
    table = np.empty(distinct.to_numpy().max() + 1, np.int64)
    table[distinct.to_numpy()] = numbers.to_numpy()
    return table.take(column.to_numpy())


def _as_whole_numbers(distinct: pl.Series) -> pl.Series:
    """So that 1004, 1004.0 and "001004" match across files, unless that would merge two stocks."""
    text = distinct.cast(pl.String).str.strip_suffix(".0")
    numbers = text.cast(pl.Int64, strict=False)
    return distinct if numbers.has_nulls() or numbers.n_unique() < len(numbers) else numbers


def gather(values: Floats, rows: Ints) -> Floats:
    """The values in these rows, and NaN for the row −1."""
    found = values.take(rows)
    found[rows < 0] = np.nan
    return found


class Keys(ABC):
    """One file's rows, by stock and period.

    Attributes:
        repeats: The rows whose stock and period occurred before, in the rows `originals`.
    """

    columns: Columns
    calendar: PanelCalendar
    repeats: Ints
    originals: Ints

    @property
    @abstractmethod
    def stock(self) -> Ints:
        """Each row's stock; −1 if it lacks a stock or a period."""

    @property
    @abstractmethod
    def period(self) -> Ints:
        """Each row's period."""

    @property
    @abstractmethod
    def spans(self) -> tuple[Ints, Ints]:
        """Each stock's first and last period. One without rows ends before it starts."""

    @abstractmethod
    def rows_of(self, stock: Ints, period: Ints) -> Ints:
        """The row of each stock and period, or −1."""

    @abstractmethod
    def by_period(self, kept: Bools) -> Ints:
        """The rows that are kept, in order of period and then of stock."""

    @abstractmethod
    def grid(
        self, values: Floats, first: int, periods: int, column: Ints | None = None, width: int = 0
    ) -> Floats:
        """A value for each row as periods × stocks, from the period `first`; NaN where none.

        To save room, give each stock its `column` among `width` of them.
        """

    @property
    def stocks(self) -> int:
        return len(self.spans[0])

    @property
    def present(self) -> Bools:
        """Which stocks have a row."""
        return self.spans[1] >= self.spans[0]

    @cached_property
    def rows_per_period(self) -> Ints:
        return np.bincount(self.period + 1)[1:]

    def ids(self, rows: Ints) -> pl.Series:
        """The file's own identifiers of the stocks in these rows."""
        return self.columns.stocks.gather(rows)

    def period_of(self, rows: Ints) -> Ints:
        return self.period.take(rows)

    def sections(self, values: Floats, stock: Ints, bounds: Ints, first: int) -> Floats:
        """The values of `stock[bounds[t]:bounds[t + 1]]` in the period `first + t`, or NaN."""
        period = np.arange(first, first + len(bounds) - 1).repeat(np.diff(bounds))
        return gather(values, self.rows_of(stock, period))

    def span_of(self, chosen: Bools) -> tuple[int, int]:
        """The first and the last period of these rows."""
        periods = self.period[chosen]
        return int(periods.min()), int(periods.max())

    def _grid_columns(self, periods: int, column: Ints | None, width: int) -> tuple[Ints, int]:
        label, noun = self.columns.table.label, self.calendar.noun
        column, width = (np.arange(self.stocks), self.stocks) if column is None else (column, width)
        limits.check_limit(label, periods * width, limits.MAX_RETURNS, f"{noun}s × stocks")
        return column, width

    def row_name(self, row: int) -> str:
        """A row, as messages name it."""
        stocks, when = self.columns.stocks, self.calendar.labels(self.period[[row]])[0]
        return f"{stocks.name} {stocks[int(row)]} in {when}"

    def read(self, name: str, codes: Sequence[str] = ()) -> pl.Series:
        """A column of numbers, if rows that repeat a stock and period agree on it."""
        return self.agreed(self.columns.numbers(name, codes))

    def agreed(self, column: pl.Series) -> pl.Series:
        """The column, unless rows that repeat a stock and period disagree on it."""
        if not len(self.repeats):
            return column
        one, other = (column.alias("").gather(rows) for rows in (self.originals, self.repeats))
        if column.dtype.is_float():
            one, other = one.fill_nan(None), other.fill_nan(None)
        clashes = one.ne_missing(other).arg_true()
        if len(clashes):
            at = clashes[0]
            raise InputError(
                f"{self.columns.table.label} has two rows for {self.row_name(self.repeats[at])} "
                f"that disagree on {column.name} ({one[at]} and {other[at]}); {len(clashes):,} "
                f"rows in all are like that. Keep one row per stock and {self.calendar.noun}."
            )
        return column


class IndexedKeys(Keys):
    """The keys of a long table. Each stock has a slot for each period from its first to last."""

    def __init__(
        self,
        columns: Columns,
        calendar: PanelCalendar,
        stock: Ints,
        stocks: int,
        wanted: Bools | None,
    ) -> None:
        """Index a file. Where a stock and period has `wanted` rows, its others are ignored."""
        label, noun = columns.table.label, calendar.noun
        period = calendar.periods(columns.dates)
        if period.min() < 0:
            stock = np.where(period < 0, -1, stock)
        rows = np.flatnonzero(stock >= 0)
        require(len(rows), f"{label} has no row with both a {columns.stocks.name} and a {noun}.")
        own, when = (stock, period) if len(rows) == len(stock) else (stock[rows], period[rows])
        span = np.array([when.min(), when.max()])
        months = int(np.ptp(calendar.months(span))) + 1
        limits.check_limit(label, months, limits.MAX_MONTHS, "months")
        first, last = np.full(stocks, span[1] + 1), np.zeros(stocks, np.int64)
        np.minimum.at(first, own, when)
        np.maximum.at(last, own, when)
        lengths = np.maximum(last - first + 1, 0)
        limits.check_limit(label, int(lengths.sum()), limits.MAX_ROWS, f"stock-{noun}s, with gaps")
        origin = np.cumsum(lengths) - lengths - first
        grid = np.full(lengths.sum() + 1, -1)
        self.repeats, self.originals = _fill(grid, origin[own] + when, rows, wanted)
        self.columns, self.calendar, self._stock, self._period = columns, calendar, stock, period
        self._spans, self._origin, self._rows = (first, last), origin, grid

    @property
    def stock(self) -> Ints:
        return self._stock

    @property
    def period(self) -> Ints:
        return self._period

    @property
    def spans(self) -> tuple[Ints, Ints]:
        return self._spans

    def rows_of(self, stock: Ints, period: Ints) -> Ints:
        first, last = self.spans
        inside = (stock >= 0) & (period >= first[stock]) & (period <= last[stock])
        slots = self._origin[stock] + period
        slots[~inside] = -1
        return np.asarray(self._rows.take(slots))

    def by_period(self, kept: Bools) -> Ints:
        by_stock: Ints = self._rows[np.append(kept, False).take(self._rows)]
        period = self.period.take(by_stock)
        # NumPy sorts integers of up to 16 bits in linear time.
        narrow = period.astype(np.min_scalar_type(period.max()))
        return by_stock.take(np.argsort(narrow, kind="stable"))

    def grid(
        self, values: Floats, first: int, periods: int, column: Ints | None = None, width: int = 0
    ) -> Floats:
        column, width = self._grid_columns(periods, column, width)
        rows = self._rows[self._rows >= 0]
        period = self.period.take(rows) - first
        inside = (period >= 0) & (period < periods)
        cells = np.where(inside, period * width + column.take(self.stock.take(rows)), -1)
        grid = np.full(periods * width + 1, np.nan)
        grid[cells] = values.take(rows)
        return grid[:-1].reshape(periods, width)


def _fill(grid: Ints, slots: Ints, rows: Ints, wanted: Bools | None) -> tuple[Ints, Ints]:
    """Give each slot its first row. Returns the rows that repeat a slot, and its owners."""
    grid[slots[::-1]] = rows[::-1]
    if np.count_nonzero(grid >= 0) == len(rows):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    if wanted is not None:
        slots, rows = slots[wanted[rows]], rows[wanted[rows]]
        grid[slots[::-1]] = rows[::-1]
    owners = grid.take(slots)
    again = owners != rows
    return rows[again], owners[again]
