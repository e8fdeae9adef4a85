import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo.commands.common import backtest
from factorzoo.report.wording import percent
from tests.helpers import refused
from tests.methods.models import worlds
from tests.reference import models as plain

MEANS = [0.9, 0.8, 0.9, 0.5, 0.7, -0.6, -0.5, 0]
PUBLISHED = np.array([0, 0, 0, 0, 200, 0, 100, 0])
COSTS = np.linspace(0.05, 0.2, 8)
CATALOG = worlds.catalog(PUBLISHED, cost=COSTS)


def combine(values, **options):
    return factorzoo.combine(worlds.frame(values), **options)


def sharpe(returns):
    return np.sqrt(12) * np.mean(returns) / np.std(returns, ddof=1)


def earned(result, strategy="combined", column="net"):
    return result.returns.filter(strategy=strategy)[column].to_numpy()


@pytest.fixture(scope="module")
def values():
    return worlds.ragged(worlds.zoo(MEANS))


@pytest.fixture(scope="module")
def result(values):
    return combine(values, catalog=CATALOG, target_volatility=2)


@pytest.mark.parametrize(
    ("zoo", "catalog", "expected"),
    [
        ("osap/PredictorLSretWide.csv", "osap/SignalDoc.csv", [2.73, 1.26, 1.95]),
        (
            "jkp/usa_all_factors_monthly_vw_cap.parquet",
            "jkp/factor_details.xlsx",
            [1.01, 0.61, 0.73],
        ),
    ],
)
def test_the_record_on_the_real_zoos(shared, zoo, catalog, expected):
    found = factorzoo.combine(
        shared / zoo, catalog=shared / catalog, start="1963-07", test_start="2000"
    )
    assert found.record["sharpe"][:3].round(2).to_list() == expected
    assert "(2015-01 to 2024-12), out of sample and before costs" in found.page().finding


def test_weights_returns_and_finding_are_those_of_plain_loops(values, result):
    gross, net, exposure = [], [], []
    for row in range(59, 299, 12):
        weights = plain.combination(values[: row + 1], row >= PUBLISHED, COSTS, 2)
        gross.extend(np.nan_to_num(values[row + 1 : row + 13]) @ weights.T)
        net.extend(np.array(gross[-12:]) - weights @ COSTS)
        exposure.append(weights[0].sum())
    gross, net = np.transpose(gross), np.transpose(net)
    for i, strategy in enumerate(("combined", "equal")):
        assert earned(result, strategy, "gross") == pytest.approx(gross[i])
        assert earned(result, strategy) == pytest.approx(net[i])
    now = plain.combination(values, np.ones(8, bool), COSTS, 2)[0]
    assert result.weights.sort("name")["weight"].to_numpy() == pytest.approx(now)
    assert result.costs["break_even"][0] == pytest.approx(gross[0].mean() / np.mean(exposure))
    wealth = np.cumprod(np.r_[1, 1 + net[0] / 100])
    worst = 100 * (wealth / np.maximum.accumulate(wealth) - 1).min()
    assert result.record.row(0, named=True)["max_drawdown"] == pytest.approx(worst)

    assert result.gain and result.finding.startswith(
        "In the last ten years (2005-01 to 2014-12), out of sample and after assumed costs ("
    )
    assert f"earned a yearly Sharpe ratio of {sharpe(net[0, -120:]):.2f} (95%" in result.finding
    assert result.finding.endswith(
        f"a reliable gain. Since 1995-01 it earned {sharpe(net[0]):.2f} against "
        f"{sharpe(net[1]):.2f} for equal weights, and as of 2014-12 the rule holds "
        f"{(now > 0).sum()} of 8 series."
    )
    assert result.page().facts[2].detail.endswith("reliably less")


def test_each_series_gets_a_decision(values, result):
    rows = result.weights.rows_by_key("name", named=True, unique=True)
    assert [rows[n]["decision"] for n in ("s00", "s03", "s05")] == ["keep", "left out", "drop"]
    assert rows["s03"]["note"] == "no return in 2014-12" and rows["s05"]["added_sharpe"] == 0
    assert result.weights["risk_share"].sum() == pytest.approx(1)
    fewer = factorzoo.combine(worlds.frame(values).drop("s00"), catalog=CATALOG)
    assert rows["s00"]["record_gain"] == pytest.approx(
        sharpe(earned(result)) - sharpe(earned(fewer))
    )
    assert "missing while held, so 0" in result.left_out["reason"]


def test_the_future_and_unpublished_series_do_not_move_the_past(values, result):
    changed = values.copy()
    changed[192:] = worlds.zoo([-0.5] * 8, 108, seed=5)
    changed[:, 4] = worlds.zoo([1.5], seed=7)[:, 0]  # It is published in row 200.
    other = combine(changed, catalog=CATALOG, target_volatility=2)
    for table, column in (("returns", "month"), ("history", "as_of")):
        ours, theirs = getattr(result, table), getattr(other, table)
        early = pl.col(column) <= "2005-12"
        assert_frame_equal(ours.filter(early), theirs.filter(early), check_exact=True)
        assert not ours.equals(theirs)


def test_the_weights_now_are_those_that_the_record_holds_later(values, result):
    then = combine(values, catalog=CATALOG, target_volatility=2, end="2007-12")
    held = result.history.filter(as_of="2007-12").drop("as_of")
    assert_frame_equal(then.weights.filter(decision="keep").select(held.columns).sort("name"), held)


def test_sorts_costs_are_paid_in_their_months_and_never_foreseen():
    values = worlds.zoo([0.6, 0.6])
    sorted_returns = (
        worlds.frame(values)
        .with_columns(turnover=0.5, cost=np.where(np.arange(300) < 204, 0.1, 5.0), ic=0.01)
        .unpivot(["s00", "s01"], index=["month", "turnover", "cost", "ic"], variable_name="signal")
        .with_columns(gross=100 * pl.col("value"))
        .with_columns(net=pl.col("gross") - pl.col("cost"))
        .select("month", "signal", "gross", "turnover", "cost", "net", "ic")
    )
    found, flat = factorzoo.combine(sorted_returns), combine(values, cost=0.1)
    assert earned(found)[:144] == pytest.approx(earned(flat)[:144])
    assert earned(found, "equal")[144:] == pytest.approx(earned(flat, "equal")[144:] - 4.9)
    assert "holds nothing." in found.finding


def test_noise_is_seldom_called_a_gain():
    runs = [combine(worlds.zoo([0.0] * 35, 180, seed)) for seed in range(30)]
    assert sum(own.gain for own in runs) <= 3
    assert all(("a significant gain" in r.finding) == r.gain for r in runs)


def test_a_book_of_five_is_said_to_be_hindsight_and_before_costs():
    found = combine(worlds.zoo([0.8] * 5, 180))
    finding = found.page().finding
    assert "among series chosen in hindsight" in finding and "before costs" in finding
    assert "reliable gain" not in finding and "hindsight could explain" in finding
    assert "out of sample" not in found.to_html().lower().replace("-", " ")
    assert np.array_equal(earned(found), earned(found, column="gross"))


@pytest.mark.parametrize(("months", "said"), [(60, "no record yet"), (80, "too few")])
def test_a_short_history_gets_weights_and_no_claim(months, said, tmp_path):
    market = worlds.frame(worlds.market(months), ["MKT"])
    found = combine(worlds.zoo([1.0] * 5, months), benchmark=market, out=tmp_path)
    finding = found.page().finding
    assert said in finding and "untested weights" in finding
    assert not found.gain and found.weights["weight"].sum() > 0
    assert factorzoo.load(tmp_path).summary() == found.summary()


def test_copies_earn_what_one_series_does_and_do_not_beat_equal_weights():
    one = worlds.zoo([0.8])
    found, alone = combine(np.tile(one, 6)), combine(one)
    assert sharpe(earned(found)) == pytest.approx(sharpe(earned(alone)))
    assert found.weights["risk_share"].to_list() == pytest.approx([1 / 6] * 6)
    assert "reliably less" not in found.summary()
    advice = next(text for text in found.page().caveats if "above the target" in text)
    calmer = combine(np.tile(one, 6), target_volatility=float(advice.split()[-1].rstrip(".")))
    assert np.std(earned(calmer), ddof=1) == pytest.approx(1, abs=0.01)


def test_a_leak_gets_no_claim():
    values = worlds.zoo([0.0] * 5)
    values[:, 2] = np.abs(values[:, 2]) - 0.2
    found = combine(values)
    assert found.suspects == ("s02",) and not found.gain
    assert "leaves out s02 as suspect" in found.finding and "s02" not in found.history["name"]
    assert earned(found) == pytest.approx(earned(combine(np.delete(values, 2, axis=1))))
    assert found.weights.filter(name="s02")["decision"].item() == "left out"
    assert not found.handover().known["combined"].suspect


def test_costs_above_every_mean_leave_nothing_to_hold(values, tmp_path):
    found = combine(values, cost=3, out=tmp_path)
    assert not earned(found).any() and not found.weights["weight"].max() and not found.gain
    assert "of 3.00% a month per series, the rule found nothing worth holding" in found.finding


def test_a_cap_holds_at_every_date(values):
    found = combine(values, max_weight=0.02)
    assert found.history["weight"].max() == found.weights["weight"].max() == 0.02
    assert found.volatility < 0.5 and "under the target of 1%" in " ".join(found.summary().split())


def test_a_month_that_most_series_have_yet_to_report_is_not_used(values):
    longer = np.vstack([values, [1.0] + [np.nan] * 7])
    found = combine(longer)
    assert_frame_equal(found.weights, combine(values).weights)
    assert "the months after 2014-12: most series have no return" in found.summary()


def test_alphas_are_those_of_the_net_returns(values):
    market = worlds.market(300)
    found = combine(values, cost=0.1, benchmark=worlds.frame(market, ["MKT"]), nw_lags=3)
    design = sm.add_constant(market[60:])
    fit = sm.OLS(earned(found), design).fit(cov_type="HAC", cov_kwds={"maxlags": 3})
    own = found.models.filter(name="combined")
    assert np.allclose(own.select("estimate", "t").to_numpy().T, [fit.params, fit.tvalues])


@pytest.mark.parametrize("alpha", [0.0, 0.8])
def test_a_gain_that_the_benchmark_explains_is_said_to_be(alpha):
    factor = worlds.zoo([1.2], seed=5)
    values = factor + alpha + np.random.default_rng(1).normal(0, 2, (300, 3))
    found = combine(values, benchmark=worlds.frame(factor, ["F"]))
    page, fitted = found.page(), found.models["estimate"][0]
    assert found.gain
    assert ("no reliably positive alpha against the benchmark" in page.finding) == (not alpha)
    assert page.facts[-1].label == "Alpha against the benchmark"
    assert page.facts[-1].value.endswith(f"{abs(fitted):.2f}%")


def test_the_records_tables_give_the_records_months_and_each_model_apart():
    factor = worlds.zoo([1.2], seed=5)
    values = factor + np.random.default_rng(1).normal(0, 2, (300, 3))
    model = worlds.frame(factor, ["F"])
    found = combine(values, benchmark=worlds.frame(2 * factor, ["G"]), model={"Own": model})
    assert "alpha against Own or the benchmark." in found.page().finding
    assert "Panel A: Own" in found.to_latex("loadings")
    first, last = found.returns["month"].min(), found.returns["month"].max()
    for latex in map(found.to_latex, ("costs", "loadings")):
        assert f"from {first} to {last}" in latex and found.window[0] not in latex


def test_a_fading_premium_shows_in_the_break_even_cost():
    values = worlds.zoo([1.2] * 5)
    values[-120:] -= 0.9
    found = combine(values)
    sums = found.history.group_by("as_of").agg(pl.sum("weight")).sort("as_of")["weight"]
    whole, lately = (
        earned(found).mean() / sums.mean(),
        earned(found)[-120:].mean() / sums[-10:].mean(),
    )
    assert lately < whole / 2
    assert (
        f"{whole:.2f}% a month per series, and {lately:.2f}% in the last ten"
    ) in found.page().finding
    assert combine(values[:180]).finding.endswith("a month per series.")


def test_start_is_told_from_the_first_month_of_the_record(values):
    said = combine(values, start="2000").page().caveats
    assert any("the record begins in 2005-01" in own and "--test-start" in own for own in said)
    assert "--test-start" not in combine(values, start="1992", test_start="2000").summary()


def test_missing_returns_of_held_series_are_reported():
    values = worlds.zoo([1.0] * 3)
    assert "counted as 0" not in combine(values).summary()
    values[205:208, 0] = np.nan
    assert "Held series lack 3 monthly returns, counted as 0." in combine(values).page().caveats


def test_a_hedge_with_a_negative_share_of_risk_is_listed_among_the_holdings():
    values = worlds.zoo([1.5, 0.0, -0.4])
    values[:, 1] = values[:, 1] / 4 - values[:, 0] + 1.0
    weights = combine(values).weights
    assert weights["decision"].to_list() == ["keep", "keep", "drop"]
    assert weights["risk_share"][1] < 0


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_riskless_equal_weights_get_no_sharpe_ratio(tmp_path):
    one = worlds.zoo([0.4])
    found = combine(np.hstack([one, 0.8 - one]), out=tmp_path)
    assert "qual weights" not in found.finding


def test_changes_since_a_saved_run(values, tmp_path):
    zoo = worlds.frame(values)
    before = factorzoo.combine(zoo.drop("s00"), end="2014-11", cost=0.1, out=tmp_path)
    now = factorzoo.combine(zoo.drop("s01"), previous=tmp_path, out=tmp_path / "new")
    rows = now.changes.rows_by_key("name", named=True, unique=True)
    assert rows["s00"]["action"] == "added" and rows["s01"]["action"] == "removed"
    assert rows["s01"]["note"] == "no longer in the zoo" and "s05" not in rows
    total = now.weights["weight"].sum() - before.weights["weight"].sum()
    assert now.changes["change"].sum() == pytest.approx(total)
    said = " ".join(now.page().caveats)
    assert "as of 2014-11: 1 added (s00), 1 removed (s01)" in said and "another --cost." in said
    assert factorzoo.load(tmp_path / "new").summary() == now.summary()
    again = factorzoo.combine(zoo.drop("s01"), previous=now)
    assert "no weight has changed" in again.summary()


def test_a_zoo_past_the_limit_is_refused(values, monkeypatch):
    monkeypatch.setattr(backtest, "MAX_RETURNS", 2000)
    with refused("2,400 months × series, past the limit of 2,000"):
        combine(values)


def test_bad_input_is_refused(values, result):
    with refused("no series can be held in 1993-12 .*fewer than 60 months"):
        combine(values, end="1993-12")
    with refused("--previous has weights as of 2014-12"):
        combine(values, end="2010", previous=result)
    with refused("--previous is a DataFrame"):
        combine(values, previous=result.weights)
    with refused("No benchmark was given"):
        combine(values, factors="MKT")


def test_a_series_that_lost_for_three_years_is_not_held():
    values = worlds.zoo([1.5, 0.5, 0.5], 480)
    assert combine(values).weights["name"][0] == "s00"
    values[-36:, 0] -= 4.5
    found = combine(values)
    assert found.weights.filter(name="s00").select("weight", "decision").row(0) == (0, "left out")
    assert "s00" not in found.history.filter(as_of="2028-12")["name"]
    assert any("broken" in caveat and "s00" in caveat for caveat in found.page().caveats)


def test_a_zoo_that_is_all_broken_gets_no_weights(tmp_path):
    values = worlds.zoo([0.8, 0.8])
    values[-12:] -= 6
    assert "the rule holds nothing" in combine(values, out=tmp_path).finding


def test_a_column_in_other_units_is_named_in_the_finding():
    values = worlds.zoo([0.6] * 4)
    assert "units" not in combine(values).finding
    values[:, 1] /= 100
    found = combine(values)
    weight = found.weights.filter(name="s01")["weight"].item()
    assert f"Check the units of s01: s01 gets a weight of {weight:.1f}" in found.finding


def test_a_gain_that_could_be_the_risk_free_rate_says_so():
    values = 0.3 + np.random.default_rng(0).normal(0, 1.5, (300, 4))
    found = combine(values)
    assert found.gain and "in excess of the risk-free rate" in found.finding
    assert "the combination is not shown to gain" in " ".join(found.page().caveats)
    declared = factorzoo.combine(factorzoo.Source(worlds.frame(values), returns="excess"))
    assert "risk-free" not in declared.summary()


def test_a_short_history_works_with_min_months_and_says_how_little_it_shows():
    values = worlds.zoo([1.0] * 3, 30)
    with refused("lower --min-months"):
        combine(values)
    found = combine(values, min_months=12)
    assert found.weights["weight"].sum() > 0 and found.returns["month"].min() == "1991-01"
    assert "as few as 30 months, which show little" in found.finding and not found.gain
    with refused("--min-months must be at least 6"):
        combine(values, min_months=2)


def test_what_the_earlier_weights_earned_since(tmp_path):
    values = worlds.zoo([0.9, 0.9, 0.9, 0.9])
    values[-12:, 1] -= 6
    before = combine(values, end="2013-12", cost=0.1, out=tmp_path)
    now = factorzoo.combine(worlds.frame(values).drop("s03"), cost=0.1, previous=tmp_path)
    weights, since = before.weights.sort("name")["weight"].to_numpy()[:3], now.since.sort("name")
    earned = weights * (values[-12:, :3] - 0.1).sum(axis=0)
    assert since["earned"].to_list() == pytest.approx([*earned, None])
    past = values[:-12, :3]
    means = past.mean(axis=0) / past.std(axis=0, ddof=1) * past[-120:].std(axis=0, ddof=1) - 0.1
    assert since["expected"][:3].to_numpy() == pytest.approx(12 * weights * means)
    assert since["broken"].to_list() == [False, True, False, None] and now.since["name"][0] == "s01"
    said = " ".join(now.page().caveats)
    assert (
        f"In the 12 months since 2013-12, the weights of then earned {percent(earned.sum())}"
        in said
    )
    assert "outside the ±6.79%" in said and "have broken: s01. That leaves out s03" in said
    assert "tab:combine-since" in now.to_latex("since")


def test_a_tiny_change_of_weights_is_not_called_zero(values):
    now = combine(values, target_volatility=1.0001, previous=combine(values))
    assert "the weights moved by under 0.001 in all" in " ".join(now.page().caveats)
