"""The verdict of `vet` and its headline, against known truth and attempts to fool it."""

import json
import re
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

import factorzoo
from examples.fit_prior import fitted
from factorzoo.runs.encoding import to_json
from tests.helpers import refused

MONTHS = pd.period_range("1985-01", periods=480, freq="M")
SD = 0.025
RNG = np.random.default_rng(0)
FACTORS = pd.DataFrame(RNG.normal(0.006, 0.03, (480, 3)), MONTHS, ["Mkt-RF", "HML", "Mom"])
ZOO = pd.DataFrame(RNG.normal(0.007, SD, (480, 30)), MONTHS).add_prefix("a")
KNOWN = {"zoo": ZOO, "benchmark": FACTORS}


def signal(t, seed=0, months=MONTHS):
    """Noise whose plain t-statistic is exactly t."""
    draws = np.random.default_rng([1, seed]).standard_normal(len(months))
    return pd.Series(SD * (draws - draws.mean() + t / np.sqrt(len(months))), months, name="idea")


def finding(result):
    return result.page().finding


def answers(result):
    return result.answers["answer"].to_list()


def share_tradable(run, seeds=20):
    return np.mean([run(seed).verdict == "tradable" for seed in range(seeds)])


def test_alone_it_uses_the_shipped_prior_and_says_what_it_could_not_test():
    result = factorzoo.vet(signal(5))
    assert (result.verdict, answers(result)) == ("tradable", ["yes", "untested", "untested"])
    assert finding(result) == (
        f"Tradable before costs, with a probability of {result.p_tradable:.0%}. It earned 0.57% a "
        f"month in sample (t = {result.in_sample['t']:.2f}); from now on, expect a return of "
        f"{result.expected_return:.2f}%, which is its break-even cost. Whether it is new was not "
        "tested."
    )
    assert result.hurdle == pytest.approx(100 * signal(5).std() * 0.1 / 12**0.5)
    assert "parameters shipped with factorzoo" in " ".join(result.summary().split())
    assert "against a zoo was not tested" in finding(factorzoo.vet(signal(5), benchmark=FACTORS))
    with refused("cannot stand at --as-of 2010-12. Give a --zoo"):
        factorzoo.vet(signal(5), as_of="2010")


TEXTS = ("fitted", "source", "alphas", "last")


def test_the_shipped_prior_matches_a_refit(shared):
    def numbers(value):
        if isinstance(value, dict):
            return [x for key in sorted(value) if key not in TEXTS for x in numbers(value[key])]
        return value if isinstance(value, list) else [value]

    stored = json.loads(files("factorzoo.commands.common").joinpath("prior.json").read_bytes())
    assert numbers(stored) == pytest.approx(numbers(to_json(fitted(shared))), rel=1e-4, abs=1e-12)


LIVE_LOSS = signal(6).where(np.arange(480) < 445, signal(0, 1) - 0.015)
CASES = {
    "suspect": ({"candidate": signal(35)}, ["no", "untested", "untested"]),
    "broken": (
        {"candidate": LIVE_LOSS, "published": str(MONTHS[444])},
        ["no", "not shown", "untested"],
    ),
    "unproven": ({"candidate": signal(1)}, ["not shown", "not shown", "untested"]),
    "too costly": ({"candidate": signal(5), "cost": 0.4}, ["yes", "yes", "no"]),
    "not new": ({"candidate": FACTORS.sum(axis=1) + signal(0)}, ["yes", "no", "untested"]),
    "tradable": ({"candidate": signal(7), "cost": 0.05}, ["yes", "yes", "yes"]),
}


@pytest.mark.parametrize("verdict", CASES)
def test_each_verdict_leads_its_headline_and_survives_saving(verdict, tmp_path):
    options, expected = CASES[verdict]
    result = factorzoo.vet(**KNOWN, **options, out=tmp_path)
    assert (result.verdict, answers(result)) == (verdict, expected)
    assert finding(result).startswith(verdict.capitalize())
    assert ("radable" in finding(result)) == (verdict == "tradable")
    assert ("before costs" in finding(result)) == (verdict != "suspect" and "cost" not in options)
    assert len(re.findall(r"\.(?: |$)", finding(result))) <= 3
    assert factorzoo.load(tmp_path).summary() == result.summary()


def test_costs_are_judged_before_novelty():
    copy = (ZOO["a3"] + signal(0) / 4).rename("copy")
    free, costly = (factorzoo.vet(copy, **KNOWN, cost=cost) for cost in (0, 0.6))
    assert (free.verdict, answers(free)) == ("not new", ["yes", "no", "yes"])
    assert (costly.verdict, answers(costly)) == ("too costly", ["yes", "no", "no"])


def test_a_suspect_record_gets_a_cause_and_no_probability():
    result = factorzoo.vet(signal(35), **KNOWN)
    assert "look-ahead" in finding(result) and result.sensitivity.is_empty()
    assert result.p_tradable is result.base_rate is result.expected_return is None
    assert factorzoo.vet(mean=12, t=27, sample_months=480).verdict == "suspect"


def test_independent_signals_pass_and_mixes_and_copies_do_not():
    def vetted(make):
        return lambda seed: factorzoo.vet(make(seed).rename("idea"), **KNOWN)

    assert share_tradable(vetted(lambda seed: signal(5, seed))) >= 0.8
    for source in (FACTORS.sum(axis=1), ZOO["a3"], ZOO[["a1", "a2", "a9"]].sum(axis=1)):
        noise = np.random.default_rng(2).normal(0, SD / 2, (20, 480))
        assert share_tradable(vetted(lambda seed, x=source, e=noise: x + e[seed])) <= 0.1


def test_a_mix_that_is_mostly_the_market_is_judged_unless_it_may_hold_the_rate():
    mix, rated = (FACTORS @ [0.8, 0.2, 0] + signal(0) / 3).rename("mix"), FACTORS.assign(RF=0.003)
    for benchmark in (rated, FACTORS):
        assert answers(factorzoo.vet(mix, benchmark=benchmark))[1] == "no"
    with refused("could be total returns"):
        factorzoo.vet(mix + 0.003, benchmark=rated)


def test_a_member_is_new_under_its_own_name_only():
    assert factorzoo.vet(ZOO["a3"], **KNOWN).verdict == "tradable"
    for copy in ({"candidate": ZOO["a3"].rename("mine")}, {"candidate": ZOO["a3"], "name": "mine"}):
        result = factorzoo.vet(**copy, **KNOWN)
        assert result.verdict == "not new" and "the zoo's a3" in finding(result)
    shorter = ZOO.assign(a3=ZOO["a3"].iloc[-200:])
    assert factorzoo.vet(ZOO["a3"].rename("mine"), zoo=shorter).verdict == "not new"


@pytest.mark.parametrize(("common", "cost"), [(0, 0), (0.7, 0), (0, 0.001)])
def test_winners_of_worthless_searches_fail(common, cost):
    def winner(seed):
        rng = np.random.default_rng([3, seed])
        shared, own = rng.standard_normal((240, 1)), rng.standard_normal((240, 60))
        returns = SD * (common**0.5 * shared + (1 - common) ** 0.5 * own) - cost
        trials = pd.DataFrame(returns, MONTHS[-240:]).add_prefix("trial")
        return factorzoo.vet(trials[(trials.mean() / trials.std()).idxmax()], trials=trials)

    assert share_tradable(winner, 15) <= 0.1


def test_lowering_other_trials_never_raises_a_probability():
    trials = pd.concat([signal(1.5, seed) for seed in range(1, 40)], axis=1, keys=range(39))
    trials = trials.add_prefix("trial")
    runs = [factorzoo.vet(signal(3.2), trials=trials - by) for by in (0, 0.001, 0.004, 0.02)]
    chances = [result.p_tradable for result in runs]
    assert chances == sorted(chances, reverse=True) and chances[0] > chances[-1]


@pytest.mark.parametrize("options", [{}, KNOWN, {"published": "2015", "tried": 20, **KNOWN}])
def test_leverage_changes_no_probability(options):
    plain, levered = (factorzoo.vet(by * signal(4), **options) for by in (0.3, 3))
    assert levered.verdict == plain.verdict
    assert (levered.p_tradable, levered.base_rate, levered.model["p_noise"]) == pytest.approx(
        (plain.p_tradable, plain.base_rate, plain.model["p_noise"])
    )
    assert levered.expected_return == pytest.approx(10 * plain.expected_return)


def test_live_months_count_from_the_first_and_none_makes_a_jump():
    own = signal(6)
    counts = [0, 1, 2, 11, 12, 13, 34, 35, 36, 37, 119, 120, 121]
    own.iloc[350:] = -0.004 + SD * (-1.0) ** np.arange(130)
    runs = [factorzoo.vet(own[: 350 + count], published=str(MONTHS[349])) for count in counts]
    assert [run.after_publication["months"] for run in runs[1:4]] == [1, 2, 11]
    steps = np.diff([run.p_tradable for run in runs])
    assert np.abs(steps[np.diff(counts) == 1]).max() < 0.04
    assert (runs[0].verdict, runs[-1].verdict) == ("tradable", "broken")
    assert runs[-1].expected_return < runs[0].expected_return - 0.05


def test_a_tradable_headline_does_not_hide_what_speaks_against_it():
    faded = signal(12).where(np.arange(480) < 360, signal(0, 1) - 0.004)
    assert f"{-100 * faded[360:].mean():.2f}% in its last ten years" in finding(
        factorzoo.vet(faded)
    )
    assert "in its last 60 live months" in finding(factorzoo.vet(signal(8), published="2019"))
    assert "has no returns after 2004-12" in finding(factorzoo.vet(signal(7)[:240]))
    assert "from 40 of its 480 months" in finding(factorzoo.vet(signal(5), benchmark=FACTORS[-40:]))
    models = {"Mine": ZOO[["a1"]], "All": FACTORS}
    spanned = factorzoo.vet((ZOO["a1"] + signal(0) / 3).rename("idea"), model=models)
    assert "But it has no significant alpha against Mine" in finding(spanned)


def test_a_broken_record_can_pay_no_costs():
    result = factorzoo.vet(
        signal(10).where(np.arange(480) < 360, signal(0) - 0.008), published="2014"
    )
    assert (result.verdict, result.break_even) == ("broken", 0)


def test_a_leak_that_shows_only_after_hedging_is_suspect():
    leak = (FACTORS["HML"] + signal(45) / 8).rename("idea")
    assert "hedged Sharpe ratio" in finding(factorzoo.vet(leak, benchmark=FACTORS))


def test_a_broad_mix_of_the_zoo_is_not_new():
    zoo = ZOO - 0.004
    mix = zoo.iloc[:, :20].mean(axis=1) + signal(0) / 20
    assert factorzoo.vet(mix.rename("mix"), zoo=zoo).verdict == "not new"
    assert "the zoo's average" in finding(factorzoo.vet(zoo.mean(axis=1).rename("all"), zoo=zoo))


def test_costs_come_from_the_option_or_the_catalog():
    catalog = pd.DataFrame({"name": ["idea"], "cost": [0.4]})
    listed, free = (factorzoo.vet(signal(5), catalog=catalog, cost=cost) for cost in (None, 0))
    assert (listed.verdict, listed.cost, free.verdict) == ("too costly", 0.4, "tradable")
    assert listed.expected_return == free.expected_return
    assert factorzoo.vet(signal(5), cost=free.break_even).p_tradable < 0.5


def test_each_alpha_shows_its_own_months():
    row = factorzoo.vet(signal(5), benchmark=FACTORS[180:]).subsamples.row(1, named=True)
    assert (row["period"], row["months"], row["alpha_months"]) == ("first half", 240, 60)


def test_named_models_get_a_column_each_and_the_largest_judges():
    own = signal(5) + 0.5 * FACTORS["HML"]
    result = factorzoo.vet(own, model={"All": FACTORS, "CAPM": FACTORS[["Mkt-RF"]]})
    assert result.alphas["benchmark"].to_list() == ["no factors", "CAPM", "All"]
    beta = result.models.filter(model="All", term="HML")["estimate"].item()
    design = np.column_stack([FACTORS, np.ones(480)])
    assert beta == pytest.approx(np.linalg.lstsq(design, own)[0][1])
    assert result.p_tradable == factorzoo.vet(own, benchmark=FACTORS).p_tradable
    assert "CAPM" in result.to_latex("loadings")


def stocks(strength, persistence, leak=0.0, spread=0.01):
    rng = np.random.default_rng(4)
    score = np.zeros((240, 200))
    for month in range(240):
        fresh = np.sqrt(1 - persistence**2) * rng.standard_normal(200)
        score[month] = persistence * score[month - 1] + fresh
    luck = rng.standard_normal(score.shape)
    columns = {
        "id": np.tile(np.arange(200), 240),
        "month": MONTHS[-240:].astype(str).repeat(200),
        "ret": (strength * score + 0.1 * luck).ravel(),
        "score": (score + leak * luck).ravel(),
        "quoted": spread,
    }
    return {"candidate": pd.DataFrame(columns), "timing": "lagged", "spread": "quoted"}


def test_a_stock_level_signal_is_judged_net_of_its_own_costs_and_for_leaks():
    slow, fast = (factorzoo.vet(**stocks(0.005, keeps, spread=0.006)) for keeps in (0.995, 0))
    assert (slow.verdict, fast.verdict) == ("tradable", "too costly")
    assert "survivors" in finding(slow)
    assert fast.cost == pytest.approx(4 * 0.9 * 0.3, rel=0.05)
    leaky = factorzoo.vet(**stocks(0, 0.9, leak=0.33))
    assert leaky.verdict == "suspect" and "--timing" in finding(leaky)


def test_real_stock_signals(shared):
    def vetted(file, name, **options):
        return factorzoo.vet(f"{shared / 'stocks' / file}::columns={name}", **options).verdict

    for costs in ({}, {"spread": "spread"}):
        assert vetted("us_wide_panel.parquet", "reversal", timing="same-month", **costs) == (
            "too costly"
        )
    assert vetted("us_monthly_panel.parquet", "price_52wk_hi", timing="lagged") == "suspect"
    assert vetted("us_monthly_panel.parquet", "price_52wk_hi", timing="same-month") != "suspect"
