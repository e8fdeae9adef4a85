"""How often the latest scan removes each anomaly when its months or its settings are varied."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from factorzoo.commands.walk_forward.inputs import History
from factorzoo.commands.walk_forward.tables import status_frame
from factorzoo.errors import require
from factorzoo.methods.evaluation.holding import Year
from factorzoo.methods.scan.rescans import Job, Rescan, SettingsGrid, bootstrap_jobs

Grid = str | Sequence[float]
RunScans = Callable[[str, Sequence[Job]], list[Rescan]]

_SHARES = {"bootstrap_share": pl.Float64, "grid_share": pl.Float64}
_ANOMALIES = dict.fromkeys(("name", "theme", "status"), pl.String) | _SHARES
_SCANS = {
    "kind": pl.String,
    "q": pl.Float64,
    "train_share": pl.Float64,
    "remaining": pl.Int64,
    "stages": pl.Int64,
    "refusal": pl.String,
}


@dataclass(frozen=True)
class StabilitySettings:
    seed: int
    bootstraps: int = 100
    block_months: int = 12
    q_grid: tuple[float, ...] = (0.1, 0.15, 0.2, 0.25, 0.3)
    train_share_grid: tuple[float, ...] = (0.15, 0.2, 0.25, 0.3, 0.35)


def no_stability() -> tuple[pl.DataFrame, pl.DataFrame]:
    return pl.DataFrame(schema=_ANOMALIES), pl.DataFrame(schema=_SCANS)


def stability_tables(
    history: History, latest: Year, variations: StabilitySettings, run: RunScans
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A row per anomaly of the latest scan, and a row per varied scan."""
    job = latest.job
    require(
        variations.block_months < job.sample.training,
        f"--block-months must be shorter than the {job.sample.training} training months, "
        f"not {variations.block_months}.",
    )
    grid = SettingsGrid(variations.q_grid, variations.train_share_grid).around(job.settings)
    kinds = {
        "bootstrap": bootstrap_jobs(
            job, variations.bootstraps, variations.block_months, variations.seed
        ),
        "grid": [replace(job, settings=settings) for settings in grid],
    }
    anomalies, rows = status_frame(history, latest)[job.columns], []
    for kind, jobs in kinds.items():
        outcomes = run(f"Stability: {len(jobs)} {kind} scans", jobs)
        removed = [outcome.removed_in > 0 for outcome in outcomes if not outcome.refusal]
        share = pl.Series(np.mean(removed, axis=0)) if removed else pl.lit(None, pl.Float64)
        anomalies = anomalies.with_columns(share.alias(f"{kind}_share"))
        for varied, outcome in zip((each.settings for each in jobs), outcomes, strict=True):
            left = None if outcome.refusal else int((outcome.removed_in == 0).sum())
            rows.append((kind, varied.q, varied.train_share, left, outcome.stages, outcome.refusal))
    ordered = anomalies.select(list(_ANOMALIES)).sort(*_SHARES, "name")
    return ordered, pl.DataFrame(rows, _SCANS, orient="row")
