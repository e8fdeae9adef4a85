"""A table's cells as keys and numbers, without the rows that hold no data."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from factorzoo.data.files import limits
from factorzoo.data.files.numbers import WordsError, plain_numbers, typed_numbers
from factorzoo.data.files.tables import Table
from factorzoo.errors import InputError, listed
from factorzoo.numerics.arrays import Bools, Floats

_WIDE = 100  # columns
_CELLS_AT_ONCE = 4_000_000
_NOTE = r"^\s*(#|```|[^:]*\pL: |\S+\s+\S+\s+\S+\s+\S)"
_DATED = r"(?i)^(\d+|(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)\pL*\W*\d)\PL*\w{0,9}\PL*$"
_PADDING = " \t\r\n\0\u00a0\u200b\ufeff"


def read_cells(
    table: Table,
    keys: Sequence[str],
    numbers: Sequence[str] = (),
    *,
    keep_blank_rows: bool = False,
    infinite: bool = False,
) -> tuple[pl.DataFrame, Floats]:
    """`keys` in their own types, with text stripped, and `numbers` as (columns, rows), or NaN.

    Rows that hold nothing but a note or a repeat of the header count as blank. Blank rows go
    unless `keep_blank_rows`, which keeps the rows of separate reads aligned. An infinite number is
    refused, unless `infinite` allows it.
    """
    with table.reading():
        key_parts, number_parts = [], []
        for batch in _batches(table, keys, numbers):
            key_parts.append(
                pl.DataFrame([_stripped(table.labelled(batch[name])) for name in keys])
            )
            number_parts.append(_plain_matrix(table, batch, numbers))
        key_table = pl.concat(key_parts)
        values = np.hstack(number_parts) if len(number_parts) > 1 else number_parts[0]
        limits.check_limit(table.label, values.shape[1], limits.MAX_ROWS, "rows")
        blank = _blank_rows(table, key_table, values, numbers)
        values[:, blank] = np.nan
        _settle(table, values, numbers, blank, key_table, infinite)
    for code in np.atleast_1d(table.source.missing or []):
        values[np.isclose(values, code, rtol=1e-7, atol=0)] = np.nan
    if not blank.any():
        return key_table, values
    if keep_blank_rows:
        return key_table.select(pl.when(pl.Series(~blank)).then(pl.all())), values
    return key_table.filter(~blank) if keys else key_table, values[:, ~blank]


def _batches(table: Table, keys: Sequence[str], numbers: Sequence[str]) -> Iterator[pl.DataFrame]:
    columns = [*dict.fromkeys([*keys, *numbers])]
    if (parsed := table.with_numbers(columns, set(numbers) - set(keys))) is not None:
        yield parsed
        return
    chosen = table.frame if len(columns) == len(table.columns) else table.select(columns)
    # Text takes twice the room of numbers, so only a small file is held whole as text.
    if table.separator is None or (table.path and table.path.stat().st_size < 50_000_000):
        yield chosen.collect()
    else:
        yield from chosen.collect_batches(chunk_size=_CELLS_AT_ONCE // len(columns))


def _stripped(column: pl.Series) -> pl.Series:
    is_text = column.dtype in (pl.String, pl.Categorical, pl.Enum)
    return column.cast(pl.String).str.strip_chars(_PADDING) if is_text else column


def _plain_matrix(table: Table, batch: pl.DataFrame, numbers: Sequence[str]) -> Floats:
    columns = {column.name: column for column in batch.get_columns()}
    if len(numbers) > _WIDE and all(columns[name].dtype == pl.Float64 for name in numbers):
        # One call, whose rows lie in memory as those of a table of periods × series do.
        wide = pl.DataFrame([columns[name] for name in numbers])
        return wide.to_numpy(order="c", writable=True).T
    values = np.empty((len(numbers), batch.height))
    texts = {}
    for i, name in enumerate(numbers):
        column, kind = columns[name], columns[name].dtype
        if isinstance(kind, pl.String):
            texts[i] = column
        elif kind.is_numeric() or kind in (pl.Boolean, pl.Null):
            values[i] = (column if kind.is_float() else column.cast(pl.Float64)).to_numpy()
        elif kind.is_nested() or kind == pl.Object:
            raise InputError(f"{table.label}, column {name} holds {kind}, not numbers. Remove it.")
        else:
            texts[i] = column.cast(pl.String)
    # Many columns at a time: in a wide file, a call for each costs more than its cells do.
    rows, step = list(texts), max(1, _CELLS_AT_ONCE // 8 // max(batch.height, 1))
    for chunk in (rows[at : at + step] for at in range(0, len(rows), step)):
        cells = pl.concat([texts[i] for i in chunk], rechunk=False).alias("")
        values[chunk] = plain_numbers(cells).reshape(len(chunk), batch.height)
    return values


def _blank_rows(table: Table, keys: pl.DataFrame, values: Floats, numbers: Sequence[str]) -> Bools:
    """Rows without data: empty ones, notes in the first column, and repeats of the header."""
    unread = np.asarray(~np.isfinite(values).any(axis=0))
    if not unread.any():
        return unread
    empty, header = unread.copy(), unread & bool(keys.width) & np.isinf(values).all(axis=0)
    # Below the last number, any words are a note.
    filled = np.flatnonzero(~np.isnan(values).all(axis=0))
    below = np.arange(len(unread)) > (filled[-1] if filled.size else len(unread))
    for key in keys.iter_columns():
        is_text = key.dtype == pl.String
        nothing = key.is_null() | (key == "" if is_text else False)
        if is_text and key.name == table.columns[0]:
            nothing |= key.str.contains(_NOTE) | (pl.Series(below) & ~key.str.contains(_DATED))
        empty &= nothing.fill_null(True).to_numpy()
        header &= is_text and (key == key.name).fill_null(False).to_numpy()
        if not (empty.any() or header.any()):
            return empty
    rows = np.flatnonzero(empty & np.isinf(values).any(axis=0))
    for index in np.flatnonzero(np.isinf(values[:, rows]).any(axis=1)).tolist():
        cells = table.select([numbers[index]]).collect().to_series().alias("").cast(pl.String)
        cells = cells.gather(rows).fill_null("").str.strip_chars()
        note = cells.str.contains(_NOTE) if numbers[index] == table.columns[0] else False
        empty[rows] &= ((cells == "") | note).to_numpy()
    return empty | header


def _settle(
    table: Table,
    values: Floats,
    numbers: Sequence[str],
    blank: Bools,
    keys: pl.DataFrame,
    infinite: bool,
) -> None:
    """Read again, with care, each column that the quick reading may have got wrong."""

    def row_name(row: int) -> str:
        key = " ".join(str(cell) for cell in keys.row(row) if cell) if keys.width else ""
        return f"row {key.removesuffix(' 00:00:00')}" if key else f"data row {row + 1}"

    doubtful = np.asarray(np.isinf(values).any(axis=1))
    if infinite:
        doubtful &= np.array([not table.schema[name].is_numeric() for name in numbers], bool)
    european = table.source.decimal == "comma" or (table.separator == ";" and doubtful.any())
    again = [
        i
        for i, name in enumerate(numbers)
        if doubtful[i] or (european and table.schema[name] == pl.String)
    ]
    usual_mark = "." if table.separator == "," else None
    step = max(1, 10 * _CELLS_AT_ONCE // max(len(blank), 1))
    faults: dict[str, InputError] = {}
    for chunk in (again[at : at + step] for at in range(0, len(again), step)):
        cells = table.select([numbers[i] for i in chunk]).collect()
        for i, column in zip(chunk, cells.iter_columns(), strict=True):
            column = column.cast(pl.String).scatter(np.flatnonzero(blank), None)
            try:
                values[i] = typed_numbers(
                    column, table.source, usual_mark, row_name, infinite=infinite
                ).to_numpy()
            except InputError as error:
                faults[column.name] = error
    if faults:
        raise _together(faults)


def _together(faults: dict[str, InputError]) -> InputError:
    """The first column's fault in full, and the names of the other columns that have one."""
    broken = [name for name, error in faults.items() if not isinstance(error, WordsError)]
    first, *others = broken or faults
    message = faults[first].with_flags
    if others:
        message += f" The same goes for {listed(others, 30)}."
    return InputError(message) if broken else WordsError(message, tuple(faults))
