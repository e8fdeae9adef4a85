"""The headline of a base-rate run: what could fool it, what it inherits, and the paper's view."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.stats import norm

from factorzoo import Source, base_rate
from factorzoo.data.files.results import Handover
from factorzoo.data.known import Known
from tests.commands.test_base_rate import PANEL, SIMULATED, noise_zoo, run
from tests.helpers import refused


@dataclass
class Earlier:
    """An earlier command's result: returns in % with their costs, and facts about them."""

    returns: pl.DataFrame
    known: dict

    def handover(self):
        return Handover("returns", self.known)


def earlier(zoo, cost=None, **facts):
    long = zoo.unpivot(index="month", variable_name="name", value_name="gross")
    long = long.with_columns(pl.col("gross") * 100, cost=pl.lit(cost, pl.Float64), in_zoo=True)
    names = zoo.drop("month").columns
    return Earlier(long, {name: Known(ours=True, **facts.get(name, {})) for name in names})


def sentences(result):
    return re.split(r"(?<=\.) (?=[A-Z])", result.finding)


def said(result):
    return " ".join(result.summary().split())


@pytest.fixture(scope="module")
def result():
    return run()


@pytest.fixture(scope="module")
def steady():
    """Three steady premia among wild noise, on which the base rate gains."""
    return noise_zoo(400, sd=0.08).with_columns(pl.col("s000", "s001", "s002") / 8 + 0.02)


def test_the_wide_panel_survives_its_extreme_returns(shared):
    found = base_rate(
        f"{shared}/stocks/us_wide_panel.parquet::columns=momentum,reversal,low_vol",
        timing="same-month",
    )
    assert found.outlook["base_rate"] == pytest.approx(found.without_extremes["monthly"], abs=0.02)
    assert found.prior["variance"].mean() == pytest.approx(1.60, abs=0.005)
    assert "extreme stock returns" in found.finding


def test_one_extreme_return_leaves_the_base_rate_standing(result):
    cell = (pl.col("id") == 3) & (pl.col("month") == "2006-01")
    wild = run(PANEL.with_columns(ret=pl.when(cell).then(8000.0).otherwise("ret")))
    assert wild.slopes["variance"].min() == -16
    assert wild.outlook["base_rate"] == pytest.approx(result.outlook["base_rate"], abs=0.05)
    assert len(sentences(wild)) == 3 and "extreme stock returns" in sentences(wild)[2]
    assert any(facts.extreme_returns for facts in wild.handover().known.values())
    assert not any(facts.extreme_returns for facts in result.handover().known.values())


@pytest.mark.parametrize(("months", "judged"), [(95, False), (96, True)])
def test_no_strategy_is_reported_on_under_36_months(months, judged):
    found = base_rate(noise_zoo(months))
    for name in ("performance", "net_of_threshold", "sharpe_test", "alphas", "robustness"):
        assert bool(getattr(found, name).height) == judged, name
    assert ("earned" in found.finding) == ("cumulative_returns" in found.page().charts) == judged
    assert ("strategy, gross" in found.summary()) == judged


def test_the_benchmark_is_reported_alone_until_the_adjusted_strategy_has_36_months():
    catalog = pl.DataFrame({"name": ["s000", "s001", "s002"], "published": "1988-12"})
    found = base_rate(noise_zoo(series=3), catalog=catalog)
    assert found.strategies.filter(strategy="adjusted")["gross"].count() == 32
    assert set(found.performance["strategy"]) == {"benchmark"} and found.selection.is_empty()
    assert "cannot be judged" in found.finding and found.to_html()


def test_as_printed_is_the_papers_options_and_each_can_be_overruled():
    options = {"estimator": "constrained", "cap": math.inf, "scale": 1, "absolute": True}
    printed, by_hand = run(as_printed=True, threshold=0.5), run(**options, threshold=0.5, cost=0.5)
    for name, table in by_hand.tables().items():
        assert_frame_equal(getattr(printed, name), table)
    assert "follows the paper's text." in said(printed)
    assert "Nothing caps the variance" in said(printed)
    assert "Nothing caps the variance" not in said(run(as_printed=True, cap=16))
    ours = run(as_printed=True, scale=5, absolute=False)
    assert [ours.settings[name] for name in options] == ["constrained", math.inf, 5, False]
    assert "but for your own --scale" in said(ours)
    assert base_rate(noise_zoo(), as_printed=True).cost == 1


def test_the_summary_has_the_papers_rate_and_the_papers_measure(result):
    unscaled = 2 * norm.sf(1 / result.outlook["variance"] ** 0.5)
    facts = {fact.label: fact.value for fact in result.headline().facts}
    assert facts["The same, unscaled"] == f"{unscaled:.0%}" != facts["Monthly base rate"]
    net = result.strategies.filter(strategy="adjusted")["net"]
    sharpe = f"{12**0.5 * net.mean() / net.std():.2f}".replace("-", "−")
    assert facts["Net Sharpe ratio"] == sharpe
    assert f"Net Sharpe ratio {sharpe} " in said(run(cost=0))


def test_the_finding_says_when_the_papers_measure_disagrees():
    zoo = noise_zoo(400, 30, sd=0.02).with_columns(pl.exclude("month") + 0.009)
    zoo = zoo.with_columns(pl.col("s000", "s001") + 0.02)
    found = base_rate(zoo)
    assert not found.gain
    assert "By the paper's own measure" in sentences(found)[2] and "wins by" in found.finding


def test_the_finding_says_when_the_papers_measure_denies_our_gain(steady):
    found = base_rate(steady, cap=0.3, signed=True)
    ratios = pl.when(column="adjusted").then(0.2).otherwise(0.5)
    denied = replace(found, net_of_threshold=found.net_of_threshold.with_columns(sharpe=ratios))
    assert found.gain and "loses by" not in found.summary()
    assert "the base rate loses by 0.20 to 0.50" in sentences(denied)[2]


def test_as_printed_pays_the_threshold_and_not_the_series_own_costs(steady):
    found = base_rate(earlier(steady, 0.1), as_printed=True, threshold=0.5)
    trading = found.strategies.filter(pl.col("held") > 0)
    assert trading.height
    np.testing.assert_allclose(trading["gross"] - trading["net"], 0.5)


@pytest.mark.parametrize(("negative", "series"), [(2, 4), (5, 30)])
def test_a_few_losers_do_not_look_unsigned(negative, series):
    means = np.where(np.arange(series) < negative, -0.02, 0.02)
    zoo = noise_zoo(90, series).with_columns(pl.nth(i) + mean for i, mean in enumerate(means))
    assert "unsigned" not in base_rate(zoo).summary()


def test_unsigned_returns_are_said_to_look_so():
    signs = np.resize([0.02, -0.02], 12)
    zoo = noise_zoo().with_columns(pl.nth(i) + mean for i, mean in enumerate(signs))
    assert "6 of 12 means are negative" in (found := base_rate(zoo)).finding
    assert "--no-signed" in found.finding and len(sentences(found)) == 3
    learnt = base_rate(zoo, signed=False)
    assert learnt.variables["direction"].to_list() == np.sign(signs).tolist()
    signed = zoo.with_columns(pl.nth(i) * np.sign(mean) for i, mean in enumerate(signs[:-1]))
    for quiet in (learnt, base_rate(zoo, signed=True), base_rate(signed)):
        assert "unsigned" not in quiet.summary()


def test_a_publishers_names_do_not_vouch_for_returns_that_look_unsigned():
    signs = np.resize([0.02, -0.02], 12)
    zoo = noise_zoo().with_columns(pl.nth(i) + mean for i, mean in enumerate(signs))
    zoo = zoo.rename(
        dict(zip(("s000", "s001", "s002"), ("BMdec", "BetaFP", "Mom12m"), strict=True))
    )
    found = base_rate(zoo)
    assert found.inputs[0].layout == "OSAP" and "6 of 12 means are negative" in found.finding
    assert base_rate(zoo, signed=False).variables["direction"].to_list() == np.sign(signs).tolist()


def test_identical_variables_count_once(result):
    zoo = noise_zoo()
    copied = base_rate(zoo.with_columns(t1="s003", t2=-pl.col("s003"), t3="s007"))
    assert_frame_equal(copied.prior, base_rate(zoo).prior)
    assert "t2 (as s003)" in copied.left_out["reason"][0] and "3 copies" in said(copied)
    nearly = zoo.with_columns(t1=pl.col("s003") + pl.col("s004") / 100)
    assert base_rate(nearly).variables.height == 13
    later = pl.DataFrame({"name": ["again"], "published": ["2001-01"], "direction": [1]})
    found = run(
        PANEL.with_columns(again=3 * pl.col("signal_1") + 1),
        catalog=pl.concat([later, SIMULATED.catalog]),
    )
    assert_frame_equal(found.strategies, result.strategies)


def test_a_suspect_stays_out_and_other_doubts_reach_the_finding_and_go_on():
    zoo = noise_zoo()
    found = base_rate(earlier(zoo, s000={"suspect": True}, s001={"only_survivors": True}))
    assert_frame_equal(found.prior, base_rate(zoo.drop("s000")).prior)
    assert "too good to be true: s000" in said(found)
    assert "survivors" in sentences(found)[2] and found.handover().known["s001"].only_survivors
    chosen = base_rate(earlier(zoo, s002={"chosen_until": "1990-12"}))
    assert "up to 1990-12 helped to choose s002" in said(chosen)


def test_a_stated_direction_is_held_and_a_chosen_one_is_learnt_afresh():
    late = pl.when(pl.col("month") < "1985-01").then(0.02).otherwise(-0.04)
    zoo = noise_zoo(series=4).with_columns(pl.exclude("month") + late)
    chosen = {"direction": -1, "direction_chosen": True, "stock_level": True}
    given = earlier(zoo, s000={"direction": -1}, s001=chosen, s002=chosen)
    catalog = pl.DataFrame({"name": ["s002", "s003"], "direction": -1})
    found = base_rate(given, catalog=catalog)
    assert found.variables["direction"].to_list() == [-1, 1, -1, 1]
    assert [facts.direction_chosen for facts in found.handover().known.values()] == [0, 1, 0, 0]
    with refused("cannot be reversed"):
        base_rate(Source(zoo, costs="paid"), signed=False)


def test_carried_costs_are_paid_decide_the_gain_and_go_on(steady):
    cheap, dear = (base_rate(earlier(steady, cost), cap=0.3) for cost in (0.1, 2.5))
    trading = dear.strategies.filter(pl.col("held") > 0)
    np.testing.assert_allclose(trading["gross"] - trading["net"], 2.5)
    assert cheap.gain and not dear.gain
    assert "holding nothing after costs" in dear.finding and "0% after measured" in dear.finding
    assert cheap.net_long_run_rate >= 0.25 and dear.net_long_run_rate < 0.01
    assert dear.returns["cost"].to_numpy() == pytest.approx(2.5)
    assert dear.handover().known["s000"].costs == "measured"
    assert base_rate(earlier(steady, 2.5), cap=0.3, cost=0.1).gain


def test_each_holding_pays_its_own_cost_and_a_net_series_pays_none(steady):
    catalog = pl.DataFrame({"name": steady.drop("month").columns, "cost": np.arange(12) / 10})
    found = base_rate(steady, catalog=catalog)
    held = found.holdings.filter("benchmark").join(catalog, on="name")
    expected = held.group_by("month").agg(pl.col("cost").mean()).sort("month")["cost"]
    trading = found.strategies.filter(pl.col("held") > 0, strategy="benchmark")
    np.testing.assert_allclose(trading["gross"] - trading["net"], expected, atol=1e-12)
    paid = base_rate(Source(steady, costs="paid"), cost=1)
    assert paid.strategies["net"].equals(paid.strategies["gross"], check_names=False)
    assert "After costs, trading" in paid.finding
