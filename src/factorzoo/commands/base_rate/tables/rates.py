"""Tables of slopes, prior variances and base rates."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.base_rate.tables.shapes import (
    at_cells,
    by_cell,
    by_month,
    from_first,
    from_rows,
    numbers,
    or_none,
)
from factorzoo.data.files.months import format_month
from factorzoo.data.known import Known
from factorzoo.methods.baserate.study import Study, StudyOptions
from factorzoo.methods.baserate.zoo import ZooSlopes
from factorzoo.numerics.arrays import Floats
from factorzoo.stats.performance import mean_and_sd

_PERCENTILES = (1, 25, 50, 75, 99)
_RATES = ("base_rate", "lower", "upper")
# From 0.02% to 1.5% a month.
_CURVE_PREMIA = np.arange(1, 76) / 50


def slopes(zoo: ZooSlopes, options: StudyOptions) -> pl.DataFrame:
    measured = {"se": zoo.se, "stocks": zoo.stocks}
    table = by_cell(
        zoo,
        np.isfinite(zoo.slope),
        slope=zoo.slope,
        variance=zoo.variance(options.estimator, options.cap),
        in_zoo=zoo.in_zoo,
        **{name: values for name, values in measured.items() if values is not None},
    )
    se = "se" if "se" in table else pl.lit(None, pl.Float64).alias("se")
    stocks = "stocks" if "stocks" in table else pl.lit(None, pl.Int64).alias("stocks")
    return table.select("month", "name", "slope", se, "variance", stocks, "in_zoo")


def returns(
    zoo: ZooSlopes, slopes: pl.DataFrame, multiples: Floats, known: Mapping[str, Known]
) -> pl.DataFrame:
    """Each slope times its variable's multiple. It shares the keys of the long table `slopes`."""
    cells = np.isfinite(zoo.slope)
    cost: pl.Series | pl.Expr = pl.lit(None, pl.Float64)
    if zoo.costs is not None:
        unpaid = [known[name].costs in ("measured", "assumed") for name in zoo.names]
        cost = at_cells("cost", np.where(unpaid, zoo.costs, np.nan), cells)
    gross = at_cells("gross", multiples * zoo.slope, cells)
    return slopes.select("month", "name", gross, cost.alias("cost"), "in_zoo")


def missing_slopes(zoo: ZooSlopes, min_stocks: int) -> pl.DataFrame:
    """For a panel, each variable-month without a slope, and why."""
    if zoo.stocks is None:
        return from_rows([], month=pl.String, name=pl.String, stocks=pl.Int64, reason=pl.String)
    thin = pl.when(pl.col("stocks") < min_stocks).then(pl.lit(f"fewer than {min_stocks} stocks"))
    table = by_cell(zoo, np.isnan(zoo.slope), stocks=zoo.stocks)
    return table.with_columns(reason=thin.otherwise(pl.lit("no variation")))


def variables(study: Study) -> pl.DataFrame:
    """A row per variable, over its months in the zoo, in order of publication."""
    zoo = study.zoo
    slope = zoo.after_publication(zoo.slope)
    slope_mean, slope_sd = mean_and_sd(slope)
    variance_mean, variance_sd = mean_and_sd(zoo.after_publication(study.monthly_variance()))
    published = [None if np.isnan(month) else format_month(int(month)) for month in zoo.published]
    columns = {
        "name": zoo.names,
        "published": pl.Series(published, dtype=pl.String),
        "entered": [format_month(zoo.first + int(row)) for row in zoo.entry],
        "direction": study.direction,
        "months": np.isfinite(slope).sum(axis=0),
        "slope_mean": slope_mean,
        "slope_sd": slope_sd,
        "variance_mean": variance_mean,
        "variance_sd": variance_sd,
        "premium": study.direction * study.long_run.mean,
        "premium_se": study.long_run.se,
        "benchmark_share": study.share_held("benchmark"),
        "adjusted_share": study.share_held("adjusted"),
    }
    table = pl.DataFrame(columns).fill_nan(None)
    return table.cast({"direction": pl.Int64}).sort("entered", "name")


def prior(study: Study) -> pl.DataFrame:
    variance = study.prior_variance
    return by_month(
        study.zoo,
        from_first(np.isfinite(variance)),
        variance=variance,
        base_rate=study.base_rate(variance),
        variables=study.model.prior.variables,
    )


def prior_summary(study: Study) -> pl.DataFrame:
    known = study.prior_variance[np.isfinite(study.prior_variance)]
    moments = numbers("mean", "sd", *(f"p{p}" for p in _PERCENTILES))
    rows = []
    if len(known) > 1:
        values = [*map(float, mean_and_sd(known)), *np.percentile(known, _PERCENTILES)]
        rows = [{"months": len(known), **dict(zip(moments, values, strict=True))}]
    return from_rows(rows, months=pl.Int64, **moments)


def outlook(study: Study) -> dict[str, Any]:
    """The prior for the month after the data end."""
    pooled = study.model.prior.pooled[-1:]
    return {
        "month": format_month(study.zoo.last + 1),
        "variance": or_none(pooled[0]),
        "base_rate": or_none(study.base_rate(pooled)[0]),
        "variables": int(study.model.prior.variables[-1]),
    }


def estimators(study: Study) -> pl.DataFrame:
    rows = (estimate._asdict() for estimate in study.pooled_estimates())
    columns = numbers("variance", "uncapped", "share_capped", "base_rate")
    return from_rows(rows, estimator=pl.String, **columns)


def long_run(study: Study) -> dict[str, Any]:
    fit = study.long_run
    variances = fit.variance[-1] * np.square([1.0, *fit.stretch])
    values = (*fit.beyond(study.options.min_premium), *variances, fit.effective)
    names = (*_RATES, "variance", "variance_lower", "variance_upper", "effective")
    found = dict(zip(names, map(or_none, values), strict=True))
    return {**found, "variables": int(fit.variables[-1])}


def long_run_curve(study: Study) -> pl.DataFrame:
    premia = np.unique([*_CURVE_PREMIA, study.options.min_premium, study.options.threshold])
    rows = [(premium, *study.long_run.beyond(premium)) for premium in premia.tolist()]
    return pl.DataFrame(rows, ["premium", *_RATES], orient="row").drop_nans()


def long_run_history(study: Study) -> pl.DataFrame:
    fit = study.long_run
    return by_month(
        study.zoo,
        from_first(fit.variables > 0),
        variance=fit.variance,
        base_rate=fit.base_rate,
        variables=fit.variables,
    )
