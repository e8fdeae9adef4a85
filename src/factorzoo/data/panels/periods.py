"""A panel's periods as consecutive whole numbers: months, weeks or trading days."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import polars as pl

from factorzoo.data.files.months import format_months, month_number
from factorzoo.numerics.arrays import Ints

Frequency = Literal["monthly", "weekly", "daily"]

NOUNS: dict[Frequency, str] = {"monthly": "month", "weekly": "week", "daily": "day"}

# Markets have been shut for up to twelve days. A longer gap is missing data.
_LONGEST_CLOSURE = 14
_ROWS_TO_JUDGE_SPACING = 100_000


def day_numbers(dates: pl.Series) -> Ints:
    """Days since 1970 of the dates that are not missing."""
    return dates.drop_nulls().to_physical().to_numpy().astype(np.int64)


def months_of(days: Ints) -> Ints:
    return days.astype("M8[D]").astype("M8[M]").astype(np.int64) + month_number(1970, 1)


def weekdays_of(days: Ints) -> Ints:
    """Monday is 0."""
    return (days + 3) % 7


def _weeks_of(days: Ints) -> Ints:
    return (days + 3) // 7


def frequency_of(dates: pl.Series, stock: Ints) -> Frequency:
    """How often a stock has a row. Stocks of a monthly panel need not share a day of the month."""
    some = stock % (len(stock) // _ROWS_TO_JUDGE_SPACING + 1) == 0
    rows = pl.DataFrame({"stock": stock[some], "day": dates.to_physical().filter(some)})
    gaps = rows.drop_nulls().sort("stock", "day").select(pl.all().diff())
    return spacing(gaps.filter(pl.col("stock") == 0, pl.col("day") > 0)["day"].to_numpy())


def spacing(gaps: Ints) -> Frequency:
    """The frequency of dates that are this many days apart."""
    usual = np.quantile(gaps, 0.6) if len(gaps) else np.inf
    return "daily" if usual <= 4 else "weekly" if usual <= 10 else "monthly"


@dataclass(frozen=True, eq=False)
class Calendar:
    """Months keep their usual numbers. Weeks and days count from 0, and `days` dates each.

    A period without data keeps its number, so that a gap is never closed up.
    """

    frequency: Frequency
    days: Ints

    @classmethod
    def of(cls, frequency: Frequency, dates: pl.Series) -> Self:
        """The periods of these dates, and the one after."""
        if frequency == "monthly":
            return cls(frequency, np.empty(0, np.int64))
        days = np.sort(day_numbers(dates.unique()))
        return cls(frequency, _weekly(days) if frequency == "weekly" else _daily(days))

    @property
    def noun(self) -> str:
        return NOUNS[self.frequency]

    @property
    def periods_per_year(self) -> int:
        if self.frequency == "daily":
            return 365 if np.mean(weekdays_of(self.days) == 6) > 0.1 else 252
        return 12 if self.frequency == "monthly" else 52

    def periods(self, dates: pl.Series) -> Ints:
        """Each date's period, or −1."""
        days = dates.to_physical()
        if days.null_count() == len(days):
            return np.full(len(days), -1)
        first, last = pl.select(first=days.min(), last=days.max()).row(0)
        by_day = np.append(self._numbered(np.arange(first, last + 1)), -1)
        return np.asarray(by_day.take((days - first).fill_null(-1).to_numpy()))

    def _numbered(self, days: Ints) -> Ints:
        if self.frequency == "monthly":
            return months_of(days)
        own = self.days
        if self.frequency == "weekly":
            own, days = _weeks_of(own), _weeks_of(days)
        return np.where(np.isin(days, own[:-1]), np.searchsorted(own, days), -1)

    def months(self, periods: Ints) -> Ints:
        """The month number of each period."""
        return periods if self.frequency == "monthly" else months_of(self.days[periods])

    def labels(self, periods: Ints) -> pl.Series:
        """Periods as the column of a result table: `month` as text, or `date`."""
        if self.frequency == "monthly":
            return format_months(periods)
        return pl.Series("date", self.days[periods].astype("M8[D]"))

    def last_period(self, month: int) -> int:
        """The last period dated in this month or before; −1 if there is none."""
        if self.frequency == "monthly":
            return month
        return int(np.searchsorted(months_of(self.days), month, side="right")) - 1


def _weekly(days: Ints) -> Ints:
    weeks = _weeks_of(days) - _weeks_of(days[:1])
    dated = days[-1] + 7 * (np.arange(weeks[-1] + 2) - weeks[-1])
    dated[weeks] = days
    return np.asarray(dated)


def _daily(days: Ints) -> Ints:
    before_gaps = days[np.append(np.diff(days) > _LONGEST_CLOSURE, True)]
    following = np.busday_offset((before_gaps + 1).astype("M8[D]"), 0, roll="forward")
    return np.union1d(days, following.astype(np.int64))
