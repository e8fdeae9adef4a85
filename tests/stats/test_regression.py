import numpy as np
import pytest
import statsmodels.api as sm

from factorzoo.stats.regression import newey_west


@pytest.mark.parametrize("lags", [None, 0, 12])
def test_ragged_series_match_statsmodels(lags):
    rng = np.random.default_rng(1)
    regressors, series = rng.normal(size=(300, 3)), rng.normal(size=(300, 4)).cumsum(axis=0)
    series[:200, 1] = series[250:, 2] = regressors[:5, 0] = np.nan
    fits = newey_west(series, regressors, lags)
    for i in range(4):
        model = sm.OLS(series[:, i], sm.add_constant(regressors), missing="drop")
        peer = model.fit(cov_type="HAC", cov_kwds={"maxlags": lags})
        np.testing.assert_allclose(fits.coefficients[i], peer.params)
        np.testing.assert_allclose(fits.covariance[i], peer.cov_params())
        assert fits.adjusted_r2[i] == pytest.approx(peer.rsquared_adj)
        assert fits.months[i] == peer.nobs


def test_neighbours_with_as_many_months_but_other_ones_are_fitted_apart():
    rng = np.random.default_rng(2)
    regressor, series = rng.normal(size=(60, 1)), rng.normal(size=(60, 3))
    series[:20, 0] = series[40:, 1:] = np.nan
    for own, found in zip(series.T, newey_west(series, regressor).coefficients, strict=True):
        peer = sm.OLS(own, sm.add_constant(regressor), missing="drop").fit()
        np.testing.assert_allclose(found, peer.params)


def test_a_gap_is_not_closed_up():
    series = np.array([1.0, np.nan, 3.0, np.nan, 8.0])
    assert newey_west(series, lags=1).se == pytest.approx(newey_west(series, lags=0).se)


def test_collinear_regressors_and_empty_series_give_nan():
    x = np.arange(20.0)
    assert np.isnan(newey_west(x**2, np.column_stack([x, 2 * x])).coefficients).all()
    assert np.isnan(newey_west(np.full(20, np.nan)).se).all()
