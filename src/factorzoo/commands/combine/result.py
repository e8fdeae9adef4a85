"""What `combine` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from factorzoo.commands.common.doubts import inherited, restored
from factorzoo.commands.common.record import BacktestResult, RecordRow
from factorzoo.data.files.results import Handover
from factorzoo.data.known import CostKind


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CombineResult(BacktestResult):
    """The weights to hold, and the rule's record. docs/guides/combine.md lists the columns.

    A weight is the size of each leg of a long-short series, per unit of capital. Returns and costs
    are in % a month, and Sharpe ratios yearly. With no costs, net returns equal gross ones.

    Attributes:
        weights: A row per series: name, weight, decision, risk_share, direction and more.
        returns: month, strategy (`combined`, `equal`), gross, net.
        record: The net returns' mean, volatility, drawdown and Sharpe ratio, by period.
        costs: strategy, exposure, gross, cost, net, gross_sharpe, net_sharpe, break_even, and
            recent_break_even for the last ten years.
        history: as_of, name, weight, direction: what the rule held from each December.
        models: name, model, term, estimate, t, r2, months: the net returns' alphas and loadings.
        changes: name, action, before, now, change, note: the weights that differ from `previous`.
        since: name, weight, months, earned, expected, se, broken: what each series of `previous`
            has added to the book since, in % of capital.
        positions: id, weight: the stocks to hold, given a panel. Shorts are negative.
        trades: id, change, before, now, drifted, after_drift: those since `previous`.
        exposures: kind, group, long, short, net: the positions by sector, size and beta.
        book: Given a panel: the period that the positions are `held_in` and whether it
            `has_passed`, whether the record's trades were `netted`, its `unnetted_cost`, and its
            `capacity`; the ids that may have `stopped` trading; and whether it is `long_only`.
        without_panel: The stock-level signals whose trades could not be netted.
        drops_broken: Whether the rule dropped broken series.
        previous: The month, predicted volatility and settings of that earlier run, if given.
        volatility: The predicted volatility of the weights. A cap can keep it under the target.
        assumption: What a gain assumes of series that nobody declared total or excess returns.
    """

    command = "combine"

    weights: pl.DataFrame
    returns: pl.DataFrame
    record: pl.DataFrame
    costs: pl.DataFrame
    history: pl.DataFrame
    models: pl.DataFrame
    changes: pl.DataFrame
    since: pl.DataFrame
    positions: pl.DataFrame
    trades: pl.DataFrame
    exposures: pl.DataFrame
    book: Mapping[str, Any] | None
    without_panel: tuple[str, ...]
    drops_broken: bool
    previous: Mapping[str, Any] | None
    volatility: float
    assumption: tuple[str, ...]

    @property
    def as_of(self) -> str:
        """The month at whose end the weights are set."""
        assert self.window
        return self.window[1]

    @property
    def gain(self) -> bool:
        """Whether the whole record's Sharpe ratio, after any known costs, is reliably above 0."""
        row = RecordRow.of(self.record, "combined")
        if row is None or self.holds_a_suspect:
            return False
        return row.sharpe.above_zero(self.possible_picks)

    def handover(self) -> Handover:
        """Each refit saw only its past. Without dates, though, the series were chosen on it all."""
        held = restored(self.known)
        known = replace(
            inherited(held.values()),
            costs=self._cost_kind(),
            tried=self.possible_picks,
            chosen_until=None if self.out_of_sample else self.as_of,
        )
        return Handover("returns", dict.fromkeys(self.returns["strategy"].unique().sort(), known))

    def _cost_kind(self) -> CostKind | None:
        kinds = set(self.cost_kinds)
        if kinds == {"paid"}:
            return "paid"
        if not self.mean_cost:
            return None
        return "measured" if kinds <= {"measured", "paid"} else "assumed"
