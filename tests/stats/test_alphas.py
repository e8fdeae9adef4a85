import numpy as np
import pytest

from factorzoo.stats.alphas import Alphas


@pytest.mark.parametrize(
    ("months", "factors", "lags", "slack"),
    [(36, 0, None, 0.03), (60, 6, 0, 0.03), (120, 6, 12, 0.03), (36, 10, None, 0.07)],
)
def test_widened_errors_give_noise_a_variance_of_one(months, factors, lags, slack):
    rng = np.random.default_rng(0)
    fits = [
        Alphas.of(rng.normal(size=(months, 400)), rng.normal(0.15, 1, (months, factors)), lags)
        for _ in range(20)
    ]
    assert np.std([fit.t for fit in fits]) > 1.05
    assert np.std([fit.alpha / fit.widened_se for fit in fits]) == pytest.approx(1, abs=slack)
