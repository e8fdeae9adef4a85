import numpy as np
import pandas as pd
import pytest

from factorzoo.stats.dependence import correlations, effective_count
from tests.reference.verdicts import themed_noise


def test_correlations_agree_with_pandas():
    rng = np.random.default_rng(0)
    values = 3 + themed_noise(rng, 100, np.zeros(8, int))
    values[rng.random(values.shape) < 0.2] = np.nan
    values[20:, 3], values[:, 4] = np.nan, 1.1
    expected = pd.DataFrame(values).corr(min_periods=24)[0]
    np.testing.assert_allclose(correlations(values[:, 0], values, 24), expected)


@pytest.mark.parametrize("count", [100, 900])
def test_effective_count(count):
    rng = np.random.default_rng(0)
    assert effective_count(rng.standard_normal((240, count))) > 0.8 * count
    alike = themed_noise(rng, 2000, np.zeros(count, int))
    assert effective_count(alike) == pytest.approx(2, rel=0.1)
    # Opposite signs cancel in the average, but still distort the spread.
    assert effective_count(alike * np.resize([1, -1], count)) == pytest.approx(4, rel=0.15)
