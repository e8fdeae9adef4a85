"""What each portfolio of a sort earns under a design.

Returns are decimals. Their first axis has two entries: as given, and without the extreme stock
returns.
"""

from dataclasses import replace

import numpy as np

from factorzoo.methods.sorts.breakpoints import Portfolios
from factorzoo.methods.sorts.design import Design
from factorzoo.methods.sorts.holding import hold
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.sorting import buyer_of
from factorzoo.methods.sorts.strategy import Record
from factorzoo.methods.sorts.targets import Targets
from factorzoo.numerics.arrays import Floats


def portfolio_returns(
    market: Market, portfolios: Portfolios, design: Design, universe: bool = False
) -> Floats:
    """(2, periods, portfolios), NaN where one is empty. The `universe` follows if it is asked for.

    The outermost portfolios are the legs, so they keep the stocks that a band keeps.
    """
    buyer, formation = buyer_of(market, portfolios, design), market.formation
    if design.hold == portfolios.groups == 1 and buyer.schedule.is_every_period(formation.periods):
        # Nothing is kept from one period to the next, so plain means are enough, and quicker.
        found = []
        for panel in filter(None, (formation, market.ordinary)):
            means, _, mass = portfolios.means(panel.returns, buyer.weights)
            with np.errstate(invalid="ignore"):
                whole = np.nansum(means * mass, axis=1) / mass.sum(axis=1)
            found.append(np.column_stack([means, whole]) if universe else means)
        returns = np.stack([found[0], found[-1]])[:, : formation.realised]
    else:
        returns = _held(market, buyer.each_portfolio(), design)
        if universe:
            returns = np.dstack([returns, _held(market, buyer.universe(), design)])
    filled = np.flatnonzero(portfolios.counts.any(axis=0))
    if portfolios.band and len(filled):
        returns[:, :, filled[[0, -1]]] = _held(market, buyer.outermost(), design)
    return returns


def high_less_low(
    market: Market, portfolios: Portfolios, design: Design, record: Record | None = None
) -> Floats:
    """(2, periods). The design's `record` has them already, unless it is long only."""
    if record and not design.long_only:
        return np.stack([record.gross, (record.ordinary or record).gross])
    buyer = buyer_of(market, portfolios, replace(design, long_only=False))
    return np.diff(_held(market, buyer.outermost(), design))[:, :, 0]


def _held(market: Market, targets: Targets, design: Design) -> Floats:
    grids = [grid for grid in (market.returns, market.ordinary_returns) if grid is not None]
    found = [hold(targets, grid, market.seats, [design.hold])[0].returns for grid in grids]
    return np.stack([found[0], found[-1]])[:, : market.formation.realised]
