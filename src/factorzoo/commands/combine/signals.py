"""A panel's signals as monthly series and as a book, without the rest of what `sort` works out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.sort import closer, inputs
from factorzoo.commands.sort.result import SortResult
from factorzoo.data.calendar import Months
from factorzoo.data.catalog import read_catalog
from factorzoo.data.files.limits import check_limit
from factorzoo.data.known import Known
from factorzoo.data.series.returns import Returns
from factorzoo.methods.combination.book import Book
from factorzoo.methods.sorts.inference import Inference, is_leaking, moved_by_extremes, stacked
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.opening import require_sorted, require_spreads
from factorzoo.methods.sorts.overview import sort_on_its_side
from factorzoo.methods.sorts.sorting import Sorted, information, sort_values
from factorzoo.methods.sorts.strategy import share_traded_without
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
    declared = inputs.declared_directions(market, names, scope)
    stated = read_catalog(options["catalog"]).numbers("direction", names)
    declared |= {name: int(x) for name, x in zip(names, stated, strict=True) if x in (1, -1)}
    inference = Inference(None, DEFAULTS["significance"], formation.periods_per_year)

    strategies, records, known, low_wins, most_stocks = [], [], {}, {}, 0
    for name in names:
        found = sort_on_its_side(market, market.signal(name), inference, declared[name], "all")
        lacking = share_traded_without(market, found.strategy, market.costs.spread)
        require_spreads(market, name, lacking)
        known[name] = _known(market, name, found, inference, declared[name])
        strategies.append(replace(found.strategy, ordinary=None))
        records.append(found.record)
        if found.design.low_wins:
            low_wins[name] = not declared[name]
        most_stocks = max(most_stocks, int(found.portfolios.ranking.counts.sum(axis=1).max()))
    gross, costs = stacked([x.gross for x in records]), stacked([x.cost for x in records])
    require_sorted(market, names, gross, most_stocks)

    designs = _designs_tried(market, names[int(np.isfinite(gross).sum(axis=0).argmax())])
    known = {name: replace(x, variants=x.variants * designs) for name, x in known.items()}
    months = Months.of(formation.frequency, formation.days[: formation.realised], gross)
    series = Returns(
        names,
        months.first,
        months.compounded(gross),
        formation.inputs,
        costs=Returns(names, months.first, months.summed(costs)),
        known=known,
    )
    return series, Book.of(market, strategies, low_wins)


def _known(market: Market, name: str, found: Sorted, inference: Inference, declared: int) -> Known:
    means, year = inference.summary([found.record]), inference.periods_per_year
    ic = information(market, found.ranking, found.portfolios)
    moved = moved_by_extremes(means["gross"], means["ordinary_gross"], year)[0]
    known = Known(
        costs="measured" if market.flat_cost is None else "assumed",
        suspect=bool(
            (is_leaking(ic, [name]) | too_good(means["sharpe"], means["periods"], year))[0]
        ),
        only_survivors=market.only_survivors,
        extreme_returns=market.formation.extremes.height if moved else 0,
        ours=True,
    )
    if market.design.long_only:
        # It cannot be held in reverse. Its other try was the portfolio at the other end.
        return known if declared else replace(known, variants=2.0)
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


def reopened_book(result: SortResult, names: Sequence[str]) -> Book | None:
    """The book of these signals of a sort; None if its panel is gone, changed or too large."""
    directions = dict(result.signals.select("signal", "direction").rows())
    market = inputs.reopened_market(result) if directions.keys() >= set(names) else None
    if market is None or len(names) * len(market.stock) > MOST_CELLS:
        return None
    strategies = []
    for name in names:
        design = replace(market.design, low_wins=directions[name] < 0)
        found = sort_values(market, market.signal(name), design, "all")
        strategies.append(replace(found.strategy, ordinary=None))
    low = result.signals.filter(pl.col("signal").is_in(names), direction=-1).sort("signal")
    return Book.of(market, strategies, dict(low.select("signal", "direction_chosen").rows()))
