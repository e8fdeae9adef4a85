"""The three shapes of table: a row per month, a row per month and variable, and a few rows."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from factorzoo.data.files.months import format_months
from factorzoo.methods.baserate.zoo import ZooSlopes
from factorzoo.numerics.arrays import Bools


def by_month(zoo: ZooSlopes, rows: Bools, **columns: NDArray[Any]) -> pl.DataFrame:
    """A table of the chosen months."""
    at = np.flatnonzero(rows)
    series = (pl.Series(name, values[at], nan_to_null=True) for name, values in columns.items())
    return pl.DataFrame([format_months(zoo.first + at), *series])


def from_first(exists: Bools) -> Bools:
    """The months from the first in which something exists. Later gaps stay in."""
    return exists.cumsum() > 0


def by_cell(zoo: ZooSlopes, cells: Bools, **columns: NDArray[Any]) -> pl.DataFrame:
    """A long table of the chosen months and variables."""
    places = pl.Series(cells.ravel()).arg_true()
    months = format_months(zoo.first + np.arange(len(cells)))
    names = pl.Series("name", zoo.names, pl.String)
    keys = months.gather(places // len(names)), names.gather(places % len(names))
    return pl.DataFrame([*keys, *(at_cells(name, x, cells) for name, x in columns.items())])


def at_cells(name: str, values: NDArray[Any], cells: Bools) -> pl.Series:
    """One column of such a table. Either array may have a last row for the month after the data."""
    return pl.Series(name, values[: len(cells)][cells[: len(values)]], nan_to_null=True)


def from_rows(rows: Iterable[Mapping[str, Any]], **schema: Any) -> pl.DataFrame:
    """A small table with fixed columns, even when it has no rows. NaN becomes null."""
    return pl.DataFrame(list(rows), schema).fill_nan(None)


def numbers(*names: str) -> dict[str, Any]:
    """The schema of columns of numbers."""
    return dict.fromkeys(names, pl.Float64)


def or_none(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
