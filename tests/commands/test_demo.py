import numpy as np
import polars as pl
import pytest

import factorzoo
from factorzoo.commands.demo.inputs import World


def test_the_demo_is_labelled_and_close_to_its_truth(demo_folder):
    demo = factorzoo.load(demo_folder)
    assert list(demo.parts) == [*demo.story["command"], "base-rate"]
    assert all("simulated" in result.summary() for result in (demo, *demo.parts.values()))
    wrong = demo.anomalies.filter(pl.col("true_alpha") > pl.col("hurdle"), status="spanned").height
    assert demo.verdicts.filter(verdict="spanned")["missed"][0] == wrong
    assert demo.verdicts.filter(command="rank")["share_missed"].max() < 0.2
    assert demo.prior["forecast"].mean() == pytest.approx(demo.prior["truth"].mean(), rel=0.2)
    assert np.corrcoef(demo.prior["forecast"], demo.prior["truth"])[0, 1] > 0.5


def test_the_story_finds_the_truth(demo_folder):
    demo = factorzoo.load(demo_folder)
    found = dict(demo.story.select("command", "found").rows())
    assert found["sort"] == "slow: survives costs; fast: too costly; noise: no evidence"
    assert "the best trial is real" in found["audit"]
    assert demo.page().finding.startswith("The simulated stock signal slow is tradable")
    assert demo.parts["combine"].weights.filter(name="slow")["weight"].item() > 0
    positions = demo.parts["combine"].positions["weight"]
    assert found["combine"].startswith(f"hold slow: {(positions > 0).sum()} stocks long")
    assert positions.sum() == pytest.approx(0) and positions.len() > 40
    slow = demo.parts["sort"].returns.filter(signal="slow")
    assert demo.parts["vet"].cost == pytest.approx(slow["cost"].mean())
    assert demo.candidate["low"] < demo.candidate["truth"] < demo.candidate["high"]


def test_the_seed_decides_the_data(demo_folder):
    saved = pl.read_parquet(demo_folder / "inputs" / "stocks.parquet")
    assert World.simulated(0).stocks.equals(saved)
    other = factorzoo.demo(seed=1).anomalies
    assert not other.equals(factorzoo.load(demo_folder).anomalies)


def test_the_saved_sort_finds_its_panel(demo_folder):
    book = factorzoo.combine(demo_folder / "sort")
    assert book.positions.equals(factorzoo.load(demo_folder / "combine").positions)
