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
from polars.testing import assert_frame_equal

from factorzoo import InputError, Source, read_returns, scan
from factorzoo.data import limits
from factorzoo.simulation.zoo import simulate_zoo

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
    with pytest.raises(InputError, match="Pick one"):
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


def test_another_encoding_must_be_named(tmp_path):
    path = saved(tmp_path, TEXT.encode("utf-16"))
    with pytest.raises(InputError, match="not UTF-8 text"):
        read_returns(path)
    assert_clean(f"{path}::encoding=utf-16")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("z.csv", "", "z.csv is empty"),
        ("z.csv", HEADER, "holds no returns"),
        ("z.csv", BODY, "starts with data"),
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
    with pytest.raises(InputError, match=message):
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
    with pytest.raises(InputError, match=f"{what}, past the limit of 1"):
        read_returns(saved(tmp_path, TEXT))


def test_the_limit_on_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(InputError, match="bytes when unpacked"):
        read_returns(saved(tmp_path, gzip.compress(TEXT.encode() * 50), "z.csv.gz"))


def test_an_array_is_refused_with_the_alternatives():
    with pytest.raises(InputError, match="Cannot read a ndarray"):
        read_returns(np.zeros((5, 2)))
