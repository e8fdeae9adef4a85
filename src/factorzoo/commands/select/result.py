"""What `select` returns."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from factorzoo.commands.common.doubts import StoredFacts, restored
from factorzoo.commands.common.record import BacktestResult, RecordRow
from factorzoo.data.files.results import Handover


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SelectResult(BacktestResult):
    """A small factor model, and the record of choosing one. docs/guides/select.md has the columns.

    Returns and alphas are in % a month, but for `model`. Squared Sharpe ratios are monthly, and
    Sharpe ratios yearly.

    Attributes:
        path: A row per pick: step (from 1), name, squared_sharpe, grs, alphas_left and more.
        series: A row per series of the zoo: status, alphas before and after, and stability.
        stand_ins: step, pick, theme, count, names: the series whose alphas each pick explains.
        model: The benchmark's factors and the picks, in decimals. Any `benchmark` takes it.
        yearly: as_of, start, candidates, picks, names: the model of each December.
        returns: month, strategy (`selected`, `benchmark`), gross, net: their tangency portfolios.
        record: The net returns' mean, volatility, drawdown and Sharpe ratio, by period.
        models: name, model, term, estimate, t, r2, months: the picks under each named model.
        comparison: Each model's squared Sharpe ratio, and the Sharpe ratio of its record.
        differences: The same for each pair of models, with intervals and errors.
        pricing: model, priced_by, factors, grs, p: each model's factors under each other one.
        factor_alphas: model, factor, priced_by, alpha, t: the same, factor by factor.
        benchmark: The figures of `path` before the first pick.
        model_known: What the next command should know about each series of `model`.
        assumption: What a gain assumes of series that nobody declared total or excess returns.
    """

    command = "select"

    path: pl.DataFrame
    series: pl.DataFrame
    stand_ins: pl.DataFrame
    model: pl.DataFrame
    yearly: pl.DataFrame
    returns: pl.DataFrame
    record: pl.DataFrame
    models: pl.DataFrame
    comparison: pl.DataFrame
    differences: pl.DataFrame
    pricing: pl.DataFrame
    factor_alphas: pl.DataFrame
    benchmark: Mapping[str, float]
    model_known: StoredFacts
    assumption: tuple[str, ...]

    @property
    def gain(self) -> bool:
        """Whether the whole record's Sharpe ratio is reliably above 0 and the benchmark's."""
        row = RecordRow.of(self.record, "selected")
        return not self.holds_a_suspect and row is not None and row.ahead(self.possible_picks)

    def handover(self) -> Handover:
        return Handover("model", restored(self.model_known))
