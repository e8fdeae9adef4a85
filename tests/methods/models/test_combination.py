from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

from factorzoo.methods.backtest.holding import Universe
from factorzoo.methods.combination.quadratic import maximise
from factorzoo.methods.combination.rule import Refit, broken
from tests.methods.models import worlds
from tests.reference import models as plain


def refit_and_moments(count=12, months=300):
    history = worlds.ragged(worlds.zoo(np.linspace(-0.2, 0.6, count), months))
    known, costs = np.arange(count) != 5, np.linspace(0.1, 0, count)
    universe = replace(
        Universe.plain(history), costs=np.tile(costs, (months, 1)), known_from=months * ~known
    )
    return Refit.at(universe, months - 1, 60), plain.moments(history, known, costs)


@given(st.integers(0, 10**6), st.integers(1, 60), st.integers(1, 30), st.sampled_from([0.05, 1e9]))
def test_the_optimum_meets_the_kuhn_tucker_conditions(seed, series, months, cap):
    random = np.random.default_rng(seed)
    scores = random.normal(size=(series, months)) + 3 * random.normal(size=months)
    scores /= np.linalg.norm(scores, axis=1, keepdims=True)
    gain, upper = random.normal(0.1, 0.2, series), np.full(series, cap)
    v = maximise(gain, scores, upper, random.random(series) if seed % 2 else None)
    assert v == pytest.approx(np.clip(gain - scores @ (v @ scores), 0, upper), abs=1e-9)


@pytest.mark.parametrize(("count", "months"), [(12, 300), (300, 200)])
def test_the_exposures_are_those_of_non_negative_least_squares(count, months):
    refit, (columns, gains, volatilities, shrunk) = refit_and_moments(count, months)
    assert refit.columns.tolist() == columns and refit.volatility == pytest.approx(volatilities)
    assert refit.exposures() == pytest.approx(plain.exposures(gains, shrunk), abs=1e-10)


def test_capped_weights_are_the_best_that_meet_the_target():
    refit, (_, gains, volatilities, shrunk) = refit_and_moments()
    cap = 0.8 * refit.weights(1.0).max()
    best = optimize.minimize(
        lambda v: -v @ gains,
        np.zeros(len(gains)),
        bounds=[(0, cap * volatility) for volatility in volatilities],
        constraints={"type": "ineq", "fun": lambda v: 1 - v @ shrunk @ v},
        tol=1e-12,
    )
    weights = refit.weights(1.0, cap)
    assert weights == pytest.approx(best.x / volatilities, abs=1e-5)
    assert weights.max() == pytest.approx(cap)
    assert refit.risk(weights * volatilities) == pytest.approx(1)


def test_a_tight_cap_leaves_the_risk_under_the_target():
    refit, _ = refit_and_moments()
    assert refit.weights(1.0, 0.01) == pytest.approx(0.01 * (refit.sharpe > 0))


def test_the_sharpe_ratio_added_is_that_of_a_refit():
    refit, (columns, gains, _, shrunk) = refit_and_moments()

    def sharpe(kept):
        v = plain.exposures(gains[kept], shrunk[np.ix_(kept, kept)])
        return v @ gains[kept] / np.sqrt(v @ shrunk[np.ix_(kept, kept)] @ v)

    places = np.arange(len(columns))
    expected = [sharpe(places) - sharpe(np.delete(places, place)) for place in places]
    assert refit.added_sharpe(places) == pytest.approx(expected, abs=1e-10)


def test_broken_series_are_those_of_a_plain_loop_and_noise_is_seldom_one():
    history = worlds.ragged(worlds.zoo([0.0] * 2000, 200))
    assert broken(history).mean() < 0.005
    history[-36:, :300] -= 1.3
    history[-12:, 300:600] -= 2.2
    history[:150, ::7] = np.nan
    found = broken(history[:, :600])
    assert found.tolist() == [plain.is_broken(own) for own in history.T[:600]]
    assert 0.2 < found[:300].mean() < 0.8 and 0.2 < found[300:].mean() < 0.8
