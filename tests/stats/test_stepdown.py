import numpy as np
import pytest
from arch.bootstrap import SPA, StepM
from scipy.signal import lfilter

from factorzoo.stats import blocks
from factorzoo.stats.bootstrap import row_counts, stationary_counts
from factorzoo.stats.stepdown import search_adjusted


def stationary_blocks(random, rows, block, draws):
    """The stationary bootstrap, row by row."""
    place = np.arange(rows)
    begins = np.maximum.accumulate(place * (random.random((draws, rows)) < 1 / block), axis=1)
    starts = np.take_along_axis(random.integers(rows, size=(draws, rows)), begins, axis=1)
    return np.asarray((starts + place - begins) % rows)


def noise(seed, rows=500, trials=20, common=0.0, persistence=0.0):
    rng = np.random.default_rng(seed)
    shocks = rng.normal(size=(rows, trials + 1))
    mixed = common**0.5 * shocks[:, :1] + (1 - common) ** 0.5 * shocks[:, 1:]
    return lfilter([1], [1, -persistence], mixed, axis=0)


def test_counts_are_distributed_as_those_of_rows_drawn_one_by_one():
    rng = np.random.default_rng(0)
    quick = stationary_counts(rng, 30, 5.5, 20_000)
    plain = row_counts(stationary_blocks(rng, 30, 5.5, 20_000))
    assert (quick.sum(axis=1) == 30).all()
    np.testing.assert_allclose(quick.mean(axis=0), 1, atol=0.03)
    np.testing.assert_allclose(np.cov(quick.T), np.cov(plain.T), atol=0.07)


def test_it_agrees_with_arch():
    returns = noise(1, 2000, 12, common=0.4)
    returns = (returns - returns.mean(axis=0)) / returns.std(axis=0, ddof=1)
    t = np.r_[5, 3.4, 2.2, np.linspace(1.5, -1, 9)]
    returns += t / 2000**0.5
    p, options = search_adjusted(returns, 0, 4000), {"studentize": False, "seed": 0}
    survivors = StepM(np.zeros(2000), -returns, **options)
    survivors.compute()
    assert np.flatnonzero(p <= 0.05).tolist() == survivors.superior_models == [0, 1]
    rest = SPA(np.zeros(2000), -returns[:, 2:], reps=2000, **options)
    rest.compute()
    assert p[2] == pytest.approx(rest.pvalues["upper"], abs=0.025)


@pytest.mark.parametrize("rows", [120, 500])
@pytest.mark.parametrize("ragged", [False, True])
def test_worthless_searches_rarely_pass(rows, ragged):
    missing = np.arange(rows)[:, None] < ragged * np.linspace(0, rows - 36, 20)
    searches = (np.where(missing, np.nan, noise(seed, rows, 20, 0.5, 0.4)) for seed in range(400))
    p = np.array([search_adjusted(x, seed, 99).min() for seed, x in enumerate(searches)])
    assert np.mean(p <= 0.05) <= 0.08
    assert 0.4 < p.mean() < 0.6


def test_copies_scale_order_and_blocks_change_nothing(monkeypatch):
    returns = noise(2) + np.linspace(0, 0.15, 20)
    p = search_adjusted(returns, 0)
    monkeypatch.setattr(blocks, "_CELLS_AT_ONCE", 7000)
    others = np.hstack([returns[:, ::-1] * 1e-4, returns[:, :3]])
    np.testing.assert_allclose(search_adjusted(others, 0)[19::-1], p, atol=0.002)


def test_lowering_another_trial_never_helps():
    returns = noise(3) + np.linspace(0, 0.15, 20)
    lowered = returns - 0.3 * (np.arange(20) % 2)
    assert (search_adjusted(lowered, 0) >= search_adjusted(returns, 0)).all()


def test_a_trial_that_hardly_trades_does_not_hide_a_winner():
    returns = noise(4) + np.r_[0.3, np.zeros(19)]
    returns[:, 1] = np.r_[-1.0, np.zeros(499)]
    assert search_adjusted(returns, 0)[0] < 0.01
