"""What has changed since an earlier run, and what its weights have earned."""

import os
from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.combine.result import CombineResult
from factorzoo.commands.common.backtest import BacktestInput
from factorzoo.data.files.months import format_month, parse_month
from factorzoo.errors import InputError, require
from factorzoo.methods.combination.backtest import earned_by_series
from factorzoo.methods.combination.long_only import LongOnly
from factorzoo.methods.combination.rule import broken
from factorzoo.runs.loading import load
from factorzoo.stats.performance import MONTHLY

_SCHEMA = {
    **dict.fromkeys(("name", "action"), pl.String),
    **dict.fromkeys(("before", "now", "change"), pl.Float64),
    "note": pl.String,
}
_SINCE = {
    "name": pl.String,
    "weight": pl.Float64,
    "months": pl.Int64,
    **dict.fromkeys(("earned", "expected", "se"), pl.Float64),
    "broken": pl.Boolean,
}
_ROUNDING = 1e-9
WEIGHT_SETTINGS = ("cost", "target_volatility", "max_weight", "min_months", "start")


def earlier_run(previous: object) -> CombineResult | None:
    run = load(previous) if isinstance(previous, str | os.PathLike) else previous
    if run is None or isinstance(run, CombineResult):
        return run
    kind = f"a run of {run.command}" if hasattr(run, "command") else f"a {type(run).__name__}"
    raise InputError(f"--previous is {kind}. Give the folder that an earlier combine saved.")


def description(earlier: CombineResult) -> dict[str, Any]:
    """Its month and predicted volatility, whether it had positions, and its weights' settings."""
    settings = {name: earlier.settings[name] for name in WEIGHT_SETTINGS}
    return {
        "as_of": earlier.as_of,
        "volatility": earlier.volatility,
        "positions": earlier.book is not None,
        "held_in": earlier.book["held_in"] if earlier.book else None,
        **settings,
    }


def _holds_alike(earlier: CombineResult, given: BacktestInput) -> bool:
    """Whether a direction means the same in both runs. In a long-only book it names a portfolio."""
    return bool(earlier.book and earlier.book["long_only"]) == isinstance(given.universe, LongOnly)


def changed_weights(
    earlier: CombineResult | None, weights: pl.DataFrame, given: BacktestInput
) -> pl.DataFrame:
    """A row for each weight that differs, the largest change first.

    All are in today's direction, so a series that was held the other way had a negative weight.
    """
    if earlier is None:
        return pl.DataFrame(schema=_SCHEMA)
    as_of = format_month(given.series.last)
    require(
        earlier.as_of <= as_of,
        f"--previous has weights as of {earlier.as_of}, which is after this run's last month, "
        f"{as_of}. Give an earlier run, or check --end.",
    )
    before, now, change = pl.col("before"), pl.col("now"), pl.col("change")
    turned = (pl.col("was") != pl.col("direction")) & (now > 0) & _holds_alike(earlier, given)
    action = (
        pl.when(before == 0)
        .then(pl.lit("added"))
        .when(now == 0)
        .then(pl.lit("removed"))
        .when(before < 0)
        .then(pl.lit("reversed"))
        .when(change > 0)
        .then(pl.lit("raised"))
        .otherwise(pl.lit("cut"))
    )
    return (
        earlier.weights.select("name", before="weight", was="direction")
        .join(
            weights.select("name", "note", "direction", now="weight"), "name", "full", coalesce=True
        )
        .with_columns(before=pl.when(turned).then(-before).otherwise(before))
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


def earned_since(earlier: CombineResult | None, given: BacktestInput) -> pl.DataFrame:
    """A row for each series that the earlier run held, the largest shortfall first.

    It is empty unless the data have every month since, of the portfolios that were held. A series
    that is gone has no figures.
    """
    first = parse_month(earlier.as_of, "--previous") + 1 - given.series.first if earlier else -1
    months = len(given.series.values) - first
    if earlier is None or first < 0 or months < 1 or not _holds_alike(earlier, given):
        return pl.DataFrame(schema=_SINCE)
    held = earlier.weights.filter(pl.col("weight") > 0)
    turn = dict(held.select("name", "direction").rows())
    size = dict(held.select("name", "weight").rows())
    signs = np.array([turn.get(name, 0) for name in given.series.names]) * given.directions
    sizes = np.array([size.get(name, 0.0) for name in given.series.names])
    outcomes = {
        "name": given.series.names,
        "earned": earned_by_series(given.universe, signs * sizes, first),
        "broken": broken(given.universe.facing(signs).returns * signs),
    }
    risk = pl.col("weight") * pl.col("volatility")
    expected = (risk * pl.col("sharpe") / MONTHLY**0.5) * months
    return (
        held.join(pl.DataFrame(outcomes), "name", "left")
        .with_columns(months=months, se=risk * months**0.5)
        .with_columns(expected=pl.when(pl.col("earned").is_not_null()).then(expected))
        .sort(pl.col("earned") - pl.col("expected"), "name", nulls_last=True)
        .select(*_SINCE)
        .cast(pl.Schema(_SINCE))
    )
