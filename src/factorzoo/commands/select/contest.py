"""The named models against each other and against the selected one, on the same months."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from factorzoo.commands.common import contest
from factorzoo.commands.common.inputs import factors_for
from factorzoo.commands.select.inputs import Resampling
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.methods.backtest.record import Record
from factorzoo.methods.backtest.schedule import Schedule
from factorzoo.methods.pricing.comparison import difference_interval, squared_sharpe_draws

SELECTED = "Selected"
# The ends of a 95% interval need more draws than a share does.
INTERVAL_DRAWS = 2000


def contest_of(
    named: Mapping[str, Returns],
    chosen: Returns,
    selected: Record,
    min_months: int,
    nw_lags: int | None,
) -> contest.Contest:
    """`chosen` is the model in hindsight, and `selected` the record of the yearly ones."""
    if not named:
        return contest.Contest({}, {}, np.zeros(0, np.int64), {}, np.zeros(0, bool), nw_lags)
    require(
        SELECTED not in named,
        f"{SELECTED} names select's own model. Choose another name, as in --model Mine=FILE.",
    )
    for model in named.values():
        factors_for(chosen, model)
    models = {**named, SELECTED: replace(chosen, values=np.nan_to_num(chosen.values))}
    months = contest.shared_months(models)
    records = {
        label: contest.tangency_returns(contest.universe_on(model, months), months, min_months)
        for label, model in named.items()
    }
    records[SELECTED] = selected.net[months - chosen.last - 1]
    refits = Schedule.each_december(months).after(min_months).refits
    held = np.isfinite(records[SELECTED]) & (np.arange(len(months)) > min(refits, default=np.inf))
    factors = {label: contest.factors_on(model, months) for label, model in models.items()}
    return contest.Contest(models, factors, months, records, held, nw_lags)


def contest_tables(models: contest.Contest, resampling: Resampling) -> dict[str, pl.DataFrame]:
    """The picks were chosen for their alphas, so no correction or p-value applies to them."""
    return {
        "comparison": _unless_selected(models.comparison(), "unbiased"),
        "differences": _unless_selected(_differences(models, resampling), "difference", "better"),
        "pricing": _unless_selected(models.spanning(), "p"),
        "factor_alphas": models.factor_alphas(),
    }


def _unless_selected(table: pl.DataFrame, *columns: str) -> pl.DataFrame:
    return table.with_columns(pl.when(pl.col("model") != SELECTED).then(pl.col(columns)))


def _differences(models: contest.Contest, resampling: Resampling) -> pl.DataFrame:
    """Each later model less each earlier one, with a bootstrap interval."""
    fixed = {label: own.returns for label, own in models.factors.items() if label != SELECTED}
    pairs = models.differences(rivals=len(fixed.keys() & models.distinct))
    ends = np.full((pairs.height, 2), np.nan)
    if len(fixed) > 1:
        count = max(resampling.bootstraps, INTERVAL_DRAWS)
        drawn = squared_sharpe_draws(
            list(fixed.values()), count, resampling.block_months, resampling.seed
        )
        draws = dict(zip(fixed, drawn.T, strict=True))
        for at, (first, second) in enumerate(pairs.select("first", "second").rows()):
            if second in draws:
                ends[at] = difference_interval(draws[first], draws[second])
    return pairs.select(
        model="second",
        other="first",
        difference=-pl.col("difference"),
        low=pl.Series(ends[:, 0], nan_to_null=True),
        high=pl.Series(ends[:, 1], nan_to_null=True),
        better="better",
        test_difference=-pl.col("test_difference"),
        test_se="test_se",
    )
