"""Faults that show only beside a benchmark or a catalog."""

import numpy as np
import pandas as pd
import pytest

from factorzoo import Source, rank
from factorzoo.commands.common.inputs import catalog_of, factors_for, read_both, zoo_against
from factorzoo.data.checks.pairs import Comovement
from factorzoo.data.series.periodic import read_periodic
from factorzoo.data.series.reading import read_benchmark, read_zoo
from tests.data.advice import advice, noise, saved
from tests.helpers import refused

FACTORS = noise(["MKT", "Mom"], 0.04, 0.005, seed=1)
MODEL = FACTORS.assign(RF=0.004)
EXCESS = noise("abcdef", 0.015).add(FACTORS.MKT, axis=0)
TOTAL = EXCESS + 0.004


def zoo_of(zoo, benchmark=MODEL):
    return read_both(zoo, benchmark, None)[0].values


def test_comovement_matches_pandas():
    series = EXCESS.mask(noise("abcdef", seed=2) > 0.03)
    padded = np.pad(FACTORS, ((1, 1), (0, 0)), constant_values=np.nan)
    found = Comovement.of(series.to_numpy(), padded).correlation
    for side, periods in enumerate((1, 0, -1)):
        plain = [series.corrwith(FACTORS[name].shift(periods)) for name in FACTORS]
        np.testing.assert_allclose(found[side], np.transpose(plain))


@pytest.mark.parametrize("columns", [list("abcdef"), ["a"]])
@pytest.mark.parametrize("market", ["MKT", "F1"])
def test_total_returns_must_be_declared(tmp_path, columns, market):
    model = MODEL.rename(columns={"MKT": market})
    total, excess = advice("long-only", zoo_of, saved(tmp_path, TOTAL[columns]), model)
    np.testing.assert_allclose(zoo_of(total, model), EXCESS[columns], atol=1e-12)
    np.testing.assert_allclose(zoo_of(excess, model), TOTAL[columns], atol=1e-12)


def test_every_way_in_asks_about_total_returns():
    for read in (
        lambda: read_periodic(TOTAL, MODEL),
        lambda: factors_for(read_zoo(TOTAL), read_benchmark(MODEL)),
        lambda: zoo_of(TOTAL, FACTORS.set_axis(["F1", "F2"], axis=1)),
    ):
        with refused("long-only"):
            read()
    with refused("need a risk-free rate"):
        zoo_of(Source(TOTAL, returns="total"), FACTORS)


def test_an_analysis_takes_the_rate_off_total_returns():
    with refused("long-only"):
        rank(TOTAL, MODEL)
    alphas = rank(Source(TOTAL, returns="total"), MODEL).anomalies.sort("name")["alpha"]
    design = np.column_stack([np.ones(240), FACTORS])
    np.testing.assert_allclose(alphas, 100 * np.linalg.lstsq(design, EXCESS)[0][0])


def test_total_returns_without_a_benchmark(tmp_path):
    total, excess = advice("move together", rank, saved(tmp_path, TOTAL + 0.004))
    np.testing.assert_allclose(zoo_of(total), EXCESS + 0.004, atol=1e-12)
    np.testing.assert_allclose(zoo_against(excess, None).values, TOTAL + 0.004, atol=1e-12)


def test_crashes_tell_loose_portfolios_from_a_theme_of_anomalies():
    worst = "1990-08 1998-08 2000-11 2001-02 2001-09 2002-09 2008-09 2008-10 2009-02"
    crashes = TOTAL.index.astype(str).isin(worst.split())
    loose = TOTAL + noise("abcdef", 0.04, seed=7)
    for theme in (loose, TOTAL.add(0.12 * crashes, axis=0)):
        np.testing.assert_array_equal(zoo_against(theme, None).values, theme)
    with refused("move together"):
        zoo_against(loose.sub(0.15 * crashes, axis=0), None)


def test_a_zoo_with_market_loadings_of_all_sizes_passes():
    zoo = noise("abcdefghijk", 0.015, 0.004) + np.outer(FACTORS.MKT, np.linspace(-1, 1, 11))
    np.testing.assert_array_equal(zoo_of(zoo), zoo)


def test_portfolios_among_long_short_returns(tmp_path):
    others = noise("stuvwxyz", seed=3)
    path = saved(tmp_path, others.join(TOTAL[["a", "b"]]))
    both = advice("of a, b move with the market", zoo_of, path)[:2]
    np.testing.assert_allclose(zoo_of(both), EXCESS[["a", "b"]].join(others), atol=1e-12)


def test_near_copies_of_a_long_short_factor_and_the_market_itself_pass():
    for zoo in (noise("abcdef", 0.01).add(FACTORS.Mom, axis=0), noise("ab").join(FACTORS.MKT)):
        np.testing.assert_array_equal(zoo_of(zoo), zoo.sort_index(axis=1))


@pytest.mark.parametrize("months", [1, -1, 2, -3, 12])
def test_dates_that_are_a_month_off(tmp_path, months):
    true = noise("a", 0.04).sub(FACTORS.Mom, axis=0)
    zoo, model = saved(tmp_path, true.shift(months, freq="M")), saved(tmp_path, MODEL, "m.csv")
    own, theirs, confirmed = advice("a follows Mom of .*month", zoo_of, zoo, model)
    assert read_zoo(own).first == read_benchmark(model).first
    assert read_zoo(zoo).first == read_benchmark(theirs).first
    for pair in ((own, model), (zoo, theirs), (confirmed, model)):
        np.testing.assert_array_equal(zoo_of(*pair), true)


def test_one_misdated_factor_or_series_is_moved_alone(tmp_path):
    zoo = noise("abcdef", 0.03).add(FACTORS.Mom, axis=0)
    late = saved(tmp_path, zoo.assign(a=zoo.a.shift(1)))
    mended = read_both(advice("a follows Mom", zoo_of, late)[:2], MODEL, None)[0]
    np.testing.assert_allclose(mended.values[1:-1], zoo[:-1])

    factors = noise(["HML", "SMB"], seed=4)
    zoo = (noise("abc", 0.02).add(factors.HML, axis=0)).assign(d=factors.SMB + noise("d", 0.01).d)
    model = saved(tmp_path, factors.assign(SMB=factors.SMB.shift(1)), "m.csv")
    mended = read_both(zoo, advice("d follows SMB", zoo_of, zoo, model)[:2], ["HML", "SMB"])[1]
    np.testing.assert_allclose(mended.values[1:-1], factors[:-1])


def test_weak_loadings_show_a_misdated_benchmark_together():
    zoo = noise([f"s{i}" for i in range(20)], 0.045).add(FACTORS.Mom / 2, axis=0)
    with refused("dates of one are off"):
        zoo_of(zoo, MODEL.shift(1, freq="M"))


def test_two_market_factors(tmp_path):
    other = noise(["broad", "IA"], 0.003, seed=5).assign(broad=lambda x: x.broad + FACTORS.MKT)
    path = saved(tmp_path, other)
    (remedy,) = advice("MKT and broad are two market factors", read_benchmark, [MODEL, path])
    assert read_benchmark([MODEL, remedy]).names == ("MKT", "Mom", "IA")
    assert len(read_benchmark([MODEL, EXCESS[["a"]]]).names) == 3


def test_an_unsigned_zoo(tmp_path):
    signed = noise("abcdefghij", mean=0.012)
    directions = [1, -1] * 5
    catalog = tmp_path / "catalog.csv"
    rows = {"name": list(signed), "direction": directions, "sample_end": 2004}
    pd.DataFrame(rows).to_csv(catalog, index=False)

    def checked(zoo):
        returns = read_zoo(zoo)
        catalog_of(returns, catalog, zoo)
        return returns.values

    turned, kept = advice("unsigned: 5 of", checked, saved(tmp_path, signed * directions))
    np.testing.assert_array_equal(checked(turned), checked(signed))
    np.testing.assert_array_equal(checked(kept), signed * directions)


def test_catalog_names_that_match_nothing_reach_the_summary():
    zoo = noise(["BetaFP", "Mom12m", "Size"])
    catalog = pd.DataFrame({"name": ["beta_fp", "mom_12m", "sise"], "theme": ["x", "y", "z"]})
    result = rank(zoo, MODEL, catalog=catalog)
    assert dict(result.anomalies.select("name", "theme").rows())["BetaFP"] == "x"
    summary = " ".join(result.summary().split())
    assert "lacks 1 of 3 series: Size. 1 of its names match no series: sise." in summary
