"""Put dated rows on the calendar: one row a month, with gaps left as gaps."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from factorzoo.data.files import limits
from factorzoo.data.files.months import format_month, to_months
from factorzoo.data.files.sources import Source
from factorzoo.errors import InputError, require
from factorzoo.numerics.arrays import Floats, Ints

# A daily file's first or last month is whole if it reaches this close to the month's edge.
_EDGE_DAYS = 4


def periods(dates: pl.Series, source: Source) -> tuple[Ints, Ints]:
    """Each row's period, and each period's month. Periods are days if compounding, else months."""
    days = dates.unique().sort()
    months = to_months(days).to_numpy().astype(np.int64)
    span = int(months[-1] - months[0]) + 1
    limits.check_limit(source.label, span, limits.MAX_MONTHS, "months")
    distinct = np.unique(months)
    days_apart = np.diff(days.to_physical().to_numpy())
    frequent = len(days) >= 4 * len(distinct) and np.median(days_apart) <= 7
    if source.compound:
        require(
            frequent and np.median(days_apart) <= 3,
            f"{source.label} does not hold daily returns, so there is nothing to compound.",
        )
        return days.search_sorted(dates).to_numpy().astype(np.int64), months
    require(
        not frequent,
        f"{source.label} has about {len(days) // len(distinct)} dates in each month, so it is "
        "not monthly. If it holds daily returns, compound them into months: "
        f"{source.spelled('compound', 'yes')}.",
    )
    require(
        len(distinct) < 4 or np.diff(distinct).min() < 3,
        f"{source.label} has no two months in a row, so it is quarterly or annual. "
        "Give monthly returns.",
    )
    return to_months(dates).to_numpy() - months[0], months[0] + np.arange(span)


def place(
    values: Floats, rows: Ints, columns: Ints, months: Ints, names: Sequence[str], source: Source
) -> tuple[Floats, int]:
    """Put each value in its row and column (the three broadcast); count repeats that agree."""
    limits.check_limit(source.label, len(names), limits.MAX_SERIES, "series")
    cells = len(months) * len(names)
    limits.check_limit(source.label, cells, limits.MAX_RETURNS, "dates × series")
    if columns.ndim == 2 and len(np.unique(rows)) == len(rows):  # A wide table, a row to a date.
        by_series = np.full((len(names), len(months)), np.nan)
        by_series[:, rows] = values
        return by_series.T, 0
    given = np.isfinite(values)
    where, values = np.broadcast_to(rows * len(names) + columns, values.shape)[given], values[given]
    grid = np.full(cells, np.nan)
    grid[where] = values
    repeats = len(values) - int(np.isfinite(grid).sum())
    if repeats and (clashes := np.flatnonzero(grid[where] != values)).size:
        cell, value = where[clashes[0]], values[clashes[0]]
        row, column = divmod(cell, len(names))
        raise InputError(
            f"{source.label} has two returns for {names[column]} in {format_month(months[row])}: "
            f"{value:g} and {grid[cell]:g}. Keep one row per series and month. If a column "
            "names the series, call it `name`, and call the returns `ret`."
        )
    return grid.reshape(len(months), len(names)), repeats


def compound(daily: Floats, months: Ints, dates: pl.Series) -> tuple[Floats, list[str]]:
    """Monthly returns from daily ones in decimals. A month that lacks a day's return is missing."""
    open_days = np.isfinite(daily).any(axis=1)  # A day that no series has is a holiday.
    distinct, starts = np.unique(months[open_days], return_index=True)
    monthly = np.full((months[-1] - months[0] + 1, daily.shape[1]), np.nan)
    monthly[distinct - months[0]] = np.multiply.reduceat(1 + daily[open_days], starts) - 1
    alerts = []
    edges = dates.sort().gather([0, -1])
    short = [edges.dt.day()[0] - 1, (edges.dt.month_end() - edges).dt.total_days()[1]]
    for edge, days_short in zip((0, -1), short, strict=True):
        if days_short >= _EDGE_DAYS:
            monthly[edge] = np.nan
            alerts.append(f"Left out {format_month(months[edge])}: the days cover only part of it.")
    return monthly, alerts
