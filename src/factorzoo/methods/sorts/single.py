"""TRANSITION: `vet`'s own sort of one signal, until it calls `sort`."""

from dataclasses import dataclass

import numpy as np

from factorzoo.data.calendar import Months
from factorzoo.data.files.sources import Input
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed, require
from factorzoo.methods.sorts.biases import is_adjusted_price
from factorzoo.methods.sorts.design import Design, TradingCosts
from factorzoo.methods.sorts.opening import open_market, require_sorted
from factorzoo.methods.sorts.options import SortOptions
from factorzoo.methods.sorts.sorting import information, omissions, sort_values
from factorzoo.methods.sorts.strategy import Record
from factorzoo.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class LongShort:
    returns: Returns
    ordinary: Returns | None
    ic: Floats
    traded: float
    flat_cost: float | None
    left_out: dict[str, int]
    adjusted_price: bool
    only_survivors: bool


def long_short_returns(
    signal: Input, spec: PanelSpec, options: SortOptions, end: int | None = None
) -> LongShort:
    design = Design(
        options.portfolio,
        spec.weight,
        options.weight_cap,
        None,
        spec.breakpoints,
        None,
        options.min_price,
        options.min_stocks,
    )
    market = open_market(
        signal, spec, design, TradingCosts(spec.spread, options.trade_cost), end=end
    )
    formation, names = market.formation, market.formation.signals
    require(
        len(names) == 1,
        f"{formation.label} has several signals ({listed(names)}). Pick one: "
        f"{formation.source.spelled('columns', names[0])}.",
    )
    found = sort_values(market, market.signal(names[0]))
    record = found.record
    require_sorted(market, names, record.gross, int(found.portfolios.ranking.counts.max()))
    left_out = {f"rows: {cause}": count for cause, count in formation.left_out.items()}
    left_out |= {": ".join(key): count for key, count in omissions(market, found).items()}
    months = Months.of(
        formation.frequency, formation.days[: formation.realised], record.gross[:, None]
    )

    def monthly(one: Record) -> Returns:
        costs = Returns(names, months.first, months.summed(one.cost[:, None]))
        gross = months.compounded(one.gross[:, None])
        return Returns(names, months.first, gross, formation.inputs, costs=costs)

    return LongShort(
        monthly(record),
        record.ordinary and monthly(record.ordinary),
        information(market, found.ranking, found.portfolios)[:, 0],
        float(np.nanmean(months.summed(record.traded[:, None]))),
        market.flat_cost,
        {cause: count for cause, count in left_out.items() if count},
        is_adjusted_price(names[0]),
        market.only_survivors,
    )
