"""Funds' total returns are not taken for skill."""

import numpy as np
import pandas as pd
import pytest

from factorzoo.commands.common.inputs import factors_for, read_both, zoo_against
from factorzoo.commands.common.total_returns import ASSUMPTION, excess_assumption
from factorzoo.data.series.periodic import read_periodic
from factorzoo.data.series.reading import read_benchmark, read_zoo
from tests.data.advice import MONTHS, advice, noise, saved
from tests.helpers import refused

RATE = pd.Series(0.0035 + 0.001 * np.sin(np.arange(240) / 20), MONTHS)
MODEL = noise(["Mkt-RF"], 0.04, seed=1).assign(RF=RATE)
EXCESS = noise("abcde", 0.011).add(0.08 * MODEL["Mkt-RF"], axis=0)
FUNDS = EXCESS.add(RATE, axis=0)


def test_funds_must_be_declared(tmp_path):
    path = saved(tmp_path, FUNDS)
    for read in (read_periodic, lambda *given: read_both(*given, None)[0]):
        total, excess = advice("as funds do", read, path, MODEL)
        np.testing.assert_allclose(read(total, MODEL).values, EXCESS, atol=1e-12)
        np.testing.assert_allclose(read(excess, MODEL).values, FUNDS, atol=1e-12)


def test_one_fund_is_judged_by_the_others_in_its_file(tmp_path):
    with refused("as funds do"):
        factors_for(read_zoo(f"{saved(tmp_path, FUNDS)}::columns=a"), read_benchmark(MODEL))
    with refused(r"beside an interest rate \(Bills\)"):
        read_zoo(f"{saved(tmp_path, FUNDS.assign(Bills=RATE))}::columns=a")


def test_the_advice_for_a_bill_rate_takes_it_off(tmp_path):
    path = saved(tmp_path, FUNDS.assign(Bills=RATE))
    (remedy,) = advice("Bills .* interest rate", read_zoo, path)
    np.testing.assert_allclose(read_zoo(remedy).values, EXCESS, atol=1e-12)
    with refused("beside an interest rate"):
        read_zoo(f"{path}::rename=Bills:RF")
    assert read_zoo(MODEL).names == ("Mkt-RF",)


@pytest.mark.parametrize("rate", [1200 * RATE, 0.003], ids=["percent a year", "fixed"])
def test_a_named_rate_is_seen_in_any_form_and_no_way_round_it_is_silent(tmp_path, rate):
    path = saved(tmp_path, FUNDS.assign(TB3MS=rate))
    for options in ("", "::drop=TB3MS", "::values=as-given"):
        with refused("an interest rate"):
            read_zoo(path + options)


def test_a_strategy_is_not_named_like_a_rate():
    with refused("cumulative return"):
        read_zoo(EXCESS.assign(strategy=EXCESS.a.cumsum()))


def test_hedge_funds_show_in_crashes_without_a_benchmark():
    worst = "1990-08 1998-08 2000-11 2001-02 2001-09 2002-09 2008-09 2008-10 2009-02"
    common = noise("z", 0.01, 0.006, seed=2).z - 0.03 * MONTHS.astype(str).isin(worst.split())
    funds = noise("abcdef", 0.008).add(common, axis=0)
    for read in (read_periodic, lambda given: zoo_against(given, None)):
        with refused("move together as long-only portfolios and funds do"):
            read(funds)


def test_variants_of_a_long_short_idea_need_no_question():
    idea = noise("z", 0.025, 0.004, seed=3).z + 0.2 * MODEL["Mkt-RF"]
    variants = noise("abcdef", 0.005).add(idea, axis=0)
    for benchmark in (MODEL, None):
        np.testing.assert_allclose(read_periodic(variants, benchmark).values, variants)


def verdict(series):
    return "it earns" if np.nanmean(series.values) > 0.002 else "it earns nothing"


@pytest.mark.parametrize("benchmark", [MODEL, None])
def test_a_verdict_keeps_its_assumption_and_gives_the_other_reading(tmp_path, benchmark):
    def sentences(given):
        model = None if benchmark is None else read_benchmark(benchmark)
        found = excess_assumption(read_zoo(given), model, "it earns", verdict)
        assert (
            excess_assumption(read_periodic(given, benchmark), None, "it earns", verdict) == found
        )
        return found

    assumption, other = sentences(FUNDS.a)
    assert assumption == ASSUMPTION and "taken off, it earns nothing." in other
    assert ("3% a year" in other) == (benchmark is None)
    assert sentences(FUNDS.a + 0.01) == (ASSUMPTION,)
    assert sentences(f"{saved(tmp_path, FUNDS.a)}::returns=excess") == ()
