import numpy as np
import pytest
from statsmodels.tsa.ar_model import AutoReg

from factorzoo.methods.baserate.forecasts import Autoregression
from tests.reference import base_rate as reference


def test_a_forecast_is_that_of_autoreg():
    series = np.random.default_rng(0).normal(size=(70, 1))
    expected = AutoReg(series[10:, 0], lags=3).fit().forecast(1)[0]
    assert Autoregression(3, 60).forecast(series)[70, 0] == pytest.approx(expected)


@pytest.mark.parametrize(("order", "window"), [(0, 24), (1, 60), (3, 60), (5, 60), (2, 36)])
def test_ragged_series_with_gaps_match_statsmodels(order, window):
    rng = np.random.default_rng(order)
    series = rng.standard_t(4, size=(100, 4))
    series[:17, 0] = series[:, 3] = np.nan
    series[rng.random(100) < 0.08, 1] = np.nan
    series[30:52, 2] = np.nan
    model = Autoregression(order, window)
    forecast, noise = model.forecast_with_noise(series)
    assert np.isfinite(forecast).sum() > 20
    for i in range(4):
        expected = reference.forecasts(series[:, i], order, window, model.min_rows)
        np.testing.assert_allclose((forecast[:, i], noise[:, i]), expected, rtol=1e-7, atol=1e-10)


def test_a_fit_needs_36_complete_rows_and_the_last_three_months():
    series = np.random.default_rng(1).normal(size=(60, 3))
    series[10:28, 0] = series[10:29, 1] = series[57, 2] = np.nan
    assert np.isfinite(Autoregression(3, 60).forecast(series)[60]).tolist() == [True, False, False]


def test_a_variable_is_forecast_the_same_among_many():
    rng = np.random.default_rng(2)
    series = rng.normal(size=(130, 150))
    series[np.arange(130)[:, None] < rng.integers(0, 90, 150)] = np.nan
    together = Autoregression(3, 60).forecast(series)
    for i in (0, 77, 149):
        np.testing.assert_array_equal(
            Autoregression(3, 60).forecast(series[:, [i]])[:, 0], together[:, i]
        )


@pytest.mark.parametrize("level", [0.0, 0.1, 16.0])
def test_lags_that_never_varied_are_ignored(level):
    series = np.full((60, 2), level)
    series[-1, 1] += 5.7
    assert Autoregression(3, 60).forecast(series)[60] == pytest.approx([level, level + 0.1])


def test_too_short_a_series_has_no_forecast():
    assert np.isnan(Autoregression(3, 60).forecast(np.ones((10, 2)))).all()
