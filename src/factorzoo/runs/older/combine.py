"""Runs of `combine` from before format 3, and the first long-only books of that format."""

import polars as pl

from factorzoo.runs.older.backtests import add_backtest_fields
from factorzoo.runs.older.stored import StoredRun

_MIN_MONTHS = 60
# The tables that are new, each with its columns of text and then those of numbers.
_NEW_TABLES = {
    "since": ("name", "weight months earned expected se broken"),
    "positions": ("id", "weight"),
    "trades": ("id", "change before now drifted after_drift"),
    "exposures": ("kind group", "long short net"),
}


def convert(run: StoredRun) -> None:
    add_backtest_fields(run)
    run.settings |= {"min_months": _MIN_MONTHS, "costs_assumed": None}
    run.values |= {"assumption": (), "book": None, "without_panel": (), "drops_broken": False}
    if run.values["previous"]:
        run.values["previous"] = {**run.values["previous"], "min_months": _MIN_MONTHS}
    for name in ("weights", "history"):
        run.tables[name] = run.tables[name].with_columns(direction=pl.lit(1, pl.Int64))
    for name, (text, numbers) in _NEW_TABLES.items():
        schema = dict.fromkeys(text.split(), str) | dict.fromkeys(numbers.split(), float)
        run.tables[name] = pl.DataFrame(schema=schema)
    run.tables["since"] = run.tables["since"].cast({"months": pl.Int64, "broken": pl.Boolean})

    costs = run.tables["weights"]["cost"]
    if costs.count():
        # Unless they were the option's, the run does not say where its costs came from.
        kinds = ("assumed", "measured") if run.settings["cost"] is None else ("assumed",)
        unknown = (None,) if costs.has_nulls() else ()
        run.values |= {"cost_kinds": (*kinds, *unknown), "mean_cost": costs.mean()}


def sign_low_ends(run: StoredRun) -> None:
    """A book that lists its low portfolios by name gave them direction 1, where today's has −1."""
    if names := (run.values["book"] or {}).get("low_ends"):
        direction = pl.when(pl.col("name").is_in(names)).then(-1).otherwise("direction")
        for table in ("weights", "history"):
            run.tables[table] = run.tables[table].with_columns(direction=direction)
