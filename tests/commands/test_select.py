import shutil

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from polars.testing import assert_frame_equal

import factorzoo
from tests.helpers import refused
from tests.methods.models import worlds
from tests.reference import models as plain

MEANS = [0.9, 0.8, 0.9, 0.9, -0.9, 0, 0, 0, 0, 0]
PUBLISHED = np.array([0, 150, 0, 0, 200, 0, 0, 100, 0, 0])
MARKET = worlds.market(300)
PAPER = (
    "cop_at noa_gr1a saleq_gr1 ival_me resff3_12_1 seas_6_10an debt_me seas_6_10na "
    "zero_trades_252d cowc_gr1a nncoa_gr1a ocf_me zero_trades_21d turnover_126d rmax5_rvol_21d"
)


def select(values, market=MARKET, **options):
    benchmark = worlds.frame(market[: len(values)], ["MKT"])
    return factorzoo.select(worlds.frame(values), benchmark, **{"bootstraps": 5} | options)


def said(result):
    return " ".join(result.page().caveats)


def sharpe(returns):
    return np.sqrt(12) * np.mean(returns) / np.std(returns, ddof=1)


@pytest.fixture(scope="module")
def values():
    return worlds.ragged(worlds.zoo(MEANS))


@pytest.fixture(scope="module")
def result(values):
    return select(values, catalog=worlds.catalog(PUBLISHED, theme=list("aabbbccccc")))


def test_the_published_factors_come_in_their_order(jkp, ff6):
    found = factorzoo.select(jkp, ff6[0], factors="Mkt-RF", start="1971-11", end="2021-12")
    assert found.path["name"].to_list() == PAPER.split()
    assert found.path["squared_sharpe"].gather([0, 4, 14]).round(2).to_list() == [0.15, 0.44, 0.85]


def test_the_yearly_models_earn_far_less_than_hindsight_promises(jkp, ff6):
    catalog = jkp.parent / "factor_details.xlsx"
    found = factorzoo.select(jkp, ff6[0], factors="Mkt-RF", catalog=catalog, test_start="2000")
    assert "Since 2000-01 it earned 1.03 against 0.44" in found.finding


def test_the_path_has_the_tests_of_plain_regressions(values, result):
    kept = [0, 1, 4, 5, 6, 7, 8, 9]
    zoo = np.nan_to_num(values[:, kept])
    picks = plain.stepwise(zoo, MARKET)
    assert result.path["name"].to_list() == [f"s{kept[j]:02d}" for j in picks]
    assert set(result.path["name"]) == {"s00", "s01", "s04"}
    for row in result.path.iter_rows(named=True):
        model = np.column_stack([MARKET, zoo[:, picks[: row["step"]]]])
        others = np.delete(zoo, picks[: row["step"]], axis=1)
        assert row["squared_sharpe"] == pytest.approx(plain.squared_sharpe(model))
        assert (row["grs"], row["p_grs"]) == pytest.approx(plain.grs(others, model))
        assert row["alphas_left"] == sum(abs(plain.alpha_t(x, model)) > 3 for x in others.T)


def test_the_record_and_the_finding_are_those_of_plain_loops(values, result):
    expected = plain.selected_returns(values, MARKET, PUBLISHED, range(119, 299, 12))
    assert result.returns.filter(strategy="selected")["gross"].to_numpy() == pytest.approx(expected)
    alone = result.returns.filter(strategy="benchmark")["gross"].to_numpy()
    finding = result.page().finding
    assert finding.startswith(
        "In the last ten years (2005-01 to 2014-12), out of sample and before"
    )
    assert f"earned a yearly Sharpe ratio of {sharpe(expected[-120:]):.2f} (95%" in finding
    assert (
        result.gain
        and (
            f"Since 2000-01 it earned {sharpe(expected):.2f} against {sharpe(alone):.2f}, "
            "a reliable gain."
        )
        in finding
    )
    assert "In hindsight, adding 3 of 8 series to the benchmark leaves no alpha" in said(result)


def test_what_is_left_out_is_named(result):
    reasons = " ".join(result.left_out["reason"])
    assert "under 80% of the months: s02" in reasons and "no return in 2014-12: s03" in reasons
    assert (
        "missing, so 0 in sample" in reasons
        and "Left out 1 of 10 series (no return in 2014-12): s03." in result.summary()
    )


def test_the_future_and_unpublished_series_do_not_move_the_past(values, result):
    changed, market = values.copy(), MARKET.copy()
    changed[192:], market[192:] = worlds.zoo([-1.0] * 10, 108, seed=5), worlds.market(108, seed=6)
    changed[:, 4] = worlds.zoo([1.5], seed=7)[:, 0]  # It is published in row 200.
    other = select(changed, market, catalog=worlds.catalog(PUBLISHED))
    early = pl.col("month") <= "2005-12"
    assert_frame_equal(other.returns.filter(early), result.returns.filter(early), rel_tol=1e-12)
    assert_frame_equal(other.yearly[:7], result.yearly[:7])
    assert other.yearly["as_of"][6] == "2005-12" and not other.yearly.equals(result.yearly)


def test_a_later_record_still_uses_all_earlier_months(values, result):
    later = select(values, catalog=worlds.catalog(PUBLISHED), test_start="2008-07")
    assert_frame_equal(later.returns, result.returns.filter(pl.col("month") >= "2008-07"))


def test_noise_is_seldom_called_a_gain():
    runs = [select(worlds.zoo([0.0] * 60, 240, seed), bootstraps=1) for seed in range(30)]
    assert sum(run.gain for run in runs) <= 3 and any(run.path.height for run in runs)
    assert all(("a significant gain" in r.finding) == r.gain for r in runs)


def test_copies_are_picked_once_and_the_benchmark_never():
    one = worlds.zoo([1.0])
    found = select(np.hstack([one, one, -2 * one, MARKET]))
    assert found.path.height == 1 and found.stand_ins["count"].to_list() == [2]
    assert "a combination of the benchmark's factors): s03." in " ".join(found.page().caveats)
    assert found.path["share_close"].to_list() == [1]
    assert "among series chosen in hindsight" in found.page().finding


@pytest.mark.parametrize("hedged", [False, True])
def test_a_leak_gets_no_claim_even_when_it_hides_behind_a_factor(hedged):
    values = worlds.zoo([0.0] * 5)
    values[:, 2] = np.abs(values[:, 2]) / 4 - 0.05 + hedged * MARKET[:, 0] * 0.5
    found = select(values)
    assert found.suspects == ("s02",) and not found.gain
    assert "leaves out s02 as suspect" in found.finding
    assert "s02" not in found.model and not found.yearly["picks"].sum()


def test_a_leak_that_hides_behind_another_series_gets_no_claim():
    values = worlds.zoo([1.0, 0.0])
    values[:, 1] = values[:, 1] / 20 - values[:, 0] + 1
    found = select(values)
    assert len(found.suspects) == found.path.height == 1 and found.suspects[0] not in found.model


def test_real_anomalies_that_hedge_each_other_are_no_leak(shared):
    zoo = shared / "osap/PredictorLSretWide.csv"
    benchmark = shared / "french/F-F_Research_Data_5_Factors_2x3_CSV.zip"
    found = factorzoo.select(zoo, benchmark, start="1963-07", end="1990", bootstraps=1)
    assert "IndRetBig" in found.path["name"] and not found.suspects


def test_a_good_record_that_is_the_benchmarks_is_no_gain():
    found = select(worlds.zoo([1.2, 0, 0]), MARKET + 4, start="1991")
    assert not found.gain and "a gap that could be luck" in found.page().finding
    assert "so the record begins in 2001-01" in " ".join(found.page().caveats)


@pytest.mark.parametrize(
    ("months", "words"), [(40, "Nothing could be tested"), (130, "has 10 months, too few to judge")]
)
def test_a_short_sample_gets_no_claim(months, words, tmp_path):
    found = select(worlds.zoo([2.0, 0, 0], months), out=tmp_path)
    assert words in found.page().finding and not found.gain
    assert "Sharpe ratio, out of sample" not in found.summary()
    assert factorzoo.load(tmp_path).summary() == found.summary()


def test_the_limit_on_picks_is_reported(values):
    found = select(values, max_factors=1)
    assert found.path.height == found.yearly["picks"].max() == 1
    assert "The limit of 1 pick left 2 alphas." in found.summary()


def test_the_saved_model_is_a_benchmark(tmp_path):
    values = worlds.zoo([1.0] * 13 + [0] * 3) + np.random.default_rng(1).normal(0, 1, (300, 16))
    values[:20, 0] = values[100, 1] = np.nan
    zoo, benchmark = worlds.frame(values), worlds.frame(MARKET, ["s02"])
    found = factorzoo.select(zoo, benchmark, bootstraps=1, out=tmp_path / "all")
    model = tmp_path / "all" / "model.csv"
    assert found.model.width > 11 and {"s02", "s02 (zoo)"} < set(found.model.columns)
    assert_frame_equal(factorzoo.read_returns(model), found.model)
    assert factorzoo.select(zoo, model, bootstraps=1).path.height == 0
    assert factorzoo.rank(zoo, model).anomalies["alpha"].count() >= 3
    assert factorzoo.combine(zoo, benchmark=model).models.height == 2 * found.model.width
    factorzoo.select(zoo, benchmark, max_factors=3, bootstraps=1, out=tmp_path / "few")
    others = worlds.frame(worlds.zoo([0.0] * 4, seed=3), list("abcd"))
    assert factorzoo.scan(others, tmp_path / "few" / "model.csv", max_size=1).anomalies.height == 4


def test_named_models_are_compared_on_their_common_months(values, tmp_path):
    good, idle = worlds.zoo([1.2], seed=8), worlds.zoo([0.0], seed=9)
    arrays = {"Good": np.hstack([MARKET, good]), "Idle": np.hstack([MARKET, idle])[:288]}
    models = {name: worlds.frame(own, ["MKT", name]) for name, own in arrays.items()}
    found = select(values, model=models, out=tmp_path)
    own = arrays["Good"][:288]
    assert found.comparison["model"].to_list() == ["Good", "Idle", "Benchmark", "Selected"]
    row = found.comparison.row(0, named=True)
    assert row["squared_sharpe"] == pytest.approx(plain.squared_sharpe(own))
    later = [own[at : at + 12] @ plain.tangency(own[:at]) for at in range(120, 288, 12)]
    assert row["test_sharpe"] == pytest.approx(sharpe(np.concatenate(later)))
    assert found.differences.filter(model="Idle", other="Good")["high"].item() < 0
    assert found.differences.filter(model="Benchmark", other="Idle")["high"].item() > 0
    assert found.differences.filter(model="Selected")["low"].count() == 0
    test = found.pricing.filter(model="Good", priced_by="Idle").select("grs", "p").row(0)
    assert test == pytest.approx(plain.grs(good[:288], arrays["Idle"]))
    alpha = found.factor_alphas.filter(factor="Good", priced_by="Idle")["alpha"].item()
    assert alpha == pytest.approx(
        sm.OLS(good[:288], sm.add_constant(arrays["Idle"])).fit().params[0]
    )
    fit = sm.OLS(values[:, 0], sm.add_constant(arrays["Good"]), missing="drop").fit()
    loadings = found.models.filter(name="s00", model="Good")["estimate"]
    assert loadings.to_numpy() == pytest.approx(fit.params)
    assert "Good has the highest Sharpe ratio in sample, and reliably so" in said(found)
    assert factorzoo.load(tmp_path).summary() == found.summary()


@pytest.mark.parametrize(("mean", "words"), [(0.35, "reliably so"), (0.2, "cannot be told from")])
def test_a_model_that_contains_another_is_judged_by_its_alphas(values, mean, words):
    extra = worlds.zoo([0.0], seed=8)
    larger = worlds.frame(np.hstack([MARKET, extra - extra.mean() + mean]), ["MKT", "X"])
    found = select(values, model={"Larger": larger})
    assert found.differences["low"][0] < 0 < found.differences["high"][0]
    assert "Larger has the highest" in said(found) and words in said(found)


def test_like_models_cannot_be_told_apart(values):
    extra = worlds.zoo([0.0, 0.0], seed=8)
    extra += 0.5 - extra.mean(axis=0)
    models = {
        n: worlds.frame(np.c_[MARKET, x], ["MKT", n]) for n, x in zip("AB", extra.T, strict=True)
    }
    found = factorzoo.select(worlds.frame(values), model=models, bootstraps=1)
    assert found.settings["factors"] == ("MKT", "B")
    assert "though it cannot be told from" in said(found)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test_start": "2015"}, "--test-start 2015-01 is after the last month, 2014-12"),
        ({"block_months": 100}, "Use --block-months 75 or less"),
        ({"min_months": 12}, "--min-months must be at least 36"),
        ({"start": "2013-01"}, "share 24 months"),
        ({"market": np.where(np.arange(300) == 50, np.nan, MARKET.T).T}, "no return in 1994-03"),
        ({"model": {"Selected": worlds.frame(MARKET)}}, "Choose another name"),
    ],
)
def test_bad_input_is_refused(values, options, message):
    with refused(message):
        select(values, **options)


def test_a_benchmark_is_needed(values):
    with refused("No benchmark was given"):
        factorzoo.select(worlds.frame(values))


def test_a_named_model_that_does_better_is_named_in_the_finding(values):
    better = worlds.frame(np.hstack([MARKET, worlds.zoo([2.5], seed=8)]), ["MKT", "X"])
    found = select(values, model={"Better": better, "Alone": worlds.frame(MARKET, ["MKT"])})
    assert "but Better beat it from 2000-01 to 2014-12" in found.finding
    assert ", reliably)" in found.finding and "Alone" not in found.finding


@pytest.mark.parametrize("way", ["result", "model", "folder", "file", "copy", "renamed"])
def test_its_own_model_as_a_benchmark_earns_no_more_than_the_honest_record(way, tmp_path):
    values = worlds.zoo(np.linspace(-0.8, 0.8, 30))
    values[100:102, ::2] = np.nan
    zoo = worlds.frame(values)
    first = factorzoo.select(zoo, worlds.frame(MARKET, ["MKT"]), bootstraps=1, out=tmp_path / "run")
    model = {
        "result": first,
        "model": first.model,
        "folder": tmp_path / "run",
        "file": tmp_path / "run" / "model.csv",
        "copy": shutil.copy(tmp_path / "run" / "model.csv", tmp_path / "copy.csv"),
        "renamed": first.model.rename(lambda name: name.replace("s", "pick")),
    }[way]
    again = factorzoo.select(zoo, model={"Mine": model}, bootstraps=1)
    assert first.path.height > 3 and not again.path.height
    assert_frame_equal(again.returns, first.returns)
    assert "The benchmark was chosen in hindsight" in again.finding
    assert again.comparison.filter(model="Mine")["test_sharpe"].item() is None
    known = again.handover().known
    assert [facts.chosen_until for facts in known.values()] == [None] + [
        "2014-12"
    ] * first.path.height


def test_the_late_picks_of_a_wide_short_zoo_are_not_taken_for_leaks():
    months = pd.period_range("2000-01", periods=200, freq="M")
    returns = np.random.default_rng(0).normal(0.004, 0.03, (200, 4001))
    table = pd.DataFrame(returns, months).add_prefix("s")
    result = factorzoo.select(table.iloc[:, 1:], table[["s0"]], bootstraps=2)
    assert result.path.height > 20 and not result.suspects
