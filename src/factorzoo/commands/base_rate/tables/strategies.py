"""Tables of holdings, and of what the strategies earn."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np
import polars as pl

from factorzoo.commands.base_rate.tables.shapes import (
    at_cells,
    by_cell,
    by_month,
    from_first,
    from_rows,
    numbers,
)
from factorzoo.methods.baserate.strategies import Earnings
from factorzoo.methods.baserate.study import Study
from factorzoo.numerics.arrays import Bools, Floats

MOMENTS = {"months": pl.Int64, **numbers("gross", "net", "sd", "skewness", "kurtosis", "sharpe")}
PERFORMANCE = MOMENTS | numbers("gross_t", "gross_sharpe", "traded", "break_even")
_THRESHOLD_MULTIPLES = (0.5, 1.0, 1.5)


def _monthly(study: Study, earnings: Earnings, exists: Bools) -> pl.DataFrame:
    table = by_month(
        study.zoo,
        from_first(study.holdings["benchmark"].exists[:-1]) & study.from_start,
        gross=earnings.gross,
        net=earnings.net,
        held=np.where(exists[:-1], earnings.held, np.nan),
    )
    return table.cast({"held": pl.Int64})


def strategies(study: Study) -> pl.DataFrame:
    parts = [
        _monthly(study, earnings, study.holdings[name].exists).select(
            "month", pl.lit(name).alias("strategy"), pl.exclude("month")
        )
        for name, earnings in study.earnings.items()
    ]
    return pl.concat(parts).sort("month", maintain_order=True)


def constant_prior(study: Study) -> pl.DataFrame:
    earnings = study.model.earnings(study.rule, study.constant_prior)["adjusted"]
    return _monthly(study, earnings, study.holdings["adjusted"].exists)


def _positions(study: Study, months: Bools, **more: Floats) -> pl.DataFrame:
    model, cells = study.model, study.eligible & months[:, None]
    adjusting = np.broadcast_to(study.holdings["adjusted"].exists[:, None], cells.shape)
    # Columns are made one at a time, since a large zoo has millions of cells.
    adjusted = at_cells("adjusted_forecast", model.adjusted(), cells)
    table = by_cell(study.zoo, cells, direction=model.direction).cast({"direction": pl.Int64})
    scale = study.options.scale
    adjusted = scale * table["direction"] * adjusted
    forecast = scale * table["direction"] * at_cells("forecast", model.forecast, cells)
    table = table.with_columns(forecast=forecast, adjusted_forecast=adjusted)
    columns = {
        "benchmark": study.holdings["benchmark"].held,
        "adjusted": study.holdings["adjusted"].held,
        "noise": model.noise,
        "own_variance": model.prior.own,
        "others_variance": model.prior.others,
        **more,
    }
    table = table.hstack([at_cells(name, values, cells) for name, values in columns.items()])
    return table.with_columns(pl.when(at_cells("exists", adjusting, cells)).then("adjusted"))


def holdings(study: Study) -> pl.DataFrame:
    return _positions(study, np.append(study.from_start, False), realised=study.returns)


def next_month(study: Study) -> pl.DataFrame:
    table = _positions(study, np.arange(study.months + 1) == study.months)
    held = pl.col("adjusted").cast(pl.Float64)
    table = table.with_columns(weight=held / held.sum().clip(1))
    return table.sort("adjusted_forecast", "forecast", descending=True, nulls_last=True)


def by_threshold(study: Study) -> dict[float, dict[str, Earnings]]:
    thresholds = (multiple * study.options.threshold for multiple in _THRESHOLD_MULTIPLES)
    return {threshold: study.earnings_at(threshold) for threshold in thresholds}


def performance(study: Study, earned_at: Mapping[float, Mapping[str, Earnings]]) -> pl.DataFrame:
    """Where the cost is the threshold, as in the paper, it moves with the threshold."""
    cost_follows = np.all(study.rule.cost == study.options.threshold)
    rows = []
    for threshold, strategies in earned_at.items():
        for name, earned in strategies.items():
            charged = earned.paying(threshold) if cost_follows else earned
            row = charged.summary(study.options.nw_lags)
            held = earned.held[study.compared].mean()
            rows.append({"threshold": threshold, "strategy": name, **row, "held": held})
    return from_rows(rows, threshold=pl.Float64, strategy=pl.String, **PERFORMANCE, held=pl.Float64)


def sharpe_test(study: Study) -> pl.DataFrame:
    rows = [
        {"returns": kind, "difference": gap.estimate, **asdict(gap)}
        for kind, gap in study.sharpe_gaps().items()
        if np.isfinite(gap.estimate)
    ]
    columns = numbers("difference", "se", "p_value")
    return from_rows(rows, returns=pl.String, **columns, months=pl.Int64, nw_lags=pl.Int64)
