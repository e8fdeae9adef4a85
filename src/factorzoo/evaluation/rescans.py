"""Many whole scans of one zoo: at each year's end, on resampled months, or with other settings."""

from dataclasses import dataclass, replace

import numpy as np

from factorzoo.errors import InputError
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.spanning.evidence import Sample
from factorzoo.spanning.stages import Market, ScanSettings, removal_stages, run_stages
from factorzoo.stats.bootstrap import circular_blocks


@dataclass(frozen=True)
class Job:
    """One scan: the rows and the zoo's columns that it sees, and its settings."""

    rows: Ints
    columns: Ints
    settings: ScanSettings

    @property
    def sample(self) -> Sample:
        return Sample.split(len(self.rows), self.settings.train_share)


@dataclass(frozen=True)
class Rescan:
    """The stage that removed each of a job's columns (0: none), or why the scan was refused."""

    removed_in: Ints
    stages: int
    refusal: str | None = None


def rescan(market: Market, job: Job) -> Rescan:
    if not job.columns.size:
        return Rescan(job.columns, 0)
    factors, zoo = market.benchmark[job.rows], market.zoo[np.ix_(job.rows, job.columns)]
    names = [market.names[column] for column in job.columns]
    try:
        stages = list(run_stages(Market(factors, zoo, market.factor_names, names), job.settings))
    except InputError as error:
        return Rescan(np.zeros(len(job.columns), np.int64), 0, str(error))
    return Rescan(removal_stages(stages, len(job.columns)), len(stages))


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
