"""Find the table in any file or frame. Its cells are read later."""

import csv
import hashlib
import struct
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import polars as pl

from factorzoo.data.files import archives, limits
from factorzoo.data.files.clocks import mended_dates
from factorzoo.data.files.delimited import TextScan, check_lines
from factorzoo.data.files.downloads import download_record
from factorzoo.data.files.formats import (
    PARQUET,
    R_FILES,
    WORKBOOKS,
    scan_file,
    scan_frame,
)
from factorzoo.data.files.hashes import deferred_hash
from factorzoo.data.files.headers import GUARDED_TEXT, column_names, match_name, simplified
from factorzoo.data.files.months import parse_dates
from factorzoo.data.files.numbers import BLANKS
from factorzoo.data.files.results import (
    frame_of,
    known_of_rows,
    loaded_run,
    refuse_unfinished_search,
    saved_handover,
    unreadable_folder,
)
from factorzoo.data.files.sources import Input, Provenance, Source, as_source, renaming
from factorzoo.data.known import Known
from factorzoo.errors import FactorzooError, InputError, listed, require

Digest = str | Callable[[], str | None] | None

_BYTES_HASHED_AT_ONCE = 100_000_000
_SAMPLE_ROWS = 2_000
# A text file of up to so many columns is sampled whole, in one reading.
_NARROW = 20
_FAULTS = (
    pl.exceptions.PolarsError,
    OSError,
    ValueError,
    csv.Error,
    struct.error,
    *archives.ERRORS,
)


@dataclass(frozen=True, eq=False)
class Table:
    """A table that has been found but not yet read.

    `frame` is lazy; in a text file all its cells are text. Keep the Table for as long as you use
    the frame, because it owns the unpacked copy of a compressed file. `preamble` is the text
    above the header. `labels` are Stata's texts for a column's codes. `known` has the facts of the
    series in a table that a command made.
    """

    source: Source
    frame: pl.LazyFrame
    preamble: str = ""
    separator: str | None = None
    alerts: tuple[str, ...] = ()
    labels: Mapping[str, Mapping[float, str]] = field(default_factory=dict)
    encoding: str | None = None
    text: TextScan | None = field(default=None, repr=False)
    path: Path | None = None
    _scratch: archives.Scratch | None = field(default=None, repr=False)
    _file_hash: Callable[[], str | None] | None = field(default=None, repr=False)
    known: Mapping[str, Known] = field(default_factory=dict, repr=False)
    _samples: dict[str, pl.Series] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def label(self) -> str:
        return self.source.label

    @property
    def parquet_path(self) -> Path | None:
        """The file, if it can be read directly by the names of `columns`."""
        plain = self.path and self.path.suffix.lower() in PARQUET and not self.source.rename
        return self.path if plain else None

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

    def with_numbers(self, names: Sequence[str], numbers: Collection[str]) -> pl.DataFrame | None:
        """These columns of a CSV file, with `numbers` parsed as they are read, which is quickest.

        None if any of their cells is more than a plain number, or if `frame` has been changed.
        """
        if not (numbers and self.text and self.text.frame is self.frame):
            return None
        frame = self.text.with_numbers(numbers)
        if len(names) < len(self.columns):
            frame = frame.select(pl.nth([self._positions[name] for name in names]))
        try:
            return frame.collect()
        except pl.exceptions.ComputeError:
            return None

    @cached_property
    def top(self) -> pl.DataFrame:
        """The first row."""
        with self.reading():
            return self.frame.head(1).collect() if self._head is None else self._head[:1]

    def labelled(self, column: pl.Series) -> pl.Series:
        """A column that is read as names or dates, with any labels in place of their codes."""
        if labels := self.labels.get(column.name):
            codes = column.cast(pl.Float64)
            return codes.replace_strict(
                labels, default=column.cast(pl.String), return_dtype=pl.String
            )
        return column

    def as_names(self, column: pl.Series) -> pl.Series:
        """A column as text, without the apostrophes that keep a CSV file's names from running."""
        names = column.cast(pl.String)
        guarded = self.separator and names.str.starts_with("'").any()
        return names.str.replace(GUARDED_TEXT, "${1}") if guarded else names

    def sample(self, name: str) -> pl.Series:
        """The filled cells at the top of a column, as text."""
        if name not in self._samples:  # Each reading of a text file parses its whole lines.
            self._samples[name] = self._sample(name)
        return self._samples[name]

    @cached_property
    def _head(self) -> pl.DataFrame | None:
        is_narrow = self.separator and len(self.columns) <= _NARROW
        return self.frame.head(_SAMPLE_ROWS).collect() if is_narrow else None

    def _sample(self, name: str) -> pl.Series:
        with self.reading():
            if self._head is not None:
                column = self._head.to_series(self._positions[name])
            else:
                column = self.select([name]).head(_SAMPLE_ROWS).collect().to_series()
        column = self.labelled(column).alias("")
        if column.dtype.is_nested() or column.dtype == pl.Object:
            return pl.Series(dtype=pl.String)
        cells = column.cast(pl.String).str.strip_chars()
        return cells.filter(~cells.is_in(BLANKS))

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

    def dates(self, column: pl.Series, *, year_means: int | None = None) -> pl.Series:
        """A column of this table as dates. A bare year is allowed if `year_means` is a month."""
        where = f"{self.label}, column {column.name}"
        dates = parse_dates(
            column,
            where,
            order=None if self.source.dates == "swapped" else self.source.dates,
            year_means=year_means,
            remedy=f"Say which: {self.source.spelled('dates', 'day-first')} (or month-first).",
        )
        return mended_dates(dates, column, self.source, where)

    def digest(self) -> Digest:
        """The input's hash. That of a large file waits until it is needed."""
        path, digest = self.source.path, self._file_hash or self._frame_hash
        later = path and path.is_file() and path.stat().st_size > _BYTES_HASHED_AT_ONCE
        return digest if later else digest()

    def provenance(
        self,
        layout: str = "table",
        units: str | None = None,
        notes: Sequence[str] = (),
        digest: Digest = None,
    ) -> Provenance:
        """The input's record for `run.json`. Give its `digest` if that is at hand."""
        path = self.source.path
        download = download_record(path) if path else None
        sha256, options = digest or self.digest(), self.source.options
        record = Provenance(self.label, sha256, layout, units, options, tuple(notes), download)
        return record.adding(alerts=self.alerts)

    def _frame_hash(self) -> str:
        """Of the rows' hashes: far quicker than SHA-256 over every cell."""
        rows = self.frame.collect().hash_rows().to_numpy().tobytes()
        return hashlib.sha256(repr(self.columns).encode() + rows).hexdigest()

    def reading(self) -> AbstractContextManager[None]:
        """Wrap any use of `frame` in this, so that a broken file gets a plain message."""
        return _reading(self.source, self.check_lines)

    def check_lines(self) -> None:
        """Refuse a text file that is not all text, or in which a line has lost or gained a cell."""
        if self.path and self.separator:
            source = replace(self.source, encoding=self.encoding)
            check_lines(self.path, source, self.separator, self.preamble, len(self.columns))


@contextmanager
def _reading(source: Source, diagnose: Callable[[], None] = lambda: None) -> Iterator[None]:
    try:
        yield
    except FactorzooError:
        raise
    except _FAULTS as error:
        with suppress(OSError, csv.Error):
            diagnose()
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{source.label} cannot be read: {cause}. Correct the file, or export it again."
        ) from error


def open_table(given: Input) -> Table:
    """Find the table in a file or frame. Of a text or Parquet file, only the top is read."""
    table = _opened(as_source(given))
    if not table.source.rename:
        return table
    names = {table.column(old): new for old, new in renaming(table.source.rename).items()}
    column_names([names.get(name, name) for name in table.columns], table.label)
    labels = {names.get(name, name): texts for name, texts in table.labels.items()}
    known = {names.get(name, name): facts for name, facts in table.known.items()}
    return replace(table, frame=table.frame.rename(names), labels=labels, known=known)


def _opened(source: Source) -> Table:
    path = source.path
    if path is None:
        frame, known = frame_of(source.data)
        rows = scan_frame(frame, source.label)
        return Table(source, rows, known=known or known_of_rows(rows))
    if path.is_dir():
        refuse_unfinished_search(path)
        handover = saved_handover(path)
        if handover is None:
            raise unreadable_folder(path)
        file = path / f"{handover.table}.csv"
        if not file.exists():  # An older run gains the table as it is loaded.
            frame, known = frame_of(loaded_run(path))
            return Table(source, scan_frame(frame, source.label), known=known)
        table = _opened_file(replace(source, data=file))
        return replace(table, known=handover.known)
    table = _opened_file(source)
    handover = saved_handover(path.parent, path.stem) if path.suffix == ".csv" else None
    return replace(table, known=handover.known) if handover else table


def _opened_file(source: Source) -> Table:
    path = source.path
    assert path
    require(path.exists(), f"{source.data} does not exist. Check the path.")
    require(
        not source.sheet or path.suffix.lower() in (*WORKBOOKS, *R_FILES, ".zip"),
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
