"""The positions to trade now list no stock that has stopped trading."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo.simulation.stocks import simulate_stocks

OPTIONS = {"timing": "same-month", "signal": "slow", "portfolio": 5, "trade_cost": 0.01}
MONTH, ID, WEIGHT = pl.col("month"), pl.col("id"), pl.col("weight")
DESIGNS = [{"hold": 12}, {"rebalance": "june"}, {"rebalance": "june", "long_only": True}]


@pytest.fixture(scope="module")
def panel():
    """It ends in 2005-03. Every seventh stock's last month is 2004-12."""
    stocks = simulate_stocks(stocks=150, months=63).filter(pl.len().over("id") == 63)
    return stocks.filter((ID % 7 > 0) | (MONTH <= "2004-12"))


def sort(stocks, **options):
    return factorzoo.sort(stocks, **OPTIONS | options, designs=False)


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_delisted_stocks_are_left_out_and_that_is_said(panel, design):
    found = sort(panel, **design, end="2005-02")
    held = sort(panel, **design, positions="all").positions.filter(month="2005-03")
    gone = held.filter(ID % 7 == 0)
    assert gone.height and found.positions["id"].equals(held.filter(ID % 7 > 0)["id"])
    for leg in WEIGHT > 0, WEIGHT < 0:
        sums = [table.filter(leg)["weight"].sum() for table in (found.positions, held)]
        assert sums[0] == pytest.approx(sums[1])
    part = gone["weight"].abs().sum() / held["weight"].abs().sum()
    assert found.signals["weight_stopped"].item() == pytest.approx(part)

    book = factorzoo.combine(found, min_months=12)
    assert book.book["stopped"] == gone["id"].to_list()
    scaled = found.positions.select("id", WEIGHT * book.weights["weight"].item())
    assert_frame_equal(book.positions, scaled)
    assert all("may have stopped trading" in " ".join(x.page().caveats) for x in (found, book))


def test_what_is_left_earns_the_return_that_the_record_goes_on_to_show(panel):
    now = sort(panel, rebalance="june", end="2005-02").positions
    earned = now.join(panel, ["month", "id"]).select(100 * WEIGHT.dot("ret")).item()
    assert earned == pytest.approx(sort(panel, rebalance="june").returns["gross"][-1])


def test_a_stock_with_a_signal_but_no_last_return_is_sorted_and_named_unless_it_is_new(panel):
    best = panel.filter(month="2005-03").top_k(1, by="slow")
    new, is_best = best.with_columns(id=-1, ret=None), best["id"].item() == ID
    stocks = panel.with_columns(ret=pl.when(~is_best | (MONTH < "2005-03")).then("ret"))
    found = sort(pl.concat([stocks, new], how="vertical_relaxed"))
    assert {-1, best["id"].item()} <= set(found.positions["id"])
    book = factorzoo.combine(found, min_months=12)
    assert book.book["stopped"] == [best["id"].item()]
    assert book.positions["id"].equals(found.positions["id"])
    assert "may have stopped trading" in " ".join(found.page().caveats)


def test_a_stock_that_is_known_to_have_come_back_has_not_stopped(panel):
    options = {"timing": "lagged", "rebalance": "june"}
    held = sort(panel, **options).positions["id"]
    paused = panel.filter((held[0] != ID) | (MONTH != "2005-02"))
    book = factorzoo.combine(paused, **OPTIONS | options, min_months=12)
    assert book.book["has_passed"] and held[0] not in book.book["stopped"]
    assert book.positions["id"].equals(held)


def test_a_history_that_has_passed_stays_as_the_record_held_it(panel):
    options = {"timing": "lagged", "rebalance": "june"}
    last, history = (sort(panel, **options, positions=kind) for kind in ("last", "all"))
    assert (history.positions.filter(month="2005-03")["id"] % 7 == 0).any()
    assert (last.positions["id"] % 7 > 0).all() and last.positions["month"][0] == "2005-03"
    assert "may have stopped" not in " ".join(history.page().caveats)


def test_trades_only_close_earlier_positions_in_delisted_stocks(panel):
    before = factorzoo.combine(panel, **OPTIONS, min_months=12, end="2004-11")
    now = factorzoo.combine(panel, **OPTIONS, min_months=12, previous=before)
    closed = now.trades.filter(ID % 7 == 0).sort("id")
    assert now.book["stopped"] == closed["id"].to_list() != []
    assert np.array_equal(closed["change"], -closed["before"])
    assert "only close earlier positions" in " ".join(now.page().caveats)
