"""What an audit does with a holdout, with blends and skew, and with what a sort knew."""

import re

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from polars.testing import assert_frame_equal
from scipy import stats

import factorzoo
from factorzoo import Source, audit
from factorzoo.data.files.months import format_months
from factorzoo.data.series.periodic import read_periodic
from tests.helpers import refused

MONTHS = format_months(12 * 1990 + np.arange(300))
HOLDOUT, EARLIER = "2005-01", 180


def framed(returns):
    names = [f"s{i:02}" for i in range(returns.shape[1])]
    return pl.DataFrame(returns / 50, names, orient="row").insert_column(0, MONTHS)


def noise(seed=0, lead=0.0):
    returns = np.random.default_rng(seed).standard_normal((300, 40))
    returns[:, 0] += lead
    return returns


def with_blend(returns, rows=slice(None)):
    best = np.argsort(-returns[rows].mean(axis=0))[:8]
    return np.column_stack([returns, returns[:, best].mean(axis=1)])


def sentences(result):
    return len(re.split(r"(?<=\.) (?=[A-Z])", result.finding))


def test_the_holdout_decides_and_agrees_with_statsmodels():
    returns = noise(lead=0.3)
    found = audit(framed(returns), holdout=HOLDOUT)
    fit = sm.OLS(returns[EARLIER:, 0], np.ones(120)).fit(cov_type="HAC", cov_kwds={"maxlags": 4})
    assert (found.best, found.verdict, found.survivors) == ("s00", "real", ["s00"])
    assert found.finalists["t"][0] == pytest.approx(fit.tvalues[0])
    assert stats.norm.isf(found.p_holdout) == pytest.approx(fit.tvalues[0], rel=0.08)
    assert found.findable_sharpe == pytest.approx((1.645 + 0.842) / 10**0.5, abs=1e-3)
    assert sentences(found) == 3
    returns[EARLIER:, 0] -= 0.3
    faded = audit(framed(returns), holdout=HOLDOUT)
    assert (faded.p_best, faded.verdict, faded.survivors) == (found.p_best, "unproven", [])
    assert "finds a true Sharpe ratio of 0.8 four times in five" in faded.finding


def test_the_holdout_chooses_neither_the_winner_nor_its_sign():
    returns = noise(1, lead=-0.3)
    one = audit(Source(framed(returns), signs="unknown"), holdout=HOLDOUT)
    returns[EARLIER:] = noise(2, lead=0.9)[EARLIER:]
    other = audit(Source(framed(returns), signs="unknown"), holdout=HOLDOUT)
    assert_frame_equal(one.trials, other.trials)
    assert (one.verdict, other.verdict, other.best) == ("real", "unproven", "s00")
    assert "s00 (reversed)" in one.finding
    assert other.holdout_sharpe < -2


def test_finalists_share_the_level():
    trials = framed(noise(lead=0.3))
    alone = audit(trials, holdout=HOLDOUT)
    three = audit(trials, holdout=HOLDOUT, finalists="s05,s00,s07")
    assert three.best == "s00"
    assert three.p_holdout == pytest.approx(3 * alone.p_holdout)
    assert three.findable_sharpe > alone.findable_sharpe


def test_a_holdout_that_picked_among_finalists_is_no_live_record():
    returns = noise(lead=0.3)
    returns[EARLIER:, 5] += 0.6
    found = audit(framed(returns), holdout=HOLDOUT, finalists="s00,s05")
    assert (found.best, found.handover().known["s05"].chosen_until) == ("s05", "2014-12")


def test_a_blend_that_beats_the_luck_of_any_blend_is_real():
    returns = noise()
    returns[:, :8] += 0.25
    found = audit(framed(with_blend(returns)))
    assert (found.best, found.verdict) == ("s40", "real")


def test_a_blend_of_the_best_is_unproven_but_hides_no_real_trial():
    found = audit(framed(with_blend(noise()).round(3)))
    assert found.sharpe > found.needed_sharpe
    assert (found.best, found.verdict, found.expected_sharpe) == ("s40", "unproven", None)
    assert "it behaves like a blend of other trials" in found.finding
    real = audit(framed(with_blend(noise(lead=0.22))))
    assert real.trials["name"][0] == "s40"
    assert (real.best, real.verdict, real.survivors) == ("s00", "real", ["s00"])


def test_the_mean_of_all_trials_is_no_adaptive_blend():
    returns = noise() + 0.05
    assert audit(framed(np.column_stack([returns, returns.mean(axis=1)]))).survivors == ["s40"]


def test_a_holdout_allows_for_rare_losses_and_gives_no_credit_for_rare_gains():
    jumps = np.random.default_rng(0).exponential(size=(300, 40)) - 1
    for sign in (1, -1):
        returns = sign * jumps
        returns[:, 0] = 0.3 + np.r_[noise()[:150, 0], -noise()[:150, 0]]  # No skew of its own.
        found = audit(framed(returns), holdout=HOLDOUT)
        plain = stats.norm.isf(audit(framed(returns[:, :1]), holdout=HOLDOUT).p_holdout)
        # Hall's transformation, for the 120 months of the holdout.
        a = min(np.median(stats.skew(returns)), 0) / (3 * 120**0.5)
        expected = plain + a * plain**2 + a**2 * plain**3 / 3 + a / 2
        assert stats.norm.isf(found.p_holdout) == pytest.approx(expected, rel=0.02)


def test_a_put_seller_whose_crash_has_not_come_is_unproven():
    random = np.random.default_rng(0)
    crashes = random.random((300, 40)) < 0.015
    crashes[:, 0] = False
    found = audit(framed(0.04 * random.standard_normal((300, 40)) + 0.015 - crashes))
    assert found.sharpe > 1
    assert found.verdict == "unproven"
    assert found.expected_sharpe < 0.3
    assert "rare large losses" in found.finding


@pytest.fixture(scope="module")
def panel():
    random, stocks = np.random.default_rng(0), 60
    names = ["slow", "fast", "a", "b", "c"]
    signals = {name: random.standard_normal((300, stocks)) for name in names}
    signals["slow"] = signals["slow"] / 20 + random.standard_normal(stocks)
    returns = 0.05 * random.standard_normal((300, stocks))
    returns += 0.003 * (signals["fast"] - signals["slow"])
    columns = {name: x.ravel() for name, x in {**signals, "ret_lead1m": returns}.items()}
    keys = {"id": np.tile(np.arange(stocks), 300), "month": np.repeat(MONTHS.to_numpy(), stocks)}
    return pl.DataFrame(keys | columns)


@pytest.fixture(scope="module")
def sorted_(panel):
    return factorzoo.sort(panel, timing="lead", portfolio=5, trade_cost=0.4, designs=False)


def test_a_sorts_trials_are_net_of_costs_in_their_direction(sorted_):
    found, own = audit(sorted_), sorted_.signals.filter(signal="slow").row(0, named=True)
    assert (found.best, found.survivors, found.trials["direction"][0]) == ("slow", ["slow"], -1)
    assert found.trials["mean"][0] == pytest.approx(own["reversed_net"])
    assert found.trials.filter(name="fast")["sharpe"][0] < 0
    assert "slow (reversed), beats luck after" in found.finding
    assert "Almost no stock leaves" in found.finding


def test_a_chosen_sign_is_a_second_try():
    trial = framed(noise(lead=0.1)[:, :1])
    given, chosen = (audit(Source(trial, signs=x), bootstraps=4000) for x in (None, "unknown"))
    assert chosen.p_best == pytest.approx(2 * given.p_best, rel=0.3)


def test_trials_that_were_left_out_still_count(sorted_):
    whole, picked = audit(sorted_), audit(Source(sorted_, columns=["slow"]))
    assert picked.settings["tried"] == 5
    assert picked.needed_sharpe == pytest.approx(whole.needed_sharpe, rel=0.1)
    sealed, seen = (audit(x, holdout=HOLDOUT) for x in (sorted_, Source(sorted_, columns="slow")))
    assert seen.p_holdout > 4 * sealed.p_holdout


def test_suspect_stays_suspect(panel):
    prices = panel.select("id", "month", "ret_lead1m", adj_close="slow")
    found = audit(factorzoo.sort(prices, timing="lead", designs=False))
    assert (found.verdict, found.survivors) == ("suspect", [])
    assert found.handover().known["adj_close"].suspect


def test_the_winner_is_handed_on_with_its_facts(sorted_, tmp_path):
    found = audit(sorted_, holdout=HOLDOUT, out=tmp_path)
    for given in (found, tmp_path):
        series = read_periodic(given)
        known = series.about("slow")
        assert (known.direction, known.tried, known.chosen_until) == (-1, 5, "2004-12")
        assert (known.p_search, known.only_survivors) == (found.p_holdout, True)
        expected = sorted_.returns.filter(signal="slow")
        np.testing.assert_allclose(series.percent[:, 0], expected["gross"])
        np.testing.assert_allclose(series.costs.percent[:, 0], expected["cost"])
    assert factorzoo.load(tmp_path).summary() == found.summary()
    with refused("was chosen on the months up to 2004-12"):
        audit(found, holdout="2000-01")
