"""How often dates come, and how days and weeks become months."""

import numpy as np
import pandas as pd
import pytest

from factorzoo import read_returns, sort, vet
from factorzoo.data.calendar import Months, frequency_of

WEEKDAYS = pd.bdate_range("2018-01-01", "2020-12-31")
FRIDAYS = pd.date_range("2018-01-05", "2020-12-31", freq="W-FRI")
ENDS = pd.date_range("2018-01-01", periods=36, freq="ME")


def days(index):
    return index.to_numpy().astype("M8[D]").astype(np.int64)


def monthly(frequency, series):
    values = series.to_numpy()[:, None]
    return Months.of(frequency, days(series.index), values).compounded(values)[:, 0]


def noise(index):
    return pd.Series(np.random.default_rng(0).normal(0, 0.01, len(index)), index)


@pytest.mark.parametrize(
    ("dates", "frequency"),
    [
        (days(WEEKDAYS), "daily"),
        (days(WEEKDAYS[:5]), "daily"),
        (np.r_[days(WEEKDAYS[:60]), days(WEEKDAYS[-60:])], "daily"),
        (days(FRIDAYS), "weekly"),
        (np.r_[days(FRIDAYS), days(FRIDAYS) - 1], "weekly"),
        (days(ENDS), "monthly"),
        (np.r_[days(ENDS), days(ENDS) - 1, days(ENDS) - 2], "monthly"),
    ],
)
def test_frequency(dates, frequency):
    assert frequency_of(dates) == frequency


def test_stocks_of_a_monthly_panel_need_not_share_a_day():
    dates = days(ENDS)[:, None] - np.arange(28)
    assert frequency_of(dates.ravel(), np.tile(np.arange(28), 36)) == "monthly"


@pytest.mark.parametrize(
    ("frequency", "index", "most"),
    [
        ("daily", WEEKDAYS, 8),
        ("daily", pd.date_range("2018-01-01", "2020-12-31"), 8),
        ("weekly", FRIDAYS, 1),
    ],
)
def test_a_month_may_lack_a_few_periods(frequency, index, most):
    for blanks in (most, most + 1):
        series = noise(index)
        series[series["2019-03"].index[1 : 1 + blanks]] = np.nan
        expected = (1 + series).groupby(index.to_period("M")).prod() - 1
        expected["2019-03"] = expected["2019-03"] if blanks == most else np.nan
        np.testing.assert_allclose(monthly(frequency, series), expected)
        np.testing.assert_allclose(monthly(frequency, series.dropna()), expected)


@pytest.mark.parametrize(("frequency", "index"), [("daily", WEEKDAYS), ("weekly", FRIDAYS)])
def test_no_month_holds_a_later_return_and_none_is_cut_short(frequency, index):
    series = noise(index)
    full = monthly(frequency, series)
    np.testing.assert_array_equal(monthly(frequency, series[:"2019-05"]), full[:17])
    cut = monthly(frequency, series["2018-01-09":"2019-05-24"])
    assert np.flatnonzero(np.isnan(cut)).tolist() == [0, 16]


def test_a_week_dated_on_its_monday_belongs_to_the_month_of_its_friday():
    series = noise(FRIDAYS)
    expected = (1 + series).groupby(FRIDAYS.to_period("M")).prod() - 1
    mondays = series.set_axis(FRIDAYS - pd.Timedelta(days=4))
    np.testing.assert_allclose(monthly("weekly", mondays), expected)


def test_monthly_returns_pass_unchanged():
    series = noise(ENDS).mask(ENDS.month == 3) - 1
    np.testing.assert_array_equal(monthly("monthly", series), series)


@pytest.mark.parametrize(
    "index", [WEEKDAYS, pd.date_range("2016-01-01", "2020-12-31", freq="W-FRI")]
)
def test_a_sort_and_a_frame_of_its_returns_have_the_same_months(index):
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product([index, range(40)], names=["date", "id"])
    panel = pd.DataFrame(
        {"x": rng.normal(size=len(rows)), "ret": rng.normal(0, 0.02, len(rows))}, rows
    )
    panel.loc[index[7::31], "x"] = np.nan
    panel = panel.reset_index()
    result = sort(panel, returns="ret", timing="lead")
    frame = result.returns.to_pandas().set_index("date")["gross"].rename("x") / 100
    months = read_returns(frame.dropna())["x"]
    assert months.count() >= 35
    np.testing.assert_allclose(read_returns(result)["x"].drop_nulls(), months.drop_nulls())
    from_panel = vet(panel, returns="ret", timing="lead").in_sample
    assert from_panel["t"] == pytest.approx(vet(frame.dropna()).in_sample["t"])
