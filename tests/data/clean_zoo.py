"""One small zoo, which every way of saving it must give back."""

import polars as pl
from polars.testing import assert_frame_equal

from factorzoo import read_returns
from factorzoo.simulation.zoo import simulate_zoo

CLEAN = simulate_zoo(anomalies=3, months=40).zoo.with_columns(pl.exclude("month").round(4))
TEXT = CLEAN.write_csv()
HEADER, BODY = TEXT.split("\n", 1)


def assert_clean(source):
    assert_frame_equal(
        read_returns(source), CLEAN, check_column_order=False, abs_tol=1e-15, rel_tol=1e-12
    )


def saved(folder, text, name="zoo.csv"):
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder / name
