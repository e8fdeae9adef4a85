"""`sort` on many signals: allowing for luck, the closer look, and their correlations."""

import numpy as np
import polars as pl
import pytest

import factorzoo
from factorzoo.simulation.stocks import simulate_stocks


def test_the_luckiest_of_many_noise_signals_is_no_finding():
    panel = simulate_stocks(stocks=100, months=100).select("id", "month", "ret")
    noise = np.random.default_rng(0).normal(size=(panel.height, 80))
    found = factorzoo.sort(panel.hstack(pl.DataFrame(noise)), timing="same-month", trade_cost=0)
    assert (found.signals["t"].abs() > 1.96).sum() >= 2
    assert found.page().finding.startswith("Of 80 signals, none sorts stocks")
    assert found.returns["signal"].n_unique() == 80 and found.correlations.height == 80 * 79 / 2
    assert found.designs["signal"].n_unique() == 3
    leading = found.signals["signal"][:3].to_list()
    assert found.decay["signal"].unique(maintain_order=True).to_list() == leading
    (limit,) = (text for text in found.page().caveats if "more than 20 signals" in text)
    assert all(words in limit for words in (*leading, "Fama-MacBeth", "--signal"))


@pytest.mark.parametrize("costs", [{}, {"trade_cost": 5}], ids=["survives", "too costly"])
def test_among_many_signals_all_that_pass_get_the_closer_look(costs):
    panel = simulate_stocks(stocks=150, months=100).select("id", "month", "ret", "slow")
    values = np.random.default_rng(0).normal(size=(panel.height, 24))
    values[:, :6] += 3 * panel["slow"].to_numpy()[:, None]
    panel = panel.drop("slow").hstack(pl.DataFrame(values))
    found = factorzoo.sort(panel, timing="same-month", portfolio=3, **costs)
    passed = {f"column_{i}" for i in range(6)}
    for table in found.decay, found.trading, found.designs, found.fama_macbeth.drop_nulls("signal"):
        assert set(table["signal"]) == passed


def test_signals_with_many_ranks_are_compared_in_evenly_spaced_periods(monkeypatch):
    monkeypatch.setattr("factorzoo.methods.sorts.overview._RANKS_KEPT", 1)
    random = np.random.default_rng(0)
    period = np.arange(23).repeat(random.integers(40, 80, 23))
    a, other, ret = random.normal(size=(3, len(period)))
    rows = pl.DataFrame({"t": period, "a": a, "b": other + a * period / 10, "ret": ret / 20})
    month = pl.date(2000 + pl.col("t") // 12, 1 + pl.col("t") % 12, 1)
    rows = rows.with_columns(id=pl.int_range(pl.len()).over("t"), month=month)
    found = factorzoo.sort(rows.drop("t"), timing="lead", returns="ret", portfolio=3, designs=False)
    each = rows.filter(pl.col("t") % 2 == 0).group_by("t").agg(pl.corr("a", "b", method="spearman"))
    assert found.correlations["correlation", "periods"].row(0) == (
        pytest.approx(each["a"].mean()),
        12,
    )
