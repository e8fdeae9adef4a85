"""A signal with a table of prices, against pandas."""

import hashlib
import re

import numpy as np
import pandas as pd
import pytest

from factorzoo.data.files.tables import open_table
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.panels.panel import open_panel
from tests.data.opening import open_formation
from tests.helpers import refused

RNG = np.random.default_rng(0)
DAYS = pd.bdate_range("2019-01-01", "2019-12-31").drop(pd.to_datetime(["2019-04-19", "2019-07-04"]))
NAMES = ["AA", "ID", "NA", "PRICE", "TIME", "ZZ"]
PRICES = pd.DataFrame(np.exp(RNG.normal(0, 0.02, (len(DAYS), 6)).cumsum(axis=0)), DAYS, NAMES)
SIGNAL = pd.DataFrame(RNG.normal(size=PRICES.shape), DAYS, NAMES)


def picked_days(period, which):
    return pd.DatetimeIndex(DAYS.to_series().groupby(DAYS.to_period(period)).agg(which))


def formed(signal, prices=PRICES, **spec):
    return open_formation(signal, PanelSpec(prices=prices, **spec))


def assert_holds_between(found, days):
    quoted = PRICES.loc[days].to_numpy()
    np.testing.assert_allclose(found.return_grid(), quoted[1:] / quoted[:-1] - 1)
    np.testing.assert_array_equal(found.signal(*found.signals), SIGNAL.loc[days[:-1]].stack())


@pytest.mark.parametrize("thinned", [False, True])
@pytest.mark.parametrize(("period", "name"), [("D", "daily"), ("W", "weekly"), ("M", "monthly")])
def test_stocks_are_held_from_one_signal_to_the_next(period, name, thinned):
    days = picked_days(period, "max")
    days = days[:-1] if period == "W" else days  # The last week is cut short.
    found = formed(SIGNAL.loc[days], PRICES.loc[days] if thinned else PRICES[: days[-1]])
    assert found.frequency == name
    assert_holds_between(found, days)
    shown = days[1:].strftime("%Y-%m" if period == "M" else "%Y-%m-%d")
    assert list(map(str, found.labels)) == list(shown)


@pytest.mark.parametrize("kind", ["series", "unnamed", "numbered", "utc", "long", "files"])
def test_every_layout_gives_the_same(kind, tmp_path):
    signal, prices = SIGNAL, PRICES
    if kind == "utc":
        signal, prices = signal.tz_localize("UTC"), prices.tz_localize("UTC")
    if kind == "numbered":
        signal, prices = (f.set_axis(range(10001, 10007), axis=1) for f in (signal, prices))
    signal = signal.stack()
    if kind != "unnamed":
        signal = signal.rename_axis(["date", "asset"])
    if kind == "long":
        signal = signal.rename_axis(["date", "ticker"]).rename("x").reset_index()
        prices = prices.stack().rename_axis(["date", "ticker"]).rename("close").reset_index()
    if kind == "files":
        SIGNAL.to_csv(signal := tmp_path / "signal.csv")
        PRICES[::-1].to_csv(prices := tmp_path / "prices.csv")
    found = formed(signal, prices)
    np.testing.assert_allclose(found.return_grid(), PRICES.pct_change()[1:])
    np.testing.assert_allclose(
        found.signal("x" if kind == "long" else "signal"), SIGNAL[:-1].stack()
    )


def test_each_file_is_recorded_with_its_own_hash(tmp_path):
    SIGNAL.to_csv(signal := tmp_path / "signal.csv")
    PRICES.to_csv(prices := tmp_path / "prices.csv")
    hashes = [hashlib.sha256(path.read_bytes()).hexdigest() for path in (signal, prices)]
    assert [record.sha256 for record in formed(signal, prices).inputs] == hashes


def test_calendar_ends_and_month_labels_trade_at_the_months_last_price():
    days = picked_days("M", "max")
    for dates, alerts in ((days + pd.offsets.MonthEnd(0), 0), (days.to_period("M").start_time, 1)):
        found = formed(SIGNAL.loc[days].set_axis(dates))
        assert_holds_between(found, days)
        assert len(found.inputs[0].alerts) == alerts


def test_a_holding_that_starts_with_a_month_is_that_months():
    days = picked_days("M", "min")
    found = formed(SIGNAL.loc[days])
    assert_holds_between(found, days)
    assert found.labels[0] == "2019-01"


def test_a_stock_that_vanishes_is_bought_and_sold_at_its_last_price():
    days, prices = picked_days("M", "max"), PRICES.copy()
    prices.loc["2019-03-12":, "AA"] = np.nan
    found = formed(SIGNAL.loc[days], prices)
    np.testing.assert_array_equal(found.bounds, formed(SIGNAL.loc[days]).bounds)
    last = PRICES.loc["2019-03-11", "AA"] / PRICES.loc["2019-02-28", "AA"] - 1
    np.testing.assert_allclose(found.return_grid()[1:3, 0], [last, np.nan])


def test_weekends_in_the_signal_and_gaps_in_the_prices_are_no_periods_held():
    assert_holds_between(formed(SIGNAL.asfreq("D").ffill()), DAYS)
    found = formed(SIGNAL, PRICES[DAYS.month != 6])
    assert np.isnan(found.return_grid()).all(axis=1).sum() == 2


def test_prices_that_would_trade_before_the_signal_are_refused():
    with refused("is daily, but .* is monthly"):
        formed(SIGNAL, PRICES.loc[picked_days("M", "max")])
    with refused("bought before their signal is known"):
        formed(SIGNAL[DAYS.day_of_week == 4], PRICES[DAYS.day_of_week == 2])
    with refused("Leave out --timing"):
        formed(SIGNAL, timing="lead")


def test_prices_of_zero_are_refused_until_declared_missing(tmp_path):
    gaps = PRICES.mask(SIGNAL > 2)
    gaps.fillna(0).to_parquet(tmp_path / "p.parquet")
    with refused("prices of 0 or less") as caught:
        formed(SIGNAL, tmp_path / "p.parquet")
    advised = re.findall("'(.*)'", caught.value.with_flags)[0]
    np.testing.assert_array_equal(formed(SIGNAL, advised).returns, formed(SIGNAL, gaps).returns)


def test_regressions_take_only_monthly_panels():
    frame = SIGNAL.stack().rename_axis(["date", "id"]).to_frame("x").assign(ret=lambda d: d.x / 50)
    with refused("is daily, and base-rate takes monthly panels"):
        open_panel(open_table(frame), PanelSpec(timing="same-month")).sample()
    with refused("is monthly, but .* is daily"):
        open_formation(
            frame.loc[picked_days("M", "max"), ["x"]],
            PanelSpec(timing="same-month", returns_file=frame),
        )


@pytest.mark.parametrize("seed", range(6))
def test_a_wide_table_gives_what_its_rows_would(seed):
    """Ragged and shuffled, with stocks and dates that only one of the two tables has."""
    rng = np.random.default_rng(seed)
    names = NAMES if seed % 2 else [9, 10, 11, 100, 7, 8]
    signal, prices = (
        frame.set_axis(names, axis=1)
        .mask(rng.random(frame.shape) < 0.2)
        .sample(frac=0.97, random_state=rng)
        .sample(5, axis=1, random_state=rng)
        for frame in (SIGNAL, PRICES)
    )
    if seed < 4:  # Otherwise some of the signal's dates are no trading days.
        signal = signal.loc[signal.index.intersection(prices.index)]
    rows = signal.stack().dropna().rename_axis(["date", "id"]).rename("signal")
    wide, long = formed(signal, prices), formed(rows, prices)
    for name in ("stock", "bounds", "returns", "labels"):
        np.testing.assert_array_equal(getattr(wide, name), getattr(long, name))
    np.testing.assert_array_equal(wide.signal("signal"), long.signal("signal"))
    np.testing.assert_array_equal(wide.return_grid()[wide.period, wide.stock], wide.returns)
    assert wide.left_out == long.left_out
    keys = wide.panel.keys
    known = np.flatnonzero(keys.stock >= 0)
    np.testing.assert_array_equal(keys.rows_of(keys.stock, keys.period)[known], known)
    np.testing.assert_array_equal(keys.period_of(known), keys.period[known])
    np.testing.assert_array_equal(keys.spans, long.panel.keys.spans)
