"""A closer look at one signal: later returns, other ways to trade it, and other designs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

from factorzoo.methods.sorts import labels
from factorzoo.methods.sorts.breakpoints import parts_of
from factorzoo.methods.sorts.design import Design
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.ranking import Ranking
from factorzoo.methods.sorts.sorting import (
    RankedSignal,
    form_portfolios,
    information,
    orders_of,
    rank_signal,
    records_by,
)
from factorzoo.methods.sorts.strategy import Record
from factorzoo.numerics.arrays import Floats
from factorzoo.numerics.workers import Workers

DESIGN_CAP = 0.8
_DESIGN_SORTS = ("deciles", "quintiles", "30/30")
_DESIGN_HOLDINGS = (1, 3, 6)


@dataclass(frozen=True, eq=False)
class Variations:
    """Series are by period.

    Attributes:
        ics: (periods, horizons): rank correlations with the return over so many periods.
        ways: The designs that differ from the signal's own in holding period, band or lag.
        designs: Those that differ in how stocks are sorted, weighted and held.
        records: Of each of these designs.
    """

    ics: Floats
    ways: dict[Design, str]
    designs: list[Design]
    records: dict[Design, Record]


def ways_to_trade(own: Design, horizons: Sequence[int]) -> dict[Design, str]:
    """The design and those that one change of `hold`, `band` or `lag` gives, with their labels."""
    ways = {
        replace(own, hold=hold): labels.HELD_LONGER if hold > own.hold else labels.HELD_SHORTER
        for hold in sorted({1, own.hold, *horizons})
    }
    ways[own] = labels.AS_SORTED
    ways[replace(own, band=not own.band)] = labels.NO_BAND if own.band else labels.BAND
    if own.lag:
        ways[replace(own, lag=0)] = labels.NO_LAG
    ways[replace(own, lag=own.lag + 1)] = labels.LATE
    return ways


def designs_of(market: Market, own: Design) -> list[Design]:
    """Every combination of the choices that the panel's columns allow, the user's among them."""
    usual = [sort for sort in _DESIGN_SORTS if parts_of(sort) != parts_of(own.portfolio)]
    weights: list[tuple[str | None, float | None]] = [(None, None)]
    if value := own.weight or market.size_column:
        weights += [(value, None), (value, own.weight_cap or DESIGN_CAP)]
    holdings = list(_DESIGN_HOLDINGS)
    if own.hold not in holdings:  # It takes the place of the longest.
        holdings = sorted([*holdings[:-1], own.hold])
    designs = [
        replace(
            own,
            portfolio=sort,
            weight=weight,
            weight_cap=cap,
            breakpoints=setters,
            no_small=small,
            hold=hold,
        )
        for sort, (weight, cap), setters, small, hold in product(
            [own.portfolio, *usual],
            weights,
            dict.fromkeys([None, market.subset]),
            dict.fromkeys([False, bool(market.size_column)]),
            holdings,
        )
    ]
    universes = list(dict.fromkeys(map(_universe, designs)))
    return sorted(designs, key=lambda design: universes.index(_universe(design)))


def _universe(design: Design) -> tuple[object, ...]:
    return design.weight, design.breakpoints, design.no_small


def variations(
    market: Market,
    name: str,
    own: Design,
    with_designs: bool,
    workers: Workers,
    signal: RankedSignal | None = None,
) -> Variations:
    """Give the `signal` if it is at hand, so that it is not read and ranked again."""
    ways = ways_to_trade(own, market.horizons)
    designs = designs_of(market, own) if with_designs else []
    values, ranking = signal or RankedSignal.read(market, name, own)

    def records(alike: list[Design]) -> dict[Design, Record]:
        same = alike[0].lag == own.lag
        return _records(market, ranking if same else rank_signal(market, values, alike[0]), alike)

    by_portfolios: dict[Design, list[Design]] = {}
    for design in dict.fromkeys([*ways, *designs]):
        cap = design.weight_cap if design.country else None  # It moves the countries' shares.
        by_portfolios.setdefault(replace(design, hold=1, weight_cap=cap), []).append(design)
    # Another lag needs another ranking. The longest tasks go first, so that threads end together.
    groups = sorted(by_portfolios.values(), key=lambda alike: alike[0].lag == own.lag)
    portfolios = form_portfolios(market, ranking, own)
    tasks: list[Callable[[], Any]] = [
        partial(information, market, ranking, portfolios, market.horizons),
        *(partial(records, alike) for alike in groups),
    ]
    ics, *parts = workers.map(lambda _, task: task(), None, tasks)
    return Variations(ics, ways, designs, {key: x for part in parts for key, x in part.items()})


def _records(market: Market, ranking: Ranking, alike: list[Design]) -> dict[Design, Record]:
    """The records of designs that have the same portfolios."""
    portfolios = form_portfolios(market, ranking, alike[0])
    records: dict[Design, Record] = {}
    for cap in dict.fromkeys(design.weight_cap for design in alike):
        same = [design for design in alike if design.weight_cap == cap]
        orders = orders_of(market, portfolios, same[0])
        records.update(zip(same, records_by(market, orders, same), strict=True))
    return records
