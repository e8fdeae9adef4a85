import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from factorzoo.methods.baserate import long_run
from factorzoo.stats.alphas import Alphas
from factorzoo.stats.dependence import effective_count
from factorzoo.stats.expanding import expanding_means
from factorzoo.stats.performance import performance, sharpe_test, wealth
from factorzoo.stats.shrinkage import learned_beliefs
from factorzoo.stats.terms import clustered, serial


def test_performance_matches_scipy():
    returns = np.random.default_rng(0).lognormal(size=200)
    found = performance(np.append(returns, np.nan))
    assert found.months == 200
    assert (found.skewness, found.kurtosis, found.sharpe) == pytest.approx(
        (
            stats.skew(returns),
            stats.kurtosis(returns) + 3,
            12**0.5 / stats.variation(returns, ddof=1),
        )
    )


def test_the_sharpe_test_has_its_size_and_the_normal_theory_error():
    rng = np.random.default_rng(1)
    pairs = rng.multivariate_normal([0.3, 0.6], [[1, 1.2], [1.2, 4]], (400, 600))
    gaps = [sharpe_test(*pair.T) for pair in pairs]
    assert 0.02 < np.mean([gap.p_value < 0.05 for gap in gaps]) < 0.09
    normal_theory = np.sqrt(12 * (2 * (1 - 0.6) + 0.3**2 * (1 - 0.6**2)) / 600)
    assert np.mean([gap.se for gap in gaps]) == pytest.approx(normal_theory, rel=0.02)


def test_ruin_is_final():
    np.testing.assert_allclose(wealth(np.array([10, np.nan, -150, -150])), [1.1, np.nan, 0, 0])


def test_clustered_errors_match_statsmodels_and_skip_empty_terms():
    rng = np.random.default_rng(2)
    a, b, y = rng.normal(size=(3, 300))
    groups = rng.integers(0, 12, 300) * 2
    fit = clustered(y, {"a": a, "empty": np.zeros(300), "b": b, "copy": 2 * a}, groups)
    design = np.column_stack([np.ones(300), a, b])
    expected = sm.OLS(y, design).fit(cov_type="cluster", cov_kwds={"groups": groups})
    beta, covariance = expected.params, expected.cov_params()
    assert fit.adjusted_r2 == pytest.approx(expected.rsquared_adj)
    gap, se = beta[1] - beta[2], np.sqrt([0, 1, -1] @ covariance @ [0, 1, -1])
    found = fit.estimate("a", minus="b")
    assert (found.estimate, found.se) == pytest.approx((gap, se))
    assert found.p_value == pytest.approx(2 * stats.t.sf(abs(gap / se), 11))
    assert np.isnan([fit.estimate("empty").estimate, fit.estimate("copy").estimate]).all()


def test_newey_west_matches_statsmodels():
    x, y = np.random.default_rng(3).normal(size=(2, 120))
    expected = sm.OLS(y, sm.add_constant(x)).fit(cov_type="HAC", cov_kwds={"maxlags": 6})
    found = serial(y, {"x": x}, 6).estimate("x")
    assert (found.se, found.p_value) == pytest.approx((expected.bse[1], expected.pvalues[1]))
    assert serial(y[:2], {"x": x[:2]}, 6) is None


def zoo(rng, variance, common):
    def draw(rows):
        themes = rng.normal(size=(rows, 6)).repeat(10, axis=1)
        return common**0.5 * themes + (1 - common) ** 0.5 * rng.normal(size=(rows, 60))

    returns = variance**0.5 * draw(1) + 3 * draw(240)
    return np.where(np.arange(240)[:, None] < rng.integers(0, 180, 60), np.nan, returns)


def at_the_end(returns):
    return long_run.estimate(returns, 0.1, np.arange(len(returns)) == len(returns) - 1)


def test_expanding_means_are_those_of_each_shorter_sample():
    returns = zoo(np.random.default_rng(3), 0.3, 0.0)
    returns[::7, ::3], returns[:, 5] = np.nan, 0.3
    mean, se, months = expanding_means(returns)
    for row in (34, 60, 170, 239):
        fits = Alphas.of(returns[: row + 1], None, None)
        expected = [fits.alpha, fits.widened_se, fits.months]
        np.testing.assert_allclose([mean[row], se[row], months[row]], expected, rtol=1e-8)


def test_the_long_run_rate_is_the_mean_posterior_mass_under_the_zoos_prior():
    returns = zoo(np.random.default_rng(4), 0.2, 0.3)
    fits = Alphas.of(returns, None, None)
    effective = effective_count(returns - fits.alpha)
    _, beliefs = learned_beliefs(fits.alpha, fits.widened_se, fits.months, effective, None)
    assert at_the_end(returns).beyond(0.3)[0] == pytest.approx(1 - beliefs.within(0.3).mean())


@pytest.mark.parametrize(("variance", "common"), [(0.0, 0.0), (0.1, 0.0), (0.5, 0.4)])
def test_the_long_run_rate_and_its_range_find_the_truth(variance, common):
    rng = np.random.default_rng(4)
    truth = 2 * stats.norm.sf(0.3 / variance**0.5) if variance else 0.0
    found = [at_the_end(zoo(rng, variance, common)).beyond(0.3) for _ in range(10)]
    rate, lower, upper = np.transpose(found)
    assert rate.mean() == pytest.approx(truth, abs=0.08)
    assert np.mean((lower <= truth) & (truth <= upper)) >= 0.9


@pytest.mark.parametrize("copies", [1, 10])
def test_one_clear_variable_has_the_exact_binomial_range(copies):
    returns = np.tile(np.random.default_rng(0).normal(1, 0.5, (240, 1)), copies)
    fit = at_the_end(returns)
    for premium, beyond in (0.1, 1), (50, 0):
        exact = stats.binomtest(beyond, 1).proportion_ci()
        assert fit.beyond(premium) == pytest.approx((beyond, *exact), abs=0.01)


def test_neither_leverage_nor_copies_sway_the_long_run_rate():
    returns = zoo(np.random.default_rng(6), 0.1, 0.0)
    rate, lower, upper = at_the_end(returns).beyond(0.3)
    levered = returns * np.r_[30, np.ones(59)]
    assert at_the_end(levered).beyond(0.3)[0] == pytest.approx(rate, abs=1 / 60)
    _, low, high = at_the_end(np.tile(returns, 4)).beyond(0.3)
    assert high - low > 0.85 * (upper - lower)


def test_the_long_run_history_uses_only_the_past():
    returns, year_ends = zoo(np.random.default_rng(5), 0.3, 0.0), np.arange(240) % 12 == 11
    whole, part = (long_run.estimate(returns[:n], 0.1, year_ends[:n]) for n in (240, 150))
    np.testing.assert_array_equal(whole.base_rate[:150], part.base_rate)
    assert part.beyond(0.1)[0] == whole.base_rate[149] != whole.base_rate[150]
    assert np.isnan(whole.base_rate[:35]).all()
