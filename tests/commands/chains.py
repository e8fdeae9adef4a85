"""Chains of commands, for the tests of what one hands over to the next.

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


def open_chains(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        # No command reads a report, and it is slow.
        patch.setattr("factorzoo.runs.result._html", lambda *_: "")
        yield Chains(tmp_path_factory.mktemp("runs"))


def said(result):
    headline = result.headline()
    return " ".join([headline.finding, *headline.caveats])


def every(producers=PRODUCERS, but=()):
    return pytest.mark.parametrize("producer", [name for name in producers if name not in but])
