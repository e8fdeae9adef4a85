"""What is worked out for every signal: its portfolios, and its return in groups of stocks."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from factorzoo.methods.sorts.books import Positions, long_short
from factorzoo.methods.sorts.breakpoints import EQUAL, Portfolios, cut, parts_of
from factorzoo.methods.sorts.correlations import centred_ranks
from factorzoo.methods.sorts.market import Grouping, Held, Market
from factorzoo.methods.sorts.options import NO_SMALL
from factorzoo.methods.sorts.ranking import Ranking
from factorzoo.methods.sorts.sorting import omissions, sort_values
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.stats.performance import mean_and_sd

_FEWEST_IN_A_GROUP = 10
_RANKS_KEPT, _FEWEST_SAMPLED = 5_000_000, 12


@dataclass(frozen=True, eq=False)
class Quantiles:
    """(periods, portfolios), NaN where one is empty. A discrete signal has `values`."""

    returns: Floats
    ordinary_returns: Floats
    stocks: Floats
    sizes: Floats
    values: Floats


@dataclass(frozen=True, eq=False)
class Subset:
    """The sort among some stocks. `returns` are (2, portfolios) in a double sort.

    Those are its portfolios' mean returns as given, and without the extreme stock returns.
    """

    family: str
    label: str
    track: Held
    leg_stocks: float
    returns: Floats | None = None


@dataclass(frozen=True, eq=False)
class Overview:
    """One signal. Series are by period, and returns are decimals.

    Attributes:
        universe: The return of all the stocks sorted, weighted as the portfolios are.
        stocks: How many those are.
        without_return: The stock-periods sorted that had no return.
        ranks: The signal's ranks in each of `sampled_periods`.
    """

    name: str
    track: Held
    ic: Floats
    universe: Floats
    ordinary_universe: Floats
    stocks: Ints
    without_return: int
    quantiles: Quantiles
    subsets: list[Subset]
    omissions: dict[tuple[str, str], int]
    ranks: list[NDArray[np.float32]]


def sampled_periods(market: Market, signals: int) -> Ints:
    """The periods in which signals are compared: all, or evenly spaced ones if ranks are many."""
    filled = np.flatnonzero(np.diff(market.bounds) >= market.options.min_stocks)
    wanted = max(_RANKS_KEPT * len(filled) // (signals * len(market.stock)), _FEWEST_SAMPLED)
    count = min(wanted, len(filled)) if signals > 1 else 0
    return filled[np.linspace(0, len(filled) - 1, count).round().astype(np.int64)]


def overview(market: Market, name: str, sampled: Ints) -> Overview:
    found = sort_values(market, market.formation.signal(name))
    portfolios = found.portfolios
    returns, known, mass = _earned(market, portfolios)
    with np.errstate(invalid="ignore"):
        universe = np.nansum(returns * mass, axis=-1) / mass.sum(axis=-1)
    spans = list(pairwise(market.bounds))
    return Overview(
        name,
        found.track,
        found.ic,
        universe[0],
        universe[1],
        portfolios.ranking.counts[:, 0],
        int((portfolios.counts - known[0])[portfolios.formed].sum()),
        _quantiles(market, portfolios, returns),
        _subsets(market, found.ranking, portfolios.ranking),
        omissions(market, found),
        [centred_ranks(found.ranking.levels[slice(*spans[t])]) for t in sampled],
    )


def _earned(market: Market, portfolios: Portfolios) -> Floats:
    """`Portfolios.means` of the returns. The second axis is with and without the extreme ones."""
    weights, ordinary = market.weights(market.design), market.ordinary
    given = portfolios.means(market.formation.returns, weights)
    return np.stack([given, portfolios.means(ordinary.returns, weights) if ordinary else given], 1)


def _quantiles(market: Market, portfolios: Portfolios, returns: Floats) -> Quantiles:
    filled = (portfolios.counts > 0) & portfolios.formed[:, None]
    sizes = np.full(filled.shape, np.nan)
    if market.size_column:
        sizes = portfolios.means(market.numbers(market.size_column), EQUAL)[0]
    ranking, (period, place) = portfolios.ranking, np.nonzero(filled)
    lowest = ranking.values[ranking.rows[portfolios.cuts[:, :-1][filled]]]
    values = np.full(filled.shape[1], np.nan)
    if portfolios.discrete[period].all() and len(distinct := np.unique(lowest)) <= len(values):
        # A value keeps its row of the table in periods when a lower one is absent.
        place, values[: len(distinct)] = np.searchsorted(distinct, lowest), distinct
    tables = np.full((4, *filled.shape), np.nan)
    tables[:, period, place] = np.array([*returns, portfolios.counts, sizes])[:, filled]
    return Quantiles(tables[0], tables[1], tables[2], tables[3], values)


def _subset(market: Market, family: str, label: str, book: Positions) -> Subset:
    sizes = book.counts[book.counts > 0]
    (track,) = market.hold(book)
    return Subset(family, label, track, float(sizes.mean()) if len(sizes) else np.nan)


def _subsets(market: Market, ranking: Ranking, members: Ranking) -> list[Subset]:
    spec, design, found = market.formation.spec, market.design, []
    weights = market.weights(design)
    if market.size_column:
        family, larger = f"Size ({market.size_column})", replace(design, no_small=True)
        portfolios = market.portfolios(market.members(ranking, larger), larger)
        book = long_short(portfolios, market.stock, weights)
        found += _double_sort(market, members, family, market.sizes)
        found.append(_subset(market, family, NO_SMALL, book))
    if spec.group:
        sectors = market.groups(spec.group)
        cells = members.within(sectors.codes, len(sectors.labels))
        portfolios = cut(cells, parts_of(design.portfolio), 2)
        totals = portfolios.means(ranking.values, weights)[2].sum(axis=1)
        enough = cells.counts.sum(axis=1, keepdims=True) >= market.options.min_stocks
        shares = totals.reshape(cells.counts.shape) * enough
        book = long_short(portfolios, market.stock, weights, shares)
        found.append(_subset(market, f"Groups ({spec.group})", "Neutral", book))
    if spec.within:
        found += _double_sort(
            market, members, f"Within {spec.within}", market.conditions(spec.within)
        )
    return found


def _double_sort(market: Market, members: Ranking, family: str, first: Grouping) -> list[Subset]:
    """The sort within each group, at the group's own breakpoints, and the mean of those."""
    parts, weights = parts_of(market.design.portfolio), market.weights(market.design)
    cells = members.within(first.codes, len(first.labels))
    portfolios = cut(cells, parts, max(len(parts), _FEWEST_IN_A_GROUP))
    returns = _earned(market, portfolios)[0].reshape(2, *cells.counts.shape, -1)
    means = mean_and_sd(returns.transpose(1, 2, 0, 3))[0]
    found = []
    for group, label in enumerate(first.labels):
        book = long_short(portfolios.of_group(group), market.stock, weights)
        found.append(replace(_subset(market, family, label, book), returns=means[group]))
    average = long_short(portfolios, market.stock, weights)
    return [*found, _subset(market, family, "Mean of the groups", average)]
