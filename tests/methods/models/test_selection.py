import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factorzoo.methods.selection import stepwise as selection
from factorzoo.methods.selection.reselection import SelectionRules, pick_shares
from factorzoo.methods.selection.stepwise import NO_PICK, choose, select_path, stand_ins
from tests.helpers import zoo_arrays
from tests.methods.models import worlds
from tests.reference import models as plain


@pytest.mark.parametrize("seed", range(4))
def test_the_path_is_that_of_plain_loops(seed):
    benchmark, zoo = zoo_arrays(anomalies=30, months=240, factors=1 + seed, seed=seed)
    path = select_path(zoo, benchmark, 60)
    picks = plain.stepwise(zoo, benchmark)
    assert path.picks.tolist() == picks and len(picks) > 1
    for done in range(len(picks) + 1):
        model = np.column_stack([benchmark, zoo[:, picks[:done]]])
        assert path.squared_sharpe[done] == pytest.approx(plain.squared_sharpe(model))
        t = [0 if j in picks[:done] else plain.alpha_t(zoo[:, j], model) for j in range(30)]
        assert path.t[done] == pytest.approx(t)


def test_near_copies_do_not_cost_accuracy():
    random, market = np.random.default_rng(0), worlds.market(300)
    zoo = worlds.zoo([1.0]) + 1e-3 * random.normal(np.arange(6) % 3, 1, (300, 6))
    path = select_path(zoo, market, 6)
    first, *later = zoo[:, path.picks].T
    same_span = np.column_stack([market, first, *(1e3 * (own - first) for own in later)])
    assert len(later) > 2
    assert path.squared_sharpe[-1] == pytest.approx(plain.squared_sharpe(same_span), rel=1e-9)


def test_counted_months_give_the_picks_of_the_resampled_data(monkeypatch):
    monkeypatch.setattr(selection, "_CELLS_AT_ONCE", 5000)
    benchmark, zoo = zoo_arrays(anomalies=20, months=200, factors=2, alpha_share=0.6)
    random = np.random.default_rng(0)
    counts, allowed = random.integers(0, 3, (7, 200)), random.random((7, 20)) < 0.8
    most = np.arange(7)
    for i, own in enumerate(choose(zoo, benchmark, counts * 1.0, allowed, most)):
        rows, columns = np.repeat(np.arange(200), counts[i]), np.flatnonzero(allowed[i])
        expected = plain.stepwise(zoo[rows][:, columns], benchmark[rows], most[i])
        assert own[own != NO_PICK].tolist() == columns[expected].tolist()


def test_each_sample_is_judged_against_only_its_own_factors():
    benchmark, zoo = zoo_arrays(anomalies=20, months=200, factors=2, alpha_share=0.3)
    benchmark = benchmark + benchmark.std(axis=0)  # So that a factor's absence leaves alphas.
    zoo = zoo + benchmark @ np.random.default_rng(0).normal(0, 0.3, (2, 20))
    factors = np.array([[True, True], [True, False], [False, True]])
    samples = np.ones((3, 200)), np.ones((3, 20), bool), np.full(3, 4)
    picks = choose(zoo, benchmark, *samples, factors=factors)
    assert len({tuple(own) for own in picks}) == 3
    for own, has in zip(picks, factors, strict=True):
        assert own[own != NO_PICK].tolist() == list(plain.stepwise(zoo, benchmark[:, has], 4))


@given(st.integers(0, 10**6))
def test_scale_sign_and_hedging_do_not_change_the_picks(seed):
    zoo, market = worlds.zoo(np.linspace(-1, 1, 8), 120, seed), worlds.market(120)
    random = np.random.default_rng(seed)
    scales = random.choice([-1, 1], 8) * 10 ** random.uniform(-3, 3, 8)
    changed = (zoo + market * random.normal(size=8)) * scales
    assert np.array_equal(select_path(zoo, market, 8).picks, select_path(changed, market, 8).picks)


def test_a_noisy_copy_is_explained_by_its_original_and_is_its_substitute():
    zoo = np.random.default_rng(0).normal([1.8, 0, 0, -1.2, 0, 0], 2.5, (300, 6))
    market = worlds.market(300)
    noise = np.random.default_rng(1).normal(0, 0.3, (300, 2))
    zoo[:, [1, 4]] = zoo[:, [0, 3]] + noise - noise.mean(axis=0)
    path = select_path(zoo, market, 6)
    assert sorted(path.picks // 3) == [0, 1]
    explained_by = path.picks[stand_ins(zoo, market, path)]
    assert (explained_by[[0, 1, 3, 4]] // 3).tolist() == [0, 0, 1, 1]
    itself, close = pick_shares(zoo, market, 2, draws=100, block=12, seed=0)
    assert itself[0] + itself[1] == pytest.approx(1) and 0.1 < itself[1] < 0.9
    assert close.tolist() == [1, 1, 0, 1, 1, 0]


def test_a_window_opens_when_half_of_the_live_series_have_begun():
    present = np.arange(400)[:, None] >= [0, 100, 100, 140, 300]
    first, candidates = SelectionRules(False, 120, None).window(present, np.ones(5, bool))
    assert first == 100 and candidates.tolist() == [True] * 4 + [False]
    first, candidates = SelectionRules(True, 120, None).window(present, np.ones(5, bool))
    assert first == 0 and candidates.tolist() == [True] + [False] * 4
