"""Numbers as people type them: decimal commas, thousands marks, percent signs, other minuses."""

from collections.abc import Callable
from string import ascii_lowercase

import numpy as np
import polars as pl

from factorzoo.data.files.sources import Source
from factorzoo.errors import InputError, require
from factorzoo.numerics.arrays import Floats

_BLANKS: tuple[str, ...] = ("", ".", "-", "na", "n/a", "#n/a", "nan", "null", "none", "<na>")
_BLANKS += tuple(f".{letter}" for letter in ascii_lowercase)  # Stata's and SAS's kinds of missing
BLANKS = sorted({spell(t) for t in _BLANKS for spell in (str.lower, str.upper, str.title)})

_GROUPED = r"^[+-]?[1-9]\d{{0,2}}(\{0}\d{{3}})+(\{1}\d*)?$"
_EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"


class WordsError(InputError):
    """A column holds words throughout, so it was never meant as numbers."""

    def __init__(self, message: str, columns: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.columns = columns


def plain_numbers(text: pl.Series) -> Floats:
    """The quick reading: NaN for a blank, and infinity for a cell that needs `typed_numbers`."""
    cell = pl.first()
    unread = pl.when(~cell.is_in(BLANKS)).then(np.inf).otherwise(np.nan)
    numbers = text.to_frame().lazy().select(cell.cast(pl.Float64, strict=False).fill_null(unread))
    # This engine shares one column among all cores.
    return numbers.collect(engine="streaming").to_series().to_numpy()


def typed_numbers(
    text: pl.Series,
    source: Source,
    usual_mark: str | None,
    row_name: Callable[[int], str],
    *,
    infinite: bool = False,
) -> pl.Series:
    """Read one column, or name the first cell that is no number.

    The decimal mark is the user's, else the one that the column proves, else `usual_mark`.
    """
    where = f"{source.label}, column {text.name}"
    # Without its name, which Polars takes for a pattern if it looks like ^a.*$.
    cells = text.alias("").str.normalize("NFKC").str.strip_chars().str.replace_all("[−–]", "-")
    cells = cells.set(cells.is_in(BLANKS).fill_null(False), None)
    percent = cells.str.ends_with("%")
    require(
        percent.all()
        or not (percent & cells.str.contains("[1-9]")).any()
        or _zeros(cells, percent),
        f"{where} has a % sign on some numbers only. Put it on all of them or on none.",
    )
    cells = cells.str.strip_suffix("%").str.strip_chars()
    cells = cells.str.replace(r"^\((.+)\)$", "-${1}").str.replace(r"^([\d.,]+)-$", "-${1}")
    cells = cells.str.replace_all(r"(\d)[ '’](\d{3})", "${1}${2}")
    mark = _decimal_mark(cells, source, usual_mark, where)
    grouping = "," if mark == "." else "."
    misplaced = cells.str.contains(grouping, literal=True) & ~cells.str.contains(
        _GROUPED.format(grouping, mark)
    )
    cells = cells.str.replace_all(grouping, "", literal=True).str.replace(mark, ".", literal=True)
    values = cells.cast(pl.Float64, strict=False)
    unread = values.is_null() if infinite else values.is_null() | values.is_infinite()
    wrong = (cells.is_not_null() & (unread | misplaced)).arg_true()
    if len(wrong):
        others = f" ({len(wrong) - 1:,} more cells are like it)" if len(wrong) > 1 else ""
        message = (
            f"{where}, {row_name(wrong[0])}: {text[wrong[0]]!r} is not a number{others}. "
            "Correct the cell or leave it empty; if the column holds no data, remove it."
        )
        raise (InputError if cells.str.contains(r"^\W*\d|^#").any() else WordsError)(message)
    # A percent sign states its own unit. The reader rescales later, by the units given.
    return (values / (100 / source.scale) if percent.any() else values).alias(text.name)


def _zeros(cells: pl.Series, percent: pl.Series) -> bool:
    return not cells.filter(~percent).str.contains("[1-9]").any()


def _decimal_mark(cells: pl.Series, source: Source, usual: str | None, where: str) -> str:
    if source.decimal:
        return "," if source.decimal == "comma" else "."
    either = cells.str.contains(_EITHER_WAY)
    clear = cells.filter(~either)
    # A cell's last mark is its decimal mark, unless it repeats, as in 1,234,567.
    commas, points = (
        (clear.str.contains(rf"^[^{mark}]*\d?[{mark}]\d*([eE].*)?$")).sum() for mark in ",."
    )
    if commas or points:
        return "," if commas > points else "."
    if usual or not either.any():
        return usual or ("," if clear.str.contains(r"\..*\.").any() else ".")
    raise InputError(
        f"{where}: the mark in {cells.filter(either)[0]!r} could be a decimal mark or separate "
        f"thousands. Say which is the decimal mark: {source.spelled('decimal', 'comma')} "
        "(or point)."
    )
