"""Put dated rows on a calendar of days, weeks or months, with gaps left as gaps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from factorzoo.data import calendar
from factorzoo.data.calendar import Frequency
from factorzoo.data.files import limits
from factorzoo.data.files.months import format_month, month_number
from factorzoo.data.files.sources import Source
from factorzoo.errors import InputError, require
from factorzoo.numerics.arrays import Floats, Ints

_EPOCH_MONTH = month_number(1970, 1)


@dataclass(frozen=True, eq=False)
class Timeline:
    """The date of each row, in days since 1970. A month is dated by its first day."""

    frequency: Frequency
    days: Ints

    @classmethod
    def of_months(cls, first: int, last: int) -> "Timeline":
        return cls("monthly", calendar.starts_of(np.arange(first, last + 1), "monthly"))

    @classmethod
    def covering(cls, frequency: Frequency, days: Ints) -> "Timeline":
        """A row for each day or week among these dates, or for each month that they span."""
        given = cls(frequency, np.unique(days))
        if frequency == "monthly":
            return cls.of_months(*given.months[[0, -1]])
        return cls(frequency, given.days[np.append(np.diff(given.periods) > 0, True)])

    @property
    def months(self) -> Ints:
        return calendar.numbered(self.days, "monthly")

    @property
    def periods(self) -> Ints:
        return calendar.numbered(self.days, self.frequency)

    @property
    def periods_per_year(self) -> int:
        return calendar.periods_per_year(self.frequency, self.days)

    def rows_of(self, days: Ints) -> Ints:
        """The row in whose period each of these dates falls; −1 if there is none."""
        own, wanted = self.periods, Timeline(self.frequency, days).periods
        rows = np.searchsorted(own, wanted).clip(max=len(own) - 1)
        return np.where(own[rows] == wanted, rows, -1)

    def moved(self, periods: int) -> "Timeline":
        """Each row dated this many periods later. Days move along the table's own dates."""
        if self.frequency == "monthly":
            return self.of_months(*self.months[[0, -1]] + periods)
        if self.frequency == "weekly":
            return Timeline("weekly", self.days + 7 * periods)
        week = "1111111" if self.periods_per_year == 365 else "1111100"
        steps, ends = np.arange(1, abs(periods) + 1), self.days[[0, -1]].astype("datetime64[D]")
        before = np.busday_offset(ends[0], -steps[::-1], "forward", week).astype(np.int64)
        after = np.busday_offset(ends[1], steps, "backward", week).astype(np.int64)
        days = np.concatenate([before, self.days, after])[abs(periods) + periods :]
        return Timeline("daily", days[: len(self.days)])

    def label(self, row: int) -> str:
        if self.frequency == "monthly":
            return format_month(self.months[row])
        return str(np.datetime64(int(self.days[row]), "D"))


class NumberedRows(Timeline):
    """Consecutive periods without dates. Its days only keep the rows in order."""

    @classmethod
    def of(cls, rows: int, periods_per_year: float, source: Source) -> "NumberedRows":
        if periods_per_year == 12:
            return cls("monthly", cls.of_months(_EPOCH_MONTH, _EPOCH_MONTH + rows - 1).days)
        if 50 <= periods_per_year <= 53:
            return cls("weekly", 7 * np.arange(rows))
        require(
            200 <= periods_per_year <= 366,
            f"{source.label} must hold daily, weekly or monthly returns, not {periods_per_year:g} "
            "a year. Check --periods-per-year, or compound them.",
        )
        return cls("daily", np.arange(rows))

    @property
    def periods_per_year(self) -> int:
        return {"daily": 252, "weekly": 52, "monthly": 12}[self.frequency]

    def label(self, row: int) -> str:
        return f"row {row % len(self.days) + 1}"


class Intraday(Timeline):
    """Several rows to a day. They are checked as they are, and then compounded into days."""

    @property
    def by_day(self) -> Timeline:
        return Timeline.covering("daily", self.days)

    @property
    def periods_per_year(self) -> int:
        return round(self.by_day.periods_per_year * len(self.days) / len(self.by_day.days))


def timeline_of(
    dates: pl.Series, source: Source, frequency: Frequency | None = None
) -> tuple[Timeline, Ints]:
    """The calendar that the spacing of a table's dates implies, and each date's row in it."""
    written = dates.unique(maintain_order=True)
    _check_not_swapped(written, source)
    days = np.sort(written.to_physical().to_numpy().astype(np.int64))
    months = np.unique(Timeline("daily", days).months)
    limits.check_limit(source.label, int(months[-1] - months[0]) + 1, limits.MAX_MONTHS, "months")
    require(
        len(months) < 4 or np.diff(months).min() < 3,
        f"{source.label} has no two months in a row, so it is quarterly or annual. "
        "Give monthly returns.",
    )
    timeline = Timeline.covering(frequency or calendar.frequency_of(days), days)
    written_days = dates.to_physical().to_numpy()
    row_of_day = np.empty(days[-1] - days[0] + 1, np.int64)
    row_of_day[days - days[0]] = timeline.rows_of(days)
    return timeline, row_of_day[written_days - days[0]]


def _check_not_swapped(dates: pl.Series, source: Source) -> None:
    """A spreadsheet set to another country reads 01/02 as 2 January, and leaves 13/02 alone."""
    year, month, day = (
        part.to_numpy().astype(np.int64)
        for part in (dates.dt.year(), dates.dt.month(), dates.dt.day())
    )
    swapped = np.where(day <= 12, 12 * year + day, 12 * year + month)
    if len(dates) < 13 or source.dates == "swapped":
        return
    as_months = (day <= 12).all() and len(np.unique(swapped)) > 1.5 * len(set(12 * year + month))
    steps = np.diff(32 * swapped + np.where(day <= 12, month, day))
    as_days = abs(np.sign(steps).sum()) == len(steps) and not (
        dates.is_sorted() or dates.is_sorted(descending=True)
    )
    if as_months or as_days:
        at = int(np.argmax((day <= 12) & (day != month)))
        raise InputError(
            f"{source.label} has the day and the month swapped, as a spreadsheet does to dates "
            f"from another country: {dates[at]} stands for {year[at]}-{day[at]:02}-{month[at]:02}. "
            f"Swap them back: {source.spelled('dates', 'swapped')}."
        )


def place(
    values: Floats,
    rows: Ints,
    columns: Ints,
    timeline: Timeline,
    names: Sequence[str],
    source: Source,
) -> tuple[Floats, int]:
    """Put each value in its row and column (the three broadcast); count repeats that agree."""
    height = len(timeline.days)
    limits.check_limit(source.label, len(names), limits.MAX_SERIES, "series")
    limits.check_limit(source.label, height * len(names), limits.MAX_RETURNS, "dates × series")
    if columns.ndim == 2 and len(np.unique(rows)) == len(rows):  # A wide table, a row to a date.
        if np.array_equal(rows, np.arange(height)):
            return values.T, 0
        by_series = np.full((len(names), height), np.nan)
        by_series[:, rows] = values
        return by_series.T, 0
    given = np.isfinite(values)
    where, values = np.broadcast_to(columns * height + rows, values.shape)[given], values[given]
    grid = np.full(height * len(names), np.nan)
    grid[where] = values
    repeats = len(values) - int(np.isfinite(grid).sum())
    if repeats and (clashes := np.flatnonzero(grid[where] != values)).size:
        cell, value = where[clashes[0]], values[clashes[0]]
        column, row = divmod(cell, height)
        raise InputError(
            f"{source.label} has two returns for {names[column]} in {timeline.label(row)}: "
            f"{value:g} and {grid[cell]:g}. Keep one row per series and date. If a column "
            "names the series, call it `name`, and call the returns `ret`."
        )
    return grid.reshape(len(names), height).T, repeats
