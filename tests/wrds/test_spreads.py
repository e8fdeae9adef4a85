"""The columns that `sort` reads beside the variables: spreads and industries."""

import json
from datetime import date

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from polars import col as c
from pytest import approx

from factorzoo.wrds.readers import extracts as reading
from tests.wrds.markets import build, by_month, stock

TRUE_SPREADS = {1: 0.01, 2: 0.04}
DAYS = pl.select(date=pl.date_range(date(2000, 1, 1), date(2002, 12, 31)))
DAYS = DAYS.filter(c.date.dt.weekday() <= 5)
FACTORS = DAYS.with_columns(pl.lit(0.005).alias("Mkt-RF"), SMB=0.0, HML=0.0, RF=0.0)


def traded(permno):
    """Each day has 200 trades, at the bid or the ask of a price that walks. It splits once."""
    rng, half = np.random.default_rng(permno), TRUE_SPREADS[permno] / 2
    value = rng.normal(0, 0.015 / 200**0.5, DAYS.height * 200).cumsum().reshape(-1, 200)
    trades = 40 * np.exp(value + rng.choice([-half, half], value.shape))
    days = DAYS.with_columns(
        permno=permno, prc=trades[:, -1], askhi=trades.max(axis=1), bidlo=trades.min(axis=1)
    ).with_columns(ret=c.prc.pct_change())
    return days.with_columns(c("prc", "askhi", "bidlo") / (1 + (c.date > date(2001, 5, 15))))


def built(days, **monthly):
    stocks = pl.concat(stock(permno, months=36, **monthly) for permno in TRUE_SPREADS)
    return build(stocks, crsp_daily=days, french_daily=FACTORS)


@pytest.fixture(scope="module")
def days():
    return pl.concat(map(traded, TRUE_SPREADS))


@pytest.fixture(scope="module")
def estimated(days):
    return built(days)


def test_highs_and_lows_give_the_true_spread(estimated):
    means = estimated.panel.group_by("permno").agg(c.bid_ask_spread.mean())
    assert dict(means.rows()) == approx(TRUE_SPREADS, abs=0.002)
    assert "Abdi and Ranaldo (2017)" in estimated.page().methods


def test_the_estimate_is_the_plain_formula_in_any_order_of_days(days, estimated, monkeypatch):
    year = days.filter(c.date.dt.year() == 2000, permno=2)
    close, high, low = np.log(year.select("prc", "askhi", "bidlo").to_numpy().T)
    middle, same_month = (high + low) / 2, np.diff(year["date"].dt.month()) == 0
    products = ((close - middle)[:-1] * (close[:-1] - middle[1:]))[same_month]
    found = estimated.panel.filter(permno=2, month="2001-01")["bid_ask_spread"].item()
    assert found == approx(2 * products.mean() ** 0.5, rel=1e-5)
    monkeypatch.setattr(reading, "BATCH_ROWS", 400)
    shuffled = built(days.sample(fraction=1, shuffle=True, seed=0)).panel
    assert_allclose(shuffled["bid_ask_spread"], estimated.panel["bid_ask_spread"], atol=1e-6)


def test_the_estimate_does_not_look_ahead(days, estimated):
    other = built(days.with_columns(c.askhi * (1 + (c.date >= date(2001, 7, 1))))).panel
    same = other["bid_ask_spread"].eq_missing(estimated.panel["bid_ask_spread"])
    assert other.filter(~same)["month"].min() == "2001-08"


def test_quotes_come_first_and_each_source_is_counted(days):
    quoted = days.with_columns(bid=pl.when(c.date.dt.year() == 2002).then(99.0), ask=101.0)
    result = built(quoted, bid=[None] * 12 + [9.75] * 24, ask=10.25)
    spreads = by_month(result, "bid_ask_spread")
    months = ("2000-02", "2001-02", "2002-01", "2002-02")
    assert [spreads[month] for month in months] == approx([None, 0.05, 0.05, 0.02])
    assert dict(result.spreads.select("source", "stock_months").rows()) == {
        "daily quotes": 22, "month-end quotes": 24, "daily highs and lows": 22, "none": 2,
    }  # fmt: skip
    assert "missing in 2 of 70 stock-months" in " ".join(result.summary().split())


def test_the_industry_is_that_of_the_month_before():
    result = build(stock(months=5, siccd=[2834, 100, 0, 7372, 6021]))
    assert result.panel["industry"].to_list() == ["28", "01", None, "73"]


def test_what_the_extracts_lack_is_said_and_not_offered_to_sort(tmp_path):
    result = build(stock().drop("siccd", "exchcd", "shrout"), out=tmp_path)
    assert "missing in every stock-month" in " ".join(result.summary().split())
    layout = json.loads(pl.read_parquet_metadata(tmp_path / "panel.parquet")["factorzoo"])
    assert not any(layout[key] for key in ("size", "weight", "group", "spread", "breakpoints"))
