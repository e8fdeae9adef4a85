"""`sort` on panels as they really are: rare signals, few spreads, twins, countries and churn."""

import tracemalloc

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import factorzoo
from factorzoo.simulation.stocks import simulate_stocks
from tests.helpers import refused

QUICK = {"timing": "same-month", "designs": False, "progress": False, "threads": 1}
DAYS, STOCKS = 130, 50


@pytest.fixture(scope="module")
def panel():
    return simulate_stocks(stocks=200, months=100)


def run(panel, signal="slow", **options):
    return factorzoo.sort(panel, signal=signal, **QUICK | options)


def caveats(result):
    return " ".join([result.finding, *result.page().caveats])


@pytest.fixture(scope="module")
def daily():
    rng, days = np.random.default_rng(0), np.busday_offset("2021-01-04", np.arange(DAYS))
    columns = {
        "date": days.repeat(STOCKS),
        "day": np.arange(DAYS).repeat(STOCKS),
        "id": np.tile(np.arange(STOCKS), DAYS),
        "ret": rng.normal(0, 0.02, DAYS * STOCKS),
        "x": rng.normal(size=DAYS * STOCKS),
    }
    return pl.DataFrame(columns)


@pytest.mark.parametrize("step", [2, 3, 10, 20, 21])
@pytest.mark.parametrize("layout", ["blank", "no rows"])
def test_a_rare_signal_is_held_until_its_next_date(daily, step, layout):
    given = pl.col("day") % step == 0
    if layout == "blank":
        rare = daily.with_columns(x=pl.when(given).then("x"))
        options = {}
    else:
        rare = daily.filter(given).select("date", "id", "x")
        prices = daily.with_columns(price=(1 + pl.col("ret")).cum_prod().over("id"))
        options = {"prices": prices.pivot("id", index="date", values="price")}
    found, expected = run(rare, "x", **options), run(daily, "x", rebalance=step)
    assert found.period == "day" and found.returns.height == DAYS - 1
    columns = "gross", "turnover", "cost"
    assert_allclose(
        found.returns[columns].to_numpy(), expected.returns[columns].to_numpy(), atol=1e-9
    )
    assert f"usually every {step} days" in caveats(found)
    assert found.decay["horizon"].to_list() == [1, 5, 21, 63]
    late = run(daily, "x", rebalance=step, lag=1).signals["gross"][0]
    assert found.trading.filter(way="one period late")["gross"].item() == pytest.approx(late)


def test_a_rare_signal_that_stops_is_held_for_its_usual_spacing(daily):
    dates = [0, 5, 10, 15, 32, 37, 42]
    found = run(daily.with_columns(x=pl.when(pl.col("day").is_in(dates)).then("x")), "x")
    assert found.returns.height == 42 + 5
    assert np.flatnonzero(found.returns["turnover"].to_numpy() > 0).tolist() == dates[1:]


def test_a_day_pays_a_days_fee_and_impact_by_daily_volatility(daily):
    options = {"volume": "volume", "capital": 1e6, "borrow_fee": 5, "positions": "all"}
    found = run(daily.with_columns(volume=1e7), "x", portfolio=5, **options)
    assert found.signals["borrow"][0] == pytest.approx(5 / 252, rel=0.04)
    weights = found.positions.pivot("id", index="date", values="weight").fill_null(0)
    before, now = weights.select(map(str, range(STOCKS))).to_numpy()[-3:-1]
    returns = daily["ret"].to_numpy().reshape(DAYS, STOCKS)
    drifted = before * (1 + returns[-2])
    for leg in before > 0, before < 0:
        drifted[leg] /= abs(drifted[leg].sum())
    trades, volatility = np.abs(now - drifted), returns[-61:-1].std(axis=0, ddof=1)
    impact = trades @ (0.5 * volatility * np.sqrt(1e6 * trades / 1e7))
    assert found.returns["impact"][-1] == pytest.approx(100 * impact)


def test_one_missing_month_does_not_make_a_signal_rare(panel):
    found = run(panel.with_columns(slow=pl.when(pl.col("month") != "2003-05").then("slow")))
    assert "2003-06" not in found.returns["month"] and found.signals["spacing"][0] is None


@pytest.mark.parametrize("instead", [None, 0.0])
def test_spreads_for_large_stocks_only_are_refused_until_the_rest_have_a_cost(panel, instead):
    large = pl.col("size") > pl.col("size").median().over("month")
    few = panel.with_columns(spread=pl.when(large).then("spread").otherwise(instead))
    with refused(r"missing or 0 for [45]\d% of the value that slow trades.*--trade-cost"):
        run(few, spread="spread")
    stated = run(few, spread="spread", trade_cost=0.7)
    whole = run(
        panel.with_columns(spread=pl.when(large).then("spread").otherwise(0.014)), spread="spread"
    )
    assert stated.signals["cost"][0] == pytest.approx(whole.signals["cost"][0], rel=0.02)
    assert "had no spread, and paid 0.7%" in caveats(stated) and "no spread" not in caveats(whole)


@pytest.mark.parametrize(
    ("column", "options", "words"),
    [
        (
            "size",
            {"weight": "size"},
            "10% of the rows with slow were left out for lack of a positive size",
        ),
        ("spread", {"spread": "spread"}, "had no spread, and paid half the period's median"),
        ("size", {"volume": "size"}, "had no volume"),
        ("ret", {}, "of the weight had no return"),
    ],
)
def test_what_was_filled_or_dropped_is_said_once_it_could_matter(panel, column, options, words):
    def without(every):
        gone = (pl.int_range(pl.len()).shuffle(0) % every) == 0
        return caveats(
            run(panel.with_columns(pl.when(~gone).then(column).alias(column)), **options)
        )

    assert words in without(10) and words[4:] not in without(1000)


@pytest.mark.parametrize("twin", [pl.col("slow"), pl.col("slow").exp(), -pl.col("slow")])
def test_twins_count_as_one_signal(panel, twin):
    alone, both = run(panel), run(panel.with_columns(twin=twin), "slow,twin")
    assert both.finding == alone.finding and "slow and twin sort the stocks alike" in caveats(both)
    assert_allclose(both.signals["p_adjusted"], alone.signals["p_adjusted"][0], rtol=1e-10)
    assert both.handover().known["twin"].tried == 1


def test_a_rounded_signal_and_its_negative_are_twins_despite_their_ties(panel):
    rounded = (pl.col("fast") * 30).round()
    found = run(panel.with_columns(up=rounded, down=-rounded), "up,down")
    assert found.signals["twin_of"].drop_nulls().to_list() == ["up"]


def test_signals_that_are_merely_alike_are_no_twins(panel):
    found = run(panel.with_columns(near=pl.col("slow") + 0.3 * pl.col("fast")), "slow,near")
    assert found.signals["twin_of"].null_count() == 2 and found.handover().known["near"].tried == 2


def test_countries_are_sorted_apart(panel):
    abroad = pl.col("id") % 3 == 0
    two = panel.filter(pl.len().over("id") == 100).with_columns(
        pl.col("ret") + 0.03 * abroad,
        pl.col("noise") + 3 * abroad,
        excntry=pl.when(abroad).then(pl.lit("JPN")).otherwise(pl.lit("USA")),
    )
    options = {"portfolio": 3, "min_stocks": 20, "size": "size"}
    found, pooled = run(two, "noise", **options), run(two, "noise", country="none", **options)
    assert (found.signals["outcome"][0], pooled.signals["outcome"][0]) == (
        "no evidence",
        "survives costs",
    )
    parts = [(x.height, run(x, "noise", **options)) for x in two.partition_by("excntry")]
    for table, column in ("returns", "gross"), ("quantiles", "mean"):
        expected = sum(n * getattr(part, table)[column] for n, part in parts) / two.height
        assert_allclose(getattr(found, table)[column], expected)
    assert "within each excntry" in caveats(found) and "excntry" not in caveats(parts[0][1])
    others = found.signals["ic_t"][0], found.fama_macbeth["t"][0], found.subsets["t"][-2]
    assert np.abs(others).max() < 2.5 < pooled.signals["ic_t"][0]


def test_one_set_of_stocks_may_set_the_breakpoints_and_another_the_cap(panel):
    micro = pl.col("size") < pl.col("size").quantile(0.3).over("month")
    panel = panel.with_columns(larger=~micro, exchange=pl.col("id") % 3)
    cap = pl.col("size").filter(exchange=1).quantile(0.8, "linear").over("month")
    options = {"portfolio": 3, "breakpoints": "larger", "weight": "size"}
    found = run(panel, weight_cap=0.8, cap_stocks="exchange=1", **options)
    by_hand = run(panel.with_columns(size=pl.min_horizontal("size", cap)), **options)
    assert_allclose(found.returns["gross"], by_hand.returns["gross"])


def test_memory_follows_the_rows_when_stocks_are_short_lived():
    rng, stocks, months = np.random.default_rng(0), 20_000, 480
    month = (np.arange(stocks) % months).repeat(3) + np.tile(np.arange(3), stocks)
    columns = {
        "id": np.arange(stocks).repeat(3),
        "month": (np.datetime64("1980-01") + month).astype("M8[D]"),
    }
    numbers = {name: rng.uniform(0.001, 0.1, 3 * stocks) for name in ("x", "spread")}
    panel = pl.DataFrame(columns | numbers | {"ret": rng.normal(0, 0.1, 3 * stocks)})
    run(panel, "x", spread="spread", end="1980-12")
    tracemalloc.start()
    found = run(panel, "x", spread="spread", hold=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.5 * 8 * stocks * months and found.returns.height >= months
