import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from factorzoo.methods.verdicts.judgement import judge
from tests.reference.verdicts import themed_noise

MONTHS, SE = 400, 0.07


def judged(truth, noise, themes=None, min_premium=0.1, q=0.2):
    """Judge a zoo whose noise has unit variance and whose standard errors are all SE."""
    estimates = truth + SE * np.sqrt(len(noise)) * noise.mean(axis=0)
    residuals = noise - noise.mean(axis=0)
    return estimates, judge(estimates, np.full(len(truth), SE), residuals, themes, min_premium, q)


def test_a_large_zoo_gives_the_true_priors_posterior():
    rng = np.random.default_rng(0)
    centres, shares = np.array([0, 0.3]), np.array([0.6, 0.4])
    truth = rng.choice(centres, 4000, p=shares)
    estimates, result = judged(truth, rng.standard_normal((MONTHS, 4000)))
    odds = shares * stats.norm.pdf(estimates[:, None], centres, SE)
    expected = odds[:, 0] / odds.sum(axis=1)
    assert np.abs(result.p_negligible - expected).mean() < 0.01
    assert np.abs(result.posterior.mean - 0.3 * (1 - expected)).mean() < 0.01


def test_intervals_cover_and_shrinking_helps_with_unequal_errors():
    rng = np.random.default_rng(1)
    months, volatility = rng.integers(60, MONTHS, 2000), rng.uniform(1, 4, 2000)
    truth, se = volatility * rng.gamma(2, 0.05, 2000), volatility / np.sqrt(months)
    residuals = np.where(
        np.arange(MONTHS)[:, None] < months, rng.standard_normal((MONTHS, 2000)), np.nan
    )
    estimates = rng.normal(truth, se)
    posterior = judge(estimates, se, residuals, None, 0.1, 0.2).posterior
    low, high = posterior.interval(0.9)
    assert 0.86 < np.mean((low <= truth) & (truth <= high)) < 0.94
    assert np.mean((posterior.mean - truth) ** 2) < 0.6 * np.mean((estimates - truth) ** 2)


@pytest.mark.parametrize(("share", "size", "right"), [(0.2, 2, 80), (0.8, 2, 50), (0.5, 4, 110)])
def test_false_shares_stay_near_q_with_correlated_errors(share, size, right):
    rng = np.random.default_rng(2)
    outcomes = []
    for _ in range(30):
        real = rng.permutation(120) < share * 120
        _, result = judged(real * size * SE, themed_noise(rng, MONTHS, np.arange(120) % 6))
        calls = [(result.negligible, real), (result.tradable, ~real)]
        false = [(called & wrong).sum() / max(called.sum(), 1) for called, wrong in calls]
        outcomes.append([*false, sum((called & ~wrong).sum() for called, wrong in calls)])
    false_negligible, false_tradable, right_calls = np.mean(outcomes, axis=0)
    assert max(false_negligible, false_tradable) <= 0.23
    assert right_calls > right


def test_pure_noise_is_negligible():
    _, result = judged(np.zeros(200), np.random.default_rng(3).standard_normal((MONTHS, 200)))
    assert result.negligible.mean() > 0.95
    assert not result.tradable.any()


def test_themes_pull_their_members_and_a_lone_member_gets_the_zoos_prior():
    rng = np.random.default_rng(4)
    themes = np.r_[np.repeat([0, 1], 60), 2]
    truth, noise = np.where(themes == 1, 0.2, 0.0), rng.standard_normal((MONTHS, 121))
    pooled, themed = judged(truth, noise)[1], judged(truth, noise, themes)[1]
    errors = [np.mean((result.posterior.mean - truth) ** 2) for result in (pooled, themed)]
    assert errors[1] < 0.3 * errors[0]
    assert themed.p_negligible[-1] == pytest.approx(pooled.p_negligible[-1])


def test_an_outlier_keeps_its_alpha_and_leaves_the_rest_alone():
    noise = np.random.default_rng(5).standard_normal((MONTHS, 100))
    result = judged(np.r_[50.0, np.zeros(99)], noise)[1]
    assert result.posterior.mean[0] == pytest.approx(50, abs=0.3)
    assert result.tradable.tolist() == [True] + [False] * 99


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 60), st.floats(0.02, 0.9))
def test_verdicts_obey_their_rules_in_any_order_and_sign(seed, count, q):
    rng = np.random.default_rng(seed)
    truth, themes = rng.normal(0.05, 0.15, count), rng.integers(0, 4, count)
    noise = themed_noise(rng, 100, themes)
    result = judged(truth, noise, themes, q=q)[1]
    p = result.p_negligible
    for wrong in (1 - p[result.negligible], p[result.tradable]):
        assert np.all(wrong < 0.5)
        assert wrong.sum() <= q * len(wrong) + 1e-9
    order = rng.permutation(count)
    mirrored = judged(-truth[order], -noise[:, order], themes[order], q=q)[1]
    np.testing.assert_allclose(mirrored.p_negligible, p[order], atol=1e-9)
    np.testing.assert_array_equal(mirrored.tradable, result.tradable[order])
