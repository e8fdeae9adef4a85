"""A wide table as a panel's rows. Its cells are found by arithmetic, so it needs no index."""

from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from factorzoo.data.files.tables import Table
from factorzoo.data.panels.columns import Columns
from factorzoo.data.panels.keys import IndexedKeys, Keys, gather
from factorzoo.data.panels.periods import PanelCalendar
from factorzoo.data.panels.wide import Matrix
from factorzoo.numerics.arrays import Bools, Floats, Ints

# Numbers for each of millions of rows take half the room in 32 bits, and no matrix outgrows those.
_NARROW: Any = np.int32


class MatrixColumns(Columns):
    """A matrix as a table of one column, `name`, that runs through its cells day by day.

    Attributes:
        filled: Which of days × stocks hold a number.
        compact: Whether only those cells are rows. If not, the table is the matrix's own memory.
    """

    def __init__(self, origin: Table, name: str, matrix: Matrix, *, compact: bool) -> None:
        self.filled, self.compact = ~np.isnan(matrix.values), compact
        self.axes = matrix.stocks.alias("stock"), pl.Series("date", matrix.days.astype("M8[D]"))
        values = matrix.values[self.filled] if compact else matrix.values.ravel()
        source = replace(origin.source, columns=None, missing=None)
        self.table = Table(source, pl.LazyFrame({name: values}))

    def owners(self, codes: Ints) -> Ints:
        return np.zeros(len(self.filled), np.int64)

    def __len__(self) -> int:
        return int(self.per_day.sum())

    def on_dates(self, dates: pl.Series) -> "MatrixColumns":
        moved = copy(self)
        moved.axes = self.axes[0], dates
        return moved

    @cached_property
    def per_day(self) -> Ints:
        """Each day's number of rows."""
        days, stocks = self.filled.shape
        return np.count_nonzero(self.filled, axis=1) if self.compact else np.full(days, stocks)

    def by_column(self, values: Ints) -> Ints:
        """A value for each stock as one for each row."""
        cells = np.broadcast_to(values, self.filled.shape)
        return cells[self.filled] if self.compact else cells.ravel()

    @cached_property
    def stocks(self) -> pl.Series:
        return self.axes[0].gather(self.by_column(np.arange(self.filled.shape[1])))

    @cached_property
    def dates(self) -> pl.Series:
        return self.axes[1].gather(np.arange(len(self.filled)).repeat(self.per_day))


class MatrixKeys(Keys):
    """The keys of a matrix whose days are in distinct periods, and whose stocks are in order."""

    columns: MatrixColumns

    def __init__(
        self, columns: MatrixColumns, calendar: PanelCalendar, codes: Ints, stocks: int
    ) -> None:
        self.columns, self.calendar = columns, calendar
        self.repeats = self.originals = np.empty(0, np.int64)
        self._codes, self._periods = codes, calendar.periods(columns.axes[1])
        self._starts = np.append(0, columns.per_day.cumsum())
        # Each has a last entry of −1, for the stocks and periods that the matrix lacks.
        self._column_of, self._day_of = np.full(stocks + 1, -1), np.full(self._periods[-1] + 2, -1)
        self._column_of[codes] = np.arange(len(codes))
        self._day_of[self._periods] = np.arange(len(self._periods))

    @property
    def stocks(self) -> int:
        return len(self._column_of) - 1

    @cached_property
    def stock(self) -> Ints:
        return self.columns.by_column(self._codes.astype(_NARROW))

    @property
    def period(self) -> Ints:
        return self._periods.astype(_NARROW).repeat(self.columns.per_day)

    def period_of(self, rows: Ints) -> Ints:
        return self._periods[self._starts.searchsorted(rows, side="right") - 1]

    @cached_property
    def spans(self) -> tuple[Ints, Ints]:
        filled = self.columns.filled
        first, last = np.full(self.stocks, self._periods[-1] + 1), np.zeros(self.stocks, np.int64)
        by_stock = np.ascontiguousarray(filled.T)
        present = by_stock.any(axis=1)
        first[self._codes[present]] = self._periods[by_stock.argmax(axis=1)[present]]
        last[self._codes[present]] = self._periods[::-1][by_stock[:, ::-1].argmax(axis=1)[present]]
        return first, last

    @cached_property
    def rows_per_period(self) -> Ints:
        return np.bincount(self._periods, self.columns.per_day).astype(np.int64)

    def span_of(self, chosen: Bools) -> tuple[int, int]:
        ends = np.array([chosen.argmax(), len(chosen) - 1 - chosen[::-1].argmax()])
        first, last = self.period_of(ends)
        return int(first), int(last)

    def _days(self, period: Ints) -> Ints:
        return self._day_of.take(np.clip(period, -1, len(self._day_of) - 1))

    def rows_of(self, stock: Ints, period: Ints) -> Ints:
        day, column, filled = self._days(period), self._column_of.take(stock), self.columns.filled
        inside = (day >= 0) & (column >= 0)
        if not self.columns.compact:
            return np.where(inside, day * len(self._codes) + column, -1)
        # Count the filled cells up to each one, on those days only that are asked for.
        asked = np.zeros(len(filled), bool)
        asked[day] = True
        counts = filled[asked].cumsum(axis=1, dtype=_NARROW)[(asked.cumsum() - 1)[day], column]
        return np.where(inside & filled[day, column], self._starts[day] + counts - 1, -1)

    def ids(self, rows: Ints) -> pl.Series:
        if self.columns.compact:
            return self.columns.axes[0].gather(self._column_of[self.stock[rows]])
        return self.columns.axes[0].gather(rows % len(self._codes))

    def sections(self, values: Floats, stock: Ints, bounds: Ints, first: int) -> Floats:
        if self.columns.compact:
            return super().sections(values, stock, bounds, first)
        by_day, found = values.reshape(self.columns.filled.shape), np.full(len(stock), np.nan)
        days = self._days(first + np.arange(len(bounds) - 1))
        for day, (start, stop) in zip(days, pairwise(bounds), strict=True):
            if day >= 0:
                found[start:stop] = gather(by_day[day], self._column_of.take(stock[start:stop]))
        return found

    def by_period(self, kept: Bools) -> Ints:
        return np.arange(len(kept), dtype=_NARROW) if kept.all() else np.flatnonzero(kept)

    def grid(
        self, values: Floats, first: int, periods: int, column: Ints | None = None, width: int = 0
    ) -> Floats:
        column, width = self._grid_columns(periods, column, width)
        filled, column = self.columns.filled, column[self._codes]
        is_aligned = not self.columns.compact and np.array_equal(column, np.arange(len(column)))
        grid = np.full((periods, width), np.nan)
        for row, day in zip(grid, self._days(first + np.arange(periods)), strict=True):
            if day >= 0:
                own = values[self._starts[day] : self._starts[day + 1]]
                if is_aligned:
                    row[: len(own)] = own
                else:
                    row[column[filled[day]]] = own if self.columns.compact else own[filled[day]]
        return grid


def indexed(
    columns: Columns, calendar: PanelCalendar, codes: Ints, stocks: int, wanted: Bools | None
) -> Keys:
    """The keys of any table. `codes` number the stocks of its `axes`."""
    if isinstance(columns, MatrixColumns):
        periods = calendar.periods(columns.axes[1])
        if periods[0] >= 0 and (np.diff(periods) > 0).all() and (np.diff(codes) > 0).all():
            return MatrixKeys(columns, calendar, codes, stocks)
        codes = columns.by_column(codes)
    return IndexedKeys(columns, calendar, codes, stocks, wanted)
