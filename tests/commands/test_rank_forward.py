"""The forward verdicts of `rank` and its headline, against known truth."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import factorzoo
from tests.reference.verdicts import plain_forecasts

MONTHS = pd.period_range("1975-01", periods=600, freq="M")
KINDS = np.repeat(["tradable", "past", "negligible"], [20, 12, 28])
NAMES = [f"a{i:02}" for i in range(60)]


@pytest.fixture(scope="module")
def data():
    """Twenty alphas that last, twelve that turn negative on publication, and the rest none."""
    rng = np.random.default_rng(0)
    later = np.select([KINDS == "tradable", KINDS == "past"], [0.006, -0.002])
    alpha = np.where(MONTHS.year.to_numpy()[:, None] > 2012, later, 0.007 * (KINDS != "negligible"))
    benchmark = pd.DataFrame(rng.normal(0.005, 0.04, (600, 2)), MONTHS, ["MKT", "HML"])
    returns = benchmark.to_numpy() @ rng.normal(0, 0.3, (2, 60)) + rng.normal(alpha, 0.015)
    catalog = pd.DataFrame({"name": NAMES, "published": 2012})
    return {"zoo": pd.DataFrame(returns, MONTHS, NAMES), "benchmark": benchmark, "catalog": catalog}


def table(data, **changes):
    return factorzoo.rank(**data | changes).anomalies.sort("name")


@pytest.mark.parametrize("dated", [True, False])
def test_the_headline_counts_what_lasts_and_what_is_past(data, dated):
    result = factorzoo.rank(**data | ({} if dated else {"catalog": None}))
    found = result.anomalies.sort("name")
    assert (found["verdict"].to_numpy() == KINDS).mean() >= 0.9
    count = {kind: (found["verdict"] == kind).sum() for kind in (*KINDS, "undecided")}
    listed = found.filter(verdict="tradable")
    assert count["past"] < count["tradable"] < count["negligible"]
    assert result.page().finding == (
        f"Of 60 anomalies, {count['tradable']} are likely to be tradable from now on against MKT, "
        f"HML, before costs. Expect about {1 - listed['p_tradable'].mean():.0%} of that list to "
        f"fall short. Its median expected alpha is {listed['expected_alpha'].median():.2f}% a "
        "month before costs, which is the break-even cost."
    )
    assert [fact.value for fact in result.page().facts] == [str(n) for n in count.values()]
    assert listed["expected_alpha"].mean() == pytest.approx(0.6, abs=0.1)
    assert ("no publication date" in " ".join(result.summary().split())) != dated


def test_forecasts_agree_with_the_plain_version(data):
    after = np.broadcast_to(MONTHS.year.to_numpy()[:, None] > 2012, (600, 60))
    returns, factors = (100 * data[part].to_numpy() for part in ("zoo", "benchmark"))
    mean, sd = plain_forecasts(returns, factors, ~after, after)
    found = table(data)
    np.testing.assert_allclose(found["expected_alpha"], mean, atol=1e-3)
    np.testing.assert_allclose((found["expected_high"] - mean) / 1.645, sd, rtol=0.02)


def test_vet_and_rank_mean_the_same_by_tradable(data):
    row = table(data).row(3, named=True)
    vetted = factorzoo.vet(data["zoo"]["a03"], **data, published="2012")
    assert (vetted.hurdle, vetted.expected_alpha, vetted.p_tradable) == pytest.approx(
        (row["hurdle"], row["expected_alpha"], row["p_tradable"]), rel=0.03
    )


def test_costs_shorten_the_list_and_change_the_headline(data):
    dear = factorzoo.rank(**data, cost=1)
    count = dict(dear.verdicts.select("verdict", "count").rows())
    assert f"{count['past']} cleared the hurdle in the past but" in dear.page().finding
    assert f"{count['negligible']} never earned" in dear.page().finding
    assert "none is likely to be tradable" in dear.summary() and "after costs" in dear.summary()
    catalog = data["catalog"].assign(cost=[1.0] * 5 + [None] * 55)
    partly = factorzoo.rank(**data | {"catalog": catalog})
    assert partly.anomalies.sort("name")["verdict"][:6].to_list() == ["past"] * 5 + ["tradable"]
    assert "after costs for the 5 that have one" in partly.page().finding


def test_leverage_changes_no_probability_and_an_undated_series_may_be_short(data):
    scales = np.linspace(0.5, 3, 60) * (-1) ** np.arange(60)
    plain, levered = table(data, catalog=None), table(data, catalog=None, zoo=data["zoo"] * scales)
    np.testing.assert_allclose(levered["p_tradable"], plain["p_tradable"], atol=1e-9)
    assert levered["sign"][:2].to_list() == [1, -1]


def test_nothing_after_the_end_is_used(data):
    changed = data["zoo"].copy()
    changed.loc["2019-01":] = 0.01 - changed.loc["2019-01":]
    assert_frame_equal(table(data, zoo=changed, end="2018"), table(data, end="2018"))


def test_dead_series_are_not_listed_and_an_early_end_is_called_hindsight(data):
    dead = data["zoo"].assign(a00=data["zoo"]["a00"].loc[:"2005"])
    assert table(data, zoo=dead)["verdict"][:2].to_list() == ["past", "tradable"]
    assert (
        "hindsight: 60 were published only after"
        in factorzoo.rank(**data, end="2010").page().finding
    )


def test_a_leak_is_not_judged_and_moves_no_other_verdict(data):
    leak = data["zoo"]["a50"] + 0.05
    result = factorzoo.rank(**data | {"zoo": data["zoo"].assign(leak=leak)})
    assert "too good to be true (look for a leak): leak" in result.summary()
    assert_frame_equal(result.anomalies.filter(pl.col("name") != "leak").sort("name"), table(data))


def test_named_models_stand_side_by_side(data):
    models = {"CAPM": data["benchmark"][["MKT"]], "Both": data["benchmark"]}
    result = factorzoo.rank(data["zoo"], model=models, catalog=data["catalog"])
    alphas = result.models.filter(model="Both", term="Alpha").sort("name")["estimate"]
    np.testing.assert_allclose(alphas, table(data)["alpha"])
    assert_frame_equal(result.anomalies.sort("name"), table(data))
    assert "CAPM" in result.to_latex("model_alphas")


def test_every_frame_is_recorded_once_and_keeps_its_alerts(data):
    padded = data["zoo"].assign(a00=data["zoo"]["a00"].where(MONTHS.year > 1976, 0))
    given = data | {"zoo": padded, "model": {"Same": data["benchmark"]}}
    for result, count in (
        (factorzoo.rank(**given), 3),
        (factorzoo.vet(data["zoo"][["a01"]], **given), 4),
    ):
        assert len({record.sha256 for record in result.inputs}) == len(result.inputs) == count
        assert "zeros" in result.summary()


def test_without_a_benchmark_means_are_judged(data):
    result = factorzoo.rank(data["zoo"])
    np.testing.assert_allclose(result.anomalies.sort("name")["alpha"], 100 * data["zoo"].mean())
    assert "expected mean return" in result.page().finding and result.to_html()


def test_noise_added_to_a_real_zoo_is_not_listed(shared, ff6):
    osap = factorzoo.read_returns(shared / "osap" / "PredictorLSretWide.csv").tail(738)
    noise = np.random.default_rng(1).normal(0, 0.03, (738, 100))
    zoo = osap.hstack(pl.from_numpy(noise, [f"noise{i}" for i in range(100)]))
    result = factorzoo.rank(zoo, ff6, catalog=shared / "osap" / "SignalDoc.csv")
    listed = result.anomalies.filter(verdict="tradable")["name"]
    assert listed.str.starts_with("noise").sum() <= 5 and len(listed) > 80
