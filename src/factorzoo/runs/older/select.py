"""Runs of `select` from before format 3."""

from typing import Any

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
    pairs = run.tables["differences"]
    better = [_better(pair, run.tables["pricing"]) for pair in pairs.to_dicts()]
    run.tables["differences"] = pairs.with_columns(better=pl.Series(better, dtype=pl.String))


def _better(pair: dict[str, Any], pricing: pl.DataFrame) -> str | None:
    """As those runs judged: by GRS where one model has all the other's factors, or the interval."""
    if pair["difference"] is None:
        return None
    ahead, behind = pair["model"], pair["other"]
    if pair["difference"] < 0:
        ahead, behind = behind, ahead
    if pricing.filter(model=behind, priced_by=ahead)["factors"].item():
        return ahead if pair["low"] > 0 or pair["high"] < 0 else None
    rejected = pricing.filter(pl.col("p") < 0.05, model=ahead, priced_by=behind)
    return ahead if rejected.height else None
