"""When a strategy trades, and on which period's sort."""

from dataclasses import dataclass

import numpy as np

from factorzoo.methods.sorts.design import Design
from factorzoo.numerics.arrays import Bools, Ints

# A signal is rare if it skips periods after more than this share of its dates.
_SKIPS = 0.1


@dataclass(frozen=True, eq=False)
class Schedule:
    """Positions change at the start of the periods `dates`, to the sorts of the periods `sorts`.

    A sort of −1 is none, so that nothing is bought.
    """

    dates: Ints
    sorts: Ints

    def overlap(self, hold: int) -> int:
        """How many dates' purchases are open at once, if each is kept for `hold` periods."""
        return -(-hold // usual_spacing(self.dates))

    def is_every_period(self, periods: int) -> bool:
        return np.array_equal(self.sorts, np.arange(periods))


def usual_spacing(dates: Ints) -> int:
    """The median number of periods from one date to the next."""
    return int(np.ceil(np.median(np.diff(dates)))) if len(dates) > 1 else 1


def is_rare(given: Bools) -> bool:
    """Whether a signal is given on some dates only. `given` says in which periods."""
    gaps = np.diff(np.flatnonzero(given))
    return bool(np.count_nonzero(gaps > 1) > _SKIPS * len(gaps))


def schedule_of(stocks: Ints, design: Design, opens_july: Bools, periods_per_year: int) -> Schedule:
    """The schedule of a signal that so many `stocks` have in each period.

    A rare signal's lag is applied here, since its stocks may have no rows between its dates.
    """
    periods = np.arange(len(stocks))
    latest = periods
    if is_rare(stocks > 0):
        latest = _latest_dates(stocks > 0, periods_per_year)
        latest = np.where(periods >= design.lag, np.roll(latest, design.lag), -1)
    if design.each_june:
        dates = periods[opens_july]
    elif design.rebalance == 1:
        dates = periods
    else:
        sortable = (latest >= 0) & (stocks[latest] >= design.min_stocks)
        dates = periods[sortable.argmax() :: int(design.rebalance)]
    dates = dates[np.diff(latest[dates], prepend=-1) != 0]
    return Schedule(dates, latest[dates])


def _latest_dates(given: Bools, periods_per_year: int) -> Ints:
    """By period: the last one that has the signal, or −1 once that has lapsed.

    It lasts until its next date. If none comes within a year, or within twice its usual spacing if
    that is longer, it lasts for its usual spacing.
    """
    dates, periods = np.flatnonzero(given), np.arange(len(given))
    usual, gaps = usual_spacing(dates), np.diff(dates)
    lasts = np.append(np.where(gaps > max(periods_per_year, 2 * usual), usual, gaps), usual)
    place = np.searchsorted(dates, periods, side="right") - 1
    return np.where((place >= 0) & (periods < (dates + lasts)[place]), dates[place], -1)
