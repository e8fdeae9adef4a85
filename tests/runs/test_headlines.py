"""A saved run keeps the headline that it had, whatever a later release would say."""

import json

import factorzoo
from factorzoo.report.page import Fact


def test_a_run_comes_back_with_its_headline(tmp_path):
    result = factorzoo.vet(mean=1, t=2.5, out=tmp_path)
    assert json.loads((tmp_path / "run.json").read_bytes())["headline"]["finding"] == result.finding
    assert factorzoo.load(tmp_path).summary() == result.summary()


def test_the_stored_headline_is_shown_and_saved_again(tmp_path):
    factorzoo.vet(mean=1, t=2.5, out=tmp_path / "first")
    file = tmp_path / "first" / "run.json"
    said = {"finding": "As it was.", "facts": [vars(Fact("Then", "1%"))], "caveats": ["Mind."]}
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"headline": said}))
    factorzoo.load(file.parent).save(tmp_path / "second")
    again = factorzoo.load(tmp_path / "second")
    assert again.finding == "As it was."
    assert all(text in again.to_html() for text in ("As it was.", "Then", "Mind."))
