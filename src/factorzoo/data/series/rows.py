"""The series that a table holds: which are wanted, their numbers, and each row's date."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl

from factorzoo.data.files.cells import read_cells
from factorzoo.data.files.headers import is_unnamed, match_name
from factorzoo.data.files.months import format_months, parse_month
from factorzoo.data.files.numbers import WordsError
from factorzoo.data.files.sources import Source, renaming
from factorzoo.data.series.layouts import Layout, is_risk_free
from factorzoo.errors import InputError, listed, require
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.options.rules import split_names


class UndatedError(InputError):
    """A table has no dates, which some analyses can do without."""


class SeriesRows(NamedTuple):
    """A table's numbers as (columns, rows), with each row's keys and each number's series.

    In a long table, the series of a row that is not wanted is −1. `offered` names the series that
    the input's own options leave, of which a benchmark's `factors` may have picked fewer.
    """

    keys: pl.DataFrame
    values: Floats
    series: Ints
    names: list[str]
    offered: list[str]
    alerts: tuple[str, ...] = ()


def read_rows(layout: Layout, wanted: Sequence[str] | None = None) -> SeriesRows:
    rows = _long(layout, layout.series, wanted) if layout.series else _wide(layout, wanted)
    source = layout.table.source
    require(
        "month" not in rows.names,
        f"{source.label}: `month` names the dates in every result, so no series can have that "
        f"name. Give it another.",
    )
    for code in layout.missing:
        rows.values[rows.values == code] = np.nan
    return rows


def find_series(name: str, known: Sequence[str]) -> str | None:
    # global-q's R_MKT is called MKT here; either spelling picks it.
    return match_name(name, known) or match_name(name.upper().removeprefix("R_"), known)


def known_series(name: str, known: Sequence[str], label: str) -> str:
    found = find_series(name, known)
    if found is None:
        raise InputError(f"{label} has no series {name!r}. It has {listed(known, 30)}.")
    return found


def _chosen(
    names: Sequence[str], source: Source, wanted: Sequence[str] | None
) -> tuple[dict[str, str], list[str]]:
    """The series to read, with their new names, and all on offer. A risk-free rate comes along."""
    chosen = {name: name for name in names}
    if source.columns is not None:
        chosen = {}
        for old, new in renaming(source.columns).items():
            found = known_series(old, names, source.label)
            chosen[found] = found if new == old else new
        chosen |= {name: name for name in names if is_risk_free(name) and name not in chosen}
        require(
            len(set(chosen.values())) == len(chosen),
            f"{source.label}: two series would get the same name. Give each its own.",
        )
    for name in split_names(source.drop or ()):
        chosen.pop(known_series(name, names, source.label), None)
    offered = list(chosen.values())
    if wanted is not None:
        picked = {find_series(name, offered) for name in wanted}
        chosen = {old: new for old, new in chosen.items() if new in picked or is_risk_free(new)}
    return chosen, offered


def _wide(layout: Layout, wanted: Sequence[str] | None) -> SeriesRows:
    table = layout.table
    table.check_lines()
    chosen, offered = _chosen(list(layout.columns.values()), table.source, wanted)
    column_of = {name: column for column, name in layout.columns.items()}
    columns = [column_of[name] for name in chosen]
    try:
        keys, values = read_cells(table, layout.dates, columns, keep_blank_rows=not layout.dates)
    except WordsError as error:
        if table.source.columns or wanted or len(columns) == len(error.columns):
            raise
        rest = {old: new for old, new in layout.columns.items() if old not in error.columns}
        alerts = (f"Left out column {c}, which holds words and no numbers." for c in error.columns)
        return _wide(replace(layout, columns=rest), wanted)._replace(alerts=tuple(alerts))
    names = list(chosen.values())
    kept = np.ones(len(names), bool)
    # Spreadsheets add empty columns, and R and pandas add row numbers.
    for i in (i for i, name in enumerate(names) if is_unnamed(name) or name == "index"):
        present = values[i][np.isfinite(values[i])]
        kept[i] = (present % 1).any() or len(np.unique(present)) < len(present)
        require(
            not (kept[i] and is_unnamed(names[i])),
            f"{table.label}: {names[i]} holds numbers. Name it, or remove it.",
        )
    if not kept.all():
        values, names = values[kept], list(compress(names, kept))
    return SeriesRows(keys, values, np.arange(len(names))[:, None], names, offered)


def _long(layout: Layout, column: str, wanted: Sequence[str] | None) -> SeriesRows:
    table = layout.table
    keys, values = read_cells(table, [column, *layout.dates], [layout.value, *layout.costs])
    labels = table.as_names(keys[column])
    distinct = labels.unique(maintain_order=True).to_list()
    if not all(distinct):
        raise InputError(
            f"{table.label} has {(labels.fill_null('') == '').sum():,} rows with no {column}. "
            "Fill it in, or remove those rows."
        )
    chosen, offered = _chosen(distinct, table.source, wanted)
    series = labels.cast(pl.Enum(list(chosen)), strict=False).to_physical().cast(pl.Int64)
    return SeriesRows(keys, values, series.fill_null(-1).to_numpy(), [*chosen.values()], offered)


def row_dates(layout: Layout, keys: pl.DataFrame, rows: int, year: int | None = None) -> pl.Series:
    table, source = layout.table, layout.table.source
    if source.first_month:
        require(
            not layout.dates and not layout.series,
            f"{table.label} has its own dates, so first-month does not apply. Remove it.",
        )
        first = parse_month(source.first_month, "first-month", year_means=1)
        return table.dates(format_months(first + np.arange(rows)))
    if not layout.dates:
        index = "" if source.path else ", or make the dates the index"
        raise UndatedError(
            f"{table.label} has no column of dates (its columns are {listed(table.columns)}). Name "
            f"that column `date` or `month`{index}; or, if the rows are consecutive months, give "
            f"the first: {source.spelled('first_month', 'YYYY-MM')}."
        )
    written = keys[layout.dates[0]]
    if len(layout.dates) > 1:
        parts = pl.col(layout.dates).cast(pl.String).str.strip_suffix(".0")
        written = keys.select(pl.concat_str(parts, separator="-")).to_series()
    dates = table.dates(written, year_means=year)
    if dates.has_nulls():
        row = dates.is_null().arg_true()[0]
        after = f"after {written[row - 1]}" if row else "below the header"
        raise InputError(
            f"{table.label}: the row {after} has numbers but no {written.name}. "
            "Fill it in, or remove the row."
        )
    return dates
