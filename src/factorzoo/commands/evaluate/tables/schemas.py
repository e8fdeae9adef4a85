"""The columns of the evaluation's tables, which stay the same when a table has no rows."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from factorzoo.commands.evaluate.tables.plan import Row

_COLUMNS = {
    "predictive": "measure with_benchmark group factors combinations sampled mean sd median low "
    "high share_positive start end overlaps_scan",
    "sharpe": "panel with_benchmark group added combinations sampled full_sample second_half "
    "second_half_net start end overlaps_scan",
    "pricing": "test_assets window group assets months factors combinations sampled rms_alpha "
    "rmse mean_abs_alpha grs share_rejected total_r2 start end overlaps_scan",
    "spanning_check": "name group priced added by alpha t p_spanned share_of_sets sampled "
    "start end overlaps_scan",
    "recursive_sharpe": "added combinations mean max share_below_benchmark removed_mean best "
    "sampled start end overlaps_scan",
    "recursive_histogram": "added low high count",
    "risk_prices": "name group mean sd median low high p_positive excludes_zero "
    "start end overlaps_scan",
}
_NOT_FLOATS = {
    pl.String: "measure group panel test_assets window name by best start end",
    pl.Boolean: "with_benchmark sampled priced excludes_zero overlaps_scan",
    pl.Int64: "factors combinations added assets months count",
}
_TYPES = {name: kind for kind, names in _NOT_FLOATS.items() for name in names.split()}


def table(name: str, rows: Iterable[Row]) -> pl.DataFrame:
    """A table from its rows. What a row lacks is null."""
    schema = {column: _TYPES.get(column, pl.Float64) for column in _COLUMNS[name].split()}
    cells = [[np.asarray(row.get(column)).item() for column in schema] for row in rows]
    return pl.DataFrame(cells, schema, orient="row")
