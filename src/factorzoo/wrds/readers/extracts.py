"""What the readers of WRDS extracts share: typed batches, row filters and repeated rows."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from factorzoo.data.files.numbers import typed_numbers
from factorzoo.data.files.sources import Input, Provenance
from factorzoo.data.files.tables import Table, open_table
from factorzoo.errors import InputError, listed, require

# Larger batches leave the processor's cache, and their memory goes back to the system each time.
BATCH_ROWS = 125_000
_DATES_THAT_SHOW_THE_ORDER = 100

# SAS's special missing values, which WRDS writes as B, C, E or .E.
_LETTER_CODE = r"^\s*\.?[A-Za-z]\s*$"


@dataclass(frozen=True)
class Extract:
    """A checked extract. `absent` maps each field that it lacks to its usual column."""

    frame: pl.DataFrame
    provenance: Provenance
    absent: Mapping[str, str] = field(default_factory=dict)
    left_out: Mapping[str, int] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    supplements: tuple[Provenance, ...] = ()

    def warned(self, warning: str) -> "Extract":
        """A copy with one more warning."""
        return replace(self, warnings=(*self.warnings, warning))


def open_extract(given: Input) -> Table:
    """The table of an extract, whose units and columns are fixed by its publisher."""
    table = open_table(given)
    table.source.allow()
    return table


def find_columns(
    table: Table, names: Mapping[str, str], required: Collection[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The table's column for each field that it has, and the usual name of each that it lacks."""
    found = {key: column for key, name in names.items() if (column := table.find(name))}
    absent = {key: name for key, name in names.items() if key not in found}
    lacking = [name for key, name in absent.items() if key in required]
    require(
        not lacking,
        f"{table.label} has no column {listed(lacking)}. Add it to the download, or rename yours "
        f"with {table.source.spelled('rename', ','.join(f'YOURS:{name}' for name in lacking))}. "
        f"Its columns are {listed(table.columns)}.",
    )
    return found, absent


def typed_batches(
    table: Table, columns: Mapping[str, str], *, dates: Collection[str], text: Collection[str] = ()
) -> Iterator[pl.DataFrame]:
    """The columns under their fields' names: dates, upper-case text, and otherwise numbers."""

    readers = {key: _DateReader(table) for key in dates}

    def typed(key: str, cells: pl.Series) -> pl.Series:
        if cells.dtype in (pl.Categorical, pl.Enum):
            cells = cells.cast(pl.String)
        if key == "permno" and cells.dtype.is_integer() and not table.source.missing:
            return cells.cast(pl.Int64, strict=False)
        if key in text:
            return cells.cast(pl.String).str.strip_chars().str.to_uppercase().replace("", None)
        return readers[key](cells) if key in dates else _numbers(table, cells)

    rows = 0
    with table.reading():
        for batch in table.frame.select(columns.values()).collect_batches(chunk_size=BATCH_ROWS):
            if all(column.has_nulls() for column in batch):
                batch = batch.filter(pl.any_horizontal(pl.all().is_not_null()))
            if batch.is_empty():
                continue
            rows += batch.height
            yield pl.DataFrame({key: typed(key, batch[name]) for key, name in columns.items()})
    require(rows, f"{table.label} has no rows. Export it again.")


def require_filled(label: str, frame: pl.DataFrame, keys: Sequence[str]) -> None:
    """Refuse rows that lack part of their key."""
    for key in keys:
        require(
            not frame[key].has_nulls(),
            f"{label} has rows without a {key}. Remove them, or export the file again.",
        )


def permnos(label: str, numbers: pl.Series) -> pl.Series:
    """CRSP's stock identifiers as integers."""
    if numbers.dtype == pl.Int64 and numbers.is_between(0, 10**12).all():
        return numbers
    wrong = numbers.filter(~numbers.is_between(0, 1e12) | (numbers != numbers.floor()))
    if len(wrong):
        raise InputError(f"{label}: {wrong[0]:g} is no permno. Check the column of identifiers.")
    return numbers.cast(pl.Int64)


def keep_rows(
    frame: pl.DataFrame, allowed: Mapping[str, Sequence[str]]
) -> tuple[pl.DataFrame, dict[str, int]]:
    """Apply each filter whose column is there, drop that column, and count what it removed."""
    removed = {}
    for name, values in allowed.items():
        if name in frame.columns:
            kept = frame.filter(pl.col(name).is_in(values)).drop(name)
            removed[f"{name} is not {' or '.join(values)}"] = frame.height - kept.height
            frame = kept
    return frame, removed


def collapse_repeats(label: str, frame: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """One row for each key, in their order. Rows that share a key must agree in all else."""
    frame = frame.sort(keys)
    again = pl.all_horizontal(pl.col(key).eq_missing(pl.col(key).shift()) for key in keys)
    values = pl.exclude(keys)
    clashes = frame.select(*keys, values.ne_missing(values.shift()) & again).filter(
        pl.any_horizontal(False, values)
    )
    if clashes.height:
        clash = clashes.row(0, named=True)
        which = " and ".join(f"{key} {clash.pop(key)}" for key in keys)
        raise InputError(
            f"{label}: the rows for {which} disagree in {listed(k for k in clash if clash[k])} "
            f"({clashes.height:,} such rows in all). Keep one row for each."
        )
    return frame.filter(~again)


def _numbers(table: Table, cells: pl.Series) -> pl.Series:
    values = cells.cast(pl.Float64, strict=False)
    # A finite sum rules out NaN and infinity at once.
    if cells.dtype.is_numeric() and not table.source.missing and math.isfinite(values.sum()):
        return values
    if values.null_count() > cells.null_count():
        cells = _blank_where(cells.cast(pl.String), _LETTER_CODE)
    if values.null_count() > cells.null_count() or values.is_infinite().any():
        mark = "." if table.separator == "," else None
        values = typed_numbers(cells.cast(pl.String), table.source, mark, lambda _: "one row")
    if codes := table.source.missing:
        values = values.replace(list(codes), None)
    return values.fill_nan(None) if values.is_nan().any() else values


class _DateReader:
    """Reads one column's dates batch by batch. Each way of writing a date is worked out once."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._known = pl.DataFrame(schema={"text": pl.String, "date": pl.Date})

    def __call__(self, cells: pl.Series) -> pl.Series:
        if cells.dtype.is_temporal():
            return self._table.dates(cells)
        cells, known = cells.cast(pl.String), self._known["text"]
        distinct = cells.drop_nulls().unique(maintain_order=True)
        if len(new := distinct.filter(~distinct.is_in(known.implode()))):
            # Earlier dates come along, since a few new ones may not show if the day is first.
            text = pl.concat([new, known.head(_DATES_THAT_SHOW_THE_ORDER)])
            # Open ends are written as a letter or as the year 9999.
            dates = self._table.dates(_blank_where(text, f"{_LETTER_CODE}|^9999"))
            read = pl.DataFrame({"text": new, "date": dates.head(len(new))}, self._known.schema)
            self._known = pl.concat([self._known, read], rechunk=True)
        rows = cells.to_frame("text").join(self._known, "text", "left", maintain_order="left")
        return rows["date"]


def _blank_where(text: pl.Series, pattern: str) -> pl.Series:
    return text.set(text.str.contains(pattern).fill_null(False), None)
