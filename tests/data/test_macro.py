import numpy as np
import pandas as pd
import pytest

from factorzoo import Source
from factorzoo.data.files.months import month_number
from factorzoo.data.series.macro import read_macro
from tests.helpers import refused

DAYS = pd.bdate_range("2001-01-01", "2001-04-05", name="date")


def test_daily_levels_give_the_last_known_value_of_each_month():
    daily = pd.Series(np.arange(len(DAYS), dtype=float), DAYS, name="vix")
    daily["2001-01-31"] = np.nan
    found = read_macro(daily.iloc[::-1])
    np.testing.assert_array_equal(found.values[:, 0], daily.resample("ME").last())


@pytest.mark.parametrize("month", [1, 3])
def test_quarterly_growth_fills_its_quarter_and_respects_gaps(month):
    dates = [
        f"{year}-{first + month:02d}"
        for year, first in [(2000, 0), (2000, 3), (2000, 9), (2001, 0)]
    ]
    found = read_macro(growth=pd.DataFrame({"date": dates, "gdp": [100, 110, 120, 90]}))
    expected = np.repeat([np.nan, np.log(1.1), np.nan, np.nan, np.log(0.75)], 3)
    assert (found.names, found.first) == (("gdp growth",), month_number(2000, 1))
    np.testing.assert_allclose(found.values[:, 0], 100 * expected)


def test_volatility_is_annualised_and_needs_whole_months():
    daily = pd.Series(np.random.default_rng(0).normal(0, 0.01, len(DAYS)), DAYS, name="mkt")
    expected = 100 * np.sqrt(12 * (daily**2).resample("ME").sum().to_numpy())
    for given in (daily, Source(100 * daily, units="percent")):
        found = read_macro(volatility=given).values[:, 0]
        np.testing.assert_allclose(found, [*expected[:3], np.nan])
    with refused("needs daily returns"):
        read_macro(volatility=daily.resample("ME").sum())
    with refused("needs positive levels"):
        read_macro(growth=daily)


def test_real_series_match_the_papers_table_5(shared):
    folder = shared / "macro"
    series = read_macro(
        [folder / "VIXCLS.csv", folder / "USREC.csv"],
        f"{folder}/F-F_Research_Data_Factors_daily.csv::columns=Mkt-RF",
        f"{folder}/gdp-us-quarter.csv::columns=level-current",
    ).window(month_number(1978, 5), month_number(2015, 6))
    # The paper has 14.47 and 8.70 for realised volatility, which it does not define.
    assert np.nanmean(series.values, axis=0) == pytest.approx([19.89, 0.13, 14.66, 1.41], abs=0.006)
    spread = np.nanstd(series.values, axis=0, ddof=1)
    assert spread == pytest.approx([7.60, 0.33, 8.69, 0.89], abs=0.006)
