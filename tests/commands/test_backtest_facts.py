"""What is known about a series decides how `combine`, `select` and `walk-forward` hold it."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo.data.files.results import Handover
from factorzoo.data.known import Known
from tests.helpers import refused
from tests.methods.models import worlds

MARKET = worlds.frame(worlds.market(300), ["MKT"])
DATED = worlds.catalog([0] * 4)
GOOD = worlds.zoo([0.9, 0.8, 0.9, 0.0])
SIGNAL = Known(costs="measured", direction_chosen=True, stock_level=True, tried=4, ours=True)
COMMANDS = {
    "combine": lambda zoo, **given: factorzoo.combine(zoo, **given),
    "select": lambda zoo, **given: factorzoo.select(zoo, MARKET, bootstraps=1, **given),
    "walk-forward": lambda zoo, **given: factorzoo.walk_forward(
        zoo, MARKET, max_size=1, threads=1, **given
    ),
}
each_command = pytest.mark.parametrize("run", COMMANDS.values(), ids=COMMANDS)


@dataclass
class Made:
    """An earlier command's result: returns in sort's layout, and the facts of each series."""

    returns: pl.DataFrame
    known: dict

    def handover(self):
        return Handover("returns", self.known)


def made(values, cost=0.1, every=SIGNAL, **facts):
    table = (
        worlds.frame(values)
        .with_columns(turnover=0.5, cost=cost, ic=0.01)
        .unpivot(index=["month", "turnover", "cost", "ic"], variable_name="signal")
        .with_columns(gross=100 * pl.col("value"))
        .select(
            "month", "signal", "gross", "turnover", "cost", net=pl.col("gross") - pl.col("cost")
        )
        .with_columns(ic=0.01)
    )
    known = {}
    for name, own in zip(worlds.names(values.shape[1]), values.T, strict=True):
        direction = -1 if every.direction_chosen and own.mean() < 0 else 1
        known[name] = replace(every, direction=direction, **facts.get(name, {}))
    return Made(table, known)


def net(result):
    if result.command == "walk-forward":
        return result.returns.filter(weighting="equal", portfolio="zoo")["excess_return"].to_numpy()
    return result.returns.filter(strategy=result.returns["strategy"][0])["net"].to_numpy()


@each_command
def test_costs_are_paid_in_their_own_months_and_named_in_the_finding(run):
    costs = np.where(np.arange(300) < 288, 0.1, 1.0)
    steady, dearer = run(made(GOOD)), run(made(GOOD, costs))
    assert net(dearer)[:-12] == pytest.approx(net(steady)[:-12])
    assert (net(dearer)[-12:] < net(steady)[-12:] - 0.2).all()
    assert "after measured costs (0.10% a month per series on average)" in steady.finding or (
        "too few to compare" in steady.finding
    )
    assert net(run(made(GOOD, 0.7), cost=0.1)) == pytest.approx(net(steady))
    assert len(re.findall(r"\.(?: |$)", steady.finding)) <= 3


@each_command
def test_a_signal_found_in_reverse_earns_what_its_negative_does(run):
    assert net(run(made(GOOD * [1, -1, -1, 1]))) == pytest.approx(net(run(made(GOOD))))


@each_command
def test_a_sign_that_the_data_chose_is_chosen_afresh_from_the_past(run):
    turning = GOOD.copy()
    turning[204:] -= 4
    assert (turning.mean(axis=0) < 0).all()
    years = len(net(run(made(GOOD)))) - 96
    assert net(run(made(turning)))[:years] == pytest.approx(net(run(made(GOOD)))[:years])


def test_combine_reports_the_direction_and_takes_a_catalogs_for_signals_only():
    values = GOOD * [1, -1, 1, 1]
    found = factorzoo.combine(made(values))
    row = found.weights.filter(name="s01").row(0, named=True)
    assert (row["decision"], row["direction"]) == ("keep", -1) and row["weight"] > 0
    assert set(found.history.filter(name="s01")["direction"]) == {-1}
    assert "Held in reverse" in found.summary()
    catalog = pl.DataFrame({"name": ["s00", "s01"], "direction": [-1, -1]})
    told = factorzoo.combine(made(values), catalog=catalog).weights.sort("name")
    assert (told["weight"][:2] > 0).to_list() == [False, True]
    plain = factorzoo.combine(worlds.frame(values), catalog=catalog).weights.sort("name")
    assert (plain["weight"][:2] > 0).to_list() == [True, False]


def test_a_cost_that_is_assumed_foresees_nothing_and_is_no_suspects():
    own = worlds.frame(worlds.zoo([0.9], seed=3), ["own"])
    costs = np.where(np.arange(300) < 204, 0.1, 0.6)
    found, steady = (factorzoo.combine([made(GOOD, cost), own]) for cost in (costs, 0.1))
    assert net(found)[:144] == pytest.approx(net(steady)[:144])
    assert found.weights.filter(name="own")["cost"].item() == pytest.approx(costs.mean())
    dear = pl.DataFrame({"name": ["s00"], "cost": [5.0]})
    found = factorzoo.combine([made(GOOD, s00={"suspect": True}), own], catalog=dear)
    assert found.weights.filter(name="own")["cost"].item() == pytest.approx(0.1)


def test_the_highest_cost_is_assumed_in_months_that_some_or_all_others_lack():
    others = GOOD[:, :2].copy()
    others[:100, 0] = others[:200, 1] = np.nan
    costs = np.where(np.isnan(others), np.nan, [0.1, 0.4]).T.ravel()
    given = made(others)
    given.returns = given.returns.with_columns(cost=costs, net=pl.col("gross") - costs)
    given.returns = given.returns.fill_nan(None).drop_nulls()
    found = factorzoo.combine([given, worlds.frame(GOOD[:, 2:3], ["own"])])
    assert found.weights.filter(name="own")["cost"].item() == pytest.approx((2 * 0.1 + 0.4) / 3)


def test_a_net_series_is_never_held_short():
    loser = worlds.frame(worlds.zoo([-1.2, 0, 0]))
    assert factorzoo.select(loser, MARKET, bootstraps=1).gain
    paid = factorzoo.Source(loser, costs="paid")
    found = factorzoo.select(paid, MARKET, bootstraps=1)
    assert not found.gain and "s00" not in found.model and "limit" not in found.summary()
    walked = COMMANDS["walk-forward"](paid).returns.filter(weighting="tangency")
    zoo, alone = (walked.filter(portfolio=p)["excess_return"] for p in ("zoo", "benchmark"))
    assert zoo.to_numpy() == pytest.approx(alone.to_numpy())
    assert factorzoo.combine(paid).handover().known["combined"].costs == "paid"


@each_command
def test_a_suspect_series_is_never_held(run):
    found = run(made(GOOD, s00={"suspect": True}))
    changed = GOOD.copy()
    changed[:, 0] = np.abs(changed[:, 0])
    assert net(found) == pytest.approx(net(run(made(changed, s00={"suspect": True}))))
    assert "suspect" in found.summary() and found.possible_picks == 1
    assert "s00" not in (found.handover() or Handover("", {})).known
    with refused("no series is left"):
        run(made(GOOD, every=replace(SIGNAL, suspect=True)))


@each_command
@pytest.mark.parametrize(
    ("fact", "value", "words"),
    [("only_survivors", True, "survivors"), ("extreme_returns", 3, "extreme stock returns")],
)
def test_doubts_reach_the_finding_and_the_next_command(run, fact, value, words, tmp_path):
    run(made(GOOD, s00={fact: value}), out=tmp_path)
    found = factorzoo.load(tmp_path)
    assert words in found.finding and "s00" in found.finding
    if found.handover():
        assert words in factorzoo.combine(tmp_path).summary()


@each_command
def test_a_series_is_not_held_in_the_months_that_chose_it(run):
    chosen = {"chosen_until": "2005-06"}
    every = replace(SIGNAL, tried=1)
    found = run(made(GOOD, every=every, s00=chosen), catalog=DATED)
    late = worlds.catalog([185, 0, 0, 0])
    assert_frame_equal(found.returns, run(made(GOOD, every=every), catalog=late).returns)
    assert "up to 2005-06 were used to choose s00" in found.finding


@pytest.mark.parametrize(("until", "first"), [("2004-12", "2005-01"), ("2005-01", "2006-01")])
def test_the_record_begins_with_the_first_year_after_the_choice(until, first):
    chosen = made(GOOD, every=replace(SIGNAL, chosen_until=until))
    assert factorzoo.combine(chosen, catalog=DATED).returns["month"][0] == first


def test_series_chosen_on_all_months_get_weights_and_no_record():
    chosen = made(GOOD, every=replace(SIGNAL, chosen_until="2014-12"))
    book = factorzoo.combine(chosen, catalog=DATED)
    assert book.weights["weight"].sum() > 0
    for found in (book, COMMANDS["select"](chosen, catalog=DATED)):
        assert found.returns.is_empty() and "out of sample" not in found.summary()
    with refused("chosen on the months up to 2014-12"):
        COMMANDS["walk-forward"](chosen)


def test_the_best_few_of_a_search_of_noise_are_no_gain():
    claims = []
    for seed in range(12):
        noise = np.random.default_rng(seed).normal(0, 2.5, (300, 50))
        best = noise[:, np.argsort(-np.abs(noise.mean(axis=0)))[:4]]
        found = factorzoo.combine(made(best, 0.0, replace(SIGNAL, tried=50)), catalog=DATED)
        assert "picked from 50 trials" in found.finding and "out of sample" not in found.summary()
        claims.append((found.gain, factorzoo.combine(made(best, 0.0)).gain))
    counted, forgotten = np.sum(claims, axis=0)
    assert counted == 0 and forgotten >= 8
    assert found.handover().known["combined"].tried == 230_300


def test_a_suspect_factor_is_no_part_of_a_benchmark():
    factors = made(worlds.zoo([0.5, 2.0], seed=4), s01={"suspect": True})
    zoo = worlds.frame(GOOD, list("abcd"))
    for found in (
        factorzoo.select(zoo, factors, bootstraps=1),
        factorzoo.walk_forward(zoo, factors, max_size=1, threads=1),
    ):
        assert list(found.settings["factors"]) == ["s00"] and "suspect" in found.summary()


def test_a_book_is_out_of_sample_only_with_dates():
    dated, undated = (factorzoo.combine(made(GOOD), catalog=c) for c in (DATED, None))
    assert dated.handover().known["combined"] == Known(costs="measured", ours=True)
    assert undated.handover().known["combined"].chosen_until == "2014-12"


def test_a_walk_forward_says_when_its_benchmark_was_chosen_in_hindsight():
    zoo = worlds.frame(worlds.zoo([0.9] * 2 + [0.0] * 6))
    model = factorzoo.select(zoo, MARKET, bootstraps=1)
    found = factorzoo.walk_forward(zoo, model, max_size=1, threads=1)
    assert "The benchmark was chosen in hindsight" in found.finding
    alone = found.returns.filter(weighting="equal", portfolio="benchmark")["excess_return"]
    assert alone.to_numpy() == pytest.approx(worlds.market(300)[120:, 0])
