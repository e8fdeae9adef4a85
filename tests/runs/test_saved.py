"""Runs saved by earlier releases open whole. Never remake or edit the archives in tests/fixtures.

Each holds the demo without its inputs, and one run of every other command on simulated data.
From format 3 there is also the ledger of a search that is still open.
"""

import csv
import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import factorzoo
from factorzoo.registry import COMMANDS, result_class
from factorzoo.runs.result import FORMAT_VERSION

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
KINDS = ["demo", "evaluate", "walk-forward", "simulate", "build-panel"]
PARTS = {
    1: ["vet", "scan", "rank", "base-rate"],
    2: ["sort", "audit", "vet", "scan", "rank", "select", "combine", "base-rate"],
    3: ["sort", "audit", "vet", "scan", "rank", "select", "combine", "base-rate"],
}
RUNS = [
    *((number, kind) for number in PARTS for kind in KINDS),
    *((number, f"demo/{part}") for number, parts in PARTS.items() for part in parts),
    (2, "robustness"),
    *((3, run) for run in ("robustness", "compare", "finished-search")),
]
READ_CELL = {"text": str, "integer": int, "number": float, "flag": "true".__eq__}


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    folders = {n: tmp_path_factory.mktemp("fixture") for n in PARTS}
    for number, folder in folders.items():
        shutil.unpack_archive(FIXTURES / f"format-{number}.tar.xz", folder, filter="data")
    return folders


@pytest.fixture(params=PARTS, ids="format {}".format)
def saved(request, archives):
    return archives[request.param]


def test_the_newest_format_has_a_run_of_every_kind():
    kinds = {run.removeprefix("demo/") for number, run in RUNS if number == FORMAT_VERSION}
    assert kinds - {"finished-search"} == {command for command in COMMANDS if result_class(command)}


@pytest.mark.parametrize(("number", "run"), RUNS)
def test_every_cell_comes_back_and_the_report_can_be_drawn_again(archives, number, run, tmp_path):
    saved = archives[number]
    manifest = json.loads((saved / run / "run.json").read_bytes())
    result = factorzoo.load(saved / run)
    for name, types in manifest["tables"].items():
        if (long_table := saved / run / f"{name}.parquet").exists():
            assert getattr(result, name).equals(pl.read_parquet(long_table))
            continue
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
    assert again["headline"] == manifest.get("headline", again["headline"])
    assert (again["window"], again["left_out"]) == (manifest["window"], manifest["left_out"])


@pytest.mark.parametrize("number", PARTS)
def test_the_demo_keeps_its_parts(archives, number):
    assert list(factorzoo.load(archives[number] / "demo").parts) == PARTS[number]


def test_format_1_keeps_its_findings_and_gets_no_new_verdict(archives):
    vetted, ranked = (factorzoo.load(archives[1] / "demo" / name) for name in ("vet", "rank"))
    assert vetted.verdict is None and vetted.page().finding.startswith("This signal is")
    assert "have a tradable alpha against" in ranked.page().finding


def test_a_saved_scan_still_evaluates(saved):
    earlier = factorzoo.load(saved / "evaluate").recursive_sharpe
    now = factorzoo.evaluate(saved / "demo" / "scan", set_size=2, draws=200).recursive_sharpe
    assert now["mean"].to_list() == pytest.approx(earlier["mean"].to_list())


@pytest.mark.parametrize("number", [1, 2])
def test_an_older_scan_stands_for_its_remaining_anomalies(archives, number):
    folder = archives[number] / "demo" / "scan"
    result, series = factorzoo.load(folder), factorzoo.read_returns(folder)
    expected = result.zoo_returns[result.remaining].to_numpy()
    assert series.drop("month").to_numpy() == pytest.approx(expected)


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


def test_an_open_search_goes_on_and_finishes(archives, tmp_path):
    search = factorzoo.Search(shutil.copytree(archives[3] / "open-search", tmp_path / "search"))
    assert search.trials["name"].to_list() == ["slow", "noise", "peek"]
    assert search.trials["suspect"].to_list() == [False, False, True]
    repeated = search.score(pl.col("slow"))
    assert (repeated.trials, repeated.t) == (3, pytest.approx(search.trials["t"][0]))
    earlier = factorzoo.load(archives[3] / "finished-search")
    assert search.finish().p_holdout == pytest.approx(earlier.p_holdout)
