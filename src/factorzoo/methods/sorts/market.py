"""What all the sorts of one panel share: returns, trading costs, weights and groups of stocks."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from threading import Lock
from typing import Any, TypeVar

import numpy as np

from factorzoo.data.panels.formation import Formation
from factorzoo.errors import require
from factorzoo.methods.sorts.books import Positions
from factorzoo.methods.sorts.breakpoints import EQUAL, Portfolios, cut, parts_of, quantiles
from factorzoo.methods.sorts.correlations import compounded
from factorzoo.methods.sorts.holding import Track, hold
from factorzoo.methods.sorts.options import ASSUMED_COST, SortOptions
from factorzoo.methods.sorts.ranking import Indices, Ranking, ranked
from factorzoo.numerics.arrays import Bools, Floats, Ints

Part = TypeVar("Part")

FIFTHS = 5
MOST_GROUPS = 1000
# Real markets lose about this share of their stocks every few months.
_FEWEST_GONE = 0.02


@dataclass(frozen=True)
class Design:
    """One way to turn a signal into portfolios. `no_small` leaves out the smallest fifth."""

    portfolio: str | int
    weight: str | None = None
    weight_cap: float | None = None
    breakpoints: str | None = None
    no_small: bool = False


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each row's group, from 0, or −1 for none."""

    codes: Ints
    labels: list[str]


@dataclass(frozen=True, eq=False)
class Held(Track):
    """A track, and the same with extreme stock returns taken as missing, if there are any."""

    ordinary: Track | None


class Market:
    """A panel's arrays, each made when it is first needed. Threads may share it."""

    def __init__(self, formation: Formation, options: SortOptions) -> None:
        spec = formation.spec
        require(
            options.weight_cap is None or spec.weight,
            "--weight-cap needs --weight, the column of market values to cap.",
        )
        self.formation, self.options, self.bounds = formation, options, formation.bounds
        self.design = Design(options.portfolio, spec.weight, options.weight_cap, spec.breakpoints)
        self.noun = formation.panel.calendar.noun
        self.stock = formation.stock.astype(np.uint32)
        self.returns = formation.return_grid()
        self.rates, self.periods_without_spreads = _rates(formation, options.trade_cost)
        self._parts: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, Lock] = {}

    def _once(self, key: Hashable, make: Callable[[], Part]) -> Part:
        with self._locks.setdefault(key, Lock()):
            if key not in self._parts:
                self._parts[key] = make()
        part: Part = self._parts[key]
        return part

    @property
    def flat_cost(self) -> float | None:
        """In % of the value traded; None if costs come from spreads."""
        return None if isinstance(self.rates, np.ndarray) else 100 * self.rates

    @property
    def ordinary(self) -> Formation | None:
        """The panel without its extreme returns; None if no stock at formation has one."""
        formation = self.formation
        return self._once(
            "ordinary", lambda: formation.without_extremes() if formation.extreme.any() else None
        )

    @property
    def only_survivors(self) -> bool:
        """Whether, over a decade or more, almost no stock leaves before the last year."""
        year, present = self.formation.periods_per_year, np.isfinite(self.returns)
        early = present[:-year].any(axis=0)
        gone = early & ~present[-year:].any(axis=0)
        return len(present) >= 10 * year and bool(gone.sum() < _FEWEST_GONE * early.sum())

    def hold(self, book: Positions, holdings: tuple[int, ...] = (1,)) -> list[Held]:
        """A book's track for each holding period."""
        tracks = hold(book, self.returns, self.rates, holdings)
        if self.ordinary is None:
            return [Held(**vars(track), ordinary=None) for track in tracks]
        others = hold(book, self._once("grid", self.ordinary.return_grid), self.rates, holdings)
        return [Held(**vars(a), ordinary=b) for a, b in zip(tracks, others, strict=True)]

    def numbers(self, column: str) -> Floats:
        return self._once(("numbers", column), lambda: np.array(self.formation.numbers(column)))

    def setters(self, condition: str) -> Bools:
        """The rows that set the breakpoints."""
        return self._once(("setters", condition), lambda: self.formation.matches(condition))

    def weights(self, design: Design) -> Floats:
        """By row. A cap is a quantile of the breakpoint stocks' positive weights."""
        column, cap = design.weight, design.weight_cap
        if column is None:
            return EQUAL
        if cap is None:
            return self.numbers(column)

        def capped() -> Floats:
            ranking = self._positive(column)
            if design.breakpoints:
                ranking = ranking.among(self.setters(design.breakpoints))
            return np.fmin(self.numbers(column), quantiles(ranking, cap)[self.formation.period])

        return self._once(("capped", column, cap, design.breakpoints), capped)

    def _positive(self, column: str) -> Ranking:
        values = self.numbers(column)
        return self._once(
            ("positive", column), lambda: ranked(np.where(values > 0, values, np.nan), self.bounds)
        )

    def universe(self, design: Design) -> Bools | None:
        """The rows that may be held, whatever the signal; None if all may."""

        def kept() -> Bools:
            weighed = self.numbers(design.weight) > 0 if design.weight else True
            return np.asarray(weighed & (self.sizes.codes > 0) if design.no_small else weighed)

        key = ("universe", design.weight, design.no_small)
        return self._once(key, kept) if design.weight or design.no_small else None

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

        def fifths() -> Grouping:
            ranking = ranked(self.numbers(str(self.size_column)), self.bounds)
            setters = ranking.among(self.setters(self.subset)) if self.subset else None
            numbers = cut(ranking, parts_of(FIFTHS), FIFTHS, setters).numbers()
            return Grouping(numbers, ["Smallest", "2", "3", "4", "Largest"])

        return self._once("sizes", fifths)

    def groups(self, column: str) -> Grouping:
        """A column's own values as groups, such as sectors."""
        found = self._once(("groups", column), lambda: Grouping(*self.formation.groups(column)))
        require(
            len(found.labels) <= MOST_GROUPS,
            f"{self.formation.label}: {column} has {len(found.labels):,} values, and the most is "
            f"{MOST_GROUPS:,}. Give a column of labels, such as sectors.",
        )
        return found

    def conditions(self, column: str) -> Grouping:
        """The first step of a double sort: labels or a few numbers as they are, else fifths."""

        def split() -> Grouping:
            if not self.formation.is_numeric(column):
                return self.groups(column)
            ranking = ranked(self.numbers(column), self.bounds)
            if ranking.levels.max() <= FIFTHS and len(np.unique(ranking.values)) <= FIFTHS + 1:
                return self.groups(column)
            subset = self.design.breakpoints
            setters = ranking.among(self.setters(subset)) if subset else None
            numbers = cut(ranking, parts_of(FIFTHS), FIFTHS, setters).numbers()
            return Grouping(numbers, ["Lowest", "2", "3", "4", "Highest"])

        return self._once(("conditions", column), split)

    def later_levels(self, horizons: tuple[int, ...] = (1,)) -> list[Indices]:
        """For each horizon, the universe's returns over so many periods, as `Ranking.levels`."""

        def levels() -> list[Indices]:
            kept, later = self.universe(self.design), self.formation.returns[None]
            if horizons != (1,):
                later = compounded(self.returns, self.stock, self.bounds, horizons)
            known = (x if kept is None else np.where(kept, x, np.nan) for x in later)
            return [ranked(x, self.bounds).levels for x in known]

        return self._once(("later", horizons), levels)

    @property
    def previous_rows(self) -> Ints:
        """Each row's row one period earlier, or −1."""

        def previous() -> Ints:
            formation = self.formation
            cells = formation.period * formation.stocks + formation.stock
            rows = np.full(self.returns.size + formation.stocks, -1, np.int32)
            rows[cells + formation.stocks] = np.arange(len(cells))
            return rows.take(cells).astype(np.int64)

        return self._once("previous", previous)

    def members(self, ranking: Ranking, design: Design) -> Ranking:
        """The universe of a signal."""
        kept = self.universe(design)
        return ranking if kept is None else ranking.among(kept)

    def portfolios(
        self, members: Ranking, design: Design, parts: tuple[int, ...] | None = None
    ) -> Portfolios:
        """A signal's universe, cut as the design says or else into these `parts`."""
        setters = members.among(self.setters(design.breakpoints)) if design.breakpoints else None
        return cut(members, parts or parts_of(design.portfolio), self.options.min_stocks, setters)


def _rates(formation: Formation, trade_cost: float | None) -> tuple[Floats | float, int]:
    """The cost of a trade as a share of its value, and the periods with no spread at all."""
    spreads = formation.spread_grid() if trade_cost is None else None
    if spreads is None:
        return (ASSUMED_COST if trade_cost is None else trade_cost) / 100, 0
    bounds = np.arange(len(spreads) + 1) * spreads.shape[1]
    medians = quantiles(ranked(spreads.ravel(), bounds), 0.5)
    unknown = np.isnan(medians)
    medians[unknown] = 2 * ASSUMED_COST / 100
    np.copyto(spreads, medians[:, None], where=np.isnan(spreads))
    spreads /= 2
    return spreads, int(unknown[np.diff(formation.bounds) > 0].sum())
