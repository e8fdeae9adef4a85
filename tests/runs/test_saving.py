import csv
import errno
import shutil
import xml.etree.ElementTree as ET
from pathlib import Path
from types import SimpleNamespace

import matplotlib as mpl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo import OutputError
from factorzoo.data.files.hashes import file_hash
from factorzoo.report.figures import figure_bytes
from factorzoo.runs import encoding, folder
from factorzoo.simulation.zoo import simulate_zoo
from tests.helpers import refused
from tests.report.typesetting import faults_of_tables

HOSTILE = ["<script>alert(1)</script>", "=1+1", "a_b$c%", "$x^$", "[a]&#{}\\~", "'@x", "Größe"]


@pytest.fixture(scope="module")
def result():
    simulated = simulate_zoo(anomalies=len(HOSTILE) + 1, factors=2)
    zoo = simulated.zoo.rename(
        dict(zip(simulated.zoo.columns[1:], [*HOSTILE, "动量"], strict=True))
    )
    catalog = pl.DataFrame({"name": HOSTILE, "theme": HOSTILE})
    return factorzoo.scan(zoo, simulated.benchmark, catalog=catalog, max_size=2)


def snapshot(path):
    return {file.name: file.read_bytes() for file in path.iterdir()}


def publish(path, **texts):
    writers = {name: lambda file, text=text: file.write_text(text) for name, text in texts.items()}
    folder.write_folder(path, {"command": "scan"}, writers)


def test_a_saved_result_opens_whole(result, tmp_path):
    result.save(tmp_path)
    loaded = factorzoo.load(tmp_path)
    for name, table in result.tables().items():
        assert_frame_equal(loaded.tables()[name], table, check_exact=True)
    assert loaded.summary() == result.summary()
    assert loaded.to_html() == (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script>alert" not in loaded.to_html() and "&lt;script&gt;alert" in loaded.to_html()
    for table in tmp_path.glob("*.csv"):
        cells = [
            c for row in csv.reader(table.read_text(encoding="utf-8").splitlines()) for c in row
        ]
        assert not any(cell.startswith(("=", "@")) for cell in cells)

    (tmp_path / "stages.csv").write_text("edited")
    with refused(r"stages\.csv is missing or was changed"):
        factorzoo.load(tmp_path)


@given(st.lists(st.none() | st.text("'=+-@a \n\",", max_size=4), max_size=5), st.floats())
def test_any_text_and_number_survives_csv(tmp_path_factory, texts, number):
    table = pl.DataFrame(
        {
            "=t": pl.Series(texts, dtype=pl.String),
            "x": pl.Series([number] * len(texts), dtype=pl.Float64),
        }
    )
    path = tmp_path_factory.mktemp("csv") / "table.csv"
    encoding.write_table(table, path)
    assert_frame_equal(
        encoding.read_table(path.read_bytes(), encoding.column_types(table)),
        table,
        check_exact=True,
    )


def test_names_stay_text_in_figures(result):
    drawn = ET.fromstring(figure_bytes(result.figure("lfdr"), "svg"))
    assert {*HOSTILE[1:], "动量"} <= {element.text for element in drawn.iter()}
    with refused("It has path, lfdr"):
        result.figure("nothing")


def test_names_stay_text_in_latex(result, tmp_path):
    latex = result.to_latex("themes")
    assert r"a\_b\$c\%" in latex and r"{[}a]\&\#\{\}\textbackslash{}\textasciitilde{}" in latex
    assert faults_of_tables([latex], tmp_path) == []


@pytest.mark.filterwarnings("ignore:Glyph")
def test_exports_are_written_and_go_when_no_longer_asked_for(result, tmp_path):
    result.save(tmp_path, export="latex,PDF,png")
    assert (tmp_path / "figure_path.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "figure_path.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "table_stages.tex").read_text() == result.to_latex("stages")
    result.save(tmp_path)
    assert not list(tmp_path.glob("figure_*"))


def test_only_our_own_unchanged_files_are_replaced(tmp_path):
    (tmp_path / "notes").write_text("mine")
    publish(tmp_path, a="1", b="1")
    (tmp_path / "b").write_text("edited")
    publish(tmp_path, a="2")
    before = snapshot(tmp_path)
    assert (before["a"], before["b"], before["notes"]) == (b"2", b"edited", b"mine")
    for name in ("notes", "b"):
        with pytest.raises(OutputError, match=f"holds {name}, which factorzoo did not write"):
            publish(tmp_path, a="3", **{name: "3"})
    with pytest.raises(OutputError, match="results of `scan`, which `rank` would replace"):
        folder.check_folder(tmp_path, "rank", [])
    assert snapshot(tmp_path) == before


def test_somebody_elses_run_json_is_safe(tmp_path):
    (tmp_path / "run.json").write_text("{}")
    with pytest.raises(OutputError, match=r"run\.json"):
        publish(tmp_path, a="1")


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
def test_a_failure_while_writing_leaves_earlier_output_whole(tmp_path, failure):
    def fail(path):
        raise failure

    publish(tmp_path, a="1")
    before = snapshot(tmp_path)
    with pytest.raises((OutputError, KeyboardInterrupt)):
        folder.write_folder(tmp_path, {"command": "scan"}, {"a": Path.touch, "b": fail})
    assert snapshot(tmp_path) == before


def test_moves_that_a_kill_cut_short_are_finished_later(tmp_path, monkeypatch):
    publish(tmp_path, a="1", b="1")
    move, moves = Path.replace, iter([True, False])
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Path, "replace", lambda a, b: move(a, b) if next(moves) else exit())
        publish(tmp_path, a="2", b="2")
    assert folder.read_manifest(tmp_path)["files"]["b"] == file_hash(tmp_path / "b")
    assert [snapshot(tmp_path)[name] for name in "ab"] == [b"2", b"2"]


def test_a_full_disk_or_a_bad_folder_is_found_before_the_inputs_are_read(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    with pytest.raises(OutputError, match="not a directory"):
        factorzoo.scan("absent.csv", "absent.csv", out=tmp_path / "file" / "run")
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=10))
    with pytest.raises(OutputError, match="the disk is full"):
        factorzoo.scan("absent.csv", "absent.csv", out=tmp_path / "run")


def test_a_small_run_is_saved_on_a_disk_with_little_room(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=400_000))
    result = factorzoo.vet(mean=1, t=2.5, out=tmp_path)
    assert factorzoo.load(tmp_path).finding == result.finding


@pytest.mark.parametrize("step", ["open", "replace"])
def test_a_file_that_a_spreadsheet_holds_is_named(tmp_path, monkeypatch, step):
    publish(tmp_path, a="1", b="1")
    original = getattr(Path, step)

    def locked(path, *arguments, **options):
        if path.name == "b" and arguments[:1] in (("r+b",), (tmp_path / "b",)):
            raise PermissionError
        return original(path, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(OutputError, match="b is open in another"):
        patch.setattr(Path, step, locked)
        publish(tmp_path, a="2", b="2")
    folder.read_manifest(tmp_path)
    assert {snapshot(tmp_path)[name] for name in "ab"} == {b"1" if step == "open" else b"2"}


def test_the_users_matplotlib_style_changes_no_figure(result):
    plain = figure_bytes(result.figure("path"), "svg")
    with mpl.rc_context({"axes.formatter.use_mathtext": True, "axes.facecolor": "black"}):
        assert figure_bytes(result.figure("path"), "svg") == plain


def test_a_mistyped_folder_is_not_taken_for_a_stopped_run(tmp_path):
    with refused("novmber does not exist"):
        factorzoo.load(tmp_path / "novmber")
