"""Direction, costs and the search behind a series pass from every command to the next."""

import numpy as np
import pandas as pd
import pytest

import factorzoo
from factorzoo import Source
from tests.commands.chains import (
    BELIEVES,
    CARRIERS,
    CHOOSERS,
    COMMANDS,
    MARKET,
    MONTHS,
    NEED_LATER_MONTHS,
    OTHER,
    SIGNALS,
    WINDOW,
    every,
    open_chains,
    panel,
    said,
    series,
    sort,
)
from tests.helpers import refused


@pytest.fixture(scope="module")
def chains(tmp_path_factory):
    yield from open_chains(tmp_path_factory)


@every()
def test_a_signal_that_works_in_reverse_is_held_that_way_and_believed(chains, producer):
    assert chains.made("sound", "sort").signals.filter(signal="idea")["gross"].item() < -1
    doubters = NEED_LATER_MONTHS if producer in CHOOSERS else set()
    assert chains.believers("sound", producer) == COMMANDS.keys() - doubters


@every()
def test_every_verdict_is_net_of_the_costs_that_the_sort_found(chains, producer):
    assert not chains.believers("dear", producer)
    for consumer, result in chains.each("dear", producer, ["audit", "rank", "scan", "robustness"]):
        assert "after assumed costs" in result.finding, consumer


@every()
def test_a_catalogs_cost_overrules_the_one_that_came_with_the_series(chains, producer):
    given = chains.handed("sound", producer, "result")
    catalog = pd.DataFrame({"name": ["idea"], "cost": [2.0]})
    skipped = {"audit", "walk-forward"} if producer in CHOOSERS else {"audit"}
    for consumer in COMMANDS.keys() - skipped:
        assert not BELIEVES[consumer](COMMANDS[consumer](given, MARKET, catalog=catalog)), consumer


@pytest.mark.parametrize("consumer", sorted(COMMANDS.keys() - {"audit"}))
def test_a_catalogs_direction_applies_to_a_signal_and_to_no_other_series(chains, consumer):
    def believes(given, direction):
        catalog = pd.DataFrame({"name": ["idea"], "direction": [direction]})
        return BELIEVES[consumer](COMMANDS[consumer](given, MARKET, catalog=catalog))

    assert believes(chains.handed("sound", "sort", "folder"), -1)
    assert believes(chains.handed("sound", "vet", "folder"), -1), "It was reversed twice."
    # These three may hold any series short, or count an alpha of either sign.
    if consumer not in ("select", "scan", "robustness"):
        assert not believes(chains.handed("sound", "sort", "folder"), 1)


@every(but=["sort", "select"])
def test_a_net_series_is_never_reversed(chains, producer):
    assert not chains.believers("net loser", producer)
    with refused("net of costs, so it cannot be reversed"):
        factorzoo.vet(chains.handed("net loser", producer, "folder"), direction=-1)
    for consumer in ("audit", "vet", "combine"):
        assert BELIEVES[consumer](chains.judged("gross loser", producer, "result", consumer))


def test_select_holds_no_net_series_short(chains):
    assert "idea" in chains.made("gross loser", "select").model
    assert "idea" not in chains.made("net loser", "select").model


@every(but=CHOOSERS)
def test_a_backtest_chooses_the_sign_afresh(producer):
    early, late = (MONTHS < "2003")[:, None], -0.008
    given = Source(sort(panel(np.where(early, 0.004, late))), columns="idea")
    if producer != "sort":
        given = COMMANDS[producer](given, MARKET)
    directions = factorzoo.combine(given).history["direction"]
    assert directions[0] == -directions[-1]


@every()
def test_the_search_is_counted(chains, producer):
    # A book chooses its signs as it goes, so they are no second try.
    tries = SIGNALS if producer == "combine" else 2 * SIGNALS
    for consumer, result in chains.each("sound", producer):
        if consumer == "vet":
            assert result.model["tried"] == tries
        elif consumer == "audit":
            assert result.settings["tried"] == SIGNALS
        elif producer not in CHOOSERS and consumer != "rank":
            assert f"{SIGNALS} trials" in said(result), consumer
    given = chains.handed("sound", producer, "folder")
    assert factorzoo.vet(given, tried=100).model["tried"] == 100


@every(sorted(CHOOSERS))
def test_no_month_that_chose_a_series_is_out_of_sample(chains, producer):
    for consumer, result in chains.each("sound", producer, COMMANDS.keys() - {"vet"}):
        assert f"up to {MONTHS[-1]}" in result.finding, consumer
        if consumer in ("select", "combine"):
            assert result.returns.is_empty()
    for carrier in CARRIERS:
        chosen = chains.handed("sound", producer, carrier)
        with refused("no holdout"):
            factorzoo.audit(chosen, holdout="2010")
        assert chains.judged("sound", producer, carrier, "vet").after_publication is None
        for consumer in ("select", "walk-forward"):
            result = COMMANDS[consumer](OTHER, [MARKET, chosen])
            assert result.hindsight == {"idea": MONTHS[-1]}
            assert "chosen in hindsight (idea" in result.finding


@every()
def test_a_series_in_a_zoo_is_met_the_way_that_it_is_held(chains, producer):
    held = chains.made("sound", "vet").returns["gross"].to_numpy() / 100
    twin = pd.DataFrame({"month": MONTHS, "twin": held + series(6, x=0.0)["x"] / 2})
    for carrier in CARRIERS:
        zoo = [chains.handed("sound", producer, carrier), OTHER]
        result = factorzoo.vet(Source(twin, returns="excess"), zoo=zoo, **WINDOW)
        name, correlation = result.neighbours.select("name", "correlation").row(0)
        assert (result.verdict, name) == ("not new", "idea") and correlation > 0.8
        # Over all months, a series that starts late is too short for the stepwise regression.
        whole = factorzoo.vet(Source(twin, returns="excess"), zoo=zoo)
        assert whole.verdict == "not new" or "led by idea" in whole.finding


@pytest.mark.parametrize("library", ["polars", "pandas"])
def test_rows_filtered_from_a_result_keep_its_facts(chains, library):
    def rows(origin, signal):
        table = chains.made(origin, "sort").returns.filter(signal=signal)
        return table.to_pandas() if library == "pandas" else table

    assert factorzoo.vet(rows("suspect", "adj_close")).verdict == "suspect"
    vetted = factorzoo.vet(rows("sound", "idea"))
    assert (vetted.verdict, vetted.model["tried"]) == ("tradable", 2 * SIGNALS)


def test_what_a_scan_leaves_of_noise_is_not_listed():
    listed = 0
    for seed in range(10):
        noise = series(100 + seed, **{f"noise{number}": 0.0 for number in range(50)})
        left = COMMANDS["scan"](Source(noise, returns="excess", signs="unknown"), MARKET)
        verdicts = factorzoo.rank(left, MARKET).anomalies["verdict"]
        listed += verdicts.is_in(["tradable", "likely"]).any()
    assert listed <= 1


def test_a_blend_that_failed_its_audit_is_no_gain_in_a_book():
    gains = {"audited": 0, "forgotten": 0}
    for seed in range(8):
        trials = series(200 + seed, **{f"noise{number}": 0.0 for number in range(80)})
        best = trials.mean(numeric_only=True).nlargest(8).index
        trials["blend"] = trials[best].mean(axis=1)
        audited = COMMANDS["audit"](Source(trials, returns="excess"), None)
        gains["audited"] += audited.verdict != "real" and factorzoo.combine(audited).gain
        gains["forgotten"] += factorzoo.combine(Source(trials, columns="blend")).gain
    assert gains == {"audited": 0, "forgotten": 8}


def test_one_series_gives_no_base_rate(chains):
    finding = chains.judged("sound", "vet", "result", "base-rate").finding
    assert "1 variable is too few" in finding
