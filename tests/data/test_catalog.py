import polars as pl
import pytest

from factorzoo.data.catalog import read_catalog
from tests.helpers import refused


def test_jkps_two_files_merge(shared):
    catalog = read_catalog(
        [shared / "jkp" / n for n in ("cluster_labels.csv", "factor_details.xlsx")]
    )
    assert (catalog.table.height, catalog.table["published"].null_count()) == (153, 11)
    row = catalog.of(["ret_6_1"]).row(0, named=True)
    assert (row["theme"], row["published"]) == ("Momentum", 1993 * 12 + 11)
    assert (row["sample_start"], row["sample_end"]) == (1965 * 12, 1989 * 12 + 11)


def test_osaps_catalog(shared):
    row = read_catalog(shared / "osap" / "SignalDoc.csv").of(["Accruals"]).row(0, named=True)
    assert (row["citation"], row["direction"]) == ("Sloan (1996)", -1)


def test_a_typed_catalog(tmp_path):
    path = tmp_path / "catalog.csv"
    path.write_text("My list\n\nName;Published;Direction\nRoE;May 1999;+1\nROE;2001;-1\nSize;;\n")
    rows = read_catalog(path).of(["ROE", "size", "RoE", "roe", "other"])
    assert rows["published"].to_list() == [2001 * 12 + 11, None, 1999 * 12 + 4, None, None]
    assert rows["direction"].to_list() == [-1, None, 1, None, None]


def test_blanks_of_any_spelling_are_unknown(tmp_path):
    path = tmp_path / "catalog.csv"
    path.write_text("factor,publication year,theme,direction\nNA,#N/A,NA,-\nb,-,Value,NA\n")
    rows = read_catalog(path).table.select("name", "published", "theme", "direction").rows()
    assert rows == [("NA", None, None, -1), ("b", None, "Value", None)]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (
            {"name": ["a", "a"], "published": [1999, 2000]},
            r"a has more than one published \(1999-12",
        ),
        ({"name": ["a"], "direction": ["up"]}, "the direction of a is 'up'"),
        ({"name": ["a"], "published": ["soon"]}, "'soon' is not a date"),
        ({"name": ["a"], "sample_start": [1999], "sample_end": [1989]}, "ends before it starts"),
        ({"name": ["a", "b"], "published": [93, 5]}, "two-digit years"),
        ({"label": ["a"]}, "no column `name`"),
    ],
)
def test_bad_catalogs_get_a_message(columns, message):
    with refused(message):
        read_catalog(pl.DataFrame(columns))


def test_costs_are_numbers_as_people_type_them(tmp_path):
    path = tmp_path / "catalog.csv"
    for text in ("name;cost\na;0,25\nb;\nc;1\n", "name,cost\na,0.25%\nb,NA\nc,1%\n"):
        path.write_text(text)
        assert read_catalog(path).table["cost"].to_list() == [0.25, None, 1.0]
    for cost, message in (("-0.1", "cost of a is negative"), ("low", "row a: 'low' is not a")):
        with refused(message):
            read_catalog(pl.DataFrame({"name": ["a"], "cost": [cost]}))


def test_other_names_for_the_columns(tmp_path):
    path = tmp_path / "catalog.csv"
    path.write_text("Row,Year\nP0,1992\n")
    for given in (path, f"{path}::columns=Row:name"):
        with refused("::rename=Row:name'"):
            read_catalog(given)
    assert read_catalog(f"{path}::rename=Row:name").numbers("published", ["P0"]) == 1992 * 12 + 11


def test_catalogs_merge_across_spellings():
    dates, themes = {"name": ["BetaFP"], "published": [2014]}, {"name": ["beta_fp"], "theme": ["x"]}
    merged = read_catalog([pl.DataFrame(dates), pl.DataFrame(themes)]).table
    assert merged.select("name", "published", "theme").rows() == [("BetaFP", 2014 * 12 + 11, "x")]
