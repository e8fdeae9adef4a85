"""Runs of `select` from before format 3."""

import polars as pl

from factorzoo.runs.older.backtests import add_backtest_fields
from factorzoo.runs.older.stored import StoredRun


def convert(run: StoredRun) -> None:
    assert run.window
    add_backtest_fields(run)
    run.add_columns("series", direction=pl.Int64, cost=pl.Float64)
    run.tables["returns"] = run.tables["returns"].with_columns(net="gross")
    factors = run.tables["model"].columns[1:]
    picks = zip(factors[len(run.settings["factors"]) :], run.tables["path"]["name"], strict=True)
    known: dict[str, dict[str, object]] = {name: {"ours": True} for name in factors}
    for column, name in picks:
        known[column] |= {
            "suspect": name in run.values["suspects"],
            "tried": run.tables["series"]["alpha_before"].count(),
            "chosen_until": run.window[1],
        }
    run.values |= {"model_known": known, "assumption": ()}
