import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from polars.testing import assert_frame_equal
from statsmodels.stats.multitest import multipletests

import factorzoo
from tests.helpers import refused
from tests.reference.scan import long_lfdr

MONTHS = pd.period_range("1981-01", periods=480, freq="M")
NAMES = [f"a{i:02}" for i in range(60)]
TRUE_ALPHA = pd.Series(np.r_[np.zeros(35), np.full(20, 0.45), np.full(5, -0.6)], NAMES)


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    benchmark = pd.DataFrame(rng.normal(0.005, 0.04, (480, 2)), MONTHS, ["Mkt-RF", "HML"])
    exposure = benchmark.to_numpy() @ rng.normal(0, 0.4, (2, 60))
    zoo = pd.DataFrame(exposure + rng.normal(TRUE_ALPHA / 100, 0.015, (480, 60)), MONTHS, NAMES)
    zoo.iloc[:200, 1:40:3] = np.nan
    catalog = pd.DataFrame(
        {
            "name": NAMES,
            "theme": np.where(TRUE_ALPHA == 0, "dull", "lively"),
            "sample_start": 1990,
            "sample_end": 2004,
            "published": "2008-06",
            "direction": -1,
        }
    )
    return {"zoo": zoo, "benchmark": benchmark, "catalog": catalog}


@pytest.fixture(scope="module")
def result(data):
    return factorzoo.rank(**data)


def by_name(result):
    return result.anomalies.to_pandas().set_index("name").sort_index()


def test_verdicts_find_the_truth_and_flag_a_reversed_sign(result):
    table = by_name(result)
    truth = np.select([TRUE_ALPHA == 0, TRUE_ALPHA > 0], ["negligible", "tradable"], "undecided")
    # Published noise is drawn toward the other anomalies, and is then not called negligible.
    truth[(TRUE_ALPHA == 0) & (table["p_tradable"] > 0.5) & (table["t"] <= 1.96)] = "undecided"
    assert (table["verdict"] == truth).mean() > 0.95
    assert (table["verdict"] == "negligible").sum() > 24
    assert table["sign"].iloc[35:55].tolist() == [1] * 20
    # The returns are signed already, so the catalog's direction of −1 is not applied to them.
    assert table["opposes_published"].iloc[35:].tolist() == [False] * 20 + [True] * 5
    assert "against the published direction" in result.summary()
    errors = table[["shrunk_alpha", "alpha"]].sub(TRUE_ALPHA, axis=0).pow(2).mean()
    assert errors["shrunk_alpha"] < 0.5 * errors["alpha"]


@pytest.mark.parametrize("name", ["a00", "a01", "a58"])
def test_a_row_agrees_with_statsmodels_the_scan_and_pandas(data, result, name):
    row, own = by_name(result).loc[name], data["zoo"][name].dropna()
    factors = data["benchmark"].loc[own.index]
    fit = sm.OLS(100 * own, sm.add_constant(factors)).fit(
        cov_type="HAC", cov_kwds={"maxlags": row["nw_lags"]}
    )
    expected = {
        "alpha": fit.params["const"],
        "t": fit.tvalues["const"],
        "p": fit.pvalues["const"],
        "months": len(own),
        "lfdr": long_lfdr(factors.to_numpy(), own.to_numpy()[:, None], 0.25),
        "mean_in_sample": 100 * own["1990-01":"2004-12"].mean(),
        "mean_post_sample": 100 * own["2005-01":].mean(),
        "mean_post_publication": 100 * own["2008-07":].mean(),
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected)


def test_unseen_tests_raise_the_hurdles_and_leave_the_verdicts(data, result):
    mined = factorzoo.rank(**data, unseen=10**5)
    table = by_name(mined)
    expected = multipletests(np.r_[table["p"], np.ones(10**5)], method="fdr_by")[1][:60]
    np.testing.assert_allclose(table["p_by"], expected)
    assert mined.hurdles["passed"][1] == (table["p_holm"] <= 0.05).sum()
    assert (mined.hurdles["t"] > result.hurdles["t"]).to_list() == [False, True, True, True, False]
    assert table["verdict"].equals(by_name(result)["verdict"])


@pytest.mark.parametrize(
    ("option", "table", "column"),
    [
        ({"factors": "HML"}, "anomalies", "alpha"),
        ({"start": "1990-01"}, "anomalies", "months"),
        ({"end": "2015-12"}, "anomalies", "months"),
        ({"catalog": None}, "anomalies", "shrunk_alpha"),
        ({"min_premium": 0.5}, "verdicts", "count"),
        ({"q": 0.001}, "anomalies", "verdict"),
        ({"significance": 0.01}, "hurdles", "t"),
        ({"train_share": 0.4}, "anomalies", "lfdr"),
        ({"nw_lags": 0}, "anomalies", "t"),
    ],
)
def test_each_option_changes_something(data, result, option, table, column):
    changed = factorzoo.rank(**data | option).tables()[table][column]
    assert not changed.sort().equals(result.tables()[table][column].sort())


def test_order_and_leverage_move_no_other_series(data, result):
    zoo = data["zoo"].iloc[:, ::-1].assign(a00=lambda zoo: 3 * zoo["a00"])
    before, after = (
        by_name(r)["shrunk_alpha"] for r in (result, factorzoo.rank(**data | {"zoo": zoo}))
    )
    np.testing.assert_allclose(after, before * np.r_[3, np.ones(59)], atol=1e-10)


def test_series_that_cannot_be_tested_are_listed(data):
    short = data["zoo"]["a00"].where(MONTHS.year > 2018)
    zoo = data["zoo"].assign(short=short, flat=0.001, copy=2 * data["benchmark"]["HML"])
    result = factorzoo.rank(zoo, data["benchmark"].iloc[12:])
    untested = by_name(result).loc[["copy", "flat", "short"]]
    assert (untested["verdict"] == "undecided").all()
    assert untested[["alpha", "p_holm", "lfdr", "p_negligible"]].isna().all(axis=None)
    assert untested["note"].str[:8].tolist() == ["constant", "constant", "fewer th"]
    lost = zoo.iloc[:12].count().sum()
    assert result.left_out.select("item", "count").rows() == [
        ("series", 2),
        ("series", 1),
        ("returns", lost),
    ]
    assert result.window == ("1982-01", "2020-12")


def test_a_single_series_gets_a_report_with_a_warning(data):
    result = factorzoo.rank(data["zoo"]["a40"], data["benchmark"])
    assert result.anomalies["verdict"].to_list() == ["tradable"]
    assert "poorly known" in result.to_html()


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"q": 20}, "--q"),
        ({"min_premium": 0}, "--min-premium"),
        ({"min_premium": float("nan")}, "--min-premium"),
        ({"unseen": -1}, "--unseen"),
        ({"significance": 5}, "--significance"),
        ({"start": "2030-01"}, "leave none of those months"),
        ({"start": "2019-01"}, "share 24 months"),
    ],
)
def test_bad_settings_are_refused(data, option, message):
    with refused(message):
        factorzoo.rank(**data | option)


def test_a_redundant_factor_is_named(data):
    benchmark = data["benchmark"].assign(Sum=data["benchmark"].sum(axis=1))
    with refused("Sum is constant or a combination"):
        factorzoo.rank(data["zoo"], benchmark)


def test_the_command_saves_what_the_function_returns(data, result, cli, tmp_path):
    for name, frame in data.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=name != "catalog", index_label="month")
    files = ["zoo.csv", "--benchmark", "benchmark.csv", "--catalog", "catalog.csv"]
    done = cli("rank", *files, "--out", "run", "--export", "latex", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    loaded = factorzoo.load(tmp_path / "run")
    assert_frame_equal(loaded.anomalies, result.anomalies)
    assert loaded.summary() == result.summary()
    assert "a58" in (tmp_path / "run" / "table_anomalies.tex").read_text()


def test_jkp_has_the_scans_reference_lfdrs(jkp, ff6):
    table = by_name(factorzoo.rank(jkp, ff6, start="1985-01", end="2024-12"))
    lfdrs = table.loc[["cop_at", "ret_12_1", "be_me"], "lfdr"].tolist()
    assert lfdrs == pytest.approx([0.99997126, 0.77102357, 0.42437192], abs=1e-8)
    assert table.loc["cop_at", "verdict"] == "tradable"


def test_ragged_osap_is_ranked_whole_and_decays(shared, ff6):
    osap = shared / "osap"
    result = factorzoo.rank(osap / "PredictorLSretWide.csv", ff6, catalog=osap / "SignalDoc.csv")
    assert result.anomalies.filter(pl.col("p_negligible").is_between(0, 1)).height == 212
    assert result.periods["mean"].is_sorted(descending=True)


def test_three_years_are_too_few_to_list_and_keep_false_past_verdicts_to_q():
    rng, false = np.random.default_rng(1), []
    for _ in range(10):
        benchmark = pd.DataFrame(rng.normal(0.005, 0.03, (36, 6)), MONTHS[:36]).add_prefix("f")
        returns = rng.normal(np.where(np.arange(150) < 30, 0.01, 0), 0.02, (36, 150))
        zoo = pd.DataFrame(returns, MONTHS[:36]).add_prefix("a")
        table = factorzoo.rank(zoo, benchmark).anomalies
        assert "tradable" not in table["verdict"]
        called = table.filter(verdict="past")["name"]
        false.append((~called.is_in(zoo.columns[:30].to_list())).mean())
    assert np.mean(false) < 0.23
