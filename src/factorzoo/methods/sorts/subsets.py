"""A signal's sort among some of the stocks: size groups, sectors and double sorts."""

from dataclasses import dataclass, replace

import numpy as np

from factorzoo.methods.sorts import labels
from factorzoo.methods.sorts.breakpoints import Portfolios
from factorzoo.methods.sorts.design import Design
from factorzoo.methods.sorts.earnings import high_less_low, portfolio_returns
from factorzoo.methods.sorts.inference import means_of
from factorzoo.methods.sorts.market import Grouping, Market
from factorzoo.methods.sorts.sorting import (
    Sorted,
    form_portfolios,
    orders_of,
    record_by,
    size_halves,
)
from factorzoo.methods.sorts.strategy import Record
from factorzoo.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class Subset:
    """The strategy among some stocks, and how many of them a leg holds on average."""

    family: str
    label: str
    record: Record
    leg_stocks: float


@dataclass(frozen=True, eq=False)
class DoubleSort:
    """The signal's portfolios within each group of a first sort.

    Attributes:
        rows: The groups; then the last less the first, if they have an order; then their mean.
        returns: (2, periods, rows, portfolios + 1), as given and without the extreme stock
            returns. The last column is high less low.
        stocks: (groups, portfolios): how many each cell holds on average.
    """

    family: str
    rows: list[str]
    returns: Floats
    stocks: Floats

    @property
    def groups(self) -> int:
        return len(self.stocks)


def subsets_of(market: Market, found: Sorted) -> tuple[list[Subset], list[DoubleSort]]:
    """All those that the panel's columns and the user's options allow."""
    spec, design = market.formation.spec, found.design
    subsets: list[Subset] = []
    double_sorts: list[DoubleSort] = []

    def add(family: str, label: str, other: Design) -> None:
        portfolios = form_portfolios(market, found.ranking, other)
        subsets.append(_subset(market, family, label, portfolios, other))

    def add_groups(family: str, first: Grouping, other: Design, ordered: bool = True) -> None:
        portfolios = form_portfolios(market, found.ranking, other, first)
        records, cells = _double_sort(market, family, portfolios, other, first.labels, ordered)
        subsets.extend(records)
        double_sorts.append(cells)

    # Stocks that are grouped by size are not split by it again.
    unsplit = replace(design, portfolio="30/30") if design.is_two_by_three else design
    if design.is_two_by_three:
        halves = size_halves(market, found.ranking, design)
        add_groups(labels.SIX_PORTFOLIOS, halves, replace(unsplit, independent=True))
    if market.size_column:
        family = labels.SIZE_GROUPS.format(market.size_column)
        add_groups(family, market.sizes, unsplit)
        add(family, labels.NO_SMALL, replace(design, no_small=True))
    if spec.group:
        add(f"Groups ({spec.group})", "Neutral", replace(design, sectors=spec.group))
    if spec.within:
        first, ordered = market.conditions(spec.within), market.formation.is_numeric(spec.within)
        add_groups(labels.WITHIN.format(spec.within), first, design, ordered)
    return subsets, double_sorts


def _subset(
    market: Market, family: str, label: str, portfolios: Portfolios, design: Design
) -> Subset:
    orders = orders_of(market, portfolios, design)
    sizes = orders.legs.counts[orders.legs.schedule.dates < market.formation.realised]
    leg_stocks = orders.legs.sleeves * float(sizes[sizes > 0].mean()) if sizes.any() else np.nan
    return Subset(family, label, record_by(market, orders, design), leg_stocks)


def _double_sort(
    market: Market,
    family: str,
    portfolios: Portfolios,
    design: Design,
    groups: list[str],
    ordered: bool,
) -> tuple[list[Subset], DoubleSort]:
    """The `portfolios` were last split into these groups."""
    portfolios, subsets, rows, names = portfolios.by_value()[0], [], [], list(groups)
    for place, label in enumerate(groups):
        own = portfolios.of_group(place, len(groups))
        subsets.append(_subset(market, family, label, own, design))
        spread = high_less_low(market, own, design, subsets[-1].record)
        rows.append(np.dstack([portfolio_returns(market, own, design), spread]))
    if family != labels.SIX_PORTFOLIOS:  # Their mean is the factor itself.
        subsets.append(_subset(market, family, labels.MEAN_OF_GROUPS, portfolios, design))
    mean = means_of(np.array(rows))
    if ordered and len(groups) > 1:
        rows.append(rows[-1] - rows[0])
        names.append(f"{groups[-1]} − {groups[0].lower()}")

    shape = market.formation.periods, -1, len(groups), portfolios.counts.shape[1]
    counts = portfolios.counts.reshape(shape).sum(axis=1)[: market.formation.realised]
    stocks = means_of(np.where(counts > 0, counts, np.nan))
    returns = np.stack([*rows, mean], axis=2)
    return subsets, DoubleSort(family, [*names, labels.MEAN_OF_GROUPS], returns, stocks)
