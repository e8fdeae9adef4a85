"""Format 2 had one design, no positions and no capacity, and chose every signal's side."""

import polars as pl

from factorzoo.options.table import DEFAULTS
from factorzoo.runs.older.stored import StoredRun

_NEW_OPTIONS = (
    "signal", "cap_stocks", "country", "hold", "rebalance", "band", "lag", "neutral", "long_only",
    "volume", "capital", "impact", "borrow_fee", "horizons",
)  # fmt: skip
_SHARES = ("weight_without_return", "without_weight", "without_spread", "without_volume")


def convert(run: StoredRun) -> None:
    tables = run.tables
    run.settings = run.settings | {name: DEFAULTS[name] for name in _NEW_OPTIONS}
    run.values |= {"neutral_labels": (), "signed": False, "panel_files": {}}
    period = tables["returns"].to_series(0).clear()
    columns = {"id": pl.String, "signal": pl.String, "weight": pl.Float64}
    tables["positions"] = pl.DataFrame(schema={period.name: period.dtype, **columns})
    for table in "signals", "trading", "subsets", "designs":
        run.add_columns(table, impact=pl.Float64, borrow=pl.Float64, capacity=pl.Float64)
    run.add_columns("decay", critical_t=pl.Float64)
    run.add_columns("trading", band=pl.Boolean, lag=pl.Int64)
    shares = dict.fromkeys(_SHARES, pl.Float64)
    run.add_columns("signals", twin_of=pl.String, spacing=pl.Int64, **shares)
    tables["signals"] = tables["signals"].with_columns(
        direction=pl.when(pl.col("gross") < 0).then(-1).otherwise(1).cast(pl.Int64),
        direction_chosen=True,
        variants=1.0,
        moved_by_extremes=pl.col("outcome") != pl.col("ordinary_outcome"),
    )
