from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factorzoo.methods.scan import stages, survey, tally
from factorzoo.methods.scan.evidence import SplitMoments
from factorzoo.methods.scan.stages import ScanInput, ScanSettings, run_stages
from factorzoo.methods.scan.terms import Candidates, prepare_stage
from factorzoo.numerics.workers import Threads
from tests.helpers import zoo_arrays
from tests.reference.scan import batched_lfdrs, plain_scan, select_by_sorting


def scanned(benchmark, zoo, q=0.2, max_size=6, **options):
    names = ([f"s{i}" for i in range(part.shape[1])] for part in (benchmark, zoo))
    return list(run_stages(ScanInput(benchmark, zoo, *names), ScanSettings(q, max_size), **options))


def removed(stages):
    return [{removal.anomaly for removal in stage.removals} for stage in stages]


def assert_matches_plain_scan(benchmark, zoo, q, max_size, **options):
    stages = scanned(benchmark, zoo, q=q, max_size=max_size, **options)
    for stage, (kept, gone, lfdrs) in zip(
        stages, plain_scan(benchmark, zoo, q, max_size), strict=True
    ):
        assert (stage.groups, stage.choices[0].selected) == (len(lfdrs), kept)
        assert removed([stage]) == [gone]
        if kept:
            assert stage.choices[0].efdr == pytest.approx(np.sort(lfdrs)[:kept].mean(), abs=1e-9)
            assert stage.choices[0].cutoff == pytest.approx(np.sort(lfdrs)[kept - 1], abs=1e-9)
    return stages


@pytest.mark.parametrize("skip", [True, False])
@settings(max_examples=25)
@given(
    seed=st.integers(0, 10_000),
    alpha_share=st.sampled_from([0, 0.05, 0.4, 1]),
    q=st.sampled_from([0.02, 0.08, 0.2, 0.6]),
    factors=st.integers(1, 5),
)
def test_selections_match_a_full_sort_with_or_without_skipping(skip, seed, alpha_share, q, factors):
    arrays = zoo_arrays(anomalies=13, factors=factors, alpha_share=alpha_share, seed=seed)
    assert_matches_plain_scan(*arrays, q, 5, skip=skip)


@pytest.mark.parametrize("size", [2, 4])
def test_a_stage_that_keeps_groups_above_the_skipping_bound_is_redone(size):
    benchmark, zoo = zoo_arrays(anomalies=16, factors=2, alpha_share=0.1, seed=1)
    zoo[:, :2] += 0.002
    lfdrs = batched_lfdrs(benchmark, zoo, np.array(list(combinations(range(16), size))))
    q = round(np.sort(lfdrs)[: (lfdrs < 0.991).sum() + 3].mean(), 6)
    kept = lfdrs[select_by_sorting(lfdrs, q)]
    assert kept.max() > 0.991 and len(kept) < len(lfdrs)
    stage = prepare_stage(
        Candidates.of(SplitMoments.of(benchmark, 0.25), SplitMoments.of(zoo, 0.25)),
        np.arange(16),
        size,
    )
    cuts, _ = survey.select(stage, [round(q * 1e12)], Threads(), lambda *_: None, skip=True)
    assert cuts[0].selected == len(kept)


def test_small_pieces_second_passes_and_threads_change_nothing(monkeypatch):
    arrays = zoo_arrays(anomalies=30, factors=3, seed=5)
    whole = scanned(*arrays, q=0.12, max_size=4, other_qs=[0.3])
    monkeypatch.setattr(survey, "PIECE_WORK", 37)
    monkeypatch.setattr(tally, "MAX_VALUES", 0)
    pieces = [
        scanned(*arrays, q=0.12, max_size=4, other_qs=[0.3], workers=Threads(n)) for n in (1, 3)
    ]
    assert pieces[0] == pieces[1]
    assert any(removed(whole)[1:]) and removed(pieces[0]) == removed(whole)
    assert [[c.selected for c in s.choices] for s in pieces[0]] == [
        [c.selected for c in s.choices] for s in whole
    ]


def test_pieces_sent_in_batches_change_nothing(monkeypatch):
    arrays = zoo_arrays(anomalies=30, factors=3, alpha_share=0.8, seed=5)
    monkeypatch.setattr(survey, "PIECE_WORK", 37)
    singly = scanned(*arrays, max_size=5)
    monkeypatch.setattr(Threads, "grain", lambda self, pieces: 7)
    assert scanned(*arrays, max_size=5) == singly


@pytest.mark.parametrize(("kept", "passes"), [(40_000, 1), (800, 2)])
def test_a_pilot_changes_nothing_and_if_right_spares_the_second_pass(monkeypatch, kept, passes):
    arrays = zoo_arrays(anomalies=400, factors=3, seed=2)
    settings = {"q": 0.12, "max_size": 2, "other_qs": [0.05, 0.3]}
    whole, steps = scanned(*arrays, **settings), set()
    monkeypatch.setattr(stages, "_PILOT_FROM", 0)
    monkeypatch.setattr(survey, "PIECE_WORK", 50)
    monkeypatch.setattr(tally, "MAX_VALUES", kept)
    piloted = scanned(*arrays, **settings, progress=lambda step, *_: steps.add(step))
    assert whole[1].groups > kept and whole[1].choices[0].selected
    assert [c.selected for c in piloted[1].choices] == [c.selected for c in whole[1].choices]
    assert removed(piloted) == removed(whole)
    assert sum(step.startswith("Stage 2") for step in steps) == passes


@settings(max_examples=10)
@given(st.integers(0, 10_000))
def test_results_depend_on_neither_order_units_nor_signs(seed):
    benchmark, zoo = zoo_arrays(anomalies=25, factors=4, seed=seed)
    rng = np.random.default_rng(seed)
    order = rng.permutation(25)

    def rescaled(values):
        return (
            values
            * rng.choice([-1, 1], values.shape[1])
            * 10 ** rng.uniform(-4, 4, values.shape[1])
        )

    plain = scanned(benchmark, zoo, max_size=4)
    changed = scanned(rescaled(benchmark[:, ::-1]), rescaled(zoo[:, order]), max_size=4)
    assert [set(order[list(gone)]) for gone in removed(changed)] == removed(plain)
    np.testing.assert_allclose(changed[0].lfdrs, np.array(plain[0].lfdrs)[order], atol=1e-10)
