"""`combine` on a stock panel: netted trades, positions and exposures."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo.commands.combine.signals import sorted_panel
from factorzoo.methods.backtest.holding import Universe
from factorzoo.methods.backtest.schedule import Schedule
from factorzoo.simulation.stocks import simulate_stocks
from tests.helpers import refused
from tests.reference import sorts as plain

SIGNALS = ["fast", "slow", "upside_down"]
OPTIONS = {"timing": "same-month", "spread": "spread", "portfolio": "quintiles"}
SHORT = {**OPTIONS, "min_months": 12}
MONTH = pl.col("month")


@pytest.fixture(scope="module")
def panel():
    """Stocks come and go, and some lack a return, a signal or a spread."""
    stocks = simulate_stocks(stocks=120, months=66).with_columns(pl.col("spread") / 10)
    random = np.random.default_rng(0)
    stocks = stocks.with_columns(upside_down=-pl.col("slow") - pl.col("noise")).drop("noise")
    return stocks.with_columns(
        pl.when(pl.Series(random.random(stocks.height) > 0.03)).then(column)
        for column in ("ret", "slow", "spread")
    )


@pytest.fixture(scope="module")
def result(panel):
    return factorzoo.combine(panel, **SHORT, size="size", group="sector")


def by_stock(rows, column):
    return dict(rows.select("id", column).drop_nulls().rows())


def plain_book(panel, found, holding=1, weighted=False):
    """By month of the record: gross and cost, in %. And the positions for the month to come."""
    months = [rows for _, rows in sorted(panel.partition_by("month", as_dict=True).items())]
    returns = [*(by_stock(rows, "ret") for rows in months[1:]), {}]
    followed = {}
    for name in SIGNALS:
        periods = [
            {
                stock: {"signal": value, "size": size}
                for stock, value, size in rows.select("id", name, "size").drop_nulls().rows()
            }
            for rows in months
        ]
        books = [plain.legs(period, (1,) * 5, weighted) for period in periods]
        followed[name] = plain.followed(books, returns, holding)

    def signed(table):
        return {name: w * d for name, w, d in table.select("name", "weight", "direction").rows()}

    def total(t, amounts, part):
        book = {}
        for name, amount in amounts.items():
            for stock, weight in part(*followed[name][t][1:]).items():
                book[stock] = book.get(stock, 0) + amount * weight
        return book

    def drifted(now, trades):
        return {stock: now.get(stock, 0) - change for stock, change in trades.items()}

    figures, earlier = {}, None
    for t, rows in enumerate(months[:-1]):
        month = months[t + 1]["month"][0]
        amounts = signed(found.history.filter(as_of=f"{int(month[:4]) - 1}-12"))
        if earlier and amounts:
            now, before = total(t, amounts, lambda now, _: now), total(t, earlier, drifted)
            spreads = by_stock(rows, "spread")
            median = np.median(list(spreads.values()))
            cost = sum(
                abs(now.get(s, 0) - before.get(s, 0)) * spreads.get(s, median) / 2
                for s in {*now, *before}
            )
            gross = sum(amount * followed[name][t][0] for name, amount in amounts.items())
            figures[month] = 100 * gross, 100 * cost
        earlier = amounts
    trading = set(months[-1]["id"])
    return figures, total(-1, signed(found.weights), lambda now, _: plain.only_in(now, trading))


@pytest.mark.parametrize("design", [{}, {"hold": 3, "weight": "size"}])
def test_the_record_and_the_positions_are_those_of_plain_loops(panel, design):
    found = factorzoo.combine(panel, **SHORT, **design, signal=SIGNALS)
    figures, positions = plain_book(panel, found, design.get("hold", 1), "weight" in design)
    earned = found.returns.filter(MONTH.is_in(list(figures)), strategy="combined")
    assert len(figures) > 36 and found.history["direction"].min() == -1
    ours = earned.select("gross", cost=pl.col("gross") - pl.col("net")).to_numpy()
    assert ours == pytest.approx(np.array(list(figures.values())))
    positions = {stock: weight for stock, weight in positions.items() if abs(weight) > 1e-12}
    assert dict(found.positions.rows()) == pytest.approx(positions)
    assert found.book["held_in"] == "2005-07" and not found.book["has_passed"]
    assert found.costs["cost"][0] < found.book["unnetted_cost"]


def test_half_momentum_and_half_low_volatility(shared):
    options = {"panel": shared / "stocks" / "us_wide_panel.parquet", "catalog": None}
    options |= {**OPTIONS, "weight": "dollar_volume", "signal": "momentum,low_vol"}
    series, book = sorted_panel(options)
    series = series.window(series.first - 1, series.last)
    schedule, weights = Schedule(np.array([0])), np.array([[0.5, 0.5]])
    apart = Universe.plain(series.percent).hold(schedule, weights)
    record, _ = book.netted(apart, series.first, schedule.refits, weights)
    assert np.nanmean(record.gross) == pytest.approx(0.263049, abs=1e-6)
    assert (record.gross - record.net)[2:].mean() == pytest.approx(0.689847, abs=1e-6)


@pytest.mark.parametrize("design", [{}, {"hold": 2, "band": True, "neutral": "sector"}])
def test_later_months_move_neither_the_record_nor_the_positions(panel, design):
    changing = pl.col("ret", *SIGNALS)
    changed = panel.with_columns(pl.when(MONTH > "2003-12").then(-changing).otherwise(changing))
    whole, other = (factorzoo.combine(data, **SHORT, **design) for data in (panel, changed))
    early = MONTH <= "2003-12"
    assert_frame_equal(whole.returns.filter(early), other.returns.filter(early))
    assert not whole.returns.equals(other.returns)
    cut = factorzoo.combine(panel.filter(early), **SHORT, **design)
    ended = factorzoo.combine(changed, **SHORT, **design, end="2003-12")
    assert_frame_equal(ended.positions, cut.positions)
    assert_frame_equal(ended.exposures, cut.exposures)


@pytest.mark.parametrize("design", [{}, {"long_only": True}, {"lag": 1, "borrow_fee": 2}])
def test_a_sort_gives_the_same_book_as_its_panel(panel, design):
    found = factorzoo.sort(panel, **OPTIONS, **design, designs=False)
    for end in (None, "2004-06"):
        direct = factorzoo.combine(panel, **SHORT, **design, end=end)
        through = factorzoo.combine(found, min_months=12, end=end)
        assert through.finding == direct.finding or "lag" in design
        for table in ("weights", "returns", "positions", "exposures"):
            assert_frame_equal(getattr(through, table), getattr(direct, table))


def test_a_saved_sort_is_netted_only_while_its_panel_is_unchanged(panel, result, tmp_path):
    file, folder = tmp_path / "panel.parquet", tmp_path / "sort"
    panel.write_parquet(file)
    factorzoo.sort(file, **OPTIONS, size="size", designs=False, out=folder)
    for given in (folder, folder / "returns.csv"):
        assert_frame_equal(factorzoo.combine(given, min_months=12).positions, result.positions)
    one = factorzoo.combine(f"{folder}::columns=slow:mine", min_months=12)
    assert one.positions["weight"].abs().sum() == pytest.approx(2 * one.weights["weight"].item())
    panel.head(5000).write_parquet(file)
    gone = factorzoo.combine(folder, min_months=12)
    assert gone.positions.is_empty() and "are not netted" in " ".join(gone.page().caveats)
    assert gone.costs["cost"][0] == pytest.approx(result.book["unnetted_cost"])


def test_trades_lead_from_the_earlier_positions_to_these(panel, result, tmp_path):
    before = factorzoo.combine(panel, **SHORT, size="size", end="2005-04", out=tmp_path)
    now = factorzoo.combine(panel, **SHORT, size="size", previous=tmp_path, out=tmp_path / "now")
    moved = pl.concat([before.positions, now.trades.select("id", weight="change")])
    moved = moved.group_by("id").sum().filter(pl.col("weight").abs() > 1e-12).sort("id")
    assert_frame_equal(moved, now.positions)
    later = panel.filter(MONTH > "2005-04").group_by("id").agg(ret=(1 + pl.col("ret")).product())
    rows = now.trades.join(later, "id")
    assert rows["drifted"].to_numpy() == pytest.approx((rows["before"] * rows["ret"]).to_numpy())
    assert result.trades.is_empty() and f"take {now.trades.height} trades" in now.summary()
    assert (rows["drifted"] + rows["after_drift"]).to_numpy() == pytest.approx(rows["now"])
    assert factorzoo.load(tmp_path / "now").summary() == now.summary()
    earned = before.positions.join(later, "id").select(pl.col("weight").dot(pl.col("ret") - 1))
    said = " ".join(now.page().caveats).replace("−", "-")
    assert f"2005-05 until now, the earlier positions would have earned {earned.item():.2%}" in said


def test_a_rare_signal_has_drift_and_exposures_between_its_dates(panel):
    signals = panel.filter(MONTH.str.ends_with("3") | MONTH.str.ends_with("9"))
    signals, returns = signals.select("id", "month", "slow", "sector"), panel["id", "month", "ret"]
    options = {**SHORT, "spread": None, "returns_file": returns, "group": "sector"}
    before = factorzoo.combine(signals, **options, end="2004-10")
    now = factorzoo.combine(signals, **options, end="2005-04", previous=before)
    later = panel.filter(MONTH > "2004-10", MONTH <= "2005-04")
    rows = now.trades.join(later.group_by("id").agg(ret=(1 + pl.col("ret")).product()), "id")
    assert rows["before"].abs().sum() > 0
    assert rows["drifted"].to_numpy() == pytest.approx((rows["before"] * rows["ret"]).to_numpy())
    sectors = now.positions.join(panel["id", "sector"].unique(), "id")
    nets = dict(now.exposures.filter(kind="sector")["group", "net"].rows())
    assert nets == pytest.approx(dict(sectors.group_by("sector").agg(pl.sum("weight")).rows()))
    beta, total = (now.exposures.filter(kind=kind)["long"].item() for kind in ("beta", "total"))
    assert beta == pytest.approx(total, rel=0.3) and beta != total


def test_exposures_are_sums_over_the_positions(panel, result):
    held = result.positions.join(panel.filter(month="2005-06"), "id")
    sectors = held.group_by(group="sector").agg(net=pl.sum("weight")).sort("group")
    assert_frame_equal(result.exposures.filter(kind="sector").select("group", "net"), sectors)
    limit = np.quantile(panel.filter(month="2005-06")["size"], 0.8)
    largest = held.filter(pl.col("size") > limit, pl.col("weight") > 0)["weight"].sum()
    assert result.exposures.filter(group="Largest")["long"].item() == pytest.approx(largest)

    earlier = panel.sort("id", "month").with_columns(pl.col("size").shift().over("id"))
    past = earlier.filter(MONTH > "2000-06").drop_nulls(["ret", "size"])
    past = past.with_columns(
        market=((pl.col("ret") * pl.col("size")).sum() / pl.sum("size")).over("month")
    )
    beta = 0
    for stock, weight in result.positions.rows():
        own = past.filter(id=stock)
        beta += weight * (np.polyfit(own["market"], own["ret"], 1)[0] if own.height >= 12 else 1)
    assert result.exposures.filter(kind="beta")["net"].item() == pytest.approx(beta)


def test_at_its_capacity_a_book_nets_nothing(panel):
    traded = panel.with_columns(volume=1e4 * pl.col("size"))
    found = factorzoo.combine(traded, **SHORT, volume="volume", signal="slow", test_start="2003")
    capacity = found.book["capacity"]
    assert ", with a capacity of " in found.finding
    options = {**SHORT, "volume": "volume", "signal": "slow", "test_start": "2003"}
    small = factorzoo.combine(traded, **options, capital=capacity / 10_000)
    # Impact grows as the root of the capital. The first month's cost is not the book's own.
    assert 1 - small.costs["net"][0] / found.costs["net"][0] == pytest.approx(0.01, rel=0.05)


@pytest.mark.parametrize("step", [1, 5])
def test_days_and_weeks_are_traded_every_period_and_judged_by_month(step):
    random = np.random.default_rng(0)
    days = pl.date_range(pl.date(2020, 1, 3), pl.date(2022, 6, 10), eager=True)
    days = days.filter(days.dt.weekday() < 6).gather_every(step)
    a, b, noise = random.normal(size=(3, len(days) * 50))
    stocks = pl.DataFrame({"date": days.gather(np.arange(len(days)).repeat(50))}).with_columns(
        id=np.tile(np.arange(50), len(days)), a=a, b=b, r=0.02 * noise + 0.0007 * (a - b)
    )
    options = {"timing": "lead", "returns": "r", "portfolio": "quintiles", "trade_cost": 0.005}
    found = factorzoo.combine(stocks, **options, min_months=9)
    sort = factorzoo.sort(stocks, **options, designs=False)
    assert_frame_equal(factorzoo.combine(sort, min_months=9).returns, found.returns)
    amounts = found.history.filter(as_of="2020-12").select(
        signal="name", amount=pl.col("weight") * pl.col("direction")
    )
    march = sort.returns.filter(pl.col("date").dt.strftime("%Y-%m") == "2021-03").join(
        amounts, "signal"
    )
    daily = march.group_by("date").agg(r=(pl.col("gross") * pl.col("amount")).sum() / 100)["r"]
    row = found.returns.filter(month="2021-03", strategy="combined")
    assert row["gross"].item() == pytest.approx(100 * ((1 + daily).product() - 1))
    assert found.costs["cost"][0] < 0.9 * found.book["unnetted_cost"]
    assert found.as_of == "2022-05" and found.book["held_in"] > "2022-06-09"
    assert "which show little" in found.finding


def test_a_leak_in_the_panel_enters_no_book(panel, result):
    leaky = panel.sort("id", "month").with_columns(leak=pl.col("ret").shift(-1).over("id"))
    found = factorzoo.combine(leaky, **SHORT, size="size")
    assert "suspect" in found.weights.filter(name="leak")["note"].item()
    assert_frame_equal(found.positions, result.positions)


def test_a_stated_cost_overrules_the_netted_one(panel):
    found = factorzoo.combine(panel, **SHORT, cost=0.1)
    assert found.costs["cost"][0] == pytest.approx(0.1 * found.costs["exposure"][0])
    assert found.positions.height and "netting saves nothing" in " ".join(found.page().caveats)


def test_a_design_needs_a_panel(result):
    with refused("--hold would need a stock panel"):
        factorzoo.combine(result, hold=3)
