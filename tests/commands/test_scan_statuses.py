"""What a scan calls spanned, and what its headline says, against known truth."""

import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import factorzoo
from factorzoo.simulation.zoo import simulate_zoo
from tests.helpers import refused

QUICK = {"max_size": 3, "threads": 1}


@pytest.fixture(scope="module")
def world():
    return simulate_zoo(anomalies=120, factors=3, alpha_share=0.3, seed=1)


@pytest.fixture(scope="module")
def result(world):
    return factorzoo.scan(world.zoo, world.benchmark, **QUICK)


def test_the_headline_counts_each_status(result):
    counts = dict(result.anomalies["status"].value_counts().iter_rows())
    large = result.anomalies.filter(pl.col("t").abs() > 1.96, status="removed").height
    assert len({*counts.values(), large}) == 4
    page = result.page()
    removed = counts["spanned"] + counts["removed"]
    first, second, _ = page.finding.split(". ")
    assert f"removes {removed} of the 120 anomalies" in first
    assert first.endswith(f"and {counts['remaining']} remain")
    assert f"{counts['spanned']} are shown to have a negligible alpha, and {large} keep" in second
    facts = {fact.label: fact.value for fact in page.facts}
    shown = [int(facts[label]) for label in ("Removed", "Spanned", "Remaining")]
    assert shown == [removed, counts["spanned"], counts["remaining"]]
    assert "have no themes" in result.to_html()
    assert facts["Months that only set the prior"] == "1985-01 to 1994-12"
    assert "errors among anomalies" not in result.summary()
    assert "factorzoo robustness" in result.to_html()


def test_removed_lists_the_spanned_too(result):
    assert set(result.spanned) < set(result.removed)
    assert result.removed == result.anomalies.drop_nulls("stage")["name"].to_list()
    totals = result.stages.select("removed", "spanned").sum().row(0)
    assert totals == (len(result.removed), len(result.spanned))


@pytest.mark.parametrize("lags", [None, 0])
def test_alphas_and_hurdles_match_statsmodels(world, lags):
    import statsmodels.api as sm

    result = factorzoo.scan(world.zoo, world.benchmark, max_size=1, nw_lags=lags)
    design = sm.add_constant(world.benchmark.drop("month").to_numpy())
    for row in result.anomalies.head(5).iter_rows(named=True):
        own = 100 * world.zoo[row["name"]].to_numpy()
        fit = sm.OLS(own, design).fit(
            cov_type="HAC", cov_kwds={"maxlags": 5 if lags is None else 0}
        )
        expected = fit.params[0], fit.tvalues[0], 0.1 * own.std(ddof=1) / np.sqrt(12)
        assert (row["alpha"], row["t"], row["hurdle"]) == pytest.approx(expected)


@pytest.mark.parametrize("alpha_share", [0, 0.3, 0.8])
def test_few_spanned_anomalies_have_an_alpha(alpha_share):
    spanned, removed = [], []
    for seed in range(6):
        world = simulate_zoo(anomalies=100, factors=3, alpha_share=alpha_share, seed=seed)
        table = factorzoo.scan(world.zoo, world.benchmark, max_size=2, threads=1).anomalies
        large = world.truth["alpha"].abs() > table["hurdle"]
        spanned += large.filter(table["status"] == "spanned").to_list()
        removed += large.filter(table["stage"].is_not_null()).to_list()
    assert sum(spanned) <= 0.2 * len(spanned)
    if alpha_share == 0.8:
        assert np.mean(removed) > 0.3
    else:
        assert len(spanned) > len(removed) / 2


def test_an_alpha_that_the_scan_misses_is_removed_but_not_spanned(world):
    # The stages do not test the training months, where most of this alpha is.
    early = 0.012 * (np.arange(480) < 150)
    zoo = world.zoo.with_columns(faded=np.random.default_rng(3).normal(-0.001, 0.01, 480) + early)
    row = factorzoo.scan(zoo, world.benchmark, q=0.3, **QUICK).anomalies.row(0, named=True)
    assert (row["name"], row["status"]) == ("faded", "removed") and row["t"] > 3


def test_leverage_changes_no_status(world, result):
    scales = np.random.default_rng(0).uniform(0.3, 2, 120)
    zoo = world.zoo.with_columns(pl.nth(at + 1) * scale for at, scale in enumerate(scales))
    assert factorzoo.scan(zoo, world.benchmark, **QUICK).spanned == result.spanned


def test_a_fixed_hurdle_moves_only_the_line_between_spanned_and_removed(world, result):
    generous = factorzoo.scan(world.zoo, world.benchmark, min_premium=5, **QUICK)
    assert generous.spanned == generous.removed == result.removed
    assert "none keeps a strong one" in generous.page().finding
    with refused("--min-premium must be above 0"):
        factorzoo.scan(world.zoo, world.benchmark, min_premium=0)


def test_a_window_too_short_for_alphas_spans_nothing(world):
    short = factorzoo.scan(
        world.zoo, world.benchmark, start="2022-07", end="2024-12", max_size=1, q=0.6
    )
    assert short.removed and not short.spanned and not short.anomalies["alpha"].count()
    assert "None is called spanned" in short.page().finding


def test_q5_does_not_explain_an_alpha_with_a_large_t(shared, jkp):
    q5 = shared / "q" / "q5_factors_monthly_2023.csv"
    table = factorzoo.scan(jkp, q5, start="1985-01", end="2023-12", max_size=4).anomalies
    row = table.row(by_predicate=pl.col("name") == "cowc_gr1a", named=True)
    assert row["status"] == "removed" and row["t"] == pytest.approx(4.8, abs=0.1)


def test_runs_saved_without_alphas_keep_their_words(tmp_path):
    fixture = Path(__file__).resolve().parents[1] / "fixtures" / "format-1.tar.xz"
    shutil.unpack_archive(fixture, tmp_path, filter="data")
    scan = factorzoo.load(tmp_path / "demo" / "scan")
    assert scan.spanned == scan.removed
    assert "Expected errors among anomalies" in scan.summary()
    assert "negligible" not in scan.to_html()
    assert f"explains {len(scan.removed)} of the" in scan.page().finding
    for run in ("evaluate", "walk-forward"):
        summary = factorzoo.load(tmp_path / run).summary()
        assert "spanned ones" in " ".join(summary.split()) and "removed" not in summary.replace(
            "not removed", ""
        )
    now = factorzoo.evaluate(scan, set_size=1)
    assert now.scans["removed"].item() == len(scan.spanned)
    assert now.survivors["t"].count() == len(scan.remaining)


def test_a_series_that_is_a_benchmark_factor_is_untested(world):
    zoo = world.zoo[:, :21]
    model = world.benchmark.with_columns(zoo["sim_002"])
    options = {"max_size": 2, "threads": 1}
    result = factorzoo.scan(zoo, model, **options)
    assert result.untested == ["sim_002"] and "benchmark factors (1)" in result.page().caveats[0]
    assert result.removed == factorzoo.scan(zoo.drop("sim_002"), model, **options).removed
    walk = factorzoo.walk_forward(zoo, model, min_months=440, **options)
    assert set(walk.statuses.filter(name="sim_002")["status"]) == {"untested"}
    assert walk.left_out["item"].to_list() == ["untested factors"]
    models = {"plain": world.benchmark, "chosen": model}
    grid = factorzoo.robustness(zoo, model=models, subperiods=1, **options).grid
    assert grid.filter(status="untested")["name", "model"].unique().rows() == [
        ("sim_002", "chosen")
    ]
    with refused("duplicate of a benchmark factor"):
        factorzoo.scan(zoo, model.rename({"sim_002": "other"}), **options)
    with refused("nothing is left to test"):
        factorzoo.scan(zoo["month", "sim_002"], model)
