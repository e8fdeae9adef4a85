"""What `sort` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import polars as pl

from factorzoo.data.files.results import Handover
from factorzoo.data.files.sources import Source
from factorzoo.data.known import Known
from factorzoo.methods.sorts.labels import SUSPECT
from factorzoo.runs.result import Result


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SortResult(Result):
    """Each signal's portfolios, high less low. Returns are in % a period, and alphas in % a month.

    docs/guides/sort.md lists the tables' columns. The result is itself a zoo, with its costs.

    Attributes:
        returns: month (held; `date` for weeks and days), signal, gross, turnover, cost, net, ic.
        signals: A row per signal, the best outcome first.
        positions: month (to be held; or `date`), id, signal, weight.
        quantiles: A row per signal and portfolio.
        portfolio_returns: month, signal, portfolio, return. Other commands take it as test assets.
        sort_table: Each portfolio's excess return and alphas, with equal and value weights.
        description: Each signal's distribution and coverage.
        characteristics: Each portfolio's mean signal, size and controls.
        persistence: Each signal's rank correlation with its own earlier values.
        control_correlations: Its rank correlation with each control.
        legs: By period and signal: each leg's return, and the stocks covered.
        decay: The IC over longer horizons.
        trading: Other holding periods, a buy/hold band, and trading one period late.
        subsets: The sort within groups of stocks.
        double_sorts: Each portfolio's mean return and alpha within those groups.
        double_sort_table: Excess returns and alphas of those cells, and of their margins.
        fama_macbeth: Slopes per standard deviation of each term.
        correlations: The mean rank correlation of each pair of signals.
        designs: The sort under each combination of choices.
        models: Alphas and loadings under the benchmark and each named model.
        extremes: The stock returns that are so large that they may be errors.
        stock_returns: What those were taken as: `excess`, `total` or `presumed total`.
        only_survivors: Whether almost no stock leaves the panel, over a decade or more.
        period: `month`, `week` or `day`.
        flat_cost: In % of the value traded; None if costs come from spreads.
        periods_without_spreads: Periods in which no stock had one, so that a flat cost was assumed.
        neutral_labels: The columns of `neutral` that were taken as labels, not as numbers.
        signed: Whether the publisher has turned each signal so that high values win, as OSAP does.
        panel_files: The paths of the panel and of its returns or prices, as they were given; None
            for a frame. `inputs` has their hashes.
    """

    command = "sort"
    long_tables = ("positions",)

    returns: pl.DataFrame
    signals: pl.DataFrame
    positions: pl.DataFrame
    quantiles: pl.DataFrame
    portfolio_returns: pl.DataFrame
    sort_table: pl.DataFrame
    description: pl.DataFrame
    characteristics: pl.DataFrame
    persistence: pl.DataFrame
    control_correlations: pl.DataFrame
    legs: pl.DataFrame
    decay: pl.DataFrame
    trading: pl.DataFrame
    subsets: pl.DataFrame
    double_sorts: pl.DataFrame
    double_sort_table: pl.DataFrame
    fama_macbeth: pl.DataFrame
    correlations: pl.DataFrame
    designs: pl.DataFrame
    models: pl.DataFrame
    extremes: pl.DataFrame
    stock_returns: str | None
    only_survivors: bool
    period: str
    flat_cost: float | None
    periods_without_spreads: int
    neutral_labels: tuple[str, ...]
    signed: bool
    panel_files: Mapping[str, str | None]
    # Where the panel may be found again: see `inputs.reopened_market`.
    _sources: Mapping[str, Source] = field(default_factory=dict)
    _folder: Path | None = None

    def reopened(self, folder: Path) -> Self:
        return replace(self, _folder=folder)

    def handover(self) -> Handover:
        # A twin is no second trial, and a signal that could not be sorted is none at all.
        tried = self.signals.filter(pl.col("twin_of").is_null(), pl.col("periods") > 0).height
        rows = self.signals.iter_rows(named=True)
        return Handover("returns", {row["signal"]: self._known(row, tried) for row in rows})

    def _known(self, row: Mapping[str, Any], tried: int) -> Known:
        known = Known(
            costs="measured" if self.flat_cost is None else "assumed",
            tried=tried,
            variants=row["variants"],
            suspect=row["outcome"] == SUSPECT,
            only_survivors=self.only_survivors,
            extreme_returns=self.extremes.height if row["moved_by_extremes"] else 0,
            ours=True,
        )
        chosen = row["direction_chosen"]
        if self.settings["long_only"]:
            # It cannot be held in reverse. Its other try was the portfolio at the other end.
            return replace(known, variants=2 * known.variants if chosen else known.variants)
        # A catalog's direction must not be applied to signals that are signed already.
        sides = {"direction": row["direction"], "direction_chosen": chosen}
        return replace(known, **sides, stock_level=not self.signed)
