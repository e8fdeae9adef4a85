"""The estimates of the work ahead, against counts of the work that is then done."""

import math
from collections import Counter

import numpy as np
import pytest

from factorzoo.methods.scan import effort, rescans, survey
from factorzoo.methods.scan.kernel import lfdrs_in_ranges
from factorzoo.methods.scan.stages import ScanInput, ScanSettings, run_stages
from factorzoo.numerics.workers import Threads
from tests.helpers import zoo_arrays


@pytest.fixture
def work_done(monkeypatch):
    """By size of group. Stages count as large from 100,000 groups."""
    work = Counter()

    def counted(stage, ranges, ceiling):
        for ranks, found in zip(ranges, lfdrs_in_ranges(stage, ranges, ceiling), strict=True):
            work[stage.size] += len(ranks) + effort.STEP_WORK * found.steps[0]
            yield found

    monkeypatch.setattr(survey, "lfdrs_in_ranges", counted)
    for module in (effort, rescans):
        monkeypatch.setattr(module, "LARGE_STAGE", 100_000)
    return work


def market_of(anomalies, **how):
    benchmark, zoo = zoo_arrays(anomalies=anomalies, **how)
    return ScanInput(benchmark, zoo, range(benchmark.shape[1]), range(anomalies))


@pytest.mark.parametrize(("factors", "alpha_share"), [(6, 0.35), (3, 0.5), (1, 0.6)])
def test_a_grid_knows_its_work_from_the_first_large_stage(factors, alpha_share, work_done):
    market = market_of(160, factors=factors, alpha_share=alpha_share, seed=factors)
    jobs = [
        rescans.Job(rows, np.arange(160), ScanSettings(max_size=5, train_share=share))
        for rows in (np.arange(480), np.arange(240), np.arange(240, 480))
        for share in (0.15, 0.25, 0.35)
    ]
    seen = {}

    def note(step, done, total, later=None):
        seen.setdefault(step, (total, later, work_done.total(), work_done[4]))

    rescans.rescan_all(market, jobs, Threads(), note, "Grid")
    total, later, before, small = seen["Grid, stage 4 of 5"]
    assert 1 / 2 < (total + later) / (work_done.total() - before) < 2  # Stage 5 is a guess.
    assert total == pytest.approx(work_done[4] - small, rel=0.15)
    total, later, before, _ = seen["Grid, stage 5 of 5"]
    assert later is None and total == pytest.approx(work_done.total() - before, rel=0.15)


def test_a_scan_knows_its_later_work_if_it_guesses_its_removals(work_done, monkeypatch):
    monkeypatch.setattr(effort, "_SHARE_KEPT", 1)
    market, settings, finished, seen = market_of(160, seed=4), ScanSettings(), [], {}

    def note(step, done, total, later):
        seen[len(finished) + 1] = total, later

    progress = effort.with_later_stages(note, market, settings, finished)
    for stage in run_stages(market, settings, finished=finished, progress=progress):
        finished.append(stage)
    assert seen[1] == (160, 0) and seen[6][1] is None
    groups, later = seen[5]
    assert not finished[4].removals
    assert later / groups == pytest.approx(work_done[6] / work_done[5], rel=0.25)


def test_a_stage_past_the_limit_counts_only_if_removals_may_bring_it_under():
    settings = ScanSettings(max_groups=math.comb(100, 5))
    assert effort.likely_stages(105, 3, settings) == [(4, 105), (5, 94)]
    assert effort.likely_stages(130, 3, settings) == [(4, 130)]
