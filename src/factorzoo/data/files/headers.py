"""Find the header of a table among titles and notes, and make its names usable."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from factorzoo.data.files.numbers import BLANKS
from factorzoo.errors import listed, require

DATE_NAMES = (
    "date", "month", "yyyymm", "eom", "observationdate", "yearmonth", "yearmon", "ym", "mthcaldt",
    "caldt", "dates", "mdate", "yyyymmdd", "period", "time", "datum",
)  # fmt: skip
OSAP_NAMES = (
    "AbnormalAccruals", "AccrualsBM", "AnnouncementReturn", "AssetGrowth", "BMdec", "BetaFP",
    "CBOperProf", "ChInvIA", "CompEquIss", "IdioVol3F", "Mom12m", "ShareIss1Y", "STreversal",
)  # fmt: skip
_KEY_NAMES = {*DATE_NAMES, "year", "name", "acronym", "characteristic", "permno", "gvkey", "id"}
_BLANK = frozenset(BLANKS)
_MOST_HEADER_ROWS = 4
_STARTS_LIKE_DATE = re.compile(r"\d{5,8}$|\d+[-/mM]\w|\d+\.\d+\.|.*[^\W\deE]{3}")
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


def match_names(names: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    """Pair names with known ones: as written, then but for case, then but for punctuation.

    Names that would then be alike stay unpaired.
    """
    pairs = {name: name for name in set(names) & set(known)}
    for fold in (str.casefold, simplified):
        taken = set(pairs.values())
        left = [(fold(name), name) for name in names if name not in pairs]
        free = [(fold(name), name) for name in known if name not in taken] if left else []
        ours, theirs = (Counter(key for key, _ in side) for side in (left, free))
        partner = dict(free)
        pairs |= {name: partner[key] for key, name in left if ours[key] == theirs[key] == 1}
    return pairs


def is_unnamed(name: str) -> bool:
    return name.startswith(_UNNAMED)


def _filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell]


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date, as opposed to a name."""
    return bool(_VALUE.fullmatch(cell))


def _is_data(row: Sequence[str]) -> bool:
    cells = [cell for cell in row if cell not in _BLANK]
    return 2 * sum(map(is_value, cells)) > len(cells)


def has_key(row: Sequence[str]) -> bool:
    return any(simplified(cell) in _KEY_NAMES for cell in row)


class Header(NamedTuple):
    """The indices of the header and of the first row of data, and the columns' names."""

    row: int
    body: int
    cells: Sequence[str]
    alerts: tuple[str, ...] = ()


def read_header(rows: Sequence[Sequence[str]], label: str) -> Header:
    """The header among a table's first rows, whose cells are stripped."""
    top, has_names = _find_header(rows, label)
    if not has_names:
        dated = bool(_STARTS_LIKE_DATE.match(rows[top][0]))
        numbers = map(str, range(1, len(rows[top]) + 1 - dated))
        alert = "It has no header, so its columns were numbered from 1."
        return Header(top, top, ["date"] * dated + list(numbers), (alert,))
    below = rows[top + 1 : top + _MOST_HEADER_ROWS + 1]
    extra = next((i for i, row in enumerate(below) if not _describes(row, rows[top])), 0)
    if not extra or not _is_data(below[extra]):
        return Header(top, top + 1, rows[top])
    texts = "; ".join(listed(_filled(row), 3) for row in below[:extra])
    return Header(
        top, top + 1 + extra, rows[top], (f"Left out the words below the header: {texts}.",)
    )


def _describes(row: Sequence[str], header: Sequence[str]) -> bool:
    """Whether a row has words under all the names, as a row of descriptions or units has."""
    cells = [cell for cell, name in zip(row[1:], header[1:], strict=False) if name]
    has_words = bool(cells) and not any(cell in _BLANK or is_value(cell) for cell in cells)
    return has_words and not is_value(row[0])


def _find_header(rows: Sequence[Sequence[str]], label: str) -> tuple[int, bool]:
    """The index of the header; or, with False, of the first row of a table that has none."""
    used = [i for i, row in enumerate(rows) if any(row)]
    require(used, f"{label} is empty. Export it again.")
    filled = [len(row) - row.count("") for row in rows]
    if 1 in filled:  # Notes below the data may outnumber its rows.
        data = (i for i in reversed(used) if filled[i] > 1 and _is_data(rows[i][:50]))
        last = next(data, len(rows))
        used = [i for i in used if i <= last or filled[i] > 1]
    typical, bottom = median_low(filled[i] for i in used[len(used) // 2 :]), rows[used[-1]]
    # A header may leave the name of its first column empty, as French's and R's files do.
    wide = [
        i
        for i in used
        if filled[i] + (not rows[i][0]) >= max(typical, min(2, len(rows[i])))
        and (typical == 1 or len(rows[i]) > 1)
    ]
    first_data = next((i for i in wide if _is_data(rows[i]) and not has_key(rows[i])), None)
    above = [i for i in (wide or used) if first_data is None or i < first_data]
    above = above or [i for i in used if i < (first_data or 0) and has_key(rows[i])]
    if not above and first_data is not None:
        # Series may be numbered, as deciles are; the name above their dates is then no date.
        corner = rows[first_data][0]
        counted = all(re.fullmatch(r"\d\d?", cell) for cell in rows[first_data]) and "." in "".join(
            bottom
        )
        return first_data, counted or not corner or (
            not re.search(r"\d", corner) and is_value(bottom[0])
        )
    # Among rows with key words, "Date: 2024-05-01" above the table is the narrower or earlier.
    for i in sorted(above, key=lambda i: (_is_note(rows[i]), -filled[i])):
        if has_key(rows[i]):
            return i, True
    if first_data is None:
        return above[0], True
    # Of several rows of words just above the data, the first with distinct names is the header.
    stacked = [
        i
        for i in above[-_MOST_HEADER_ROWS:]
        if len(set(rows[i])) == len(rows[i]) == len(rows[first_data])
        and rows[i][0]
        and all(_describes(row, rows[i]) for row in rows[i:first_data])
    ]
    return (stacked or above[-1:])[0], True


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
