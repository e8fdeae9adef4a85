"""Runs saved by earlier releases open whole. Never remake or edit the archives in tests/fixtures.

Each holds the demo without its inputs, and one run of every other command on simulated data.
"""

import csv
import json
import shutil
from pathlib import Path

import pytest

import factorzoo
from factorzoo.report.result import FORMAT_VERSION

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
RUNS = [
    *("demo", "demo/vet", "demo/scan", "demo/rank", "demo/base-rate"),
    *("evaluate", "walk-forward", "simulate", "build-panel"),
]
READ_CELL = {"text": str, "integer": int, "number": float, "flag": "true".__eq__}


@pytest.fixture(scope="module", params=range(1, FORMAT_VERSION + 1), ids="format {}".format)
def saved(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fixture")
    shutil.unpack_archive(FIXTURES / f"format-{request.param}.tar.xz", folder, filter="data")
    return folder


@pytest.mark.parametrize("run", RUNS)
def test_every_cell_comes_back_and_the_report_can_be_drawn_again(saved, run, tmp_path):
    manifest = json.loads((saved / run / "run.json").read_bytes())
    result = factorzoo.load(saved / run)
    for name, types in manifest["tables"].items():
        with (saved / run / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        for column, kind in types.items():
            stored = [READ_CELL[kind](row[column]) if row[column] else None for row in rows]
            loaded = [None if cell == "" else cell for cell in getattr(result, name)[column]]
            assert list(map(str, loaded)) == list(map(str, stored)), (name, column)
    again = json.loads(result.save(tmp_path).with_name("run.json").read_bytes())
    for part in ("settings", "values"):
        assert manifest[part].items() <= again[part].items()
    for before, after in zip(manifest["inputs"], again["inputs"], strict=True):
        assert before.items() <= after.items()
    assert (again["window"], again["left_out"]) == (manifest["window"], manifest["left_out"])


def test_the_demo_keeps_its_parts(saved):
    assert list(factorzoo.load(saved / "demo").parts) == ["vet", "scan", "rank", "base-rate"]


def test_a_saved_scan_still_evaluates(saved):
    earlier = factorzoo.load(saved / "evaluate").recursive_sharpe
    now = factorzoo.evaluate(saved / "demo" / "scan", set_size=2, draws=200).recursive_sharpe
    assert now["mean"].to_list() == pytest.approx(earlier["mean"].to_list())


def test_a_built_panel_still_describes_itself(saved):
    result = factorzoo.base_rate(saved / "build-panel" / "panel.parquet", min_stocks=10)
    assert result.slopes["name"].n_unique() > 50


def test_format_1_still_tells_what_its_readers_left_out(tmp_path):
    shutil.unpack_archive(FIXTURES / "format-1.tar.xz", tmp_path, filter="data")
    file = tmp_path / "demo" / "rank" / "run.json"
    manifest = json.loads(file.read_bytes())
    manifest["inputs"][0] |= {
        "notes": ["Left out column X.", "A remark."],
        "sha256": "file changed",
    }
    file.write_text(json.dumps(manifest))
    result = factorzoo.load(file.parent)
    assert "zoo.csv: Left out column X." in result.summary() and "A remark" not in result.summary()
    assert result.inputs[0].sha256 is None and "file changed" in result.to_html()
