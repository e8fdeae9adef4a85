"""Stocks that halt and split, and signals that come at odd times."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import factorzoo
from factorzoo import Source
from factorzoo.data.files.months import month_number
from factorzoo.data.panels.layout import PanelSpec
from tests.data.opening import alerts, open_formation
from tests.helpers import refused

STOCKS = 40
DAYS = pd.bdate_range("2018-01-01", "2020-12-31")
DAYS = DAYS[np.arange(len(DAYS)) % 29 != 11]  # Holidays.
MONTH_ENDS = pd.DatetimeIndex(DAYS.to_series().groupby(DAYS.to_period("M")).max())
NAMES = [f"S{i:02}" for i in range(STOCKS)]


def walks(dates=DAYS, volatility=0.015, seed=0):
    steps = np.random.default_rng(seed).normal(0, volatility, (len(dates), STOCKS))
    return pd.DataFrame(50 * np.exp(steps.cumsum(axis=0)), dates, NAMES)


PRICES = walks()
SIGNAL = pd.DataFrame(np.random.default_rng(1).normal(size=PRICES.shape), DAYS, NAMES)


def formed(signal=SIGNAL, prices=PRICES, end=None):
    return open_formation(signal, PanelSpec(prices=prices), end=end)


def slow_returns(prices, trades):
    """For each stock and trade but the last, the return up to the next trade or the reopening."""
    found = np.full((len(trades) - 1, prices.shape[1]), np.nan)
    for stock, name in enumerate(prices):
        quotes = prices[name].dropna()
        for at, (bought, due) in enumerate(pairwise(trades)):
            if bought in quotes.index:
                sold, later = quotes[:due].index[-1], quotes[due:].index
                if len(later) and (later[0] - sold).days <= 366:
                    sold = later[0]
                found[at, stock] = quotes[sold] / quotes[bought] - 1 if sold > bought else np.nan
    return found


def by_stock(formation):
    return formation.returns.reshape(-1, STOCKS)


@pytest.mark.parametrize("kind", ["daily", "monthly on daily prices", "monthly"])
def test_the_move_across_a_halt_belongs_to_the_period_in_which_it_began(kind):
    prices = PRICES.copy()
    for stock, (start, length) in enumerate([(50, 1), (60, 45), (100, 230), (100, 300), (700, 99)]):
        prices.iloc[start : start + length, stock] = np.nan
    prices.iloc[:30, 0] = prices.iloc[::3, 5] = np.nan
    trades = DAYS if kind == "daily" else MONTH_ENDS
    prices = prices.loc[trades] if kind == "monthly" else prices
    found = formed(SIGNAL.loc[trades], prices)
    expected = slow_returns(prices.iloc[:, :7], trades)
    np.testing.assert_allclose(by_stock(found)[:, :7], expected, atol=1e-12)
    assert "came back within a year" in alerts(found)


def test_noise_does_not_survive_on_losses_that_halts_hide():
    prices, signal = PRICES.copy(), SIGNAL * 0 + np.arange(STOCKS)
    prices.iloc[:, -4:] *= np.exp(0.003 * np.arange(len(DAYS)))[:, None]
    for start in range(70, len(DAYS) - 5, 70):
        prices.iloc[start : start + 3, -4:] = np.nan
        prices.iloc[start:, -4:] *= np.exp(-0.003 * 70)
    found = factorzoo.sort(signal, prices=prices, designs=False)
    assert found.signals["outcome"].to_list() == ["no evidence"]


@pytest.mark.parametrize("trades", [DAYS, MONTH_ENDS])
def test_no_price_after_the_end_is_used_even_across_a_halt(trades):
    prices = PRICES.copy()
    prices.loc["2019-06-20":"2019-07-10", "S00"] = np.nan
    changed = prices.copy()
    changed.loc["2019-07-01":] *= 100 * walks(seed=5).loc["2019-07-01":]
    one, other = (formed(SIGNAL.loc[trades], x, month_number(2019, 6)) for x in (prices, changed))
    np.testing.assert_array_equal(one.returns, other.returns)
    assert alerts(one) == alerts(other) == ""


def split(prices, factor, count, seed=2):
    rng, unadjusted = np.random.default_rng(seed), prices.copy()
    for stock in rng.choice(STOCKS, count):
        unadjusted.iloc[: rng.integers(1, len(prices) - 2), stock] *= factor
    return unadjusted


@pytest.mark.parametrize("factor", [4 / 3, 3 / 2, 2, 5 / 2, 3, 7, 10, 1 / 2, 1 / 3, 1 / 8, 1 / 10])
def test_daily_prices_with_splits_are_refused_until_declared_real(factor):
    prices = split(PRICES, factor, 10)
    with refused("not seem to be adjusted for splits"):
        formed(prices=prices)
    found = formed(prices=Source(prices, values="as-given"))
    np.testing.assert_allclose(by_stock(found), prices.pct_change()[1:])


@pytest.mark.parametrize("factor", [2, 3])
def test_splits_of_high_prices_are_found_among_volatile_months(factor):
    rng, rows = np.random.default_rng(0), [np.full(100, 50.0)]
    for _ in range(239):
        prices = rows[-1] * np.exp(0.01 + 0.08 * rng.standard_t(4, 100))
        rows.append(np.where(rows[-1] > 100, prices / factor, prices))
    prices = pd.DataFrame(rows, pd.date_range("2000", periods=240, freq="ME")).add_prefix("S")
    with refused("adjusted for splits"):
        formed(1 / prices, prices)


def test_real_adjusted_prices_raise_no_alarm(shared):
    prices = shared / "stocks" / "us_daily_prices_20.parquet"
    assert "split" not in alerts(formed(prices, prices))


def test_a_lone_split_is_named():
    prices = PRICES.copy()
    prices.loc["2019-03-05":, "S07"] /= 2
    assert "stock split, and were used as given: S07 on 2019-03-05" in alerts(formed(prices=prices))


def test_monthly_returns_made_from_unadjusted_prices_are_refused():
    prices = split(walks(pd.date_range("2000", periods=120, freq="ME"), 0.07), 2, 30)
    rows = prices.pct_change().stack().rename_axis(["date", "id"]).to_frame("ret")
    with refused("adjusted for splits"):
        factorzoo.base_rate(rows.assign(x=prices.stack().to_numpy()), timing="same-month")


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda returns: 100 * returns, 'units="percent"'),
        (lambda returns: 15 * returns, 'units="percent"'),
        (lambda returns: 10_000 * returns, 'units="basis-points"'),
        (lambda returns: returns / 100, "divided by 100 twice"),
        (lambda returns: 1 + returns, "never negative"),
        (lambda returns: PRICES, "never negative"),
    ],
)
def test_returns_in_the_wrong_form_are_refused(wrong, message):
    returns = wrong(PRICES.pct_change()).stack().rename_axis(["date", "id"])
    with refused(message):
        open_formation(returns.to_frame("ret").assign(x=1), PanelSpec(timing="same-month"))


@pytest.mark.parametrize(("scale", "units"), [(1, "percent"), (100, "decimal")])
def test_declared_units_that_the_returns_rule_out_are_refused(scale, units):
    rows = (scale * PRICES.pct_change()).stack().rename_axis(["date", "id"]).to_frame("ret")
    with refused('units="decimal"' if units == "percent" else 'units="percent"'):
        open_formation(Source(rows.assign(x=1), units=units), PanelSpec(timing="same-month"))


@pytest.mark.parametrize(
    ("wrong", "message"),
    [(np.exp(SIGNAL), "not seem to hold prices"), (PRICES.rolling(10).mean(), "moving averages")],
)
def test_other_numbers_are_no_prices(wrong, message):
    with refused(message):
        formed(prices=wrong)


@pytest.mark.parametrize("fold", [10, 100, 1000])
def test_a_price_that_collapses_is_named_and_can_be_left_out(fold):
    prices = PRICES.copy()
    prices.loc["2019-03-05":, "S07"] /= fold
    found = formed(prices=prices)
    assert "below -83% were used as given: S07 in 2019-03-05" in alerts(found)
    assert [record.layout for record in found.inputs if record.alerts] == ["prices"]
    assert np.nanmin(found.without_extremes().returns) > -0.1


@pytest.mark.parametrize("source", ["prices", "returns"])
@pytest.mark.parametrize("step", [2, 3, 5, 10, 20, 21, 63])
def test_a_signal_every_so_many_days_opens_with_daily_returns(step, source):
    signal, returns = SIGNAL[::step], PRICES.pct_change()[1:]
    if source == "prices":
        found = formed(signal)
    else:
        signal, rows = (x.stack().rename_axis(["date", "id"]) for x in (signal, returns))
        spec = PanelSpec(timing="same-month", returns_file=rows.rename("ret"))
        found = open_formation(signal.rename("x"), spec)
    assert found.frequency == "daily"
    held = np.flatnonzero(np.diff(found.bounds))
    np.testing.assert_array_equal(held, np.arange(0, len(DAYS) - 1, step))
    np.testing.assert_allclose(by_stock(found), returns[::step])


def test_a_rare_signal_that_falls_on_a_weekend_is_bought_afterwards():
    dates = pd.date_range("2018-01-03", "2020-12-01", freq="10D")
    found = formed(SIGNAL[: len(dates)].set_axis(dates))
    expected = PRICES.pct_change().iloc[DAYS.searchsorted(dates) + 1]
    np.testing.assert_allclose(by_stock(found), expected)


def test_of_two_signals_in_one_weekend_the_later_is_traded():
    dates = pd.date_range("2018-01-03", "2020-12-01", freq="10D")
    sundays = dates[dates.day_of_week == 6][:2]
    signal = SIGNAL[: len(dates)].set_axis(dates)
    stale = -signal.loc[sundays].set_axis(sundays - pd.Timedelta(days=1))
    alone, both = formed(signal), formed(pd.concat([signal, stale]).sort_index())
    np.testing.assert_array_equal(both.signal(both.signals[0]), alone.signal(alone.signals[0]))
    np.testing.assert_array_equal(both.returns, alone.returns)


@pytest.mark.parametrize(
    ("rule", "frequency"),
    [("W-FRI", "weekly"), ("W-MON", "weekly"), ("WOM-3FRI", "monthly"), ("BQE", "monthly")],
)
def test_a_signal_that_follows_the_calendar_keeps_its_weeks_or_months(rule, frequency):
    dates = pd.date_range(DAYS[0], DAYS[-1], freq=rule)
    assert formed(SIGNAL[: len(dates)].set_axis(dates)).frequency == frequency


def test_the_advice_for_a_signal_dated_the_first_does_not_look_ahead():
    firsts = pd.DatetimeIndex(DAYS.to_series().groupby(DAYS.to_period("M")).min())
    signal = SIGNAL.loc[firsts].set_axis(firsts.to_period("M").start_time)
    assert "factorzoo.Source(data, shift=0)" in alerts(formed(signal))
    found = formed(Source(signal, shift=0))
    np.testing.assert_allclose(by_stock(found), PRICES.loc[firsts].pct_change()[1:])
    assert not alerts(found)


@pytest.mark.parametrize("as_file", [False, True])
@pytest.mark.parametrize("by_ticker", [False, True])
def test_two_header_rows_give_the_adjusted_close(as_file, by_ticker, tmp_path):
    fields = {"Open": 2 * PRICES**2, "Close": PRICES + 9, "Adj Close": PRICES}
    prices = pd.concat(fields, axis=1, names=["Price", "Ticker"]).rename_axis("Date")
    prices = prices.swaplevel(axis=1) if by_ticker else prices
    if as_file:
        prices.to_csv(prices := tmp_path / "yahoo.csv")
    np.testing.assert_allclose(formed(prices=prices).returns, formed().returns, atol=1e-12)
    picked = formed(prices=Source(prices, columns="Close"))
    np.testing.assert_allclose(picked.returns, formed(prices=PRICES + 9).returns, atol=1e-12)


@pytest.mark.parametrize("as_file", [False, True])
def test_infinite_signals_are_missing_and_counted(as_file, tmp_path):
    signal = SIGNAL.copy()
    signal.iloc[3, 4], signal.iloc[9, 0] = np.inf, -np.inf
    if as_file:
        signal.to_csv(signal := tmp_path / "signal.csv")
    found = formed(signal)
    assert np.isnan(found.signal("signal")).sum() == 2
    assert "Infinite values were taken as missing: 2 of signal" in alerts(found)


def test_vet_counts_halts_and_refuses_splits_as_sort_does():
    days = pd.bdate_range("2016", "2020")
    signal, prices = walks(days, seed=1)[days.is_month_end], walks(days)
    prices.loc["2019-06-20":"2019-07-10", "S00"] = np.nan
    assert "came back within a year" in alerts(factorzoo.vet(signal, prices=prices))
    with refused("adjusted for splits"):
        factorzoo.vet(signal, prices=split(prices, 2, 10))
