"""Tables of holdings, and of what the strategies earn."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.base_rate.result import SIGNIFICANCE
from factorzoo.commands.base_rate.study import Study, at_cells, by_cell, from_rows
from factorzoo.methods.baserate.strategies import Earnings
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.stats.alphas import MIN_MONTHS, Alphas
from factorzoo.stats.corrections import critical_t
from factorzoo.stats.performance import performance, sharpe_test

PERFORMANCE = {
    "months": pl.Int64,
    **dict.fromkeys(("gross", "net", "sd", "skewness", "kurtosis", "sharpe"), pl.Float64),
    **dict.fromkeys(("gross_t", "gross_sharpe", "traded", "break_even"), pl.Float64),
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


def _positions(study: Study, months: Bools, **more: Floats) -> pl.DataFrame:
    model, cells = study.model, study.eligible & months[:, None]
    adjusting = np.broadcast_to(study.holdings["adjusted"].exists[:, None], cells.shape)
    # Columns are made one at a time, since a large zoo has millions of cells.
    adjusted = at_cells("adjusted_forecast", model.adjusted(), cells)
    table = by_cell(study.estimates, cells, direction=model.direction).cast({"direction": pl.Int64})
    scale = study.settings.scale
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
    return _positions(study, np.append(study.reported, False), realised=study.returns)


def next_month(study: Study) -> pl.DataFrame:
    table = _positions(study, np.arange(study.months + 1) == study.months)
    held = pl.col("adjusted").cast(pl.Float64)
    table = table.with_columns(weight=held / held.sum().clip(1))
    return table.sort("adjusted_forecast", "forecast", descending=True, nulls_last=True)


def judged(earnings: Earnings, months: Bools, nw_lags: int | None) -> dict[str, Any]:
    """A row of `PERFORMANCE`. The moments that are not called gross are net of costs."""
    earned = earnings.over(months)
    net, gross = asdict(performance(earned.net)), performance(earned.gross)
    traded = np.count_nonzero(earned.held[np.isfinite(earned.gross)]) / max(gross.months, 1)
    return {
        "gross": gross.mean,
        "net": net.pop("mean"),
        **net,
        "gross_t": Alphas.of(earned.gross, None, nw_lags).t[0],
        "gross_sharpe": gross.sharpe,
        "traded": traded,
        "break_even": gross.mean / traded if traded else np.nan,
    }


def performance_by_threshold(study: Study) -> pl.DataFrame:
    rows = []
    for threshold in dict.fromkeys(m * study.settings.threshold for m in _THRESHOLD_MULTIPLES):
        rule = replace(study.settings.rule, threshold=threshold)
        earnings = study.model.earnings(rule)
        earnings["constant prior"] = study.model.earnings(rule, study.mean_prior_variance)[
            "adjusted"
        ]
        for name, earned in earnings.items():
            row = judged(earned, study.compared, study.settings.nw_lags)
            if row["months"]:
                held = earned.held[study.compared].mean()
                rows.append({"threshold": threshold, "strategy": name, **row, "held": held})
    return from_rows(rows, threshold=pl.Float64, strategy=pl.String, **PERFORMANCE, held=pl.Float64)


def sharpe_gaps(study: Study) -> pl.DataFrame:
    """The adjusted strategy's Sharpe ratio less the benchmark's, net and gross."""
    rows = []
    for kind in ("net", "gross"):
        adjusted, benchmark = (
            getattr(study.earnings[name].over(study.compared), kind)
            for name in ("adjusted", "benchmark")
        )
        gap = sharpe_test(adjusted, benchmark, study.settings.nw_lags)
        if np.isfinite(gap.estimate):
            rows.append({"returns": kind, "difference": gap.estimate, **asdict(gap)})
    numbers = dict.fromkeys(("difference", "se", "p_value"), pl.Float64)
    return from_rows(rows, returns=pl.String, **numbers, months=pl.Int64, nw_lags=pl.Int64)


def gain(study: Study) -> bool:
    """Whether adjusting for the base rate is shown to help.

    Trading less flatters a net return, and a gross one that is negative. So the adjusted strategy
    must beat both the benchmark and doing nothing, before costs, and trade often enough to judge.
    """
    adjusted, benchmark = (
        study.earnings[name].over(study.compared).gross for name in ("adjusted", "benchmark")
    )
    lags, needed = study.settings.nw_lags, critical_t(SIGNIFICANCE)
    gap = sharpe_test(adjusted, benchmark, lags)
    return bool(
        np.count_nonzero(np.nan_to_num(adjusted)) >= MIN_MONTHS
        and gap.estimate > needed * gap.se
        and Alphas.of(adjusted, None, lags).t[0] > needed
    )
