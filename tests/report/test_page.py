import polars as pl
import pytest

from factorzoo.report import wording
from factorzoo.report.html import render_html
from factorzoo.report.page import Column, Page, Section, TableView
from factorzoo.report.references import CHIB_XIAO_ZHAO, EFRON, NEWEY_WEST
from factorzoo.report.text import render_text

FITS = pl.DataFrame(
    {
        "series": ["value", "size", "value"],
        "term": ["Alpha", "Alpha", "Months"],
        "estimate": [-0.5, 0.25, 1200.0],
        "t": [-2.0, 1.0, None],
        "format": [None, None, ",.0f"],
    }
)
COLUMNS = {"term": Column("Term"), "estimate": Column("FF6", ".3f", below="t", group="Model")}
VIEW = TableView("fits", "Fits.", FITS, COLUMNS, panel="series", row_format="format")


def test_a_summary_shows_panels_and_t_statistics_under_estimates():
    lines = render_text(Page("", "", summary_table=VIEW)).splitlines()
    assert [line.split() for line in lines] == [
        *(["Model"], ["Term", "FF6"]),
        *(["value:"], ["Alpha", "−0.500"], ["(−2.00)"], ["Months", "1,200"]),
        *(["size:"], ["Alpha", "0.250"], ["(1.00)"]),
    ]


def test_the_report_shows_them_too_and_lists_each_work_once():
    cited = [NEWEY_WEST, EFRON, NEWEY_WEST]
    page = Page("", "", sections=[Section("", [VIEW])], methods="a < b", references=cited)
    html = render_html(page)
    parts = [">Model<", ">value<", "−0.500<small>(−2.00)", "1,200</td>", ">size<", "a &lt; b"]
    places = [html.index(part) for part in [*parts, "Efron, B. (2012)", "West, K. D. (1987)"]]
    assert places == sorted(places) and html.count("Newey") == 1


def test_a_work_cites_itself():
    assert f"{CHIB_XIAO_ZHAO}; {EFRON}" == "Chib, Xiao and Zhao (2025); Efron (2012)"


@pytest.mark.parametrize(
    ("write", "value", "text"),
    [
        (wording.number, -0.001, "0.00"),
        (wording.percent, -0.07, "−0.07%"),
        (wording.percent, float("nan"), "–"),
        (wording.share, 0.35, "35%"),
        (wording.chance, 0.005, "under 1%"),
        (wording.chance, 0.995, "over 99%"),
        (wording.chance, None, "–"),
    ],
)
def test_numbers_in_sentences(write, value, text):
    assert write(value) == text
