import inspect
import json
import re
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

import factorzoo
from factorzoo import Search
from factorzoo.cli.main import app
from factorzoo.data.files.months import format_months
from tests.helpers import refused

STOCKS, MONTHS, HOLDOUT = 50, 120, "2007-01"
OPTIONS = {"timing": "same-month", "portfolio": 5}
RET, X = pl.col("ret"), pl.col("x")


def made_panel(seed=2, strength=0.007):
    """Stock by stock, so that the order of the file is not that of the dates."""
    random = np.random.default_rng(seed)
    x, y, noise = random.standard_normal((3, STOCKS, MONTHS))
    x += 3 * random.standard_normal((STOCKS, 1))
    returns = 0.06 * noise + strength * np.roll(x, 1, axis=1) / 3
    months = np.tile(format_months(12 * 2000 + np.arange(MONTHS)).to_numpy(), STOCKS)
    keys = {"permno": np.repeat(100 + np.arange(STOCKS), MONTHS), "month": months}
    return pl.DataFrame({**keys, "ret": returns.ravel(), "x": x.ravel(), "y": y.ravel()})


PANEL = made_panel()


@pytest.fixture
def search(tmp_path):
    return Search.start(PANEL, holdout=HOLDOUT, out=tmp_path / "ideas", **OPTIONS)


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"hold": 3, "lag": 1},
        {"rebalance": 7},
        {"long_only": True},
        {"direction": -1},
        {"long_only": True, "direction": -1},
    ],
)
def test_both_sides_of_the_seal_are_those_of_sort(design, tmp_path):
    search = Search.start(PANEL, holdout=HOLDOUT, out=tmp_path, **OPTIONS, **design)
    options = {**OPTIONS, **design, "signal": "x", "designs": False}
    score, row = search.score("x"), factorzoo.sort(PANEL, end="2006-12", **options).signals
    for name in ("gross", "t", "net", "net_t", "ic", "turnover", "periods"):
        assert getattr(score, name) == pytest.approx(row[name][0])
    whole = factorzoo.sort(PANEL, **options)
    found, expected = search.finish(), factorzoo.audit(whole, holdout=HOLDOUT)
    columns = ["month", "gross", "cost"]
    assert_frame_equal(found.returns[columns], whole.returns[columns].drop_nulls("gross"))
    assert found.p_holdout == pytest.approx(expected.p_holdout)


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


def test_a_second_finish_cannot_trade_the_finalist_for_the_best_trial(search):
    search.score(["x", "y"])
    first, second = search.finish("y"), Search(search.folder).finish()
    assert second.best == "y" and second.summary() == first.summary()


def test_a_panel_of_survivors_is_a_doubt_that_the_result_hands_on(tmp_path):
    panel = pl.concat([PANEL, PANEL.filter(month="2000-01").with_columns(month=pl.lit("2010-01"))])
    search = Search.start(panel, holdout=HOLDOUT, out=tmp_path, **OPTIONS)
    search.score("x")
    assert search.finish().handover().known["x"].only_survivors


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


def everything_told(panel, folder, **options):
    search = Search.start(panel, holdout=HOLDOUT, out=folder, **options)
    signals = ["x", PANEL.select("permno", "month", "y"), X - X.mean(), pl.col("absent")]
    if "prices" not in options:
        signals += [RET.rolling_mean(3).over("permno"), RET.shift(-2).over("permno")]
        signals += [lambda frame: frame["ret"] - frame["ret"].max()]
    told = [str(score.to_dict()) for score in search.score(signals)]
    return search.summary(), told, (folder / "ledger.sqlite").read_bytes(), search


def test_the_holdout_changes_nothing_before_finish(tmp_path):
    later = pl.col("month") >= HOLDOUT
    wild = pl.when(pl.col("permno") == 103, month="2008-05").then(7.0).otherwise(-RET / 2)
    changed = PANEL.with_columns(ret=pl.when(later).then(wild).otherwise(RET))
    *told, one = everything_told(PANEL, tmp_path / "a", **OPTIONS)
    *same, other = everything_told(changed, tmp_path / "b", **OPTIONS)
    assert told == same
    assert {path.name for path in one.folder.iterdir()} == {"ledger.sqlite", "sealed"}
    assert (one.finish().verdict, other.finish().verdict) == ("real", "unproven")


def test_code_cannot_print_or_raise_what_the_holdout_holds(tmp_path, capsys):
    def careless(panel):
        print(panel["ret"].min())
        assert panel["ret"].min() > -0.9
        return panel["x"]

    later, told = pl.col("month") >= HOLDOUT, []
    delisted = pl.when(~later).then(RET).when(pl.col("permno") < 110).then(-1.0)
    for name, panel in (("a", PANEL), ("b", PANEL.with_columns(ret=delisted))):
        search = Search.start(panel, holdout=HOLDOUT, out=tmp_path / name, **OPTIONS)
        scores = search.score([careless, RET.rolling_sum(2).over("permno"), "y"])
        told.append(([str(score) for score in scores], capsys.readouterr()))
        with refused("only 0 of the holdout's 36 periods"):
            search.score(pl.when(pl.col("month") < "2006").then(RET))
    assert told[0] == told[1]
    with refused("careless has no returns in the holdout"):
        search.finish()
    assert search.finish("y").best == "y"


def test_code_does_not_take_a_missing_code_for_a_return(tmp_path):
    lost, scores = (pl.col("permno") == 103) & (pl.col("month") == "2002-05"), []
    for name, cell in (("code", -99.0), ("blank", None)):
        panel = PANEL.with_columns(ret=pl.when(lost).then(cell).otherwise(RET))
        search = Search.start(panel, holdout=HOLDOUT, out=tmp_path / name, **OPTIONS)
        scores.append(search.score(RET.rolling_sum(12).over("permno")).t)
    assert scores[0] == scores[1]


def test_a_suspect_finalist_does_not_hide_an_honest_one(search):
    search.score({" x ": X, 7: RET.shift(-1).over("permno")})
    found = search.finish("7,x")
    assert (found.best, found.verdict, found.survivors) == ("x", "real", ["x"])
    assert found.handover().known["x"].chosen_until == "2006-12"
    assert factorzoo.vet(search).finding == factorzoo.vet(found).finding


def test_the_result_says_why_it_is_suspect_or_which_end_long_only_buys(search, tmp_path):
    search.score(X - X.mean())
    assert "is suspect. Its value for permno 149 in 2006-10 changes" in search.finish().finding
    long = Search.start(PANEL, holdout=HOLDOUT, out=tmp_path / "long", long_only=True, **OPTIONS)
    assert "lowest values" in str(long.score(-X))
    assert "lowest values" in " ".join(long.finish().summary().split())


def test_a_declared_direction_is_one_try_and_is_never_reversed(tmp_path):
    search = Search.start(PANEL, holdout=HOLDOUT, out=tmp_path, direction=1, **OPTIONS)
    scores = search.score({"wrong way": -X, "weaker": X + 3 * pl.col("y")})
    assert scores[0].reversed_net_t > scores[1].net_t
    assert scores[1].luck_t == pytest.approx(1 / np.sqrt(np.pi))  # The best of two normals.
    assert search.finish().best == "weaker"


def test_no_later_price_is_used_across_a_halt(tmp_path):
    halted = (pl.col("permno") < 110) & pl.col("month").is_between(
        pl.lit("2006-11"), pl.lit("2007-02")
    )
    price, told = (1 + RET).cum_prod().over("permno"), []
    for name, jump in (("a", 1.0), ("b", 0.7)):
        moved = pl.when(pl.col("month") >= HOLDOUT).then(price * jump).otherwise(price)
        prices = PANEL.select("permno", "month", close=pl.when(~halted).then(moved))
        signals = PANEL.drop("ret")
        told.append(everything_told(signals, tmp_path / name, prices=prices, portfolio=5)[:3])
    assert told[0] == told[1]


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


def test_finish_opens_the_holdout_once_and_feeds_vet_and_combine(search):
    search.score({"y": "y", "short": -X, "peek": RET.shift(-1).over("permno"), "alias": -2 * X})
    with refused("names nobody"):
        search.finish("nobody")
    found = search.finish()
    assert (found.best, found.verdict, found.trials["name"][0]) == ("short", "real", "peek")
    assert "short (reversed), passes the holdout" in found.finding
    assert {"record", "path"} <= set(found.figures())
    assert Search(search.folder).finish().summary() == found.summary()
    assert factorzoo.load(search.folder).summary() == found.summary()
    with refused("opens it only once"):
        search.finish("alias")
    with refused("is finished"):
        search.score(X)
    with pytest.raises(factorzoo.OutputError, match="holds a search"):
        Search.start(PANEL, holdout=HOLDOUT, out=search.folder, **OPTIONS)
    known = found.handover().known["short"]
    assert (known.chosen_until, known.tried, known.direction) == ("2006-12", 3, -1)
    assert factorzoo.vet(search.folder).finding == factorzoo.vet(found).finding
    assert "From 2007-01 to 2009-12, out of sample" in factorzoo.combine(search.folder).finding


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


def test_a_greedy_miner_fools_its_own_scores_but_not_the_holdout(tmp_path):
    search = Search.start(
        made_panel(strength=0), holdout=HOLDOUT, out=tmp_path, trade_cost=0, **OPTIONS
    )
    random, best, best_t = np.random.default_rng(0), 0, 0
    for step in range(200):
        values = best + random.standard_normal(PANEL.height) / (1 + step) ** 0.25
        if (t := search.score(values).t) > best_t:
            best, best_t = values, t
    found = search.finish()
    assert found.settings["tried"] == 200
    assert found.path.filter(name=found.best)["t"].item() == best_t > found.path["luck_t"][-1]
    assert found.holdout_sharpe < found.sharpe / 2
    assert found.verdict == "unproven"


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


@pytest.mark.parametrize("command", ["vet", "combine", "rank", "audit", "load"])
def test_an_unfinished_search_is_no_input_and_says_how_to_finish(search, tmp_path, command):
    search.score("x")
    with refused("is not finished.*factorzoo search finish .*ideas"):
        getattr(factorzoo, command)(tmp_path / "ideas")


def test_a_panel_too_narrow_for_any_trial_is_refused_at_the_start(tmp_path):
    narrow = PANEL.filter(pl.col("permno") < 120)
    with refused("has 30 stocks; the most is 20.*lower --min-stocks"):
        Search.start(narrow, holdout=HOLDOUT, out=tmp_path, **OPTIONS)
    search = Search.start(narrow, holdout=HOLDOUT, out=tmp_path, min_stocks=20, **OPTIONS)
    assert search.score("x").periods == 83


def test_combine_names_the_commands_that_lead_from_a_search_to_positions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PANEL.rename({"permno": "firm"}).write_parquet("my stocks.parquet")
    design = {"hold": 2, "band": True, "neutral": ["y"], "direction": 1, "trade_cost": 0.05}
    panel = "my stocks.parquet::rename=firm:permno"
    search = Search.start(panel, holdout=HOLDOUT, out="ideas", **OPTIONS, **design)
    search.score("x")
    found = search.finish()
    commands = found.settings["to_trade"]
    for given in (found, search, "ideas"):
        assert f"and run: {commands}" in " ".join(factorzoo.combine(given).summary().split())
    for command in commands.split(" && "):
        assert CliRunner().invoke(app, shlex.split(command)[1:]).exit_code == 0
    assert factorzoo.load("book").positions.height
    returns = factorzoo.load("sorted").returns
    assert returns["net"].tail(36).to_numpy() == pytest.approx(found.returns["net"].tail(36))


def test_every_option_of_start_is_kept(search):
    search.score("x")
    named = inspect.signature(Search.start).parameters.keys() - search.finish().settings.keys()
    assert named == {"panel", "returns_file", "prices", "out"}


def test_a_search_without_costs_claims_none(tmp_path):
    search = Search.start(PANEL, holdout=HOLDOUT, out=tmp_path, trade_cost=0, **OPTIONS)
    search.score("x")
    assert "after costs of 0% of" in search.summary()
    assert "after" not in search.finish().finding.partition(".")[0]
