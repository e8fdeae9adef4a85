"""Saved runs of `build-panel`."""

import polars as pl

from factorzoo.runs.older.stored import StoredRun


def convert(run: StoredRun) -> None:
    """Format 1 had no bid-ask spreads."""
    columns = pl.Schema({"source": pl.String, "stock_months": pl.Int64, "median": pl.Float64})
    run.tables.setdefault("spreads", pl.DataFrame(schema=columns))
