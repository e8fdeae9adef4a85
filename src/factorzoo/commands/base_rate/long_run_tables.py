"""The long-run base rate: today, by size of premium, and as it stood at each date."""

from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.base_rate.estimates import Estimates
from factorzoo.commands.base_rate.prior_tables import or_none
from factorzoo.commands.base_rate.settings import BaseRateOptions
from factorzoo.commands.base_rate.study import Study
from factorzoo.methods.baserate.long_run import LongRun, estimate

_RATES = ("base_rate", "lower", "upper")


def lasting_premia(estimates: Estimates, settings: BaseRateOptions) -> LongRun:
    rows = np.arange(len(estimates.slope))
    returns = np.where(rows[:, None] >= estimates.entry, settings.scale * estimates.slope, np.nan)
    return estimate(returns, settings.min_premium, (estimates.first + rows) % 12 == 11)


def headline(study: Study, fit: LongRun) -> dict[str, Any]:
    variances = fit.variance[-1] * np.square([1.0, *fit.stretch])
    values = (*fit.beyond(study.settings.min_premium), *variances, fit.effective)
    names = (*_RATES, "variance", "variance_lower", "variance_upper", "effective")
    found = dict(zip(names, map(or_none, values), strict=True))
    return {**found, "variables": int(fit.variables[-1])}


def curve(study: Study, fit: LongRun) -> pl.DataFrame:
    chosen = [study.settings.min_premium, study.settings.threshold]
    premia = np.unique([*np.arange(1, 76) / 50, *chosen]).tolist()
    rows = [(premium, *fit.beyond(premium)) for premium in premia]
    return pl.DataFrame(rows, ["premium", *_RATES], orient="row").drop_nans()


def history(study: Study, fit: LongRun) -> pl.DataFrame:
    return study.by_month(
        study.from_first(fit.variables > 0),
        variance=fit.variance,
        base_rate=fit.base_rate,
        variables=fit.variables,
    )
