"""Format 1 has no story of the demo's steps."""

import polars as pl

from factorzoo.runs.older.stored import StoredRun


def convert(run: StoredRun) -> None:
    run.tables.setdefault("story", pl.DataFrame())
    run.add_columns("story", command=pl.String, found=pl.String, truth=pl.String)
