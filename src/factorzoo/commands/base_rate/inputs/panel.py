"""Slopes from a stock panel: as asked for, and in the other ways that the report compares."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from factorzoo.commands.base_rate.inputs.estimates import (
    WITHOUT_EXTREMES,
    Estimates,
    dated,
    directions,
    each_once,
    learnt_directions,
    named,
    with_samples,
)
from factorzoo.commands.base_rate.settings import BaseRateOptions
from factorzoo.data.panels.panel import MIN_PRICE, Panel
from factorzoo.data.panels.signs import is_signed
from factorzoo.data.series.returns import Returns
from factorzoo.errors import InputError, listed
from factorzoo.methods.baserate.panel_slopes import estimate_slopes
from factorzoo.methods.baserate.study import Study
from factorzoo.methods.baserate.zoo import ZooSlopes
from factorzoo.numerics.workers import Workers
from factorzoo.options.table import DEFAULTS
from factorzoo.report.progress import Progress

_PRICES = (1.0, 5.0)


def from_panel(
    panel: Panel,
    options: BaseRateOptions,
    benchmark: Returns | None,
    workers: Workers,
    progress: Progress,
) -> Estimates:
    if options.signed is None:
        options = replace(options, signed=is_signed(panel))
    estimates = _estimate(panel, options, workers, partial(progress, "Slopes"))
    changes = _changes(panel, options) if options.robustness else {}
    if estimates.extremes:
        changes[WITHOUT_EXTREMES] = {"keep_extremes": False}
    variants: dict[str, Study] = {}
    impossible: dict[str, str] = {}
    for label, change in changes.items():
        try:
            if (changed := replace(options, **change)) != options:
                zoo = _estimate(panel, changed, workers, partial(progress, "Robustness")).zoo
                variants[label] = Study(zoo, changed)
        except InputError as error:
            impossible[label] = str(error)
    if benchmark:
        panel.check_overlap(estimates.zoo.months, benchmark.first, benchmark.last, benchmark.label)
    columns = ("id", "month", "returns", "timing", "unadjusted_price")
    settings = {name: getattr(panel.spec, name) for name in columns}
    if panel.spec.unadjusted_price and options.min_price is None:
        settings["min_price"] = MIN_PRICE
    return replace(
        estimates,
        inputs=(*panel.inputs, *panel.catalog.inputs),  # Only now do they hold every alert.
        left_out=[
            *estimates.left_out,
            *((f"variant {x}", 1, why) for x, why in impossible.items()),
        ],
        known=with_samples(estimates.zoo.names, panel.catalog, {}),
        impossible=impossible,
        settings={"input": "panel", "signed": options.signed, **settings},
        variants=variants,
    )


def _changes(panel: Panel, options: BaseRateOptions) -> dict[str, dict[str, Any]]:
    """The variants that need the panel read again, each with the options that it changes."""
    plain = {"rank": False, "winsorize": 0.0}
    changes: dict[str, dict[str, Any]] = {
        "regression slopes": {"portfolio": "slope", **plain},
        "30/30 portfolios": {"portfolio": "30/30", **plain},
        "decile portfolios": {"portfolio": "deciles", **plain},
        "slopes on ranks": {"portfolio": "slope", **plain, "rank": True},
    }
    if panel.spec.unadjusted_price:
        used = MIN_PRICE if options.min_price is None else options.min_price
        changes |= {f"price at least {p:g}": {"min_price": p} for p in _PRICES if p != used}
    if options.weight:
        changes["equal weights"] = {"weight": None}
    elif weight := panel.metadata.get("weight"):
        changes["value weights"] = {"weight": weight}
    # Cross-validation is infinite whenever no shrinkage fits best, so it always needs a cap.
    cap = options.cap if options.cap < math.inf else DEFAULTS["cap"]
    changes["estimator cv"] = {"estimator": "cv", "cap": cap}
    return changes


def _estimate(
    panel: Panel,
    options: BaseRateOptions,
    workers: Workers,
    on_variable: Callable[[int, int], None],
) -> Estimates:
    """Regress or sort the panel's returns on each of its dated characteristics."""
    names, undated = dated(list(panel.variables), panel.catalog)
    sample = panel.sample(
        options.min_price, options.weight, options.last_month, keep_extremes=options.keep_extremes
    )
    found = estimate_slopes(
        replace(panel, variables={name: panel.variables[name] for name in names}),
        sample,
        options.recipe,
        workers,
        min_stocks=options.min_stocks,
        fold_seed=options.seed if options.estimator == "cv" else None,
        on_variable=on_variable,
    )
    cells = np.count_nonzero(sample.month < sample.months) * len(names)
    infinite, thin = int(found.infinite.sum()), found.stocks < options.min_stocks
    left_out = [
        *(named("columns", group, why) for why, group in panel.columns_left_out.items()),
        *undated,
        *(("panel rows", count, why) for why, count in sample.left_out.items()),
        ("returns", panel.unpredicted_returns(), "no row of characteristics comes before them"),
        ("values of characteristics", int(cells - found.stocks.sum()) - infinite, "missing"),
        ("values of characteristics", infinite, "infinite"),
        ("variable-months", int(thin.sum()), f"fewer than {options.min_stocks} stocks"),
        ("variable-months", int((np.isnan(found.slope) & ~thin).sum()), "no variation"),
    ]
    given, notes = directions(names, panel.catalog, bool(options.signed))
    if not panel.catalog:
        notes.insert(0, f"With no catalog, these columns were taken: {listed(names, 250)}.")
    # A sort's spread is already a return, so scale × slope must give it back.
    unit = 1.0 if options.portfolio == "slope" else options.scale
    zoo = ZooSlopes(
        names=found.names,
        first=found.first,
        slope=found.slope / unit,
        se=found.se / unit,
        published=panel.catalog.numbers("published", names),
        given=given,
        stocks=found.stocks,
        shrinkage=found.shrinkage,
    )
    zoo, copies = each_once(zoo)
    notes = [*panel.notes, *notes, *learnt_directions(zoo)]
    return Estimates(zoo, left_out + copies, notes, extremes=sample.extremes.height)
