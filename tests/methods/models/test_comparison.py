import numpy as np
import pytest

from factorzoo.methods.pricing import comparison
from factorzoo.methods.pricing.overlap import Factors


def test_the_adjusted_squared_sharpe_ratio_has_no_bias():
    samples = np.random.default_rng(0).normal(0.1, 1, (1500, 60, 6))
    mean = np.mean([comparison.unbiased_squared_sharpe(sample) for sample in samples])
    assert mean == pytest.approx(0.06, abs=0.007)  # Unadjusted, it is 0.18.


def test_intervals_cover_the_difference_between_a_small_model_and_a_large_one():
    random, covered = np.random.default_rng(0), 0
    for seed in range(100):
        small, large = random.normal(0.3, 1, (240, 1)), random.normal(0.1, 1, (240, 6))
        draws = comparison.squared_sharpe_draws([small, large], 200, 12, seed)
        low, high = np.quantile(draws[:, 0] - draws[:, 1], [0.025, 0.975])
        covered += low < 0.09 - 0.06 < high
        assert high - low < 0.6
    assert covered >= 88


def test_another_publishers_market_factor_counts_as_shared():
    random = np.random.default_rng(0)
    market, size, other = random.normal(0.5, 4, (3, 300))
    theirs = market + random.normal(0.02, 0.05, 300)
    unnamed = np.zeros(2, bool)
    own = Factors(np.c_[theirs, other], unnamed).beyond(Factors(np.c_[market, size], unnamed))
    assert own.tolist() == [False, True]
