"""Many whole scans of one zoo: at each year's end, on resampled months, or with other settings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, product
from typing import Any

import numpy as np

from factorzoo.errors import InputError
from factorzoo.methods.scan.effort import LARGE_STAGE, work_ahead
from factorzoo.methods.scan.evidence import Sample
from factorzoo.methods.scan.stages import (
    ScanInput,
    ScanSettings,
    StageOutcome,
    removal_stages,
    run_stages,
)
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.workers import StagedProgress, Workers
from factorzoo.stats.bootstrap import circular_blocks


@dataclass(frozen=True)
class SettingsGrid:
    """The values of q and of the training share at which a scan is repeated."""

    q_grid: tuple[float, ...]
    train_share_grid: tuple[float, ...]

    def around(self, settings: ScanSettings) -> list[ScanSettings]:
        """These settings at each point of the grid, by q and then by training share."""
        pairs = product(self.q_grid, self.train_share_grid)
        return [replace(settings, q=q, train_share=share) for q, share in pairs]


@dataclass(frozen=True)
class Job:
    """One scan: its rows, its columns of the zoo, its settings and, unless all, its factors."""

    rows: Ints
    columns: Ints
    settings: ScanSettings
    factors: range | None = None

    @property
    def sample(self) -> Sample:
        return Sample.split(len(self.rows), self.settings.train_share)

    def seen(self, market: ScanInput) -> ScanInput:
        factors = self.factors or range(len(market.factor_names))
        return ScanInput(
            market.benchmark[self.rows][:, factors],
            market.zoo[np.ix_(self.rows, self.columns)],
            [market.factor_names[at] for at in factors],
            [market.names[at] for at in self.columns],
        )


@dataclass(frozen=True)
class Rescan:
    """The stage that removed each of a job's columns (0: none), or why the scan was refused."""

    removed_in: Ints
    stages: int
    refusal: str | None = None


@dataclass
class _Scan:
    """A job with the stages that it has finished."""

    job: Job
    stages: list[StageOutcome] = field(default_factory=list)
    refusal: str | None = None

    def next_groups(self) -> int | None:
        """The groups in the next stage, or None if the scan is over."""
        settings, size = self.job.settings, len(self.stages) + 1
        if self.refusal or not self.job.columns.size or size > settings.max_size:
            return None
        left = len(self.job.columns) - sum(len(stage.removals) for stage in self.stages)
        groups = math.comb(left, size)
        return groups if groups <= settings.max_groups else None

    def next_is_small(self) -> bool:
        groups = self.next_groups()
        return groups is not None and groups < LARGE_STAGE

    def advance(self, market: ScanInput, **how: Any) -> None:
        """Run the next stage, and any small ones after it. `how` goes to `run_stages`."""
        scan = self.job.seen(market), self.job.settings
        try:
            for stage in run_stages(*scan, finished=self.stages, histograms=False, **how):
                self.stages.append(stage)
                if not self.next_is_small():
                    break
        except InputError as error:
            self.stages, self.refusal = [], error.with_flags

    def outcome(self) -> Rescan:
        removed_in = removal_stages(self.stages, len(self.job.columns))
        return Rescan(removed_in, len(self.stages), self.refusal)


def rescan_all(
    market: ScanInput, jobs: Sequence[Job], workers: Workers, progress: StagedProgress, step: str
) -> list[Rescan]:
    """Each job's outcome. `step` is what `progress` calls this work.

    Small stages are not worth splitting, so they come first, with a scan to each worker. The large
    ones follow by size of group, and all workers share each of them.
    """
    scans: list[_Scan] = []
    later = None
    progress(step, 0, len(jobs))
    for scan in workers.map(_small_stages, market, jobs):
        scans.append(scan)
        if scan.next_groups():
            later = 0  # Large stages follow, whose work is not known yet.
        progress(step, len(scans), len(jobs), later)
    while unfinished := [scan for scan in scans if scan.next_groups()]:
        _large_stage(market, unfinished, workers, progress, step)
    return [scan.outcome() for scan in scans]


def _small_stages(market: ScanInput, job: Job) -> _Scan:
    scan = _Scan(job)
    if scan.next_is_small():
        scan.advance(market)
    return scan


def _work_ahead(market: ScanInput, scan: _Scan) -> list[float]:
    return work_ahead(scan.job.seen(market), scan.job.settings, scan.stages, histograms=False)


def _large_stage(
    market: ScanInput, scans: Sequence[_Scan], workers: Workers, progress: StagedProgress, step: str
) -> None:
    """The next stage of those scans that are least far on.

    A group takes far longer in some scans than in others, so progress is counted in their work.
    """
    size, largest = min(len(scan.stages) for scan in scans) + 1, scans[0].job.settings.max_size
    ahead = list(workers.map(_work_ahead, market, scans))
    due = [at for at, scan in enumerate(scans) if len(scan.stages) + 1 == size]
    work = [math.ceil(ahead[at][0]) for at in due]
    name, total, reached = f"{step}, stage {size} of {largest}", sum(work), 0
    later = max(sum(map(sum, ahead)) - total, 0) if size < largest else None

    def note(before: int, own: int, remark: str, done: int, groups: int) -> None:
        nonlocal reached
        reached = max(reached, before + own * done // groups)  # A second pass counts from 0 again.
        progress(name, reached, total, later)

    for at, own, before in zip(due, work, accumulate(work, initial=0), strict=False):
        scans[at].advance(market, workers=workers, progress=partial(note, before, own))
    progress(name, total, total, later)


def known_window(
    zoo: Floats, published: Floats, last: int, min_months: int, from_first_row: bool
) -> tuple[Ints, Ints]:
    """The rows and columns of a scan that ends with row `last`. Nothing later is read.

    `published` is the row in which each series became known. The columns are the known series
    that are complete on the rows. Unless the rows must begin with the first, they are the run
    of at least `min_months` in which those series have the most returns. Both may be empty.
    """
    latest_first = np.isfinite(zoo[last::-1])
    unbroken = np.logical_and.accumulate(latest_first).sum(axis=0) * (published <= last)
    lengths = np.array([last + 1]) if from_first_row else np.unique(unbroken)[::-1]
    cells = lengths * (unbroken >= lengths[:, None]).sum(axis=1) * (lengths >= min_months)
    if not cells.any():
        return np.arange(0), np.arange(0)
    months = lengths[cells.argmax()]
    return np.arange(last + 1 - months, last + 1), np.flatnonzero(unbroken >= months)


def bootstrap_jobs(job: Job, count: int, block: int, seed: int) -> list[Job]:
    """The job on circular blocks of its months.

    Training and estimation months are resampled apart, so that no month serves as both.
    """
    random = np.random.default_rng(seed)

    def resampled(rows: Ints) -> Ints:
        return rows[circular_blocks(random, len(rows), block)]

    parts = np.split(job.rows, [job.sample.training])
    return [
        replace(job, rows=np.concatenate([resampled(part) for part in parts])) for _ in range(count)
    ]
