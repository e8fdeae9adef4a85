from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize

from factorzoo.methods.backtest.holding import Universe
from factorzoo.methods.backtest.record import Estimates, Sharpe
from factorzoo.methods.backtest.schedule import Schedule
from factorzoo.methods.backtest.tangency import tangency_weights
from tests.methods.models import worlds


def test_the_sharpe_test_holds_its_size_on_three_years():
    """Newey-West errors that are not widened reject about 8% of these samples."""
    tests = [Sharpe.of(noise) for noise in np.random.default_rng(0).normal(size=(2000, 36))]
    assert 0.035 < np.mean([test.above_zero() or test.below_zero() for test in tests]) < 0.062


def test_every_table_has_the_same_error_for_the_same_sharpe_ratio():
    own, rival, factor = np.random.default_rng(0).normal(0.2, 1, (3, 40))
    for against in (None, rival):
        assert Estimates.of(own, factor[:, None], None, against)[-2:] == Sharpe.of(own, against)


def test_weights_are_held_from_the_month_after_their_refit_and_shorts_pay_costs():
    random = np.random.default_rng(0)
    returns, costs = worlds.ragged(worlds.zoo([0.5] * 4, 160)), random.random((160, 4))
    costs[random.random(costs.shape) < 0.2] = np.nan
    schedule = Schedule.each_december(worlds.FIRST + np.arange(160), first_held=30)
    weights = random.normal(size=(len(schedule.refits), 4))
    record = replace(Universe.plain(returns), costs=costs).hold(schedule, weights)
    assert record.rows.tolist() == list(range(30, 160))
    for row in record.rows:
        held = weights[row // 12 - 2]
        paid = np.where(np.isnan(costs[row]), np.nanmean(costs[:row], axis=0), costs[row])
        assert record.gross[row] == pytest.approx(np.nansum(held * returns[row]))
        assert record.net[row] == pytest.approx(record.gross[row] - np.abs(held) @ paid)
    assert record.missing.sum() == np.isnan(returns[30:]).sum()


@pytest.mark.parametrize("seed", range(5))
def test_tangency_weights_are_the_best_after_costs(seed):
    returns = worlds.zoo([0.9, -0.9, 0.3, -0.2, -0.7, 0.6], 200, seed)
    costs, long_only = np.array([0.2, 0.2, 0.4, 0, 0, 0]), np.arange(6) > 3
    universe = replace(Universe.plain(returns), costs=np.tile(costs, (200, 1)), long_only=long_only)
    mean, covariance = returns.mean(axis=0), np.cov(returns.T)

    def loss(sides):
        weights = sides[:6] - sides[6:]
        return weights @ covariance @ weights / 2 - weights @ mean + sides @ np.tile(costs, 2)

    bounds = [(0, None)] * 10 + [(0, 0)] * 2
    sides = optimize.minimize(loss, np.zeros(12), bounds=bounds, tol=1e-14).x
    best = sides[:6] - sides[6:]
    found = tangency_weights(universe, np.arange(6), 0, 199)
    assert found == pytest.approx(best / np.sqrt(best @ covariance @ best), abs=1e-5)
    assert found[4] == 0


def test_signs_and_tangency_weights_know_no_later_return_or_cost():
    random = np.random.default_rng(0)
    returns, costs = worlds.zoo([0.9, -0.9, 0.6], 100), random.random((100, 3)) / 5
    known = replace(Universe.plain(returns), costs=costs, either_sign=np.ones(3, bool))
    later = np.arange(100)[:, None] > 59
    other = replace(
        known,
        returns=np.where(later, -10 * returns[:60].sum(axis=0), returns),
        costs=np.where(later, 5.0, costs),
    )
    assert other.signs(59).tolist() == np.sign(returns[:60].sum(axis=0)).tolist()
    weights = [tangency_weights(each, np.arange(3), 0, 59) for each in (known, other)]
    assert weights[0].any() and weights[0].tolist() == weights[1].tolist()


@pytest.mark.parametrize(("tried", "t"), [(1, 1.960), (10, 2.807), (100, 3.481)])
def test_the_best_of_many_tries_must_clear_bonferronis_hurdle(tried, t):
    assert Sharpe(t + 0.01, 1).above_zero(tried) and not Sharpe(t - 0.01, 1).above_zero(tried)
