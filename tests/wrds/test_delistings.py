"""CIZ's delistings, and the forms in which other programs hand CRSP's file on."""

from datetime import date

import polars as pl
import pytest
from polars import col as c
from polars.testing import assert_frame_equal
from pytest import approx

from factorzoo.simulation.extracts import simulate_extracts
from factorzoo.wrds.readers.crsp import read_crsp_monthly
from tests.helpers import refused

DAY = date(2000, 1, 31)
CIZ = pl.DataFrame({"mthdelflg": list("NAPVMMMG")}).with_columns(
    permno=pl.int_range(8), mthcaldt=DAY, mthret=0.1, mthprc=5.0
)
EVENTS = pl.DataFrame(
    [
        (1, -0.5, "GDR", "BKPY"),  # Already in the month's return.
        (2, None, "GDR", "BKPY"),
        (4, None, "GDR", "LP"),
        (5, None, "MER", "UNAV"),
        (6, -0.5, "GDR", "LP"),
        (7, -1.0, "GDR", "LP"),
    ],
    ["permno", "delret", "delactiontype", "delreasontype"],
    orient="row",
).with_columns(delistingdt=DAY)


def test_ciz_counts_unobserved_payoffs_and_fills_them_on_request():
    plain = read_crsp_monthly(CIZ)
    assert plain.frame["ret"].to_list() == [0.1] * 8
    assert "(flag M) without a return: 3. None was filled in" in plain.warnings[1]
    assert "(flag G): 1." in plain.warnings[2]
    filled = read_crsp_monthly(CIZ, missing_delisting_return=-0.3).frame["ret"]
    assert filled.to_list() == approx([0.1] * 4 + [-0.23] * 3 + [0.1])


def test_with_the_causes_only_failures_are_filled_and_no_return_counts_twice():
    extract = read_crsp_monthly(CIZ, EVENTS, -0.3)
    assert extract.frame["ret"].to_list() == approx([0.1] * 4 + [-0.23, 0.1, -0.45, -1])
    assert "poor performance without a return: 1. Each got -0.3" in extract.warnings[-1]


def test_without_the_flag_nothing_can_be_filled():
    assert "no column mthdelflg" in read_crsp_monthly(CIZ.drop("mthdelflg")).warnings[-1]
    with refused("mthdelflg.*Add that column"):
        read_crsp_monthly(CIZ.drop("mthdelflg"), missing_delisting_return=-0.3)


@pytest.fixture(scope="module")
def ciz():
    return simulate_extracts(60, 4, layout="ciz").crsp_monthly


def test_a_download_that_lost_its_delisting_months_is_noticed(ciz):
    assert not read_crsp_monthly(ciz).warnings
    assert "no month is flagged" in read_crsp_monthly(ciz.filter(MthDelFlg="N")).warnings[0]


def as_tidyfinance(ciz):
    names = {"N": "NYSE", "A": "AMEX", "Q": "NASDAQ", "R": "Other"}
    return ciz.filter(SecurityType="EQTY").select(
        permno="PERMNO", date=c.MthCalDt.dt.month_start(), calculation_date="MthCalDt",
        ret="MthRet", shrout=c.ShrOut * 1000, prc="MthPrc", siccd="SICCD",
        mktcap=c.ShrOut * c.MthPrc / 1000, exchange=c.PrimaryExch.replace(names),
    )  # fmt: skip


@pytest.mark.parametrize("columns", [pl.all(), c("permno", "date", "ret", "prc", "shrout")])
def test_tidyfinances_table_has_single_shares_and_its_delisting_returns(ciz, columns):
    table = as_tidyfinance(ciz).select(columns)
    extract, expected = read_crsp_monthly(table), read_crsp_monthly(ciz.filter(SecurityType="EQTY"))
    same = ["permno", "month", "ret", "price", "shares"]
    same += ["exchange", "eligible", "sic"] * ("exchange" in table.columns)
    assert_frame_equal(extract.frame.select(same), expected.frame.select(same))
    assert extract.provenance.layout == "CRSP from tidyfinance"
    assert not any("dlret" in warning for warning in extract.warnings)


def test_tidyfinances_legacy_table_has_them_in_ret_adj(ciz):
    table = as_tidyfinance(ciz).rename({"prc": "altprc"}).with_columns(ret_adj=-0.3)
    assert set(read_crsp_monthly(table).frame["ret"]) == {-0.3}
    with refused("includes delisting returns in ret_adj"):
        read_crsp_monthly(table, missing_delisting_return=-0.3)


def test_shares_are_judged_by_their_values_and_not_by_the_names_around_them(ciz):
    own = as_tidyfinance(ciz).drop("calculation_date").with_columns(c.shrout / 1000, mktcap_lag=1)
    extract = read_crsp_monthly(own)
    assert extract.provenance.layout == "CRSP legacy"
    assert extract.frame["shares"].max() == approx(own["shrout"].max() / 1000)
    with refused("would be worth.*thousands of shares"):
        read_crsp_monthly(own.drop("mktcap").with_columns(c.shrout * 1e5 + 1))


def test_statas_labelled_exchanges_are_read_as_their_codes(tmp_path):
    rows = pl.DataFrame({"permno": [1, 2, 3], "exchcd": [3, 1, 4]})
    rows = rows.with_columns(date=20000131, ret=0.1, prc=5.0)
    labels = {"exchcd": {1: "New York", 3: "The Nasdaq", 4: "Arca"}}
    rows.to_pandas().to_stata(tmp_path / "msf.dta", value_labels=labels, write_index=False)
    exchanges = read_crsp_monthly(tmp_path / "msf.dta").frame["exchange"]
    assert exchanges.to_list() == ["Nasdaq", "NYSE", None]
