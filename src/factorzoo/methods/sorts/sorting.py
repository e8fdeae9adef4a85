"""The one path from a signal's values and a design to its positions and its record.

`sort_values` takes all the steps. They stand apart, so that designs which differ only in a late
step can share the early ones: `rank_signal`, `form_portfolios`, `orders_of`, `trade`, `record_of`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from factorzoo.methods.sorts.breakpoints import Portfolios, cut, parts_of
from factorzoo.methods.sorts.correlations import spearman
from factorzoo.methods.sorts.design import Design
from factorzoo.methods.sorts.holding import Trading, hold
from factorzoo.methods.sorts.independent import crossed
from factorzoo.methods.sorts.labels import HALVES
from factorzoo.methods.sorts.market import Grouping, Market
from factorzoo.methods.sorts.neutral import neutralised
from factorzoo.methods.sorts.ranking import Ranking, ranked
from factorzoo.methods.sorts.rates import trade_rates
from factorzoo.methods.sorts.schedule import is_rare, schedule_of
from factorzoo.methods.sorts.strategy import Record, Strategy, record_of
from factorzoo.methods.sorts.targets import Buyer, Targets
from factorzoo.numerics.arrays import Bools, Floats, Ints

_FEWEST_IN_A_SECTOR, _FEWEST_IN_A_GROUP = 2, 10


@dataclass(frozen=True, eq=False)
class Sorted:
    """One signal under one design.

    Attributes:
        ranking: Every row that has the signal, once that is lagged and made neutral.
        portfolios: Its universe, sorted.
    """

    design: Design
    ranking: Ranking
    portfolios: Portfolios
    strategy: Strategy
    record: Record


class RankedSignal(NamedTuple):
    """A column's values as given, and their ranking as it is sorted on."""

    values: Floats
    ranking: Ranking

    @classmethod
    def read(cls, market: Market, name: str, design: Design) -> "RankedSignal":
        values = market.signal(name)
        return cls(values, rank_signal(market, values, design))


@dataclass(frozen=True, eq=False)
class Orders:
    """What is bought on each date. Long only has one leg, and the `universe` to be measured by."""

    legs: Targets
    universe: Targets | None


def sort_values(
    market: Market, values: Floats, design: Design | None = None, positions: str = "none"
) -> Sorted:
    """Trade a signal, by the market's own design unless another is given.

    Args:
        market: The panel.
        values: One for each row of `market.unfiltered`, with NaN for none.
        design: How to trade it.
        positions: Whether to keep `"none"`, the `"last"` period's, or `"all"`.
    """
    design = design or market.design
    ranking = rank_signal(market, values, design)
    return sort_ranked(market, ranking, form_portfolios(market, ranking, design), design, positions)


def sort_ranked(
    market: Market,
    ranking: Ranking,
    portfolios: Portfolios,
    design: Design,
    positions: str = "none",
) -> Sorted:
    strategy = trade(market, orders_of(market, portfolios, design), design, positions)
    return Sorted(
        design, ranking, portfolios, strategy, record_of(market, strategy, design.direction)
    )


def rank_signal(market: Market, values: Floats, design: Design) -> Ranking:
    """The signal as it is sorted on: lagged, then made neutral, then filtered by price."""
    unfiltered = market.unfiltered
    if design.lag and not is_rare(_given(values, unfiltered.bounds)):  # Else its schedule lags it.
        values = unfiltered.lagged(values, design.lag)
    if design.neutral:
        numbers = [market.exposure(x) for x in design.neutral if not market.is_labels(x)]
        labels = [market.exposure(x) for x in design.neutral if market.is_labels(x)]
        values = neutralised(values, unfiltered.bounds, numbers, labels)  # type: ignore[arg-type]
    return ranked(market.filtered(values), market.bounds)


def _given(values: Floats, bounds: Ints) -> Bools:
    """The periods in which any stock has a value."""
    given = np.diff(bounds) > 0
    given[given] = np.logical_or.reduceat(np.isfinite(values), bounds[:-1][given])
    return given


def form_portfolios(
    market: Market, ranking: Ranking, design: Design, first: Grouping | None = None
) -> Portfolios:
    """Cut the signal's universe into portfolios, apart in each country and in each of `sectors`.

    A country or a sector has its share of the universe's weight in every portfolio. The groups of
    a `first` sort have equal shares, and are cut apart too unless the design is `independent`. In a
    2x3 sort, small and big stocks share the breakpoints, and are held as two sleeves.
    """
    kept = market.universe(design.weight, design.no_small)
    universe = ranking if kept is None else ranking.among(kept)
    apart = [market.groups(column) for column in (design.country, design.sectors) if column]
    condition = None if design.independent else first
    portfolios = _cut_cells(market, _split(universe, [*apart, condition]), design, condition)
    halves = size_halves(market, ranking, design) if design.is_two_by_three else None
    sleeves = len(halves.labels) if halves else 1
    if halves or first is not condition:
        portfolios = crossed(portfolios, _split(universe, [halves, *apart, first]), sleeves)
    if not apart:
        return portfolios
    counts = portfolios.ranking.counts
    totals = portfolios.means(ranking.values, market.weights(design))[2].sum(axis=1)
    shape = len(counts), sleeves, -1, len(first.labels) if first else 1
    shares = (totals * portfolios.formed).reshape(shape)
    shares = shares / np.maximum(shares.sum(axis=2, keepdims=True), np.finfo(float).tiny)
    enough = counts.sum(axis=1, keepdims=True) >= design.min_stocks
    return replace(portfolios, shares=np.where(enough, shares.reshape(counts.shape), 0.0))


def _split(universe: Ranking, groupings: list[Grouping | None]) -> Ranking:
    """A cell for each period and combination of groups. A stock that lacks a group is in none."""
    splits = [split for split in groupings if split]
    if not splits:
        return universe
    shape = [len(split.labels) for split in splits]
    codes = np.ravel_multi_index([split.codes for split in splits], shape, mode="clip")
    known = np.logical_and.reduce([split.codes >= 0 for split in splits])
    return universe.within(np.where(known, codes, -1), int(np.prod(shape)))


def _cut_cells(
    market: Market, cells: Ranking, design: Design, condition: Grouping | None
) -> Portfolios:
    parts, fewest = parts_of(design.portfolio), design.min_stocks
    if condition:
        fewest = max(len(parts), _FEWEST_IN_A_GROUP)
    elif design.sectors:
        fewest = _FEWEST_IN_A_SECTOR
    setters = None
    # A sector, or any other label, may have none of the stocks that set the breakpoints.
    if design.breakpoints and (condition.are_fifths if condition else not design.sectors):
        setters = cells.among(market.setters(design.breakpoints))
    portfolios = cut(cells, parts, fewest, setters)
    if not design.band:
        return portfolios
    return replace(portfolios, band=cut(cells, _band_parts(parts), fewest, setters))


def size_halves(market: Market, ranking: Ranking, design: Design) -> Grouping:
    """Small and big, at the median of the breakpoint stocks in the universe, in each country."""
    kept = market.universe(design.weight, design.no_small)
    members = ranking.levels > 0 if kept is None else (ranking.levels > 0) & kept
    countries = market.groups(design.country) if design.country else None
    cells = _split(market.ranked_positive(str(market.size_column)).among(members), [countries])
    setters = cells.among(market.setters(design.breakpoints)) if design.breakpoints else None
    return Grouping(cut(cells, parts_of(len(HALVES)), 1, setters).numbers(), list(HALVES))


def _band_parts(parts: tuple[int, ...]) -> tuple[int, ...]:
    """Tails twice as wide as the outermost portfolios, or halves if those are narrower."""
    tail, middle = 2 * parts[0], sum(parts) - 4 * parts[0]
    return (tail, middle, tail) if middle > 0 else (1, 1)


def buyer_of(market: Market, portfolios: Portfolios, design: Design) -> Buyer:
    stocks, year = portfolios.ranking.counts.sum(axis=1), market.formation.periods_per_year
    schedule = schedule_of(stocks, design, market.opens_july, year)
    return Buyer(portfolios, schedule, market.stock, market.weights(design))


def orders_of(market: Market, portfolios: Portfolios, design: Design) -> Orders:
    buyer = buyer_of(market, portfolios, design)
    if design.long_only:
        return Orders(buyer.outermost((0,) if design.low_wins else (1,)), buyer.universe())
    return Orders(buyer.outermost(), None)


def trade(market: Market, orders: Orders, design: Design, positions: str = "none") -> Strategy:
    """Carry out the orders, and hold each for the design's holding period."""
    positions = "all" if market.costs.borrow_fee else positions
    return _strategies(market, orders, [design.hold], positions, keeps_trades=True)[0]


def _strategies(
    market: Market, orders: Orders, holds: Sequence[int], positions: str, keeps_trades: bool
) -> list[Strategy]:
    signs = (1,) if orders.universe else (-1, 1)
    trading = Trading(signs, trade_rates(market), keeps_trades, positions)

    def on(returns: Floats) -> list[Strategy]:
        held = others = hold(orders.legs, returns, market.seats, holds, trading)
        if orders.universe:
            others = hold(orders.universe, returns, market.seats, holds)
        return [
            Strategy(
                own.returns[:, -1], other.returns[:, 0], own.unknown.max(axis=1),
                own.traded, own.spread, own.trades, own.positions, own.settled,
            )
            for own, other in zip(held, others, strict=True)
        ]  # fmt: skip

    found, ordinary = on(market.returns), market.ordinary_returns
    if ordinary is None:
        return found
    return [replace(own, ordinary=other) for own, other in zip(found, on(ordinary), strict=True)]


def records_by(market: Market, orders: Orders, designs: Sequence[Design]) -> list[Record]:
    """The records of designs that differ only in their holding periods."""
    strategies: Iterable[Strategy]
    if market.costs.volume or market.costs.borrow_fee:  # These need each stock's weights.
        strategies = (trade(market, orders, design) for design in designs)
    else:
        holds = [design.hold for design in designs]
        strategies = _strategies(market, orders, holds, "none", keeps_trades=False)
    return [record_of(market, strategy, designs[0].direction) for strategy in strategies]


def record_by(market: Market, orders: Orders, design: Design) -> Record:
    return records_by(market, orders, [design])[0]


def information(
    market: Market, ranking: Ranking, portfolios: Portfolios, horizons: tuple[int, ...] = (1,)
) -> Floats:
    """(periods, horizons): the IC, the rank correlation of the signal with the later return."""
    levels, bounds = ranking.levels, market.bounds
    if country := market.design.country:  # What differs between countries is not traded.
        countries = market.groups(country).codes
        levels = ranked(neutralised(ranking.values, bounds, [], [countries]), bounds).levels
    ics = np.column_stack([spearman(levels, market.later_levels(h), bounds) for h in horizons])
    ics[~portfolios.sorted_periods] = np.nan
    return ics[: market.formation.realised]


def omissions(market: Market, found: Sorted) -> dict[tuple[str, str], int]:
    """What one signal's sort left out: counts by item and cause."""
    periods, design, noun = market.formation.realised, found.design, f"{market.noun}s"
    rows, with_signal = market.bounds[periods], found.ranking.bounds[periods]
    members = found.portfolios.ranking.counts.sum(axis=1)[:periods]
    formed, earns = found.portfolios.sorted_periods[:periods], np.isfinite(found.record.gross)
    few = members < design.min_stocks
    lacked = " or ".join(["the signal", *design.neutral])
    unplaced = (
        f"no positive weight or no {design.country}" if design.country else "no positive weight"
    )
    held_next = np.diff(found.strategy.trades.bounds).cumsum()[:periods] > 0
    return {
        ("rows", f"{lacked} is missing or infinite"): int(rows - with_signal),
        ("rows", unplaced): int(with_signal - members.sum()),
        (noun, f"under {design.min_stocks} stocks"): int((few & ~earns).sum()),
        (noun, "the breakpoints do not separate the stocks"): int((~few & ~formed & ~earns).sum()),
        (noun, "before the first rebalancing"): int((formed & ~held_next).sum()),
        (noun, "no stock of a leg has a return"): int((formed & held_next & ~earns).sum()),
    }
