"""The sample's rules and the calendar, on extracts of a few rows."""

import polars as pl
import pytest
from pytest import approx

from factorzoo import Source
from tests.helpers import refused
from tests.wrds.markets import FRENCH, RF, build, by_month, causes, link, reports, stock


def test_the_price_filter_looks_at_the_month_before_and_at_absolute_prices():
    prices = [2.0, 0.5, 1.0, -3.0, -0.9, 5.0]
    result = build(stock(prc=prices, ret=[0.0, -0.75, 1.0, 2.0, -0.7, 4.6]))
    assert by_month(result, "price") == {"2000-02": 2.0, "2000-04": 1.0, "2000-05": 3.0}
    assert by_month(result, "ret_exc")["2000-02"] == approx(-0.75 - RF)
    assert causes(result)["price below $1 in the month before"] == 2


@pytest.mark.parametrize(
    ("ret", "dlret", "earned"), [(-0.2, -0.5, -0.6), (None, -0.5, -0.5), (None, -1.0, -1.0)]
)
def test_a_delisting_month_is_kept_though_it_has_no_price_codes_or_link(ret, dlret, earned):
    monthly = stock(
        months=3, ret=[0.0, 0.0, ret], dlret=[None, None, dlret], prc=[5.0, 5.0, None],
        shrcd=[10, 10, None], exchcd=[1, 1, 0],
    )  # fmt: skip
    firm = reports(y1997_12=1, y1998_12=2)
    result = build(monthly, compustat=firm, links=link(ends="20000229"))
    assert by_month(result, "ret_exc")["2000-03"] == approx(earned - RF)


def test_a_delistings_file_can_add_a_month():
    events = pl.DataFrame({"permno": [1, 2], "dlstdt": [20000403, 20000403], "dlret": -0.4})
    result = build(stock(months=3).drop("dlret"), delistings=events)
    assert by_month(result, "ret_exc")["2000-04"] == approx(-0.4 - RF)
    assert causes(result)["delistings that follow no row"] == 1
    assert not result.warnings
    assert len(result.inputs) == 3


def test_share_and_exchange_codes_are_those_of_the_month_before():
    result = build(stock(shrcd=[10, 73, 11, 11, 11, 11], exchcd=[3, 3, 4, 2, -2, 1]))
    assert by_month(result, "exchange") == {"2000-02": "Nasdaq", "2000-05": "Amex"}
    assert causes(result)["not a common stock"] == 1
    assert causes(result)["not on NYSE, Amex or Nasdaq"] == 2


def test_a_gap_is_never_closed_up():
    monthly = stock(months=16, ret=[i / 100 for i in range(16)])
    result = build(monthly.filter(pl.col("ret") != 0.07))
    assert not {"2000-08", "2000-09"} & by_month(result, "ret_1_0").keys()
    momentum = by_month(result, "ret_6_1")
    assert [month for month, value in momentum.items() if value] == [
        "2000-07",
        "2001-03",
        "2001-04",
    ]
    assert momentum["2001-03"] == approx(1.08 * 1.09 * 1.10 * 1.11 * 1.12 - 1)


def test_a_total_loss_leaves_later_windows_intact():
    momentum = by_month(build(stock(months=10, ret=[-1.0] + [0.1] * 9)), "ret_6_1")
    assert momentum["2000-07"] == -1
    assert momentum["2000-08"] == approx(1.1**5 - 1)


def test_months_without_a_risk_free_rate_are_counted():
    result = build(stock(), french=FRENCH.head(28))
    assert result.window == ("2000-02", "2000-04")
    assert causes(result)["no risk-free rate"] == 2


@pytest.mark.parametrize(("scale", "units"), [(100, "percent"), (10_000, "basis-points")])
def test_the_advice_on_the_factors_units_gives_the_right_returns(scale, units):
    french = FRENCH.with_columns(pl.col("Mkt-RF", "RF") * scale)
    with refused(f'units="{units}"'):
        build(stock(), french=french)
    result = build(stock(), french=Source(french, units=units))
    assert by_month(result, "ret_exc")["2000-02"] == approx(0.01 - RF)


@pytest.mark.parametrize("closes", ["01", "06", "12"])
def test_a_fiscal_year_serves_from_july_to_june(closes):
    assets = {f"y{year}_{closes}": at for year, at in ((1998, 100), (1999, 110), (2000, 143))}
    result = build(stock(months=36), compustat=reports(**assets), links=link())
    growth = by_month(result, "asset_growth")
    assert min(growth) == "2000-07"
    assert [growth[m] for m in ("2000-07", "2001-06", "2001-07", "2002-06")] == approx(
        [0.1, 0.1, 0.3, 0.3]
    )
    assert growth["2002-07"] is None
    assert causes(result)["fewer than 2 years in Compustat"] == 5


def test_a_missing_year_gives_no_growth_and_a_changed_year_end_gives_its_last_report():
    firm = reports(y1997_06=50, y1999_06=100, y2000_06=999, y2000_12=120)
    result = build(stock(months=24), compustat=firm, links=link())
    growth = by_month(result, "asset_growth")
    assert growth["2000-07"] is None
    assert growth["2001-07"] == approx(0.2)


@pytest.mark.parametrize("before", [0, -5])
def test_a_denominator_that_is_not_positive_gives_a_missing_value(before):
    firm = reports(y1997_12=before, y1998_12=10)
    result = build(stock(), compustat=firm, links=link())
    assert result.panel["asset_growth"].is_null().all()
    assert result.variables.filter(name="asset_growth")["status"].item() == "empty"


FIRMS = pl.concat([reports(gvkey, y1997_12=1, y1998_12=2) for gvkey in ("001000", "002000")])


def test_a_link_holds_within_its_dates():
    links = pl.concat([link(ends="20000215"), link("002000", begins="20000320", ends="20000428")])
    result = build(stock(), compustat=FIRMS, links=links)
    assert by_month(result, "gvkey") == {
        "2000-02": "001000",
        "2000-04": "002000",
        "2000-05": "002000",
    }
    assert causes(result)["no link to Compustat"] == 2


def test_of_two_links_the_primary_wins_and_no_row_is_doubled():
    links = pl.concat([link(linkprim="C", begins="19950101"), link("002000")])
    result = build(stock(), compustat=FIRMS, links=links)
    assert result.panel["gvkey"].to_list() == ["002000"] * 5
    assert causes(result)["another firm's link holds in the same month"] == 6


def test_market_equity_is_decembers_and_adds_up_share_classes():
    prices = [10.0] + [99.0] * 8
    classes = [stock(permno, "1999-12", 9, prc=prices, permco=7) for permno in (1, 2)]
    firm = reports(y1998_12=1, y1999_12=60)
    result = build(pl.concat(classes), compustat=firm, links=link())
    assert by_month(result, "assets_to_mcap") == approx({"2000-07": 3.0, "2000-08": 3.0})
    assert by_month(result, "market_cap")["2000-07"] == approx(99.0)


def test_an_empty_sample_is_explained():
    with refused("no link to Compustat: 5"):
        build(stock(), compustat=FIRMS, links=link(permno=2))
