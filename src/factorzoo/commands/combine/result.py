"""What `combine` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from factorzoo.commands.common.record_views import Standing
from factorzoo.data.files.results import Handover
from factorzoo.data.known import Known
from factorzoo.runs.result import Result


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CombineResult(Result):
    """The weights to hold, and the rule's record. docs/guides/combine.md lists the columns.

    A weight is the size of each leg of a long-short series, per unit of capital. Returns and costs
    are in % a month, and Sharpe ratios yearly. With no costs, net returns equal gross ones.

    Attributes:
        weights: A row per series: name, weight, decision, risk_share, added_sharpe and more.
        returns: month, strategy (`combined`, `equal`), gross, net.
        record: The net returns' mean, volatility, drawdown and Sharpe ratio, by period.
        costs: strategy, exposure, gross, cost, net, gross_sharpe, net_sharpe, break_even, and
            recent_break_even for the last ten years.
        history: as_of, name, weight: what the rule held from each December.
        models: name, model, term, estimate, t, r2, months: the net returns' alphas and loadings.
        changes: name, action, before, now, change, note: the weights that differ from `previous`.
        previous: The month and settings of that earlier run, if one was given.
        volatility: The predicted volatility of the weights. A cap can keep it under the target.
        dated: Whether the record kept to publication dates.
        suspects: The held series whose records are too good to be true.
    """

    command = "combine"

    weights: pl.DataFrame
    returns: pl.DataFrame
    record: pl.DataFrame
    costs: pl.DataFrame
    history: pl.DataFrame
    models: pl.DataFrame
    changes: pl.DataFrame
    previous: Mapping[str, Any] | None
    volatility: float
    dated: bool
    suspects: tuple[str, ...]

    @property
    def as_of(self) -> str:
        """The month at whose end the weights are set."""
        assert self.window
        return self.window[1]

    @property
    def gain(self) -> bool:
        """Whether the record's Sharpe ratio, after any known costs, is reliably above 0."""
        standing = Standing.of(self.record, "combined")
        return not self.suspects and standing is not None and standing.sharpe.above_zero

    def handover(self) -> Handover:
        known = Known(suspect=bool(self.suspects), ours=True)
        return Handover("returns", dict.fromkeys(self.returns["strategy"].unique(), known))
