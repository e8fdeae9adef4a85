import io
import zipfile

import fastexcel
import polars as pl
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo.report import workbook
from factorzoo.report.page import Page, Section
from tests.report.test_page import VIEW

TEXTS = ["=1+1", "{=A1}", "+1", "007", "http://example.org", "<r>a</r>", "_x0041_", "TRUE", "动量"]


def sheets(data):
    book = fastexcel.read_excel(data)
    return {name: book.load_sheet(name, header_row=None) for name in book.sheet_names}


def test_text_stays_text_and_numbers_stay_numbers():
    table = pl.DataFrame({"=name": TEXTS, "x": [0.125, None, *range(7)]}, strict=False)
    page = Page("=title", "=finding", sections=[Section("Fits", [VIEW])])
    data = workbook.render_workbook(page, {"names": table})
    book = fastexcel.read_excel(data)
    assert_frame_equal(book.load_sheet("names").to_polars(), table)
    report = sheets(data)["Report"].to_polars()
    assert report.to_series().to_list()[:2] == ["=title", "=finding"]
    assert report.to_series(1).drop_nulls().to_list()[:3] == ["Model: FF6", "-0.5", "(−2.00)"]
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        xml = b"".join(parts.read(name) for name in parts.namelist() if "worksheets" in name)
    assert b"<v>-0.5</v>" in xml and b"<f" not in xml and b"hyperlink" not in xml


def test_what_excel_cannot_hold_is_named(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_CELLS", 2)
    tables = {"big": pl.DataFrame({"x": [1, 2, 3]}), "long": pl.DataFrame({"x": ["a" * 40_000]})}
    found = sheets(workbook.render_workbook(Page("", ""), tables))
    assert found["big"].to_polars().item().endswith("It is in big.csv.")
    assert found["long"].to_polars().item(1, 0).endswith("the CSV file has the rest]")


def test_the_export_holds_every_table(demo_folder, tmp_path):
    result = factorzoo.load(demo_folder / "rank")
    result.save(tmp_path, export="xlsx")
    book = fastexcel.read_excel(tmp_path / "report.xlsx")
    assert book.sheet_names == ["Report", *result.tables()]
    columns = ["name", "alpha", "verdict"]
    stored = book.load_sheet("anomalies").to_polars()
    assert_frame_equal(stored[columns], result.anomalies[columns])
