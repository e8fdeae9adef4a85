"""A panel's periods as consecutive whole numbers: months, weeks or trading days."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from factorzoo.data.calendar import (
    NOUNS,
    Frequency,
    frequency_of,
    numbered,
    periods_per_year,
    starts_of,
)
from factorzoo.data.files.months import format_months
from factorzoo.errors import require
from factorzoo.numerics.arrays import Ints

# Markets have been shut for up to twelve days. A longer gap is missing data.
LONGEST_CLOSURE = 14
_ROWS_TO_JUDGE_SPACING = 100_000


def day_numbers(dates: pl.Series) -> Ints:
    """Days since 1970 of the dates that are not missing."""
    return dates.drop_nulls().to_physical().to_numpy().astype(np.int64)


def check_not_earlier(
    traded: Ints, known: Ints, frequency: Frequency, label: str, signal_label: str
) -> None:
    """Refuse returns that start earlier in their week or month than the signal is known."""
    _, own, theirs = np.intersect1d(
        numbered(traded, frequency), numbered(known, frequency), return_indices=True
    )
    early = np.busday_count((traded[own] + 1).astype("M8[D]"), (known[theirs] + 1).astype("M8[D]"))
    require(
        not len(early) or np.median(early) <= 0,
        f"{label} is dated earlier in each {NOUNS[frequency]} than {signal_label}, so stocks "
        "would be bought before their signal is known. Date both at the same close.",
    )


def panel_frequency(dates: pl.Series, stock: Ints) -> Frequency:
    """How often a stock has a row, judged on a sample of the stocks."""
    glance = pl.concat([dates.head(5_000), dates.gather_every(len(dates) // 20_000 + 1)])
    days = day_numbers(glance.unique())
    if len(np.unique(numbered(days, "monthly"))) == len(days):
        return "monthly"
    some = (
        stock % (len(stock) // _ROWS_TO_JUDGE_SPACING + 1) == 0
    ) & dates.is_not_null().to_numpy()
    return frequency_of(day_numbers(dates.filter(some)), stock[some])


@dataclass(frozen=True, eq=False)
class PanelCalendar:
    """Months keep their usual numbers. Weeks and days count from 0, and `days` dates each.

    A period without data keeps its number, so that a gap is never closed up.
    """

    frequency: Frequency
    days: Ints

    @classmethod
    def monthly(cls) -> Self:
        return cls("monthly", np.empty(0, np.int64))

    @classmethod
    def of(cls, frequency: Frequency, days: Ints) -> Self:
        """The weeks or days of these distinct days, which are in order, and the period after."""
        return cls(frequency, _weekly(days) if frequency == "weekly" else _daily(days))

    @property
    def noun(self) -> str:
        return NOUNS[self.frequency]

    @property
    def periods_per_year(self) -> int:
        return periods_per_year(self.frequency, self.days)

    def periods(self, dates: pl.Series) -> Ints:
        """Each date's period, or −1."""
        days = dates.to_physical()
        if days.null_count() == len(days):
            return np.full(len(days), -1)
        first, last = pl.select(first=days.min(), last=days.max()).row(0)
        by_day = np.append(self._numbered(np.arange(first, last + 1)), -1)
        return np.asarray(by_day.take((days - first).fill_null(-1).to_numpy()))

    def _numbered(self, days: Ints) -> Ints:
        own, wanted = numbered(self.days, self.frequency), numbered(days, self.frequency)
        if self.frequency == "monthly":
            return wanted
        return np.where(np.isin(wanted, own[:-1]), np.searchsorted(own, wanted), -1)

    def months(self, periods: Ints) -> Ints:
        """The month number of each period."""
        return periods if self.frequency == "monthly" else numbered(self.days[periods], "monthly")

    def dates(self, periods: Ints) -> Ints:
        """The date of each period, in days since 1970. A month is dated by its first day."""
        return starts_of(periods, "monthly") if self.frequency == "monthly" else self.days[periods]

    def labels(self, periods: Ints) -> pl.Series:
        """Periods as the column of a result table: `month` as text, or `date`."""
        if self.frequency == "monthly":
            return format_months(periods)
        return pl.Series("date", self.days[periods].astype("M8[D]"))

    def last_period(self, month: int) -> int:
        """The last period dated in this month or before; −1 if there is none."""
        if self.frequency == "monthly":
            return month
        return int(np.searchsorted(numbered(self.days, "monthly"), month, side="right")) - 1


def _weekly(days: Ints) -> Ints:
    weeks = numbered(days, "weekly") - numbered(days[:1], "weekly")
    dated = days[-1] + 7 * (np.arange(weeks[-1] + 2) - weeks[-1])
    dated[weeks] = days
    return np.asarray(dated)


def _daily(days: Ints) -> Ints:
    before_gaps = days[np.append(np.diff(days) > LONGEST_CLOSURE, True)]
    following = np.busday_offset((before_gaps + 1).astype("M8[D]"), 0, roll="forward")
    return np.union1d(days, following.astype(np.int64))
