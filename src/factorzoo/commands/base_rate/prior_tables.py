"""Tables of slopes, prior variances and base rates."""

from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.base_rate.estimates import Estimates
from factorzoo.commands.base_rate.settings import BaseRateOptions
from factorzoo.commands.base_rate.study import Study, by_cell, from_rows
from factorzoo.data.files.months import format_month
from factorzoo.methods.baserate.long_run import LongRun
from factorzoo.methods.baserate.variance import exceedance, laplace_exceedance, laplace_variance
from factorzoo.numerics.arrays import Floats
from factorzoo.options.base_rate import Estimator
from factorzoo.stats.performance import mean_and_sd

_PERCENTILES = (1, 25, 50, 75, 99)


def monthly_base_rate(study: Study, variance: Floats) -> Floats:
    """NaN without standard errors, since the variance is then mostly volatility."""
    if study.estimates.se is None:
        return np.full_like(variance, np.nan)
    return exceedance(variance, study.settings.threshold / study.settings.scale)


def slopes(estimates: Estimates, settings: BaseRateOptions) -> pl.DataFrame:
    known = np.isfinite(estimates.slope)
    measured = {"se": estimates.se, "stocks": estimates.stocks}
    table = by_cell(
        estimates,
        known,
        slope=estimates.slope,
        variance=estimates.variance(settings.estimator, settings.cap),
        in_zoo=np.arange(len(known))[:, None] >= estimates.entry,
        **{name: values for name, values in measured.items() if values is not None},
    )
    se, stocks = (
        name if name in table else pl.lit(None, kind).alias(name)
        for name, kind in (("se", pl.Float64), ("stocks", pl.Int64))
    )
    return table.select("month", "name", "slope", se, "variance", stocks, "in_zoo")


def returns(study: Study) -> pl.DataFrame:
    estimates = study.estimates
    direction = np.where(np.isnan(estimates.given), study.model.direction[-1], estimates.given)
    gross = study.settings.scale * np.nan_to_num(direction, nan=1) * estimates.slope
    in_zoo = np.arange(len(gross))[:, None] >= estimates.entry
    cost = np.full_like(gross, np.nan)
    return by_cell(estimates, np.isfinite(gross), gross=gross, cost=cost, in_zoo=in_zoo)


def missing_slopes(study: Study) -> pl.DataFrame:
    """For a panel, each variable-month without a slope, and why."""
    stocks, least = study.estimates.stocks, study.settings.min_stocks
    if stocks is None:
        return from_rows([], month=pl.String, name=pl.String, stocks=pl.Int64, reason=pl.String)
    thin = pl.when(pl.col("stocks") < least).then(pl.lit(f"fewer than {least} stocks"))
    table = by_cell(study.estimates, np.isnan(study.estimates.slope), stocks=stocks)
    return table.with_columns(reason=thin.otherwise(pl.lit("no variation")))


def prior(study: Study) -> pl.DataFrame:
    pooled = study.model.prior.pooled
    return study.by_month(
        study.from_first(np.isfinite(pooled)),
        variance=pooled,
        base_rate=monthly_base_rate(study, pooled),
        variables=study.model.prior.variables,
    )


def prior_summary(study: Study) -> pl.DataFrame:
    known = study.prior_variance[np.isfinite(study.prior_variance)]
    moments = dict.fromkeys(["mean", "sd", *(f"p{p}" for p in _PERCENTILES)], pl.Float64)
    rows = []
    if len(known) > 1:
        values = [known.mean(), known.std(ddof=1), *np.percentile(known, _PERCENTILES)]
        rows = [{"months": len(known), **dict(zip(moments, values, strict=True))}]
    return from_rows(rows, months=pl.Int64, **moments)


def outlook(study: Study) -> dict[str, Any]:
    """The prior for the month after the data end."""
    pooled = study.model.prior.pooled[-1:]
    return {
        "month": study.labels[-1],
        "variance": or_none(pooled[0]),
        "base_rate": or_none(monthly_base_rate(study, pooled)[0]),
        "variables": int(study.model.prior.variables[-1]),
    }


def estimators(study: Study) -> pl.DataFrame:
    """One prior variance for all months after publication, by each estimator at hand."""
    estimates, settings = study.estimates, study.settings
    cells = np.isfinite(study.model.after_publication(estimates.variance("moment")))
    rows = []
    names: list[Estimator] = ["moment"] if estimates.se is None else ["moment", "constrained"]
    for name in dict.fromkeys([*names, settings.estimator]) if cells.any() else ():
        values = estimates.variance(name)[cells]
        mean = np.minimum(values, settings.cap).mean(keepdims=True)
        rows.append(
            {
                "estimator": name,
                "variance": mean[0],
                "uncapped": values.mean() if np.isfinite(values).all() else None,
                "share_capped": np.mean(values > settings.cap),
                "base_rate": monthly_base_rate(study, np.maximum(mean, 0.0))[0],
            }
        )
    if rows and estimates.se is not None:
        fitted = laplace_variance(estimates.slope[cells], estimates.se[cells])
        rate = laplace_exceedance(fitted, settings.threshold / settings.scale)
        rows.append(
            {"estimator": "laplace", "variance": fitted, "uncapped": fitted, "base_rate": rate}
        )
    numbers = dict.fromkeys(("variance", "uncapped", "share_capped", "base_rate"), pl.Float64)
    return from_rows(rows, estimator=pl.String, **numbers)


def variables(study: Study, fit: LongRun) -> pl.DataFrame:
    """A row per variable, over its months in the zoo, in order of publication."""
    estimates, model, settings = study.estimates, study.model, study.settings
    slope = model.after_publication(model.slope)
    variance = model.after_publication(estimates.variance(settings.estimator, settings.cap))
    direction = np.where(np.isnan(estimates.given), model.direction[-1], estimates.given)
    judged = study.eligible[:-1] & study.compared[:, None]

    def share(strategy: str) -> Floats:
        holdings = study.holdings[strategy]
        months = judged & holdings.exists[:-1, None]
        return mean_and_sd(np.where(months, holdings.held[:-1], np.nan))[0]

    columns = {
        "direction": direction,
        "months": np.isfinite(slope).sum(axis=0),
        **dict(zip(("slope_mean", "slope_sd"), mean_and_sd(slope), strict=True)),
        **dict(zip(("variance_mean", "variance_sd"), mean_and_sd(variance), strict=True)),
        "premium": direction * fit.mean,
        "premium_se": fit.se,
        "benchmark_share": share("benchmark"),
        "adjusted_share": share("adjusted"),
    }
    published = [None if np.isnan(m) else format_month(int(m)) for m in estimates.published]
    entered = [format_month(estimates.first + int(row)) for row in model.entry]
    table = pl.DataFrame(
        {
            "name": estimates.names,
            "published": pl.Series(published, dtype=pl.String),
            "entered": entered,
            **columns,
        }
    )
    return table.fill_nan(None).cast({"direction": pl.Int64}).sort("entered", "name")


def or_none(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
