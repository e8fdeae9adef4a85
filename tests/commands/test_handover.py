"""What one command knows, the next one keeps: every producer into every consumer, for each fact.

An *origin* is a series called `idea` of which some facts are known. A *producer* takes it and hands
it on, as a result and as a saved folder. A *consumer* then judges it.
"""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest

import factorzoo
from factorzoo import Source
from factorzoo.commands.common.costs import costs_of
from factorzoo.data.series.reading import read_returns
from factorzoo.runs.result import Result
from tests.helpers import refused

MONTHS = pd.period_range("1995-01", "2014-12", freq="M").astype(str)
WINDOW = {"start": "2000-01", "end": MONTHS[-1]}
STOCKS, SIGNALS = 60, 6


def series(seed, **means):
    rng = np.random.default_rng(seed)
    columns = {name: rng.normal(mean, 0.025, len(MONTHS)) for name, mean in means.items()}
    return pd.DataFrame({"month": MONTHS} | columns)


MARKET = series(1, MKT=0.003)
OTHER = Source(series(2, other=0.012), returns="excess")
LOSER = series(3, idea=-0.014)


def panel(premium=-0.005):
    """Stocks that are replaced every ten years. Only `idea` predicts, and low values of it win."""
    rng = np.random.default_rng(0)
    signals = rng.standard_normal((SIGNALS, len(MONTHS), STOCKS))
    for month in range(1, len(MONTHS)):
        signals[:, month] = 0.95 * signals[:, month - 1] + 0.31 * signals[:, month]
    returns = premium * signals[0] + rng.normal(0, 0.06, signals[0].shape)
    month, place = np.indices(returns.shape).reshape(2, -1)
    stock = place + STOCKS * ((month + 2 * place) // 120)
    names = ["idea", *(f"noise{number}" for number in range(1, SIGNALS))]
    columns = dict(zip(names, signals.reshape(SIGNALS, -1), strict=True))
    return pd.DataFrame({"id": stock, "month": MONTHS[month], "ret": returns.ravel()} | columns)


def doubtful_panel():
    """No stock ever leaves, and the one with the lowest signal once gains 1,100%."""
    stocks = panel(-0.006)
    stocks["id"] %= STOCKS
    stocks.loc[stocks.query("month == '2003-06'")["idea"].idxmin(), "ret"] = 11
    return stocks


def uneven_panel():
    """Its first years are so calm that a user's file of its returns would be queried."""
    stocks = panel()
    stocks.loc[stocks["month"] < "2003", "ret"] /= 100
    return stocks


def sort(stocks, **options):
    return factorzoo.sort(stocks, timing="lagged", portfolio="quintiles", designs=False, **options)


ORIGINS = {
    "sound": lambda: sort(panel()),
    "dear": lambda: sort(panel(), trade_cost=2.5),
    "doubtful": lambda: sort(doubtful_panel()),
    "uneven": lambda: sort(Source(uneven_panel(), values="as-given")),
    "suspect": lambda: sort(panel().rename(columns={"idea": "adj_close"})),
    "net loser": lambda: LOSER,
    "gross loser": lambda: LOSER,
}
# What picks `idea` out of each origin, and what the user says about it.
DECLARED = {
    "suspect": {"columns": "adj_close:idea"},
    "net loser": {"returns": "excess", "costs": "paid"},
    "gross loser": {"returns": "excess", "signs": "unknown"},
}

QUICK_SCAN = {"max_size": 1, "threads": 1}
COMMANDS = {
    "audit": lambda zoo, model, **more: factorzoo.audit(zoo, model, bootstraps=200, **more),
    "vet": lambda zoo, model, **more: factorzoo.vet(zoo, benchmark=model, **more),
    "rank": factorzoo.rank,
    "select": lambda zoo, model, **more: factorzoo.select(
        zoo, model, bootstraps=1, min_months=60, **more
    ),
    "combine": lambda zoo, model, **more: factorzoo.combine(zoo, benchmark=model, **more),
    "scan": lambda zoo, model, **more: factorzoo.scan(zoo, model, **QUICK_SCAN, **WINDOW, **more),
    "robustness": lambda zoo, model, **more: factorzoo.robustness(
        zoo,
        model,
        subperiods=2,
        q_grid=[0.1],
        train_share_grid=[0.25],
        **QUICK_SCAN,
        **WINDOW,
        **more,
    ),
    "walk-forward": lambda zoo, model, **more: factorzoo.walk_forward(
        zoo, model, min_months=120, **QUICK_SCAN, **more
    ),
    "base-rate": lambda zoo, model, **more: factorzoo.base_rate(
        zoo, benchmark=model, robustness=False, **more
    ),
}
PRODUCERS = ["sort", "audit", "vet", "select", "combine", "scan", "base-rate"]
CARRIERS = ["result", "folder"]
# These producers use all months to choose, and these consumers can test only on later months.
CHOOSERS = {"select", "combine", "scan"}
NEED_LATER_MONTHS = {"select", "walk-forward"}


def walk_earned(result):
    row = result.performance.filter(weighting="equal", portfolio="zoo").row(0, named=True)
    return row["mean"] > 2 * row["mean_se"]


# Whether each consumer would have the user trade the one series that it was given.
BELIEVES = {
    "audit": lambda result: result.verdict == "real",
    "vet": lambda result: result.verdict == "tradable",
    "rank": lambda result: result.anomalies["verdict"].item() in ("tradable", "likely"),
    "select": lambda result: result.gain,
    "combine": lambda result: result.weights["weight"].item() > 0,
    "scan": lambda result: result.anomalies["net_t"].item() > 1.96,
    "robustness": lambda result: bool(result.holding),
    "walk-forward": walk_earned,
    "base-rate": lambda result: result.earned["benchmark"]["net"] > 0,
}


class Chains:
    """Runs each step once, and keeps its result."""

    def __init__(self, folder):
        self.folder = folder
        self.made, self.handed, self.judged = map(cache, (self.made, self.handed, self.judged))

    def made(self, origin, producer):
        if producer == "sort":
            return ORIGINS[origin]()
        given = Source(self.made(origin, "sort"), **DECLARED.get(origin, {"columns": "idea"}))
        return COMMANDS[producer](given, MARKET)

    def handed(self, origin, producer, carrier):
        """The producer's version of `idea`, as an input."""
        made = self.made(origin, producer)
        if carrier == "folder":
            made = made.save(self.folder / f"{origin} {producer}").parent
        if producer == "sort":
            return Source(made, **DECLARED.get(origin, {"columns": "idea"}))
        # Equal weights hold a series even if it loses.
        return Source(made, columns="equal:idea" if producer == "combine" else "idea")

    def judged(self, origin, producer, carrier, consumer):
        """The consumer's result, or None if no month is left for a walk forward."""
        given = self.handed(origin, producer, carrier)
        if consumer == "walk-forward" and producer in CHOOSERS:
            with refused(f"chosen on the months up to {MONTHS[-1]}"):
                COMMANDS[consumer](given, MARKET)
            return None
        return COMMANDS[consumer](given, MARKET)

    def ways(self, origin, producer, consumers):
        """Each consumer with a carrier: both for `sound`, and otherwise in turns, to save time.

        Nothing is lost by that, since both are first shown to be read as the same series.
        """
        result, folder = (read_returns(self.handed(origin, producer, way)) for way in CARRIERS)
        assert result.about("idea") == folder.about("idea")
        np.testing.assert_allclose(result.values, folder.values)
        np.testing.assert_allclose(costs_of(result).by_period, costs_of(folder).by_period)
        if origin == "sound":
            return product(CARRIERS, consumers)
        turn = {name: at + PRODUCERS.index(producer) for at, name in enumerate(COMMANDS)}
        return [(CARRIERS[turn[name] % 2], name) for name in consumers]

    def each(self, origin, producer, consumers=COMMANDS):
        """Every consumer's name and result, from the producer's result and from its folder."""
        for carrier, consumer in self.ways(origin, producer, consumers):
            if result := self.judged(origin, producer, carrier, consumer):
                yield consumer, result

    def believers(self, origin, producer):
        verdicts = {(name, BELIEVES[name](result)) for name, result in self.each(origin, producer)}
        assert len(verdicts) == len(dict(verdicts)), "A folder and its result disagree."
        return {name for name, believes in verdicts if believes}


@pytest.fixture(scope="module")
def chains(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Result, "_html", lambda *_: "")  # No command reads a report, and it is slow.
        yield Chains(tmp_path_factory.mktemp("runs"))


def said(result):
    headline = result.headline()
    return " ".join([headline.finding, *headline.caveats])


def every(producers=PRODUCERS, but=()):
    return pytest.mark.parametrize("producer", [name for name in producers if name not in but])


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


@every(but=["combine"])
def test_the_input_checks_do_not_judge_our_own_series_again(chains, producer):
    made = chains.made("uneven", "sort").returns.filter(signal="idea")
    copy = factorzoo.vet(pd.DataFrame({"month": MONTHS, "idea": made["gross"].to_numpy() / 100}))
    assert "check that its units do not change" in copy.summary()
    for consumer, result in chains.each("uneven", producer, ["audit", "vet", "rank", "combine"]):
        assert not any(record.alerts for record in result.inputs), consumer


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
