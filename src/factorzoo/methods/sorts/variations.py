"""A closer look at one signal: later returns, cheaper ways to trade it, and other designs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from factorzoo.methods.sorts.books import banded, long_short
from factorzoo.methods.sorts.breakpoints import parts_of
from factorzoo.methods.sorts.correlations import spearman
from factorzoo.methods.sorts.market import Design, Held, Market
from factorzoo.methods.sorts.ranking import Ranking, ranked
from factorzoo.numerics.arrays import Floats
from factorzoo.numerics.workers import Workers

HORIZONS = (1, 3, 6, 12)
DESIGN_HOLDINGS = (1, 3, 6)
DESIGN_CAP = 0.8
_DESIGN_SORTS = ("deciles", "quintiles", "30/30")


@dataclass(frozen=True, eq=False)
class Variations:
    """Series are by period.

    Attributes:
        ics: (periods, `HORIZONS`): rank correlations with the return over so many periods.
        held: For each of `HORIZONS` as the holding period.
        band: With a buy/hold band.
        late: Sorted on the signal of one period earlier.
        designs: For each design and holding period.
    """

    ics: Floats
    held: list[Held]
    band: Held
    late: Held
    designs: dict[tuple[Design, int], Held]


def designs_of(market: Market) -> list[Design]:
    """Every combination of the choices that the panel's columns allow, the user's among them."""
    own, value = market.design, market.design.weight or market.size_column
    usual = [sort for sort in _DESIGN_SORTS if parts_of(sort) != parts_of(own.portfolio)]
    weights = [
        (None, None),
        *([(value, None), (value, own.weight_cap or DESIGN_CAP)] * bool(value)),
    ]
    return [
        Design(portfolio, weight, cap, breakpoints, no_small)
        for portfolio, (weight, cap), breakpoints, no_small in product(
            [own.portfolio, *usual],
            weights,
            dict.fromkeys([None, market.subset]),
            dict.fromkeys([False, bool(market.size_column)]),
        )
    ]


def variations(market: Market, name: str, designs: list[Design], workers: Workers) -> Variations:
    ranking = ranked(market.formation.signal(name), market.bounds)
    members = market.members(ranking, market.design)
    by_universe: dict[Design, list[Design]] = {}
    for design in designs:
        by_universe.setdefault(replace(design, portfolio="", weight_cap=None), []).append(design)
    tasks: list[Callable[[], Any]] = [
        partial(_ics, market, members),
        partial(_tracks, market, members, market.design, HORIZONS),
        partial(_band, market, members),
        partial(_late, market, ranking),
        *(partial(_designs, market, ranking, alike) for alike in by_universe.values()),
    ]
    ics, held, band, late, *others = workers.map(lambda _, task: task(), None, tasks)
    return Variations(ics, held, band, late, {k: v for part in others for k, v in part.items()})


def _ics(market: Market, members: Ranking) -> Floats:
    later = [*market.later_levels(), *market.later_levels(HORIZONS[1:])]
    return np.column_stack([spearman(members.levels, levels, market.bounds) for levels in later])


def _tracks(
    market: Market, members: Ranking, design: Design, holdings: tuple[int, ...]
) -> list[Held]:
    book = long_short(market.portfolios(members, design), market.stock, market.weights(design))
    return market.hold(book, holdings)


def _band(market: Market, members: Ranking) -> Held:
    """Stocks stay while they are in a tail twice as wide as the one that they entered by."""
    design, parts = market.design, parts_of(market.design.portfolio)
    tail, middle = 2 * parts[0], sum(parts) - 4 * parts[0]
    stay = market.portfolios(members, design, (tail, middle, tail) if middle > 0 else (1, 1))
    book = banded(market.portfolios(members, design), stay, market.stock, market.weights(design))
    return market.hold(book)[0]


def _late(market: Market, ranking: Ranking) -> Held:
    stale = ranked(np.append(ranking.values, np.nan).take(market.previous_rows), market.bounds)
    return _tracks(market, market.members(stale, market.design), market.design, (1,))[0]


def _designs(
    market: Market, ranking: Ranking, alike: list[Design]
) -> dict[tuple[Design, int], Held]:
    members = market.members(ranking, alike[0])
    return {
        (design, holding): track
        for design in alike
        for holding, track in zip(
            DESIGN_HOLDINGS, _tracks(market, members, design, DESIGN_HOLDINGS), strict=True
        )
    }
