"""Find the header of a table among titles and notes, and make its names usable."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import median_low
from typing import NamedTuple, TypeAlias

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
_CELLS_TO_JUDGE_A_ROW = 50
_STARTS_LIKE_DATE = re.compile(r"\d{5,8}$|\d+[-/mM]\w|\d+\.\d+\.|.*[^\W\deE]{3}")
_UNNAMED = "unnamed column"
_NO_NAME = re.compile(r"|Unnamed: \d+|__index\w+")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_NUMBER = r"[-+−(]?[\d.,]*\d[\d.,/: -]*(e[-+]?\d+)?[%)]?"
_NAMED_MONTH = r"\d*[ -]?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[ -]\d+"
_TIME_STAMP = r"\d[\d./-]{5,9}[T ]\d\d?:\d\d[\d:.]* ?([a-z]{1,4}|[-+][\d:]+)?"
_VALUE = re.compile(f"{_NUMBER}|{_NAMED_MONTH}|{_TIME_STAMP}", re.I)
# How pandas names a column with several levels in a Parquet file.
_QUOTED_LEVELS = re.compile(r"\('.*', '.*'\)")
# Our own CSV files put an apostrophe before text that a spreadsheet would run as a formula.
GUARDED_TEXT = r"^'('*[=+\-@\t\r])"

Row: TypeAlias = Sequence[str]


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


def joined(levels: Iterable[object]) -> str:
    """One name for a column with several header rows or index levels, such as `(16, 60)`."""
    parts = [text for level in levels if (text := str(level).strip())]
    return f"({', '.join(parts)})" if len(parts) > 1 else "".join(parts)


def levels_of(name: str) -> tuple[str, ...]:
    """The parts that `joined` made a name of. A plain name has one."""
    is_joined = name.startswith("(") and name.endswith(")") and ", " in name
    return tuple(name[1:-1].split(", ")) if is_joined else (name,)


def column_names(header: Row, label: str) -> list[str]:
    """The header's cells as distinct names."""
    cells = [cell.strip() for cell in header]
    require(cells, f"{label} has no columns.")
    cells = [joined(c[2:-2].split("', '")) if _QUOTED_LEVELS.fullmatch(c) else c for c in cells]
    names = [f"{_UNNAMED} {i}" if _NO_NAME.fullmatch(c) else c for i, c in enumerate(cells, 1)]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    require(not repeated, f"{label} has several columns named {listed(repeated)}. Rename them.")
    return names


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date, as opposed to a name."""
    return bool(_VALUE.fullmatch(cell))


def has_key(row: Row) -> bool:
    """Whether a row has a name that only a header would, such as `date` or `permno`."""
    return any(simplified(cell) in _KEY_NAMES for cell in row)


def _filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]


def _is_data(row: Row) -> bool:
    """Whether most of a row's cells are numbers or dates."""
    cells = [cell for cell in row if cell not in _BLANK]
    return 2 * sum(map(is_value, cells)) > len(cells)


def _is_note(row: Row) -> bool:
    """Whether a row is one remark, or a label with its value, as "Date:, 2024-05-01" is."""
    cells = _filled(row)
    return len(cells) == 1 or (len(cells) == 2 and is_value(cells[1]))


def _describes(row: Row, header: Row) -> bool:
    """Whether a row has words under all the names, as a row of descriptions or units has."""
    cells = [cell for cell, name in zip(row[1:], header[1:], strict=False) if name]
    has_words = bool(cells) and not any(cell in _BLANK or is_value(cell) for cell in cells)
    return has_words and not is_value(row[0])


def _are_names(cells: Row) -> bool:
    """Whether these cells could name their columns: none is empty, and none repeats."""
    return all(cells) and len(set(cells)) == len(cells)


class Header(NamedTuple):
    """The indices of the header and of the first row of data, and the columns' names."""

    row: int
    body: int
    cells: Row
    alerts: tuple[str, ...] = ()


def read_header(rows: Sequence[Row], label: str) -> Header:
    """The header among a table's first rows, whose cells are stripped."""
    require(any(map(any, rows)), f"{label} is empty. Export it again.")
    if stacked := _stacked_header(rows):
        return stacked
    used = _without_footer(rows)
    wide = _wide_rows(rows, used)
    data = next((i for i in wide if _is_data(rows[i]) and not has_key(rows[i])), None)
    if data is None:
        candidates = wide or used
        return _header_at(rows, _row_with_key(rows, candidates, otherwise=candidates[0]))
    above = [i for i in wide if i < data] or [i for i in used if i < data and has_key(rows[i])]
    if above:
        return _header_at(rows, _row_with_key(rows, above, _row_of_names(rows, above, data)))
    if _numbers_the_series(rows[data], last_row=rows[used[-1]]):
        return _header_at(rows, data)
    return _no_header(rows, data)


def _without_footer(rows: Sequence[Row]) -> list[int]:
    """The rows that are not empty, less the notes below the data, which may outnumber it."""
    used = [i for i, row in enumerate(rows) if any(row)]
    notes = {i for i in used if len(_filled(rows[i])) == 1}
    data = (
        i for i in reversed(used) if i not in notes and _is_data(rows[i][:_CELLS_TO_JUDGE_A_ROW])
    )
    last = next(data, len(rows))
    return [i for i in used if i <= last or i not in notes]


def _wide_rows(rows: Sequence[Row], used: list[int]) -> list[int]:
    """The rows with as many filled cells as the lower half of the table has. Titles have fewer."""
    usual = median_low(len(_filled(rows[i])) for i in used[len(used) // 2 :])

    def is_wide(row: Row) -> bool:
        # The first cell always counts: French's and R's headers leave it empty.
        width = 1 + len(_filled(row[1:]))
        return usual == 1 if len(row) == 1 else width >= max(usual, 2)

    return [i for i in used if is_wide(rows[i])]


def _row_with_key(rows: Sequence[Row], candidates: list[int], otherwise: int) -> int:
    """The fullest candidate that has a key's name. A note counts only if no other row has one."""
    keyed = [i for i in candidates if has_key(rows[i])]
    return min(keyed, key=lambda i: (_is_note(rows[i]), -len(_filled(rows[i]))), default=otherwise)


def _row_of_names(rows: Sequence[Row], above: list[int], data: int) -> int:
    """The first row of distinct names with only descriptions below; else the last above."""
    for i in above[-_MOST_HEADER_ROWS:]:
        row = rows[i]
        distinct = row[0] and len(set(row)) == len(row) == len(rows[data])
        if distinct and all(_describes(below, row) for below in rows[i:data]):
            return i
    return above[-1]


def _numbers_the_series(row: Row, last_row: Row) -> bool:
    """Whether a first row of numbers is a header after all, as one of deciles is."""
    only_counts = all(re.fullmatch(r"\d\d?", cell) for cell in row)
    has_decimals = any("." in cell for cell in last_row)
    word_above_dates = not re.search(r"\d", row[0]) and is_value(last_row[0])
    return not row[0] or word_above_dates or (only_counts and has_decimals)


def _header_at(rows: Sequence[Row], top: int) -> Header:
    """The header in this row. Rows of descriptions between it and the data are left out."""
    below = rows[top + 1 : top + _MOST_HEADER_ROWS + 1]
    described = next((i for i, row in enumerate(below) if not _describes(row, rows[top])), 0)
    if not described or not _is_data(below[described]):
        return Header(top, top + 1, rows[top])
    texts = "; ".join(listed(_filled(row), 3) for row in below[:described])
    alert = f"Left out the words below the header: {texts}."
    return Header(top, top + 1 + described, rows[top], (alert,))


def _no_header(rows: Sequence[Row], data: int) -> Header:
    dates = ["date"] if _STARTS_LIKE_DATE.match(rows[data][0]) else []
    numbers = [str(i + 1) for i in range(len(rows[data]) - len(dates))]
    alert = "It has no header, so its columns were numbered from 1."
    return Header(data, data, dates + numbers, (alert,))


def _stacked_header(rows: Sequence[Row]) -> Header | None:
    """A header of several rows that name the columns together, as pandas saves a grid of trials.

    Below those rows, pandas puts the name of the dates on a row of its own.
    """
    body = next((i for i, row in enumerate(rows) if len(row) > 1 and is_value(row[0])), 0)
    above = [i for i in range(body) if any(rows[i])]
    dates_name = rows[above.pop()][0] if above and not any(rows[above[-1]][1:]) else ""
    above = [i for i in above if len(rows[i]) == len(rows[body])]
    named = [c for c in range(1, len(rows[body])) if any(rows[i][c] for i in above)]
    if not dates_name and any(_are_names([rows[i][c] for c in named]) for i in above):
        return None  # One row is enough, and the others are titles or descriptions.
    # A title has nothing above the first series, as each level of a header has.
    levels = [i for i in above[-_MOST_HEADER_ROWS:] if rows[i][named[0]]] if named else []
    if len(levels) < 2:
        return None
    names = _joined_levels([rows[i] for i in levels])
    return Header(levels[0], body, [dates_name, *names]) if _are_names(_filled(names)) else None


def _joined_levels(levels: Sequence[Row]) -> list[str]:
    """The name of each column but the first. A workbook leaves merged cells empty."""
    names, upper = [], [""] * (len(levels) - 1)
    for *cells, lowest in zip(*(row[1:] for row in levels), strict=True):
        upper = [cell or left for cell, left in zip(cells, upper, strict=True)] if lowest else cells
        names.append(joined([*upper, lowest]))
    return names
