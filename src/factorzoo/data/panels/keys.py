"""Find the row of any stock and calendar month, without sorting or joining the panel."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from factorzoo.data.files import limits
from factorzoo.data.files.months import to_months
from factorzoo.data.panels.columns import Columns
from factorzoo.errors import InputError, require
from factorzoo.numerics.arrays import Bools, Ints

_LARGEST_TABLE = 2_000_000


def stock_codes(files: Sequence[Columns]) -> list[Ints]:
    """Each row's stock as a small number, the same in all files; −1 where there is none.

    Codes follow the order of the identifiers, so they do not depend on the order of the rows.
    """
    own = [file.stocks.drop_nulls().unique() for file in files]
    common = [_as_whole_numbers(distinct) for distinct in own]
    if any(labels.dtype != pl.Int64 for labels in common):
        common = [distinct.cast(pl.String) for distinct in own]
    everything = pl.concat([labels.alias("id") for labels in common]).unique().sort()
    codes = []
    for file, distinct, labels in zip(files, own, common, strict=True):
        require(len(distinct), f"{file.table.label}: the column {file.stocks.name} is empty.")
        positions = everything.search_sorted(labels).cast(pl.Int64)
        codes.append(_looked_up(file.stocks, distinct, positions))
    return codes


def _looked_up(column: pl.Series, distinct: pl.Series, numbers: pl.Series) -> Ints:
    """The number for each cell's value, or −1. Small integers index a table, without hashing."""
    if column.dtype.is_integer() and not column.has_nulls():
        known = distinct.to_numpy()
        if 0 <= known.min() <= known.max() < _LARGEST_TABLE:
            table = np.empty(int(known.max()) + 1, np.int64)
            table[known] = numbers.to_numpy()
            return table.take(column.to_numpy())
    return column.replace_strict(distinct, numbers, default=-1).to_numpy()


def _as_whole_numbers(distinct: pl.Series) -> pl.Series:
    """So that 1004, 1004.0 and "001004" match across files, unless that would merge two stocks."""
    text = distinct.cast(pl.String).str.strip_suffix(".0")
    numbers = text.cast(pl.Int64, strict=False)
    return distinct if numbers.has_nulls() or numbers.n_unique() < len(numbers) else numbers


@dataclass(frozen=True, eq=False)
class Keys:
    """One file's stock-months. Each stock has a run of slots, from its first month to its last.

    Attributes:
        stock, month: Of each row; the stock is −1 in a row that lacks either.
        repeats: The rows whose stock-month occurred before, in the rows `originals`.
    """

    columns: Columns
    stock: Ints
    month: Ints
    repeats: Ints
    originals: Ints
    _origin: Ints
    _first: Ints
    _last: Ints
    _rows: NDArray[np.int32]

    @classmethod
    def index(cls, columns: Columns, stock: Ints, stocks: int, wanted: Bools | None) -> Self:
        """Index a file. Where a stock-month has rows that are `wanted`, its others are ignored."""
        label = columns.table.label
        month = to_months(columns.dates).fill_null(-1).to_numpy().astype(np.int64)
        stock = np.where(month < 0, -1, stock)
        rows = np.flatnonzero(stock >= 0)
        require(len(rows), f"{label} has no row with both a {columns.stocks.name} and a month.")
        s, m = (stock, month) if len(rows) == len(stock) else (stock[rows], month[rows])
        limits.check_limit(label, int(m.max() - m.min()) + 1, limits.MAX_MONTHS, "months")
        first, last = np.full(stocks, m.max() + 1), np.zeros(stocks, np.int64)
        np.minimum.at(first, s, m)
        np.maximum.at(last, s, m)
        lengths = np.maximum(last - first + 1, 0)
        limits.check_limit(label, int(lengths.sum()), limits.MAX_ROWS, "stock-months, with gaps")
        origin = np.cumsum(lengths) - lengths - first
        slots = origin[s] + m
        grid = np.full(lengths.sum() + 1, -1, np.int32)
        grid[slots[::-1]] = rows[::-1]
        if wanted is not None:
            slots, rows = slots[wanted[rows]], rows[wanted[rows]]
            grid[slots[::-1]] = rows[::-1]
        owners = grid.take(slots)
        again = owners != rows
        originals = owners[again].astype(np.int64)
        return cls(columns, stock, month, rows[again], originals, origin, first, last, grid)

    def rows_of(self, stock: Ints, month: Ints) -> NDArray[np.int32]:
        """The row of each stock-month, or −1."""
        inside = (stock >= 0) & (month >= self._first[stock]) & (month <= self._last[stock])
        return self._rows.take(np.where(inside, self._origin[stock] + month, -1))

    def read(self, name: str, codes: Sequence[str] = ()) -> pl.Series:
        """A column of numbers, if rows that repeat a stock-month agree on it."""
        column = self.columns.numbers(name, codes)
        if len(self.repeats):
            one, other = (column.gather(r).fill_nan(None) for r in (self.originals, self.repeats))
            clashes = one.ne_missing(other).arg_true()
            if len(clashes):
                at = clashes[0]
                raise InputError(
                    f"{self.columns.table.label} has two rows for "
                    f"{self.columns.row_name(self.repeats[at])} that disagree on {name} "
                    f"({one[at]} and {other[at]}); {len(clashes):,} rows in all are like that. "
                    "Keep one row per stock and month. Daily data must be made monthly first."
                )
        return column
