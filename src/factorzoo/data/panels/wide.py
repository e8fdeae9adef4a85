"""Wide tables: a row for each date, and a column for each stock."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from factorzoo.data.files.cells import read_cells
from factorzoo.data.files.headers import is_unnamed, levels_of, match_name
from factorzoo.data.files.sources import renaming
from factorzoo.data.files.tables import Table
from factorzoo.data.panels.keys import in_order_of_codes
from factorzoo.data.panels.layout import MONTH_NAMES, PanelSpec
from factorzoo.data.panels.periods import day_numbers
from factorzoo.errors import listed, require
from factorzoo.numerics.arrays import Floats, Ints


class Matrix(NamedTuple):
    """`values` is days × stocks, and NaN where a cell is empty.

    The days are distinct and in order, and none is wholly empty.
    """

    stocks: pl.Series
    days: Ints
    values: Floats


def date_column(table: Table, spec: PanelSpec) -> str:
    dated = (name for name, kind in table.schema.items() if kind.is_temporal())
    named = table.find(*filter(None, [spec.month]), *MONTH_NAMES)
    return named if named and not holds_decimals(table, named) else next(dated, table.columns[0])


def holds_decimals(table: Table, column: str) -> bool:
    return bool((table.sample(column).cast(pl.Float64, strict=False) % 1 > 0).any())


def read_matrix(
    table: Table, date: str, fields: Sequence[str] = (), *, infinite: bool = False
) -> Matrix:
    """Of a table with several fields for each stock, the first of `fields` that it has is read."""
    names = stock_columns(table, date, fields)
    require(names, f"{table.label} needs a column of dates, and a column for each stock.")
    stocks = pl.Series("stock", list(names.values()))
    require(
        stocks.is_unique().all(),
        f"{table.label}: two columns would get the same name. Give each its own.",
    )
    order, columns = in_order_of_codes(stocks), list(names)
    dates, cells = _read_rows(table, date, [columns[at] for at in order], infinite)
    rows, days = dates.is_not_null().arg_true().to_numpy(), day_numbers(dates)
    distinct, first, place = np.unique(days, return_index=True, return_inverse=True)
    clashes = [
        str(days[at].astype("M8[D]"))
        for at in np.flatnonzero(first[place] != np.arange(len(days)))
        if not np.array_equal(cells[rows[at]], cells[rows[first[place[at]]]], equal_nan=True)
    ]
    require(
        not clashes,
        f"{table.label} has several rows for {listed(dict.fromkeys(clashes), 3)} that disagree. "
        "Keep each day's last.",
    )
    filled = ~np.isnan(np.fmax.reduce(cells, axis=1))[rows[first]]
    kept = rows[first][filled]
    values = cells if np.array_equal(kept, np.arange(len(cells))) else cells[kept]
    return Matrix(stocks.gather(order), distinct[filled], np.ascontiguousarray(values))


def _read_rows(
    table: Table, date: str, columns: list[str], infinite: bool
) -> tuple[pl.Series, Floats]:
    """The dates, and the cells as rows × columns. Plain numbers take a single copy."""
    if not table.source.missing and all(table.schema[name].is_float() for name in columns):
        with table.reading():
            cells = table.select(columns).collect().to_numpy(order="c")
        if infinite or not np.isinf(cells).any():
            keys, _ = read_cells(table, [date], keep_blank_rows=True)
            return table.dates(keys[date]), cells.astype(np.float64, copy=False)
    keys, cells = read_cells(table, [date], columns, infinite=infinite)
    return table.dates(keys[date]), cells.T


def stock_columns(table: Table, date: str, fields: Sequence[str] = ()) -> dict[str, str]:
    """The columns to read, each with the name of its stock.

    Under two header rows, as yfinance writes them, one row names the stocks and the other their
    fields, such as Close and Volume. The input's `columns` may then name the field.
    """
    columns = [name for name in table.columns if name != date and not is_unnamed(name)]
    picked = renaming(table.source.columns or ())
    pairs = [levels_of(name) for name in columns]
    if not columns or any(len(pair) != 2 for pair in pairs):
        return {table.column(old): new for old, new in picked.items()} or {x: x for x in columns}
    levels = [list(dict.fromkeys(level)) for level in zip(*pairs, strict=True)]
    for wanted in picked or fields:
        for at, level in enumerate(levels):
            if field := match_name(wanted, level):
                both = zip(columns, pairs, strict=True)
                return {column: pair[1 - at] for column, pair in both if pair[at] == field}
    at = int(len(levels[1]) < len(levels[0]))
    require(
        len(levels[at]) == 1 and not picked,
        f"{table.label} has several columns for each stock ({listed(levels[at])}). Pick one, as in "
        f"{table.source.spelled('columns', levels[at][0])}.",
    )
    return {column: pair[1 - at] for column, pair in zip(columns, pairs, strict=True)}
