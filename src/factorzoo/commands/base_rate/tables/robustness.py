"""The adjusted strategy again, with one choice changed at a time."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.base_rate.tables.rates import outlook
from factorzoo.commands.base_rate.tables.shapes import from_rows, numbers, or_none
from factorzoo.commands.base_rate.tables.strategies import PERFORMANCE
from factorzoo.methods.baserate.forecasts import Autoregression
from factorzoo.methods.baserate.strategies import Earnings
from factorzoo.methods.baserate.study import Study
from factorzoo.numerics.arrays import Bools
from factorzoo.stats.performance import performance

_ORDERS = (1, 3, 5)
_OF_THE_BENCHMARK = ("net", "sharpe", "gross", "gross_sharpe")
_MIN_MONTHS_AFTER_START = 60
# A sample longer than this is started anew each decade, and a shorter one every five years.
_LONG_SAMPLE_MONTHS = 360

Earned = dict[str, Earnings]


def variants(study: Study, others: Mapping[str, Study]) -> dict[str, Earned]:
    """What each variant earned in the months in which the main run is judged.

    The `others` have slopes of their own, from reading the panel again.
    """
    zoo, options, rule = study.zoo, study.options, study.rule
    if "adjusted" not in study.judged:
        return {}
    found = {"as run": study.earnings}
    for order in _ORDERS:
        if order != options.order and Autoregression(order, options.window).has_enough_rows:
            found[f"AR({order})"] = Study(zoo, replace(options, order=order)).earnings
    for name in ("moment", "constrained"):
        if name != options.estimator and zoo.se is not None:
            model = study.model.with_variance(zoo.variance(name, options.cap))
            found[f"estimator {name}"] = model.earnings(rule)
    label = "signed forecasts" if options.absolute else "absolute forecasts"
    found[label] = study.model.earnings(replace(rule, absolute=not options.absolute))
    found = {label: _over(earned, study.compared) for label, earned in found.items()}

    months = zoo.months[study.compared]
    for label, other in others.items():
        found[label] = _over(other.earnings, np.isin(other.zoo.months, months))
    step = 120 if len(months) > _LONG_SAMPLE_MONTHS else 60
    for start in months[1 : 1 - _MIN_MONTHS_AFTER_START]:
        if start % step == 0:
            later = study.compared & (zoo.months >= start)
            found[f"start in {start // 12}"] = _over(study.earnings, later)
    return {label: earned for label, earned in found.items() if earned["adjusted"].can_be_judged}


def _over(earned: Earned, months: Bools) -> Earned:
    """The two main strategies, in those of these months in which the adjusted one has a return."""
    months = months & np.isfinite(earned["adjusted"].net)
    return {name: earned[name].over(months) for name in ("adjusted", "benchmark")}


def grid(earned_by_variant: Mapping[str, Earned], nw_lags: int | None) -> pl.DataFrame:
    rows = []
    for label, earned in earned_by_variant.items():
        benchmark = earned["benchmark"].summary(nw_lags)
        beside = {f"benchmark_{name}": benchmark[name] for name in _OF_THE_BENCHMARK}
        rows.append({"variant": label, **earned["adjusted"].summary(nw_lags), **beside})
    columns = numbers(*(f"benchmark_{name}" for name in _OF_THE_BENCHMARK))
    return from_rows(rows, variant=pl.String, **PERFORMANCE, **columns)


def headline_numbers(study: Study) -> dict[str, Any]:
    """The numbers that the headline rests on, for a comparison with the main run's."""
    gross = {name: performance(earned.gross).mean for name, earned in study.judged.items()}
    return {
        "monthly": outlook(study)["base_rate"],
        "long_run": or_none(study.long_run.base_rate[-1]),
        **{name: gross.get(name) for name in ("adjusted", "benchmark")},
        "gain": study.gain(),
    }
