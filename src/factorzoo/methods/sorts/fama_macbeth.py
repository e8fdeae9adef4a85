"""Fama and MacBeth's regressions: in each period, stock returns on several characteristics."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from factorzoo.methods.sorts.breakpoints import EQUAL, quantiles
from factorzoo.methods.sorts.design import Design
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.ranking import Indices, Ranking, ranked, read_only
from factorzoo.methods.sorts.schedule import schedule_of
from factorzoo.numerics.arrays import SINGULAR, Bools, Floats, Ints
from factorzoo.numerics.jit import bare_kernel
from factorzoo.options.table import DEFAULTS

_ROWS_AT_ONCE = 50_000  # They stay in the processor's cache between the steps.


@dataclass(frozen=True, eq=False)
class Estimation:
    """How the regressions are run.

    Attributes:
        min_stocks: A period with fewer has no regression.
        winsorize: The share in each tail of a characteristic that is pulled in to its quantile.
        rank: Whether characteristics are replaced by their ranks, from 0 to 1, instead.
        raw: Whether slopes are per unit of a characteristic, not per standard deviation.
        weights: By row, for weighted least squares.
        effects: By row: its group, from 0, or −1. Each group has an intercept of its own.
    """

    min_stocks: int = DEFAULTS["min_stocks"]
    winsorize: float = DEFAULTS["winsorize"]
    rank: bool = False
    raw: bool = False
    weights: Floats | None = None
    effects: Ints | None = None


@dataclass(frozen=True, eq=False)
class CrossSections:
    """By period. `slopes` has a column per characteristic, and is NaN where there is no fit."""

    slopes: Floats
    r2: Floats
    stocks: Ints


def as_traded(market: Market, ranking: Ranking, design: Design) -> Ranking:
    """A characteristic as the design last saw it: between two sorts, a stock keeps its value."""
    formation = market.formation
    stocks, year = ranking.counts.sum(axis=1), formation.periods_per_year
    schedule = schedule_of(stocks, design, market.opens_july, year)
    if schedule.is_every_period(formation.periods):
        return ranking
    values, bounds = np.full(len(ranking.values), np.nan), market.bounds
    spans = pairwise([*schedule.dates, formation.periods])
    for sort, (start, stop) in zip(schedule.sorts, spans, strict=True):
        if sort >= 0:
            seen, held = slice(bounds[sort], bounds[sort + 1]), slice(bounds[start], bounds[stop])
            by_stock = np.full(formation.stocks, np.nan)
            by_stock[market.stock[seen]] = ranking.values[seen]
            values[held] = by_stock[market.stock[held]]
    return ranked(values, bounds)


def cross_sections(returns: Floats, terms: Sequence[Ranking], how: Estimation) -> CrossSections:
    """Least squares with a constant, over each period's rows that have every value.

    Quantiles, ranks and standard deviations are those of these rows, equally weighted. A period has
    no fit if a characteristic is constant, or a combination of the others and the effects.
    """
    bounds, used = terms[0].periods, np.isfinite(returns)
    sources = [*(term.values for term in terms), read_only(returns)]
    for term in terms:
        used &= term.levels > 0
    if how.weights is not None:
        used &= how.weights > 0
    if how.effects is not None:
        used &= how.effects >= 0
    limits = [_limits(term.among(used), how.winsorize) for term in terms]
    limits.append(np.tile([-np.inf, np.inf], (len(bounds) - 1, 1)))
    step, parts = _ROWS_AT_ONCE // int(np.diff(bounds).max()) + 1, []
    for first in range(0, len(bounds) - 1, step):
        own = bounds[first : first + step + 1]
        rows, edges = slice(own[0], own[-1]), np.zeros(len(own), np.int64)
        columns = np.empty((len(terms) + 1, np.count_nonzero(used[rows])))
        for values, limit, column in zip(sources, limits, columns, strict=True):
            _clip(values, used, own, limit[first:], column, edges)
        for term, column in zip(terms if how.rank else (), columns, strict=False):
            _rank(term.levels[rows][used[rows]], edges, column)
        weights = EQUAL if how.weights is None else how.weights[rows][used[rows]]
        effects = None if how.effects is None else how.effects[rows][used[rows]]
        parts.append(_sums(columns, edges, weights, effects))
    stocks, sd, scales, moments = map(np.concatenate, zip(*parts, strict=True))
    slopes, r2 = _solved(moments, scales, stocks >= max(how.min_stocks, len(terms) + 2))
    return CrossSections(slopes if how.raw else slopes * sd[:, :-1], r2, stocks)


def _limits(term: Ranking, share: float) -> Floats:
    """(periods, 2): the values to which each tail is pulled in."""
    low, high = quantiles(term, share), quantiles(term, 1 - share)
    # A rare flag lies wholly in one tail, and would be clipped away.
    return np.where((low < high)[:, None], np.column_stack([low, high]), [-np.inf, np.inf])


def _rank(levels: Indices, edges: Ints, out: Floats) -> None:
    """Each period's ranks, from 0 to 1. Ties share their mean."""
    for start, stop in pairwise(edges):
        counts = np.bincount(levels[start:stop])
        places = counts.cumsum() - (counts + 1) / 2
        out[start:stop] = places.take(levels[start:stop]) / max(stop - start - 1, 1)


def _sums(
    columns: Floats, edges: Ints, weights: Floats, effects: Ints | None
) -> tuple[Ints, Floats, Floats, Floats]:
    """By period: the stocks, and the columns' standard deviations, norms and cross products.

    The norms are taken before the effects, so that a term which those absorb is seen to vanish.
    """
    stocks, moments = np.diff(edges), _cross_products(columns, edges, EQUAL)
    sd = np.sqrt(np.diagonal(moments, axis1=1, axis2=2) / np.maximum(stocks, 1)[:, None])
    if len(weights):
        moments = _cross_products(columns, edges, weights)
    norms = np.sqrt(np.diagonal(moments, axis1=1, axis2=2))
    if effects is not None:
        _take_out_groups(columns, edges, effects, weights)
        moments = _cross_products(columns, edges, weights)
    return stocks, sd, norms, moments


def _take_out_groups(columns: Floats, edges: Ints, groups: Ints, weights: Floats) -> None:
    """Take each group's weighted mean off every column, period by period."""
    for start, stop in pairwise(edges):
        own = groups[start:stop]
        mass = weights[start:stop] if len(weights) else np.ones(stop - start)
        totals = np.bincount(own, mass).take(own)
        for column in columns[:, start:stop]:
            column -= np.bincount(own, mass * column).take(own) / totals


def _cross_products(columns: Floats, edges: Ints, weights: Floats) -> Floats:
    """(periods, columns, columns), about the means."""
    moments = np.zeros((len(edges) - 1, len(columns), len(columns)))
    for t in np.flatnonzero(np.diff(edges)):
        rows = slice(edges[t], edges[t + 1])
        # Measured from the first value, a constant has a variance of exactly 0.
        own = columns[:, rows] - columns[:, edges[t], None]
        if len(weights):
            own -= (own @ weights[rows] / weights[rows].sum())[:, None]
            own *= np.sqrt(weights[rows])
        else:
            own -= own.sum(axis=1, keepdims=True) / own.shape[1]
        moments[t] = own @ own.T
    return moments


def _solved(moments: Floats, scales: Floats, enough: Bools) -> tuple[Floats, Floats]:
    """Each period's slopes of the last column on the others, and its R²."""
    periods, size = len(moments), moments.shape[1] - 1
    usable = enough & ((scales > 0) & np.isfinite(scales)).all(axis=1)
    scaled = np.tile(np.eye(size + 1), (periods, 1, 1))
    scaled[usable] = moments[usable] / (scales[usable, :, None] * scales[usable, None, :])
    usable &= np.linalg.eigvalsh(scaled[:, :size, :size])[:, 0] > SINGULAR
    fitted = scaled[usable]
    betas = np.linalg.solve(fitted[:, :size, :size], fitted[:, :size, size:])[:, :, 0]
    slopes, r2 = np.full((periods, size), np.nan), np.full(periods, np.nan)
    slopes[usable] = betas * scales[usable, size:] / scales[usable, :size]
    # What the effects explain counts, as it would with a dummy for each group.
    r2[usable] = 1 - fitted[:, size, size] + (betas * fitted[:, :size, size]).sum(axis=1)
    return slopes, r2


@bare_kernel
def _clip(
    values: Floats, used: Bools, bounds: Ints, limits: Floats, out: Floats, edges: Ints
) -> None:
    """Copy the rows that are used, within their period's limits. `edges` become their bounds."""
    at = np.uint64(0)
    for t in range(len(bounds) - 1):
        least, most = limits[t, 0], limits[t, 1]
        for i in range(np.uint64(bounds[t]), np.uint64(bounds[t + 1])):
            if used[i]:
                value = values[i]
                out[at] = least if value < least else most if value > most else value
                at += np.uint64(1)
        edges[t + 1] = at
