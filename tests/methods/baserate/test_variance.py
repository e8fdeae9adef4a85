import numpy as np
import pytest
from scipy import integrate, optimize, stats

from factorzoo.methods.baserate import variance
from tests.reference import base_rate as reference


def market(seed, beta):
    rng = np.random.default_rng(seed)
    x = stats.zscore(rng.normal(size=400), ddof=1)
    r = beta * x + 20 * rng.normal(size=400)
    return x, r - r.mean()


@pytest.mark.parametrize(("seed", "beta"), [(0, 0.0), (1, 2.0), (2, -4.0), (3, 0.5), (4, 0.0)])
def test_constrained_minimises_the_penalised_ridge_error(seed, beta):
    x, r = market(seed, beta)
    slope, se = reference.slope(x, r)

    def objective(v2):
        shrinkage = v2 / (v2 + se**2)
        return np.sum((r - shrinkage * slope * x) ** 2) / 399 + 2 * shrinkage * se**2

    best = optimize.minimize_scalar(objective, bounds=(0, 100), options={"xatol": 1e-9})
    assert variance.constrained_variance(slope, se) == pytest.approx(best.x, abs=1e-3)


@pytest.mark.parametrize(("seed", "beta"), [(0, 0.0), (1, 2.0), (2, -4.0), (3, 1.5)])
def test_cv_minimises_the_held_out_error(seed, beta):
    x, r = market(seed, beta)
    _, se = reference.slope(x, r)
    folds = [np.arange(400) % 10 == k for k in range(10)]

    def error(v2):
        fitted = [x[~f] @ r[~f] / (x[~f] @ x[~f]) * v2 / (v2 + se**2) for f in folds]
        return sum(np.sum((r[f] - b * x[f]) ** 2) for f, b in zip(folds, fitted, strict=True))

    best = optimize.minimize_scalar(error, bounds=(0, 200), options={"xatol": 1e-9})
    sums = np.array([[x[f] @ r[f], x[f] @ x[f]] for f in folds]).T
    closed = variance.cv_variance(variance.cv_shrinkage(*sums), se)
    assert closed == pytest.approx(best.x, abs=1e-3, rel=1e-4)


@pytest.mark.parametrize("truth", [0.25, 1.0, 4.0])
def test_a_known_variance_is_recovered(truth):
    rng = np.random.default_rng(5)
    se = rng.uniform(0.5, 1.5, 40_000)
    slope = rng.laplace(0, np.sqrt(truth / 2), len(se)) + se * rng.normal(size=len(se))
    assert variance.moment_variance(slope, se).mean() == pytest.approx(truth, rel=0.04, abs=0.03)
    assert variance.laplace_variance(slope, se) == pytest.approx(truth, rel=0.04, abs=0.03)
    assert variance.constrained_variance(slope, se).mean() > truth + 0.15


@pytest.mark.parametrize(("x", "se", "v2"), [(0.3, 1, 1), (-6, 0.5, 4), (2, 1, 0.01), (9, 0.1, 1)])
def test_the_laplace_likelihood_is_the_convolution(x, se, v2):
    def density(b):
        return stats.laplace.pdf(b, scale=np.sqrt(v2 / 2)) * stats.norm.pdf(x, b, se)

    expected = integrate.quad(density, -15, 15, points=[0, x], epsabs=0, limit=200)[0]
    found = variance.laplace_log_likelihood(np.array([x], float), np.array([se], float), v2)
    assert found[0] == pytest.approx(np.log(expected), abs=1e-6)


def test_laplace_without_noise_or_without_signal():
    assert variance.laplace_variance(np.array([1.0, -3.0, np.nan]), np.zeros(3)) == 8
    assert variance.laplace_variance(np.array([0.1, -0.2]), np.ones(2)) == 0


def test_exceedance_is_two_sided():
    found = variance.exceedance(np.array([0.0, 4.0, np.nan]), 1.0)
    np.testing.assert_allclose(found, [0, 2 * stats.norm.cdf(-0.5), np.nan])


@pytest.mark.parametrize(("estimate", "se"), [(1.0, 0.4), (-2.0, 1.5), (0.0, 0.8)])
def test_a_new_result_agrees_with_simulated_ones_like_it(estimate, se):
    rng = np.random.default_rng(0)
    truth = 5 * rng.normal(0, 0.3, 1_000_000)
    alike = truth[np.abs(truth + rng.normal(0, se, len(truth)) - estimate) < 0.05]
    found = variance.new_result(estimate, se, variance=0.09, scale=5, threshold=1)
    expected = alike.mean(), alike.std(), np.mean(abs(alike) > 1), np.mean(abs(truth) > 1)
    assert found == pytest.approx(expected, abs=0.02)


def test_no_result_moves_a_prior_of_zero():
    assert variance.new_result(9, 0.1, variance=0, scale=5, threshold=1).probability == 0
