import gzip

import pandas as pd
import polars as pl
import pytest
from pytest import approx

from factorzoo.wrds.readers import extracts
from factorzoo.wrds.readers.crsp import open_crsp_daily, read_crsp_monthly
from tests.helpers import refused

LEGACY = "PERMNO,date,SHRCD,EXCHCD,PRC,RET,VOL,SHROUT,DLRET,DLSTCD\n"
CIZ = (
    "PERMNO,MthCalDt,ShareType,SecurityType,SecuritySubType,USIncFlg,IssuerType,PrimaryExch,"
    "TradingStatusFlg,MthPrc,MthRet,MthVol,MthCap,DelRet,MthDelFlg\n"
)


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "msf.csv").write_text(text)
        return read_crsp_monthly(tmp_path / "msf.csv", **options)

    return read


@pytest.mark.parametrize("code", ["B", "C", ".C", "", "-44", "-55", "-66.0", "-77", "-88", "-99"])
def test_codes_are_no_returns_but_minus_one_is(read, code):
    rows = f"1,20000131,10,1,5,{code},1,1,{code},\n1,20000229,10,1,5,-1,1,1,,\n"
    assert read(LEGACY + rows).frame["ret"].to_list() == [None, -1.0]


def test_units_and_signs(read):
    frame = read(LEGACY + "1,20000131,11,3,-2.5,0,300,4000,,\n1,20000229,11,3,0,0,-99,0,,\n").frame
    assert frame.select("price", "volume", "shares").rows() == [(2.5, 0.03, 4.0), (None,) * 3]
    assert frame["month"].to_list() == [24_000, 24_001]


def test_ciz_has_its_own_units_and_counts_the_delisting_return_once(read):
    row = "1,2000-01-31,NS,EQTY,COM,Y,CORP,Q,A,2.5,-0.6,30000,10000,-0.5,A\n"
    extract = read(CIZ + row)
    assert extract.frame.select("ret", "volume", "shares").row(0) == approx((-0.6, 0.03, 4.0))
    assert extract.frame["eligible"].item()
    assert not extract.warnings
    assert read(CIZ + row, missing_delisting_return=-0.3).frame["ret"].item() == -0.6


@pytest.mark.parametrize(
    "codes",
    [
        "AD,EQTY,COM,Y,CORP,N,A", "NS,FUND,COM,Y,CORP,N,A", "NS,EQTY,ETF,Y,CORP,N,A",
        "NS,EQTY,COM,N,CORP,N,A", "NS,EQTY,COM,Y,REIT,N,A", "NS,EQTY,COM,Y,CORP,R,A",
        "NS,EQTY,COM,Y,CORP,N,H", ",,,,,,",
    ],
)  # fmt: skip
def test_each_ciz_code_can_rule_a_stock_out(read, codes):
    assert not read(CIZ + f"1,2000-01-31,{codes},2.5,0,1,1,,N\n").frame["eligible"].item()


def test_repeated_rows_collapse_if_they_agree(read):
    row = "1,20000131,10,1,5,0.1,1,1,,\n"
    extract = read(LEGACY + row + "2,20000131,10,1,5,0.1,1,1,,\n" + row)
    assert extract.frame.height == 2
    assert extract.left_out == {"repeats of another row": 1}
    with refused(r"msf\.csv.*permno 1 and date 2000-01-31 disagree in ret"):
        read(LEGACY + row + row.replace("0.1", "0.2"))


def test_a_missing_delisting_return_is_filled_only_on_request_and_only_for_failures(read):
    rows = LEGACY + "1,20000131,10,1,5,0.1,1,1,S,574\n2,20000131,10,1,5,0.1,1,1,,233\n"
    assert read(rows).frame["ret"].to_list() == [0.1, 0.1]
    assert "1. None was filled in" in read(rows).warnings[0]
    assert read(rows, missing_delisting_return=-0.3).frame["ret"].to_list() == approx([-0.23, 0.1])


def test_what_cannot_be_checked_is_said(read):
    codes, delistings = read("permno,date,ret,prc\n1,20000131,0,5\n").warnings
    assert "shrcd, exchcd" in codes
    assert "no column dlret" in delistings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("permno,date,prc\n1,20000131,5\n", "msf.csv has no column ret"),
        (LEGACY, "has no rows"),
        (LEGACY + "1,20000131,10,1,5,-12.5,1,1,,\n", "permno 1 .* -12.5 on 2000-01-31.* decimals"),
        (LEGACY + "1,20000131,10,1,five,0,1,1,,\n", "column PRC.*'five' is not a number"),
        (LEGACY + "1,20000131,10,1,5,inf,1,1,,\n", "column RET"),
        (LEGACY + "1,20001331,10,1,5,0,1,1,,\n", "column date"),
        (LEGACY + ",20000131,10,1,5,0,1,1,,\n", "without a permno"),
        (LEGACY + "1e30,20000131,10,1,5,0,1,1,,\n", "is no permno"),
    ],
)
def test_bad_files_are_refused_by_name(read, text, message):
    with refused(message):
        read(text)


def test_pandas_frames_with_float_keys():
    dates = pd.to_datetime(["2000-01-31", "2000-02-29"])
    frame = pd.DataFrame({"permno": 1.0, "date": dates, "ret": [float("nan"), 0.1], "prc": 5.0})
    assert read_crsp_monthly(frame).frame.select("permno", "ret").rows() == [(1, None), (1, 0.1)]


def test_a_late_batch_of_ambiguous_dates_is_read_as_the_earlier_ones(monkeypatch):
    monkeypatch.setattr(extracts, "BATCH_ROWS", 2)
    days = pl.DataFrame({"date": ["30/01/2000", "31/01/2000", "31/01/2000", "01/02/2000"]})
    batches = open_crsp_daily(days.with_columns(permno=1, ret=0.0)).batches()
    assert pl.concat(batches)["date"].dt.ordinal_day().to_list() == [30, 31, 31, 32]


def test_a_compressed_daily_file_has_volume_in_shares(tmp_path):
    path = tmp_path / "dsf.csv.gz"
    path.write_bytes(gzip.compress(b"PERMNO,date,RET,VOL,PRC\n1,2000/01/03,C,2000000,-4\n"))
    daily = open_crsp_daily(path)
    (batch,) = daily.batches()
    assert batch.select("ret", "volume", "price").row(0) == (None, 2.0, 4.0)
    assert daily.absent["price_factor"] == "cfacpr"
