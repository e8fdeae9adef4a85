import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import factorzoo
from factorzoo import simulate
from tests.helpers import refused


@pytest.fixture(scope="module")
def result():
    return simulate()


def test_the_moment_estimate_is_unbiased_and_a_mean_adds_its_square(result):
    priors, means = result.priors.filter(result.priors["prior"] != "student_t"), result.means
    assert ((priors["moment"] - priors["variance"]).abs() < 4 * priors["moment_se"]).all()
    assert ((means["moment"] - 1 - means["mean"] ** 2).abs() < 4 * means["moment_se"]).all()
    heavy = result.priors.filter(prior="student_t")
    assert (heavy["moment"] / heavy["variance"]).median() == pytest.approx(1, abs=0.1)


def test_the_floor_has_the_bias_that_integration_gives(result):
    def expected(variance):
        return stats.norm(0, np.sqrt(variance + 1)).expect(lambda b: 2 * (b * b - 1), lb=1)

    assert expected(0.25) == pytest.approx(0.69, abs=0.005)
    for row in result.floor.rows(named=True):
        assert abs(row["constrained"] - expected(row["variance"])) < 4 * row["constrained_se"]


def test_where_each_objective_is_least():
    minima = simulate(runs=60_000).minima
    truth = minima["variance"].to_numpy()
    assert_allclose(minima["ridge"], truth, rtol=0.08)
    assert_allclose(minima["cross_validated"] / minima["ridge"], 0.9, rtol=0.04)
    assert_allclose(minima["laplace_likelihood"], truth, rtol=0.08)
    assert_allclose(minima["lasso_printed"], [2.5, 8.6, 28], rtol=0.3)
    assert_allclose(minima["lasso_halved"], minima["lasso_printed"] / 4)


def test_pure_noise_looks_tradable_once_floored():
    noise = simulate(se=0.5).floor.filter(variance=0).row(0, named=True)
    assert noise["base_rate"] == 0
    assert noise["constrained_base_rate"] == pytest.approx(0.56, abs=0.02)


def test_densities_integrate_to_one(result):
    width = result.densities["slope"].diff().mean()
    assert_allclose(np.array(result.densities.drop("slope").sum().row(0)) * width, 1, atol=1e-3)


@pytest.mark.parametrize(
    "option",
    [{"runs": 201}, {"stocks": 40}, {"se": 2}, {"threshold": 2}, {"scale": 1}, {"seed": 1}],
)
def test_each_option_changes_the_result(option):
    usual = simulate(runs=200).floor
    assert simulate(runs=200).floor.equals(usual)
    assert not simulate(**{"runs": 200, **option}).floor.equals(usual)


@pytest.mark.parametrize(
    "option",
    [
        {"runs": 0},
        {"runs": 200.5},
        {"stocks": 10},
        {"se": float("nan")},
        {"scale": 0},
        {"seed": -1},
    ],
)
def test_bad_settings_are_refused(option):
    with refused(f"--{next(iter(option))} must"):
        simulate(**option)


def test_the_command_saves_what_the_function_returns(result, cli, tmp_path):
    done = cli("simulate", "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    assert result.summary() in done.stdout
    saved = factorzoo.load(tmp_path)
    assert all(saved.tables()[name].equals(table) for name, table in result.tables().items())
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("<figure") >= 7
