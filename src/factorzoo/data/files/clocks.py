"""Dates that were moved on their way into a file: by a time zone, or by a spreadsheet."""

import math

import polars as pl

from factorzoo.data.files.sources import Source
from factorzoo.errors import InputError

_CLOCK = r"[Tt ]\s*(?<hour>\d{1,2}):(?<minute>\d\d)[\d:.]*\s*(?<zone>.*)$"
_UTC = ("", "Z", "z", "UTC", "GMT", "+00:00", "+0000", "+00")
# No time zone is further from UTC, in minutes.
_MOST_AHEAD, _MOST_BEHIND = 14 * 60, 12 * 60
_DAY = 24 * 60


def mended_dates(dates: pl.Series, written: pl.Series, source: Source, where: str) -> pl.Series:
    """The dates that were meant, given the options `utc_offset` and `dates`."""
    if source.dates == "swapped":
        date = pl.lit(dates)
        year, month, day = date.dt.year(), date.dt.month(), date.dt.day()
        swapped = pl.when(day <= 12).then(pl.date(year, day.clip(1, 12), month)).otherwise(date)
        dates = pl.select(swapped.alias(dates.name)).to_series()
    minutes = _minutes(written)
    if minutes is None:
        return dates
    if source.utc_offset is not None:
        days = (minutes.fill_null(0) + round(60 * source.utc_offset)) // _DAY
        return (dates.to_physical() + days).cast(pl.Int32).cast(pl.Date)
    stamps = pl.DataFrame({"date": dates, "minute": minutes}).drop_nulls().unique()
    if stamps.height > 2 and (hours := _hidden_offset(stamps)):
        date, minute = stamps.filter(pl.col("minute") > 0).sort("date").row(0)
        raise InputError(
            f"{where}: time stamps such as {date} {minute // 60:02}:{minute % 60:02} look like "
            "local midnights stored in UTC, which fall on another date. To date them locally, "
            f"write {source.spelled('utc_offset', str(hours))}; 0 keeps them as they are."
        )
    return dates


def _minutes(written: pl.Series) -> pl.Series | None:
    """Minutes since midnight, of the stamps with no zone but UTC. None if all are 0."""
    written = written.alias("")
    if isinstance(written.dtype, pl.Datetime) and written.dtype.time_zone in (None, *_UTC):
        minutes = 60 * written.dt.hour().cast(pl.Int32) + written.dt.minute()
    elif written.dtype == pl.String and written.head(400).str.contains(":", literal=True).any():
        distinct = written.unique()
        clock = distinct.str.extract_groups(_CLOCK).struct.unnest()
        minute = 60 * pl.col("hour").cast(pl.Int32) + pl.col("minute").cast(pl.Int32)
        known = clock.select(pl.when(pl.col("zone").is_in(_UTC)).then(minute)).to_series()
        minutes = written.replace_strict(distinct, known, return_dtype=pl.Int32)
    else:
        return None
    return minutes if minutes.sum() else None


def _hidden_offset(stamps: pl.DataFrame) -> int:
    """The hours from UTC at which these stamps would start months or weekdays, or end months."""
    date, minute = pl.col("date"), pl.col("minute")
    evening = (minute >= _DAY - _MOST_AHEAD) & (minute % 15 == 0)
    small_hours = (minute < _MOST_BEHIND) & (minute % 15 == 14)  # 23:59:59, further west
    at_start = (date.dt.day() == 1) & (minute == 0)
    weekday = date.dt.weekday()
    ahead, behind = stamps.select(
        ahead=((evening & (date == date.dt.month_end())) | at_start).all()
        | (
            (evening & (weekday == 7)).any()
            & ~(evening & weekday.is_in([5, 6])).any()
            & (weekday == 2).any()
        ),
        behind=(small_hours & (date.dt.day() == 1)).all(),
    ).row(0)
    minutes = stamps.filter(minute > 0)["minute"].to_numpy()
    if ahead:
        return math.ceil((_DAY - int(minutes.min())) / 60)
    return -math.ceil(int(minutes.max()) / 60) if behind else 0
