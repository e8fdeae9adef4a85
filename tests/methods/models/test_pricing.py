import numpy as np
import pytest
import statsmodels.api as sm
from linearmodels.asset_pricing import LinearFactorModel, TradedFactorModel
from scipy import stats
from scipy.special import softmax

from factorzoo.methods.backtest.holding import Universe
from factorzoo.methods.pricing import comparison, subsets
from factorzoo.methods.pricing.cross_section import Assets, TwoPass
from factorzoo.methods.pricing.overlap import Factors
from factorzoo.stats.alphas import Alphas
from factorzoo.stats.grs import span
from tests.reference import models as plain
from tests.reference.scan import long_form

RANDOM = np.random.default_rng(0)
FACTORS = RANDOM.normal(0.4, 3, (200, 3))
RETURNS = FACTORS @ RANDOM.normal(0.5, 0.5, (3, 10)) + RANDOM.normal(0.1, 2, (200, 10))


def test_every_subset_has_the_probability_of_the_long_form():
    factors = np.column_stack([FACTORS, RETURNS[:, :3]])
    members = [[j for j in range(6) if number >> j & 1] for number in range(1, 64)]
    expected = softmax([long_form(factors, own, 0.3) for own in members])
    found = subsets.subset_probabilities(factors, 0.3)
    assert found[0] == 0 and found[1:] == pytest.approx(expected, rel=1e-7)
    chances = [
        sum(p for p, own in zip(expected, members, strict=True) if j in own) for j in range(6)
    ]
    assert subsets.inclusion_probabilities(found) == pytest.approx(chances)


def test_both_passes_agree_with_linearmodels():
    assets, months = Assets.of(RETURNS), len(RETURNS)
    first = TradedFactorModel(RETURNS, FACTORS).fit(cov_type="kernel", bandwidth=4, debiased=False)
    ours = Alphas.of(RETURNS, FACTORS, 4)
    assert ours.alpha == pytest.approx(first.alphas.to_numpy())
    assert ours.t == pytest.approx(first.tstats["alpha"].to_numpy())
    assert assets.grs(FACTORS)[0] == pytest.approx(np.ravel(plain.grs(RETURNS, FACTORS))[0])

    found, covariance = TwoPass.of(assets, FACTORS), np.cov(RETURNS.T)
    ols, gls = (
        LinearFactorModel(RETURNS, FACTORS, risk_free=True, sigma=sigma).fit()
        for sigma in (None, covariance)
    )
    assert found.prices == pytest.approx(ols.risk_premia.to_numpy())
    assert found.r2 == pytest.approx(1 - ols.alphas.var(ddof=0) / assets.mean.var())
    inverse, errors = np.linalg.inv(covariance), gls.alphas.to_numpy()
    spread = assets.mean - inverse.sum(axis=0) @ assets.mean / inverse.sum()
    assert found.gls_r2 == pytest.approx(
        1 - errors @ inverse @ errors / (spread @ inverse @ spread)
    )

    design = np.column_stack([np.ones(10), ols.betas])
    solve, spread_of_factors = np.linalg.pinv(design), np.cov(FACTORS.T, ddof=0)
    residuals = np.cov((RETURNS - FACTORS @ design[:, 1:].T).T, ddof=0)
    c = found.prices[1:] @ np.linalg.inv(spread_of_factors) @ found.prices[1:]
    shanken = (1 + c) * np.diag(solve @ residuals @ solve.T) + [0, *np.diag(spread_of_factors)]
    assert found.errors == pytest.approx(np.sqrt(shanken / months))


def test_repackaging_or_repeating_assets_changes_neither_grs_nor_the_gls_fit():
    mix = np.random.default_rng(1).dirichlet(np.ones(10), 13).T
    before, after = Assets.of(RETURNS), Assets.of(RETURNS @ mix)
    assert after.grs(FACTORS) == pytest.approx(before.grs(FACTORS))
    assert TwoPass.of(after, FACTORS).gls_r2 == pytest.approx(TwoPass.of(before, FACTORS).gls_r2)


@pytest.mark.parametrize("nested", [True, False])
def test_equal_models_are_seldom_told_apart_with_fat_tails(nested):
    random, rejected = np.random.default_rng(0), []
    for _ in range(500):
        noise = random.normal(size=(240, 4)) * np.sqrt(3 / random.chisquare(5, (240, 1)))
        one, two = np.hsplit(noise + np.repeat([0.4, 0 if nested else 0.4], 2), 2)
        if nested:
            test = comparison.nested_test(one, two, None)
        else:
            test = comparison.non_nested_test(one, two, 4, None)
        assert test.p_robust >= test.p
        rejected.append(test.p_robust < 0.05)
    assert 0.015 < np.mean(rejected) <= 0.08


def test_useless_factors_do_not_tell_two_models_apart():
    market = FACTORS[:, :1]
    useless = 0.001 + sm.OLS(RETURNS[:, :7], sm.add_constant(market)).fit().resid
    one, two = np.hstack([market, useless[:, :1]]), np.hstack([market, useless[:, 1:]])
    test = comparison.non_nested_test(one, two, 7, None)
    gap = comparison.unbiased_squared_sharpe(one) - comparison.unbiased_squared_sharpe(two)
    assert test.p < 0.001 and test.p_robust > 0.1
    assert test.p_robust == pytest.approx(2 * stats.norm.sf(200 * gap / stats.chi2(7).std()))


def test_the_robust_tests_allow_for_autocorrelation_as_statsmodels_does():
    sticky = FACTORS[2:] + FACTORS[1:-1] + FACTORS[:-2]
    one, two, months = sticky[:, :1] + 1, sticky[:, 1:2], len(sticky)
    hac = {"cov_type": "HAC", "cov_kwds": {"maxlags": 4}}

    regression = sm.OLS(two, sm.add_constant(one))
    # GRS with one factor is its squared t, whose variance has the divisor T − 2.
    squared_t = regression.fit(**hac).tvalues[0] ** 2 * (months - 2) / months
    nested = comparison.nested_test(one, two, 4)
    assert nested.p == pytest.approx(regression.fit().pvalues[0])
    assert nested.p_robust == pytest.approx(stats.f.sf(squared_t, 1, months - 2))

    def influence(x):
        """Of each month on mean² / variance, by the delta method."""
        mean, variance = x.mean(), x.var()
        return 2 * mean * (x - mean) / variance - (mean * (x - mean) / variance) ** 2

    moves = sm.OLS(influence(one) - influence(two), np.ones(months))
    gap = comparison.unbiased_squared_sharpe(one) - comparison.unbiased_squared_sharpe(two)
    expected = 2 * stats.norm.sf(abs(gap) / moves.fit(**hac).bse[0])
    assert comparison.non_nested_test(one, two, 2, 4).p_robust == pytest.approx(expected)


def test_markets_may_differ_more_than_other_versions_of_a_factor():
    other = FACTORS[:, :1] + np.random.default_rng(2).normal(0, 0.45, (200, 1))
    for named in (True, False):
        flag = np.array([named])
        assert Factors(other, flag).beyond(Factors(FACTORS[:, :1], flag)).tolist() == [not named]


def test_costs_are_paid_long_or_short_and_a_factor_that_cannot_cover_them_adds_nothing():
    returns = FACTORS - FACTORS.mean(axis=0) + [1.0, -1.0, 0.1]
    costs, none = np.full(returns.shape, 0.4), np.zeros(3, bool)
    net, idle = comparison.after_costs(Universe(returns, costs, np.zeros(3), none, none))
    assert idle.tolist() == [False, False, True]
    assert net.mean(axis=0)[:2] == pytest.approx([0.6, -0.6])
    assert span(net).squared_sharpe == pytest.approx(span(net[:, :2]).squared_sharpe)
