from datetime import date

import polars as pl
import pytest

from factorzoo import Source
from factorzoo.data.files import downloads
from factorzoo.data.files.months import format_month
from factorzoo.wrds.readers.compustat import read_compustat, read_links
from factorzoo.wrds.readers.french_factors import read_french_factors
from tests.helpers import refused

HEADER = "gvkey,datadate,indfmt,datafmt,consol,popsrc,curcd,at\n"
GOOD = "001004,19991231,INDL,STD,C,D,USD,10\n"


@pytest.fixture
def file(tmp_path):
    def file(text):
        (tmp_path / "extract.csv").write_text(text)
        return tmp_path / "extract.csv"

    return file


def test_other_formats_repeats_blanks_and_superseded_reports_are_counted(file):
    swaps = [("INDL", "FS"), ("STD", "SUMM_STD"), (",C,", ",P,"), (",D,", ",I,"), ("USD", "CAD")]
    others = [GOOD.replace(old, new).replace(",10", ",99") for old, new in swaps]
    others += [GOOD, GOOD.replace("1231", "0630"), GOOD.replace("1999", "1998").replace(",10", ",")]
    extract = read_compustat(file(HEADER + GOOD + "".join(others)), ["at", "sale"])
    assert extract.frame.rows() == [("001004", 10.0, 1999)]
    assert list(extract.left_out.values()) == [1] * 8
    assert extract.absent == {"sale": "sale"}


def test_reports_that_disagree_are_refused(file):
    with refused("gvkey 001004 and datadate 1999-12-31 disagree in at"):
        read_compustat(file(HEADER + GOOD + GOOD.replace(",10", ",11")), ["at"])


def test_quarterly_data_are_refused(file):
    with refused("not the quarterly"):
        read_compustat(file("gvkey,datadate,atq\n1004,19991231,5\n"), ["at"])


@pytest.mark.parametrize("gvkey", [1004, 1004.0, "1004", "001004"])
def test_a_gvkey_gets_its_zeros_back(gvkey):
    frame = pl.DataFrame({"gvkey": gvkey, "datadate": date(1999, 12, 31), "at": 1})
    assert read_compustat(frame, ["at"]).frame["gvkey"].item() == "001004"


@pytest.mark.parametrize(
    ("ends", "last"),
    [
        ("E", None), ("", None), ("9999-12-31", None), ("2002-03-31", "2002-03"),
        ("2002-03-28", "2002-03"),  # Good Friday made this the month's last trading day.
        ("2002-03-27", "2002-02"), ("2002-04-01", "2002-03"),
    ],
)  # fmt: skip
def test_a_link_lasts_to_the_last_month_end_that_it_covers(file, ends, last):
    text = f"gvkey,lpermno,linktype,linkprim,linkdt,linkenddt\n1004,7,LU,P,1990-01-15,{ends}\n"
    link = read_links(file(text)).frame.row(0, named=True)
    assert format_month(link["first"]) == "1990-01"
    assert (link["last"] and format_month(link["last"])) == last


def test_only_researched_primary_links_count(file):
    rows = ["7,LC,C", "8,LS,P", "9,LU,J", ",NR,C", ",LU,P"]
    text = "gvkey,LPERMNO,LINKTYPE,LINKPRIM,LINKDT,LINKENDDT\n"
    extract = read_links(file(text + "".join(f"1004,{row},19900101,E\n" for row in rows)))
    assert extract.frame["permno"].to_list() == [7]
    assert list(extract.left_out.values()) == [2, 1, 1]


FRENCH = """This file was created by using the 202401 CRSP database.

,Mkt-RF,SMB,HML,RF
200001,   -4.00,    1.00,    1.00,    0.40
200002,  -99.99,    1.00,    1.00,    0.50

 Annual Factors: January-December
,Mkt-RF,SMB,HML,RF
2000,  -17.00,    1.00,    1.00,    5.00
"""


def test_frenchs_layout_keeps_the_risk_free_rate(file):
    frame = read_french_factors(file(FRENCH), daily=False).frame
    assert frame.select("month", "mkt", "rf").rows() == [
        (24000, -0.04, 0.004),
        (24001, None, 0.005),
    ]
    with refused("a row for each day"):
        read_french_factors(file(FRENCH), daily=True)


def test_a_short_name_stands_for_its_download(file, monkeypatch):
    monkeypatch.setattr(downloads, "download", lambda remote: file(FRENCH))
    assert read_french_factors("ff3", daily=False).frame["rf"].to_list() == [0.004, 0.005]
    with refused("several files"):
        read_french_factors("ff6", daily=False)


def test_factors_in_percent_must_say_so():
    frame = pl.DataFrame({"month": ["2000-01", "2000-02"], "mktrf": [4.0, -3.0], "rf": 0.4})
    with refused('units="percent"'):
        read_french_factors(frame, daily=False)
    assert read_french_factors(Source(frame, units="percent"), daily=False).frame["rf"][0] == 0.004
