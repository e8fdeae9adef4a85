import math

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo import base_rate
from factorzoo.data.files.months import format_months
from factorzoo.simulation.panel import simulate_panel
from tests.helpers import refused

SIMULATED = simulate_panel(stocks=80, variables=8, months=150, variance=2.0)
PANEL = SIMULATED.panel.with_columns(price=pl.col("id") / 8, cap=pl.col("id") ** 2)


def run(panel=PANEL, **options):
    return base_rate(panel, **{"timing": "same-month", "catalog": SIMULATED.catalog} | options)


def noise_zoo(months=200, series=12, sd=0.04, seed=0):
    values = np.random.default_rng(seed).normal(0, sd, (months, series))
    frame = pl.DataFrame(values, [f"s{i:03d}" for i in range(series)], orient="row")
    return frame.with_columns(format_months(12 * 1980 + np.arange(months)))


@pytest.fixture(scope="module")
def result():
    return run()


def test_reference_values(shared):
    found = base_rate(
        shared / "stocks" / "us_monthly_panel.parquet",
        id="ticker",
        returns="ret_exc",
        timing="same-month",
        catalog=shared / "stocks" / "catalog.csv",
        start="1990-01",
    )
    slopes = found.slopes.filter(pl.col("name").is_in(["beta", "ret_12_1"]), month="2000-03")
    expected = [[-1.610494, 0.892014], [-3.966792, 0.861920]]
    np.testing.assert_allclose(slopes.select("slope", "se"), expected, atol=1e-6)
    prior = found.prior.filter(pl.col("month").is_in(["2000-03", "2010-06"]))
    np.testing.assert_allclose(prior["variance"], [8.757698, 2.098464], atol=1e-6)
    june = found.strategies.filter(month="2010-06")
    np.testing.assert_allclose(june["gross"], [1.648057, 0, 1.648057], atol=1e-6)
    means = found.performance.filter(threshold=1)["gross"][:3]
    np.testing.assert_allclose(means, [0.40, 0.72, -0.59], atol=0.005)
    capped = found.estimators.select("share_capped", "uncapped", "variance").row(0)
    assert capped == pytest.approx(
        (0.066, 8.1, 2.9), rel=0.02
    )  # 6.5% above 16, the rest below −16.


@pytest.mark.parametrize(
    ("zoo", "catalog", "dated", "rates"),
    [
        ("jkp/usa_all_factors_monthly_vw_cap.parquet", "jkp/factor_details.xlsx", 142, [49, 9, 1]),
        ("osap/PredictorLSretWide.csv", "osap/SignalDoc.csv", 212, [75, 41, 20]),
    ],
)
def test_the_published_zoos(shared, zoo, catalog, dated, rates):
    found = base_rate(shared / zoo, catalog=shared / catalog)
    curve = found.long_run_curve.filter(pl.col("premium").is_in([0.1, 0.3, 0.5]))
    assert (100 * curve["base_rate"]).round().to_list() == rates
    assert f"beyond ±0.1% a month is {rates[0]}%" in found.page().finding
    assert found.variables["direction"].to_list() == [1] * dated
    assert (found.variables["premium"] > 0).mean() > 0.7
    assert found.prior["base_rate"].count() == 0


def test_a_moving_prior_variance_is_recovered():
    simulated = simulate_panel()
    found = run(simulated.panel, catalog=simulated.catalog)
    both = found.prior.join(simulated.truth, on="month", suffix="_true")
    assert both["variance"].mean() == pytest.approx(both["variance_true"].mean(), rel=0.1)
    assert both.select(pl.corr("variance", "variance_true")).item() > 0.5
    assert found.estimators["variance"][0] == pytest.approx(0.6, rel=0.1)


def test_pure_noise_has_a_monthly_base_rate_near_zero_unless_floored():
    noise = simulate_panel(stocks=256, variables=85, months=100, variance=0).panel
    assert run(noise, catalog=None).prior["base_rate"].mean() < 0.05
    assert run(noise, catalog=None, estimator="constrained").prior["base_rate"].mean() > 0.5


def test_pure_noise_has_a_long_run_base_rate_near_zero():
    found = base_rate(noise_zoo(480, 150, 0.03))
    assert found.long_run["base_rate"] < 0.1
    assert "noise alone could" in found.page().finding
    assert found.long_run["lower"] == 0
    assert found.prior["base_rate"].count() == 0
    assert "publication bias is not removed" in " ".join(found.summary().split())


def test_lasting_premia_are_counted():
    zoo = noise_zoo(series=30, sd=0.01).with_columns(pl.col("^s00.$") + 0.01)
    found = base_rate(zoo, min_premium=0.5)
    assert "beyond ±0.5% a month is 33%" in found.page().finding
    assert "noise alone" not in found.page().finding


@pytest.mark.parametrize(("series", "too_young"), [(1, 0), (4, 0), (7, 6)])
def test_a_few_variables_give_no_long_run_rate_in_the_headline(series, too_young):
    zoo = noise_zoo(series=series, sd=0.01).with_columns(pl.exclude("month") + 0.01)
    young = pl.col(zoo.columns[:too_young])
    page = base_rate(zoo.with_columns(pl.when(pl.col("month") > "1995").then(young))).page()
    assert page.finding.startswith(f"{series - too_young} variable")
    assert "too few to say how often a premium lasts" in page.finding
    assert "100%" not in page.finding
    assert not any("Long-run" in fact.label for fact in page.facts)


@pytest.mark.parametrize("seed", range(5))
def test_noise_shows_no_gain_though_it_trades_less(seed):
    panel = simulate_panel(seed=seed, stocks=40, variables=17, months=240, variance=0).panel
    for found in (run(panel, catalog=None), base_rate(noise_zoo(seed=seed), cost=1)):
        benchmark, adjusted = found.performance.filter(threshold=1)["traded"][:2]
        assert adjusted < benchmark
        assert found.gain is False
        assert "higher" not in found.page().finding


def test_losing_less_by_trading_less_is_no_gain():
    found = base_rate(
        noise_zoo(400).with_columns(pl.exclude("month") - 0.01), absolute=True, cap=0.5
    )
    assert found.sharpe_test.filter(returns="gross")["p_value"].item() < 0.05
    assert "did not reliably beat holding nothing" in found.page().finding


def test_a_true_gain_is_found():
    """Three steady premia among wild noise, whose forecasts the adjustment shrinks away."""
    zoo = noise_zoo(400, sd=0.08).with_columns(pl.col("s000", "s001", "s002") / 8 + 0.02)
    found = base_rate(zoo, cap=0.3)
    benchmark, adjusted = found.performance.filter(threshold=1)["gross"][:2]
    assert adjusted == pytest.approx(2, abs=0.2)
    said = f"earned {adjusted:.2f}% a month, against {benchmark:.2f}% without it: its Sharpe ratio"
    assert f"{said} is significantly higher" in found.page().finding


def test_the_result_without_extreme_returns_is_shown(result):
    def with_return(value):
        cell = (pl.col("id") == 3) & (pl.col("month") == "2006-01")
        return run(PANEL.with_columns(ret=pl.when(cell).then(value).otherwise("ret")))

    wild, blank = with_return(80.0), with_return(None)
    earned = blank.performance.filter(threshold=1, strategy="adjusted")["gross"].item()
    assert wild.without_extremes["adjusted"] == pytest.approx(earned)
    assert wild.without_extremes["long_run"] == pytest.approx(blank.long_run["base_rate"])
    assert f"the adjusted strategy earns {earned:.2f}% (not" in wild.page().caveats[0]
    assert "+8,000%" in wild.summary()
    assert result.without_extremes is None


def test_the_cost_is_apart_from_the_threshold(result):
    def paid(found):
        trading = found.strategies.filter(pl.col("held") > 0)
        return (trading["gross"] - trading["net"]).round(9).unique().item()

    assert (paid(result), paid(run(threshold=2)), paid(base_rate(noise_zoo()))) == (1, 1, 0)
    cheap = run(cost=0.25)
    assert (paid(cheap), cheap.settings["cost"], result.settings["cost"]) == (0.25, 0.25, 1)
    assert cheap.page().finding == result.page().finding


@pytest.mark.parametrize(
    "options", [{}, {"estimator": "cv"}, {"portfolio": "30/30", "weight": "cap"}]
)
def test_the_future_changes_no_forecast_or_holding(options):
    month = "2003-04"
    other = simulate_panel(seed=9, stocks=95, variables=8, months=140, variance=9.0).panel
    other = other.with_columns(pl.col("id") - 7, price=5.0, cap=pl.col("id"))
    changed = pl.concat(
        [PANEL.filter(pl.col("month") < month), other.filter(pl.col("month") >= month)]
    )
    catalog = SIMULATED.catalog.drop("direction")
    before, after = (run(panel, catalog=catalog, **options) for panel in (PANEL, changed))
    for table in ("prior", "holdings"):
        one, two = (
            getattr(x, table).filter(pl.col("month") <= month).drop("realised", strict=False)
            for x in (before, after)
        )
        assert one["month"].max() == month
        assert_frame_equal(one, two, check_exact=True)
    assert not before.prior.filter(month="2003-05").equals(after.prior.filter(month="2003-05"))


def test_next_month_is_what_a_later_run_holds(result):
    earlier = run(end="2005-06")
    later = result.holdings.filter(month="2005-07").drop("realised")
    assert_frame_equal(earlier.next_month.drop("weight").sort("name"), later)
    assert earlier.outlook == pytest.approx(result.prior.filter(month="2005-07").row(0, named=True))
    assert earlier.next_month["weight"].sum() == pytest.approx(1)
    then = result.long_run_history.filter(month="2005-06").drop("month").row(0, named=True)
    assert {name: earlier.long_run[name] for name in then} == pytest.approx(then)


@pytest.mark.parametrize(
    ("options", "table"),
    [
        *(
            (options, "strategies")
            for options in (
                {"threshold": 2}, {"scale": 3.5}, {"absolute": True}, {"cap": 2}, {"order": 1},
                {"window": 36}, {"estimator": "constrained"}, {"estimator": "cv"}, {"rank": True},
                {"winsorize": 0.05}, {"portfolio": "deciles"}, {"weight": "cap"}, {"signed": True},
                {"unadjusted_price": "price"}, {"start": "2003"}, {"end": "2005"},
                {"min_stocks": 75},
            )
        ),
        ({"cap": math.inf}, "slopes"),
        ({"min_premium": 0.31}, "long_run_curve"),
        ({"nw_lags": 0}, "alphas"),
    ],
    ids=str,
)  # fmt: skip
def test_each_option_changes_something(result, options, table):
    assert not getattr(run(**options), table).equals(getattr(result, table))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": "lasso"}, "--estimator is one of"),
        ({"threshold": math.nan}, "--threshold"),
        ({"scale": 0}, "--scale"),
        ({"order": 13}, "too few rows"),
        ({"estimator": "cv", "cap": math.inf}, "finite --cap"),
        ({"portfolio": "deciles", "rank": True}, "do not apply"),
        ({"portfolio": "deciles", "min_stocks": 5}, "at least 20"),
        ({"window": 60.5}, "--window must be a whole number"),
        ({"nw_lags": 2.5}, "--nw-lags must be a whole number"),
        ({"factors": "MKT"}, "needs --benchmark"),
        ({"start": "2030-01"}, "after the data"),
        ({"timing": "weekly"}, "--timing is one of"),
        ({"timing": None, "id": "id"}, "needs --timing"),
        ({"timing": None, "panel": PANEL.rename({"id": "permno"})}, "--timing"),
        ({"standard_errors": PANEL}, "its own errors"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_settings_are_refused(options, message):
    with refused(message):
        run(**options)


@pytest.mark.parametrize("options", [{"rank": True}, {"estimator": "cv"}, {"robustness": True}])
def test_panel_options_are_refused_for_return_series(options):
    with refused("stock panel only"):
        base_rate(noise_zoo(), **options)


def test_returns_with_their_errors_reproduce_the_panel(result):
    returns, errors = (
        result.slopes.with_columns(pl.col(column) * 5 / 100).pivot(
            "name", index="month", values=column
        )
        for column in ("slope", "se")
    )
    found = base_rate(
        returns, standard_errors=errors, catalog=SIMULATED.catalog, signed=False, cost=1
    )
    assert_frame_equal(found.prior, result.prior)
    assert_frame_equal(found.strategies, result.strategies)


def test_errors_in_other_units_or_months_than_the_returns_are_refused():
    percent = noise_zoo().with_columns(pl.exclude("month") * 100)
    returns = factorzoo.Source(percent, units="percent")
    errors = percent.with_columns(pl.exclude("month") * 0 + 2)
    found = base_rate(returns, standard_errors=factorzoo.Source(errors, units="percent"))
    assert found.estimators["variance"][0] == pytest.approx((4**2 - 2**2) / 25, rel=0.1)
    with refused("units=percent too"):
        base_rate(returns, standard_errors=errors)
    with refused("Check its months"):
        base_rate(noise_zoo().head(100), standard_errors=errors.tail(100))


def test_the_floor_is_refused_where_it_would_change_nothing():
    with refused("needs --standard-errors"):
        base_rate(noise_zoo(), estimator="constrained")


def test_a_variant_that_the_settings_rule_out_is_listed():
    found = run(min_stocks=10, robustness=True)
    assert "30/30 portfolios" in found.robustness["variant"]
    assert "at least 20" in found.left_out.filter(item="variant decile portfolios")["reason"][0]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_returns_that_never_move_give_no_regressions():
    assert base_rate(noise_zoo(sd=0)).selection.is_empty()


def test_wild_stocks_are_not_taken_for_percent():
    wild = PANEL.with_columns(pl.col("ret") * 2)
    assert wild["ret"].std() > 0.18
    np.testing.assert_allclose(run(wild).slopes["slope"], 2 * run().slopes["slope"])


def test_a_report_date_is_left_out_but_a_signal_named_like_it_is_not():
    found = run(PANEL.select("id", "month", "ret", RD_q="signal_1", rdq="signal_2"), catalog=None)
    assert found.variables["name"].to_list() == ["RD_q"]


def test_entry_follows_publication_and_undated_variables_are_listed():
    catalog = pl.DataFrame(
        {"name": ["s000", "s001", "s002"], "published": ["1981", "1982-03", "1984"]}
    )
    found = base_rate(noise_zoo(series=4), catalog=catalog)
    assert found.variables["entered"].to_list() == ["1982-01", "1982-04", "1985-01"]
    assert found.prior["month"][0] == "1987-01"
    assert found.strategies["month"][0] == "1985-01"
    assert found.strategies.filter(strategy="adjusted").drop_nulls()["month"][0] == "1990-01"
    assert ("variables", 1, "no publication date: s003") in found.left_out.rows()


def test_osap_signals_are_taken_as_signed():
    names = {"signal_1": "AssetGrowth", "signal_2": "BMdec", "signal_3": "Mom12m"}
    signals = PANEL.select("id", "month", *names).rename(
        {"id": "permno", "month": "yyyymm", **names}
    )
    catalog = pl.DataFrame({"Acronym": names.values(), "Sign": -1, "Year": 1995})
    returns = PANEL.select(permno="id", date="month", ret="ret")
    for signed, direction in ((None, 1), (False, -1)):
        found = run(signals, returns_file=returns, catalog=catalog, signed=signed)
        assert found.variables["direction"].to_list() == [direction] * 3


def test_missing_slopes_have_their_reasons():
    flat = pl.when(month="1996-01").then(1.0).otherwise("signal_1").alias("signal_1")
    thin = pl.when((pl.col("month") != "1997-01") | (pl.col("id") < 20)).then("signal_2")
    assert run(PANEL.with_columns(flat, thin)).missing_slopes.drop("stocks").rows() == [
        ("1996-02", "signal_1", "no variation"),
        ("1997-02", "signal_2", "fewer than 30 stocks"),
    ]


@pytest.mark.parametrize(("months", "variables"), [(2, 1), (61, 3), (62, 3), (100, 1)])
def test_short_or_narrow_data_still_give_slopes_and_a_report(months, variables):
    panel = PANEL.head(80 * months).select(PANEL.columns[: 3 + variables])
    found = run(panel, catalog=None)
    assert found.slopes.height == (months - 1) * variables
    assert "signal_1" in found.summary()
    assert "nan" not in found.summary()
    assert all(figure.axes for figure in found.figures().values())


def test_the_command_reads_our_own_panel_without_options(result, cli, tmp_path):
    SIMULATED.write_parquet(tmp_path / "panel.parquet")
    done = cli("base-rate", tmp_path / "panel.parquet", "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    saved = factorzoo.load(tmp_path / "out")
    assert saved.summary() == result.summary()
    assert saved.summary() in done.stdout
    for name in ("slopes", "prior", "strategies", "holdings", "selection"):
        assert_frame_equal(getattr(saved, name), getattr(result, name))
    assert "held by adjusted" in saved.to_latex("selection")
    with refused("its timing is same-month"):
        base_rate(tmp_path / "panel.parquet", timing="lagged")
