"""The adjusted strategy again, with one choice changed at a time."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.base_rate.estimates import Estimates, LeftOut
from factorzoo.commands.base_rate.long_run_tables import lasting_premia
from factorzoo.commands.base_rate.prior_tables import or_none, outlook
from factorzoo.commands.base_rate.settings import BaseRateOptions
from factorzoo.commands.base_rate.strategy_tables import PERFORMANCE, gain, judged
from factorzoo.commands.base_rate.study import Study, from_rows
from factorzoo.data.panels.panel import MIN_PRICE, Panel
from factorzoo.errors import InputError
from factorzoo.methods.baserate.strategies import Earnings
from factorzoo.numerics.arrays import Bools
from factorzoo.stats.performance import performance

WITHOUT_EXTREMES = "without extreme returns"
_ORDERS = (1, 3, 5)
_COMPARED = ("net", "sharpe", "gross", "gross_sharpe")
_PRICES = (1.0, 5.0)
_MIN_MONTHS_AFTER_START = 60

Variants = dict[str, tuple[BaseRateOptions, Estimates]]


def panel_variants(
    panel: Panel, settings: BaseRateOptions, estimate: Callable[[BaseRateOptions], Estimates]
) -> tuple[Variants, LeftOut]:
    """The variants that need the panel read again, and those that the data rule out."""
    plain = {"rank": False, "winsorize": 0.0}
    changes: dict[str, dict[str, Any]] = {
        "regression slopes": {"portfolio": "slope", **plain},
        "30/30 portfolios": {"portfolio": "30/30", **plain},
        "decile portfolios": {"portfolio": "deciles", **plain},
        "slopes on ranks": {"portfolio": "slope", **plain, "rank": True},
    }
    if panel.spec.unadjusted_price:
        used = MIN_PRICE if settings.min_price is None else settings.min_price
        changes |= {f"price at least {p:g}": {"min_price": p} for p in _PRICES if p != used}
    if settings.weight or panel.metadata.get("weight"):
        label = "equal weights" if settings.weight else "value weights"
        changes[label] = {"weight": None if settings.weight else panel.metadata["weight"]}
    if settings.cap < math.inf:
        changes["estimator cv"] = {"estimator": "cv"}
    variants: Variants = {}
    impossible: LeftOut = []
    for label, change in changes.items():
        try:
            if (changed := replace(settings, **change)) != settings:
                variants[label] = changed, estimate(changed)
        except InputError as error:
            impossible.append((f"variant {label}", 1, str(error)))
    return variants, impossible


def _quick_variants(study: Study) -> Iterator[tuple[str, dict[str, Earnings]]]:
    settings, estimates, rule = study.settings, study.estimates, study.settings.rule
    yield "as run", study.earnings
    for order in _ORDERS:
        if order != settings.order and settings.allows_order(order):
            yield f"AR({order})", estimates.fit(replace(settings, order=order)).earnings(rule)
    for name in ("moment", "constrained"):
        if name != settings.estimator and estimates.se is not None:
            model = study.model.with_variance(estimates.variance(name, settings.cap))
            yield f"estimator {name}", model.earnings(rule)
    label = "signed forecasts" if settings.absolute else "absolute forecasts"
    yield label, study.model.earnings(replace(rule, absolute=not settings.absolute))


def without_extremes(variants: Variants) -> dict[str, Any] | None:
    """The headline's numbers again, if the panel has extreme stock returns to leave out."""
    if WITHOUT_EXTREMES not in variants:
        return None
    settings, estimates = variants[WITHOUT_EXTREMES]
    study = Study(estimates, settings, estimates.fit(settings))
    earned = {
        name: study.earnings[name].gross[study.compared] for name in ("adjusted", "benchmark")
    }
    return {
        "monthly": outlook(study)["base_rate"],
        "long_run": or_none(lasting_premia(estimates, settings).base_rate[-1]),
        **{name: or_none(performance(gross).mean) for name, gross in earned.items()},
        "gain": gain(study),
    }


def _row(study: Study, label: str, earnings: dict[str, Earnings], months: Bools) -> dict[str, Any]:
    months = months & np.isfinite(earnings["adjusted"].net)
    benchmark = judged(earnings["benchmark"], months, study.settings.nw_lags)
    return {
        "variant": label,
        **judged(earnings["adjusted"], months, study.settings.nw_lags),
        **{f"benchmark_{name}": benchmark[name] for name in _COMPARED},
    }


def grid(study: Study, others: Variants) -> pl.DataFrame:
    """A row per variant, over the months in which the main run is judged."""
    rows = []
    calendar = study.estimates.first + np.arange(study.months)
    if np.isfinite(study.earnings["adjusted"].net[study.compared]).any():
        rows = [
            _row(study, label, earnings, study.compared)
            for label, earnings in _quick_variants(study)
        ]
        months = calendar[study.compared]
        for label, (settings, estimates) in others.items():
            own = np.isin(estimates.first + np.arange(len(estimates.slope)), months)
            rows.append(_row(study, label, estimates.fit(settings).earnings(settings.rule), own))
        step = 120 if len(months) > 360 else 60
        for start in months[1 : 1 - _MIN_MONTHS_AFTER_START]:
            if start % step == 0:
                later = study.compared & (calendar >= start)
                rows.append(_row(study, f"start in {start // 12}", study.earnings, later))
    benchmark = {f"benchmark_{name}": pl.Float64 for name in _COMPARED}
    return from_rows(rows, variant=pl.String, **PERFORMANCE, **benchmark)
