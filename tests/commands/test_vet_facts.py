"""What earlier commands knew reaches `vet` and `rank`, and `vet` hands it on."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import stats

import factorzoo
from factorzoo.commands.common.doubts import restored, stored
from tests.commands.test_vet_verdicts import FACTORS, MONTHS, ZOO, answers, signal
from tests.helpers import refused

LAGGED = {"timing": "lagged"}


def panel(months=240, stocks=100, seed=0, persistence=0.95, **premiums):
    """Each signal earns its premium, per standard deviation."""
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((len(premiums), months, stocks))
    for month in range(1, months):
        fresh = np.sqrt(1 - persistence**2) * values[:, month]
        values[:, month] = persistence * values[:, month - 1] + fresh
    returns = np.tensordot(list(premiums.values()), values, 1)
    columns = {
        "id": np.tile(np.arange(stocks), months),
        "month": MONTHS[-months:].astype(str).repeat(stocks),
        "ret": (returns + rng.normal(0, 0.08, returns.shape)).ravel(),
    }
    return pd.DataFrame(columns | dict(zip(premiums, values.reshape(len(values), -1), strict=True)))


def carrying(series, **facts):
    """A result that stands for this series, with these facts."""
    result = factorzoo.vet(factorzoo.Source(series, returns="excess"))
    return replace(result, known=stored({"idea": replace(restored(result.known)["idea"], **facts)}))


@pytest.fixture(scope="module")
def stocks():
    return panel(low=-0.005, high=0.004, adj_close=0.004, noise=0)


@pytest.fixture(scope="module")
def sorted_(stocks):
    return factorzoo.sort(stocks, **LAGGED, designs=False)


def test_a_sort_gives_its_direction_costs_search_and_doubts(sorted_, tmp_path):
    sorted_.save(tmp_path)
    row = sorted_.signals.filter(signal="low").row(0, named=True)
    for result in (factorzoo.vet(sorted_, signal="low"), factorzoo.vet(f"{tmp_path}::columns=low")):
        assert (result.verdict, result.model["tried"]) == ("tradable", 8)
        assert (result.in_sample["mean"], result.cost) == pytest.approx(
            (-row["gross"], row["cost"])
        )
        assert "survivors" in result.finding and len(re.findall(r"\.(?: |$)", result.finding)) == 3


def test_options_overrule_what_the_sort_knew(sorted_):
    stated, wrong = (factorzoo.vet(sorted_, signal="low", direction=sign) for sign in (-1, 1))
    assert (stated.verdict, stated.model["tried"]) == ("tradable", 4)
    assert stated.in_sample["mean"] == -wrong.in_sample["mean"] > 0 and answers(wrong)[0] == "no"
    assert factorzoo.vet(sorted_, signal="low", tried=1).model["tried"] == 1
    catalog = pd.DataFrame({"name": ["low"], "direction": [1]})
    assert factorzoo.vet(sorted_, signal="low", catalog=catalog).in_sample == wrong.in_sample


def test_a_suspect_stays_suspect_and_enters_no_zoo_or_model(sorted_):
    vetted = factorzoo.vet(sorted_, signal="adj_close")
    assert vetted.verdict == factorzoo.vet(vetted).verdict == "suspect"
    ranked = factorzoo.rank(sorted_)
    table = ranked.anomalies.to_pandas().set_index("name")
    assert table.loc["adj_close", "verdict"] == "undecided" and "adj_close" in ranked.summary()
    assert table.loc[["low", "high"], ["verdict", "sign"]].to_numpy().tolist() == [
        ["tradable", -1],
        ["tradable", 1],
    ]
    assert "survivors" in ranked.finding and "after assumed costs" in ranked.finding
    other = factorzoo.vet(signal(5), zoo=sorted_, benchmark=sorted_)
    assert "adj_close" not in (*other.neighbours["name"], *other.settings["factors"])
    with refused("no series is left"):
        factorzoo.rank(vetted)


def test_the_best_of_a_worthless_sort_is_seldom_real():
    real = []
    for seed in range(10):
        found = factorzoo.sort(
            panel(120, 40, seed, **{f"s{i}": 0 for i in range(50)}), **LAGGED, designs=False
        )
        best = found.signals.sort(pl.col("t").abs())["signal"][-1]
        real.append(answers(factorzoo.vet(found, signal=best))[0] == "yes")
    assert np.mean(real) <= 0.1


def test_a_panel_is_judged_as_its_sort_is(stocks):
    design = {"signal": "high", "hold": 3, "borrow_fee": 1.0, "portfolio": "quintiles"}
    direct = factorzoo.vet(stocks, **LAGGED, **design)
    through = factorzoo.vet(factorzoo.sort(stocks, **LAGGED, **design), direction=1)
    assert (direct.p_tradable, direct.cost) == pytest.approx((through.p_tradable, through.cost))
    assert 1 < direct.model["tried"] == through.model["tried"] < 8
    assert factorzoo.vet(stocks, **LAGGED, **design, tried=1).model["tried"] == 1
    with refused("several signals .* --signal adj_close"):
        factorzoo.vet(stocks, **LAGGED)


@pytest.mark.parametrize("long_only", [False, True])
def test_a_panel_is_held_as_claimed_and_turned_only_once(stocks, long_only):
    catalog = pd.DataFrame({"name": ["low"], "direction": [-1]})
    unsaid, stated, listed = (
        factorzoo.vet(stocks, **LAGGED, signal="low", long_only=long_only, **said).in_sample["t"]
        for said in ({}, {"direction": -1}, {"catalog": catalog})
    )
    assert unsaid < -2 and stated == listed > 2


def test_a_signal_that_is_too_costly_is_tradable_when_held_longer():
    frame = panel(stocks=200, persistence=0.97, seed=1, slow=0.006)
    frame["slow"] += np.random.default_rng(2).normal(0, 2, len(frame))
    runs = [factorzoo.vet(frame, **LAGGED, trade_cost=0.5, hold=hold) for hold in (1, 12)]
    assert [run.verdict for run in runs] == ["too costly", "tradable"]
    assert runs[0].cheaper == "--hold 12" and "Traded with --hold 12" in runs[0].summary()


def test_extreme_stock_returns_reach_the_finding(stocks):
    frame = stocks[["id", "month", "ret", "high"]].copy()
    frame.loc[frame["high"][:100].idxmin(), "ret"] = 400
    result = factorzoo.vet(frame, **LAGGED)
    assert "without its extreme stock returns it is tradable" in result.finding
    assert "extreme stock returns" in factorzoo.vet(result).summary()


def test_an_audit_is_respected():
    explained, passed = (carrying(signal(3.1), tried=500, p_search=p) for p in (0.3, 0.002))
    assert "what luck gives the best of these 500 trials" in factorzoo.vet(explained).finding
    assert factorzoo.vet(passed).verdict == "tradable"
    assert factorzoo.vet(signal(3.1), tried=500).verdict == "unproven"


@pytest.mark.parametrize(("p", "is_listed"), [(0.002, True), (0.3, False)])
def test_rank_lists_no_series_that_an_audit_put_down_to_luck(p, is_listed):
    ranked = factorzoo.rank([ZOO, carrying(signal(6), p_search=p)])
    verdict, chance = ranked.anomalies.filter(name="idea")["verdict", "p_tradable"].row(0)
    assert chance > 0.5 and (verdict in ("tradable", "likely")) == is_listed


def test_only_months_after_the_choice_are_live():
    chosen = carrying(signal(6), chosen_until="2019-12")
    for published, months in ((None, 60), ("2010", 60), ("2022", 24)):
        assert factorzoo.vet(chosen, published=published).after_publication["months"] == months
    hindsight = carrying(signal(6), chosen_until="2024-12")
    assert factorzoo.vet(hindsight, published="2010").after_publication is None
    for series, months in ((chosen, 60), (hindsight, 0)):
        assert (
            factorzoo.rank([ZOO, series]).anomalies.filter(name="idea")["recent_months"][0]
            == months
        )


def test_a_zoo_that_was_chosen_in_hindsight_decays_as_published_anomalies_do():
    chosen = carrying(signal(6), chosen_until="2024-12")
    ranked = factorzoo.rank(chosen)
    assert ranked.anomalies["p_tradable"][0] == pytest.approx(factorzoo.vet(chosen).p_tradable)
    assert "They were chosen on the months up to" in ranked.finding


def test_a_net_series_pays_nothing_more_and_is_never_reversed():
    net = factorzoo.Source(signal(5), costs="paid")
    result = factorzoo.vet(net, cost=0.4)
    assert (result.verdict, result.cost, answers(result)[2]) == ("tradable", 0, "yes")
    with refused("cannot be reversed"):
        factorzoo.vet(result, direction=-1)


def test_a_verdict_hands_on_its_series_and_terms(tmp_path):
    first = factorzoo.vet(
        -signal(6), direction=-1, tried=20, cost=0.05, published="2015", out=tmp_path
    )
    for again in map(factorzoo.vet, (first, first.returns, tmp_path)):
        assert (again.p_tradable, again.cost) == pytest.approx((first.p_tradable, 0.05))
        assert (again.model["tried"], again.backtest_end) == (20, "2015-12")


def test_controls_stay_in_the_regression(stocks):
    own = (signal(6) + 0.05 * ZOO["a7"]).rename("idea")
    result = factorzoo.vet(own, zoo=ZOO, benchmark=FACTORS, controls="a7,a2")
    design = sm.add_constant(100 * FACTORS.join(ZOO[["a7", "a2"]]))
    expected = sm.OLS(100 * own, design).fit().params[["const", "a7", "a2"]]
    assert result.spanning["term"].to_list() == ["Alpha", "a7", "a2"]
    np.testing.assert_allclose(result.spanning["estimate"], expected)
    near = stocks.assign(near=stocks["high"] + 0.2 * stocks["noise"])
    assert factorzoo.vet(near, **LAGGED, signal="near", controls="high").verdict == "not new"
    for options, message in (({}, "series of the --zoo"), ({"zoo": ZOO[["a1"]]}, "a7")):
        with refused(message):
            factorzoo.vet(own, controls="a7", **options)
    with refused("a7 is constant, or a combination"):
        factorzoo.vet(own, zoo=ZOO, benchmark=ZOO[["a7"]], controls="a7")


def test_the_headline_names_the_closest_series_and_gives_both_alphas():
    result = factorzoo.vet((signal(6) + 0.4 * ZOO["a7"]).rename("idea"), zoo=ZOO)
    facts = {fact.label: fact.value for fact in result.page().facts}
    assert facts["Closest in the zoo"] == "a7"
    assert facts["Stepwise alpha"] == f"{result.spanning['estimate'][0]:.2f}% a month"
    assert facts["Neighbours' alpha"] == f"{result.neighbours['alpha'][-1]:.2f}% a month"


def test_weak_evidence_is_not_shown_and_only_evidence_against_is_no():
    assert [answers(factorzoo.vet(signal(t)))[0] for t in (-3, 0, 1.5)] == [
        "no",
        *["not shown"] * 2,
    ]
    assert "not shown to be real" in factorzoo.vet(signal(1.5)).finding


def test_one_mean_has_one_t():
    result = factorzoo.vet(signal(6), published="2018")
    for record, period in ((result.in_sample, "to"), (result.after_publication, "after")):
        row = result.subsamples.filter(period=f"{period} publication").row(0, named=True)
        assert (record["mean"], record["t"]) == pytest.approx((row["mean"], row["t"]))


def test_an_undeclared_series_gets_the_other_reading():
    rated = FACTORS.assign(RF=0.004)
    result = factorzoo.vet(signal(4.5), benchmark=rated)
    assert "in excess of the risk-free rate" in result.finding
    assert "taken off, it is unproven" in " ".join(result.summary().split())
    assert not factorzoo.vet(factorzoo.Source(signal(4.5), returns="excess")).assumptions


@pytest.mark.parametrize("count", [5, 30])
def test_a_base_rate_run_is_a_zoo_with_its_own_prior(count, tmp_path):
    zoo = ZOO.iloc[:, :count]
    run = factorzoo.base_rate(
        zoo, catalog=pd.DataFrame({"name": zoo.columns, "published": 1999}), out=tmp_path
    )
    variance, se = run.settings["scale"] ** 2 * run.outlook["variance"], 1 / 2.54
    kept = variance / (variance + se**2)
    truth = stats.norm(kept, se * np.sqrt(kept))
    for given in (run, tmp_path):
        result = factorzoo.vet(mean=1, t=2.54, zoo=given)
        assert result.next_month["probability"] == pytest.approx(truth.sf(1) + truth.cdf(-1))
        assert result.shipped_prior == (count < 10) and "monthly base rate" in result.finding
    assert "Equation 3" in result.to_latex("next_month")


@pytest.mark.parametrize(("cost", "verdict"), [(0.6, "tradable"), (1.1, "too costly")])
def test_sort_names_the_holding_period_that_vet_likes_best(cost, verdict):
    frame, options = panel(persistence=0.8, fading=0.008), {**LAGGED, "trade_cost": cost}
    found = factorzoo.sort(frame, **options, horizons=[1, 3, 6], designs=False).summary()
    found = " ".join(found.split())
    runs = {hold: factorzoo.vet(frame, **options, hold=hold) for hold in (1, 3, 6)}
    best = max(runs, key=lambda hold: runs[hold].p_tradable)
    assert (runs[1].verdict, runs[best].verdict) == ("too costly", verdict)
    assert f"--hold {best} trades it that way" in found
    assert ("costs may take it all" in found) == (verdict == "too costly")
    assert ("returns fade and costs do not" in runs[best].finding) == (verdict == "too costly")


def test_a_very_calm_series_is_vetted_once_its_units_are_declared():
    months = pd.date_range("2000", periods=120, freq="ME")
    calm = pd.DataFrame({"date": months, "x": np.random.default_rng(0).normal(4e-4, 8e-4, 120)})
    with refused("divided by 100 twice.*units=decimal"):
        factorzoo.vet(calm)
    found = factorzoo.vet(factorzoo.Source(calm, units="decimal"))
    assert f"{calm.x.mean():.2%} a month" in str(found.summary())


def test_a_base_rate_runs_prior_is_not_used_before_its_data_end():
    catalog = pd.DataFrame({"name": ZOO.columns, "published": 1999})
    run = factorzoo.base_rate(ZOO, catalog=catalog, end="2019-12")
    then, before = (
        factorzoo.vet(mean=1, t=2.54, zoo=run, as_of=month) for month in ("2019-12", "2019-11")
    )
    assert then.next_month["month"] == "2020-01" and before.next_month is None
