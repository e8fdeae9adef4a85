"""Each exhibit, recomputed from the result's own long tables with pandas and statsmodels."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from polars.testing import assert_frame_equal
from scipy import stats

from factorzoo import base_rate
from factorzoo.simulation.panel import simulate_panel

SIMULATED = simulate_panel(stocks=60, variables=48, months=260, variance=2.0, lasting_share=0.1)
PANEL = SIMULATED.panel.with_columns(price=pl.col("id") / 2)
SERIES = pd.DataFrame(
    np.random.default_rng(0).normal(0, 0.04, (260, 3)),
    pd.period_range("1995-01", periods=260, freq="M").astype(str).rename("month"),
    ["market", "vix", "spread"],
)
SERIES.iloc[:100, 1] = np.nan
OPTIONS = {"timing": "same-month", "catalog": SIMULATED.catalog, "unadjusted_price": "price"}
HAC = {"cov_type": "HAC", "cov_kwds": {"maxlags": 3}}


@pytest.fixture(scope="module")
def result():
    given = {"benchmark": SERIES[["market"]], "macro": SERIES[["vix", "spread"]]}
    return base_rate(PANEL, **OPTIONS, **given, nw_lags=3, robustness=True)


@pytest.fixture(scope="module")
def cells(result):
    table = result.holdings.drop_nulls("adjusted").to_pandas()
    mean = result.prior["variance"].mean()
    table["constant"] = table["forecast"] * mean / (mean + table["noise"]) > 1
    table = table.astype(dict.fromkeys(["benchmark", "adjusted", "constant"], float))
    return table.assign(discarded=table.benchmark - table.adjusted, size=table.forecast.abs() / 5)


def assert_agrees(table, model, fit):
    found = table.filter(model=model)
    expected = np.column_stack([fit.params, fit.bse, fit.pvalues])
    np.testing.assert_allclose(found.select("estimate", "se", "p_value"), expected, rtol=1e-6)
    assert found["observations"][0] == fit.nobs
    assert found["adjusted_r2"][0] == pytest.approx(fit.rsquared_adj)


def test_selection_regressions_and_their_differences(result, cells):
    cells = cells.eval("both = adjusted * constant").eval("own = adjusted - both")
    cells = cells.eval("fixed = constant - both")
    models = {
        "1": "benchmark + noise",
        "2": "adjusted + noise",
        "3": "adjusted + noise + size",
        "4": "adjusted + discarded + noise + size",
        "5": "constant + noise + size",
        "6": "both + own + fixed + noise + size",
    }
    clusters = {"cov_type": "cluster", "cov_kwds": {"groups": cells["name"].factorize()[0]}}
    fits = {
        n: smf.ols(f"realised ~ {x}", cells).fit(use_t=True, **clusters) for n, x in models.items()
    }
    for number, fit in fits.items():
        assert_agrees(result.selection, number, fit)
    tests = fits["4"].t_test("adjusted = discarded"), fits["6"].t_test("own = fixed")
    np.testing.assert_allclose(result.selection_tests["p_value"], [t.pvalue for t in tests])


def test_new_variables(result, cells):
    entered = result.variables.select("name", month="entered").to_pandas()
    first = entered.merge(cells, on=["name", "month"])
    decades = cells.groupby("name")["realised"].apply(lambda x: 12 * x.head(120).mean())
    first["later"] = first["name"].map(decades)
    fit = smf.ols("later ~ adjusted + discarded + noise + size", first).fit(**HAC)
    assert_agrees(result.new_variables, "4", fit)


def test_performance_and_alphas(result, cells):
    adjusted = result.strategies.filter(strategy="adjusted").drop_nulls().to_pandas()
    gross = cells.query("adjusted == 1").groupby("month")["realised"].mean()
    np.testing.assert_allclose(adjusted["gross"], adjusted["month"].map(gross).fillna(0))
    row = result.performance.filter(threshold=1, strategy="adjusted").row(0, named=True)
    net = adjusted["net"]
    assert (row["net"], row["sharpe"]) == pytest.approx(
        (net.mean(), 12**0.5 * net.mean() / net.std())
    )
    assert row["break_even"] == pytest.approx(gross.mean())
    assert row["traded"] == pytest.approx(len(gross) / len(adjusted))
    assert row["gross_t"] == pytest.approx(smf.ols("gross ~ 1", adjusted).fit(**HAC).tvalues.item())
    fit = smf.ols("net ~ market", adjusted.join(100 * SERIES, on="month")).fit(**HAC)
    assert_agrees(result.alphas, "adjusted, with factors", fit)
    fixed = cells.query("constant == 1").groupby("month")["realised"].mean()
    np.testing.assert_allclose(result.constant_prior.filter(pl.col("held") > 0)["gross"], fixed)
    sharpe = result.performance.filter(threshold=1)["sharpe"]
    assert result.sharpe_test["difference"][0] == pytest.approx(sharpe[1] - sharpe[0])


def test_macro_regressions(result):
    table = result.prior.to_pandas().join(SERIES * [100, 1, 1], on="month")
    lags = {f"lag{k}": table["variance"].shift(k) for k in (1, 2, 3)}
    formula = "variance ~ lag1 + lag2 + lag3 + vix + spread + market"
    fit = smf.ols(formula, table.assign(**lags)).fit(**HAC)
    assert_agrees(result.macro_regressions, result.macro_regressions["model"][-1], fit)
    np.testing.assert_allclose(result.macro_summary["sd"], table[["vix", "spread", "market"]].std())


def test_summaries_by_variable_and_over_time(result, cells):
    table = result.variables.to_pandas().set_index("name").sort_index()
    in_zoo = result.slopes.filter("in_zoo").to_pandas().groupby("name")
    np.testing.assert_allclose(table["slope_sd"], in_zoo["slope"].std())
    np.testing.assert_allclose(table["variance_mean"], in_zoo["variance"].mean())
    np.testing.assert_allclose(table["adjusted_share"], cells.groupby("name")["adjusted"].mean())
    assert result.prior_summary["p50"].item() == pytest.approx(result.prior["variance"].median())
    monthly = 2 * stats.norm.cdf(-1 / (5 * result.prior["variance"].sqrt().to_numpy()))
    np.testing.assert_allclose(result.prior["base_rate"], monthly)
    np.testing.assert_allclose(table["premium"].abs(), 5 * in_zoo["slope"].mean().abs())


@pytest.mark.parametrize(
    ("variant", "options"),
    [
        ("AR(5)", {"order": 5}),
        ("estimator constrained", {"estimator": "constrained"}),
        ("estimator cv", {"estimator": "cv"}),
        ("30/30 portfolios", {"portfolio": "30/30"}),
        ("price at least 5", {"min_price": 5}),
        ("start in 2010", {"start": "2010-01"}),
    ],
)
def test_a_row_of_the_grid_is_a_run_with_that_option(result, variant, options):
    alone = base_rate(PANEL, **OPTIONS, **options).performance
    columns = ["months", "gross", "net", "sharpe"]
    expected = alone.filter(threshold=1, strategy="adjusted").select(columns).row(0)
    assert result.robustness.filter(variant=variant).select(columns).row(0) == pytest.approx(
        expected
    )


def test_the_report_has_every_exhibit(result):
    page = result.page()
    assert set(page.charts) == {
        "prior_variance", "base_rate", "long_run", "zoo_size", "holdings", "cumulative_returns",
    }  # fmt: skip
    assert set(page.tables) >= {
        "slopes", "variances", "prior_summary", "macro_summary", "macro_regressions", "usage",
        "selection", "performance", "alphas", "new_variables", "robustness", "sharpe_test",
    }  # fmt: skip
    last = page.tables["slopes"].frame.row(-1, named=True)
    slopes = result.slopes.filter("in_zoo", name=last["name"])["slope"].to_list()
    assert last["history"] == [None] * (259 - len(slopes)) + slopes


def test_each_exhibit_of_the_paper_can_be_found_by_its_number(result):
    page = result.page()
    captions = " ".join(x.caption for x in [*page.tables.values(), *page.charts.values()])
    found = set(re.findall(r"the paper's (\w+ C?\d+)", captions))
    tables = {f"Table {n}" for n in [*range(2, 12), "C1", "C2", "C3"]}
    assert found == tables | {"Figure 1", "Figure 6", "Figure 7", "Figure 8", "equation 9"}


@pytest.mark.parametrize("threshold", [0.5, 1.5])
def test_table_9_nets_each_threshold_whatever_the_cost(result, threshold):
    alone = base_rate(PANEL, **OPTIONS, threshold=threshold, cost=0.2)
    months = alone.strategies.filter(strategy="adjusted").drop_nulls()
    net = (months["gross"] - threshold * (months["held"] > 0)).to_numpy()
    sd = net.std(ddof=1)
    expected = net.mean(), sd, stats.skew(net), stats.kurtosis(net) + 3, 12**0.5 * net.mean() / sd
    for rows in (
        result.performance.filter(strategy="adjusted"),
        result.net_of_threshold.filter(table="9", column="adjusted"),
        alone.net_of_threshold.filter(table="9", column="adjusted"),
    ):
        row = rows.filter(threshold=threshold).select("net", "sd", "skewness", "kurtosis", "sharpe")
        assert row.row(0) == pytest.approx(expected)
    assert f"{sd:.2f}" in result.to_latex("performance")


def test_the_appendix_tables_are_net_and_say_what_they_lack(result):
    appendix = result.net_of_threshold.filter(pl.col("table") != "9")
    grid = dict(result.robustness.select("variant", "net").rows())
    own = ("price at least 1", "AR(3)", "estimator moment")
    assert appendix.height == 8 and not appendix["missing"].count()
    for label, net in appendix.select("column", "net").rows():
        assert net == pytest.approx(grid["as run" if label in own else label])
    plain = base_rate(PANEL, **OPTIONS | {"unadjusted_price": None}).page().tables
    assert "price at least 1, price at least 5. The panel has no prices" in plain["samples"].note
    assert "estimator cv. It needs a second reading" in plain["cross_validation"].note


def test_the_appendix_tables_net_the_threshold_whatever_the_cost(result):
    free = base_rate(PANEL, **OPTIONS, cost=0).net_of_threshold.filter(table="C2")
    assert_frame_equal(free, result.net_of_threshold.filter(table="C2"))


def test_start_cuts_the_strategies_but_not_the_priors_history(result):
    given = {"benchmark": SERIES[["market"]], "macro": SERIES[["vix", "spread"]]}
    later = base_rate(PANEL, **OPTIONS, **given, nw_lags=3, start="2010-01")
    for name in ("prior", "prior_summary", "macro_summary", "macro_regressions"):
        assert_frame_equal(getattr(later, name), getattr(result, name))
    assert later.strategies["month"][0] == "2010-01" > later.prior["month"][0]
