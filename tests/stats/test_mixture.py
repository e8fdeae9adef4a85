import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from factorzoo.stats.mixture import Mixture

WEIGHTS, MEANS, SDS = [0.2, 0.5, 0.3], [-1.0, 0.5, 4.0], [0.5, 1.0, 0.2]


def test_agrees_with_scipy():
    ours = Mixture.of(WEIGHTS, MEANS, SDS)
    parts = [stats.Normal(mu=mean, sigma=sd) for mean, sd in zip(MEANS, SDS, strict=True)]
    theirs = stats.Mixture(parts, weights=WEIGHTS)
    assert ours.mean[0] == pytest.approx(theirs.mean())
    assert ours.sd[0] == pytest.approx(theirs.standard_deviation())
    assert ours.below(0.3)[0] == pytest.approx(theirs.cdf(0.3))
    assert ours.above(0.3)[0] == pytest.approx(theirs.ccdf(0.3))
    assert ours.within(0.7)[0] == pytest.approx(theirs.cdf(-0.7, 0.7))
    assert ours.density(0.3)[0] == pytest.approx(theirs.pdf(0.3))
    assert np.ravel(ours.interval(0.9)) == pytest.approx(theirs.icdf(np.array([0.05, 0.95])))


def test_updating_is_bayes_rule():
    prior = Mixture.of(WEIGHTS, MEANS, SDS)
    grid = np.linspace(-8, 8, 4001)
    heights = stats.norm.pdf(grid[:, None], MEANS, SDS) @ WEIGHTS * stats.norm.pdf(2.5, grid, 1.2)
    heights /= heights.sum()
    posterior = prior.given(2.5, 1.2)
    assert posterior.mean[0] == pytest.approx(heights @ grid)
    assert posterior.sd[0] ** 2 == pytest.approx(heights @ grid**2 - (heights @ grid) ** 2)


def test_a_point_mass_holds_the_quantiles_that_fall_in_it():
    low, high = Mixture.of([0.8, 0.2], [0, 10], [0, 1]).interval(0.9)
    assert (low[0], high[0]) == (0, pytest.approx(10 + stats.norm.ppf(0.75)))
    assert Mixture.of(1.0, 0.0, 0.0).quantile(0.05)[0] == 0
    assert np.ravel(Mixture.of([0.99, 0.01], [0, 10], [0, 1]).interval(0.9)).tolist() == [0, 0.1]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 10**6), st.floats(0.01, 0.99))
def test_quantiles_invert_the_distribution(seed, probability):
    rng = np.random.default_rng(seed)
    means, sds = rng.normal(0, 5, (50, 5)), rng.uniform(0.05, 2, (50, 5))
    means[:, 0] = sds[:, 0] = 0
    mixture = Mixture(rng.dirichlet(np.full(5, 0.3), 50), means, sds)
    value = mixture.quantile(probability)
    assert np.all(mixture.below(value - 1e-3) <= probability)
    assert np.all(mixture.below(value + 1e-3) >= probability)
