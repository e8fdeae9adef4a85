"""What it costs to trade each series, by the one order of precedence that all commands share."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from factorzoo.data.catalog import Catalog
from factorzoo.data.known import CostKind
from factorzoo.data.series.periodic import Periodic
from factorzoo.data.series.returns import Returns
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.stats.performance import MONTHLY, mean_and_sd


@dataclass(frozen=True, eq=False)
class Costs:
    """What is still to be taken off each series' returns, in % a period. NaN means unknown.

    Attributes:
        kinds: Each series' kind of cost, or None. One that is `paid` has a cost of 0.
        by_period: As (periods, series). Use these in a backtest, since their mean is hindsight.
        mean: Each series' mean cost over the periods.
    """

    kinds: tuple[CostKind | None, ...]
    by_period: Floats
    mean: Floats

    @property
    def known(self) -> Bools:
        return np.array([kind is not None for kind in self.kinds], dtype=bool)

    @property
    def paid(self) -> Bools:
        return np.array([kind == "paid" for kind in self.kinds], dtype=bool)

    @property
    def basis(self) -> str:
        """What the net returns are net of. A cost of 0 for every series is none."""
        return cost_basis(self.kinds if self.paid.any() or (self.mean > 0).any() else [])

    @property
    def charged(self) -> Floats:
        """What each period pays: its own cost, or else the series' mean, or else nothing."""
        return np.nan_to_num(np.where(np.isnan(self.by_period), self.mean, self.by_period))

    def net(self, percent: Floats) -> Floats:
        """Returns in %, less any known costs."""
        return np.asarray(percent - self.charged)

    def assuming_highest(self, lacking: Bools, paying: Bools) -> "Costs":
        """With the `lacking` series charged each period's highest cost among those `paying`.

        Periods before the first such cost are charged that one.
        """
        highest = np.fmax.reduce(self.by_period[:, paying], axis=1)
        first = np.isfinite(highest).argmax()
        highest[:first] = highest[first]
        kinds = zip(self.kinds, lacking, strict=True)
        return Costs(
            tuple("assumed" if lacks else kind for kind, lacks in kinds),
            np.where(lacking, highest[:, None], self.by_period),
            np.where(lacking, np.nanmean(highest), self.mean),
        )


def costs_of(
    series: Returns | Periodic, cost: float | None = None, catalog: Catalog | None = None
) -> Costs:
    """The costs of these series, on their periods. The first of these that applies counts:

    1. A series that is net already pays nothing more.
    2. The option `cost`, in % a month.
    3. The catalog's cost, in % a month.
    4. The costs that came with the returns, period by period, or else their mean.
    """
    facts = [series.about(name) for name in series.names]
    stated = stated_costs(series.names, cost, catalog)
    if isinstance(series, Periodic):
        stated = stated * MONTHLY / series.periods_per_year
    stated[[known.costs == "paid" for known in facts]] = 0.0

    carried = _carried(series)
    mean = np.where(np.isnan(stated), mean_and_sd(carried)[0], stated)
    kinds: list[CostKind | None] = []
    for known, own_stated, own_mean in zip(facts, stated, mean, strict=True):
        if np.isnan(own_mean):
            kinds.append(None)
        elif known.costs == "paid" or np.isnan(own_stated):
            kinds.append(known.costs or "measured")
        else:
            kinds.append("assumed")
    return Costs(tuple(kinds), np.where(np.isnan(stated), carried, stated), mean)


def stated_costs(names: Iterable[str], cost: float | None, catalog: Catalog | None) -> Floats:
    """The option `cost`, or else the catalog's cost, for each name; NaN where there is neither."""
    names = list(names)
    if cost is None and catalog:
        return catalog.numbers("cost", names)
    return np.full(len(names), np.nan if cost is None else float(cost))


def _carried(series: Returns | Periodic) -> Floats:
    means = np.array([series.about(name).mean_cost for name in series.names], dtype=np.float64)
    carried = np.tile(means, (len(series.values), 1))
    costs = series.costs
    if isinstance(series, Returns) and series.costs:
        costs = series.costs.window(series.first, series.last)
    if costs:
        by_name = dict(zip(costs.names, costs.percent.T, strict=True))
        for column, name in enumerate(series.names):
            carried[:, column] = by_name.get(name, means[column])
    return carried


def cost_basis(kinds: Iterable[str | None]) -> str:
    """What figures are net of, for a headline: "before costs", "after assumed costs" and so on."""
    found = set(kinds)
    if found <= {None}:
        return "before costs"
    if None in found:
        return "after costs, where they are known"
    if found == {"measured"}:
        return "after measured costs"
    return "after assumed costs" if found == {"assumed"} else "after costs"
