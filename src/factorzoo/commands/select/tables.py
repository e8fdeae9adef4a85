"""The tables of `select`, but for the comparison of models."""

from collections.abc import Mapping
from itertools import compress

import numpy as np
import polars as pl

from factorzoo.commands.common.record import (
    Calendar,
    LeftOut,
    first_reasons,
    publication_months,
    series_left_out,
)
from factorzoo.commands.select.hindsight import Hindsight, Resampling
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.months import format_month, format_months
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed
from factorzoo.methods.selection import stepwise as selection
from factorzoo.methods.selection.reselection import COVERAGE, YearlyModels, pick_shares
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.stats.grs import Span, grs_test

_STEP = {
    **dict.fromkeys(("squared_sharpe", "grs", "p_grs"), pl.Float64),
    "alphas_left": pl.Int64,
    "mean_abs_alpha": pl.Float64,
}
_STATUSES = ["picked", "left", "explained", "no alpha", "untested"]
_EXPLAINED, _UNTESTED = _STATUSES.index("explained"), _STATUSES.index("untested")


def step(fit: Hindsight, picks: int) -> dict[str, float]:
    """How the model with so many picks prices the other candidates."""
    path = fit.path
    squared_sharpe = float(path.squared_sharpe[picks])
    model = Span(squared_sharpe, fit.benchmark.shape[1] + picks)
    others = np.abs(np.delete(path.alpha[picks], path.picks[:picks]))
    figures = (
        squared_sharpe,
        *grs_test(model, fit.everything, len(fit.returns)),
        int(path.significant[picks].sum()),
        float(others.mean()) if others.size else np.nan,
    )
    return dict(zip(_STEP, figures, strict=True))


def path(fit: Hindsight, series: pl.DataFrame) -> pl.DataFrame:
    picks, steps = fit.path.picks, np.arange(len(fit.path.picks))
    picked = series.filter(status="picked")
    return pl.DataFrame(
        [
            *picked.select("step", "name", "theme"),
            *pl.DataFrame([step(fit, int(done) + 1) for done in steps], _STEP).fill_nan(None),
            pl.Series("alpha", fit.path.alpha[steps, picks]),
            pl.Series("t", fit.path.t[steps, picks]),
            *picked.select("share_picked", "share_close", "years_picked"),
        ]
    )


def series(
    fit: Hindsight, catalog: Catalog, resampling: Resampling, yearly: YearlyModels
) -> pl.DataFrame:
    zoo, path, count = fit.zoo, fit.path, len(fit.path.picks)

    def spread(values: Floats) -> Floats:
        """From the candidates to all series."""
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
            status == _EXPLAINED, selection.stand_ins(fit.returns, fit.benchmark, path), np.nan
        )
        itself, close = pick_shares(fit.returns, fit.benchmark, count, *resampling)
    ever = np.concatenate([np.zeros(0, np.int64), *yearly.picks])
    columns = {
        "name": zoo.names,
        "theme": catalog.of(zoo.names)["theme"],
        "published": publication_months(catalog, zoo),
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
        "note": pl.Series(_notes(fit), dtype=pl.String),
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


def _notes(fit: Hindsight) -> list[str | None]:
    idle = fit.candidates.copy()
    idle[fit.candidates] = fit.path.t[0] == 0
    return first_reasons(
        {
            f"no return in {format_month(fit.zoo.last)}": np.isnan(fit.zoo.values[-1]),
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
            models.rows, models.firsts, models.candidates, models.picks, strict=True
        )
    ]
    schema = {
        **dict.fromkeys(("as_of", "start"), pl.String),
        **dict.fromkeys(("candidates", "picks"), pl.Int64),
        "names": pl.String,
    }
    return pl.DataFrame(rows, schema, orient="row")


def returns(months: Ints, earned: Mapping[str, Floats]) -> pl.DataFrame:
    return pl.concat(
        pl.DataFrame({"month": format_months(months), "gross": values}).select(
            "month", strategy=pl.lit(strategy), gross="gross"
        )
        for strategy, values in earned.items()
    )


def omissions(
    series: pl.DataFrame, fit: Hindsight, calendar: Calendar, models: YearlyModels
) -> list[LeftOut]:
    undated = list(compress(fit.zoo.names, np.isnan(calendar.known_from)))
    gappy = series.filter(pl.col("note").is_null(), pl.col("gaps") > 0)
    return [
        *series_left_out(series["name"], series["note"]),
        ("series", len(undated), f"no publication date, so in no yearly model: {listed(undated)}"),
        ("returns", int(gappy["gaps"].sum()), f"missing, so 0 in sample: {listed(gappy['name'])}"),
        ("returns", models.missing, "missing while held, so 0 out of sample"),
    ]
