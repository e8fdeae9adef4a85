"""Scoring signals, and the ledger that keeps them."""

import inspect
import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pytest
from typer.testing import CliRunner

from factorzoo import Search
from factorzoo.cli.main import app
from tests.commands.searches import HOLDOUT, OPTIONS, PANEL, RET, X, made_panel
from tests.helpers import refused


@pytest.fixture
def search(tmp_path):
    return Search.start(PANEL, holdout=HOLDOUT, out=tmp_path / "ideas", **OPTIONS)


def test_every_form_of_a_signal_is_one_trial(search, tmp_path):
    long = PANEL.select("permno", "month", "x").sample(fraction=1, shuffle=True, seed=0)
    frame = pd.DataFrame(long.to_dict(as_series=False))
    frame = frame.assign(month=pd.to_datetime(frame["month"]) + pd.offsets.MonthEnd(0))
    indexed = frame.set_index(["month", "permno"])["x"]
    long.write_csv(tmp_path / "long.csv")
    long.pivot("permno", index="month").write_csv(tmp_path / "wide.csv")
    forms = [
        X,
        long,
        tmp_path / "long.csv",
        tmp_path / "wide.csv",
        indexed.rename_axis(["date", "asset"]),
        indexed.swaplevel().rename_axis(["instrument", "datetime"]).to_frame(),
        indexed.swaplevel().rename_axis([None, None]),
        indexed.rename_axis([None, None]).to_frame(),
        indexed.unstack(),
        PANEL["x"].to_list(),
        PANEL.select("x").to_numpy(),
        long.pivot("permno", index="month"),
        PANEL["x"].to_numpy(),
        X.exp(),
        lambda panel: panel["x"],
        lambda panel: panel.with_columns(mine=X).reverse(),
        lambda panel: 2 * X,
        lambda panel: panel["x"].to_list(),
    ]
    first, *others = (search.score(form) for form in forms)
    assert (first.name, first.repeat, first.suspect) == ("x", False, False)
    assert {(x.t, x.trials, x.repeat, x.suspect) for x in others} == {(first.t, 1, True, False)}


def test_a_score_names_its_like_and_counts_luck(search):
    scores = search.score({"x": X, "y": pl.col("y"), "near": -X - pl.col("y") / 9})
    assert [score.trials for score in scores] == [1, 2, 3]
    assert (scores[2].similar, scores[0].similar) == ("x", None)
    assert scores[2].similarity < -0.9
    assert scores[2].luck_t == pytest.approx(1.267, abs=1e-3)  # The best of six normals.
    assert search.score(X * pl.col("y"), name="x").name == "x_4"
    repeat = search.score(2 * X)
    assert (repeat.name, repeat.trials) == ("x", 4) and repeat.luck_t > scores[2].luck_t


def test_code_does_not_take_a_missing_code_for_a_return(tmp_path):
    lost, scores = (pl.col("permno") == 103) & (pl.col("month") == "2002-05"), []
    for name, cell in (("code", -99.0), ("blank", None)):
        panel = PANEL.with_columns(ret=pl.when(lost).then(cell).otherwise(RET))
        search = Search.start(panel, holdout=HOLDOUT, out=tmp_path / name, **OPTIONS)
        scores.append(search.score(RET.rolling_sum(12).over("permno")).t)
    assert scores[0] == scores[1]


def test_a_declared_direction_is_one_try_and_is_never_reversed(tmp_path):
    search = Search.start(PANEL, holdout=HOLDOUT, out=tmp_path, direction=1, **OPTIONS)
    scores = search.score({"wrong way": -X, "weaker": X + 3 * pl.col("y")})
    assert scores[0].reversed_net_t > scores[1].net_t
    assert scores[1].luck_t == pytest.approx(1 / np.sqrt(np.pi))  # The best of two normals.
    assert search.finish().best == "weaker"


def test_failures_are_kept_and_counted_once(search):
    def broken(panel):
        return 1 / 0

    early = PANEL.filter(pl.col("month") < "2008").select("permno", "month", "y")
    for bad, message in [
        (broken, "raised ZeroDivisionError"),
        (broken, "raised ZeroDivisionError"),
        (early, "only 13 of the holdout's 36 periods"),
        (pl.concat([early, early]), "several values for permno 100 in 2000-01"),
        (np.zeros(7), "one for each of the panel's 6,000 rows"),
        (pl.col("month"), "must be numbers"),
        ("xx", "the panel's columns are"),
        (lambda panel: panel.groupby("permno"), "It gets a Polars frame"),
    ]:
        with refused(message):
            search.score(bad)
    with refused("no trial with a score"):
        search.finish()
    flat, good = search.score([X * 0, X])
    assert (flat.failed, good.failed, good.trials) == (True, False, 9)
    assert search.finish().settings["tried"] == 9


def test_a_panel_needs_no_signal_and_code_sees_a_second_file_of_returns(search, tmp_path):
    keys, momentum = PANEL.select("permno", "month"), RET.rolling_sum(3).over("permno")
    apart = Search.start(
        keys, returns_file=PANEL.drop("x", "y"), holdout=HOLDOUT, out=tmp_path / "apart", **OPTIONS
    )
    assert apart.score(momentum).to_dict() == search.score(momentum).to_dict()


def test_a_changed_panel_is_refused(tmp_path):
    PANEL.write_csv(tmp_path / "panel.csv")
    search = Search.start(
        tmp_path / "panel.csv", holdout=HOLDOUT, out=tmp_path / "ideas", **OPTIONS
    )
    first = search.score(RET.rolling_mean(2).over("permno"))
    made_panel(1).write_csv(tmp_path / "panel.csv")
    for opened in (search, Search(tmp_path / "ideas")):
        with refused("has changed since this search started"):
            opened.score(X)
    PANEL.write_csv(tmp_path / "panel.csv")
    assert (first.trials, search.score(X).trials) == (1, 2)


def test_a_newer_ledger_and_a_bad_holdout_are_refused(search, tmp_path):
    with closing(sqlite3.connect(search.folder / "ledger.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with refused("newer factorzoo"):
        Search(search.folder)
    with refused("Change --holdout"):
        Search.start(PANEL, holdout="2030", out=tmp_path / "late", **OPTIONS)
    assert not (tmp_path / "late").exists()


MINER = """
import sys, numpy, factorzoo
search, own = factorzoo.Search(sys.argv[1]), int(sys.argv[2])
for step in range(int(sys.argv[3])):
    values = numpy.random.default_rng([own * (step % 5 > 0), step]).standard_normal(6000)
    print(search.score(values, name=f"{own}-{step}").name, flush=True)
"""


def test_processes_share_a_ledger_and_a_kill_loses_no_answer(search):
    def miner(*arguments):
        command = [sys.executable, "-c", MINER, search.folder, *map(str, arguments)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    with miner(1, 20) as finite, miner(2, 10_000) as endless:
        answered = [endless.stdout.readline().strip() for _ in range(20)]
        endless.kill()
        answered += [*endless.stdout.read().split(), *finite.stdout.read().split()]
    trials = search.trials
    assert finite.returncode == 0
    assert set(answered) <= set(trials["name"])
    assert len(answered) - len(set(answered)) >= 4  # Every fifth signal was the same in both.
    assert trials["trials"].to_list() == list(range(1, trials.height + 1))
    assert search.finish().trials.height == trials.height


def test_the_commands(tmp_path):
    def run(*arguments):
        return (
            CliRunner().invoke(app, ["search", *map(str, arguments)], catch_exceptions=False).output
        )

    panel, folder = tmp_path / "panel.parquet", tmp_path / "ideas"
    PANEL.write_parquet(panel)
    said = run("start", panel, "--holdout", "2007", "--out", folder, "--timing", "same-month")
    assert "Sharpe ratio of 1.44 four times in five" in " ".join(said.split())
    scores = json.loads(run("score", folder, panel, "--json"))
    assert [(score["name"], score["trials"]) for score in scores] == [("x", 1), ("y", 2)]
    assert "It was scored before" in " ".join(run("score", folder, "x").split())
    assert "The best of 2 finalists from 2 trials, x," in run(
        "finish", folder, "--finalists", "x,y"
    )
    assert "--holdout DATE" in run("start", "--help")


def test_a_panel_that_holds_its_own_return_as_a_column_has_the_wrong_timing(tmp_path):
    late = PANEL.with_columns(reversal=-RET)
    with refused("reversal has a correlation of -1.00"):
        Search.start(late, holdout=HOLDOUT, out=tmp_path / "ideas", timing="lagged")


def test_a_panel_too_narrow_for_any_trial_is_refused_at_the_start(tmp_path):
    narrow = PANEL.filter(pl.col("permno") < 120)
    with refused("has 30 stocks; the most is 20.*lower --min-stocks"):
        Search.start(narrow, holdout=HOLDOUT, out=tmp_path, **OPTIONS)
    search = Search.start(narrow, holdout=HOLDOUT, out=tmp_path, min_stocks=20, **OPTIONS)
    assert search.score("x").periods == 83


def test_every_option_of_start_is_kept(search):
    search.score("x")
    named = inspect.signature(Search.start).parameters.keys() - search.finish().settings.keys()
    assert named == {"panel", "returns_file", "prices", "out"}
