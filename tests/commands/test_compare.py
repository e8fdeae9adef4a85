import re
from functools import partial

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo import Source
from factorzoo.data.files.results import carrying
from factorzoo.data.known import Known
from tests.helpers import refused
from tests.methods.models import worlds
from tests.reference import models as plain

MARKET = worlds.market(300)


def series(*means, seed=0, months=300):
    """Unrelated series with exactly these means."""
    noise = np.random.default_rng(seed).normal(0, 2.5, (months, len(means)))
    return noise - noise.mean(axis=0) + means


def model(*means, seed=0, prefix="X", **facts):
    """The market and further factors, of which these facts are known."""
    names = [f"{prefix}{i}" for i in range(len(means))]
    frame = worlds.frame(np.hstack([MARKET, series(*means, seed=seed)]), ["MKT", *names])
    return carrying(frame, dict.fromkeys(names, Known(**facts))) if facts else frame


def assets(count, months=300):
    random = np.random.default_rng(5)
    values = MARKET[:months] * random.normal(1, 0.3, count) + random.normal(0, 3, (months, count))
    return Source(worlds.frame(values), returns="excess")


def compare(models, **options):
    found = factorzoo.compare(models, **options)
    assert len(re.findall(r"\.(?: |$)", found.finding)) <= 3
    assert "flatter their model" in found.finding
    return found


def test_the_published_models_give_the_reference_values(shared, ff6):
    q5 = shared / "q" / "q5_factors_monthly_2023.csv"
    models = {"q4": f"{q5}::drop=R_EG", "q5": q5, "FF6": ff6}
    industries = shared / "french" / "49_Industry_Portfolios_CSV.zip"
    found = compare(models, test_assets=industries, start="1972-01")
    four, five = found.differences.filter(second="FF6").select("difference", "p").rows()
    assert four == (pytest.approx(0.019250, abs=1e-6), pytest.approx(0.2671, abs=1e-4))
    assert five[0] == pytest.approx(0.208289, abs=1e-6) and five[1] < 0.001
    figures = found.pricing.select("grs", "mean_abs_alpha", "r2", "gls_r2").rows()
    assert figures[1] == pytest.approx((1.5207, 0.1891, 0.1281, 0.1109), abs=1e-4)
    assert figures[2] == pytest.approx((1.7666, 0.2083, 0.1622, 0.1199), abs=1e-4)
    markets = found.risk_prices.filter(pl.col("factor").is_in(["MKT", "Mkt-RF"]))
    assert markets["price"].to_list()[1:] == pytest.approx([0.2500, 0.3924], abs=1e-4)
    assert markets["t"].to_list()[1:] == pytest.approx([0.700, 1.180], abs=1e-3)
    assert found.best == "q5" and found.subsets.height == 2**10 - 1


def test_a_clear_winner_is_named_and_survives_saving(tmp_path):
    models = {"Weak": model(0.1), "Strong": model(1.2, seed=1, prefix="Y")}
    found = compare(models, test_assets=assets(12), out=tmp_path / "run")
    assert found.finding.startswith("Strong is the better model. From 1990-01 to 2014-12, before")
    assert "in excess of the risk-free rate" in found.headline().caveats[0]
    assert "Y0" in found.subsets["factors"][0]
    assert found.subsets["probability"].sum() == pytest.approx(1)
    loaded = factorzoo.load(tmp_path / "run")
    assert loaded.best == "Strong" and loaded.to_html() == found.to_html()


def test_like_models_cannot_be_told_apart_even_if_their_factors_share_a_name():
    found = compare([model(0.5), model(0.5, seed=1)])
    assert found.finding.startswith("The data cannot tell") and found.best is None
    assert found.factors["counted_as"].to_list() == ["MKT", "X0 (model 1)", "MKT", "X0 (model 2)"]


def test_another_publishers_market_nests_and_counts_once():
    theirs = MARKET + np.random.default_rng(3).normal(0.03, 0.05, MARKET.shape)
    found = compare({"Large": model(0.0, 0.1), "CAPM": worlds.frame(theirs, ["R_MKT"])})
    assert found.differences["test"].item() == "nested" and found.best is None
    tested = found.spanning.row(0, named=True)
    assert tested["factors"] == 2 and tested["p"] == found.differences["p"].item()
    assert tested["grs"] == pytest.approx(np.ravel(plain.grs(series(0.0, 0.1), theirs))[0])
    assert found.subsets.height == 7


def test_the_best_model_must_beat_every_other():
    found = compare({"A": model(1.2), "B": model(1.1, seed=1, prefix="Y"), "CAPM": model()})
    assert found.best is None
    assert re.match(r"The data cannot tell [AB] from [AB], though it beats CAPM", found.finding)


def test_a_model_does_not_lead_by_the_luck_of_its_many_factors():
    found = compare({"Large": model(*[0.1] * 8), "CAPM": model()})
    large, capm = found.comparison["squared_sharpe"]
    assert large > capm and found.leader == "CAPM"


def test_a_smaller_model_does_not_win_by_a_test_that_its_rival_passed():
    found = compare({"Large": model(0.6), "CAPM": worlds.frame(MARKET + 1, ["MKT"])})
    pair = found.differences.row(0, named=True)
    assert pair["test"] == "nested" and pair["difference"] < 0 and pair["p_adjusted"] < 0.05
    assert found.best is None


def test_a_copied_factor_or_model_changes_nothing():
    weak, strong = model(0.1), model(1.2, seed=1, prefix="Y")
    once = compare({"Weak": weak, "Strong": strong})
    padded = strong.with_columns(Copy=pl.col("Y0"))
    twice = compare({"Weak": weak, "Strong": padded, "Again": strong.rename({"Y0": "Z"})})
    assert twice.finding == once.finding
    assert_frame_equal(twice.subsets, once.subsets)
    assert "count as one model" in twice.summary() and "Copy" in twice.left_out["reason"].item()
    assert "their factors are the same" in compare([weak, weak]).finding.lower()


def test_the_number_of_pairs_is_allowed_for():
    models = {"Large": model(0.36), "CAPM": model()}
    assert compare(models).best == "Large"
    others = {name: model(0.0, seed=seed, prefix=name) for seed, name in enumerate("ABC", 1)}
    found = compare(models | others)
    assert found.differences["p"][0] < 0.05 and not found.differences["better"].count()


def test_a_factor_from_a_search_must_beat_that_search():
    found = compare({"Large": model(0.36, tried=50), "CAPM": model()})
    assert found.best is None and "allowing for the search" in found.finding


def test_a_suspect_enters_no_model_and_other_doubts_reach_the_finding():
    found = compare({"Leak": model(3.0, suspect=True), "CAPM": model()})
    assert found.best is None and "X0" not in found.factors["factor"]
    assert "suspect" in found.summary()
    found = compare({"Mine": model(1.2, only_survivors=True), "CAPM": model()})
    assert found.best == "Mine" and "survivors" in found.finding


def test_a_net_series_is_never_reversed():
    assert compare({"Mine": model(-1.2), "CAPM": model()}).best == "Mine"
    found = compare({"Mine": model(-1.2, costs="paid"), "CAPM": model()})
    assert found.best is None and found.idle == {"Mine": ("X0",)}


@pytest.mark.parametrize("dropped", [[], ["MKT"]])
def test_factors_that_are_not_worth_holding_decide_nothing(dropped):
    few, many = model(-1.0, costs="paid"), model(*[-1.0] * 12, seed=1, prefix="Y", costs="paid")
    found = compare([Source(own, drop=dropped or None) for own in (few, many)])
    assert found.best is None and found.differences["p"].item() == pytest.approx(1)
    assert found.to_html()


def test_a_model_from_select_wins_nothing_on_its_own_months():
    chosen = factorzoo.select(worlds.frame(worlds.zoo([0.9] * 5)), model(), bootstraps=1)
    found = compare({"Mine": chosen, "CAPM": model()})
    assert found.best is None and "Mine was chosen in hindsight" in found.finding
    assert found.returns["model"].unique().to_list() == ["CAPM"]


def test_later_months_can_test_a_chosen_model():
    models = {"Mine": model(1.2, chosen_until="2004-06"), "CAPM": model()}
    found = compare(models)
    assert found.best is None and found.returns["month"].min() == "2005-01"
    later = compare(models, start="2004-07")
    assert compare(models, start="2004-06").best is None
    assert later.best == "Mine" and "hindsight" not in later.finding


def test_the_backtest_does_not_look_ahead():
    models = {"A": model(0.5, 0.2), "B": model(0.3, seed=1, prefix="Y")}
    early = compare(models, end="2007-06").returns
    assert_frame_equal(early, compare(models).returns.filter(pl.col("month") <= "2007-06"))


@pytest.fixture(scope="module")
def sort_stocks():
    """Sorts stocks whose returns fall with the signal."""
    random, stocks = np.random.default_rng(0), 60
    signal = random.normal(size=(300, stocks))
    returns = MARKET / 100 - 0.004 * signal + random.normal(0, 0.08, signal.shape)
    panel = pl.DataFrame(
        {
            "id": np.tile(np.arange(stocks), 300),
            "month": np.repeat(model()["month"].to_list(), stocks),
            "ret_exc": returns.ravel(),
            "low": signal.ravel(),
            "me": random.lognormal(size=signal.size),
            "spread": random.uniform(0.0005, 0.002, signal.size),
        }
    )
    layout = {"id": "id", "month": "month", "returns": "ret_exc", "timing": "lagged"}
    return partial(factorzoo.sort, panel, **layout, signal="low", size="me", spread="spread")


@pytest.mark.parametrize("portfolio", ["quintiles", "2x3"])
def test_a_sort_is_a_factor_in_its_direction_and_after_its_costs(sort_stocks, portfolio):
    sorted_stocks = sort_stocks(portfolio=portfolio)
    found = compare({"Mine": [model(), sorted_stocks], "CAPM": model()}, start="1990-02")
    assert found.best == "Mine" and "after costs, where they are known" in found.finding
    own = sorted_stocks.returns.filter(pl.col("month") >= "1990-02")
    assert own["gross"].mean() < 0 < own["cost"].min()
    net = (-own["gross"] - own["cost"]).to_numpy()
    expected = plain.squared_sharpe(np.column_stack([MARKET[1:], net]))
    assert found.comparison["squared_sharpe"][0] == pytest.approx(expected)
    assert found.factor_alphas.filter(factor="low")["alpha"].item() > 0


def test_a_sorts_portfolios_are_test_assets(sort_stocks):
    portfolios = sort_stocks(portfolio="quintiles").portfolio_returns
    found = compare(model(), test_assets=portfolios)
    means = portfolios.group_by("portfolio").agg(pl.col("return").mean()).sort("portfolio")
    assert found.assets["mean"].to_list() == pytest.approx(means["return"].to_list())
    assert "fails to price the 5 test assets" in found.finding


def test_too_many_or_too_few_assets_get_what_can_be_known():
    sets = {"Many": assets(80, 60), "Few": assets(3)}
    found = compare({"A": model(0.5), "CAPM": model()}, test_assets=sets)
    many, _, few, _ = found.pricing.to_dicts()
    assert (many["grs"], many["gls_r2"], few["r2"]) == (None, None, None)
    assert many["r2"] > 0 and many["mean_abs_alpha"] > 0 and few["grs"] > 0
    said = " ".join(found.headline().caveats)
    assert "Many has 80 assets and 60 months" in said and "no prices of risk or R² for A:" in said
    assert {"fit", "fit_2"} <= set(found.figures())


def test_one_model_is_judged_by_its_test_assets():
    found = compare(model(), test_assets=assets(10))
    assert "is not rejected by the 10 test assets" in found.finding and found.to_html()


@pytest.mark.parametrize("count", [20, 21])
def test_up_to_twenty_factors_get_their_subsets(count):
    found = compare({"A": model(1.5, *[0.0] * 9), "B": model(*[0.0] * (count - 11), seed=1)})
    assert found.best == "A"
    if count == 20:
        assert found.subsets.height == 2**13 and found.factors["probability"][1] > 0.99
    else:
        assert not found.subsets.height and "21 distinct factors" in found.to_html()


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        ([model()], {}, "at least two models"),
        ([model()], {"test_assets": []}, "at least two models"),
        ([model()[:100], model(0.1)[80:]], {}, r"share 20 months \(model 1: 1990-01 to 1998-04"),
        ([model(), model(0.1)], {"test_assets": assets(5, 30)}, "share 30 months"),
        ([model(), model(0.1)], {"test_assets": Source(model(), returns="total")}, "risk-free"),
    ],
)
def test_bad_input_is_refused(models, options, message):
    with refused(message):
        factorzoo.compare(models, **options)


def test_a_win_quotes_the_p_value_that_decided_it():
    shocks = series(0.0, months=301)
    sticky = 0.8 * (shocks[1:] + shocks[:-1] - (shocks[1:] + shocks[:-1]).mean()) + 0.55
    mine = Source(worlds.frame(np.hstack([MARKET, sticky]), ["MKT", "X"]), returns="excess")
    found = compare({"Mine": mine, "CAPM": model()})
    p, adjusted = found.differences.select("p", "p_adjusted").row(0)
    assert found.best == "Mine" and adjusted > 2 * p
    assert f"(p = {adjusted:.3f} for the extra factors)" in found.finding


RATE = np.full_like(MARKET, 0.4)
CAPM = Source(worlds.frame(np.hstack([MARKET, RATE]), ["Mkt-RF", "RF"]), returns="excess")


def test_a_fund_does_not_win_by_the_risk_free_rate():
    fund = worlds.frame(MARKET + RATE + series(0.0) / 3, ["Fund"])
    with refused("could be total returns"):
        compare({"Mine": [CAPM, fund], "CAPM": CAPM})
    assert compare({"Mine": [CAPM, Source(fund, returns="total")], "CAPM": CAPM}).best is None
    own_market = worlds.frame(MARKET + series(0.0) / 30, ["Market"])
    assert compare({"Mine": own_market, "CAPM": CAPM}).best is None


def test_a_win_that_the_risk_free_rate_would_explain_says_so():
    bonds = worlds.frame(RATE + series(0.0) / 2, ["Bonds"])
    found = compare({"Mine": [CAPM, bonds], "CAPM": CAPM})
    assert found.best == "Mine" and "in excess of the risk-free rate" in found.finding
    assert "rate taken off, Mine does not win" in found.headline().caveats[0]
    declared = compare({"Mine": [CAPM, Source(bonds, returns="excess")], "CAPM": CAPM})
    assert "risk-free" not in declared.summary()


def test_a_factor_that_is_too_good_to_be_true_wins_nothing():
    found = compare({"Leak": model(4.0), "CAPM": model()})
    assert found.best is None and "Take X0 as suspect" in found.finding


def test_versions_of_a_factor_that_earn_differently_are_pointed_out():
    found = compare({"Gross": model(0.8), "Net": model(0.3)})
    assert found.best is None and "steadily earns more" in " ".join(found.headline().caveats)


def test_one_model_must_price_every_set():
    mispriced = Source(worlds.frame(MARKET + series(0.8, -0.8, 0.5, 0.0)), returns="excess")
    found = compare(model(), test_assets={"Easy": assets(10), "Hard": mispriced})
    assert "fails to price the 4 test assets of Hard" in found.finding
    assert found.pricing.filter(test_assets="Hard")["significant"].item() == 3


def test_a_papers_tables_name_the_factors_and_promise_nothing_that_was_not_done(tmp_path):
    model(0.5).write_csv(tmp_path / "first.csv")
    found = compare({"A": tmp_path / "first.csv", "CAPM": model()}, end="1999-12")
    table = found.to_latex("comparison")
    assert "A has MKT, X0." in table and "first.csv" not in table
    assert "acktest" not in table + found.to_latex("differences")
    assert "December" not in found.page().methods
