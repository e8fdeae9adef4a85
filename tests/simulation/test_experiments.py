"""The drawn sums against markets drawn stock by stock, and the objectives against plain code."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

from factorzoo.methods.baserate.variance import constrained_variance, cv_shrinkage
from factorzoo.simulation import experiments
from factorzoo.simulation.experiments import PRIORS, CrossSection, Runs


def stock_by_stock(rng, truth, stocks, se, folds):
    n = stocks - 1
    x = stats.zscore(rng.standard_normal((len(truth), stocks)), axis=1, ddof=1)
    r = truth[:, None] * x + se * np.sqrt(n) * rng.standard_normal(x.shape)
    r -= r.mean(axis=1, keepdims=True)
    slope = (x * r).sum(axis=1) / n
    errors = np.sqrt(((r - slope[:, None] * x) ** 2).sum(axis=1) / ((n - 1) * n))
    member = np.arange(stocks)[::-1, None] % folds == np.arange(folds)[::-1]
    return Runs(truth, slope, errors, (x * r) @ member, (x * x) @ member), x, r, member


@pytest.mark.parametrize(("stocks", "runs"), [(33, 40_000), (1_000, 3_000)])
def test_the_sums_have_the_distribution_of_stock_level_draws(stocks, runs):
    rng = np.random.default_rng(0)
    quick = CrossSection(stocks, 0.7).draw(rng, rng.standard_normal(runs), folds=10)
    slow, *_ = stock_by_stock(rng, rng.standard_normal(runs), stocks, 0.7, folds=10)
    for statistic in (
        lambda s: s.slope - s.truth,
        lambda s: s.se,
        lambda s: (s.slope - s.truth) / s.se,
        lambda s: s.fold_xx[:, 0],
        lambda s: s.fold_xr[:, -1],
        lambda s: s.fold_xr.std(axis=1) / s.se,
        lambda s: cv_shrinkage(s.fold_xr, s.fold_xx),
    ):
        assert stats.ks_2samp(statistic(quick), statistic(slow)).pvalue > 0.001


def test_one_fold_gives_students_t():
    runs = CrossSection(30, 2.0).draw(np.random.default_rng(0), np.zeros(200_000))
    assert stats.kstest(runs.slope / runs.se, stats.t(28).cdf).pvalue > 0.01
    assert np.mean(runs.se**2) == pytest.approx(4, rel=0.005)


def test_the_objectives_are_errors_over_stocks():
    rng = np.random.default_rng(1)
    runs, (x,), (r,), member = stock_by_stock(rng, np.array([2.5]), 50, 1.0, folds=10)
    candidates, se2 = np.array([0.3, 2.0, 9.0]), runs.se[0] ** 2

    def error(slope):
        return np.sum((r - slope * x) ** 2) / 49

    least = error(runs.slope[0])
    held_out = member @ [x[~k] @ r[~k] / (x[~k] @ x[~k]) for k in member.T]
    ridge, validated, lasso = [], [], []
    for candidate in candidates:
        shrinkage = 1 / (1 + se2 / candidate)
        ridge.append(error(shrinkage * runs.slope[0]) + 2 * shrinkage * se2 - least)
        validated.append(error(shrinkage * held_out) - least)
        penalty = np.sqrt(8 / candidate) * se2
        slope = optimize.minimize_scalar(lambda b, p=penalty: error(b) + p * abs(b), tol=1e-12).x
        lasso.append(error(slope) + 2 * (abs(slope) > 1e-6) * se2 - least)
    assert_allclose(experiments.ridge_fit(runs, candidates), ridge)
    assert_allclose(experiments.cross_validated_fit(runs, candidates), validated)
    assert_allclose(experiments.lasso_fit(runs, candidates, 0.5), lasso, rtol=1e-5)

    grid = np.geomspace(0.01, 100, 4_000)
    best = grid[experiments.ridge_fit(runs, grid).argmin()]
    assert best == pytest.approx(constrained_variance(runs.slope, runs.se)[0], rel=0.005)


@pytest.mark.parametrize(
    ("prior", "law"),
    [
        ("normal", stats.norm()),
        ("laplace", stats.laplace(scale=2**-0.5)),
        ("student_t", stats.t(3, scale=3**-0.5)),
    ],
)
def test_each_prior_has_unit_variance(prior, law):
    assert law.var() == pytest.approx(1)
    assert stats.kstest(PRIORS[prior](np.random.default_rng(0), 50_000), law.cdf).pvalue > 0.01


def test_published_runs_match_the_truncated_normal():
    truth, slope, share = CrossSection(1_000, 1.0).draw_published(
        np.random.default_rng(0), 1.0, 50_000
    )
    tail = stats.truncnorm(1.962 / np.sqrt(2), np.inf, scale=np.sqrt(2))
    assert len(truth) == 50_000
    assert share == pytest.approx(2 * stats.norm.sf(1.962 / np.sqrt(2)), abs=0.003)
    assert np.abs(slope).mean() == pytest.approx(tail.mean(), abs=0.01)
    assert np.mean(np.sign(slope) * truth) == pytest.approx(tail.mean() / 2, abs=0.015)
