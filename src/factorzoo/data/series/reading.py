"""Read zoos, benchmarks and other return series, from any publisher or the user's own tables."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl

from factorzoo.data import units
from factorzoo.data.files.cells import read_cells
from factorzoo.data.files.downloads import resolve
from factorzoo.data.files.headers import is_unnamed, match_name
from factorzoo.data.files.months import format_month, format_months, parse_month
from factorzoo.data.files.numbers import WordsError
from factorzoo.data.files.sources import Inputs, Source, as_sources, renaming
from factorzoo.data.files.tables import open_table
from factorzoo.data.series import alignment
from factorzoo.data.series.publishers import Layout, is_risk_free, recognise
from factorzoo.data.series.returns import Returns, join_returns
from factorzoo.errors import InputError, listed, require
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.rules import split_names

MAX_FACTORS = 10
_OPTIONS = ("columns", "drop", "units", "first_month", "compound")


class _Cells(NamedTuple):
    """A table's numbers as (columns, rows), with each row's keys and each number's series."""

    keys: pl.DataFrame
    values: Floats
    series: Ints
    names: list[str]
    alerts: tuple[str, ...] = ()


def read_zoo(zoo: Inputs, risk_free: Returns | None = None) -> Returns:
    """Long-short or excess returns from one or more inputs, with the series sorted by name."""
    parts = [part.less(risk_free) for part in read_parts(zoo)]
    joined = join_returns(parts)
    require(joined.names, f"{joined.label} holds no series of returns.")
    # One order for any input, so that not even rounding depends on the order of the columns.
    return joined.select(sorted(joined.names))


def read_benchmark(
    benchmark: Inputs,
    factors: str | Sequence[str] | None = None,
    *,
    most: int | None = MAX_FACTORS,
) -> Returns:
    """One benchmark from one or more inputs. `factors` picks among their columns."""
    return join_benchmark(read_parts(benchmark), factors, most)


def join_benchmark(
    parts: Sequence[Returns], factors: str | Sequence[str] | None, most: int | None = MAX_FACTORS
) -> Returns:
    require(parts, "No benchmark was given. Add --benchmark with a file or a name such as ff6.")
    wanted = None if factors is None else split_names(factors)
    if wanted is not None:
        rates = [name for name in wanted if is_risk_free(name)]
        require(not rates, f"{listed(rates)} is the risk-free rate, not a factor. Leave it out.")
        known = list(dict.fromkeys(name for part in parts for name in part.names))
        label = listed(part.label for part in parts)
        wanted = resolve_names(wanted, known, label)
        parts = [part.select([name for name in part.names if name in wanted]) for part in parts]
    rate = next((part.risk_free for part in parts if part.risk_free), None)
    joined = join_returns([part.less(rate) for part in parts])
    require(
        1 <= len(joined.names) <= (most or len(joined.names)),
        f"A benchmark has 1 to {MAX_FACTORS} factors, but {joined.label} gives "
        f"{len(joined.names)} ({listed(joined.names)}). Pick them with --factors.",
    )
    return joined.select(wanted) if wanted else joined


def read_parts(given: Inputs | None, *, as_returns: bool = True) -> list[Returns]:
    """The returns of each file, with short names standing for their downloads."""
    sources = [file for source in as_sources(given) for file in resolve(source)]
    return [_read_file(source, as_returns) for source in sources]


def read_returns(given: Inputs, *, as_returns: bool = True) -> Returns:
    """The series of one or more inputs, in the order given.

    With `as_returns` false the numbers need not look like returns, as standard errors do not.
    """
    return join_returns(read_parts(given, as_returns=as_returns))


def resolve_names(names: str | Sequence[str], known: Sequence[str], label: str) -> list[str]:
    """The known series that the user means, each once."""
    asked = [names] if isinstance(names, str) and names in known else split_names(names)
    return list(dict.fromkeys(_known_name(name, known, label) for name in asked))


def _known_name(name: str, known: Sequence[str], label: str) -> str:
    # global-q's R_MKT is called MKT here; either spelling picks it.
    found = match_name(name, known) or match_name(name.upper().removeprefix("R_"), known)
    if found is None:
        raise InputError(f"{label} has no series {name!r}. It has {listed(known, 30)}.")
    return found


def _chosen(names: Sequence[str], source: Source) -> dict[str, str]:
    """The series to read, with their new names. A risk-free rate always comes along."""
    chosen = {name: name for name in names}
    if source.columns is not None:
        picks = renaming(source.columns).items()
        chosen = {}
        for old, new in picks:
            found = _known_name(old, names, source.label)
            chosen[found] = found if new == old else new
        chosen |= {name: name for name in names if is_risk_free(name) and name not in chosen}
        require(
            len(set(chosen.values())) == len(chosen),
            f"{source.label}: two series would get the same name. Give each its own.",
        )
    for name in split_names(source.drop or ()):
        chosen.pop(_known_name(name, names, source.label), None)
    return chosen


def _wide_cells(layout: Layout) -> _Cells:
    table = layout.table
    table.check_lines()
    chosen = _chosen(list(layout.columns.values()), table.source)
    column_of = {name: column for column, name in layout.columns.items()}
    columns = [column_of[name] for name in chosen]
    try:
        keys, values = read_cells(table, layout.dates, columns, keep_blank_rows=not layout.dates)
    except WordsError as error:
        if table.source.columns or len(columns) == 1:
            raise
        rest = {column: name for column, name in layout.columns.items() if column != error.column}
        cells = _wide_cells(replace(layout, columns=rest))
        note = f"Left out column {error.column}, which holds words and no numbers."
        return cells._replace(alerts=(note, *cells.alerts))
    if not layout.dates:
        values = values[:, : np.flatnonzero(np.isfinite(values).any(axis=0)).max(initial=-1) + 1]
    names, kept = list(chosen.values()), np.ones(len(chosen), bool)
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
    return _Cells(keys, values, np.arange(len(names))[:, None], names)


def _long_cells(layout: Layout, column: str) -> _Cells:
    table = layout.table
    keys, values = read_cells(table, [column, *layout.dates], [layout.value])
    labels = keys[column].cast(pl.String).replace("", None)
    require(
        not labels.has_nulls(),
        f"{table.label} has {labels.null_count():,} rows with no {column}. "
        "Fill it in, or remove those rows.",
    )
    chosen = _chosen(labels.unique(maintain_order=True).to_list(), table.source)
    series = labels.cast(pl.Enum(list(chosen)), strict=False).to_physical()
    taken = series.is_not_null()
    codes = series.drop_nulls().to_numpy().astype(np.int64)
    return _Cells(keys.filter(taken), values[:, taken.to_numpy()], codes, list(chosen.values()))


def row_dates(layout: Layout, keys: pl.DataFrame, rows: int, year: int | None = None) -> pl.Series:
    table, source = layout.table, layout.table.source
    if source.first_month:
        require(
            not layout.dates and not layout.series,
            f"{table.label} has its own dates, so first-month does not apply. Remove it.",
        )
        first = parse_month(source.first_month, "first-month", year_means=1)
        return table.dates(format_months(first + np.arange(rows)))
    require(
        layout.dates,
        f"{table.label} has no column of dates (its columns are {listed(table.columns)}). Name "
        f"that column `date` or `month`{'' if source.path else ', or make the dates the index'}; "
        "or, if the rows are consecutive months, give the first: "
        f"{source.spelled('first_month', 'YYYY-MM')}.",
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


def _read_file(source: Source, as_returns: bool) -> Returns:
    layout = recognise(open_table(source))
    source.allow(*_OPTIONS, *(("location", "weighting") if layout.name == "JKP" else ()))
    cells = _long_cells(layout, layout.series) if layout.series else _wide_cells(layout)
    names = cells.names
    require(
        "month" not in names,
        f"{source.label}: `month` names the dates in every result, so no series can have that "
        f"name. Rename it, or leave it out: {source.spelled('drop', 'month')}.",
    )
    cells.values[np.isin(cells.values, layout.missing)] = np.nan
    require(np.isfinite(cells.values).any(), f"{source.label} holds no returns. Export it again.")
    dates = row_dates(layout, cells.keys, cells.values.shape[1])
    rows, months = alignment.periods(dates, source)
    values, repeats = alignment.place(cells.values, rows, cells.series, months, names, source)
    notes, alerts = list(layout.notes), list(cells.alerts)
    notes += [f"Collapsed {repeats:,} repeats that agree."] if repeats else []

    risky = np.array([not is_risk_free(name) for name in names])
    risky_names, rates = list(compress(names, risky)), list(compress(names, ~risky))
    returns = values[:, risky] if rates else values
    unit = source.units or layout.units
    if not (source.units or layout.certain) and units.too_calm(returns / 100):
        unit = "decimal"
        notes.append(f"Read as decimals: the numbers are too small for {layout.name}'s percent.")
    if as_returns:
        units.check_missing_codes(
            values, unit, source, lambda i, j: f"column {names[j]}, {format_month(months[i])}"
        )
        # In percent, a year of gains above 0.5 is ordinary.
        least = 24 if unit == "percent" else 6
        units.check_not_prices(returns, risky_names, source, least_months=least)
        # A month moves about √21 times as far as a day.
        monthly = returns * 4.6 if source.compound else returns
        spread = units.check_spread(monthly, risky_names, unit, source)
        if not source.units and unit == "decimal":
            units.check_unstated(spread, source)
    if unit == "percent":
        values /= 100
    if source.compound:
        values, more = alignment.compound(values, months, dates)
        alerts += more
        notes.append("Compounded daily returns into months; a month that lacks a day is missing.")

    everything = Returns(tuple(names), int(months[0]), values, excess=layout.excess)
    for name in rates if as_returns else ():
        units.check_risk_free(everything.select([name]).values, name, source)
    notes += [f"{name} is the risk-free rate, not a factor." for name in rates]
    return replace(
        everything.select(risky_names),
        inputs=(layout.table.provenance(layout.name, unit, notes).adding(alerts=alerts),),
        risk_free=everything.select(rates[:1]) if rates else None,
    )
