"""Any file or frame as a table whose columns can be read as text, dates or numbers."""

import csv
import hashlib
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from factorzoo.data.files import archives, limits
from factorzoo.data.files.delimited import check_lines, not_text
from factorzoo.data.files.downloads import download_record
from factorzoo.data.files.formats import PARQUET, WORKBOOKS, scan_file, scan_frame
from factorzoo.data.files.hashes import deferred_hash
from factorzoo.data.files.headers import match_name, simplified
from factorzoo.data.files.months import parse_dates
from factorzoo.data.files.numbers import BLANKS, plain_numbers, typed_numbers
from factorzoo.data.files.sources import Input, Provenance, Source, as_source
from factorzoo.errors import FactorzooError, InputError, listed, require
from factorzoo.numerics.arrays import Bools, Floats

_CELLS_AT_ONCE = 4_000_000
_BYTES_HASHED_AT_ONCE = 100_000_000
_SAMPLE_ROWS = 2_000
_NOTE = r"^\s*(#|```|[^:]*\pL: |\S+\s+\S+\s+\S+\s+\S)"


@dataclass(frozen=True, eq=False)
class Table:
    """A table that has been found but not yet read.

    `frame` is lazy; in a text file all its cells are text. Keep the Table for as long as you use
    the frame, because it owns the unpacked copy of a compressed file. `preamble` is the text
    above the header.
    """

    source: Source
    frame: pl.LazyFrame
    preamble: str = ""
    separator: str | None = None
    path: Path | None = None
    _scratch: archives.Scratch | None = field(default=None, repr=False)
    _file_hash: Callable[[], str] | None = field(default=None, repr=False)

    @cached_property
    def label(self) -> str:
        return self.source.label

    @property
    def parquet_path(self) -> Path | None:
        return self.path if self.path and self.path.suffix.lower() in PARQUET else None

    @cached_property
    def schema(self) -> pl.Schema:
        return self.frame.collect_schema()

    @cached_property
    def columns(self) -> list[str]:
        return self.schema.names()

    @cached_property
    def _by_simple_name(self) -> dict[str, str]:
        return {simplified(name): name for name in reversed(self.columns)}

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.columns)}

    def select(self, names: Sequence[str]) -> pl.LazyFrame:
        """These columns. `frame.select` would take a name such as `*` or `^a.*$` for a pattern."""
        return self.frame.select(pl.nth([self._positions[name] for name in names]))

    def sample(self, name: str) -> pl.Series:
        """The filled cells at the top of a column, as text."""
        with self.reading():
            column = self.select([name]).head(_SAMPLE_ROWS).collect().to_series().alias("")
        if column.dtype.is_nested() or column.dtype == pl.Object:
            return pl.Series(dtype=pl.String)
        cells = column.cast(pl.String).str.strip_chars()
        return cells.filter(~cells.is_in(BLANKS))

    def check_lines(self) -> None:
        """Refuse a text file in which a line has lost or gained a cell."""
        if self.path and self.separator:
            with self.reading():
                check_lines(
                    self.path, self.source, self.separator, self.preamble, len(self.columns)
                )

    def find(self, *names: str) -> str | None:
        """The column with the first of these names that occurs, in any case and punctuation."""
        for name in names:
            found = name if name in self.schema else self._by_simple_name.get(simplified(name))
            if found:
                return found
        return None

    def column(self, name: str) -> str:
        """The column that the user means by `name`."""
        found = match_name(name, self.columns)
        if found is None:
            known = listed(self.columns, 20)
            raise InputError(f"{self.label} has no column {name!r}. Its columns are {known}.")
        return found

    def filter(self, condition: pl.Expr) -> "Table":
        return replace(self, frame=self.frame.filter(condition))

    def read(
        self,
        *,
        text: Sequence[str] = (),
        dates: Sequence[str] = (),
        numbers: Sequence[str] = (),
        keep_blank_rows: bool = False,
    ) -> pl.DataFrame:
        """The named columns: text stripped, dates as Date, numbers as Float64, blanks as null.

        Rows that hold nothing but a note or a repeat of the header count as blank. Blank rows go
        unless `keep_blank_rows`, which keeps the rows of separate reads aligned.
        """
        keys, values = self.read_matrix([*text, *dates], numbers, keep_blank_rows=keep_blank_rows)
        columns = [keys[name].cast(pl.String).replace("", None) for name in text]
        columns += [self.dates(keys[name]) for name in dates]
        columns += [pl.Series(name, values[i], nan_to_null=True) for i, name in enumerate(numbers)]
        return pl.DataFrame(columns)

    def read_matrix(
        self, keys: Sequence[str], numbers: Sequence[str], *, keep_blank_rows: bool = False
    ) -> tuple[pl.DataFrame, Floats]:
        """As `read`, with `keys` left in their own types and numbers as (columns, rows), or NaN."""
        with self.reading():
            key_parts, number_parts = [], []
            for batch in self._batches([*dict.fromkeys([*keys, *numbers])]):
                key_parts.append(pl.DataFrame([_stripped(batch[name]) for name in keys]))
                number_parts.append(self._plain_matrix(batch, numbers))
            key_table = pl.concat(key_parts)
            values = np.hstack(number_parts) if len(number_parts) > 1 else number_parts[0]
            limits.check_limit(self.label, values.shape[1], limits.MAX_ROWS, "rows")
            blank = self._blank_rows(key_table, values, numbers)
            values[:, blank] = np.nan
            self._settle(values, numbers, blank, key_table)
        for code in np.atleast_1d(self.source.missing or []):
            values[np.isclose(values, code, rtol=1e-7, atol=0)] = np.nan
        if not blank.any():
            return key_table, values
        if keep_blank_rows:
            return key_table.select(pl.when(pl.Series(~blank)).then(pl.all())), values
        return key_table.filter(~blank) if keys else key_table, values[:, ~blank]

    def dates(self, column: pl.Series, *, year_means: int | None = None) -> pl.Series:
        """A column of this table as dates. A bare year is allowed if `year_means` is a month."""
        return parse_dates(
            column,
            f"{self.label}, column {column.name}",
            order=self.source.dates,
            year_means=year_means,
            remedy=f"Say which: {self.source.spelled('dates', 'day-first')} (or month-first).",
        )

    def provenance(
        self, layout: str = "table", units: str | None = None, notes: Sequence[str] = ()
    ) -> Provenance:
        """The input's record for `run.json`. A large file's hash waits until it is needed."""
        path, digest = self.source.path, self._file_hash or self._frame_hash
        later = path and path.is_file() and path.stat().st_size > _BYTES_HASHED_AT_ONCE
        download = download_record(path) if path else None
        sha256, options = digest if later else digest(), self.source.options
        return Provenance(self.label, sha256, layout, units, options, tuple(notes), download)

    def _frame_hash(self) -> str:
        """Of the rows' hashes: far quicker than SHA-256 over every cell."""
        rows = self.frame.collect().hash_rows().to_numpy().tobytes()
        return hashlib.sha256(repr(self.columns).encode() + rows).hexdigest()

    def reading(self) -> AbstractContextManager[None]:
        """Wrap any use of `frame` in this, so that a broken file gets a plain message."""
        return _reading(self.source)

    def _batches(self, columns: list[str]) -> Iterator[pl.DataFrame]:
        chosen = self.frame if len(columns) == len(self.columns) else self.select(columns)
        # Text takes twice the room of numbers, so only a small file is held whole as text.
        if self.separator is None or (self.path and self.path.stat().st_size < 300_000_000):
            yield chosen.collect()
        else:
            yield from chosen.collect_batches(chunk_size=_CELLS_AT_ONCE // len(columns))

    def _plain_matrix(self, batch: pl.DataFrame, numbers: Sequence[str]) -> Floats:
        values = np.empty((len(numbers), batch.height))
        columns = {column.name: column for column in batch.get_columns()}
        texts = {}
        for i, name in enumerate(numbers):
            column, kind = columns[name], self.schema[name]
            if isinstance(kind, pl.String):
                texts[i] = column
            elif kind.is_numeric() or kind in (pl.Boolean, pl.Null):
                values[i] = (column if kind.is_float() else column.cast(pl.Float64)).to_numpy()
            elif kind.is_nested() or kind == pl.Object:
                raise InputError(
                    f"{self.label}, column {name} holds {kind}, not numbers. Remove it."
                )
            else:
                texts[i] = column.cast(pl.String)
        # Many columns at a time: in a wide file, a call for each costs more than its cells do.
        rows, step = list(texts), max(1, _CELLS_AT_ONCE // 8 // max(batch.height, 1))
        for chunk in (rows[at : at + step] for at in range(0, len(rows), step)):
            cells = pl.concat([texts[i] for i in chunk], rechunk=False).alias("")
            values[chunk] = plain_numbers(cells).reshape(len(chunk), batch.height)
        return values

    def _blank_rows(self, keys: pl.DataFrame, values: Floats, numbers: Sequence[str]) -> Bools:
        """Rows without data: empty ones, notes in the first column, and repeats of the header."""
        unread = np.asarray(~np.isfinite(values).any(axis=0))
        if not unread.any():
            return unread
        empty, header = unread.copy(), unread & bool(keys.width) & np.isinf(values).all(axis=0)
        for key in keys.iter_columns():
            is_text = key.dtype == pl.String
            nothing = key.is_null() | (key == "" if is_text else False)
            if is_text and key.name == self.columns[0]:
                nothing |= key.str.contains(_NOTE)
            empty &= nothing.fill_null(True).to_numpy()
            header &= is_text and (key == key.name).fill_null(False).to_numpy()
        rows = np.flatnonzero(empty & np.isinf(values).any(axis=0))
        for index in np.flatnonzero(np.isinf(values[:, rows]).any(axis=1)).tolist():
            cells = self._text(numbers[index]).gather(rows).fill_null("").str.strip_chars()
            note = cells.str.contains(_NOTE) if numbers[index] == self.columns[0] else False
            empty[rows] &= ((cells == "") | note).to_numpy()
        return empty | header

    def _text(self, name: str) -> pl.Series:
        return self.select([name]).collect().to_series().alias("").cast(pl.String)

    def _settle(
        self, values: Floats, numbers: Sequence[str], blank: Bools, keys: pl.DataFrame
    ) -> None:
        """Read again, with care, each column that the quick reading may have got wrong."""

        def row_name(row: int) -> str:
            key = " ".join(str(cell) for cell in keys.row(row) if cell) if keys.width else ""
            return f"row {key.removesuffix(' 00:00:00')}" if key else f"data row {row + 1}"

        doubtful = np.asarray(np.isinf(values).any(axis=1))
        european = self.source.decimal == "comma" or (self.separator == ";" and doubtful.any())
        again = [
            i
            for i, name in enumerate(numbers)
            if doubtful[i] or (european and self.schema[name] == pl.String)
        ]
        usual_mark = "." if self.separator == "," else None
        step = max(1, 10 * _CELLS_AT_ONCE // max(len(blank), 1))
        for chunk in (again[at : at + step] for at in range(0, len(again), step)):
            cells = self.select([numbers[i] for i in chunk]).collect()
            for i, column in zip(chunk, cells.iter_columns(), strict=True):
                column = column.cast(pl.String).scatter(np.flatnonzero(blank), None)
                values[i] = typed_numbers(column, self.source, usual_mark, row_name).to_numpy()


def _stripped(column: pl.Series) -> pl.Series:
    if column.dtype in (pl.Categorical, pl.Enum):
        column = column.cast(pl.String)
    return (
        column.str.strip_chars(" \t\r\n\0\u00a0\u200b\ufeff")
        if column.dtype == pl.String
        else column
    )


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    try:
        yield
    except FactorzooError:
        raise
    except (
        pl.exceptions.PolarsError, OSError, ValueError, csv.Error, struct.error, *archives.ERRORS
    ) as error:  # fmt: skip
        cause = str(error).strip().partition("\n")[0]
        if "utf-8" in cause.lower() or "utf8" in cause.lower():
            raise not_text(source) from error
        if "more fields" in cause or "extra_columns" in str(error):
            cause = "a row has more cells than the header (is a comma in a number unquoted?)"
        raise InputError(
            f"{source.label} cannot be read: {cause}. Correct the file, or export it again."
        ) from error


def open_table(given: Input) -> Table:
    """Find the table in a file or frame. Of a text or Parquet file, only the top is read."""
    source = as_source(given)
    path = source.path
    if path is None:
        return Table(source, scan_frame(source.data, source.label))
    require(not path.is_dir(), f"{source.data} is a folder. Name a file inside it.")
    require(path.exists(), f"{source.data} does not exist. Check the path.")
    require(
        not source.sheet or path.suffix.lower() in (*WORKBOOKS, ".zip"),
        f"{source.label} is no workbook or zip, so it has no sheet. Remove that option.",
    )
    with _reading(source):
        limits.check_limit(source.label, path.stat().st_size, limits.MAX_UNPACKED_BYTES, "bytes")
        file_hash = deferred_hash(path)
        scratch = archives.Scratch()
        inner = source
        if archives.is_archive(path):
            path = archives.unpack(path, source, scratch.path)
            inner = replace(source, sheet=None)
        return Table(source, *scan_file(path, inner, scratch.path), path, scratch, file_hash)
