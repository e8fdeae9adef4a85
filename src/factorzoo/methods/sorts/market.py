"""What all the sorts of one panel share: returns, trading costs, weights and groups of stocks."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from threading import Lock
from typing import Any, TypeVar, cast

import numpy as np

from factorzoo.data.panels.formation import Formation
from factorzoo.errors import require
from factorzoo.methods.sorts.breakpoints import EQUAL, cut, parts_of, quantiles
from factorzoo.methods.sorts.correlations import Levels, compounded
from factorzoo.methods.sorts.design import ASSUMED_COST, Design, TradingCosts
from factorzoo.methods.sorts.labels import OTHER_FIFTHS, SIZE_FIFTHS
from factorzoo.methods.sorts.ranking import Indices, Ranking, ranked
from factorzoo.methods.sorts.seats import seated
from factorzoo.numerics.arrays import Bools, Floats, Ints

Method = TypeVar("Method", bound=Callable[..., Any])

FIFTHS = 5
MOST_GROUPS = 1000
HORIZONS = {"monthly": (1, 3, 6, 12), "weekly": (1, 4, 13, 26), "daily": (1, 5, 21, 63)}
# How many past returns give a stock's volatility, the fewest that will do, and a period's days.
VOLATILITY_WINDOWS = {"monthly": (12, 6, 21), "weekly": (12, 6, 5), "daily": (60, 20, 1)}
# Real markets lose about this share of their stocks every few months.
_FEWEST_GONE = 0.02
_JULY = 6
_CELLS_AT_ONCE = 300_000


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each row's group, from 0, or −1 for none."""

    codes: Ints
    labels: list[str]
    are_fifths: bool = False


def once(method: Method) -> Method:
    """Work out a function of a `Market` once for the same arguments, whichever thread asks."""

    @wraps(method)
    def remembered(market: "Market", *arguments: Hashable) -> Any:
        key = method.__name__, *arguments
        with market.locks.setdefault(key, Lock()):
            if key not in market.parts:
                market.parts[key] = method(market, *arguments)
        return market.parts[key]

    return cast(Method, remembered)


class Market:
    """A panel's arrays, each made when it is first needed. Threads may share it.

    Attributes:
        formation: The stocks that may be held in each period. "By row" means by its rows.
        unfiltered: The same before the price filter. A signal has a value for each of its rows.
        horizons: The numbers of periods over which a signal's decay and longer holding are shown.
    """

    def __init__(
        self,
        formation: Formation,
        unfiltered: Formation,
        design: Design,
        costs: TradingCosts,
        horizons: tuple[int, ...] | None = None,
    ) -> None:
        self.formation, self.unfiltered = formation, unfiltered
        self.design, self.costs = design, costs
        self.bounds, self.noun = formation.bounds, formation.panel.calendar.noun
        self.horizons = horizons or HORIZONS[formation.frequency]
        self.stock = formation.stock.astype(np.int32, copy=False).view(np.uint32)
        # A seat stays empty for as long as a window of returns could reach into the next stock's.
        rest = max(self.horizons[-1], VOLATILITY_WINDOWS[formation.frequency][0])
        first, last = self._lifetimes = formation.lifetimes
        self.seats = seated(first, np.where(last >= first, last + rest, last))
        self.parts: dict[Hashable, Any] = {}
        self.locks: dict[Hashable, Lock] = {}

    @property
    @once
    def returns(self) -> Floats:
        """(periods, seats): every stock's return, whether it had a row at formation or not."""
        return self.returns_of(self.formation)

    def returns_of(self, formation: Formation, earlier: int = 0) -> Floats:
        """(periods, seats), from so many periods `earlier` than the first."""
        return formation.return_grid(self.seats.column.astype(np.int64), self.seats.count, earlier)

    def returns_in(self, period: int, *, ordinary: bool = False) -> Floats:
        """By stock, whether it had a row at formation or not. `ordinary` leaves out extremes."""
        table = self.ordinary_returns if ordinary and self.ordinary else self.returns
        assert table is not None
        first, last = self._lifetimes
        # Outside a stock's life, its column may be another's.
        alive = (first <= period) & (period <= last)
        return np.where(alive, table[period, self.seats.column], np.nan)

    def stopped(self, period: int) -> Bools:
        """By stock: whether it had no return in the period before this one, and is not new."""
        is_old = (self._lifetimes[0] < period - 1) & (period > 0)
        return np.asarray(is_old & np.isnan(self.returns_in(period - 1)))

    def absent(self, period: int) -> Bools:
        """By stock: whether it has no row to be bought on in this period."""
        absent = np.ones(self.formation.stocks, bool)
        absent[self.stock[self.bounds[period] : self.bounds[period + 1]]] = False
        return absent

    @property
    @once
    def ordinary(self) -> Formation | None:
        """The panel without its extreme returns; None if it has none."""
        extreme = self.formation.panel.returns.is_extreme(self.returns).any()
        return self.formation.without_extremes() if extreme else None

    @property
    @once
    def ordinary_returns(self) -> Floats | None:
        return self.returns_of(self.ordinary) if self.ordinary else None

    @property
    def only_survivors(self) -> bool:
        """Whether, over a decade or more, almost no stock leaves before the last year."""
        formation, year = self.formation, self.formation.periods_per_year
        if formation.realised < 10 * year:
            return False
        final, early = formation.realised - year, np.zeros(formation.stocks, bool)
        early[self.stock[: self.bounds[final]]] = True
        earning = np.asarray(np.isfinite(self.returns[final:]).any(axis=0))
        stays = (formation.lifetimes[1] > final) & earning[self.seats.column]
        return bool((early & ~stays).sum() < _FEWEST_GONE * early.sum())

    @property
    @once
    def opens_july(self) -> Bools:
        """The periods whose stocks are bought at the end of June."""
        formation = self.formation
        periods = np.arange(formation.first - 1, formation.first + formation.periods)
        months = formation.panel.calendar.months(np.maximum(periods, 0))
        return np.asarray((np.diff(months) > 0) & (months[1:] % 12 == _JULY))

    @property
    def flat_cost(self) -> float | None:
        """In % of the value traded; None if costs come from spreads."""
        if self.costs.spread:
            return None
        return ASSUMED_COST if self.costs.trade_cost is None else self.costs.trade_cost

    def signal(self, name: str) -> Floats:
        return self.unfiltered.signal(name)

    def filtered(self, values: Floats) -> Floats:
        """From a value for each row of `unfiltered` to one for each row of `formation`."""
        return values if self.unfiltered is self.formation else values.take(self._passing())

    @once
    def _passing(self) -> Ints:
        places = np.empty(self.unfiltered.rows.max() + 1, np.int64)
        places[self.unfiltered.rows] = np.arange(len(self.unfiltered.rows))
        return places.take(self.formation.rows)

    @once
    def is_labels(self, column: str) -> bool:
        """Whether a column holds text, or whole numbers that several stocks share: codes."""
        formation = self.unfiltered
        if not formation.is_numeric(column):
            return True
        if column in (*formation.spec.levels, self.costs.volume):
            return False
        values = formation.numbers(column)
        if (values != np.round(values)).any(where=np.isfinite(values)):
            return False
        ranking = ranked(values, formation.bounds)
        return bool(2 * ranking.levels.max() <= ranking.counts.max())

    @once
    def exposure(self, column: str) -> Ints | Indices:
        """By row of `unfiltered`: a label's code, or a number's `Ranking.levels`."""
        if self.is_labels(column):
            return self.unfiltered.groups(column)[0]
        return ranked(self.unfiltered.numbers(column), self.unfiltered.bounds).levels

    @once
    def numbers(self, column: str) -> Floats:
        return np.array(self.formation.numbers(column))

    @once
    def setters(self, condition: str) -> Bools:
        """The rows that set the breakpoints."""
        return self.formation.matches(condition)

    def weights(self, design: Design) -> Floats:
        """By row, or `EQUAL`."""
        if design.weight is None:
            return EQUAL
        if design.weight_cap is None:
            return self.numbers(design.weight)
        return self._capped(
            design.weight, design.weight_cap, design.cap_stocks or design.breakpoints
        )

    @once
    def _capped(self, column: str, quantile: float, setters: str | None) -> Floats:
        ranking = self.ranked_positive(column)
        if setters:
            ranking = ranking.among(self.setters(setters))
        caps = quantiles(ranking, quantile).repeat(np.diff(self.bounds))
        return np.fmin(self.numbers(column), caps, out=caps)

    @once
    def ranked_positive(self, column: str) -> Ranking:
        values = self.numbers(column)
        return ranked(np.where(values > 0, values, np.nan), self.bounds)

    @once
    def universe(self, weight: str | None, no_small: bool) -> Bools | None:
        """The rows that may be held, whatever the signal; None if all may."""
        weighed = self.numbers(weight) > 0 if weight else None
        if not no_small:
            return None if weighed is None or weighed.all() else weighed
        larger = self.sizes.codes > 0
        return larger if weighed is None else larger & weighed

    @property
    def size_column(self) -> str | None:
        return self.formation.spec.size or self.formation.spec.weight

    @property
    def subset(self) -> str | None:
        """The stocks that may set breakpoints: the user's choice, else the file's own."""
        return self.design.breakpoints or self.formation.offered.breakpoints

    @property
    def sizes(self) -> Grouping:
        """Fifths by size, at the breakpoints of `subset` if there is one."""
        codes = self._fifths(str(self.size_column), self.subset)
        return Grouping(codes, list(SIZE_FIFTHS), are_fifths=True)

    @once
    def _fifths(self, column: str, subset: str | None) -> Ints:
        values = self.numbers(column)
        # Sizes are ranked once, for their fifths and for the cap on weights.
        is_size = column == self.size_column and not (values <= 0).any()
        ranking = self.ranked_positive(column) if is_size else ranked(values, self.bounds)
        setters = ranking.among(self.setters(subset)) if subset else None
        return cut(ranking, parts_of(FIFTHS), FIFTHS, setters).numbers()

    @once
    def groups(self, column: str) -> Grouping:
        """A column's own values as groups, such as sectors."""
        found = Grouping(*self.formation.groups(column))
        require(
            len(found.labels) <= MOST_GROUPS,
            f"{self.formation.label}: {column} has {len(found.labels):,} values, and the most is "
            f"{MOST_GROUPS:,}. Give a column of labels, such as sectors.",
        )
        return found

    @once
    def conditions(self, column: str) -> Grouping:
        """The first step of a double sort: labels or a few numbers as they are, else fifths."""
        if not self.formation.is_numeric(column):
            return self.groups(column)
        values = self.numbers(column)
        if len(np.unique(values[np.isfinite(values)])) <= FIFTHS:
            return self.groups(column)
        codes = self._fifths(column, self.design.breakpoints)
        return Grouping(codes, list(OTHER_FIFTHS), are_fifths=True)

    @once
    def later_levels(self, horizon: int) -> Levels:
        """The universe's returns over so many periods, ranked. A few periods are done at a time."""
        kept, returns = (
            self.universe(self.design.weight, False),
            self.returns[: self.formation.realised],
        )
        levels = np.zeros(len(self.stock), np.min_scalar_type(np.diff(self.bounds).max()))
        step = max(_CELLS_AT_ONCE // self.seats.count, 4 * horizon)
        for first in range(0, len(returns), step):
            bounds = self.bounds[first : first + step + 1]
            rows, bounds = slice(bounds[0], bounds[-1]), bounds - bounds[0]
            later = self.formation.returns[rows]
            if horizon > 1:
                columns = self.seats.column.take(self.stock[rows])
                later = compounded(
                    returns[first : first + step + horizon - 1], columns, bounds, horizon
                )
            levels[rows] = ranked(
                later if kept is None else np.where(kept[rows], later, np.nan), bounds
            ).levels
        return levels
