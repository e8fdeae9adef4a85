"""Tables as CSV and values as JSON, in a form that reads back exactly."""

import dataclasses
import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from factorzoo.data.files.headers import GUARDED_TEXT

# A spreadsheet would run such a cell as a formula; a leading apostrophe keeps it text.
_FORMULA = r"^('*[=+\-@\t\r])"

_TYPES: dict[str, Any] = {
    "text": pl.String,
    "integer": pl.Int64,
    "number": pl.Float64,
    "flag": pl.Boolean,
}


def column_types(table: pl.DataFrame) -> dict[str, str]:
    def kind(dtype: pl.DataType) -> str:
        if dtype.is_numeric():
            return "integer" if dtype.is_integer() else "number"
        return "flag" if dtype == pl.Boolean else "text"

    return {name: kind(dtype) for name, dtype in table.schema.items()}


def _retext(table: pl.DataFrame, pattern: str, replacement: str) -> list[pl.Series]:
    def matches(column: pl.Series) -> bool:
        return column.dtype == pl.String and column.str.contains(pattern).any()

    # Replacing copies a column, which is costly in a long table and seldom needed.
    return [x.str.replace(pattern, replacement) if matches(x) else x for x in table.get_columns()]


def write_table(table: pl.DataFrame, path: Path) -> None:
    if path.suffix == ".parquet":
        table.write_parquet(path)
        return
    guarded = pl.DataFrame(_retext(table, _FORMULA, "'${1}"))
    guarded.columns = [re.sub(_FORMULA, r"'\1", name) for name in table.columns]
    guarded.write_csv(path)


def read_table(text: bytes, types: Mapping[str, str]) -> pl.DataFrame:
    schema = {name: _TYPES[kind] for name, kind in types.items()}
    if not schema:
        return pl.DataFrame()
    table = pl.read_csv(text, has_header=False, skip_rows=1, schema=schema, raise_if_empty=False)
    return pl.DataFrame(_retext(table, GUARDED_TEXT, "${1}"))


def to_json(value: Any) -> Any:
    """Plain JSON values. JSON has no NaN or infinity, so those become {"$float": "nan"}."""
    if value is None or type(value) in (str, int, bool):  # The commonest, so they come first.
        return value
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": str(value)}
    if isinstance(value, str | int | float):
        return value
    return Path(value).name if isinstance(value, os.PathLike) else str(value)


def from_json(value: Any) -> Any:
    """The inverse of `to_json`, with tuples for lists, since results are frozen."""
    if isinstance(value, dict):
        if set(value) == {"$float"}:
            return float(value["$float"])
        return {key: from_json(item) for key, item in value.items()}
    return tuple(map(from_json, value)) if isinstance(value, list) else value
