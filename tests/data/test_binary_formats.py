"""The same returns in archives, workbooks, statistical files and frames read the same."""

import bz2
import gzip
import lzma
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import rdata
import xlsxwriter

from factorzoo import Source, read_returns, scan
from factorzoo.data.files import limits
from factorzoo.data.files.tables import open_table
from factorzoo.simulation.zoo import simulate_zoo
from tests.data.clean_zoo import CLEAN, TEXT, assert_clean, saved
from tests.helpers import refused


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


def test_the_limit_on_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10_000)
    with refused("bytes when unpacked"):
        read_returns(saved(tmp_path, gzip.compress(TEXT.encode() * 50), "z.csv.gz"))


def test_an_array_is_refused_with_the_alternatives():
    with refused("Cannot read a ndarray"):
        read_returns(np.zeros((5, 2)))


def test_periods_in_parquet_and_statas_index(tmp_path):
    frame = CLEAN.to_pandas()
    frame.assign(month=pd.PeriodIndex(frame["month"], freq="M")).to_parquet(tmp_path / "z.parquet")
    frame.to_stata(tmp_path / "z.dta")
    for path in tmp_path.iterdir():
        assert_clean(path)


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
