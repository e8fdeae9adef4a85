"""Runs of format 2 keep their warnings, and claim no method that they did not use."""

import json
import shutil
from pathlib import Path

import pytest

import factorzoo

ARCHIVE = Path(__file__).resolve().parents[1] / "fixtures" / "format-2.tar.xz"


def test_a_rank_keeps_its_error_rate_and_its_hindsight(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path, filter="data")
    file = tmp_path / "demo" / "rank" / "run.json"
    result = factorzoo.load(file.parent)
    wrong = result.verdicts.filter(verdict="tradable")["efdr"].item()
    assert f"Expect about {wrong:.0%} of that list to fall short." in result.finding
    assert "hindsight" not in result.finding

    manifest = json.loads(file.read_bytes())
    manifest["values"]["decay"] |= {"unpublished": 7, "undated": 3}
    file.write_text(json.dumps(manifest))
    headline = factorzoo.load(file.parent).headline()
    assert "That is hindsight: 7 were published only after" in headline.finding
    assert any("3 series with no publication date" in caveat for caveat in headline.caveats)


def test_a_book_does_not_claim_to_have_dropped_broken_series(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path, filter="data")
    assert "We drop any" not in factorzoo.load(tmp_path / "demo" / "combine").report().methods
    zoo = factorzoo.load(tmp_path / "demo" / "scan").zoo_returns[:, :6]
    assert "We drop any" in factorzoo.combine(zoo).report().methods


def test_a_verdict_in_todays_words_says_that_an_earlier_release_reached_it(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path, filter="data")
    result = factorzoo.load(tmp_path / "demo" / "audit")
    assert "An earlier release made this run" in result.headline().caveats[-1]
    again = factorzoo.load(result.save(tmp_path / "again").parent)
    assert again.headline().caveats == result.headline().caveats


@pytest.mark.parametrize("run", ["demo/combine", "demo/select", "walk-forward"])
def test_a_backtest_that_held_a_suspect_is_not_trusted(run, tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path, filter="data")
    file = tmp_path / run / "run.json"
    manifest = json.loads(file.read_bytes())
    manifest["values"]["suspects"] = ["leak"]
    file.write_text(json.dumps(manifest))
    result = factorzoo.load(file.parent)
    assert result.finding.startswith("Do not trust this run: it holds leak")
    assert not getattr(result, "gain", False)
