"""The same returns, saved in the ways that people save them, read the same."""

import bz2
import gzip
import lzma
import re
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import rdata
import xlsxwriter
from polars.testing import assert_frame_equal

from factorzoo import Source, read_returns, scan
from factorzoo.data.files import limits
from factorzoo.data.files.tables import open_table
from factorzoo.data.series.reading import read_zoo
from factorzoo.runs.encoding import write_table
from factorzoo.simulation.zoo import simulate_zoo
from tests.helpers import refused

CLEAN = simulate_zoo(anomalies=3, months=40).zoo.with_columns(pl.exclude("month").round(4))
TEXT = CLEAN.write_csv()
HEADER, BODY = TEXT.split("\n", 1)
EUROPEAN = TEXT.replace(",", ";").replace(".", ",")


def assert_clean(source):
    assert_frame_equal(
        read_returns(source), CLEAN, check_column_order=False, abs_tol=1e-15, rel_tol=1e-12
    )


def saved(folder, text, name="zoo.csv"):
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder / name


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


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("BZ2", bz2), ("xz", lzma)])
def test_compressed_files(tmp_path, suffix, module):
    assert_clean(saved(tmp_path, module.compress(TEXT.encode()), f"zoo.csv.{suffix}"))


def test_zips(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../zoo.csv", TEXT)
        archive.writestr("__MACOSX/._zoo.csv", "x")
    assert_clean(tmp_path / "a.zip")
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("other.csv", "x")
    with refused("Pick one"):
        read_returns(tmp_path / "a.zip")
    assert_clean(f"{tmp_path / 'a.zip'}::sheet=../zoo.csv")


def test_binary_formats(tmp_path):
    dated = CLEAN.with_columns(pl.col("month").str.to_date("%Y-%m"))
    dated.write_parquet(tmp_path / "[usa].parquet")
    dated.write_excel(tmp_path / "z.xlsx", position="C4")
    dated.to_pandas().to_stata(tmp_path / "z.dta", convert_dates={"month": "tm"}, write_index=False)
    pyreadstat.write_xport(CLEAN.to_pandas(), tmp_path / "z.xpt", file_format_version=5)
    for path in tmp_path.iterdir():
        assert_clean(path)


def test_frames():
    frame = CLEAN.to_pandas().set_index("month")
    dates = pd.to_datetime(frame.index).rename(None)
    for index in (
        frame.index,
        dates,
        dates.to_period("M"),
        dates.tz_localize("Asia/Tokyo"),
        dates + pd.offsets.MonthEnd(),
        dates.year * 100 + dates.month,
    ):
        assert_clean(frame.set_axis(index))
    assert_clean(CLEAN.to_pandas().sample(frac=1, random_state=0))
    assert_clean(CLEAN.lazy())
    assert_clean([frame[name] for name in frame])
    assert_clean(Source(frame * 100, units="percent"))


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


def test_the_limit_on_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10_000)
    with refused("bytes when unpacked"):
        read_returns(saved(tmp_path, gzip.compress(TEXT.encode() * 50), "z.csv.gz"))


def test_an_array_is_refused_with_the_alternatives():
    with refused("Cannot read a ndarray"):
        read_returns(np.zeros((5, 2)))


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


def test_periods_in_parquet_and_statas_index(tmp_path):
    frame = CLEAN.to_pandas()
    frame.assign(month=pd.PeriodIndex(frame["month"], freq="M")).to_parquet(tmp_path / "z.parquet")
    frame.to_stata(tmp_path / "z.dta")
    for path in tmp_path.iterdir():
        assert_clean(path)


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


def test_a_hidden_sheet_is_passed_over(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "z.xlsx") as book:
        CLEAN.with_columns(pl.exclude("month") * 2).write_excel(book, "old")
        CLEAN.write_excel(book, "new")
        book.get_worksheet_by_name("new").activate()
        book.get_worksheet_by_name("old").hide()
    assert_clean(tmp_path / "z.xlsx")


@pytest.mark.parametrize("version", [5, 8])
def test_sas_dates_and_zeros(tmp_path, version):
    frame = pl.DataFrame({"date": ["1985-01-31", "1985-02-28"], "a": [0.0, -0.03125]})
    frame = frame.with_columns(pl.col("date").str.to_date())
    pyreadstat.write_xport(frame, tmp_path / "z.xpt", file_format_version=version)
    assert read_returns(tmp_path / "z.xpt").rows() == [("1985-01", 0.0), ("1985-02", -0.03125)]


@pytest.mark.parametrize("name", ["z.xpt", "z.sas7bdat", "z.dta"])
def test_a_damaged_statistical_file_is_named(tmp_path, name):
    with refused(f"{name} cannot be read"):
        read_returns(saved(tmp_path, TEXT, name))


def test_a_zip_in_deflate64_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "z.zip", "w") as archive:
        archive.writestr("z.csv", TEXT)
        archive.getinfo("z.csv").compress_type = 9
    with refused("Unpack it first"):
        read_returns(tmp_path / "z.zip")


def test_a_table_without_a_header(tmp_path):
    expected = CLEAN.rename({"sim_1": "1", "sim_2": "2", "sim_3": "3"})
    assert_frame_equal(read_returns(saved(tmp_path, BODY)), expected)
    undated = saved(tmp_path, re.sub(r"(?m)^[\d-]+,", "", BODY))
    assert_frame_equal(read_returns(f"{undated}::first-month=2021-09"), expected)


def workbook(path, sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                for j, cell in enumerate(row):
                    if str(cell).startswith("#"):
                        sheet.write_formula(i, j, "=NA()", None, cell)
                    else:
                        sheet.write(i, j, cell)
    return path


def test_several_header_rows_and_a_long_footer(tmp_path):
    described = [["when", "first", "second", "third"], ["no unit"] * 4]
    footer = [["Copyright Example"], *([f"Notice {i}"] for i in range(60))]
    for header in (CLEAN.columns, ["Trd", *CLEAN.columns[1:]]):
        rows = [header, *described, *CLEAN.rows(), *footer]
        assert_clean(workbook(tmp_path / "z.xlsx", {"only": rows}))
        assert_clean(saved(tmp_path, "\n".join(",".join(map(str, row)) for row in rows)))


def test_the_sheet_that_was_read_is_named(tmp_path):
    rows = [CLEAN.columns, *CLEAN.rows()]
    path = workbook(tmp_path / "z.xlsx", {"Gross": rows, "Net": rows})
    benchmark = simulate_zoo(months=40, factors=1, seed=1).benchmark
    result = scan(path, benchmark, start="2021-09", end="2024-12", out=tmp_path / "run")
    for text in (result.summary(), (tmp_path / "run" / "run.json").read_text()):
        assert "Read the sheet Gross, and not Net." in text


@pytest.mark.parametrize("cell", ["#DIV/0!", "#REF!", "#VALUE!", "#N/A"])
def test_an_error_cell_means_the_same_in_a_workbook_and_in_text(tmp_path, cell):
    rows = [CLEAN.columns, *CLEAN.rows(), ["2025-01", 0.01, cell, 0.02]]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    for path in (workbook(tmp_path / "z.xlsx", {"only": rows}), saved(tmp_path, text)):
        if cell == "#N/A":
            assert read_returns(path).row(-1) == ("2025-01", 0.01, None, 0.02)
        else:
            with refused(f"column sim_2, row 2025-01: '{cell}' is not a number"):
                read_returns(path)


def test_statas_labels_are_names_only_where_names_are_wanted(tmp_path):
    long = CLEAN.unpivot(index="month", variable_name="name", value_name="ret").to_pandas()
    long = long.assign(name=long["name"].astype("category"), exchcd=3)
    long.to_stata(tmp_path / "z.dta", value_labels={"exchcd": {3: "NASDAQ"}}, write_index=False)
    assert_clean(tmp_path / "z.dta")
    assert open_table(tmp_path / "z.dta").frame.collect()["exchcd"][0] == 3


def test_rs_files(tmp_path):
    frame = CLEAN.to_pandas().astype({"month": object})
    frame.columns = frame.columns.astype(object)
    rdata.write_rds(tmp_path / "z.rds", frame)
    assert_clean(tmp_path / "z.rds")
    rdata.write_rda(tmp_path / "z.RData", {"x": frame, "y": frame[:5]})
    with refused("holds x, y. Pick one.*sheet=x"):
        read_returns(tmp_path / "z.RData")
    assert_clean(f"{tmp_path / 'z.RData'}::sheet=x")
    with refused("z.rda cannot be read"):
        read_returns(saved(tmp_path, TEXT, "z.rda"))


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


def r_text(values, **attributes):
    """A vector, or a list of them given as text, in the words of R's saveRDS(ascii = TRUE)."""
    kind = {str: 16, int: 13, float: 14, list: 19}[type(values[0])]
    words = [kind + (768 if "class" in attributes else 512 if attributes else 0), len(values)]
    for value in values:
        words += value if kind == 19 else [262153, len(value), value] if kind == 16 else [value]
    for name, value in attributes.items():
        words += [1026, 1, 262153, len(name), name, *value]
    return [*words, 254] if attributes else words


@pytest.mark.parametrize("kind", ["xts", "zoo"])
def test_rs_time_series(tmp_path, kind):
    days = CLEAN["month"].str.to_date("%Y-%m").to_physical().cast(pl.Float64)
    index = r_text(days.to_list(), **{"class": r_text(["Date"])})
    if kind == "xts":
        index = r_text((86_400 * days).to_list())
    words = r_text(
        CLEAN.drop("month").to_numpy().T.ravel().tolist(),
        dim=r_text([40, 3]),
        dimnames=r_text([[254], r_text(CLEAN.columns[1:])]),
        index=index,
        **{"class": r_text(list(dict.fromkeys([kind, "zoo"])))},
    )
    assert_clean(
        saved(tmp_path, "\n".join(map(str, ["A", 2, 198144, 131840, *words, ""])), "z.rds")
    )
