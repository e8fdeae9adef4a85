"""The strategies again, with one choice changed at a time."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from factorzoo.methods.baserate.forecasts import Autoregression
from factorzoo.methods.baserate.strategies import Earnings
from factorzoo.methods.baserate.study import Study
from factorzoo.numerics.arrays import Bools

AS_RUN = "as run"
_ORDERS = (1, 3, 5)
_MIN_MONTHS_AFTER_START = 60
# A sample longer than this is started anew each decade, and a shorter one every five years.
_LONG_SAMPLE_MONTHS = 360

Earned = dict[str, Earnings]


def earned_by_variant(study: Study, others: Mapping[str, Study]) -> dict[str, Earned]:
    """What each variant earned in the months in which the main run is judged.

    The `others` have slopes of their own, from reading the panel again.
    """
    zoo, options, rule = study.zoo, study.options, study.rule
    if "adjusted" not in study.judged:
        return {}
    found = {AS_RUN: study.earnings}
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
