import math
from itertools import combinations, pairwise

import numpy as np
import pytest

from factorzoo.methods.scan.evidence import SplitMoments, log_evidences, subsets
from factorzoo.methods.scan.kernel import SingularGroupError, group_at, lfdrs_in_ranges
from factorzoo.methods.scan.terms import Candidates, prepare_stage
from tests.helpers import zoo_arrays
from tests.reference.scan import batched_lfdrs, long_form, long_lfdr


def lfdrs_in_range(stage, start, stop, ceiling=1.0):
    return next(lfdrs_in_ranges(stage, [range(start, stop)], ceiling))


def stage_of(benchmark, zoo, size, train_share=0.25):
    candidates = Candidates.of(
        SplitMoments.of(benchmark, train_share), SplitMoments.of(zoo, train_share)
    )
    return prepare_stage(candidates, np.arange(zoo.shape[1]), size)


def test_the_short_form_equals_the_long_form():
    benchmark, _ = zoo_arrays(anomalies=2, factors=5, months=101)
    splits = subsets(5)[1:]
    expected = [long_form(benchmark, np.flatnonzero(row).tolist(), 0.3) for row in splits]
    np.testing.assert_allclose(
        log_evidences(SplitMoments.of(benchmark, 0.3), splits), expected, 1e-12
    )


@pytest.mark.parametrize(
    ("factors", "size", "months"),
    [
        (1, 1, 480),
        (1, 4, 20),
        (2, 2, 61),
        (3, 7, 240),
        (6, 3, 480),
        (6, 6, 48),
        (10, 2, 300),
        (2, 2, 3000),
    ],
)
def test_lfdrs_match_the_long_form(factors, size, months):
    benchmark, zoo = zoo_arrays(anomalies=size + 3, factors=factors, months=months, seed=size)
    groups = list(combinations(range(size + 3), size))
    ours = lfdrs_in_range(stage_of(benchmark, zoo, size), 0, len(groups)).values
    np.testing.assert_allclose(ours, batched_lfdrs(benchmark, zoo, np.array(groups)), atol=1e-10)
    for i in (0, -1):
        expected = long_lfdr(benchmark, zoo[:, groups[i]])
        assert ours[i] == pytest.approx(expected, abs=1e-8)


def test_highly_correlated_series_come_out_right():
    benchmark, zoo = zoo_arrays(anomalies=5, alpha_share=0)
    rng = np.random.default_rng(0)
    zoo[:, 1] = zoo[:, 0] + rng.normal(0, 2e-5, 480)
    zoo[:, 2] = benchmark[:, 0] + rng.normal(0, 1e-4, 480)
    ours = lfdrs_in_range(stage_of(benchmark, zoo, 3), 0, 1).values[0]
    assert np.corrcoef(zoo[:, 0], zoo[:, 1])[0, 1] > 0.99999
    assert ours == pytest.approx(long_lfdr(benchmark, zoo[:, :3]), abs=1e-8)


def test_overwhelming_evidence_gives_an_lfdr_of_one():
    benchmark, zoo = zoo_arrays(anomalies=3, months=3000)
    assert lfdrs_in_range(stage_of(benchmark, zoo + 1, 2), 0, 3).values.tolist() == [1] * 3


@pytest.mark.parametrize("size", [2, 3, 4, 6])
def test_only_groups_above_099_are_skipped_from_any_starting_point(size):
    benchmark, zoo = zoo_arrays(anomalies=16, seed=3)
    stage, count = stage_of(benchmark, zoo, size), len(list(combinations(range(16), size)))
    everything = lfdrs_in_range(stage, 0, count).values
    edges = [0, 1, 17, count // 2, count]
    parts = [lfdrs_in_range(stage, a, b, ceiling=0.99).values for a, b in pairwise(edges)]
    kept = np.concatenate(parts)
    assert len(kept) < count
    np.testing.assert_allclose(kept[kept <= 0.99], everything[everything <= 0.99], atol=1e-12)


@pytest.mark.parametrize(("anomalies", "size"), [(80, 3), (40, 4), (24, 5), (20, 6), (20, 8)])
def test_leaders_passed_over_in_vectors_hide_no_group(anomalies, size):
    benchmark, zoo = zoo_arrays(anomalies=anomalies, seed=size)
    strong = np.random.default_rng(0).random(anomalies) < 0.5
    stage = stage_of(benchmark, zoo + 0.02 * strong, size)
    count = math.comb(anomalies, size)
    everything = lfdrs_in_range(stage, 0, count).values
    edges = np.unique([0, count, *np.random.default_rng(size).integers(count, size=200)]).tolist()
    assert 0 < np.mean(everything <= 0.99) < 0.5
    for start, stop in pairwise(edges):
        kept, all_of = lfdrs_in_range(stage, start, stop, 0.99).values, everything[start:stop]
        np.testing.assert_allclose(kept[kept <= 0.99], all_of[all_of <= 0.99], atol=1e-12)


@pytest.mark.parametrize("size", [3, 4, 5, 6, 7, 8])
def test_the_screen_hides_no_group_of_series_that_hedge_each_other(size):
    benchmark, zoo = zoo_arrays(anomalies=18, factors=1, seed=size)
    random = np.random.default_rng(size)
    themes = random.normal(0, 0.03, (len(zoo), size - 2)) @ random.normal(size=(size - 2, 18))
    stage = stage_of(benchmark, zoo + themes + 0.02 * (random.random(18) < 0.3), size)
    count = math.comb(18, size)
    everything, kept = (lfdrs_in_range(stage, 0, count, ceiling).values for ceiling in (1.0, 0.99))
    assert (everything <= 0.99).any() and len(kept) < count
    np.testing.assert_allclose(kept[kept <= 0.99], everything[everything <= 0.99], atol=1e-12)


def test_pairs_taken_in_runs_give_the_same_lfdrs(monkeypatch):
    stage = stage_of(*zoo_arrays(anomalies=40, seed=1), 2)
    whole = lfdrs_in_range(stage, 50, 700, ceiling=0.99)
    monkeypatch.setattr("factorzoo.methods.scan.kernel.PAIR_RUN", 7)
    in_runs = lfdrs_in_range(stage, 50, 700, ceiling=0.99)
    assert sorted(in_runs.values) == sorted(whole.values) and len(whole.values) < 650
    np.testing.assert_array_equal(in_runs.smallest_group, whole.smallest_group)


def test_the_screen_alone_skips_strong_groups_among_thousands():
    benchmark, zoo = zoo_arrays(anomalies=3100, factors=1, months=120)
    stage = stage_of(benchmark, zoo + 0.02, 3)
    # Any group that got past the screen would be reported as singular.
    stage.terms.alone[:] = np.nan
    assert not lfdrs_in_range(stage, 10**9, 10**9 + 10**5, ceiling=0.99).values.size
    with pytest.raises(SingularGroupError):
        lfdrs_in_range(stage, 10**9, 10**9 + 1)


def test_ranks_name_groups_in_lexicographic_order():
    assert [tuple(group_at(i, 7, 3)) for i in range(35)] == list(combinations(range(7), 3))


def test_a_singular_group_is_reported():
    benchmark, zoo = zoo_arrays(anomalies=6, alpha_share=0)
    zoo[:, 4] = zoo[:, 1] - zoo[:, 2]
    with pytest.raises(SingularGroupError, match=r"\[1, 2, 4\]"):
        lfdrs_in_range(stage_of(benchmark, zoo, 3), 0, 20, ceiling=0.99)
