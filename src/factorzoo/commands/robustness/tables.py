"""The grid's scans as tables. Alphas are in % a month."""

from collections.abc import Sequence

import polars as pl

from factorzoo.commands.robustness.inputs import GridCell
from factorzoo.commands.robustness.result import REMAINS
from factorzoo.data.files.months import format_month
from factorzoo.methods.scan.rescans import Rescan
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T
from factorzoo.methods.verdicts.spanned import statuses

KEYS = ("model", "subperiod", "q", "train_share")


def _keys(cell: GridCell) -> dict[str, object]:
    settings = cell.job.settings
    values = cell.model, cell.subperiod.label, settings.q, settings.train_share
    return dict(zip(KEYS, values, strict=True))


def grid_table(
    names: Sequence[str], cells: Sequence[GridCell], outcomes: Sequence[Rescan]
) -> pl.DataFrame:
    every = pl.DataFrame({"name": names})
    parts = []
    for cell, outcome in zip(cells, outcomes, strict=True):
        tested = every[cell.job.columns].with_columns(
            status=pl.Series(statuses(outcome.removed_in, cell.negligible)),
            stage=pl.Series(outcome.removed_in).replace(0, None),
            alpha=pl.Series(cell.alphas.fits.alpha, nan_to_null=True),
            t=pl.Series(cell.alphas.fits.t, nan_to_null=True),
            net_t=pl.Series(cell.net_t, nan_to_null=True),
        )
        keyed = every.with_columns(**{key: pl.lit(value) for key, value in _keys(cell).items()})
        parts.append(keyed.join(tested, "name", "left", maintain_order="left"))
    return pl.concat(parts, rechunk=True).with_columns(pl.col("status").fill_null("untested"))


def scans_table(
    grid: pl.DataFrame, cells: Sequence[GridCell], outcomes: Sequence[Rescan]
) -> pl.DataFrame:
    scans = pl.DataFrame(
        {
            **_keys(cell),
            "start": format_month(cell.subperiod.first),
            "end": format_month(cell.subperiod.last),
            "stages": outcome.stages,
        }
        for cell, outcome in zip(cells, outcomes, strict=True)
    )
    counts = grid.group_by(KEYS).agg(
        (pl.col("status") == status).sum().cast(pl.Int64).alias(status)
        for status in ("remaining", "removed", "spanned", "untested")
    )
    return scans.join(counts, KEYS, maintain_order="left")


def anomalies_table(grid: pl.DataFrame, themes: pl.DataFrame) -> pl.DataFrame:
    """A row per anomaly, the most robust first."""
    t, side = pl.col("t"), pl.col("t").mean().sign()
    weakest = t.get((t * side).arg_min())
    strong = (weakest * side > SIGNIFICANT_T) & (pl.min("net_t") > SIGNIFICANT_T)
    rows = grid.group_by("name").agg(
        holds=REMAINS.all() & strong.fill_null(False),
        always_remains=REMAINS.all(),
        remaining=REMAINS.sum().cast(pl.Int64),
        tested=(pl.col("status") != "untested").sum().cast(pl.Int64),
        lowest_alpha=pl.min("alpha"),
        highest_alpha=pl.max("alpha"),
        weakest_t=weakest,
        weakest_net_t=pl.min("net_t"),
        strength=weakest * side,
    )
    rows = themes.join(rows, "name").sort(
        ["holds", "remaining", "strength", "name"],
        descending=[True, True, True, False],
        nulls_last=True,
    )
    return rows.drop("strength")
