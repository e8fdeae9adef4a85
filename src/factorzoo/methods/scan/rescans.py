"""Many whole scans of one zoo: at each year's end, on resampled months, or with other settings."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile

import numpy as np

from factorzoo.errors import InputError
from factorzoo.methods.scan.evidence import Sample
from factorzoo.methods.scan.stages import (
    ScanInput,
    ScanSettings,
    StageOutcome,
    removal_stages,
    run_stages,
)
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.workers import Threads, Workers
from factorzoo.stats.bootstrap import circular_blocks

# Progress counts this many parts of each scan.
_PARTS = 10_000
# These stages remove the most, so the size of the later ones is unknown until they end.
_EARLY_STAGES = 2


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


def rescan_all(
    market: ScanInput, jobs: Sequence[Job], workers: Workers, progress: Callable[[int, int], None]
) -> list[Rescan]:
    """Each job's outcome. `progress` gets the work done and its total, one call at a time."""
    shares, lock = np.zeros(len(jobs)), threading.Lock()

    def note(number: int, share: float) -> None:
        with lock:
            shares[number] = max(share, shares[number])
            progress(round(shares.sum() * _PARTS), len(jobs) * _PARTS)

    # A cluster's workers cannot call back, so there only whole scans count.
    local = isinstance(workers, Threads)
    items = [(job, partial(note, at) if local else None) for at, job in enumerate(jobs)]
    outcomes: list[Rescan] = []
    note(0, 0)
    for outcome in workers.map(_rescan, market, items):
        note(len(outcomes), 1)
        outcomes.append(outcome)
    return outcomes


def _rescan(market: ScanInput, item: tuple[Job, Callable[[float], None] | None]) -> Rescan:
    job, note = item
    if not job.columns.size:
        return Rescan(job.columns, 0)
    stages: list[StageOutcome] = []

    def progress(step: str, done: int, total: int) -> None:
        if note and len(stages) >= _EARLY_STAGES:
            note(_share_done(stages, done, job.settings))

    try:
        for stage in run_stages(job.seen(market), job.settings, progress=progress):
            stages.append(stage)
    except InputError as error:
        return Rescan(np.zeros(len(job.columns), np.int64), 0, error.with_flags)
    return Rescan(removal_stages(stages, len(job.columns)), len(stages))


def _share_done(finished: Sequence[StageOutcome], done: int, settings: ScanSettings) -> float:
    """Of all a scan's groups, if no later stage removes anything."""
    left = finished[-1].candidates - len(finished[-1].removals)
    later = (math.comb(left, size) for size in range(len(finished) + 1, settings.max_size + 1))
    to_come = sum(takewhile(lambda groups: groups <= settings.max_groups, later))
    past = sum(stage.groups for stage in finished)
    return (past + done) / (past + to_come)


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
