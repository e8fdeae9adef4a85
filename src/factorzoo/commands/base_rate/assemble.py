"""Everything after the slopes: fit the model and cut every table from it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from factorzoo.commands.base_rate import (
    long_run_tables,
    prior_tables,
    regression_tables,
    strategy_tables,
)
from factorzoo.commands.base_rate.estimates import Estimates, LeftOut
from factorzoo.commands.base_rate.result import BaseRateResult
from factorzoo.commands.base_rate.robustness import Variants, grid, without_extremes
from factorzoo.commands.base_rate.settings import BaseRateOptions
from factorzoo.commands.base_rate.study import Study
from factorzoo.data.files.months import format_span
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.methods.baserate.long_run import LongRun
from factorzoo.runs.result import left_out_table
from factorzoo.stats.alphas import MIN_MONTHS


def assemble(
    estimates: Estimates,
    settings: BaseRateOptions,
    recorded: Mapping[str, Any],
    benchmark: Returns | None = None,
    macro: Returns | None = None,
    variants: Variants | None = None,
) -> BaseRateResult:
    """The result, with the settings that were taken from the data as `recorded`."""
    further = [record for series in (benchmark, macro) if series for record in series.inputs]
    return BaseRateResult(
        known={},
        settings=recorded,
        inputs=(*estimates.inputs, *further),
        window=(estimates.labels[0], estimates.labels[-2]),
        notes=tuple(estimates.notes),
        **_from_forecasts(estimates, settings, benchmark, macro, variants or {}),
        # The two long tables come last, and this one when the forecasts have been let go.
        slopes=prior_tables.slopes(estimates, settings),
    )


def _from_forecasts(
    estimates: Estimates,
    settings: BaseRateOptions,
    benchmark: Returns | None,
    macro: Returns | None,
    variants: Variants,
) -> dict[str, Any]:
    study = Study(estimates, settings, estimates.fit(settings))
    require(
        study.reported.any(),
        f"--start {settings.start} is after the data, which run from "
        f"{format_span(estimates.first, estimates.last)}.",
    )
    premia = long_run_tables.lasting_premia(study.estimates, settings)
    selection, selection_tests = regression_tables.selection(study)
    factor_summary, alphas = regression_tables.alphas(study, benchmark)
    macro_summary, macro_regressions = regression_tables.macro(study, macro, benchmark)
    tamed = without_extremes(variants)
    return {
        "left_out": left_out_table([*estimates.left_out, *_unused(study, premia)]),
        "outlook": prior_tables.outlook(study),
        "long_run": long_run_tables.headline(study, premia),
        "returns": prior_tables.returns(study),
        "missing_slopes": prior_tables.missing_slopes(study),
        "variables": prior_tables.variables(study, premia),
        "prior": prior_tables.prior(study),
        "prior_summary": prior_tables.prior_summary(study),
        "estimators": prior_tables.estimators(study),
        "long_run_curve": long_run_tables.curve(study, premia),
        "long_run_history": long_run_tables.history(study, premia),
        "strategies": strategy_tables.strategies(study),
        "constant_prior": strategy_tables.constant_prior(study),
        "next_month": strategy_tables.next_month(study),
        "performance": strategy_tables.performance_by_threshold(study),
        "sharpe_test": strategy_tables.sharpe_gaps(study),
        "gain": strategy_tables.gain(study) and (tamed is None or tamed["gain"]),
        "without_extremes": tamed,
        "selection": selection,
        "selection_tests": selection_tests,
        "alphas": alphas,
        "factor_summary": factor_summary,
        "new_variables": regression_tables.new_variables(study),
        "macro_summary": macro_summary,
        "macro_regressions": macro_regressions,
        "robustness": grid(study, variants),
        "holdings": strategy_tables.holdings(study),
    }


def _unused(study: Study, premia: LongRun) -> LeftOut:
    first_slope = np.isfinite(study.model.slope).argmax(axis=0)
    begun = np.arange(study.months)[:, None] >= first_slope + study.settings.window
    blocked = begun & np.isfinite(study.returns) & ~study.eligible[:-1] & study.reported[:, None]
    unpriced = int(study.earnings["benchmark"].unpriced[study.reported].sum())
    return [
        ("forecasts", int(blocked.sum()), "too many gaps in the window, or one at its end"),
        ("holdings", unpriced, "no return in their month; the other holdings stand for them"),
        (
            "variables, from the long-run base rate",
            int(np.isnan(premia.mean).sum()),
            f"fewer than {MIN_MONTHS} months in the zoo, or no variation",
        ),
    ]
