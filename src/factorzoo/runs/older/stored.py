"""A saved run as it comes off the disk, before it becomes a result."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from factorzoo.report.page import Headline


@dataclass
class StoredRun:
    """A converter changes this in place, until it has the fields of today's result.

    Format 3 stores the `headline`. For an earlier run it is None, and is then written afresh from
    the fields, unless the converter sets it because today's words would not be true of that run.
    A headline that is written afresh ends with the converter's `caveats`.
    """

    version: int
    command: str
    settings: dict[str, Any]
    inputs: list[dict[str, Any]]
    window: tuple[str, str] | None
    values: dict[str, Any]
    tables: dict[str, pl.DataFrame]
    headline: Headline | None
    caveats: tuple[str, ...] = ()

    def add_columns(self, table: str, **types: Any) -> None:
        """Give a table those of these columns that it lacks, empty."""
        frame = self.tables[table]
        lacking = {name: kind for name, kind in types.items() if name not in frame.columns}
        empty = [pl.Series(name, [None] * frame.height, kind) for name, kind in lacking.items()]
        self.tables[table] = frame.hstack(empty)
