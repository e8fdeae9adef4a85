"""The design that is traded: each rule against a plain version, reference values and the future."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo.commands.sort.inputs import market_of, reopened_market
from factorzoo.methods.sorts.sorting import sort_values
from factorzoo.methods.sorts.strategy import book_of, record_of
from factorzoo.simulation.stocks import simulate_stocks
from tests.reference import sorts as plain

QUICK = {"timing": "same-month", "designs": False, "progress": False, "threads": 1}
OWN = {"signal": "signal", "portfolio": 5, "weight": "size", "spread": "spread", **QUICK}
DESIGNS = [
    {},
    {"hold": 4},
    {"rebalance": 3},
    {"rebalance": "june"},
    {"band": True},
    {"lag": 2},
    {"neutral": "sector,beta"},
    {"neutral": "sector,code"},
    {"long_only": True},
    {"hold": 6, "rebalance": 2, "band": True},
    {"hold": 3, "lag": 1, "neutral": "beta", "band": True, "long_only": True},
    {"rebalance": "june", "lag": 1, "neutral": "code", "min_price": 0.6},
]
each_design = pytest.mark.parametrize("design", DESIGNS, ids=lambda design: "-".join(design))


def holed(panel, names, rng):
    return panel.with_columns(
        pl.when(pl.Series(rng.random(panel.height) > 0.05)).then(name).alias(name) for name in names
    )


@pytest.fixture(scope="module")
def whole():
    """No stock is ever missing."""
    panel = simulate_stocks(stocks=110, months=32, first_month="2005-01", seed=5)
    panel = panel.rename({"slow": "signal", "noise": "beta"}).filter(pl.len().over("id") == 32)
    price, fee = pl.col("fast").exp(), 5 * pl.col("beta").abs()
    return panel.with_columns(
        code=pl.col("id") % 4, price=price, fee=fee, volume=1e3 * pl.col("size")
    )


@pytest.fixture(scope="module")
def ragged(whole):
    """Stocks come and go, and every column has holes."""
    rng, month = np.random.default_rng(0), pl.col("month").rank("dense")
    alive = (month <= 8 + pl.col("id") % 60) & (month > pl.col("id") % 47 - 25)
    panel = whole.filter(alive | (pl.col("id") % 2 == 0), rng.random(whole.height) > 0.03)
    return holed(panel, ("ret", "size", "spread", "signal", "beta", "fee", "volume"), rng)


def months_of(panel):
    parts = panel.fill_null(np.nan).partition_by("month")
    return [{row["id"]: row for row in part.iter_rows(named=True)} for part in parts]


def known(months, column):
    return [{s: x[column] for s, x in month.items() if np.isfinite(x[column])} for month in months]


def plain_books(months, design):
    """The legs bought in each month, or None; and how many purchases are open at once."""
    periods = plain.lagged(months, design.get("lag", 0))
    if names := [name for name in design.get("neutral", "").split(",") if name]:
        labels = [name for name in names if name != "beta"]
        periods = [plain.neutral(p, sorted({*names} - {*labels}), labels) for p in periods]
    floor = design.get("min_price", 0)
    periods = [{s: row for s, row in p.items() if row["price"] >= floor} for p in periods]
    step = design.get("rebalance", 1)
    dates = range(5, len(periods), 12) if step == "june" else range(0, len(periods), step)
    chosen = [periods[t] for t in dates]
    books = [plain.legs(period, (1,) * 5, weighted=True) for period in chosen]
    if design.get("band"):
        books = plain.banded(chosen, (1,) * 5, (2, 1, 2), weighted=True)
    if design.get("long_only"):
        books = [
            (plain.weighed(period, plain.universe(period, True), True) if high else {}, high)
            for period, (_, high) in zip(chosen, books, strict=True)
        ]
    by_date = dict(zip(dates, books, strict=True))
    return [by_date.get(t) for t in range(len(periods))], max(
        design.get("hold", 1) // dates.step, 1
    )


def run(panel, design, **options):
    prices = {"unadjusted_price": "price"} if "min_price" in design else {}
    return factorzoo.sort(panel, **OWN | design | prices | options)


@each_design
def test_returns_costs_and_positions_equal_the_plain_version(ragged, design):
    fee = {} if design.get("long_only") else {"borrow_fee": "fee"}
    found = run(ragged, design, positions="all", volume="volume", capital=1e5, **fee)
    assert found.signals["t"][0] > -1.96  # So that it is held long its high values.
    months = months_of(ragged)
    returns, (books, overlap) = known(months, "ret"), plain_books(months, design)
    later, long_only = [*returns[1:], {}], design.get("long_only", False)
    gross, traded, spread = plain.record(
        books, later, known(months, "spread"), overlap, long_only
    ).T
    _, positions, trades = zip(*plain.followed(books, later, overlap, long_only), strict=True)
    impact, borrow = np.zeros((2, len(months)))
    for t, (volumes, fees) in enumerate(
        zip(known(months, "volume"), known(months, "fee"), strict=True)
    ):
        impact[t] = plain.impact(trades[t], returns[: t + 1], volumes, 1e5)
        usual = np.median(list(fees.values()))
        borrow[t] = sum(-min(w, 0) * fees.get(s, usual) / 1200 for s, w in positions[t].items())
    cost = spread + np.nan_to_num(impact) + borrow
    expected = np.column_stack(
        [100 * gross, traded / 4, 100 * cost, np.where(np.isnan(traded), np.nan, 100 * impact)]
    )
    assert_allclose(
        found.returns["gross", "turnover", "cost", "impact"].to_numpy(),
        expected[np.isfinite(gross)],
        atol=1e-9,
    )
    positions = [*positions[:-1], plain.only_in(positions[-1], months[-1])]
    held = [(s, w) for month in positions for s, w in sorted(month.items())]
    assert_allclose(found.positions["id", "weight"].to_numpy(), held, atol=1e-12)
    now = found.positions.filter(month="2007-09")
    assert now.height and now.equals(run(ragged, design).positions)


@each_design
def test_positions_give_back_the_return_and_their_changes_the_turnover(whole, design):
    found = run(whole, design, positions="all")
    weights, returns = (
        table.pivot("id", index="month", values=column).sort("month").fill_null(0)
        for table, column in ((found.positions, "weight"), (whole, "ret"))
    )
    returns = returns.filter(pl.col("month") >= weights["month"][0]).select(weights.columns[1:])
    weights, returns = weights[:-1, 1:].to_numpy(), returns.to_numpy()
    earned = 100 * (weights * returns).sum(axis=1)
    if design.get("long_only"):
        earned -= found.legs["universe"].drop_nulls().to_numpy()
    assert_allclose(found.returns["gross"], earned, atol=1e-10)
    grown = weights * (1 + returns)
    drifted = np.zeros_like(grown)
    for leg in weights > 0, weights < 0:
        scale = (weights * leg).sum(axis=1) / np.where(
            leg.any(axis=1), (grown * leg).sum(axis=1), 1
        )
        drifted += grown * leg * scale[:, None]
    turnover = np.abs(weights[1:] - drifted[:-1]).sum(axis=1) / 4
    given = found.returns["turnover"].to_numpy()[1:]
    # Overlapping purchases each drift by their own leg's return, which their sum does not show.
    assert np.nanmax(np.abs(given - turnover)) < (0.01 if "hold" in design else 1e-12)


@each_design
def test_no_design_sees_the_future(ragged, design):
    costs = {"volume": "volume", "capital": 1e5, "positions": "all"}
    later = pl.col("month") > "2006-09"
    names = "ret", "size", "spread", "signal", "beta", "volume", "price", "sector"
    changed = ragged.filter(~(later & (pl.col("id") % 5 == 0))).with_columns(
        pl.when(later).then(pl.col(x).shuffle(1)).otherwise(x).alias(x) for x in names
    )
    one, other = (run(panel, design, **costs) for panel in (ragged, changed))
    assert_frame_equal(one.returns.filter(~later), other.returns.filter(~later))
    # October's positions and costs were settled in September.
    assert_frame_equal(*(x.positions.filter(pl.col("month") <= "2006-10") for x in (one, other)))
    assert_frame_equal(
        *(x.returns.filter(month="2006-10")["turnover", "cost"] for x in (one, other))
    )
    assert one.signals["gross"][0] != other.signals["gross"][0]
    ended = run(ragged, design, end="2006-09")
    cut = run(ragged.filter(~later), design)
    assert_frame_equal(ended.positions, cut.positions)
    then = dict(one.positions.filter(month="2006-10")["id", "weight"].rows())
    now = dict(ended.positions["id", "weight"].rows())
    assert now == pytest.approx(plain.only_in(then, now))


@pytest.mark.parametrize("base", [{}, {"hold": 2, "lag": 1, "neutral": "sector", "band": True}])
def test_each_row_of_trading_is_a_design_that_the_options_give(ragged, base):
    found = run(ragged, base, horizons="3,7", designs=True)
    means = "gross", "net", "net_t", "turnover"
    assert found.decay["horizon"].to_list() == [3, 7]
    for table in found.trading.filter(way="as sorted"), found.designs.filter("chosen"):
        assert_allclose(table[means].row(0), found.signals[means].row(0), rtol=1e-12)
    for row in found.trading.iter_rows(named=True):
        again = run(ragged, base | {"hold": row["holding"], "band": row["band"], "lag": row["lag"]})
        assert_allclose(again.signals[means].row(0), [row[name] for name in means], rtol=1e-12)
    variants = found.handover().known["signal"].variants
    assert 1 < variants < found.trading.height if base else variants == 1


def test_a_purchase_is_kept_until_the_first_date_after_its_holding_period(ragged):
    five, six = (run(ragged, {"hold": hold, "rebalance": 2}).returns for hold in (5, 6))
    assert_frame_equal(five, six)


def test_a_schedule_starts_when_its_signal_does(whole):
    late = whole.with_columns(signal=pl.when(pl.col("month") >= "2005-03").then("signal"))
    found, cut = (run(x, {"rebalance": 3}).returns for x in (late, late.drop_nulls("signal")))
    assert found["month"][0] == "2005-04"
    assert_frame_equal(found, cut)


@pytest.mark.parametrize("design", [{"hold": 3, "rebalance": 3}, {"band": True}], ids=str)
def test_portfolios_and_subsets_follow_the_design(ragged, design):
    found = run(ragged, design, min_stocks=10, within="code")
    assert found.quantiles["mean"][-1] - found.quantiles["mean"][0] == pytest.approx(
        found.signals["gross"][0]
    )
    part = run(ragged.filter(code=2), design, min_stocks=10).signals
    row = found.subsets.filter(family="Within code", subset="2")
    assert_allclose(row["gross", "turnover"].row(0), part["gross", "turnover"].row(0))


def test_long_only_holds_the_winning_end_and_is_never_reversed():
    panel = simulate_stocks(stocks=200, months=120).with_columns(signal=-pl.col("slow"))
    low, high = (run(panel, {"long_only": True}, signal=x, weight=None) for x in ("signal", "slow"))
    assert low.signals["gross"][0] == pytest.approx(high.signals["gross"][0], abs=0.03)
    assert low.signals["outcome"][0] == "survives costs" and "low portfolio less all" in low.finding
    assert low.positions["weight"].sum() == pytest.approx(1) and low.positions["weight"].min() > 0
    facts = low.handover().known["signal"]
    assert (facts.direction, facts.direction_chosen, facts.stock_level) == (1, False, False)
    assert facts.variants == 2


def test_a_reversed_signal_pays_its_costs_and_borrows_its_high_leg():
    panel = simulate_stocks(stocks=200, months=120)
    panel = panel.with_columns(
        signal=-pl.col("slow"), fee=pl.when(pl.col("slow") < 0).then(6.0).otherwise(0.0)
    )
    found = run(panel, {}, weight=None, borrow_fee="fee")
    row = found.signals.row(0, named=True)
    assert row["borrow"] == pytest.approx(0.5) and row["direction"] == -1
    assert row["reversed_net"] == pytest.approx(-row["gross"] - row["cost"]) and row["cost"] > 0.6
    assert (
        f"{row['reversed_net']:.2f}% (t = {row['reversed_net_t']:.2f}) after"
        in found.finding.replace("−", "-")
    )
    mirror = run(panel, {}, signal="slow", weight=None, borrow_fee=6).signals
    assert row["reversed_net_t"] == pytest.approx(mirror["net_t"][0], abs=0.15)


def test_at_its_capacity_a_signal_nets_nothing():
    panel = simulate_stocks(stocks=200, months=120).with_columns(volume=1e4 * pl.col("size"))
    options = {"signal": "slow", "weight": None, "volume": "volume", "borrow_fee": 1}
    found = run(panel, {}, **options)
    capacity, net = found.signals["capacity", "net"].row(0)
    assert f"a capacity of {float(f'{capacity:.2g}') / 1e6:g} million" in found.finding
    assert found.signals["impact"][0] is None and found.figure("capacity")
    for capital, left in (capacity, 0), (capacity / 4, net / 2):
        row = run(panel, {}, capital=capital, **options).signals
        assert row["net", "capacity"].row(0) == pytest.approx((left, capacity), abs=1e-9)
    assert run(panel, {}, impact=1, **options).signals["capacity"][0] == pytest.approx(capacity / 4)


def test_a_book_pays_only_for_what_is_left_after_netting(ragged):
    market = market_of({"panel": ragged, **OWN, "signal": "signal,beta", "hold": 2})
    one, other = (
        sort_values(market, market.signal(x), positions="all") for x in ("signal", "beta")
    )
    amounts = np.random.default_rng(0).normal(size=(market.formation.periods, 2))
    book = record_of(market, book_of(market, [one.strategy, other.strategy], amounts))
    assert_allclose(
        book.gross, amounts[:-1, 0] * one.record.gross + amounts[:-1, 1] * other.record.gross
    )
    months, parts = months_of(ragged), []
    for name in "signal", "beta":
        own = [{s: row | {"signal": row[name]} for s, row in month.items()} for month in months]
        parts.append(plain.followed(plain_books(own, {})[0], [*known(months, "ret")[1:], {}], 2))
    for t in range(2, market.formation.realised):
        change = {}
        for part, now, before in zip(parts, amounts[t], amounts[t - 1], strict=True):
            _, positions, trades = part[t]
            for s, trade in trades.items():
                drifted = positions.get(s, 0) - trade
                change[s] = change.get(s, 0) + now * positions.get(s, 0) - before * drifted
        assert book.traded[t] == pytest.approx(sum(map(abs, change.values())))


def test_the_panel_is_found_again_unless_it_has_changed(whole, tmp_path, monkeypatch):
    def gross(result):
        market = reopened_market(result)
        return market and 100 * np.nanmean(
            sort_values(market, market.signal("signal")).record.gross
        )

    fresh = run(whole, {"hold": 3, "neutral": "sector"}, out=tmp_path / "of_frame")
    assert gross(fresh) == pytest.approx(fresh.signals["gross"][0])
    assert gross(factorzoo.load(tmp_path / "of_frame")) is None
    monkeypatch.chdir(tmp_path)
    whole.rename({"id": "firm"}).write_csv("stocks.csv")
    saved = run("stocks.csv::rename=firm:id", {"hold": 3, "neutral": "sector"}, out="runs/one")
    monkeypatch.chdir(tmp_path / "of_frame")
    loaded = factorzoo.load(tmp_path / "runs/one")
    assert gross(loaded) == gross(saved) == pytest.approx(gross(fresh))
    assert (
        loaded.positions.equals(saved.positions)
        and (tmp_path / "runs/one/positions.parquet").exists()
    )
    whole[1:].rename({"id": "firm"}).write_csv(tmp_path / "stocks.csv")
    assert gross(loaded) is None and gross(saved) is None


def test_reference_values_on_the_real_panel(shared):
    options = {"panel": f"{shared}/stocks/us_wide_panel.parquet", **OWN, "weight": "dollar_volume"}
    options |= {"signal": "momentum,low_vol", "volume": "dollar_volume", "neutral": "low_vol"}
    market = market_of(options)
    plainly, momentum = replace(market.design, neutral=()), market.signal("momentum")

    def means(record):
        return np.nanmean([100 * record.gross, record.traded / 4, 100 * record.cost], axis=1)

    june = sort_values(market, momentum, replace(plainly, rebalance="june")).record
    assert means(june) == pytest.approx([0.563145, 0.067375, 0.090586], abs=1e-6)
    assert np.isfinite(june.gross).sum() == 148
    neutral = sort_values(market, momentum, replace(plainly, neutral="dollar_volume,low_vol"))
    assert means(neutral.record) == pytest.approx([0.342911, 0.364831, 0.570449], abs=1e-6)
    both = [sort_values(market, x, plainly, "all") for x in (momentum, market.signal("low_vol"))]
    book = record_of(market, book_of(market, [one.strategy for one in both], np.array([0.5, 0.5])))
    assert means(book) == pytest.approx([0.263049, 0.412149, 0.689847], abs=1e-6)
    impact = replace(both[0].record, capital=1e8).impact[
        market.formation.labels.index_of("2010-06")
    ]
    assert 100 * impact == pytest.approx(0.118098, abs=1e-6)
