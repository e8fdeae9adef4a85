"""Runs of `base-rate` in formats 1 and 2."""

import polars as pl

from factorzoo.runs.older.stored import StoredRun


def convert(run: StoredRun) -> None:
    run.values["known"] = {}
    run.tables["returns"] = _returns(run)


def _returns(run: StoredRun) -> pl.DataFrame:
    directions = run.tables["variables"].select("name", pl.col("direction").fill_null(1))
    slopes = run.tables["slopes"].join(directions, on="name", maintain_order="left")
    gross = run.settings["scale"] * pl.col("direction") * pl.col("slope")
    return slopes.select(
        "month", "name", gross.alias("gross"), pl.lit(None, pl.Float64).alias("cost"), "in_zoo"
    )
