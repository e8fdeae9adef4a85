"""The parts of a walk forward: windows, resampling and standard errors."""

import numpy as np
import pytest

from factorzoo.methods.backtest.record import Estimates
from factorzoo.methods.scan.rescans import Job, bootstrap_jobs, known_window, rescan_all
from factorzoo.methods.scan.stages import ScanInput, ScanSettings, removal_stages, run_stages
from factorzoo.numerics.workers import Threads
from tests.helpers import zoo_arrays


@pytest.mark.parametrize("seed", range(20))
def test_the_default_window_holds_the_most_returns_known_by_then(seed):
    random = np.random.default_rng(seed)
    zoo = np.where(random.random((60, 8)) < 0.02, np.nan, 1.0)
    published, last = random.integers(0, 60, 8).astype(float), 47

    def complete(months):
        rows = zoo[last + 1 - months : last + 1]
        return np.flatnonzero(np.isfinite(rows).all(axis=0) & (published <= last))

    rows, columns = known_window(zoo, published, last, 10, from_first_row=False)
    assert len(rows) * len(columns) == max(m * len(complete(m)) for m in range(10, 49))
    assert rows[-1] == last
    assert columns.tolist() == complete(len(rows)).tolist()
    assert known_window(zoo, published, last, 10, True)[1].tolist() == complete(48).tolist()


def test_bootstrap_blocks_are_consecutive_and_keep_training_months_apart():
    job = Job(np.arange(100, 200), np.arange(3), ScanSettings(train_share=0.3))
    rows = np.array([each.rows for each in bootstrap_jobs(job, 500, 10, seed=0)])
    assert rows[:, :30].max() == 129
    assert rows[:, 30:].min() == 130
    steps = np.diff(rows[:, 30:].reshape(-1, 10), axis=1)
    assert set(steps.ravel()) == {1, -69}
    assert np.bincount(rows.ravel())[100:] == pytest.approx(500, rel=0.15)


def test_standard_errors_match_the_spread_over_simulations():
    random = np.random.default_rng(0)
    found = []
    for _ in range(600):
        factor, first, second = random.normal(0.8, 1, (3, 400))
        own, rival = factor + first, factor + 0.5 * second
        rows = (Estimates.of(own, factor[:, None], 0, other) for other in (None, rival))
        found.append([row[2:] for row in rows])
    estimates, errors = np.array(found)[:, :, ::2], np.array(found)[:, :, 1::2]
    np.testing.assert_allclose(errors.mean(axis=0), estimates.std(axis=0), rtol=0.1)
    truth = [1.6, 0.8, np.sqrt(12) * 1.6 / np.sqrt(2)]
    np.testing.assert_allclose(estimates[:, 0].mean(axis=0), truth, rtol=0.02)


def test_a_difference_uses_the_months_that_both_have():
    random = np.random.default_rng(1)
    factor, own, rival = random.normal(0.2, 1, (3, 80))
    rival[:30] = np.nan
    gap = Estimates.of(own, factor[:, None], 2, rival)
    assert gap == pytest.approx(Estimates.of(own[30:], factor[30:, None], 2, rival[30:]))


@pytest.mark.parametrize("spare", [-1, 0])
def test_a_rescan_stops_at_the_limit_on_groups_where_a_scan_does(spare):
    market = ScanInput(*zoo_arrays(anomalies=30, factors=2, alpha_share=0.8), "ab", range(30))
    _, pairs = run_stages(market, ScanSettings(max_size=2))
    settings = ScanSettings(max_size=2, max_groups=pairs.groups + spare)
    job = Job(np.arange(480), np.arange(30), settings)
    (outcome,) = rescan_all(market, [job], Threads(), lambda *step: None, "One")
    expected = removal_stages(list(run_stages(market, settings)), 30)
    assert outcome.removed_in.tolist() == expected.tolist() and (2 in expected) == (spare == 0)


@pytest.mark.parametrize("threads", [1, 2])
def test_large_stages_report_progress_that_never_goes_back(threads, monkeypatch):
    monkeypatch.setattr("factorzoo.methods.scan.rescans.LARGE_STAGE", 100_000)
    market = ScanInput(*zoo_arrays(anomalies=60, factors=2, alpha_share=0.8), "ab", range(60))
    settings, seen = ScanSettings(max_size=5), []
    jobs = [Job(np.arange(480), np.arange(60), settings)] * 2
    outcomes = rescan_all(market, jobs, Threads(threads), lambda *step: seen.append(step), "Both")
    stages = list(run_stages(market, settings))
    assert outcomes[1].removed_in.tolist() == removal_stages(stages, 60).tolist()
    last = [(done, total) for step, done, total, *_ in seen if step == "Both, stage 5 of 5"]
    assert last == sorted(last) and len(set(last)) > 5
    assert last[0][0] == 0 and last[-1][0] == last[-1][1]


@pytest.mark.parametrize("q", [0.05, 0.2, 0.5, 0.9])
@pytest.mark.parametrize("room", [1, 10**12 // 5])
def test_a_scan_without_histograms_selects_the_same(q, room, monkeypatch):
    monkeypatch.setattr("factorzoo.methods.scan.stages._ROOM_ABOVE_Q", room)
    market = ScanInput(*zoo_arrays(anomalies=40, factors=3, alpha_share=0.6), "abc", range(40))
    quick, full = (
        [(stage.choices, stage.removals) for stage in run_stages(market, ScanSettings(q, 4), **how)]
        for how in ({"histograms": False}, {"skip": False})
    )
    assert quick == full
