"""Find the header of a table among titles and notes, and make its names usable."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_low

from factorzoo.data.files.numbers import BLANKS
from factorzoo.errors import listed, require

DATE_NAMES = (
    "date", "month", "yyyymm", "eom", "observationdate", "yearmonth", "yearmon", "ym", "mthcaldt",
    "caldt", "dates", "mdate", "yyyymmdd", "period", "time", "datum",
)  # fmt: skip
_KEY_NAMES = {*DATE_NAMES, "year", "name", "acronym", "characteristic", "permno", "gvkey", "id"}
_UNNAMED = "unnamed column"
_NO_NAME = re.compile(r"|Unnamed: \d+|__index\w+")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_VALUE = re.compile(rf"[-+−(]?[\d.,]*\d[\d.,/: -]*(e[-+]?\d+)?[%)]?|\d*[ -]?{_MONTH}[ -]\d+", re.I)


def simplified(name: str) -> str:
    """A name without case, spaces and punctuation, for matching what people type."""
    return _NOT_A_LETTER.sub("", name.casefold()) or name


def match_name(name: str, known: Sequence[str]) -> str | None:
    """The known name that the user means: the same text, or the only one that is close."""
    if name in known:
        return name
    for fold in (str.casefold, simplified):
        close = [other for other in known if fold(other) == fold(name)]
        if len(close) == 1:
            return close[0]
    return None


def is_unnamed(name: str) -> bool:
    return name.startswith(_UNNAMED)


def _filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell]


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date, as opposed to a name."""
    return bool(_VALUE.fullmatch(cell))


def _is_data(row: Sequence[str]) -> bool:
    cells = [cell for cell in row if cell not in BLANKS]
    return 2 * sum(map(is_value, cells)) > len(cells)


def has_key(row: Sequence[str]) -> bool:
    return any(simplified(cell) in _KEY_NAMES for cell in row)


def find_header(rows: Sequence[Sequence[str]], label: str) -> int:
    """The index of the header among a table's first rows, whose cells are stripped."""
    used = [i for i, row in enumerate(rows) if any(row)]
    require(used, f"{label} is empty. Export it again.")
    body = [rows[i] for i in used[len(used) // 2 :]]
    typical = median_low(len(_filled(row)) for row in body)
    # A header may leave the name of its first column empty, as French's and R's files do.
    wide = [
        i
        for i in used
        if len(_filled(rows[i])) + (not rows[i][0]) >= max(typical, min(2, len(rows[i])))
        and (typical == 1 or len(rows[i]) > 1)
    ]
    first_data = next((i for i in wide if _is_data(rows[i]) and not has_key(rows[i])), None)
    above = [i for i in (wide or used) if first_data is None or i < first_data]
    above = above or [i for i in used if i < (first_data or 0) and has_key(rows[i])]
    if not above and first_data is not None:
        # Series may be numbered, as deciles are; the name above their dates is then no date.
        corner = rows[first_data][0]
        if not corner or (not re.search(r"\d", corner) and is_value(body[-1][0])):
            return first_data
    require(above, f"{label} starts with data. Add a first row that names the columns.")
    keyed = [i for i in above if has_key(rows[i])]
    # Among rows with key words, "Date: 2024-05-01" above the table is the narrower or earlier.
    if keyed:
        return max(keyed, key=lambda i: (not _is_note(rows[i]), len(_filled(rows[i])), -i))
    return above[0] if first_data is None else above[-1]


def _is_note(row: Sequence[str]) -> bool:
    cells = _filled(row)
    return len(cells) == 1 or (len(cells) == 2 and is_value(cells[1]))


def column_names(header: Sequence[str], label: str) -> list[str]:
    """The header's cells as distinct names."""
    cells = [cell.strip() for cell in header]
    require(cells, f"{label} has no columns.")
    names = [f"{_UNNAMED} {i}" if _NO_NAME.fullmatch(c) else c for i, c in enumerate(cells, 1)]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    require(not repeated, f"{label} has several columns named {listed(repeated)}. Rename them.")
    return names
