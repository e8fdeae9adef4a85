"""Runs of `robustness` in format 2, which knew no costs."""

import polars as pl

from factorzoo.runs.older.stored import StoredRun


def convert(run: StoredRun) -> None:
    grid = run.tables["grid"] = run.tables["grid"].with_columns(net_t=pl.col("t").abs())
    weakest = grid.group_by("name").agg(weakest_net_t=pl.min("net_t"))
    run.tables["anomalies"] = run.tables["anomalies"].join(weakest, "name", maintain_order="left")
    run.values |= {"known": {}, "benchmark_known": {}, "suspects": []}
