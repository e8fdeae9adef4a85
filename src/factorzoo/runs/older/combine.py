"""Runs of `combine` from before format 3."""

import polars as pl

from factorzoo.runs.older.backtests import add_backtest_fields
from factorzoo.runs.older.stored import StoredRun

_MIN_MONTHS = 60


def convert(run: StoredRun) -> None:
    add_backtest_fields(run)
    run.settings["min_months"] = _MIN_MONTHS
    run.values["assumption"] = ()
    if run.values["previous"]:
        run.values["previous"] = {**run.values["previous"], "min_months": _MIN_MONTHS}
    for name in ("weights", "history"):
        run.tables[name] = run.tables[name].with_columns(direction=pl.lit(1, pl.Int64))
    figures = dict.fromkeys(("earned", "expected", "se"), pl.Float64)
    since = {"name": pl.String, "weight": pl.Float64, "months": pl.Int64, **figures}
    run.tables["since"] = pl.DataFrame(schema={**since, "broken": pl.Boolean})

    costs = run.tables["weights"]["cost"]
    if costs.count():
        # Unless they were the option's, the run does not say where its costs came from.
        kinds = ("assumed", "measured") if run.settings["cost"] is None else ("assumed",)
        unknown = (None,) if costs.has_nulls() else ()
        run.values |= {"cost_kinds": (*kinds, *unknown), "mean_cost": costs.mean()}
