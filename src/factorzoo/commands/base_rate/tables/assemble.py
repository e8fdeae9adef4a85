"""Fit the model to the slopes, and put its tables together as the result."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from factorzoo.commands.base_rate.inputs.estimates import WITHOUT_EXTREMES, Estimates
from factorzoo.commands.base_rate.result import BaseRateResult
from factorzoo.commands.base_rate.settings import BaseRateOptions
from factorzoo.commands.base_rate.tables import printed, rates, regressions, robustness, strategies
from factorzoo.commands.base_rate.tables.shapes import or_none
from factorzoo.commands.common.doubts import stored
from factorzoo.data.files.months import format_month, format_span
from factorzoo.data.known import Known
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.methods.baserate.study import Study
from factorzoo.methods.baserate.variants import earned_by_variant
from factorzoo.numerics.arrays import Floats
from factorzoo.runs.result import LeftOut, left_out_table
from factorzoo.stats.alphas import MIN_MONTHS


def assemble(
    estimates: Estimates,
    options: BaseRateOptions,
    settings: Mapping[str, Any],
    benchmark: Returns | None,
    macro: Returns | None,
) -> BaseRateResult:
    """The result. `settings` are those that were taken from the data, and are to be recorded."""
    zoo = estimates.zoo
    further = [record for series in (benchmark, macro) if series for record in series.inputs]
    fields, direction = _from_forecasts(estimates, options, benchmark, macro)
    # These long tables come last, when the forecasts' memory is free again.
    slopes, multiples = rates.slopes(zoo, options), options.scale * np.nan_to_num(direction, nan=1)
    return BaseRateResult(
        settings=settings,
        inputs=(*estimates.inputs, *further),
        window=(format_month(zoo.first), format_month(zoo.last)),
        notes=tuple(estimates.notes),
        missing_slopes=rates.missing_slopes(zoo, options.min_stocks),
        slopes=slopes,
        returns=rates.returns(zoo, slopes, multiples, estimates.known),
        **fields,
    )


def _from_forecasts(
    estimates: Estimates, options: BaseRateOptions, benchmark: Returns | None, macro: Returns | None
) -> tuple[dict[str, Any], Floats]:
    """The result's fields that need the forecasts, and each variable's direction."""
    study = Study(estimates.zoo, options)
    require(
        study.from_start.any(),
        f"--start {options.start} is after the data, which run from "
        f"{format_span(study.zoo.first, study.zoo.last)}.",
    )
    without_extremes = None
    if WITHOUT_EXTREMES in estimates.variants:
        without_extremes = robustness.headline_numbers(estimates.variants[WITHOUT_EXTREMES])
    variants = earned_by_variant(study, estimates.variants)
    earned_at = strategies.by_threshold(study)
    fields = {
        "left_out": left_out_table([*estimates.left_out, *_unused(study)]),
        "known": stored(_known_after(study, estimates)),
        "negative_means": estimates.negative_means,
        "net_long_run_rate": or_none(study.net_long_run_rate()),
        "outlook": rates.outlook(study),
        "long_run": rates.long_run(study),
        "gain": study.gain() and (without_extremes is None or without_extremes["gain"]),
        "without_extremes": without_extremes,
        "variables": rates.variables(study),
        "prior": rates.prior(study),
        "prior_summary": rates.prior_summary(study),
        "estimators": rates.estimators(study),
        "long_run_curve": rates.long_run_curve(study),
        "long_run_history": rates.long_run_history(study),
        "strategies": strategies.strategies(study),
        "constant_prior": strategies.constant_prior(study),
        "next_month": strategies.next_month(study),
        "performance": strategies.performance(study, earned_at),
        "net_of_threshold": printed.net_of_threshold(earned_at, variants, estimates, options),
        "sharpe_test": strategies.sharpe_test(study),
        "robustness": robustness.grid(variants, options.nw_lags),
        **regressions.tables(study, benchmark, macro),
        "holdings": strategies.holdings(study),
    }
    return fields, study.direction


def _known_after(study: Study, estimates: Estimates) -> dict[str, Known]:
    """The facts about each variable's returns, once they are turned the way that it is held."""
    other = estimates.variants.get(WITHOUT_EXTREMES)
    moved = set(study.moved_by(other) if other else ())
    known = {}
    for name, given, direction in zip(
        study.zoo.names, study.zoo.given, study.direction, strict=True
    ):
        facts = estimates.known[name]
        known[name] = replace(
            facts.signed(),
            direction_chosen=bool(np.isnan(given)),
            turned=facts.turned != bool(direction == -1),
            extreme_returns=estimates.extremes if name in moved else facts.extreme_returns,
            published=None,  # This and the prior are in the result's other fields.
            prior=None,
        )
    return known


def _unused(study: Study) -> list[LeftOut]:
    first_slope = np.isfinite(study.zoo.slope).argmax(axis=0)
    due = np.arange(study.months)[:, None] >= first_slope + study.options.window
    blocked = due & np.isfinite(study.returns) & ~study.eligible[:-1] & study.from_start[:, None]
    unpriced = int(study.earnings["benchmark"].unpriced[study.from_start].sum())
    return [
        ("forecasts", int(blocked.sum()), "too many gaps in the window, or one at its end"),
        ("holdings", unpriced, "no return in their month; the other holdings stand for them"),
        (
            "variables, from the long-run base rate",
            int(np.isnan(study.long_run.mean).sum()),
            f"fewer than {MIN_MONTHS} months in the zoo, or no variation",
        ),
    ]
