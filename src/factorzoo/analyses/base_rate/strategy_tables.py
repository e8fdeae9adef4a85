"""Tables of holdings, and of what the strategies earn."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import polars as pl

from factorzoo.analyses.base_rate.study import Study, from_rows
from factorzoo.baserate.strategies import Earnings
from factorzoo.numerics.arrays import Bools
from factorzoo.stats.performance import performance, sharpe_test

PERFORMANCE = {
    "months": pl.Int64,
    **dict.fromkeys(("gross", "net", "sd", "skewness", "kurtosis", "sharpe"), pl.Float64),
}
_THRESHOLD_MULTIPLES = (0.5, 1.0, 1.5)


def _monthly(study: Study, earnings: Earnings, exists: Bools) -> pl.DataFrame:
    table = study.by_month(
        study.from_first(study.holdings["benchmark"].exists),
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
    earnings = study.model.earnings(study.settings.rule, study.mean_prior_variance)["adjusted"]
    return _monthly(study, earnings, study.holdings["adjusted"].exists)


def _positions(study: Study, months: Bools, **more: Any) -> pl.DataFrame:
    model, adjusting = study.model, study.holdings["adjusted"].exists[:, None]
    to_return = study.settings.scale * model.direction
    table = study.by_cell(
        study.eligible & months[:, None],
        direction=model.direction,
        forecast=to_return * model.forecast,
        adjusted_forecast=to_return * model.adjusted(),
        benchmark=study.holdings["benchmark"].held,
        adjusted=np.where(adjusting, study.holdings["adjusted"].held, np.nan),
        noise=model.noise,
        own_variance=model.prior.own,
        others_variance=model.prior.others,
        **more,
    )
    return table.cast({"direction": pl.Int64, "adjusted": pl.Boolean})


def holdings(study: Study) -> pl.DataFrame:
    return _positions(study, np.append(study.reported, False), realised=study.returns)


def next_month(study: Study) -> pl.DataFrame:
    table = _positions(study, np.arange(study.months + 1) == study.months)
    held = pl.col("adjusted").cast(pl.Float64)
    table = table.with_columns(weight=held / held.sum().clip(1))
    return table.sort("adjusted_forecast", "forecast", descending=True, nulls_last=True)


def judged(earnings: Earnings, months: Bools) -> dict[str, Any]:
    """A row of `PERFORMANCE`: the mean gross return, and all else net of costs."""
    net = asdict(performance(earnings.net[months]))
    return {"gross": performance(earnings.gross[months]).mean, "net": net.pop("mean"), **net}


def performance_by_threshold(study: Study) -> pl.DataFrame:
    rows = []
    for threshold in dict.fromkeys(m * study.settings.threshold for m in _THRESHOLD_MULTIPLES):
        rule = replace(study.settings.rule, threshold=threshold)
        earnings = study.model.earnings(rule)
        earnings["constant prior"] = study.model.earnings(rule, study.mean_prior_variance)[
            "adjusted"
        ]
        for name, earned in earnings.items():
            row = judged(earned, study.compared)
            if row["months"]:
                held = earned.held[study.compared].mean()
                rows.append({"threshold": threshold, "strategy": name, **row, "held": held})
    return from_rows(rows, threshold=pl.Float64, strategy=pl.String, **PERFORMANCE, held=pl.Float64)


def sharpe_gaps(study: Study) -> pl.DataFrame:
    """The adjusted strategy's Sharpe ratio less the benchmark's, net and gross."""
    rows = []
    for kind in ("net", "gross"):
        adjusted, benchmark = (
            np.where(study.compared, getattr(study.earnings[name], kind), np.nan)
            for name in ("adjusted", "benchmark")
        )
        gap = sharpe_test(adjusted, benchmark, study.settings.nw_lags)
        if np.isfinite(gap.estimate):
            rows.append({"returns": kind, "difference": gap.estimate, **asdict(gap)})
    numbers = dict.fromkeys(("difference", "se", "p_value"), pl.Float64)
    return from_rows(rows, returns=pl.String, **numbers, months=pl.Int64, nw_lags=pl.Int64)
