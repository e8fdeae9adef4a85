"""Read a wide table of millions of rows one column at a time, with its rows always aligned."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from factorzoo.data.files.archives import Scratch
from factorzoo.data.files.cells import read_cells
from factorzoo.data.files.numbers import BLANKS, typed_numbers
from factorzoo.data.files.tables import Table
from factorzoo.errors import require
from factorzoo.numerics.arrays import Ints

_TEXT_BYTES_IN_MEMORY = 300_000_000
_NEEDS_CARE = float(np.finfo(np.float64).max)
_INFINITY = r"(?i)^\s*[-+]?inf(inity)?\s*$"


class Columns:
    """A table whose columns are cheap to read singly, and its stock and month columns.

    `stocks` and `dates` are null in a row that holds no data, such as a note below the table.
    `axes` are the stocks and dates as the file lists them: by row, or once each in a wide table.
    """

    def __init__(
        self, table: Table, stocks: pl.Series, dates: pl.Series, scratch: Scratch | None = None
    ) -> None:
        self.table, self.axes, self._scratch = table, (stocks, dates), scratch

    @classmethod
    def open(cls, table: Table, stock: str, month: str, wanted: Sequence[str]) -> Self:
        """Read the keys. A text file is split into columns once: on disk, if it is large."""
        scratch = None
        if table.separator and table.path:
            used = {stock, month, *wanted}
            frame = table.select([name for name in table.columns if name in used])
            with table.reading():
                if table.path.stat().st_size < _TEXT_BYTES_IN_MEMORY:
                    frame = frame.collect().lazy()
                else:
                    scratch = Scratch()
                    numbers = set() if _is_european(table) else used - {stock, month}
                    frame = _staged(frame, numbers, scratch.path)
            table = replace(table, frame=frame)
        keys, _ = read_cells(table, [stock, month], keep_blank_rows=True)
        require(keys.height, f"{table.label} has no rows. Export it again.")
        stocks = keys[stock].rechunk()
        if stocks.dtype == pl.String:
            stocks = stocks.replace("", None)
        elif stocks.dtype.is_float():
            stocks = stocks.fill_nan(None)
        return cls(table, stocks, table.dates(keys[month]), scratch)

    def __len__(self) -> int:
        return len(self.stocks)

    @cached_property
    def stocks(self) -> pl.Series:
        return self.axes[0]

    @cached_property
    def dates(self) -> pl.Series:
        return self.axes[1]

    def owners(self, codes: Ints) -> Ints:
        """A stock's code for each date of `axes`, given the codes of its stocks."""
        return codes

    def on_dates(self, dates: pl.Series) -> "Columns":
        """The same rows, with these in place of the dates of `axes`."""
        return Columns(self.table, self.stocks, dates, self._scratch)

    def row_name(self, row: int) -> str:
        """A row, as messages name it."""
        row = int(row)  # Polars takes no NumPy integer as an index.
        return f"{self.stocks.name} {self.stocks[row]} in {str(self.dates[row])[:7]}"

    def numbers(self, name: str, codes: Sequence[str] = ()) -> pl.Series:
        """A column as Float32 or Float64, null or NaN where missing or a text in `codes`."""
        table = self.table
        with table.reading():
            column = table.select([name]).collect().to_series()
        column = column.alias("")  # Polars takes a name such as ^a.*$ for a pattern.
        if column.dtype in (pl.String, pl.Categorical, pl.Enum):
            column = self._parse(column.cast(pl.String), name, codes)
        elif column.dtype not in (pl.Float32, pl.Float64):
            require(
                column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null),
                f"{table.label}, column {name} holds {column.dtype}, not numbers. Leave it out: "
                f"{table.source.spelled('drop', name)}.",
            )
            column = column.cast(pl.Float64)
        for code in np.atleast_1d(table.source.missing or []):
            column = column.set(column.is_close(code, rel_tol=1e-7).fill_null(False), None)
        return column.alias(name)

    def labels(self, name: str) -> pl.Series:
        """A column of any type as text, null where missing. Whole numbers have no decimals.

        Spellings that differ only in case or a final full stop become the commonest of them.
        """
        with self.table.reading():
            cells = self.table.select([name]).collect().to_series().alias("").cast(pl.String)
        counts = cells.drop_nulls().alias("cell").value_counts()
        codes = [f"{code:.12g}" for code in np.atleast_1d(self.table.source.missing or [])]
        tidy = pl.col("cell").str.normalize("NFKC").str.strip_chars(" \t\r\n\0")
        tidy = tidy.str.replace(r"^(-?\d+)\.0+$", "${1}")
        commonest = tidy.first().over(tidy.str.to_lowercase().str.strip_suffix("."))
        spellings = counts.sort("count", "cell", descending=True).select(
            "cell", label=pl.when(~tidy.is_in([*BLANKS, "NaN", *codes])).then(commonest)
        )
        labels = cells.replace_strict(spellings["cell"], spellings["label"], default=None)
        return labels.cast(pl.String).alias(name)

    def _parse(self, text: pl.Series, name: str, codes: Sequence[str]) -> pl.Series:
        table = self.table
        values = text.cast(pl.Float64, strict=False)
        unread = text.filter(values.is_null()).drop_nulls()
        if not _is_european(table) and unread.is_in([*BLANKS, *codes]).all():
            return values
        cells = text.str.strip_chars()
        flags = cells.str.to_lowercase().replace_strict({"true": 1.0, "false": 0.0}, default=None)
        special = values.set(~cells.str.contains(_INFINITY).fill_null(False), None).fill_null(flags)
        skipped = special.is_not_null() | cells.is_in(codes) | self.dates.is_null()
        usual_mark = "." if table.separator == "," else None
        cells = cells.set(skipped.fill_null(False), None)
        typed = typed_numbers(cells.alias(name), table.source, usual_mark, self.row_name)
        return typed.alias("").fill_null(special)


def _is_european(table: Table) -> bool:
    """Whether 1.234 may mean more than a thousand, so that the quick reading is unsafe."""
    return table.source.decimal == "comma" or table.separator == ";"


def _staged(text: pl.LazyFrame, numbers: set[str], folder: Path) -> pl.LazyFrame:
    """A copy on disk, by column. `numbers` are parsed on the way, unless a cell needs care."""

    def copied(frame: pl.LazyFrame, name: str) -> pl.LazyFrame:
        frame.sink_parquet(folder / name, compression="uncompressed", statistics=False)
        return pl.scan_parquet(folder / name, glob=False)

    def parsed(name: str) -> pl.Expr:
        cell = pl.col(name)
        mark = pl.when(~cell.is_in(BLANKS)).then(_NEEDS_CARE)
        return cell.cast(pl.Float64, strict=False).fill_null(mark)

    quick = copied(text.with_columns(map(parsed, numbers)), "numbers.parquet")
    again = [n for n in numbers if quick.select(pl.col(n).eq(_NEEDS_CARE).any()).collect().item()]
    if not again:
        return quick
    careful = copied(text.select(again), "text.parquet")
    return pl.concat([quick.drop(again), careful], how="horizontal")


def as_array(column: pl.Series) -> NDArray[np.floating[Any]]:
    """A float column with NaN for null. `to_numpy` alone takes three times as long."""
    return column.alias("").fill_null(np.nan).to_numpy()


def pieces(
    column: pl.Series,
) -> Iterator[tuple[slice, NDArray[np.floating[Any]], NDArray[np.uint8]]]:
    """A float column's own memory, piece by piece: (rows, values, a validity bit per row).

    `to_numpy` would copy the column to turn nulls into NaN, which costs as much as the regressions.
    """
    dtype: Any = np.float32 if column.dtype == pl.Float32 else np.float64
    start = 0
    for chunk in column.get_chunks():
        if chunk.null_count() < len(chunk):
            array = chunk.to_arrow()
            bits, data = array.buffers()
            first, stop = array.offset, array.offset + len(array)
            if bits is None:
                valid = np.full(len(array) // 8 + 1, 255, np.uint8)
            elif first:
                flags = np.unpackbits(np.frombuffer(bits, np.uint8), count=stop, bitorder="little")
                valid = np.packbits(flags[first:], bitorder="little")
            else:
                valid = np.frombuffer(bits, np.uint8)
            values = np.frombuffer(data, dtype, count=stop)[first:]
            values.flags.writeable = False  # One type of array, so one compiled kernel.
            yield slice(start, start + len(array)), values, valid
        start += len(chunk)
