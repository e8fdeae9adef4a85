"""What has changed since an earlier run."""

import os
from typing import Any

import polars as pl

from factorzoo.commands.combine.result import CombineResult
from factorzoo.errors import InputError, require
from factorzoo.runs.loading import load

_SCHEMA = {
    **dict.fromkeys(("name", "action"), pl.String),
    **dict.fromkeys(("before", "now", "change"), pl.Float64),
    "note": pl.String,
}
_ROUNDING = 1e-9
_WEIGHT_SETTINGS = ("cost", "target_volatility", "max_weight", "start")


def earlier_run(previous: object) -> CombineResult | None:
    run = load(previous) if isinstance(previous, str | os.PathLike) else previous
    if run is None or isinstance(run, CombineResult):
        return run
    kind = f"a run of {run.command}" if hasattr(run, "command") else f"a {type(run).__name__}"
    raise InputError(f"--previous is {kind}. Give the folder that an earlier combine saved.")


def description(earlier: CombineResult) -> dict[str, Any]:
    """Its month, and the settings that its weights depend on."""
    return {"as_of": earlier.as_of, **{name: earlier.settings[name] for name in _WEIGHT_SETTINGS}}


def table(earlier: CombineResult | None, weights: pl.DataFrame, as_of: str) -> pl.DataFrame:
    """A row for each weight that differs, the largest change first."""
    if earlier is None:
        return pl.DataFrame(schema=_SCHEMA)
    require(
        earlier.as_of <= as_of,
        f"--previous has weights as of {earlier.as_of}, which is after this run's last month, "
        f"{as_of}. Give an earlier run, or check --end.",
    )
    before, now, change = pl.col("before"), pl.col("now"), pl.col("change")
    action = (
        pl.when(before == 0)
        .then(pl.lit("added"))
        .when(now == 0)
        .then(pl.lit("removed"))
        .when(change > 0)
        .then(pl.lit("raised"))
        .otherwise(pl.lit("cut"))
    )
    return (
        earlier.weights.select("name", before="weight")
        .join(weights.select("name", "note", now="weight"), "name", "full", coalesce=True)
        .with_columns(
            pl.col("before", "now").fill_null(0.0),
            note=pl.when(now.is_null()).then(pl.lit("no longer in the zoo")).otherwise("note"),
        )
        .with_columns(change=now - before)
        .filter(change.abs() > _ROUNDING)
        .with_columns(action=action)
        .sort(-change.abs(), "name")
        .select(*_SCHEMA)
    )
