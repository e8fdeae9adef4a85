"""The tables of `select`, but for the comparison of models."""

from itertools import compress

import numpy as np
import polars as pl

from factorzoo.commands.common.backtest import BacktestInput
from factorzoo.commands.common.record import series_left_out
from factorzoo.commands.select.inputs import Resampling
from factorzoo.data.files.months import format_month
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed
from factorzoo.methods.selection import stepwise
from factorzoo.methods.selection.hindsight import Hindsight
from factorzoo.methods.selection.reselection import COVERAGE, YearlyModels, pick_shares
from factorzoo.numerics.arrays import Floats
from factorzoo.runs.result import LeftOut

_STEP = {
    **dict.fromkeys(("squared_sharpe", "grs", "p_grs"), pl.Float64),
    "alphas_left": pl.Int64,
    "mean_abs_alpha": pl.Float64,
}
_STATUSES = ["picked", "left", "explained", "no alpha", "untested"]
_EXPLAINED, _UNTESTED = _STATUSES.index("explained"), _STATUSES.index("untested")


def path(fit: Hindsight, series: pl.DataFrame) -> pl.DataFrame:
    picks, steps = fit.path.picks, np.arange(len(fit.path.picks))
    picked = series.filter(status="picked")
    fits = [tuple(fit.step(int(done) + 1)) for done in steps]
    return pl.DataFrame(
        [
            *picked.select("step", "name", "theme"),
            *pl.DataFrame(fits, _STEP, orient="row").fill_nan(None),
            pl.Series("alpha", fit.path.alpha[steps, picks]),
            pl.Series("t", fit.path.t[steps, picks]),
            *picked.select("share_picked", "share_close", "years_picked"),
        ]
    )


def series(
    given: BacktestInput, fit: Hindsight, resampling: Resampling, yearly: YearlyModels
) -> pl.DataFrame:
    zoo, path, count = given.series, fit.path, len(fit.path.picks)

    def spread(values: Floats) -> Floats:
        """The candidates' values in their places among all series, with NaN for the rest."""
        full = np.full(len(zoo.names), np.nan)
        full[fit.candidates] = values
        return full

    order = np.full(fit.returns.shape[1], np.nan)
    order[path.picks] = np.arange(1, count + 1)
    tests = [order > 0, path.significant[-1], path.significant[0], path.t[0] != 0]
    status = np.select(tests, range(len(tests)), _UNTESTED)
    stand_in = itself = close = np.full(len(order), np.nan)
    if count:
        stand_in = np.where(
            status == _EXPLAINED, stepwise.stand_ins(fit.returns, fit.benchmark, path), np.nan
        )
        long_only = given.universe.long_only[fit.candidates]
        itself, close = pick_shares(fit.returns, fit.benchmark, count, *resampling, long_only)
    ever = np.concatenate([np.zeros(0, np.int64), *yearly.picks])
    columns = {
        "name": zoo.names,
        **given.described(),
        "status": np.nan_to_num(spread(status), nan=_UNTESTED).astype(np.int64),
        "step": spread(order),
        "stand_in": spread(stand_in),
        "alpha_before": spread(path.alpha[0]),
        "t_before": spread(np.where(path.t[0] == 0, np.nan, path.t[0])),
        "alpha_after": spread(np.where(order > 0, np.nan, path.alpha[-1])),
        "t_after": spread(np.where(path.t[-1] == 0, np.nan, path.t[-1])),
        "share_picked": spread(itself),
        "share_close": spread(close),
        "years_picked": np.bincount(ever, minlength=len(zoo.names)),
        "gaps": np.isnan(zoo.values[fit.first :]).sum(axis=0),
        "direction": given.directions.astype(np.int64),
        "cost": given.costs.mean,
        "note": pl.Series(_notes(given, fit), dtype=pl.String),
    }
    picks = {place: zoo.names[column] for place, column in enumerate(fit.columns)}
    return (
        pl.DataFrame(columns, nan_to_null=True)
        .sort("status", "step", -pl.col("t_before").abs(), "name", nulls_last=True)
        .cast({"step": pl.Int64, "stand_in": pl.Int64})
        .with_columns(
            pl.col("status").replace_strict(dict(enumerate(_STATUSES))),
            pl.col("stand_in").replace_strict(picks, default=None, return_dtype=pl.String),
        )
    )


def _notes(given: BacktestInput, fit: Hindsight) -> list[str | None]:
    idle = fit.candidates.copy()
    idle[fit.candidates] = fit.path.t[0] == 0
    return given.notes(
        {
            f"no return in {format_month(given.series.last)}": np.isnan(given.series.values[-1]),
            f"returns in under {COVERAGE:.0%} of the months": ~fit.candidates,
            "constant, or a combination of the benchmark's factors": idle,
        }
    )


def stand_ins(series: pl.DataFrame) -> pl.DataFrame:
    """A row per pick and theme, with the series whose alphas that pick explains."""
    picks = series.filter(status="picked").select("step", stand_in="name")
    return (
        picks.join(series.drop("step"), on="stand_in", maintain_order="left_right")
        .group_by("step", pl.col("stand_in").alias("pick"), "theme", maintain_order=True)
        .agg(count=pl.len().cast(pl.Int64), names=pl.col("name").str.join(", "))
        .sort("step", -pl.col("count"), maintain_order=True)
    )


def yearly(zoo: Returns, models: YearlyModels) -> pl.DataFrame:
    rows = [
        (
            format_month(zoo.first + row),
            format_month(zoo.first + first),
            int(candidates),
            len(picks),
            ", ".join(zoo.names[column] for column in picks) or None,
        )
        for row, first, candidates, picks in zip(
            models.schedule.refits, models.firsts, models.candidates, models.picks, strict=True
        )
    ]
    schema = {
        **dict.fromkeys(("as_of", "start"), pl.String),
        **dict.fromkeys(("candidates", "picks"), pl.Int64),
        "names": pl.String,
    }
    return pl.DataFrame(rows, schema, orient="row")


def omissions(given: BacktestInput, series: pl.DataFrame, models: YearlyModels) -> list[LeftOut]:
    undated = list(compress(given.series.names, np.isnan(given.published)))
    missing = int(models.records["selected"].missing.sum())
    gappy = series.filter(pl.col("note").is_null(), pl.col("gaps") > 0)
    return [
        *series_left_out(series["name"], series["note"]),
        ("series", len(undated), f"no publication date, so in no yearly model: {listed(undated)}"),
        ("returns", int(gappy["gaps"].sum()), f"missing, so 0 in sample: {listed(gappy['name'])}"),
        ("returns", missing, "missing while held, so 0 in the record"),
    ]
