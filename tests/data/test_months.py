import datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factorzoo.data.files.months import (
    format_month,
    format_months,
    parse_dates,
    parse_month,
    to_months,
)
from tests.helpers import refused


def read(cells, **options):
    return format_months(to_months(parse_dates(pl.Series(cells), "x", **options))).to_list()


SPELLINGS = [
    "%Y-%m", "%Y%m", "%Y%m%d", "%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%Y",
    "%Ym%m", "%b %Y", "%B %d, %Y", "%d-%b-%Y", "%d%b%Y", "%b-%y", "%m/%d/%y", "%Y-%m-%d 00:00:00",
    "%Y-%m-%dT23:30:00-05:00", "%Y年%m月", "%Y%m.0",
]  # fmt: skip


@pytest.mark.parametrize("spelling", SPELLINGS)
@given(first=st.integers(1930 * 12, 2010 * 12), day=st.sampled_from([1, 28]))
def test_any_spelling_of_two_years_of_months(spelling, first, day):
    months = range(first, first + 24)
    cells = [datetime.date(m // 12, m % 12 + 1, day).strftime(spelling) for m in months]
    assert read(cells) == [format_month(month) for month in months]


def test_numbers_and_spreadsheet_serials():
    assert read([198501, 198502]) == read([19850131.0, 19850228.0]) == ["1985-01", "1985-02"]
    assert read([31078, 45657]) == ["1985-01", "2024-12"]


def test_a_run_of_two_digit_years_may_span_the_century():
    assert read([f"Jan-{year % 100:02d}" for year in range(1926, 2025)])[::98] == [
        "1926-01",
        "2024-01",
    ]


def test_scattered_two_digit_years_lie_in_the_last_hundred():
    assert read(["Jul-63", "Jan-05", "Jan-20"]) == ["1963-07", "2005-01", "2020-01"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "03/04/2024"], "day or the month first"),
        (["13/01/2024", "01/13/2024"], "mixes dates"),
        (["1985-13"], "'1985-13' is not a date"),
        (["1985-02-30"], "is not a date"),
        (["1985-01", "Total"], "'Total' is not a date"),
        (["1985"], "is not a date"),
        ([1985.09, 1985.1], "'1985.1' is not a date"),
        ([f"Jan-{year:02d}" for year in range(100)], "spans a century"),
        ([300, 301], "Stata's months"),
        ([14640, 14669], "Excel.*SAS"),
    ],
)
def test_what_is_ambiguous_or_no_date_is_refused(cells, message):
    with refused(message):
        read(cells)


def test_the_user_can_settle_day_or_month():
    assert read(["01/02/2024"], order="day-first") == ["2024-02"]
    assert read(["01/02/2024"], order="month-first") == ["2024-01"]


def test_a_bare_year_in_a_setting():
    assert format_month(parse_month(1999, "--end")) == "1999-12"
    assert format_month(parse_month("1999", "--start", year_means=1)) == "1999-01"
