"""Fama and MacBeth's regressions: in each period, stock returns on several characteristics."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from factorzoo.methods.sorts.breakpoints import EQUAL, quantiles
from factorzoo.methods.sorts.design import Design
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.ranking import Ranking, ranked
from factorzoo.methods.sorts.schedule import schedule_of
from factorzoo.numerics.arrays import SINGULAR, Bools, Floats, Ints
from factorzoo.numerics.jit import bare_kernel
from factorzoo.options.table import DEFAULTS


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
    bounds, size, used = terms[0].periods, len(terms), np.isfinite(returns)
    for term in terms:
        used &= term.levels > 0
    if how.weights is not None:
        used &= how.weights > 0
    if how.effects is not None:
        used &= how.effects >= 0
    within = [term.among(used) for term in terms]
    edges, stocks = within[0].bounds, np.diff(within[0].bounds)
    columns, unlimited = np.empty((size + 1, edges[-1])), np.full(len(stocks), np.inf)
    _clip(returns, used, bounds, -unlimited, unlimited, columns[-1])
    for term, column in zip(within, columns, strict=False):
        _fill(column, term, used, how)

    moments = _cross_products(columns, edges, EQUAL)
    spread = np.diagonal(moments, axis1=1, axis2=2)[:, :size]
    sd = np.sqrt(spread / np.maximum(stocks, 1)[:, None])
    weights = EQUAL if how.weights is None else how.weights[used]
    if len(weights):
        moments = _cross_products(columns, edges, weights)
    # Against these a term that the effects absorb is seen to be nothing.
    scales = np.sqrt(np.diagonal(moments, axis1=1, axis2=2))
    if how.effects is not None:
        _take_out_groups(columns, edges, how.effects[used], weights)
        moments = _cross_products(columns, edges, weights)
    slopes, r2 = _solved(moments, scales, stocks >= max(how.min_stocks, size + 2))
    return CrossSections(slopes if how.raw else slopes * sd, r2, stocks)


def _fill(column: Floats, term: Ranking, used: Bools, how: Estimation) -> None:
    """Write the term's winsorised values, or its ranks, for the rows that are used."""
    if how.rank:
        every_level = term.levels[used]
        for start, stop in pairwise(term.bounds):
            levels = every_level[start:stop]
            counts = np.bincount(levels)
            places = counts.cumsum() - (counts + 1) / 2  # Ties share their mean place.
            column[start:stop] = places.take(levels) / max(stop - start - 1, 1)
        return
    low, high = quantiles(term, how.winsorize), quantiles(term, 1 - how.winsorize)
    # A rare flag lies wholly in one tail, and would be clipped away.
    varies = low < high
    low, high = np.where(varies, low, -np.inf), np.where(varies, high, np.inf)
    _clip(term.values, used, term.periods, low, high, column)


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
    _moments(columns, edges, weights, np.empty((len(columns), np.diff(edges).max())), moments)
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
    values: Floats, used: Bools, bounds: Ints, low: Floats, high: Floats, out: Floats
) -> None:
    at = np.uint64(0)
    for t in range(len(low)):
        least, most = low[t], high[t]
        for i in range(np.uint64(bounds[t]), np.uint64(bounds[t + 1])):
            if used[i]:
                out[at] = min(max(values[i], least), most)
                at += np.uint64(1)


@bare_kernel
def _moments(
    columns: Floats, edges: Ints, weights: Floats, centred: Floats, moments: Floats
) -> None:
    for t in range(len(moments)):
        start, stop = edges[t], edges[t + 1]
        masses = weights[start:stop]
        for j in range(len(columns) if stop > start else 0):
            own, kept, total, mass = columns[j][start:stop], centred[j], 0.0, 0.0
            # Measured from the first value, a constant has a variance of exactly 0.
            origin = own[0]
            for i in range(len(own)):
                weight = masses[i] if len(masses) else 1.0
                total += weight * (own[i] - origin)
                mass += weight
            mean = total / mass
            for i in range(len(own)):
                kept[i] = own[i] - origin - mean
            for i in range(len(masses)):
                kept[i] *= np.sqrt(masses[i])
            for k in range(j + 1):
                other, total = centred[k], 0.0
                for i in range(len(own)):
                    total += kept[i] * other[i]
                moments[t, j, k] = moments[t, k, j] = total
