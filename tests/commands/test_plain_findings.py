"""Findings and errors at the edges of a chain: one series, pure noise, and a dead end."""

import numpy as np
import polars as pl
import pytest

import factorzoo
from factorzoo.simulation.stocks import simulate_stocks
from tests.helpers import refused
from tests.methods.models import worlds

NO_ADVICE = "That is no advice to trade"


def series(*sharpes):
    """Thirty years of series whose yearly Sharpe ratios are these, in each ten years."""
    values = np.random.default_rng(3).normal(size=(3, 120, len(sharpes)))
    values = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    return worlds.frame(3 * (values.reshape(360, -1) + np.array(sharpes) / np.sqrt(12)))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_sort_that_fails_says_so_if_most_other_designs_pass(sign):
    panel = simulate_stocks()
    # A few wild giants drown the signal under value weights, but not under capped or equal ones.
    giant = pl.col("id").rank("dense") % 25 == 0
    shocks = pl.Series(np.random.default_rng(0).uniform(-0.8, 0.8, panel.height))
    panel = panel.select(
        "id",
        "month",
        "noise",
        slow=sign * pl.col("slow"),
        ret=pl.when(giant).then(shocks).otherwise("ret"),
        size=pl.when(giant).then(1e4).otherwise(1) * pl.col("size"),
    )
    options = {"timing": "same-month", "weight": "size", "portfolio": "30/30"}
    found = factorzoo.sort(panel, signal="slow", **options)
    assert found.signals["outcome"].item() == "no evidence"
    assert (sign * found.designs["t"] > 2.5).mean() > 0.5
    assert found.finding.startswith("In this design,")
    assert f"of {found.designs.height} designs" in found.finding
    assert ("low values winning" in found.finding) == (sign == -1)
    noise = factorzoo.sort(panel, signal="noise", **options)
    assert noise.finding.startswith("There is no evidence") and "designs" not in noise.finding


def test_weights_without_evidence_are_called_no_advice():
    weak, strong = factorzoo.combine(series(0.1, 0.1)), factorzoo.combine(series(1, 1))
    assert weak.weights["weight"].sum() > 0 and NO_ADVICE in weak.finding
    assert NO_ADVICE not in strong.summary()


def test_a_book_of_one_series_is_not_compared_with_itself():
    result = factorzoo.combine(series(1))
    assert f"the rule holds {result.weights['name'].item()}." in result.finding
    assert "equal weights" not in result.summary().lower()


def test_vet_puts_a_mined_weak_record_down_to_luck_and_not_to_decay():
    said = " ".join(factorzoo.vet(series(0.2), tried=100, cost=0.05).summary().split())
    assert "likely to be pure noise" in said and "0.00% to 0.00%" not in said
    assert "but that could be luck" in said and "returns fade" not in said


def test_a_ranking_names_its_one_anomaly_and_is_no_input(tmp_path):
    ranked = factorzoo.rank(series(1.5, 0, 0), out=tmp_path / "ranked")
    assert f"The chance that {ranked.anomalies['name'][0]} falls short" in ranked.finding
    for given in ranked, tmp_path / "ranked":
        with refused("no series of returns to pass on"):
            factorzoo.combine(given)


def test_a_chosen_model_says_how_to_test_it_on_later_months():
    frame = series(0.5, 1.5, 0)
    market, zoo = frame[:, :2], frame.drop(frame.columns[1])
    chosen = factorzoo.select(zoo, market, end=frame[239, 0])
    with refused("take its series from the files that they came from"):
        factorzoo.compare({"Mine": chosen, "Market": market}, start=frame[240, 0])


def test_a_tradable_signal_counts_its_tries_and_forecasts_gross_of_costs():
    result = factorzoo.vet(series(1.5), tried=6, cost=0.05)
    assert "as the pick of 6 tries" in result.finding
    assert (
        f"expect a return of {result.expected_return:.2f}%, gross of those costs." in result.finding
    )


def test_two_p_values_side_by_side_name_all_that_separates_them():
    frame = series(0.8, 0.35, 0)
    models = {"Large": frame[:, :3], "Small": frame[:, :2], "Idle": frame[:, [0, 3]]}
    result = factorzoo.compare(models)
    pair = result.differences.filter(first="Large", second="Small").row(0, named=True)
    assert pair["p"] < 0.05 < pair["p_adjusted"]
    assert "3 pairs of models and for autocorrelation and changing volatility" in result.finding


def test_a_higher_return_with_a_lower_sharpe_ratio_is_said_as_a_contrast(demo_folder):
    result = factorzoo.base_rate(demo_folder / "inputs" / "panel.parquet")
    assert result.earned["adjusted"]["gross"] > result.earned["benchmark"]["gross"]
    assert "its Sharpe ratio is nonetheless significantly lower" in result.finding
