"""What `sort` says about signals whose worth is known, and what the other commands make of it."""

import re

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy.signal import lfilter
from scipy.stats import norm

import factorzoo
from factorzoo.data.known import Known
from factorzoo.methods.sorts.inference import Inference
from factorzoo.simulation.extracts import simulate_extracts
from factorzoo.simulation.stocks import simulate_stocks
from factorzoo.simulation.zoo import simulate_zoo
from tests.helpers import refused

KEYS = "id", "month", "ret", "size", "spread"


@pytest.fixture(scope="module")
def panel():
    return simulate_stocks()


@pytest.fixture(scope="module")
def zoo():
    return simulate_zoo()


def run(panel, *signals, **options):
    options = {
        "timing": "same-month",
        "spread": "spread",
        "size": "size",
        "designs": False,
    } | options
    return factorzoo.sort(panel.select(*KEYS, *signals), progress=False, **options)


@pytest.fixture(scope="module")
def found(panel, zoo):
    return run(panel, "slow", "fast", "noise", designs=True, benchmark=zoo.benchmark)


def test_the_three_signals_get_their_true_outcomes(found):
    assert found.signals["signal", "outcome"].rows() == [
        ("slow", "survives costs"), ("fast", "too costly"), ("noise", "no evidence"),
    ]  # fmt: skip
    slow = found.signals.row(0, named=True)
    assert slow["gross"] == pytest.approx(0.4 * 3.51, abs=0.3)
    assert found.signals["turnover"][1] == pytest.approx(0.9, abs=0.02)
    assert found.page().finding == (
        "Of 3 signals, 2 sort stocks by more than luck would among 3 tries, and only slow survives "
        f"the stocks' bid-ask spreads. The best, slow, earned {slow['gross']:.2f}% "
        f"(t = {slow['t']:.2f}) a month before costs and {slow['net']:.2f}% "
        f"(t = {slow['net_t']:.2f}) after, with a "
        f"turnover of {slow['turnover']:.0%}."
    )


@pytest.mark.parametrize(
    ("signal", "options", "words"),
    [
        ("slow", {}, "slow sorts stocks, and its return survives the stocks' bid-ask spreads."),
        (-pl.col("slow"), {}, "sorts stocks in reverse, and its return survives"),
        (-pl.col("fast"), {}, "fast sorts stocks in reverse, but loses money after"),
        (
            "fast",
            {"spread": None, "trade_cost": 0.25},
            "after costs of 0.25% of the value traded could be luck",
        ),
        ("slow", {"spread": None}, "survives assumed costs of 0.2%"),
        ("noise", {}, "There is no evidence that sorting on noise earns a return."),
        ("slow", {"end": "2001"}, "slow cannot be judged on 23 months"),
        (
            pl.col("slow").alias("x"),
            {"spread": None, "trade_cost": 2},
            "Held for 12 months, it would have netted 0.",
        ),
    ],
)
def test_the_headline_of_one_signal(panel, signal, options, words):
    chosen = panel.select(*KEYS, signal)
    chosen = chosen.drop("spread") if "spread" in options else chosen
    options = {"timing": "same-month", "spread": "spread", "size": "size"} | options
    assert words in factorzoo.sort(chosen, designs=False, **options).page().finding


def test_a_leak_is_called_suspect_in_place_of_a_finding(panel):
    leak = (pl.col("ret").shift(-1).over("id") + 0.2 * pl.col("fast")).alias("leak")
    finding = run(panel, leak).page().finding
    assert finding.startswith("leak is suspect: its rank correlation") and "look-ahead" in finding
    assert "earned" not in finding
    both = run(panel, leak, "slow")
    assert both.page().finding.startswith("leak is suspect")
    assert both.signals["signal", "outcome"].rows() == [
        ("slow", "survives costs"),
        ("leak", "suspect"),
    ]


def test_adjusted_prices_survivors_and_sparse_signals_are_named(panel, found):
    stayers = panel.filter(pl.len().over("id") == 300)
    yearly = pl.when(pl.col("month").str.ends_with("06")).then("fast").alias("yearly")
    result = run(stayers, "slow", pl.col("noise").alias("Adj Close"), yearly)
    assert result.page().finding.startswith("Adj Close is suspect: an adjusted price")
    assert "a sample of survivors" in result.summary() and not found.only_survivors
    assert "yearly: given on some dates only, usually every 12 months" in result.page().caveats[-2]


def test_a_short_sample_needs_more_than_the_normal_critical_value(panel):
    options = {"end": "2003-04", "nw_lags": 6}
    t = run(panel, "slow", **options).signals["t"][0]
    # A Newey-West t of noise spreads by about 1.24 over 39 periods with 6 lags.
    outcomes = [
        run(panel, "slow", significance=2 * norm.sf(t / x), **options) for x in (1.15, 1.35)
    ]
    assert [one.signals["outcome"][0] == "no evidence" for one in outcomes] == [True, False]


def test_overlapping_ics_of_noise_seldom_pass_their_critical_value(found):
    horizon, periods, lags, critical = found.decay[
        "horizon", "periods", "nw_lags", "critical_t"
    ].row(3)
    b = (lags + 1) / periods
    assert (horizon, critical) == (
        12,
        pytest.approx(1.96 + 2.9694 * b + 0.416 * b**2 - 0.5324 * b**3),
    )
    shocks, inference = np.random.default_rng(0).normal(size=(1500, 131)), Inference(None, 0.05, 12)
    rows = np.array([inference.decay(np.convolve(x, np.ones(12), "valid"), 12) for x in shocks])
    assert (
        (np.abs(rows[:, 2]) > rows[:, 5]).mean() < 0.11 < 0.16 < (np.abs(rows[:, 2]) > 1.96).mean()
    )


def test_the_holding_period_that_the_finding_names_can_be_traded(panel):
    options = {"spread": None, "trade_cost": 2, "signal": "slow"}
    said = run(panel, "slow", **options).finding
    months, net = re.search(
        r"Held for (\d+) months, it would have netted (.*?\)).*: --hold \1", said
    ).groups()
    held = run(panel, "slow", hold=int(months), **options)
    assert held.signals["outcome"][0] == "survives costs" and f"and {net} after" in held.finding


def test_a_fast_daily_signal_is_tradable_at_the_holding_period_that_sort_names():
    rng, days, stocks = np.random.default_rng(0), 2500, 60
    signal = lfilter([0.28], [1, -0.96], rng.normal(size=(days, stocks)), axis=0)
    returns = rng.normal(0, 0.02, (days, stocks))
    returns[1:] += 0.0007 * signal[:-1]
    signal += 1.5 * rng.normal(size=signal.shape)
    dates = np.busday_offset("2012-01-02", np.arange(days)).repeat(stocks)
    keys = {"date": dates, "id": np.tile(np.arange(stocks), days)}
    panel = pl.DataFrame(keys | {"ret": returns.ravel(), "x": signal.ravel()})
    options = {"timing": "same-month", "portfolio": 5, "trade_cost": 0.05, "designs": False}
    daily = factorzoo.sort(panel, **options)
    assert daily.signals["outcome"][0] == factorzoo.vet(daily).verdict == "too costly"
    hold = int(re.search(r"--hold (\d+)", daily.finding)[1])
    assert factorzoo.vet(factorzoo.sort(panel, hold=hold, **options)).verdict == "tradable"


def test_a_finding_has_three_sentences_at_most_and_hands_on_its_doubts(panel):
    leak = (pl.col("ret").shift(-1).over("id") + 0.2 * pl.col("fast")).alias("leak")
    stayers = panel.filter(pl.len().over("id") == 300)
    found = run(
        stayers,
        -pl.col("slow"),
        "fast",
        leak,
        pl.col("noise").alias("adj_close"),
        spread=None,
        signal="slow,fast,leak,adj_close",
    )
    assert len(re.findall(r"\.(?: |$)", found.finding)) == 3
    known = found.handover().known
    assert [name for name in sorted(known) if known[name].suspect] == ["adj_close", "leak"]
    sides = {"direction": -1, "direction_chosen": True, "stock_level": True}
    expected = Known("assumed", **sides, tried=4, only_survivors=True, ours=True)
    assert known["slow"] == expected


def test_a_declared_direction_is_held_and_is_no_second_try(panel, tmp_path):
    against = run(panel, "slow", direction=-1)
    assert against.signals["outcome"][0] == "no evidence" and "went against" in against.finding
    facts = against.handover().known["slow"]
    assert (facts.direction, facts.direction_chosen) == (-1, False)
    panel.select(*KEYS, "slow").write_csv(tmp_path / "signed_predictors.csv")
    signed = factorzoo.sort(tmp_path / "signed_predictors.csv", signal="slow", timing="same-month")
    facts = signed.handover().known["slow"]
    assert (facts.direction, facts.direction_chosen, facts.stock_level) == (1, False, False)


def test_weekly_sorts_feed_the_monthly_commands(panel, zoo):
    place = pl.col("month").rank("dense").cast(pl.Int64)
    weekly = panel.with_columns(month=pl.date(2005, 1, 7) + pl.duration(weeks=place))
    found = run(weekly, "slow", "noise", benchmark=zoo.benchmark)
    assert found.period == "week" and found.decay["horizon"].unique().to_list() == [1, 4, 13, 26]
    series = factorzoo.read_returns(found).drop_nulls().join(zoo.benchmark, "month")
    factors = sm.add_constant(series.select(zoo.benchmark.columns[1:]).to_numpy())
    alpha = sm.OLS(series["slow"].to_numpy(), factors).fit().params[0]
    assert found.signals.filter(signal="slow")["alpha"].item() == pytest.approx(100 * alpha)
    assert factorzoo.rank(found, zoo.benchmark).anomalies.height == 2


def test_the_nearest_miss_leads_whatever_its_sign(panel):
    found = run(panel, -pl.col("slow"), "noise", end="2004", significance=1e-12)
    assert found.signals["signal", "outcome"].rows() == [
        ("slow", "no evidence"), ("noise", "no evidence"),
    ]  # fmt: skip
    assert "The nearest, slow, earned −" in found.page().finding


def test_columns_that_cannot_be_sorted_change_no_outcome(panel):
    alone = run(panel, "slow", end="2004")
    beside = run(panel, "slow", pl.lit(1.0).alias("flat"), end="2004")
    assert beside.signals["p_adjusted"][0] == pytest.approx(
        alone.signals["p_adjusted"][0], rel=1e-12
    )
    assert beside.finding == alone.finding
    assert "Too few months could be sorted to judge flat." in beside.page().caveats


def test_vet_knows_adjusted_prices_and_survivors(panel):
    def vetted(stocks, name):
        chosen = stocks.select("id", "month", "ret", pl.col("slow").alias(name))
        return factorzoo.vet(chosen, timing="same-month")

    adjusted, stayers = vetted(panel, "adj_close"), panel.filter(pl.len().over("id") == 300)
    assert adjusted.verdict == "suspect" and "later splits" in adjusted.page().finding
    honest = vetted(panel, "price")
    assert honest.verdict == "tradable" and "survivors" not in honest.summary()
    assert "survivors" in vetted(stayers, "slow").summary()


def test_survivors_are_in_the_finding_even_if_costs_take_the_return(panel):
    found = run(panel.filter(pl.len().over("id") == 300), "fast")
    assert found.signals["outcome"][0] == "too costly"
    assert "a sample of survivors" in found.page().finding


def test_a_suspect_daily_return_may_be_bounce():
    rng, days, stocks = np.random.default_rng(0), 300, 100
    bounce = rng.normal(0, 0.006, (days + 1, stocks))
    returns = (rng.normal(0, 0.02, (days, stocks)) + np.diff(bounce, axis=0)).ravel()
    dates = np.repeat(np.busday_offset("2020-01-01", np.arange(days)), stocks)
    columns = {"id": np.tile(np.arange(stocks), days), "date": dates, "ret": returns}
    found = factorzoo.sort(pl.DataFrame(columns | {"reversal": -returns}), timing="same-month")
    assert "suspect" in found.page().finding and "bid-ask bounce" in found.page().finding
    assert abs(found.trading.filter(way="one period late")["t"].item()) < 2


def test_refusals_of_small_and_quarterly_panels_give_the_remedy(panel):
    with refused("lower --min-stocks"):
        run(panel.filter(pl.col("id").rank("dense") <= 20), "slow")
    with refused("Quarterly or yearly signals need monthly returns"):
        run(panel.filter(pl.col("month").str.contains("-(03|06|09|12)")), "slow")


def test_a_return_made_of_bad_prices_is_exposed(panel):
    jumps = (pl.col("noise").shift().over("id") > 2) & (pl.col("id").shuffle(0) % 20 == 0)
    found = run(panel.with_columns(ret=pl.when(jumps).then(9.0).otherwise("ret")), "noise")
    assert found.signals["outcome", "ordinary_outcome"].row(0) == ("survives costs", "no evidence")
    assert found.handover().known["noise"].extreme_returns == found.extremes.height
    assert found.page().finding.startswith("The verdict on noise turns on a few extreme")
    assert f"Without {found.extremes.height} extreme stock returns" in found.page().finding
    assert found.quantiles["mean"][-1] > 5 > found.quantiles["ordinary_mean"][-1]
    assert "ordinary_net" in found.page().tables["trading"].columns


def test_extreme_returns_that_decide_the_best_of_several_are_in_the_finding(panel):
    jumps = (pl.col("noise").shift().over("id") > 2) & (pl.col("id").shuffle(0) % 20 == 0)
    jumpy = panel.with_columns(ret=pl.when(jumps).then(9.0).otherwise("ret"))
    jumpy = jumpy.select("id", "month", "ret", "noise", pl.col("fast").shuffle(0))
    found = factorzoo.sort(jumpy, timing="same-month", trade_cost=9, designs=False)
    assert found.signals["outcome", "ordinary_outcome"].row(0) == ("too costly", "no evidence")
    assert "extreme stock returns decide the verdict on noise" in found.page().finding


def test_extreme_returns_that_hide_the_best_of_several_are_in_the_finding(panel):
    lowest = pl.col("slow").shift().over("id") < -2
    jumps = lowest & (pl.int_range(pl.len()).shuffle(0) % 150 == 0)
    jumpy = panel.with_columns(ret=pl.when(jumps).then(9.0).otherwise("ret"))
    jumpy = jumpy.select("id", "month", "ret", "slow", "noise")
    found = factorzoo.sort(jumpy, timing="same-month", designs=False)
    assert "none sorts stocks" in found.finding
    assert "extreme stock returns decide the verdict on slow" in found.finding


def test_a_return_that_lives_in_small_stocks_is_exposed(panel):
    small = pl.col("size") < pl.col("size").quantile(0.15).over("month")
    panel = panel.with_columns(small=small)
    extra = (0.03 * pl.col("noise") * pl.col("small")).shift().over("id").fill_null(0)
    found = run(panel.with_columns(pl.col("ret") + extra, spread=0.0001), "noise")
    assert "survives" in found.page().finding and "Small stocks carry" in found.page().finding
    assert found.subsets.filter(subset="Smallest")["gross"].item() > 5
    costly = run(panel.with_columns(pl.col("ret") + extra, spread=0.09), "noise")
    assert costly.signals["outcome"][0] == "too costly" and "Small stocks carry" in costly.finding


def test_a_bet_on_sectors_vanishes_when_neutral_to_them(panel):
    energy = pl.col("sector") == "energy"
    tilted = panel.with_columns(pl.col("ret") + 0.03 * energy, pl.col("noise") + 3 * energy)
    found = run(tilted, "noise", "sector", group="sector")
    assert found.signals["gross"][0] > 2.5
    assert abs(found.subsets.filter(subset="Neutral")["gross"].item()) < 0.4


def test_alphas_and_loadings_equal_statsmodels(found, zoo):
    rows = found.returns.filter(signal="slow").join(zoo.benchmark, "month")
    factors = 100 * rows.select(zoo.benchmark.columns[1:]).to_numpy()
    fit = sm.OLS(rows["gross"].to_numpy(), sm.add_constant(factors)).fit()
    assert found.models.filter(name="slow")["estimate"].to_list() == pytest.approx(fit.params)
    assert found.signals["alpha"][0] == pytest.approx(fit.params[0])
    alphas = found.quantiles.filter(signal="slow")["alpha"]
    assert alphas[-1] - alphas[0] == pytest.approx(fit.params[0])


def test_a_signal_that_is_the_benchmark_has_no_alpha(panel, found):
    own = found.returns.filter(signal="slow").select("month", Value=pl.col("gross") / 100)
    own = own.with_columns(pl.col("Value") + np.random.default_rng(0).normal(0, 0.003, own.height))
    result = run(panel, "slow", model={"Own": own})
    assert result.signals["outcome"][0] == "no alpha"
    assert "benchmark explains its return" in result.finding and "survives" not in result.finding
    assert "Against Value, slow has no clear alpha" in result.finding
    reverse = run(panel, -pl.col("slow"), "noise", model={"Own": own})
    assert reverse.signals["outcome"][0] == "no alpha" and "none clearly" in reverse.finding
    assert result.models["model"].unique().to_list() == ["Own"]


def test_a_clear_alpha_that_its_costs_use_up_is_no_alpha():
    sides, cost = np.array([1, 1, -1, -1]), np.array([0.4, 0.6, 0.4, 0.6])
    alpha = 0.5 * sides
    explained = Inference(None, 0.05, 12).explained(sides, alpha, np.full(4, 0.1), alpha - cost)
    assert explained.tolist() == [False, True, False, True]


def test_the_result_feeds_the_other_commands_with_its_costs(found, zoo, tmp_path):
    found.save(tmp_path)
    assert factorzoo.load(tmp_path).summary() == found.summary()
    for given in found, found.returns, tmp_path:
        verdicts = dict(factorzoo.rank(given, zoo.benchmark).anomalies["name", "verdict"].rows())
        assert verdicts["slow"] == "tradable" != verdicts["fast"]
    for name, verdict in ("slow", "tradable"), ("fast", "too costly"):
        vetted = factorzoo.vet(f"{tmp_path}::columns={name}", zoo=zoo.zoo, catalog=zoo.catalog)
        assert vetted.verdict == verdict
    assert factorzoo.scan(found, zoo.benchmark, max_size=1).anomalies.height == 3
    held = dict(factorzoo.combine(found).weights["name", "weight"].rows())
    assert held["slow"] > 0 == held.get("fast", 0)


def test_a_built_panel_needs_no_options(tmp_path):
    factorzoo.build_panel(**vars(simulate_extracts(150, 5)), out=tmp_path, progress=False)
    found = factorzoo.sort(tmp_path / "panel.parquet", progress=False)
    assert found.flat_cost is None and found.signals.height > 50
    assert set(found.subsets["family"]) == {"Size (market_cap)", "Groups (industry)"}
    assert not any(facts.direction_chosen for facts in found.handover().known.values())
    assert "exchange=NYSE" in found.designs["breakpoints"]
    assert found.page().finding
