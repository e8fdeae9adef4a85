"""Calendar months as whole numbers (year × 12 + month − 1), and the ways that people write them.

A column is read as a whole: one value with a day above 12 settles day-or-month for all of it.
"""

import calendar
import datetime
import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import polars as pl

from factorzoo.errors import InputError, require

_YEARS = range(1600, 2201)
_EXCEL_EPOCH = datetime.date(1899, 12, 30)
_SAS_EPOCH = datetime.date(1960, 1, 1)
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
# The usual spelling, which Polars reads many times faster.
_ISO = r"^(19|20)\d\d-\d\d(-\d\d)?$"
_PLAIN_MONTH = re.compile(r"(19|20)[0-9]{2}-(0[1-9]|1[0-2])")
_CLOCK = re.compile(r"[t ]\s*\d{1,2}:\d\d.*$")
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_FILLER = {"m", "st", "nd", "rd", "th", "年", "月", "日"}

_Parts = tuple[int, int, int]


def month_number(year: int, month: int) -> int:
    return 12 * year + month - 1


def format_month(month: int) -> str:
    return f"{month // 12:04d}-{month % 12 + 1:02d}"


def format_months(months: Iterable[int]) -> pl.Series:
    """Month numbers as the `YYYY-MM` column of a result table."""
    numbers = np.fromiter(months, np.int64) if not isinstance(months, np.ndarray) else months
    distinct, where = np.unique(numbers, return_inverse=True)
    return pl.Series("month", map(format_month, distinct.tolist()), pl.String).gather(where)


def format_span(first: int, last: int) -> str:
    return f"{format_month(first)} to {format_month(last)}"


def month_of(dates: pl.Expr) -> pl.Expr:
    """The month number of each date."""
    return dates.dt.year().cast(pl.Int32) * 12 + dates.dt.month().cast(pl.Int32) - 1


def to_months(dates: pl.Series) -> pl.Series:
    return pl.select(month_of(pl.lit(dates))).to_series()


def parse_month(value: object, option: str, *, year_means: int = 12) -> int:
    """The month that a setting names. A bare year means its month `year_means`."""
    if isinstance(value, str) and _PLAIN_MONTH.fullmatch(value):  # A zoo may bring thousands.
        return month_number(int(value[:4]), int(value[5:]))
    remedy = "Write it as YYYY-MM."
    date = parse_dates(pl.Series([str(value)]), option, year_means=year_means, remedy=remedy)[0]
    require(date is not None, f"{option} is empty. {remedy}")
    return month_number(date.year, date.month)


def parse_dates(
    column: pl.Series,
    where: str,
    *,
    order: str | None = None,
    year_means: int | None = None,
    remedy: str = "Write the dates as YYYY-MM-DD.",
) -> pl.Series:
    """A column of dates or months in any spelling, as dates. A month becomes its first day.

    Empty cells stay empty. `where` names the file and column in messages, and `remedy` ends the
    message for dates that could be day first or month first, unless `order` settles that.
    """
    if column.dtype == pl.Date:
        return column
    if column.dtype == pl.Datetime:
        return column.dt.date()
    if column.dtype.is_float():
        column = column.fill_nan(None)
    distinct = column.drop_nulls().unique(maintain_order=True)
    if column.dtype == pl.String and len(distinct) and distinct.str.contains(_ISO).all():
        days = (distinct + "-01").str.head(10).str.to_date("%Y-%m-%d", strict=False)
        if not days.has_nulls():
            return column.replace_strict(distinct, days, default=None, return_dtype=pl.Date)
    texts = [str(value).strip() for value in distinct]
    written = [text for text in texts if text.lower() not in ("", "na", "nan", "nat", "n/a", ".")]
    dates = dict(zip(written, _read_column(written, where, order, year_means, remedy), strict=True))
    if not dates:
        return pl.Series(column.name, [None] * len(column), pl.Date)
    parsed = pl.Series([dates.get(text) for text in texts], dtype=pl.Date)
    return column.replace_strict(distinct, parsed, default=None, return_dtype=pl.Date)


def _read_column(
    texts: list[str], where: str, order: str | None, year_means: int | None, remedy: str
) -> list[datetime.date]:
    if texts and all(re.fullmatch(r"\d{5}(\.\d+)?", text) for text in texts):
        return _from_serials(texts, where)
    if len(texts) > 1 and all(re.fullmatch(r"-?\d{1,3}(\.0)?", text) for text in texts):
        raise InputError(
            f"{where}: numbers such as {texts[0]} could be two-digit years, row numbers or "
            "Stata's months since 1960. Write them as YYYY-MM (in Stata: format %tm)."
        )
    tokens = [_tokens(text) for text in texts]
    unordered = {t: k for t, k in zip(texts, tokens, strict=True) if _is_unordered(k)}
    day_first = _is_day_first(unordered, where, order, remedy)
    parts = [_parts(k, day_first, year_means) for k in tokens]
    years = _full_years({part[0] for part in parts if part and part[0] < 100}, where)
    dates = []
    for text, part in zip(texts, parts, strict=True):
        date = _valid_date(years.get(part[0], part[0]), *part[1:]) if part else None
        # As a number, October 1985 is 1985.1, which could be January too.
        if date is None or re.fullmatch(r"\d{4}\.1", text):
            raise InputError(
                f"{where}: {text!r} is not a date or a month. Write it as YYYY-MM or YYYY-MM-DD"
                + (", or remove its row if it is a total or a note." if len(texts) > 1 else ".")
            )
        dates.append(date)
    return dates


def _valid_date(year: int, month: int, day: int) -> datetime.date | None:
    valid = year in _YEARS and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
    return datetime.date(year, month, day) if valid else None


def _tokens(text: str) -> list[str]:
    plain = _CLOCK.sub("", unicodedata.normalize("NFKC", text).lower())
    return [t for t in _TOKEN.findall(re.sub(r"^(\d{4,8})\.0+$", r"\1", plain)) if t not in _FILLER]


def _is_unordered(tokens: list[str]) -> bool:
    """Three numbers with the year last, such as 01/02/2024."""
    return len(tokens) == 3 and all(map(str.isdecimal, tokens)) and len(tokens[0]) <= 2


def _is_day_first(cells: dict[str, list[str]], where: str, order: str | None, remedy: str) -> bool:
    if order or not cells:
        return order == "day-first"
    firsts, seconds, years = ({int(k[i]) for k in cells.values()} for i in range(3))
    require(
        max(firsts) <= 12 or max(seconds) <= 12,
        f"{where} mixes dates with the day first and the month first, or has two-digit years "
        "first. Write the dates as YYYY-MM-DD.",
    )
    if max(firsts | seconds) > 12 or all(int(k[0]) == int(k[1]) for k in cells.values()):
        return max(firsts) > 12
    # Month starts: the other reading would be the first days of January, year after year.
    require(
        {1} in (firsts, seconds) and (len(years) > 1 or len(cells) == 12),
        f"{where}: dates such as {list(cells)[-1]!r} could have the day or the month first. "
        + remedy,
    )
    return firsts == {1}


def _parts(tokens: list[str], day_first: bool, year_means: int | None) -> _Parts | None:
    """Year, month and day. The year may still have two digits."""
    words = [token for token in tokens if not token.isdecimal()]
    digits = [token for token in tokens if token.isdecimal()]
    numbers = [int(token) for token in digits]
    shape = tuple(max(len(token), 2) for token in digits)
    if words:
        names = enumerate(_MONTH_NAMES.split(), 1)
        month = next((i for i, name in names if name.startswith(words[0])), 0)
        if len(words) > 1 or len(words[0]) < 3 or shape not in ((2,), (4,), (2, 2), (2, 4), (4, 2)):
            return None
        year, *day = numbers if len(digits[0]) == 4 else numbers[::-1]
        return year, month, day[0] if day else 1
    match shape:
        case (4,) if year_means:
            return numbers[0], year_means, 1
        case (6,):
            return numbers[0] // 100, numbers[0] % 100, 1
        case (8,):
            return numbers[0] // 10000, numbers[0] // 100 % 100, numbers[0] % 100
        case (4, 2) | (2, 4):
            year, month = numbers if shape[0] == 4 else numbers[::-1]
            return year, month, 1
        case (4, 2, 2):
            return numbers[0], numbers[1], numbers[2]
        case (2, 2, 4) | (2, 2, 2):
            return numbers[2], numbers[day_first], numbers[not day_first]
    return None


def _full_years(short: set[int], where: str) -> dict[int, int]:
    """Two-digit years in the last hundred, or earlier if they run unbroken into those."""
    require(len(short) < 100, f"{where} spans a century with two-digit years. Write all four.")
    end = datetime.date.today().year
    while end % 100 in short and (end + 1) % 100 in short:
        end -= 1
    return {year: end - (end - year) % 100 for year in short}


def _from_serials(texts: list[str], where: str) -> list[datetime.date]:
    days = [datetime.timedelta(int(float(text))) for text in texts]
    today = datetime.date.today()
    # Counted from 1960, as SAS and Stata do, a spreadsheet's days would run into the future.
    require(
        _SAS_EPOCH + max(days) > today >= _EXCEL_EPOCH + min(days),
        f"{where}: day numbers such as {texts[0]} could count from 1900 (Excel) or from 1960 "
        "(SAS, Stata). Write the dates as YYYY-MM-DD.",
    )
    return [_EXCEL_EPOCH + day for day in days]
