import numpy as np
import polars as pl
import pytest

import factorzoo


def test_the_demo_is_labelled_and_close_to_its_truth(demo_folder):
    demo = factorzoo.load(demo_folder)
    assert list(demo.parts) == ["vet", "scan", "rank", "base-rate"]
    assert all("simulated" in result.summary() for result in (demo, *demo.parts.values()))
    wrong = demo.anomalies.filter(pl.col("true_alpha") != 0, status="spanned").height
    assert demo.verdicts.filter(verdict="spanned")["missed"][0] == wrong
    assert demo.verdicts.filter(command="rank")["share_missed"].max() < 0.2
    assert demo.prior["forecast"].mean() == pytest.approx(demo.prior["truth"].mean(), rel=0.2)
    assert np.corrcoef(demo.prior["forecast"], demo.prior["truth"])[0, 1] > 0.5


def test_the_seed_decides_the_data(demo_folder):
    saved = factorzoo.load(demo_folder).anomalies
    assert factorzoo.demo().anomalies.equals(saved)
    assert not factorzoo.demo(seed=1).anomalies.equals(saved)
