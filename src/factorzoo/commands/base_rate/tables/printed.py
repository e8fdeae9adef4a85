"""The paper's Tables 9 and C1 to C3, in which a month's trading costs the threshold."""

from collections.abc import Mapping

import polars as pl

from factorzoo.commands.base_rate.inputs.estimates import Estimates
from factorzoo.commands.base_rate.settings import BaseRateOptions
from factorzoo.commands.base_rate.tables.shapes import from_rows
from factorzoo.commands.base_rate.tables.strategies import MOMENTS
from factorzoo.methods.baserate.variants import AS_RUN, Earned
from factorzoo.stats.alphas import MIN_MONTHS

_STRATEGIES = ("benchmark", "adjusted", "discarded")


def net_of_threshold(
    earned_at: Mapping[float, Earned],
    variants: Mapping[str, Earned],
    estimates: Estimates,
    options: BaseRateOptions,
) -> pl.DataFrame:
    """A row for each column of those tables. One that the data cannot give says why."""
    rows = [
        {"table": "9", "threshold": threshold, "column": name}
        | earned[name].paying(threshold).summary(options.nw_lags)
        for threshold, earned in earned_at.items()
        for name in _STRATEGIES
        if name in earned
    ]
    own = _as_run(estimates, options)
    for table, labels in _appendix(options).items() if variants else ():
        for label in labels if own.intersection(labels) else [*labels, AS_RUN]:
            row = {"table": table, "threshold": options.threshold, "column": label}
            if earned := variants.get(AS_RUN if label in own else label):
                row |= earned["adjusted"].paying(options.threshold).summary(options.nw_lags)
            else:
                row["missing"] = _why_missing(label, estimates, options)
            rows.append(row)
    keys = {"table": pl.String, "threshold": pl.Float64, "column": pl.String}
    return from_rows(rows, **keys, **MOMENTS, missing=pl.String)


def _appendix(options: BaseRateOptions) -> dict[str, list[str]]:
    """The columns of each table, by their names in the table `robustness`."""
    closed_form = "moment" if options.estimator == "cv" else options.estimator
    return {
        "C1": ["30/30 portfolios", "price at least 1", "price at least 5"],
        "C2": ["AR(1)", "AR(3)", "AR(5)"],
        "C3": [f"estimator {closed_form}", "estimator cv"],
    }


def _as_run(estimates: Estimates, options: BaseRateOptions) -> set[str]:
    """The names of the variants that the main run already is."""
    names = {f"AR({options.order})", f"estimator {options.estimator}"}
    names.add(f"{options.portfolio} portfolios")
    if estimates.settings.get("unadjusted_price"):
        names.add(f"price at least {estimates.settings.get('min_price', options.min_price):g}")
    return names


def _why_missing(label: str, estimates: Estimates, options: BaseRateOptions) -> str:
    if label.startswith("AR"):
        return f"The window of {options.window} months is too short for it."
    if estimates.settings["input"] != "panel":
        return "It needs a stock panel."
    if label.startswith("price") and not estimates.settings["unadjusted_price"]:
        return "The panel has no prices as they were quoted; --unadjusted-price names that column."
    if not options.robustness:
        return "It needs a second reading of the panel (--robustness)."
    return estimates.impossible.get(label, f"It leaves fewer than {MIN_MONTHS} months.")
