"""What `sort` returns."""

from dataclasses import dataclass

import polars as pl

from factorzoo.commands.sort.labels import SUSPECT
from factorzoo.data.files.results import Handover
from factorzoo.data.known import Known
from factorzoo.runs.result import Result


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SortResult(Result):
    """Each signal's portfolios, high less low. Returns are in % a period, and alphas in % a month.

    docs/guides/sort.md lists the tables' columns. The result is itself a zoo, with its costs.

    Attributes:
        returns: month (held; `date` for weeks and days), signal, gross, turnover, cost, net, ic.
        signals: A row per signal, the best outcome first.
        quantiles: A row per signal and portfolio.
        legs: By period and signal: each leg's return, and the stocks covered.
        decay: The IC over 1, 3, 6 and 12 periods.
        trading: Longer holding periods, a buy/hold band, and trading one period late.
        subsets: The sort within groups of stocks.
        double_sorts: Each portfolio's mean return within those groups.
        fama_macbeth: Slopes per standard deviation of each term.
        correlations: The mean rank correlation of each pair of signals.
        designs: The sort under each combination of choices.
        models: Alphas and loadings under the benchmark and each named model.
        extremes: The stock returns that are so large that they may be errors.
        only_survivors: Whether almost no stock leaves the panel, over a decade or more.
        period: `month`, `week` or `day`.
        flat_cost: In % of the value traded; None if costs come from spreads.
        periods_without_spreads: Periods in which no stock had one, so that a flat cost was assumed.
    """

    command = "sort"

    returns: pl.DataFrame
    signals: pl.DataFrame
    quantiles: pl.DataFrame
    legs: pl.DataFrame
    decay: pl.DataFrame
    trading: pl.DataFrame
    subsets: pl.DataFrame
    double_sorts: pl.DataFrame
    fama_macbeth: pl.DataFrame
    correlations: pl.DataFrame
    designs: pl.DataFrame
    models: pl.DataFrame
    extremes: pl.DataFrame
    only_survivors: bool
    period: str
    flat_cost: float | None
    periods_without_spreads: int

    def handover(self) -> Handover:
        known = {
            row["signal"]: Known(
                costs="measured" if self.flat_cost is None else "assumed",
                direction=-1 if (row["gross"] or 0) < 0 else 1,
                direction_chosen=True,
                stock_level=True,
                tried=self.signals.height,
                suspect=row["outcome"] == SUSPECT,
                only_survivors=self.only_survivors,
                ours=True,
            )
            for row in self.signals.iter_rows(named=True)
        }
        return Handover("returns", known)
