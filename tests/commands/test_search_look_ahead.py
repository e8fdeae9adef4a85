"""A search marks the signals that look ahead, and no others."""

import re

import numpy as np
import polars as pl
import pytest

from factorzoo import Search
from tests.commands.searches import HOLDOUT, OPTIONS, PANEL, RET, X


@pytest.fixture
def search(tmp_path):
    return Search.start(PANEL, holdout=HOLDOUT, out=tmp_path / "ideas", **OPTIONS)


@pytest.mark.parametrize(
    "leak",
    [
        pl.col("y") + 1e-6 * RET.shift(-1).over("permno").fill_null(0),
        pl.col("y").rolling_mean(3, center=True).over("permno"),
        pl.col("y") - pl.col("y").mean().over("permno") / 1000,
        pl.col("y") - RET.mean().over("permno", pl.col("month").str.head(4)),
        lambda panel: (panel["y"] / panel["y"].std()).to_numpy(),
    ],
    ids=["weak shift", "centred", "whole sample", "whole year", "function"],
)
def test_code_that_looks_ahead_is_suspect(search, leak):
    score = search.score(leak)
    assert score.suspect
    assert re.search("changes when the panel is cut at 2006-(09|10)", score.message)


def test_code_that_looks_ahead_only_on_some_dates_is_suspect(search):
    in_june, ahead = pl.col("month").str.ends_with("06"), RET.shift(-1).over("permno")
    only_then = pl.when(in_june).then(X + ahead / 1000)
    stronger_then = pl.col("y") + pl.when(in_june).then(20 * ahead).otherwise(0)
    yearly = Search.start(
        PANEL, holdout=HOLDOUT, out=search.folder.parent / "june", rebalance="june", **OPTIONS
    )
    for score in (yearly.score(only_then), search.score(stronger_then)):
        assert re.search(r"cut at 200\d-06", score.message)


def test_a_leak_on_some_dates_is_found_under_a_lag_and_with_either_sign(tmp_path):
    search = Search.start(PANEL, holdout=HOLDOUT, out=tmp_path, lag=1, **OPTIONS)
    in_june, ahead = pl.col("month").str.ends_with("06"), RET.shift(-2).over("permno")
    score = search.score(pl.col("y") - pl.when(in_june).then(20 * ahead).otherwise(0))
    assert score.suspect and re.search(r"cut at 200\d-06", score.message)


def test_code_that_keeps_only_stocks_with_a_next_return_is_suspect(search):
    stays = RET.shift(-1).over("permno").is_not_null() | (pl.col("permno") > 105)
    assert search.score(pl.when(stays).then("y")).suspect


def test_values_that_know_the_next_return_are_suspect_and_are_not_chosen(search):
    peek = PANEL.select("permno", "month", peek=RET.shift(-1).over("permno") + pl.col("y") / 20)
    assert [score.suspect for score in search.score([peek, X])] == [True, False]
    assert search.finish().best == "x"


def test_a_long_warm_up_and_rounding_that_depends_on_size_are_not_suspect(search):
    def warmed_up(panel):
        return panel.select("permno", "month", z=RET.rolling_sum(40).over("permno")).drop_nulls()

    def rounded(panel):  # As the last rows of a matrix product in single precision are.
        return panel["y"].to_numpy() * np.append(np.ones(panel.height - 3), [1 + 1e-7] * 3)

    assert not any(x.suspect or x.failed for x in search.score([warmed_up, rounded]))


def test_honest_code_is_not_suspect(search):
    assert search.score(X - X.mean()).suspect  # It sorts just as X does.
    honest = [
        X,
        RET.rolling_std(6).over("permno"),
        ((X - X.mean()) / X.std()).over("month"),
        RET.ewm_mean(half_life=3).over("permno").rank().over("month"),
        (RET.cum_sum().over("permno") / 3).cast(pl.Float32),
    ]
    assert not any(score.suspect or score.failed for score in search.score(honest))


@pytest.mark.parametrize("timing", ["lead", "lagged"])
def test_returns_that_are_not_yet_known_are_blanked(timing, tmp_path):
    panel = PANEL.with_columns(RET.shift(-1).over("permno"))
    search = Search.start(
        panel, holdout=HOLDOUT, out=tmp_path, returns="ret", timing=timing, portfolio=5
    )
    assert search.score(pl.col("y") + RET / 1000).suspect
    assert not search.score(RET.shift(1).over("permno")).suspect


def test_the_result_says_why_it_is_suspect_or_which_end_long_only_buys(search, tmp_path):
    search.score(X - X.mean())
    assert "is suspect. Its value for permno 149 in 2006-10 changes" in search.finish().finding
    long = Search.start(PANEL, holdout=HOLDOUT, out=tmp_path / "long", long_only=True, **OPTIONS)
    assert "lowest values" in str(long.score(-X))
    assert "lowest values" in " ".join(long.finish().summary().split())
