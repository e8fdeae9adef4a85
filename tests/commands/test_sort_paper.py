"""The tables of a paper, against plain versions, statsmodels and linearmodels."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from typer.testing import CliRunner

import factorzoo
from factorzoo.cli.main import app
from factorzoo.data.series.reading import read_benchmark, read_zoo
from factorzoo.simulation.stocks import simulate_stocks
from tests.helpers import refused
from tests.reference import sort_tables as plain

FIFTHS, SPREAD = [0.2, 0.4, 0.6, 0.8], "high less low"


@pytest.fixture(scope="module")
def panel():
    stocks = simulate_stocks(stocks=260, months=50).drop("spread")
    return stocks.drop_nulls(["size", "slow", "fast", "noise"]).with_columns(
        nyse=pl.col("id").rank("dense") % 3 > 0
    )


@pytest.fixture(scope="module")
def rows(panel):
    """By month of formation, with the next month's return."""
    frame = panel.to_pandas().assign(month=lambda x: pd.PeriodIndex(x.month, freq="M"))
    later = frame[["id", "month"]].assign(month=frame.month - 1, later=frame.ret)
    return frame.merge(later, how="left")[lambda x: x.month < x.month.max()]


@pytest.fixture(scope="module")
def factors(panel):
    """A market, another factor and a risk-free rate, for the months held."""
    market = panel.group_by("month").agg(pl.mean("ret")).sort("month")[1:]
    rng = np.random.default_rng(0)
    rate = 0.003 + np.cumsum(rng.normal(0, 0.00005, market.height))
    other = rng.normal(0, 0.03, market.height)
    return market.select("month", MKT=pl.col("ret") - rate, X=other, RF=rate)


def run(panel, **options):
    usual = {"signal": "slow", "portfolio": 5, "horizons": [1], "designs": False, "nw_lags": 3}
    return factorzoo.sort(panel, timing="same-month", progress=False, **usual | options)


@pytest.fixture(scope="module")
def found(panel, factors):
    models = {"CAPM": factors.drop("X"), "Two": factors}
    return run(panel, size="size", controls=[["fast"], ["fast", "noise"]], model=models)


def intercept(series, factors=None):
    """In %, with its t-statistic."""
    design = np.ones(len(series)) if factors is None else sm.add_constant(factors)
    fit = sm.OLS(100 * series, design).fit(cov_type="HAC", cov_kwds={"maxlags": 3})
    return fit.params[0], fit.tvalues[0]


def estimate(table, **keys):
    return table.filter(**keys).select("estimate", "t").row(0)


@pytest.mark.parametrize(("weights", "weight"), [("equal", None), ("value", "size")])
def test_the_sort_table_has_the_customary_alphas(found, rows, factors, weights, weight):
    returns = plain.cells(rows, "size", "slow", [], FIFTHS, True, weight)[:, 0]
    rate, table = factors["RF"].to_numpy(), found.sort_table.filter(weights=weights)
    series = {"1": returns[:, 0] - rate, "4": returns[:, 3] - rate}
    for place, own in (series | {SPREAD: returns[:, 4] - returns[:, 0]}).items():
        assert_allclose(estimate(table, portfolio=place, measure="excess return"), intercept(own))
        for model, names in ("CAPM", ["MKT"]), ("Two", ["MKT", "X"]):
            expected = intercept(own, factors[names].to_numpy())
            assert_allclose(estimate(table, portfolio=place, model=model), expected)
    if not weight:
        alphas = table.filter(model="Two")["estimate"][:5]
        assert_allclose(found.quantiles["alpha"], alphas)
        latex = found.to_latex("quantiles")
        assert "CAPM alpha" in latex and "Two alpha" in latex and "taken as total" in latex


@pytest.mark.parametrize("how", ["named", "declared"])
def test_the_rate_is_not_taken_off_twice(panel, factors, found, how):
    excess = panel.join(factors["month", "RF"], "month", "left", maintain_order="left")
    excess = excess.with_columns(pl.col("ret") - pl.col("RF")).drop("RF")
    given = factorzoo.Source(excess, returns="excess")
    result = run(excess.rename({"ret": "ret_exc"}) if how == "named" else given, benchmark=factors)
    assert_allclose(result.quantiles["alpha"], found.quantiles["alpha"])
    assert result.stock_returns == "excess" and "taken as excess" in result.to_latex("sort_table")
    rate = read_benchmark(factors).risk_free
    own, total = (read_zoo(x.portfolio_returns, rate) for x in (result, found))
    assert_allclose(own.values, total.values, atol=1e-12)


def test_total_returns_without_a_rate_have_no_alphas_but_their_difference(panel, factors):
    result = run(factorzoo.Source(panel, returns="total"), benchmark=factors.drop("RF"))
    alphas = result.sort_table.filter(measure="alpha").drop_nulls("estimate")
    assert alphas["portfolio"].to_list() == [SPREAD]
    assert "2-factor alpha" in result.to_latex("quantiles")


def test_any_model_may_bring_the_rate_and_the_columns_add_up_where_it_ends(panel, rows, factors):
    result = run(panel, benchmark=factors.drop("RF"), model={"Short": factors[:40].drop("X")})
    returns = plain.cells(rows, "size", "slow", [], FIFTHS, True)[:40, 0]
    excess = 100 * (returns.mean(axis=0) - factors["RF"][:40].mean())
    means = result.sort_table.filter(measure="excess return")["estimate"]
    assert_allclose(means, [*excess, excess[-1] - excess[0]])


def test_a_week_bears_its_share_of_the_monthly_rate(factors):
    rng = np.random.default_rng(0)
    fridays = (np.datetime64("2000-02-04") + 7 * np.arange(170)).repeat(50)
    weekly = pl.DataFrame({"date": fridays, "id": np.tile(np.arange(50), 170)})
    weekly = weekly.with_columns(slow=rng.normal(size=8500), ret=rng.normal(0, 0.03, 8500))
    result = run(weekly, benchmark=factors)
    means = result.sort_table.filter(measure="excess return")["estimate"][:5]
    assert_allclose(result.quantiles["mean"] - means, 1200 * factors["RF"][:40].mean() / 52, 0.02)


@pytest.mark.parametrize("design", [{"hold": 3, "band": True}, {"rebalance": "june", "lag": 1}])
def test_the_tables_follow_the_design(panel, design):
    result = run(panel, size="size", **design)
    for weights, same in ("equal", result), ("value", run(panel, weight="size", **design)):
        row = result.sort_table.filter(weights=weights)["estimate"]
        assert row[-1] == pytest.approx(same.signals["gross"][0]) == row[-2] - row[0]


def test_portfolio_returns_are_test_assets(found, factors, tmp_path):
    table = found.portfolio_returns
    means = table.group_by("portfolio").agg(pl.mean("return")).sort("portfolio")["return"]
    assert_allclose(means, found.quantiles["mean"])
    table.write_csv(tmp_path / "copy.csv")
    rate = read_benchmark(factors).risk_free
    for given in table, table.filter(pl.col("portfolio") > 0), tmp_path / "copy.csv":
        assets = read_zoo(given, rate)
        assert assets.names == tuple(f"slow_{place}" for place in range(1, 6))
        assert_allclose(assets.percent.mean(axis=0), means - 100 * factors["RF"].mean())
    assert_allclose(read_zoo(table).percent.mean(axis=0), means)


def test_the_first_table(found, rows):
    by_month = rows.groupby("month")
    expected = {
        "mean": by_month.slow.mean(),
        "sd": by_month.slow.std(ddof=0),
        "skewness": by_month.slow.apply(lambda x: (((x - x.mean()) / x.std(ddof=0)) ** 3).mean()),
        "p5": by_month.slow.quantile(0.05),
        "stocks": by_month.size(),
    }
    for name, values in expected.items():
        assert found.description[name].item() == pytest.approx(values.mean())
    high = rows[rows.slow > by_month.slow.transform(lambda x: x.quantile(0.8 + 1e-12))]
    size = found.characteristics.filter(variable="size", portfolio=5)["mean"].item()
    assert size == pytest.approx(high.groupby("month")["size"].mean().mean())
    alike = np.mean([x.slow.corr(x.fast, method="spearman") for _, x in by_month])
    assert found.control_correlations.row(0) == ("slow", "fast", pytest.approx(alike))
    wide = rows.pivot(index="month", columns="id", values="slow")
    assert found.persistence["lag"].to_list() == [1, 12]
    for _, lag, correlation in found.persistence.rows():
        each = wide[lag:].corrwith(wide.shift(lag)[lag:], axis=1, method="spearman")
        assert correlation == pytest.approx(each.mean())


@pytest.mark.parametrize("independent", [False, True])
@pytest.mark.parametrize("setter", [None, "nyse"])
def test_double_sorts_equal_the_plain_version(panel, rows, factors, independent, setter):
    options = {"weight": "size", "breakpoints": setter, "independent": independent}
    result = run(panel, within="noise", benchmark=factors, portfolio=3, **options)
    rate, model = factors["RF"].to_numpy(), factors["MKT", "X"].to_numpy()
    for family, first, top in (
        ("Within noise", "noise", "Highest"),
        ("Size (size)", "size", "Largest"),
    ):
        cells = plain.cells(
            rows, first, "slow", FIFTHS, [1 / 3, 2 / 3], independent, "size", setter
        )
        means = result.double_sorts.filter(family=family)["mean"]
        assert_allclose(means, 100 * np.nanmean(cells, axis=0).ravel())
        alpha = result.double_sorts.filter(family=family, subset=top, portfolio=2)
        assert_allclose(alpha["alpha", "alpha_t"].row(0), intercept(cells[:, 4, 1] - rate, model))
        table, spreads = (
            result.double_sort_table.filter(family=family),
            cells[..., 2] - cells[..., 0],
        )
        difference = table["subset"].unique(maintain_order=True)[5]
        expected = {
            (top, "2"): cells[:, 4, 1] - rate,
            (top, SPREAD): spreads[:, 4],
            (difference, "1"): cells[:, 4, 0] - cells[:, 0, 0],
            (difference, SPREAD): spreads[:, 4] - spreads[:, 0],
            ("Mean of the groups", "3"): cells[..., 2].mean(axis=1) - rate,
            ("Mean of the groups", SPREAD): spreads.mean(axis=1),
        }
        for (subset, place), series in expected.items():
            own = table.filter(subset=subset, portfolio=place)
            assert_allclose(estimate(own, measure="excess return"), intercept(series))
            assert_allclose(estimate(own, measure="alpha"), intercept(series, model))


def test_an_empty_corner_of_an_independent_sort_has_no_stand_in(panel):
    twin = panel.with_columns(twin=pl.col("slow") + 0.3 * pl.col("noise"))
    table = run(twin, within="twin", independent=True).double_sort_table.filter(subset="Lowest")
    assert "1" in table["portfolio"] and not {"5", SPREAD} & set(table["portfolio"])


def test_a_two_by_three_factor_equals_the_plain_version_and_is_a_benchmark(panel, rows, factors):
    factor = run(panel, portfolio="2x3", size="size", breakpoints="nyse")
    cells = plain.cells(rows, "size", "slow", [0.5], [0.3, 0.7], True, "size", "nyse")
    gross = (cells[..., 2] - cells[..., 0]).mean(axis=1)
    assert_allclose(factor.returns["gross"], 100 * gross)
    assert_allclose(
        factor.double_sorts.filter(family="2x3")["mean"], 100 * cells.mean(axis=0).ravel()
    )
    judged = run(panel, signal="fast", benchmark=[factors, factor], model={"Own": factor})
    returns = judged.returns["gross"].to_numpy() / 100
    both = np.column_stack([factors["MKT", "X"].to_numpy(), gross])
    for model, regressors in ("Own", gross), ("Benchmark", both):
        own = estimate(judged.models, model=model, term="Alpha")
        assert_allclose(own, intercept(returns, regressors))


def test_a_country_with_only_one_leg_in_each_size_group_adds_nothing_to_a_factor(panel):
    home = panel.with_columns(country=pl.lit("USA"))
    abroad = home.with_columns(id=-1 - pl.col("id"), slow="size", country=pl.lit("JPN"))
    options = {"portfolio": "2x3", "size": "size", "country": "country"}
    alone, both = (run(x, **options) for x in (home, pl.concat([home, abroad])))
    assert_allclose(both.returns["gross"], alone.returns["gross"])


def test_a_june_factor_sees_only_june_and_not_the_future(panel):
    options = {"portfolio": "2x3", "weight": "size", "rebalance": "june"}
    unseen = ~pl.col("month").str.ends_with("-06") | (pl.col("month") > "2003-01")
    other = panel.with_columns(
        pl.when(unseen).then(pl.col(name).shuffle(0)).otherwise(name).alias(name)
        for name in ("slow", "size")
    )
    first, second = (
        run(x, **options).returns.filter(pl.col("month") < "2003-07") for x in (panel, other)
    )
    assert first["month"][0] == "2000-07"
    assert_allclose(first["gross"], second["gross"])


def test_between_junes_small_and_big_stocks_still_count_equally(panel):
    result = run(panel, portfolio="2x3", weight="size", rebalance="june", positions="all")
    halves = result.subsets.filter(family="2x3")["gross"]
    assert result.signals["gross"][0] == pytest.approx(halves.mean())
    legs = result.positions.group_by("month", high=pl.col("weight") > 0).agg(pl.sum("weight"))
    assert_allclose(legs["weight"].abs(), 1)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"winsorize": 0, "raw_slopes": True},
        {"rank": True, "raw_slopes": True, "size_weighted": True},
        {"effects": "sector", "size_weighted": True, "winsorize": 0.05},
    ],
    ids=str,
)
def test_regressions_equal_linearmodels(panel, rows, options):
    from linearmodels import FamaMacBeth

    result = run(panel, controls=["fast", "size"], size="size", nw_lags=0, **options)
    names, rows = ["slow", "fast", "size"], rows.assign(w=rows["size"])
    how = options.get("winsorize", 0.01), "rank" in options, "raw_slopes" in options
    data = plain.regressors(rows, names, *how)
    data = data.set_index(["id", data.month.dt.to_timestamp()])
    groups = pd.get_dummies(data.sector if "effects" in options else data.w > 0, dtype=float)
    weights = data.w if "size_weighted" in options else None
    design = data[names].join(groups.rename(columns=str))
    fit = FamaMacBeth(100 * data.later, design, weights=weights).fit(debiased=False)
    own = result.fama_macbeth.filter(regression="With controls")
    assert_allclose(own["slope"], fit.params[names], rtol=1e-7)
    assert_allclose(own["t"], fit.tstats[names], rtol=1e-7)


def test_winsorising_rescues_a_signal_with_a_wild_value_but_keeps_a_rare_flag(panel):
    place = pl.int_range(pl.len()).over("month")
    wild = panel.with_columns(slow=pl.when(place == 0).then(5e3).otherwise("slow"), flag=place == 1)
    wild = wild.with_columns(pl.col("flag").cast(pl.Float64))
    clipped, given = (run(wild, controls="flag", winsorize=x).fama_macbeth for x in (0.01, 0))
    assert clipped["t"][0] > 2.5 > abs(given["t"][0])
    assert clipped["periods"].to_list() == given["periods"].to_list()


def test_each_mention_of_controls_is_a_regression(panel, found, tmp_path):
    panel.write_parquet(tmp_path / "panel.parquet")
    line = f"sort {tmp_path}/panel.parquet --timing same-month --signal slow --no-designs"
    line += f" --controls fast --controls fast,noise --out {tmp_path}/run"
    assert CliRunner().invoke(app, line.split(), catch_exceptions=False).exit_code == 0
    loaded = factorzoo.load(tmp_path / "run")
    assert_allclose(loaded.fama_macbeth["slope"], found.fama_macbeth["slope"])
    assert loaded.fama_macbeth["regression"].n_unique() == 3
    assert read_zoo(tmp_path / "run" / "portfolio_returns.csv").about("slow_1").ours


@pytest.mark.parametrize(
    "options", [{"portfolio": "2x3"}, {"independent": True}, {"size_weighted": True}], ids=str
)
def test_options_that_lack_their_column_are_refused(panel, options):
    with refused("needs"):
        run(panel, **options)


def test_extreme_returns_that_change_nothing_are_not_shown(panel):
    jump = (pl.col("month") == "2002-01") & (pl.int_range(pl.len()).over("month") == 0)
    jumpy = panel.with_columns(ret=pl.when(jump).then(6.0).otherwise("ret"))
    result = run(jumpy, signal="noise", size="size")
    latex = "".join(map(result.to_latex, result.page().tables))
    assert result.extremes.height == 1 and "extreme" not in latex + result.finding


def test_the_reference_values(shared):
    path = shared / "stocks" / "us_wide_panel.parquet"
    options = {"signal": "momentum", "controls": "reversal", "weight": "dollar_volume"}
    result = run(path, portfolio="2x3", **options)
    slopes = result.fama_macbeth.filter(regression="With controls")["slope"]
    assert_allclose(slopes, [-0.142475, 0.239287], atol=1e-6)
    # NumPy's quantile gives 0.085497: its rounding lifts a stock that is on the 70th percentile.
    assert result.signals["gross"][0] == pytest.approx(0.085529, abs=1e-6)


def test_notes_say_which_controls_and_breakpoints_were_used(panel):
    both = run(panel, signal=["slow", "fast"], controls=["noise"]).page().tables["fama_macbeth"]
    assert "a regression of its own" in both.note and "“Together” controls for noise" in both.note
    labelled = panel.with_columns(side=(pl.col("id").rank("dense") % 2).cast(pl.String))
    found = run(labelled, size="size", within="side", breakpoints="nyse=true").page().tables
    assert "set by all its stocks" in found["double_sorts"].note
    assert "nyse" not in found["double_sorts"].note and "nyse" in found["size_sorts"].note


def test_a_suspects_portfolios_are_no_test_assets(panel, factors):
    leaking = panel.with_columns(leak=pl.col("ret").shift(-1).over("id", order_by="month"))
    portfolios = run(leaking, signal=["slow", "leak"]).portfolio_returns
    priced = factorzoo.compare(factors, test_assets=portfolios)
    assert priced.assets["asset"].to_list() == [f"slow_{number}" for number in range(1, 6)]
    assert "suspect" in priced.summary()
