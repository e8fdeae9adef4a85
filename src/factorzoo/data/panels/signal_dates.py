"""The dates of a signal that is given less often than its daily returns."""

import numpy as np
import polars as pl

from factorzoo.data.calendar import Frequency, numbered, starts_of
from factorzoo.data.panels.periods import LONGEST_CLOSURE, day_numbers
from factorzoo.numerics.arrays import Ints

_SAMPLED_ROWS = 100_000
# A signal keeps its place in the week or month if so many of its dates lie within so many days of
# the usual one. Holidays move a few, and a month's third Friday wanders by three days.
_SAME_PLACE = {"weekly": (0.75, 0), "monthly": (0.9, 4)}
# The share of rows that may be a stock's second in one week or month.
_SECOND_ROWS = 0.01
_FEWEST_EVEN_STEPS = 6


def day_of(days: Ints, frequency: Frequency = "monthly") -> Ints:
    """Each day's place in its month or week, from 0."""
    return days - starts_of(numbered(days, frequency), frequency)


def follows_calendar(dates: pl.Series, stock: Ints, frequency: Frequency, trading: Ints) -> bool:
    """Whether a signal that seems weekly or monthly is so, and does not count trading days.

    One that comes every 10 or 20 trading days drifts through the month, and some months have two.
    """
    if frequency == "daily":
        return True
    some = (stock % (len(stock) // _SAMPLED_ROWS + 1) == 0) & dates.is_not_null().to_numpy()
    days = day_numbers(dates.filter(some))
    rows = pl.DataFrame({"stock": stock[some], "day": days, "period": numbered(days, frequency)})
    rows = rows.unique()
    if rows.n_unique(["stock", "period"]) < (1 - _SECOND_ROWS) * rows.height:
        return False
    counts = rows.group_by("period", "day").len().sort("len", "day")
    commonest = counts.unique("period", keep="last").sort("day")
    if 2 * commonest["len"].sum() < rows.height:
        return True  # Each stock has a day of its own.
    days = commonest["day"].to_numpy()
    steps = np.diff(np.searchsorted(trading, days[(days >= trading[0]) & (days <= trading[-1])]))
    if frequency == "monthly" and len(steps) >= _FEWEST_EVEN_STEPS and not np.ptp(steps):
        return False  # Calendar months differ in their number of trading days.
    share, slack = _SAME_PLACE[frequency]
    to_end = starts_of(numbered(days, frequency) + 1, frequency) - days
    places = day_of(days, frequency), to_end
    return any((np.abs(place - np.median(place)) <= slack).mean() >= share for place in places)


def next_trading_days(days: Ints, trading: Ints) -> Ints:
    """Each day, or the next trading day if the market was closed on it."""
    following = trading[np.minimum(np.searchsorted(trading, days), len(trading) - 1)]
    is_closed = (days > trading[0]) & (following > days) & (following - days <= LONGEST_CLOSURE)
    return np.where(is_closed, following, days)


def on_trading_days(dates: pl.Series, trading: Ints) -> pl.Series:
    """A rare signal's dates, with those of weekends and holidays moved to the next trading day.

    Of several dates that fall on one trading day, only the latest is moved.
    """
    days = np.sort(day_numbers(dates.unique()))
    if len(days) < 2 or np.median(np.diff(days)) < 2:
        return dates
    moved = next_trading_days(days, trading)
    changed = (moved != days) & np.append(np.diff(moved) > 0, True)
    if not changed.any():
        return dates
    old, new = (pl.Series(x[changed].astype("M8[D]")) for x in (days, moved))
    return dates.replace(old, new)
