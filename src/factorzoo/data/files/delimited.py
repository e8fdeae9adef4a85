"""Text tables: find the separator and the header, and scan the rows below as text."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple, TextIO

import polars as pl
from charset_normalizer import from_bytes

from factorzoo.data.files import limits
from factorzoo.data.files.headers import (
    GUARDED_TEXT,
    Header,
    column_names,
    has_key,
    is_value,
    read_header,
)
from factorzoo.data.files.sources import Source
from factorzoo.errors import InputError

if TYPE_CHECKING:
    from _csv import Reader

# On a tie the earlier wins: a comma may be a decimal mark, and a space may be in a name.
_SEPARATORS = "\t;|, "
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 1_000_000
_SAMPLE_BYTES = 1 << 22
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NO_LABELS: Mapping[str, Mapping[float, str]] = MappingProxyType({})
_DATA_LINE = re.compile(r"\W*\d")


class TextScan(NamedTuple):
    """A text file as a `frame` of text cells, and how to scan it with some columns as numbers."""

    frame: pl.LazyFrame
    with_numbers: Callable[[Collection[str]], pl.LazyFrame]


class Scanned(NamedTuple):
    frame: pl.LazyFrame
    preamble: str = ""
    separator: str | None = None
    alerts: tuple[str, ...] = ()
    labels: Mapping[str, Mapping[float, str]] = _NO_LABELS
    encoding: str | None = None
    text: TextScan | None = None


def is_french(preamble: str) -> bool:
    """Whether the text above a table is that of Ken French's data library."""
    return bool(re.search(r"created (by |using )[^\n]*\d{6} (CRSP|Bloomberg) database", preamble))


def french_block(rows: Iterable[Sequence[str]]) -> Iterator[Sequence[str]]:
    """The rows up to the next title or header. French's later blocks are other statistics."""
    return takewhile(lambda row: not any(row) or (row[0] and any(map(is_value, row))), rows)


def scan_text(path: Path, source: Source, scratch: Path) -> Scanned:
    """A text file as a lazy table of text cells."""
    source = replace(source, encoding=source.encoding or _encoding(path))
    with _opened(path, source) as file:
        lines = _top_lines(file)
        if lines and "\0" in lines[0]:
            raise UnicodeError
        separator = max(_SEPARATORS, key=lambda mark: _regularity(lines, mark))
        rows, starts = _records(lines, separator)
        french = _french_header(rows)
        _name_row_names(rows[french or 0 :])
        header = (
            Header(french, french + 1, rows[french]) if french else read_header(rows, source.label)
        )
        preamble, skip = "".join(lines[: starts[header.row]]), starts[header.body]
        limits.check_limit(source.label, len(header.cells) - 2, limits.MAX_SERIES, "series")
        names = column_names([re.sub(GUARDED_TEXT, r"\1", c) for c in header.cells], source.label)
        found = preamble, separator, header.alerts, _NO_LABELS, source.encoding
        quick = not (french or source.encoding) and separator != " "
        if quick and _polars_can_read(lines[skip:], rows[header.row :], separator):
            scan = partial(_scan, path, names, separator, skip)
            text = TextScan(scan(), scan)
            return Scanned(text.frame, *found, text if separator == "," else None)
        file.seek(0)
        body = _tidied(islice(file, skip, None), separator, len(names))
        tidy = scratch / "tidy.csv"
        with tidy.open("w", encoding="utf-8", newline="") as copy:
            writer = csv.writer(copy, lineterminator="\n")
            writer.writerows(french_block(body) if french else body)
        return Scanned(_scan(tidy, names, ",", 0), *found)


def check_lines(path: Path, source: Source, separator: str, preamble: str, width: int) -> None:
    """Refuse a line with too few or too many cells, whose numbers would be in the wrong columns.

    Some programs leave out the empty cells that end a line, so a run of short lines is sound,
    unless only spaces mark the cells.
    """
    cells = {}
    with _opened(path, source) as file:
        for number, line in enumerate(file, 1):
            in_quotes = '"' in line and line.count('"') % 2  # Finding is far quicker than counting.
            if in_quotes or not _DATA_LINE.match(line) or line in preamble:
                continue
            cells[number] = line.count(separator) + 1
            if cells[number] != width or separator == " ":
                row = next(_reader([line], separator))
                cells[number] = len(row) if any(row[width:]) else min(len(row), width)
    for number, count in cells.items():
        alone = cells.get(number - 1) == width == cells.get(number + 1, width)
        if count > width or (1 < count < width and (alone or separator == " ")):
            raise InputError(
                f"{source.label}, line {number} has {'more' if count > width else 'fewer'} cells "
                f"than the header ({count:,}, not {width:,}). Give each column one cell, with NA "
                "for a missing value, and quote numbers that hold a comma."
            )


def _top_lines(file: TextIO) -> list[str]:
    """Enough lines to find the header by. Of a wide table, a few rows of data will do."""
    lines = [*islice(file, 10), *file.readlines(_SAMPLE_CHARACTERS // 20)]
    if len(lines) < _SAMPLE_LINES and not all(map(_DATA_LINE.match, lines[-5:])):
        lines += file.readlines(_SAMPLE_CHARACTERS)
    return lines[:_SAMPLE_LINES]


def _encoding(path: Path) -> str | None:
    """The first of the usual encodings in which the file's top is text; None for UTF-8."""
    with path.open("rb") as file:
        top = file.read(_SAMPLE_BYTES)
    if top.isascii() and b"\0" not in top:  # UTF-16 has a zero byte beside each such letter.
        return None
    if len(top) == _SAMPLE_BYTES:
        top = top.rstrip(bytes(range(128, 256)))  # The cut may have split a character.
    # A table of numbers is no prose, so how much it looks like a language must not count.
    fits = from_bytes(top, cp_isolation=_ENCODINGS, threshold=10.0, preemptive_behaviour=False)
    names = {name for fit in fits for name in fit.could_be_from_charset}
    return None if "utf_8" in names else next((name for name in _ENCODINGS if name in names), None)


@contextmanager
def _opened(path: Path, source: Source) -> Iterator[TextIO]:
    try:
        with path.open(encoding=source.encoding or "utf-8-sig", newline="") as file:
            yield file
    except (UnicodeError, LookupError):
        raise InputError(
            f"{source.label} is not {source.encoding or 'UTF-8'} text. Save it as CSV UTF-8, or "
            f"name its encoding, as in {source.spelled('encoding', 'cp1252')}."
        ) from None


def _reader(lines: Iterable[str], separator: str) -> "Reader":
    stripped = (line.strip() + "\n" for line in lines) if separator == " " else lines
    return csv.reader(stripped, delimiter=separator, skipinitialspace=True)


def _records(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and the line at which each starts: a quoted cell may hold line breaks."""
    rows, starts = [], [0]
    reader = _reader(lines, separator)
    for row in reader:
        rows.append([cell.strip() for cell in row])
        starts.append(reader.line_num)
    return rows, starts


def _name_row_names(rows: list[list[str]]) -> None:
    """R leaves the first cell out of the header, above the dates or numbers that name the rows."""
    if len(rows) < 3 or not rows[0] or {len(row) for row in rows[1:3]} != {len(rows[0]) + 1}:
        return
    numbered = (rows[1][0], rows[2][0]) == ("1", "2")
    # Below a header that names the dates, a surplus cell is a fault of the file.
    if rows[1][-1] and (numbered or (is_value(rows[1][0]) and not has_key(rows[0]))):
        rows[0].insert(0, "")


def _regularity(lines: list[str], separator: str) -> float:
    """How many lines have the usual number of cells. Prose has no usual number."""
    marked = (line[:100_000] for line in lines if separator in line)
    widths = Counter(len(next(_reader([line], separator))) for line in marked)
    if any(len(line) > 100_000 for line in lines):
        return sum(count for width, count in widths.items() if width > 100)
    regular = max((count for width, count in widths.items() if width > 1), default=0)
    return regular / 4 if separator == " " else regular


def _french_header(rows: list[list[str]]) -> int | None:
    first = next((i for i, row in enumerate(rows) if len(row) > 1 and is_value(row[0])), 0)
    return first - 1 if is_french("\n".join(map(" ".join, rows[:first]))) else None


def _polars_can_read(lines: list[str], rows: list[list[str]], separator: str) -> bool:
    """Whether the quick way will do: no padding, no bare carriage returns, no surplus cells."""
    padded = any(line.endswith("\r") or f'{separator} "' in line for line in lines[:20])
    return not padded and max(map(len, rows)) == len(rows[0])


def _tidied(lines: Iterable[str], separator: str, width: int) -> Iterator[list[str]]:
    for row in _reader(lines, separator):
        yield [cell.strip() for cell in (row if any(row[width:]) else row[:width])]


def _scan(
    path: Path, names: list[str], separator: str, skip: int, numbers: Collection[str] = ()
) -> pl.LazyFrame:
    # R writes NA for a missing number. In text it may be a name, so that gets a mark that none has.
    blanks = {name: "NA" if name in numbers else "\0" for name in names} if numbers else None
    return pl.scan_csv(
        path,
        has_header=False,
        skip_lines=skip,
        separator=separator,
        schema={name: pl.Float64() if name in numbers else pl.String() for name in names},
        null_values=blanks,
        missing_columns="insert",
        raise_if_empty=False,
        glob=False,
    )
