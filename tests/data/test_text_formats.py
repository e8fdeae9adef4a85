"""The same returns, saved as text in the ways that people save them, read the same."""

import gzip
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from factorzoo import Source, read_returns, scan
from factorzoo.data.files import limits
from factorzoo.data.series.reading import read_zoo
from factorzoo.runs.encoding import write_table
from factorzoo.simulation.zoo import simulate_zoo
from tests.data.clean_zoo import BODY, CLEAN, HEADER, TEXT, assert_clean, saved
from tests.helpers import refused

EUROPEAN = TEXT.replace(",", ";").replace(".", ",")


def as_percent(match):
    return f"{100 * float(match[0]):.2f}%"


TEXTS = {
    "windows": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "old mac": TEXT.replace("\n", "\r"),
    "tabs": TEXT.replace(",", "\t"),
    "pipes": TEXT.replace(",", "|"),
    "spaces": TEXT.replace(",", "   "),
    "padded": TEXT.replace(",", " , "),
    "european": EUROPEAN,
    "european with sep line": "sep=;\n" + EUROPEAN,
    "quoted decimal commas": re.sub(r"(-?\d)\.(\d+)", r'"\1,\2"', TEXT),
    "title": "Returns, monthly\nExported: 2024-05-01\n\n" + TEXT,
    "padded title": "My factors,,,\n,,,\n" + TEXT + ",,,\n,,,\n",
    "empty rows": TEXT.replace("\n2023", "\n\n2023"),
    "footer": TEXT + "\nSource: own calculations\n",
    "header repeated": TEXT + HEADER + "\n",
    "rows repeated": TEXT + BODY,
    "date in capitals": TEXT.replace("month", "DATE"),
    "date unnamed": TEXT.replace("month", ""),
    "trailing separator": TEXT.replace("\n", ",\n"),
    "trailing separator below the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "row numbers": CLEAN.to_pandas().to_csv(),
    "remarks": HEADER + ",Remarks\n" + BODY.replace("\n", ",checked\n"),
    "typographic minus": TEXT.replace(",-", ",−"),
    "brackets": re.sub(r",-([\d.]+)", r",(\1)", TEXT),
    "percent signs": re.sub(r"-?\d\.\d+", as_percent, TEXT),
    "long": CLEAN.unpivot(index="month", variable_name="Factor", value_name="Return").write_csv(),
    "year and month": re.sub(r"(?m)^(\d{4})-0?", r"\1,", TEXT.replace("month", "year,month")),
}


@pytest.mark.parametrize("name", TEXTS)
def test_text_files(tmp_path, name):
    assert_clean(saved(tmp_path, TEXTS[name]))


def test_a_column_of_words_is_reported(tmp_path):

    benchmark = simulate_zoo(months=40, factors=1, seed=1).benchmark
    window = {"start": "2021-09", "end": "2024-12"}
    result = scan(saved(tmp_path, TEXTS["remarks"]), benchmark, **window)
    assert "Left out column Remarks" in result.summary()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Größe", "€ é", "Q–score"])
def test_the_usual_encodings_need_no_option(tmp_path, encoding, name):
    path = saved(tmp_path, TEXT.replace("sim_1", name).replace(",", "\t").encode(encoding))
    assert_frame_equal(read_returns(path), CLEAN.rename({"sim_1": name}))


def test_another_encoding_must_be_named(tmp_path):
    path = saved(tmp_path, TEXT.encode("utf-16-be"))
    with refused("not UTF-8 text"):
        read_returns(path)
    assert_clean(f"{path}::encoding=utf-16-be")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("z.csv", "", "z.csv is empty"),
        ("z.csv", HEADER, "holds no returns"),
        ("z.csv", TEXT.replace("sim_2", "sim_1"), "several columns named sim_1"),
        ("z.csv", TEXT + "2025-01,0,01,0,02,0,03\n", "more cells than the header"),
        (
            "z.csv",
            TEXT + "2025-01,0.01,oops,0\n",
            "column sim_2, row 2025-01: 'oops' is not a number",
        ),
        ("z.csv", TEXT + "2025-01,0.01,5%,0\n", "% sign on some numbers only"),
        ("z.csv", TEXT + ",0.01,0.02,0\n", "after 2024-12 has numbers but no month"),
        ("z.csv", EUROPEAN + "2025-01;0.5;0;0\n", "'0.5' is not a number"),
        ("z.csv", "month\ta\n2020-01\t1,234\n2020-02\t2,345\n", "decimal=comma"),
        ("z.pkl", TEXT, "Save the table as CSV or Parquet"),
        ("z.parquet", TEXT, "z.parquet cannot be read"),
        ("z.xlsx", TEXT, "not a readable workbook"),
        ("z.dta", TEXT, "z.dta cannot be read"),
        ("z.sas7bdat", TEXT, "z.sas7bdat cannot be read"),
        ("z.zip", TEXT, "z.zip cannot be read"),
        ("z.csv.gz", gzip.compress(TEXT.encode())[:-30], "z.csv.gz cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_broken_files_get_a_message(tmp_path, name, content, message):
    with refused(message):
        read_returns(saved(tmp_path, content, name))


@pytest.mark.parametrize(
    ("limit", "what"),
    [
        ("MAX_SERIES", "series"),
        ("MAX_MONTHS", "months"),
        ("MAX_ROWS", "rows"),
        ("MAX_RETURNS", "dates × series"),
    ],
)
def test_limits(tmp_path, monkeypatch, limit, what):
    monkeypatch.setattr(limits, limit, 1)
    with refused(f"{what}, past the limit of 1"):
        read_returns(saved(tmp_path, TEXT))


def r_table(frame, separator):
    """As R's write.table saves a frame: the header has no cell above the row names."""
    return frame.to_csv(sep=separator, index_label=False)


@pytest.mark.parametrize(
    "text",
    [
        r_table(CLEAN.to_pandas().set_index("month"), " "),
        r_table(CLEAN.to_pandas().set_axis(range(1, 41)), "\t"),
        CLEAN.to_pandas().sample(frac=1, random_state=0).to_csv(),
        CLEAN.to_pandas().reset_index().to_csv(index=False),
        CLEAN.select(pl.exclude("month"), t="month").write_csv(),
        CLEAN.with_columns(year=pl.col("month").str.head(4)).write_csv(),
    ],
    ids=["R dates", "R numbers", "shuffled", "index", "dates last", "year as well"],
)
def test_row_names_and_other_places_for_the_dates(tmp_path, text):
    assert_clean(saved(tmp_path, text))


@pytest.mark.parametrize(
    "name", ["^s.*$", "*", "year", "day", "time", "date", "id", "name", "ret", "two\nlines"]
)
@pytest.mark.parametrize("dates", ["month", ""])
def test_a_series_may_have_any_name(tmp_path, name, dates):
    frame = CLEAN.to_pandas().set_index("month").rename(columns={"sim_2": name}).rename_axis(dates)
    european = saved(tmp_path, frame.to_csv(sep=";", decimal=","), "european.csv")
    for given in (frame, saved(tmp_path, frame.to_csv()), european):
        found = read_returns(Source(given, drop="sim_1"))
        assert found.columns == ["month", name, "sim_3"]
        np.testing.assert_array_equal(found[name], CLEAN["sim_2"])


@pytest.mark.parametrize("names", [["1", "2", "3"], ["mom 12", "mom 6", "rev 1"]])
def test_names_that_look_like_data(tmp_path, names):
    path = saved(tmp_path, ",".join(["Monat", *names]) + "\n" + BODY)
    assert read_returns(path).columns == ["month", *names]


def test_long_tables_are_known_by_their_repeated_dates():
    wide = CLEAN.to_pandas().set_index("month")
    assert_clean(wide.stack())
    long = CLEAN.unpivot(index="month", variable_name="strategy", value_name="xret")
    assert_clean(long.with_columns(stocks=500))
    with refused("call it `name`, and call the returns `ret`"):
        read_returns(long.with_columns(turnover=0.5))
    commented = CLEAN.select("month", ret="sim_1", comment=pl.lit("checked"))
    assert read_returns(commented).columns == ["month", "ret"]


@pytest.mark.parametrize(
    ("separator", "broken", "message"),
    [
        (",", "{0},{2},{3}", "line 31 has fewer cells"),
        (",", "{0},{1},{2},{3},0.1", "line 31 has more cells"),
        (" ", "{0}  {2} {3}", "line 31 has fewer cells"),
    ],
)
def test_a_line_that_lost_or_gained_a_cell_is_named(tmp_path, separator, broken, message):
    lines = TEXT.replace(",", separator).splitlines()
    lines[30] = broken.format(*lines[30].split(separator))
    with refused(message):
        read_returns(saved(tmp_path, "\n".join(lines)))


@pytest.mark.parametrize("ending", [",,\n", "\n"])
def test_a_ragged_file_whose_top_is_nearly_empty(tmp_path, ending):
    zoo = simulate_zoo(anomalies=3, months=400).zoo
    ragged = zoo.with_columns(pl.when(pl.row_index() >= 300).then(pl.col("sim_2", "sim_3")))
    path = saved(tmp_path, ragged.write_csv().replace(",,\n", ending))
    assert_frame_equal(read_returns(path), ragged)


def test_frenchs_layout_saved_again_by_a_spreadsheet(tmp_path):
    rows = [[int(month.replace("-", "")), *(100 * x for x in row)] for month, *row in CLEAN.rows()]
    header = [None, *CLEAN.columns[1:]]
    top = [["This file was created using the 202412 CRSP database."], [], header]
    annual = [[], ["Annual Factors"], header, [2023, 1.0, 2.0, 3.0]]
    lines = [*top, *rows[:9], [], *rows[9:], *annual]
    sheet = pd.DataFrame([line + [None] * (4 - len(line)) for line in lines], dtype=object)
    sheet.to_excel(tmp_path / "f.xlsx", header=False, index=False, engine="xlsxwriter")
    sheet.to_csv(tmp_path / "f.csv", header=False, index=False)
    text = (tmp_path / "f.csv").read_text()
    saved(tmp_path, re.sub(r"(?m)^(\d{4})(\d\d)", r"\1-\2", text), "dates.csv")
    saved(tmp_path, text.replace(",", "  "), "f.txt")
    for path in tmp_path.iterdir():
        assert_clean(path)


def test_options_may_be_longer_than_a_file_name(tmp_path):
    path = saved(tmp_path, TEXT)
    assert read_returns(f"{path}::columns=sim_1:{'x' * 300}").columns == ["month", "x" * 300]


def test_rows_of_missing_values_are_not_taken_for_the_header(tmp_path):
    path = saved(tmp_path, "when,a\n1985-01,NA\n1985-02,NA\n1985-03,0.01\n1985-04,-0.02\n")
    assert read_returns(path).drop_nulls()["a"].to_list() == [0.01, -0.02]


def test_a_table_without_a_header(tmp_path):
    expected = CLEAN.rename({"sim_1": "1", "sim_2": "2", "sim_3": "3"})
    assert_frame_equal(read_returns(saved(tmp_path, BODY)), expected)
    undated = saved(tmp_path, re.sub(r"(?m)^[\d-]+,", "", BODY))
    assert_frame_equal(read_returns(f"{undated}::first-month=2021-09"), expected)


def test_dates_under_any_name_and_a_second_column_of_them(tmp_path):
    one = CLEAN.select(Name="month", ret="sim_1")
    assert read_returns(one)["ret"].equals(one["ret"])
    for day in ("-28", "28"):
        ends = pl.col("month").str.replace("-", day[:-2]) + day
        assert_clean(saved(tmp_path, CLEAN.with_columns(dateff=ends).write_csv()))


def test_global_qs_portfolios_are_total_returns_in_percent(tmp_path):
    rows = [
        (*map(int, month.split("-")), rank, 50, 100 * value)
        for month, *values in CLEAN.rows()
        for rank, value in enumerate(values, 1)
    ]
    frame = pl.DataFrame(rows, ["year", "month", "rank_sim", "nstocks", "ret_vw"], orient="row")
    assert_clean(saved(tmp_path, frame.write_csv()))
    with refused("need a risk-free rate"):
        read_zoo(frame)


def test_any_column_can_be_renamed(tmp_path):
    long = CLEAN.unpivot(index="month").with_columns(other=0.5)
    path = saved(tmp_path, long.rename({"variable": "what", "value": "x"}).write_csv())
    assert_clean(f"{path}::rename=what:name,x:ret")
    with refused("several columns named x"):
        read_returns(f"{path}::rename=what:x")


@pytest.mark.parametrize("dates", ["Date", None])
@pytest.mark.parametrize("levels", [[[4, 16], [30, 60]], [["a"], ["x", "y"], [1, 2]]])
def test_several_header_rows_name_the_columns_together(tmp_path, dates, levels):
    zoo = simulate_zoo(anomalies=4, months=40).zoo.to_pandas().set_index("month")
    columns = pd.MultiIndex.from_product(levels, names=list("pqr")[: len(levels)])
    grid = zoo.set_axis(columns, axis=1).rename_axis(dates)
    grid.to_csv(tmp_path / "grid.csv")
    grid.to_parquet(tmp_path / "grid.parquet")
    grid.to_excel(tmp_path / "grid.xlsx", engine="xlsxwriter")
    saved(tmp_path, "Trials\n" + grid.to_csv().replace("\n", ",\n"), "padded.csv")
    for given in (grid, *tmp_path.iterdir()):
        read = read_returns(given)
        assert read.columns[-1].endswith(("(16, 60)", "y, 2)")), given
        np.testing.assert_allclose(read.drop("month"), zoo)


@pytest.mark.parametrize("clock", [" 00:00:00+00:00", "T00:00:00Z", " 16:00:00-05:00", " 4:00 PM"])
def test_a_time_stamp_is_no_header(tmp_path, clock):
    lines = [f"{month}-15{clock},{value}" for month, value in CLEAN[:, :2].rows()]
    assert read_returns(saved(tmp_path, "\n".join(lines)))["1"].equals(CLEAN["sim_1"])


def test_names_read_back_from_our_own_csv(tmp_path):
    wide = CLEAN.rename({"sim_1": "-size", "sim_2": "'=a", "sim_3": "'plain"})
    for table in (wide, wide.unpivot(index="month", variable_name="name", value_name="ret")):
        write_table(table, tmp_path / "ours.csv")
        assert_frame_equal(read_returns(tmp_path / "ours.csv"), wide)


def test_na_is_a_gap_among_numbers_and_a_name_among_names(tmp_path):
    long = CLEAN.unpivot(index="month", variable_name="name", value_name="ret")
    first = CLEAN.columns[1]
    text = long.write_csv().replace(first, "NA").replace(f"NA,{CLEAN[first][5]}\n", "NA,NA\n", 1)
    read = read_returns(saved(tmp_path, text))["NA"]
    assert read.null_count() == 1
    assert read.drop_nulls().len() == (read == CLEAN[first]).sum() == CLEAN.height - 1


def test_a_very_wide_files_columns_may_be_picked_in_another_order(tmp_path):
    zoo = simulate_zoo(anomalies=120, months=40).zoo
    names = zoo.drop("month").columns[::-1]
    found = read_returns(Source(saved(tmp_path, zoo.write_csv()), columns=names))
    assert_frame_equal(found, zoo, check_column_order=False)
