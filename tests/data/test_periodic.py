"""Daily and weekly series, alone and compounded, and the results of other analyses as inputs."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factorzoo import Source, combine, read_returns, select
from factorzoo.data.series.periodic import read_periodic
from factorzoo.data.series.reading import read_zoo
from factorzoo.runs.encoding import write_table
from tests.data.advice import MONTHS, advice, saved
from tests.helpers import refused

DAYS = pd.bdate_range("2018-01-02", "2020-12-31")


def noise(index, names="ab", sd=0.01, seed=0):
    values = np.random.default_rng(seed).normal(0, sd, (len(index), len(names)))
    return pd.DataFrame(values, index, list(names))


def by_month(daily):
    return (1 + daily).groupby(daily.index.to_period("M")).prod() - 1


@pytest.mark.parametrize(
    ("index", "frequency", "per_year"),
    [
        (DAYS, "daily", 252),
        (pd.date_range("2018-01-01", periods=400), "daily", 365),
        (pd.date_range("2018-01-05", periods=150, freq="W-FRI"), "weekly", 52),
        (pd.date_range("2018-01-01", periods=60, freq="MS"), "monthly", 12),
    ],
)
def test_series_keep_their_own_frequency(index, frequency, per_year):
    frame = noise(index, "ba")
    read = read_periodic(frame.sample(frac=1, random_state=0))
    assert (read.names, read.frequency, read.periods_per_year) == (("a", "b"), frequency, per_year)
    assert read.dates.to_list() == list(index.date)
    np.testing.assert_array_equal(read.values, frame[["a", "b"]])


def test_a_benchmark_is_put_on_the_series_dates():
    factors = noise(DAYS, "FG", seed=1)
    read = read_periodic([noise(DAYS[5:], "a"), noise(DAYS[10:], "b")], factors[:-3], "G")
    np.testing.assert_array_equal(read.benchmark.values[:, 0], factors["G"][:-3].reindex(DAYS[5:]))
    assert np.isnan(read.values).sum(axis=0).tolist() == [0, 5]


def test_weeks_meet_whichever_day_dates_them():
    fridays = pd.date_range("2018-01-05", periods=99, freq="W-FRI")
    factor = noise(fridays + pd.Timedelta(days=2), "F", seed=1)
    np.testing.assert_array_equal(read_periodic(noise(fridays), factor).benchmark.values, factor)


@pytest.mark.parametrize("dated", ["W-FRI", "W-MON"])
def test_a_week_counts_in_the_month_in_which_it_ends(dated):
    weekly = noise(pd.date_range("2018-01-01", periods=104, freq=dated))
    fridays = pd.date_range("2018-01-05", periods=104, freq="W-FRI")
    read = read_zoo(weekly)
    np.testing.assert_allclose(read.values, by_month(weekly.set_axis(fridays)))
    assert "Weekly returns were compounded" in read.inputs[0].alerts[0]


def test_days_beside_months():
    daily, monthly = noise(DAYS), by_month(noise(DAYS, "F", seed=1))
    with refused("is monthly, and cannot go with daily.*compound=True"):
        read_periodic(daily, monthly)
    read = read_periodic(Source(daily, compound=True), noise(DAYS, "F", seed=1))
    np.testing.assert_allclose(read.values, by_month(daily))
    np.testing.assert_allclose(read.benchmark.values, monthly)


def test_compounding_is_the_default_and_is_said():
    read = read_zoo(noise(DAYS))
    np.testing.assert_allclose(read.values, by_month(noise(DAYS)))
    assert read.inputs[0].alerts == ("Daily returns were compounded into months.",)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(2, 200), st.integers(0, 1)), max_size=4))
def test_a_few_blank_days_lose_no_month_whatever_else_is_read(holes):
    daily = noise(DAYS[:216])
    for row, column in holes:
        daily.iloc[row, column] = np.nan
    long = daily.rename_axis("date").melt(ignore_index=False, value_name="ret")
    for source in (daily, daily["a"], Source(daily, columns="a"), Source(long, columns="a")):
        np.testing.assert_allclose(read_returns(source)["a"], by_month(daily)["a"])


def test_blank_holidays_are_no_gaps_but_lost_weeks_are():
    daily = noise(DAYS, "a")
    daily[DAYS.strftime("%m-%d").isin(["01-01", "07-04", "12-25"])] = np.nan
    np.testing.assert_allclose(read_zoo(daily).values, by_month(daily))
    read = read_zoo(daily.drop(daily["2019-03-05":"2019-03-22"].index))
    assert np.flatnonzero(np.isnan(read.values)).tolist() == [14]
    assert "2019-03, of a" in read.inputs[0].alerts[1]


def sorted_returns(index, dated):
    gross = noise(index, ["-size", "value"], sd=2).rename_axis(dated)
    rows = gross.melt(var_name="signal", value_name="gross", ignore_index=False).reset_index()
    rows[dated] = rows[dated].dt.strftime("%Y-%m" if dated == "month" else "%Y-%m-%d")
    cost = pl.when(signal="value").then(0.02)
    table = pl.from_pandas(rows).with_columns(turnover=10.0, cost=cost)
    return gross / 100, table.with_columns(net=pl.col("gross") - cost, ic=0.01)


def test_sorts_returns_are_a_zoo_with_costs(tmp_path):
    gross, table = sorted_returns(pd.date_range("2018-01", periods=48, freq="MS"), "month")
    write_table(table, tmp_path / "returns.csv")
    for source in (table, tmp_path / "returns.csv"):
        zoo = read_zoo([source, noise(gross.index, "z")])
        assert (zoo.names, zoo.costs.names) == (("-size", "value", "z"), ("value",))
        np.testing.assert_allclose(zoo.values[:, :2], gross)
        part = zoo.window(zoo.first + 3, zoo.last).select(["value"])
        np.testing.assert_allclose(part.costs.window(part.first, part.last).percent, 0.02)
        assert zoo.select(["z"]).costs is None


def test_daily_costs_add_up_to_monthly_ones():
    gross, table = sorted_returns(DAYS, "date")
    zoo = read_zoo(table)
    np.testing.assert_allclose(zoo.values, by_month(gross))
    days = gross["value"].groupby(DAYS.to_period("M")).size()
    np.testing.assert_allclose(zoo.costs.percent[:, 0], 0.02 * days)
    np.testing.assert_allclose(read_periodic(table).costs.percent, 0.02)


def test_a_selection_stands_for_its_model(tmp_path):
    zoo, market = noise(MONTHS, "abc").add([0.005, 0, 0]), noise(MONTHS, ["MKT"], seed=1)
    result = select(zoo, market, max_factors=1, bootstraps=20)
    result.save(tmp_path)
    for each in (result, tmp_path):
        model = read_zoo(each)
        assert model.names == ("MKT", "a")
        np.testing.assert_allclose(model.values, market.join(zoo.a))


def test_a_combination_has_costs_only_if_it_was_given_some():
    zoo = noise(MONTHS, "abc") + 0.003
    assert read_zoo(combine(zoo)).costs is None
    assert np.nanmean(read_zoo(combine(zoo, cost=0.1)).costs.values) > 0


def test_weekends_compound_into_monday_on_either_side():
    every_day = noise(pd.date_range("2018-01-01", "2020-12-31"))
    weekdays = pd.bdate_range("2018-01-01", "2020-12-31")
    by_hand = (1 + every_day).groupby(every_day.index + pd.offsets.BDay(0)).prod() - 1
    read = read_periodic(every_day, noise(weekdays, "F", seed=1))
    np.testing.assert_allclose(read.values, by_hand, atol=1e-15)
    assert read.periods_per_year == 252 and "weekends" in read.inputs[0].alerts[0]
    read = read_periodic(noise(weekdays, "F", seed=1), every_day)
    np.testing.assert_allclose(read.benchmark.values, by_hand, atol=1e-15)


def test_weeks_that_the_benchmark_lacks_are_not_compounded_like_a_weekend():
    own, factor = noise(DAYS), noise(DAYS, "F", seed=1)
    read = read_periodic(own, factor.drop(DAYS[100:110]))
    np.testing.assert_allclose(read.values, own)


def test_blanks_declared_as_zeros_do_not_lengthen_a_series_life():
    rules = noise(DAYS)
    rules.iloc[1::2, 0] = rules.iloc[:200, 0] = rules.iloc[601:, 0] = np.nan
    expected = rules.copy()
    expected.iloc[201:600:2, 0] = 0
    np.testing.assert_allclose(read_periodic(Source(rules, blanks="zero")).values, expected)


@pytest.mark.parametrize("long", [False, True])
def test_hours_compound_into_days(tmp_path, long):
    hours = noise(pd.date_range("2022-01-01", periods=900, freq="4h", name="date"), sd=0.004)
    given = hours.melt(ignore_index=False, value_name="ret") if long else hours
    for each in (Source(100 * hours, units="percent"), saved(tmp_path, given)):
        read = read_periodic(each)
        np.testing.assert_allclose(read.values, (1 + hours).resample("D").prod() - 1)
        assert read.periods_per_year == 365


@pytest.mark.parametrize("share", [0.1, 0.3, 0.7])
@pytest.mark.parametrize("without_rows", [False, True])
def test_a_rule_that_reports_only_the_days_it_trades(tmp_path, share, without_rows):
    traded = np.random.default_rng(1).random(len(DAYS)) < share
    traded[[0, -1]] = True
    rule = noise(DAYS, "a").where(traded[:, None])
    path = saved(tmp_path, rule.dropna() if without_rows else rule)
    (remedy,) = advice(f"blanks all through .*[(]{1 - traded.mean():.0%}", read_periodic, path)
    np.testing.assert_allclose(read_periodic(remedy).values, rule.fillna(0))
    np.testing.assert_allclose(read_periodic(f"{path}::blanks=missing").values, rule.dropna())


def test_a_long_hole_is_missing_data():
    daily = noise(DAYS, "a")
    assert len(read_periodic(daily.drop(daily.loc["2019"].index)).values) == len(DAYS) - 261
