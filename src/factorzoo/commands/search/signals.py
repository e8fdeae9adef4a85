"""Take what a user hands to `score` apart into signals, and put values on the panel's rows."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from factorzoo.data.files.cells import read_cells
from factorzoo.data.files.headers import is_unnamed
from factorzoo.data.files.sources import Source, renaming
from factorzoo.data.files.tables import Table, open_table
from factorzoo.data.panels.columns import Columns, as_array
from factorzoo.data.panels.layout import ID_NAMES, MONTH_NAMES
from factorzoo.data.panels.panel import Panel
from factorzoo.data.panels.variables import is_named_as_return, text_columns
from factorzoo.data.panels.wide import date_column, holds_decimals
from factorzoo.errors import InputError, listed, require
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.options.rules import split_names

# As alphalens and qlib name them.
_STOCK_NAMES, _DATE_NAMES = (*ID_NAMES, "asset", "instrument"), (*MONTH_NAMES, "datetime")


@dataclass(frozen=True, eq=False)
class Values:
    """A signal's numbers. `places` has, for each row of the panel, where its number is, or −1."""

    numbers: Floats
    places: Ints

    def on(self, rows: Ints) -> Floats:
        return np.append(self.numbers, np.nan).take(self.places.take(rows))


class SignalReader:
    """It remembers where the last signal's rows went, since the next mostly has the same keys."""

    def __init__(self, panel: Panel) -> None:
        self._panel, self._keys = panel, panel.keys
        self._file_order = np.arange(len(panel.keys.stock))
        self._last: tuple[list[Any], Ints] = [], self._file_order

    def signals(self, given: Any) -> Iterator[tuple[str, Any]]:
        """Each signal with its name, if it has one: `Values`, code, or the error of reading it."""
        if is_several(given):
            named = given.items() if isinstance(given, Mapping) else (("", x) for x in given)
            for name, each in named:
                try:
                    yield from renamed(list(self.signals(each)), name)
                except InputError as error:
                    yield str(name), error
        elif isinstance(given, pl.Expr):
            yield _name_of(given), given
        elif callable(given):
            yield getattr(given, "__name__", "").replace("<lambda>", ""), given
        elif isinstance(given, str) and self._is_column(given):
            yield given, pl.col(given)
        else:
            yield from self.values(given, self._file_order)

    def _is_column(self, text: str) -> bool:
        """Whether it is a column's name, rightly spelled or not, rather than a file's."""
        if os.path.exists(text):  # noqa: PTH110 (Path.exists fails on a very long name)
            return False
        require(
            text in self.table.columns or not text.isidentifier(),
            f"{text} is no file, and the panel's columns are {listed(self.table.columns)}.",
        )
        return text in self.table.columns

    @cached_property
    def table(self) -> Table:
        """The panel with all its columns. A wide one has just one, `signal`."""
        own = self._keys.columns.table
        return open_table(own.source) if own.separator else own

    def values(self, given: Any, order: Ints) -> list[tuple[str, Values]]:
        """Numbers without keys go to the panel's rows by the places `order`."""
        is_pandas = type(given).__module__.startswith("pandas")
        if isinstance(given, list | tuple):
            given = np.array(given)
        if isinstance(given, np.ndarray) and given.shape[1:] == (1,):
            given = given[:, 0]
        if is_pandas and given.ndim == 2 and given.index.names == [None, None]:
            return [x for name in given for x in self.values(given[name], order)]
        if is_pandas and given.ndim == 1 and given.index.nlevels == 2:
            return [(str(given.name or ""), Values(_numbers(given), self._indexed(given.index)))]
        if isinstance(given, np.ndarray | pl.Series) or (is_pandas and given.ndim == 1):
            in_order = not is_pandas or given.index.is_monotonic_increasing
            require(
                given.shape == (order.max() + 1,) and in_order,
                f"Values without stocks and dates need one for each of the panel's "
                f"{order.max() + 1:,} rows, in their order. Give them with their stocks and dates.",
            )
            return [(str(getattr(given, "name", None) or ""), Values(_numbers(given), order))]
        if is_pandas and _is_wide(given):  # As a table, its columns would be taken one by one.
            import pandas as pd

            cells = pd.MultiIndex.from_product([given.index, given.columns])
            return [("", Values(_numbers(given.to_numpy().ravel()), self._indexed(cells)))]
        require(
            is_pandas
            or isinstance(given, pl.DataFrame | pl.LazyFrame | str | os.PathLike | Source),
            f"A signal cannot be a {type(given).__name__}. Give a table, a Series or an array of "
            "values, a Polars expression, or a function of the panel that returns one of those.",
        )
        return self._tabled(open_table(given))

    def _indexed(self, index: Any) -> Ints:
        """The places of a pandas index of dates and stocks, in either order."""

        def cells() -> tuple[pl.Series, pl.Series]:
            table = open_table(index.to_frame(index=False, name=["first", "second"]))
            date_names, stock_names = self._names()
            dates_last = table.schema["second"].is_temporal() or index.names[1] in date_names
            if dates_last or index.names[0] in stock_names:
                return Columns.open(table, "first", "second", []).axes
            return Columns.open(table, "second", "first", []).axes

        return self._remembered([*index.levels, *index.codes], cells, "The index")

    def _names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        spec = self._panel.spec
        return (str(spec.month), *_DATE_NAMES), (str(spec.id), *_STOCK_NAMES)

    def _tabled(self, table: Table) -> list[tuple[str, Values]]:
        table.source.allow("columns", "drop")
        date_names, stock_names = self._names()
        date = table.find(*date_names) or date_column(table, self._panel.spec)
        others = [name for name in table.columns if name != date and not is_unnamed(name)]
        stock = table.find(*stock_names)
        # A wide table may have a stock called ID, but then that column holds decimals.
        if stock is None or holds_decimals(table, stock):
            return [(_stem(table.source), self._wide(table, date, others))]
        picked = self._signal_columns(table, [name for name in others if name != stock])
        with table.reading():
            keys = table.select([stock, date]).collect().get_columns()
        places = self._remembered(
            keys, lambda: Columns.open(table, stock, date, []).axes, table.label
        )
        cells = Columns(table, keys[0], keys[1])
        return [(name, Values(_numbers(cells.numbers(x)), places)) for x, name in picked.items()]

    def _signal_columns(self, table: Table, columns: list[str]) -> dict[str, str]:
        """Those that were picked; or else all that hold numbers, but for the panel's returns."""
        if table.source.columns:
            return {table.column(old): new for old, new in renaming(table.source.columns).items()}
        skipped = {
            *text_columns(table, columns),
            *map(table.column, split_names(table.source.drop or ())),
        }
        if len(columns) > 1:
            skipped |= {*filter(is_named_as_return, columns), self._panel.spec.returns or ""}
        picked = {name: name for name in columns if name not in skipped}
        require(picked, f"{table.label} has no column of numbers beside its stocks and dates.")
        return picked

    def _wide(self, table: Table, date: str, stocks: list[str]) -> Values:
        with table.reading():
            days, frame = table.select([date]).collect().to_series(), table.select(stocks).collect()

        def cells() -> tuple[pl.Series, pl.Series]:
            stock, day = np.divmod(np.arange(len(days) * len(stocks)), len(days))
            return pl.Series(stocks).gather(stock), table.dates(days).gather(day)

        places = self._remembered([days, pl.Series(stocks)], cells, table.label)
        if all(kind.is_numeric() for kind in frame.dtypes) and not table.source.missing:
            return Values(_numbers(frame.to_numpy().ravel("F")), places)
        _, numbers = read_cells(table, [], stocks, keep_blank_rows=True, infinite=True)
        return Values(numbers.ravel(), places)

    def _remembered(
        self, keys: list[Any], cells: Callable[[], tuple[pl.Series, pl.Series]], label: str
    ) -> Ints:
        """The places of these keys. `cells` gives each value's stock and date, if they are new."""
        last_keys, places = self._last
        if len(keys) != len(last_keys) or not all(map(_are_equal, keys, last_keys)):
            places = self._places(*cells(), label)
            self._last = keys, places
        return places

    @cached_property
    def _ids(self) -> pl.DataFrame:
        """Each stock's identifier, as text, and its code."""
        codes, rows = np.unique(self._keys.stock, return_index=True)
        ids = _as_text(self._keys.columns.stocks.gather(rows))
        return pl.DataFrame({"id": ids, "code": codes}).filter(pl.col("code") >= 0)

    def _places(self, stocks: pl.Series, dates: pl.Series, label: str) -> Ints:
        distinct, ids = stocks.drop_nulls().unique(), self._ids
        known = _as_text(distinct).replace_strict(ids["id"], ids["code"], default=-1)
        require(
            (known >= 0).any(),
            f"{label} names none of the panel's stocks ({listed(ids['id'], 3)}). Give a column "
            f"{self._panel.spec.id}, or a column for each stock.",
        )
        codes = stocks.replace_strict(distinct, known, default=-1).to_numpy()
        periods = self._keys.calendar.periods(dates)
        rows = self._keys.rows_of(np.where(periods < 0, -1, codes), periods)
        given, places = np.flatnonzero(rows >= 0), np.full(len(self._file_order), -1)
        places[rows[given]] = given
        if len(twice := given[places[rows[given]] != given]):
            raise InputError(
                f"{label} has several values for {self._keys.row_name(rows[twice[0]])}. Give one "
                f"for each stock and {self._keys.calendar.noun}."
            )
        return places


def is_several(given: Any) -> bool:
    """Whether it is a dict or a list of signals. A list of numbers is one signal."""
    if isinstance(given, list | tuple):
        return not any(isinstance(x, Real) for x in given)
    return isinstance(given, Mapping)


def renamed(signals: list[tuple[str, Any]], name: object) -> list[tuple[str, Any]]:
    """One signal takes the name, and several put it before their own."""
    name = "" if name is None else str(name).strip()
    if name and len(signals) == 1:
        return [(name, signals[0][1])]
    return [(f"{name} {own}".strip(), signal) for own, signal in signals]


def _is_wide(frame: Any) -> bool:
    """Whether a pandas frame has a row for each date and a column of decimals for each stock."""
    is_dated = frame.index.dtype.kind == "M" and frame.index.is_unique
    return bool(is_dated and frame.columns.nlevels == 1 and (frame.dtypes == "float64").all())


def _name_of(expression: pl.Expr) -> str:
    """That of a plain column, or an alias. Polars would name any other after its first column."""
    about = expression.meta
    is_named = about.is_column() or not about.eq(about.undo_aliases())
    return (about.output_name(raise_if_undetermined=False) or "") if is_named else ""


def _are_equal(one: Any, other: Any) -> bool:
    if type(one) is not type(other) or one.dtype != other.dtype:
        return False
    return bool(np.array_equal(one, other) if isinstance(one, np.ndarray) else one.equals(other))


def _stem(source: Source) -> str:
    return source.label.partition(".")[0] if source.path else ""


def _as_text(ids: pl.Series) -> pl.Series:
    return ids.cast(pl.String).str.strip_suffix(".0")


def _numbers(column: Any) -> Floats:
    try:
        if isinstance(column, pl.Series):
            return np.asarray(as_array(column.cast(pl.Float64)), np.float64)
        if isinstance(column, np.ndarray):
            return np.asarray(column, np.float64)
        return np.asarray(column.to_numpy(np.float64, na_value=np.nan))
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise InputError(f"A signal must be numbers, not {column.dtype}.") from error
