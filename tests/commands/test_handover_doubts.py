"""Doubts about a series pass from every command to the next, and no check is made twice."""

import pandas as pd
import pytest

import factorzoo
from factorzoo import Source
from tests.commands.chains import (
    CARRIERS,
    CHOOSERS,
    COMMANDS,
    MARKET,
    MONTHS,
    OTHER,
    every,
    open_chains,
    said,
    series,
)
from tests.helpers import refused


@pytest.fixture(scope="module")
def chains(tmp_path_factory):
    yield from open_chains(tmp_path_factory)


@every()
def test_survivors_and_extreme_returns_reach_the_headline(chains, producer):
    for consumer, result in chains.each("doubtful", producer):
        assert "survivors" in said(result) and "extreme stock returns" in said(result), consumer
    for consumer, result in chains.each("sound", producer):
        assert "survivors" not in said(result) and "extreme" not in said(result), consumer


@every()
def test_a_benchmarks_doubts_reach_the_verdicts_that_rest_on_it(chains, producer):
    consumers = ["audit", "vet", "rank", "scan", "robustness"]
    for carrier, consumer in chains.ways("doubtful", producer, consumers):
        result = COMMANDS[consumer](OTHER, chains.handed("doubtful", producer, carrier))
        assert "survivors" in said(result), consumer
        assert ("chosen in hindsight" in said(result)) == (producer in CHOOSERS), consumer


@every(["sort", "audit", "vet"])
@pytest.mark.parametrize("carrier", CARRIERS)
def test_a_suspect_stays_suspect_and_enters_no_model_or_book(chains, producer, carrier):
    suspect = chains.handed("suspect", producer, carrier)
    for consumer, run in COMMANDS.items():
        if consumer in ("audit", "vet"):
            assert run(suspect, MARKET).verdict == "suspect"
        else:
            with refused("suspect"):
                run(suspect, MARKET)
        if consumer in ("audit", "scan", "robustness"):
            with refused("suspect, so it cannot be a factor"):
                run(OTHER, [MARKET, suspect])
        else:
            assert "idea" not in str(run(OTHER, [MARKET, suspect]).settings["factors"]), consumer
    peers = [suspect, Source(series(4, peer=0.0), returns="excess")]
    assert "idea" not in factorzoo.vet(OTHER, zoo=peers).neighbours["name"]


@every(["select", "combine", "scan", "base-rate"])
def test_a_suspect_among_others_changes_nothing_that_is_handed_on(chains, producer):
    suspect = chains.handed("suspect", "sort", "folder")
    beside, alone = (COMMANDS[producer](zoo, MARKET) for zoo in ([OTHER, suspect], OTHER))
    table, known = beside.handover()
    assert getattr(beside, table).equals(getattr(alone, table))
    assert known == alone.handover().known and "suspect" in said(beside)


@pytest.mark.parametrize("consumer", sorted(COMMANDS.keys() - {"audit", "vet", "base-rate"}))
def test_a_leak_that_no_earlier_command_saw_is_named(consumer):
    zoo = Source(series(5, leak=0.06, other=0.01), returns="excess", units="decimal")
    result = COMMANDS[consumer](zoo, MARKET)
    if consumer == "rank":
        assert result.anomalies.filter(name="leak")["verdict"].item() == "undecided"
    else:
        assert "leak" in result.finding and "suspect" in result.finding


@every(but=["combine"])
def test_the_input_checks_do_not_judge_our_own_series_again(chains, producer):
    made = chains.made("uneven", "sort").returns.filter(signal="idea")
    copy = factorzoo.vet(pd.DataFrame({"month": MONTHS, "idea": made["gross"].to_numpy() / 100}))
    assert "check that its units do not change" in copy.summary()
    for consumer, result in chains.each("uneven", producer, ["audit", "vet", "rank", "combine"]):
        assert not any(record.alerts for record in result.inputs), consumer
