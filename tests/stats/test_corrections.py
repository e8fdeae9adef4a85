import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from factorzoo.stats.corrections import METHODS, adjusted, hurdles, p_values

THEIR_NAMES = {"holm": "holm", "bh": "fdr_bh", "by": "fdr_by"}


@pytest.mark.parametrize("method", THEIR_NAMES)
@pytest.mark.parametrize("unseen", [0, 7, 5000])
def test_agrees_with_statsmodels(method, unseen):
    p = p_values(np.random.default_rng(0).normal(0, 3, 80).round(1))
    theirs = multipletests(np.r_[p, np.ones(unseen)], method=THEIR_NAMES[method])[1]
    np.testing.assert_allclose(adjusted(p, method, unseen), theirs[:80], rtol=1e-12)


@pytest.mark.parametrize("method", THEIR_NAMES)
@pytest.mark.parametrize("spread", [0.3, 3, 3000])
def test_the_hurdle_separates_passes_from_failures(method, spread):
    t = np.random.default_rng(1).normal(0, spread, 60)
    p = p_values(t)
    passed = adjusted(p, method, 40) <= 0.05
    np.testing.assert_array_equal(np.abs(t) >= hurdles(t, 0.05, 40)[METHODS[method]], passed)
