"""Text tables: find the separator and the header, and scan the rows below as text."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

import polars as pl

from factorzoo.data import limits
from factorzoo.data.headers import column_names, find_header
from factorzoo.data.sources import Source
from factorzoo.errors import InputError

# On a tie the earlier wins: a comma may be a decimal mark, and a space may be in a name.
_SEPARATORS = "\t;|, "
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 8_000_000
_FRENCH_ROW = re.compile(r"\s*\"?\d{6}(\d\d)?\"?\s*[,;\t]")


class Scanned(NamedTuple):
    frame: pl.LazyFrame
    preamble: str = ""
    separator: str | None = None


def is_french(preamble: str) -> bool:
    """Whether the text above a table is that of Ken French's data library."""
    return bool(re.search(r"created (by |using )[^\n]*\d{6} (CRSP|Bloomberg) database", preamble))


def scan_text(path: Path, source: Source, scratch: Path) -> Scanned:
    """A text file as a lazy table of text cells."""
    try:
        with path.open(encoding=source.encoding or "utf-8-sig", newline="") as file:
            lines = list(islice(file.readlines(_SAMPLE_CHARACTERS), _SAMPLE_LINES))
            if lines and "\0" in lines[0]:
                raise UnicodeError
            separator = max(_SEPARATORS, key=lambda mark: _regularity(lines, mark))
            rows = [_cells(line, separator) for line in lines]
            top = _french_header(lines) or find_header(rows, source.label)
            preamble = "".join(lines[:top])
            limits.check_limit(source.label, len(rows[top]) - 2, limits.MAX_SERIES, "series")
            names = column_names(rows[top], source.label)
            file.seek(0)
            body: Iterable[str] = islice(file, top + 1, None)
            if is_french(preamble):
                body = takewhile(_FRENCH_ROW.match, body)  # Later blocks are other statistics.
            elif _polars_can_read(lines, top, separator) and not source.encoding:
                return Scanned(_scan(path, names, separator, top + 1), preamble, separator)
            tidy = scratch / "tidy.csv"
            with tidy.open("w", encoding="utf-8", newline="") as copy:
                csv.writer(copy, lineterminator="\n").writerows(
                    _tidied(body, separator, len(names))
                )
            return Scanned(_scan(tidy, names, ",", 0), preamble, separator)
    except (UnicodeError, LookupError):
        raise not_text(source) from None


def not_text(source: Source) -> InputError:
    return InputError(
        f"{source.label} is not {source.encoding or 'UTF-8'} text. Save it as CSV UTF-8, or name "
        f"its encoding, as in {source.spelled('encoding', 'cp1252')}."
    )


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    stripped = (line.strip() + "\n" for line in lines) if separator == " " else lines
    return csv.reader(stripped, delimiter=separator, skipinitialspace=True)


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(_reader([line], separator), [])]


def _regularity(lines: list[str], separator: str) -> float:
    """How many lines have the usual number of cells. Prose has no usual number."""
    widths = Counter(len(_cells(line[:100_000], separator)) for line in lines if separator in line)
    if any(len(line) > 100_000 for line in lines):
        return sum(count for width, count in widths.items() if width > 100)
    regular = max((count for width, count in widths.items() if width > 1), default=0)
    return regular / 4 if separator == " " else regular


def _french_header(lines: list[str]) -> int | None:
    first = next((i for i, line in enumerate(lines) if _FRENCH_ROW.match(line)), 0)
    return first - 1 if first and is_french("".join(lines[:first])) else None


def _polars_can_read(lines: list[str], top: int, separator: str) -> bool:
    """Whether the quick way will do: no padding, no bare carriage returns, no surplus cells."""
    width = len(_cells(lines[top], separator))
    return separator != " " and not any(
        line.endswith("\r") or f'{separator} "' in line or len(_cells(line, separator)) > width
        for line in lines[top : top + 20]
    )


def _tidied(lines: Iterable[str], separator: str, width: int) -> Iterator[list[str]]:
    for row in _reader(lines, separator):
        yield [cell.strip() for cell in (row if any(row[width:]) else row[:width])]


def _scan(path: Path, names: list[str], separator: str, skip: int) -> pl.LazyFrame:
    return pl.scan_csv(
        path,
        has_header=False,
        skip_lines=skip,
        separator=separator,
        schema=dict.fromkeys(names, pl.String),
        missing_columns="insert",
        raise_if_empty=False,
        glob=False,
    )
