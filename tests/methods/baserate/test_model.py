import numpy as np
import pytest

from factorzoo.methods.baserate.forecasts import Autoregression
from factorzoo.methods.baserate.model import Forecasts
from factorzoo.methods.baserate.pooling import pool
from factorzoo.methods.baserate.strategies import HeldVariables, TradingRule, directions, earn
from tests.reference import base_rate as reference

nan = np.nan


def test_strategies_match_plain_loops():
    rng = np.random.default_rng(0)
    slope = rng.normal(0.2, 1, (110, 6))
    variance = slope**2 - 0.5
    entry, direction = np.array([-9, 0, 8, 20, 75, 200]), np.array([1.0, -1, 1, 1, -1, 1])
    model = Forecasts.fit(slope, variance, entry, direction, Autoregression(3, 60))
    earned, prior = reference.strategies(slope, variance, entry, direction)
    found = {
        (t, name): (e.gross[t], e.net[t], e.held[t])
        for name, e in model.earnings(TradingRule(1, 5, False, 1)).items()
        for t in np.flatnonzero(np.isfinite(e.gross))
    }
    assert found.keys() == earned.keys()
    np.testing.assert_allclose([found[key] for key in earned], list(earned.values()))
    np.testing.assert_allclose(model.prior.pooled[60:110], list(prior.values()))
    assert {name for (_, name), (_, _, held) in earned.items() if held} == set(
        model.holdings(TradingRule(1, 5, False, 1))
    )


def test_the_floor_comes_after_the_mean_and_others_need_two():
    prior = pool(np.array([[-3.0, 1, 5], [-3, 1, nan], [nan, nan, nan]]))
    np.testing.assert_array_equal(prior.pooled, [1, 0, nan])
    np.testing.assert_array_equal(prior.others, [[3, 1, 0], [nan, nan, 0], [nan, nan, nan]])


def test_a_learnt_direction_is_not_used_before_it_is_known():
    slope = np.repeat([[-1.0], [-1], [-1], [9], [9]], 3, axis=1)
    found = directions(slope, np.array([nan, nan, 1]), np.array([2, 0, 1]), window=3)
    expected = [[nan, nan, -1, -1, -1, -1], [nan, nan, nan, -1, -1, -1], [nan, 1, 1, 1, 1, 1]]
    np.testing.assert_array_equal(found.T, expected)


def test_only_the_absolute_rule_holds_a_forecast_of_the_wrong_sign():
    forecast, direction = np.array([0.3, -0.3, 0.2, nan]), np.ones(4)
    assert TradingRule(1, 5, False, 1).holds(forecast, direction).tolist() == [
        True,
        False,
        False,
        False,
    ]
    assert TradingRule(1, 5, True, 1).holds(forecast, direction).tolist() == [
        True,
        True,
        False,
        False,
    ]


def test_empty_months_cost_nothing_and_missing_returns_are_counted():
    held = np.array([[1, 1], [0, 0], [1, 1], [1, 0], [0, 0]], dtype=bool)
    returns = np.array([[2.0, 4], [2, 4], [nan, 4], [nan, 4], [2, 4]])
    earned = earn(HeldVariables(held, np.arange(5) < 4), returns, cost=1)
    np.testing.assert_array_equal(earned.gross, [3, 0, 4, nan, nan])
    np.testing.assert_array_equal(earned.net, [2, 0, 3, nan, nan])
    assert earned.unpriced.tolist() == [0, 0, 1, 1, 0]


@pytest.mark.parametrize("month", [61, 90, 139])
def test_the_future_changes_no_forecast_or_holding(month):
    rng = np.random.default_rng(month)
    slope = rng.normal(0.2, 1, (140, 8))
    changed = slope.copy()
    changed[month:] = np.where(rng.random((140 - month, 8)) < 0.3, nan, -50 * slope[month:])
    entry = np.array([0, 0, 0, 0, 30, 70, 90, 120])
    before, after = (
        Forecasts.fit(data, data**2, entry, np.full(8, nan), Autoregression(3, 60))
        for data in (slope, changed)
    )
    past = slice(month + 1)
    np.testing.assert_array_equal(before.adjusted()[past], after.adjusted()[past])
    for name, holdings in before.holdings(TradingRule(1, 5, False, 1)).items():
        np.testing.assert_array_equal(
            holdings.held[past], after.holdings(TradingRule(1, 5, False, 1))[name].held[past]
        )
    assert not np.array_equal(before.forecast[month + 1], after.forecast[month + 1], equal_nan=True)
