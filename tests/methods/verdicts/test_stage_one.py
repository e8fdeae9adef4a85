import numpy as np
import pytest

from factorzoo.methods.verdicts.stage_one import own_lfdrs
from tests.reference.scan import long_lfdr


@pytest.mark.parametrize("factors", [1, 4])
def test_each_ragged_series_gets_the_scans_lfdr_on_its_own_months(factors):
    rng = np.random.default_rng(factors)
    benchmark = rng.normal(0.004, 0.03, (300, factors))
    series = benchmark @ rng.normal(0, 0.4, (factors, 12)) + rng.normal(0.003, 0.02, (300, 12))
    series[np.arange(300)[:, None] < rng.integers(0, 200, 12)] = np.nan
    series[rng.random(series.shape) < 0.05] = np.nan
    benchmark[250:255, 0] = np.nan
    shared = np.isfinite(series) & np.isfinite(benchmark).all(axis=1)[:, None]
    expected = [
        long_lfdr(benchmark[rows], series[rows, i, None], 0.3) for i, rows in enumerate(shared.T)
    ]
    np.testing.assert_allclose(own_lfdrs(series, benchmark, 0.3), expected, rtol=1e-9)


def test_short_and_redundant_series_get_none():
    rng = np.random.default_rng(0)
    benchmark, series = rng.normal(0, 0.03, (2, 120, 3))
    series[10:, 0] = np.nan
    series[:, 1] = benchmark @ [1, -2, 0.5]
    assert np.isnan(own_lfdrs(series, benchmark, 0.25)).tolist() == [True, True, False]
