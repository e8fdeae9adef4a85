"""A search's holdout: sealed until the finish, and then handed on."""

import shlex

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

import factorzoo
from factorzoo import Search
from factorzoo.cli.main import app
from tests.commands.searches import HOLDOUT, OPTIONS, PANEL, RET, X, made_panel
from tests.helpers import refused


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


def test_a_second_finish_cannot_trade_the_finalist_for_the_best_trial(search):
    search.score(["x", "y"])
    first, second = search.finish("y"), Search(search.folder).finish()
    assert second.best == "y" and second.summary() == first.summary()


def test_a_panel_of_survivors_is_a_doubt_that_the_result_hands_on(tmp_path):
    panel = pl.concat([PANEL, PANEL.filter(month="2000-01").with_columns(month=pl.lit("2010-01"))])
    search = Search.start(panel, holdout=HOLDOUT, out=tmp_path, **OPTIONS)
    search.score("x")
    assert search.finish().handover().known["x"].only_survivors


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


def test_a_suspect_finalist_does_not_hide_an_honest_one(search):
    search.score({" x ": X, 7: RET.shift(-1).over("permno")})
    found = search.finish("7,x")
    assert (found.best, found.verdict, found.survivors) == ("x", "real", ["x"])
    assert found.handover().known["x"].chosen_until == "2006-12"
    assert factorzoo.vet(search).finding == factorzoo.vet(found).finding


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


@pytest.mark.parametrize("command", ["vet", "combine", "rank", "audit", "load"])
def test_an_unfinished_search_is_no_input_and_says_how_to_finish(search, tmp_path, command):
    search.score("x")
    with refused("is not finished.*factorzoo search finish .*ideas"):
        getattr(factorzoo, command)(tmp_path / "ideas")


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


def test_a_search_without_costs_claims_none(tmp_path):
    search = Search.start(PANEL, holdout=HOLDOUT, out=tmp_path, trade_cost=0, **OPTIONS)
    search.score("x")
    assert "after costs of 0% of" in search.summary()
    assert "after" not in search.finish().finding.partition(".")[0]
