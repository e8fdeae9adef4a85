"""A panel's signals as monthly series and as a book, without the rest of what `sort` works out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from factorzoo.commands.sort import closer, inputs
from factorzoo.commands.sort.result import SortResult
from factorzoo.data.calendar import Months
from factorzoo.data.catalog import read_catalog
from factorzoo.data.files.limits import check_limit
from factorzoo.data.files.sources import Inputs
from factorzoo.data.known import Known
from factorzoo.data.series.returns import Returns
from factorzoo.methods.combination.book import Book, LowEnds
from factorzoo.methods.sorts.inference import Inference, is_leaking, moved_by_extremes, stacked
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.opening import require_sorted, require_spreads
from factorzoo.methods.sorts.overview import sort_on_its_side
from factorzoo.methods.sorts.sorting import (
    Sorted,
    form_portfolios,
    information,
    rank_signal,
    sort_ranked,
    sort_values,
)
from factorzoo.methods.sorts.strategy import Record, Strategy, share_traded_without
from factorzoo.methods.sorts.variations import variations
from factorzoo.methods.verdicts.plausibility import too_good
from factorzoo.numerics.workers import open_workers
from factorzoo.options.table import DEFAULTS

# Every signal's positions and trades are kept at once.
MOST_CELLS = 200_000_000


def sorted_panel(options: Mapping[str, Any]) -> tuple[Returns, Book]:
    """Sort each signal by the design in the options, as `sort` would."""
    market, scope = inputs.market_of(options), inputs.Scope(options["signal"])
    formation, names = market.formation, tuple(sorted(inputs.signal_names(market, scope)))
    check_limit(formation.label, len(names) * len(market.stock), MOST_CELLS, "rows × signals")
    declared = inputs.declared_directions(market, names, scope) | _stated(options["catalog"], names)
    inference = Inference(None, DEFAULTS["significance"], formation.periods_per_year)

    traded, known, most_stocks = [], {}, 0
    for name in names:
        if market.design.long_only:
            found = _ends(market, name, declared[name])
        else:
            values = market.signal(name)
            found = [sort_on_its_side(market, values, inference, declared[name], "all")]
        traded.append([_Traded.of(market, name, one) for one in found])
        known[name] = _known(market, name, found, inference, declared[name])
        most_stocks = max(most_stocks, int(found[0].portfolios.ranking.counts.sum(axis=1).max()))
    gross = stacked([own[0].record.gross for own in traded])
    require_sorted(market, names, gross, most_stocks)

    designs = _designs_tried(market, names[int(np.isfinite(gross).sum(axis=0).argmax())])
    series, book = _series_and_book(market, traded, declared)
    return replace(series, known={x: replace(known[x], variants=designs) for x in names}), book


class _Traded(NamedTuple):
    """The part of a sort that a book needs. The rest takes too much memory to keep."""

    strategy: Strategy
    record: Record

    @classmethod
    def of(cls, market: Market, name: str, found: Sorted) -> "_Traded":
        lacking = share_traded_without(market, found.strategy, market.costs.spread)
        require_spreads(market, name, lacking)
        return cls(replace(found.strategy, ordinary=None), found.record)


def _stated(catalog: Inputs | None, names: tuple[str, ...]) -> dict[str, int]:
    """The directions that a catalog gives."""
    stated = read_catalog(catalog).numbers("direction", names)
    return {name: int(x) for name, x in zip(names, stated, strict=True) if x in (1, -1)}


def _ends(market: Market, name: str, declared: int) -> list[Sorted]:
    """Long only: a signal's high portfolio and then its low one, or just the declared one."""
    ranking = rank_signal(market, market.signal(name), market.design)
    portfolios = form_portfolios(market, ranking, market.design)
    return [
        sort_ranked(market, ranking, portfolios, replace(market.design, low_wins=is_low), "all")
        for is_low in ([declared < 0] if declared else [False, True])
    ]


def _series_and_book(
    market: Market, traded: list[list[_Traded]], declared: Mapping[str, int]
) -> tuple[Returns, Book]:
    """`traded` has each signal's one strategy, or its two `_ends`, in the order of `declared`."""
    formation, names = market.formation, tuple(declared)

    def side(place: int) -> tuple[list[Strategy], Returns]:
        strategies, records = zip(*(own[place] for own in traded), strict=True)
        gross, paid = stacked([x.gross for x in records]), stacked([x.cost for x in records])
        months = Months.of(formation.frequency, formation.days[: formation.realised], gross)
        costs = Returns(names, months.first, months.summed(paid))
        series = Returns(names, months.first, months.compounded(gross), formation.inputs)
        return list(strategies), replace(series, costs=costs)

    strategies, series = side(0)
    directions = np.array(list(declared.values()), np.float64)
    low_ends = LowEnds(*side(-1), directions) if market.design.long_only else None
    return series, Book(market, strategies, low_ends)


def _known(
    market: Market, name: str, found: list[Sorted], inference: Inference, declared: int
) -> Known:
    means, year = inference.summary([one.record for one in found]), inference.periods_per_year
    ic = information(market, found[0].ranking, found[0].portfolios)
    suspect = is_leaking(ic, [name]) | too_good(means["sharpe"], means["periods"], year)
    moved = moved_by_extremes(means["gross"], means["ordinary_gross"], year).any()
    known = Known(
        costs="measured" if market.flat_cost is None else "assumed",
        suspect=bool(suspect.any()),
        only_survivors=market.only_survivors,
        extreme_returns=market.formation.extremes.height if moved else 0,
        ours=True,
    )
    if market.design.long_only:  # It is never reversed: the book holds its other end instead.
        return known
    reverse = declared < 0 if declared else means["gross"][0] < 0
    return replace(
        known, direction=-1 if reverse else 1, direction_chosen=not declared, stock_level=True
    )


def _designs_tried(market: Market, name: str) -> float:
    """How many trials a holding period, band or lag is worth, going by one of the signals."""
    if not market.design.is_tuned:
        return 1.0
    with open_workers(1) as workers:
        looks = {name: variations(market, name, market.design, False, workers)}
    return float(
        pl.DataFrame({"signal": [name]}).select(closer.variants(looks, market.design)).item()
    )


def reopened_sort(
    result: SortResult, series: Returns, signals: Sequence[str], catalog: Inputs | None
) -> tuple[Returns, Book | None]:
    """A sort's series, and their book unless its panel is gone, changed or too large.

    `signals` are the sort's own names for those series.
    """
    rows = result.signals.rows_by_key("signal", named=True, unique=True)
    market = inputs.reopened_market(result) if rows.keys() >= set(signals) else None
    if market is None or len(signals) * len(market.stock) > MOST_CELLS:
        return series, None
    if market.design.long_only:
        return _with_both_ends(market, series, {name: rows[name] for name in signals}, catalog)
    strategies = []
    for name in signals:
        design = replace(market.design, low_wins=rows[name]["direction"] < 0)
        found = sort_values(market, market.signal(name), design, "all")
        strategies.append(replace(found.strategy, ordinary=None))
    return series, Book(market, strategies)


def _with_both_ends(
    market: Market, series: Returns, rows: Mapping[str, Any], catalog: Inputs | None
) -> tuple[Returns, Book]:
    """A long-only sort kept the end that won on all its months. A refit must not know which."""
    stated, traded, declared, known = _stated(catalog, series.names), [], {}, {}
    for name, (signal, row) in zip(series.names, rows.items(), strict=True):
        declared[name] = stated.get(name, 0 if row["direction_chosen"] else row["direction"])
        ends = _ends(market, signal, declared[name])
        traded.append([_Traded.of(market, signal, one) for one in ends])
        known[name] = replace(series.about(name), variants=row["variants"], turned=False)
    high, book = _series_and_book(market, traded, declared)
    return replace(high, inputs=series.inputs, known=known), book
