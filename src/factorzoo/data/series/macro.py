"""Macroeconomic series of any frequency, as one value a month."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from factorzoo.data.checks import levels, scale
from factorzoo.data.checks.columns import SeriesColumns
from factorzoo.data.checks.faults import refuse
from factorzoo.data.files.cells import read_cells
from factorzoo.data.files.headers import is_unnamed
from factorzoo.data.files.sources import SCALES, Inputs, Source, Units, as_sources, renaming
from factorzoo.data.files.tables import open_table
from factorzoo.data.series import alignment
from factorzoo.data.series.layouts import is_risk_free
from factorzoo.data.series.publishers import recognise
from factorzoo.data.series.returns import Returns, join_returns
from factorzoo.data.series.rows import row_dates
from factorzoo.errors import require
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.options.rules import split_names

# September 2001 had no more.
_MIN_TRADING_DAYS = 15


@dataclass(frozen=True)
class _Observed:
    """One series in date order, with each observation's month."""

    name: str
    months: Ints
    values: Floats
    units: Units
    source: Source


_Monthly = tuple[Ints, Floats]


def read_macro(
    levels: Inputs | None = None,
    volatility: Inputs | None = None,
    growth: Inputs | None = None,
) -> Returns | None:
    """The series of all these files on one calendar, in their own units; None if there are none.

    Args:
        levels: Taken as they are: a month's last value, or a quarter's or year's in each month.
        volatility: Daily returns, which become √(12 × the month's sum of squares), in % a year.
        growth: Levels, which become 100 × the log change from the period before.
    """
    kinds = (
        (levels, _level, ""),
        (volatility, _volatility, "volatility"),
        (growth, _growth, "growth"),
    )
    parts = [
        _read(source, to_monthly, suffix)
        for given, to_monthly, suffix in kinds
        for source in as_sources(given)
    ]
    return join_returns(parts) if parts else None


def _read(source: Source, to_monthly: Callable[[_Observed], _Monthly], suffix: str) -> Returns:
    source.allow("columns", "drop", *(["units"] if suffix == "volatility" else []))
    layout = recognise(open_table(source))
    table = layout.table
    require(layout.dates, f"{table.label} has no column of dates. Name that column `date`.")
    usable = [c for c in layout.columns if not (is_unnamed(c) or (suffix and is_risk_free(c)))]
    picked = renaming(usable if source.columns is None else source.columns)
    dropped = {table.column(name) for name in split_names(source.drop or ())}
    names = {
        table.column(old): f"{old} {suffix}".strip() if old == new else new
        for old, new in picked.items()
        if table.column(old) not in dropped
    }
    require(names, f"{table.label} holds no series. Give a date column and a column per series.")

    keys, values = read_cells(table, layout.dates, list(names))
    values[np.isin(values, layout.missing)] = np.nan
    dates = row_dates(layout, keys, keys.height, 12)
    days = dates.to_physical().to_numpy().astype(np.int64)
    timeline = alignment.Timeline.covering("daily", days)
    columns, months = np.arange(len(names))[:, None], timeline.months
    grid, _ = alignment.place(values, timeline.rows_of(days), columns, timeline, [*names], source)

    unit, series = source.units or layout.units, []
    for name, column in zip(names.values(), grid.T, strict=True):
        known = np.isfinite(column)
        require(known.any(), f"{table.label}: {name} holds no numbers. Remove it.")
        at, monthly = to_monthly(_Observed(name, months[known], column[known], unit, source))
        placed = np.full((at[-1] - at[0] + 1, 1), np.nan)
        placed[at - at[0], 0] = monthly
        series.append(Returns((name,), int(at[0]), placed))
    joined = join_returns(series)
    record = table.provenance(
        f"macro {suffix or 'levels'}", unit if suffix == "volatility" else None
    )
    return Returns(joined.names, joined.first, joined.values, (record,))


def _periods(series: _Observed) -> tuple[Ints, Floats, int]:
    """Each calendar month, quarter or year with its last value, and the months in one."""
    steps = np.diff(series.months)
    step = steps[steps > 0].min() if steps.any() else 1
    length = 12 if step >= 12 else 3 if step >= 3 else 1
    periods = series.months // length
    last = np.append(np.diff(periods) > 0, True)
    return periods[last], series.values[last], length


def _in_each_month(periods: Ints, values: Floats, length: int) -> _Monthly:
    return (periods[:, None] * length + np.arange(length)).ravel(), values.repeat(length)


def _level(series: _Observed) -> _Monthly:
    return _in_each_month(*_periods(series))


def _growth(series: _Observed) -> _Monthly:
    periods, values, length = _periods(series)
    require(
        (values > 0).all(),
        f"{series.source.label}: {series.name} needs positive levels. Pick the column of levels, "
        f"as in {series.source.spelled('columns', 'NAME')}, or give growth rates with --macro.",
    )
    change = np.where(np.diff(periods) == 1, 100 * np.diff(np.log(values)), np.nan)
    return _in_each_month(periods, np.append(np.nan, change), length)


def _volatility(series: _Observed) -> _Monthly:
    months, starts, days = np.unique(series.months, return_index=True, return_counts=True)
    require(
        np.median(days) >= _MIN_TRADING_DAYS,
        f"{series.source.label}: {series.name} needs daily returns. Give a volatility that is "
        "already monthly with --macro.",
    )
    column = SeriesColumns(series.values[:, None], [series.name], str, periods_per_year=252)
    refuse(series.source, [levels.price_fault(column, levels.prices(column, scale=1))])
    likely = scale.likeliest_units(column.monthly_spread, series.units)
    if likely != series.units:
        fault = scale.wrong_units(column.values, series.units, likely, stated=False)
        refuse(series.source, [fault])
    percent = series.values * (100 / SCALES[series.units])
    volatility = np.sqrt(12 * np.add.reduceat(percent**2, starts))
    return months, np.where(days >= _MIN_TRADING_DAYS, volatility, np.nan)
