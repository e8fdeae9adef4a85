"""How much work a scan has ahead, for the estimate of the time left.

Work is counted in groups that the screen skips. A group that gets past it takes a hundred times as
long, and a small sample of a stage's groups tells how many do.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise

from factorzoo.methods.scan.evidence import SplitMoments
from factorzoo.methods.scan.kernel import SingularGroupError, lfdrs_in_ranges
from factorzoo.methods.scan.stages import (
    ScanInput,
    ScanSettings,
    StageOutcome,
    lfdr_ceiling,
    remaining_in_order,
)
from factorzoo.methods.scan.terms import Candidates, Stage, prepare_stage
from factorzoo.numerics.workers import StagedProgress
from factorzoo.stats.efdr import TRILLION

# A stage with fewer groups than this is over in a moment.
LARGE_STAGE = 20_000_000
# The work of one of `Lfdrs.steps`.
STEP_WORK = 100
# What a stage will remove cannot be known. A tenth is typical, but pairs remove most.
_SHARE_KEPT, _SHARE_KEPT_BY_PAIRS = 0.9, 0.4
_SAMPLES, _GROUPS_IN_SAMPLE = 64, 3_000


def likely_stages(left: int, finished: int, settings: ScanSettings) -> list[tuple[int, int]]:
    """The size of group and the number of candidates: in the next stage, then likely ones."""
    stages = []
    for size in range(finished + 1, settings.max_size + 1):
        if not 0 < math.comb(left, size) <= settings.max_groups:
            break
        stages.append((size, left))
        left = round(left * (_SHARE_KEPT_BY_PAIRS if size == 2 else _SHARE_KEPT))
    return stages


def work_ahead(
    market: ScanInput, settings: ScanSettings, finished: Sequence[StageOutcome], histograms: bool
) -> list[float]:
    """The work in each of the `likely_stages`."""
    remaining = remaining_in_order(finished, len(market.names))
    ceiling = lfdr_ceiling(settings.q, histograms) / TRILLION
    zoo = Candidates.of(
        *(SplitMoments.of(part, settings.train_share) for part in (market.benchmark, market.zoo))
    )
    return [
        _stage_work(prepare_stage(zoo, remaining[:candidates], size), ceiling)
        for size, candidates in likely_stages(len(remaining), len(finished), settings)
    ]


def _stage_work(stage: Stage, ceiling: float) -> float:
    groups = math.comb(stage.candidates, stage.size)
    # The groups are cut into stretches, each sampled in its middle. The last stretches are the
    # shortest, since they hold the weakest candidates and much of the work.
    edges = {groups - groups * at**3 // _SAMPLES**3 for at in range(_SAMPLES + 1)}
    stretches = list(pairwise(sorted(edges)))
    samples = [range((first + stop) // 2, stop)[:_GROUPS_IN_SAMPLE] for first, stop in stretches]
    steps = 0.0
    with suppress(SingularGroupError):  # The stage itself will name the group.
        found = lfdrs_in_ranges(stage, samples, ceiling)
        for (first, stop), sample, lfdrs in zip(stretches, samples, found, strict=True):
            steps += int(lfdrs.steps[0]) * (stop - first) / len(sample)
    return groups + STEP_WORK * steps


def with_later_stages(
    report: StagedProgress, market: ScanInput, settings: ScanSettings, finished: list[StageOutcome]
) -> Callable[[str, int, int], None]:
    """The `progress` of one scan, whose caller adds each stage to `finished` as it ends."""

    @cache
    def later(size: int, groups: int) -> float | None:
        if size == settings.max_size:
            return None
        left = len(remaining_in_order(finished, len(market.names)))
        if groups < LARGE_STAGE or len(likely_stages(left, len(finished), settings)) == 1:
            return 0
        own, *others = work_ahead(market, settings, finished, histograms=True)
        return groups * sum(others) / own

    return lambda step, done, total: report(step, done, total, later(len(finished) + 1, total))
