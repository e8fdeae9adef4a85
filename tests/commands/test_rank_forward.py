"""The forward verdicts of `rank` and its headline, against known truth."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo.data.files.results import carrying
from factorzoo.data.known import Known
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
def test_the_headline_counts_what_lasts(data, dated):
    zoo = factorzoo.Source(data["zoo"], returns="excess")
    result = factorzoo.rank(**data | {"zoo": zoo} | ({} if dated else {"catalog": None}))
    found = result.anomalies.sort("name")
    assert ((found["verdict"] == "tradable").to_numpy() == (KINDS == "tradable")).mean() >= 0.9
    count = dict(result.verdicts.select("verdict", "count").rows())
    listed = found.filter(verdict="tradable")
    assert result.finding.startswith(
        f"Of 60 anomalies, {count['tradable']} are tradable from now on against MKT, HML, before "
    )
    assert result.finding.endswith(
        f". Expect about {1 - listed['p_tradable'].mean():.0%} of the tradable to fall short; "
        f"their median expected alpha is {listed['expected_alpha'].median():.2f}% a month before "
        "costs, which is the break-even cost."
    )
    assert {fact.label.lower(): int(fact.value) for fact in result.page().facts} == count
    assert ("no publication date" in " ".join(result.summary().split())) != dated


def test_unpublished_series_keep_their_whole_lead(data):
    found = table(data, catalog=None)
    assert (found["verdict"].to_numpy() == KINDS).mean() >= 0.9
    assert found.filter(verdict="tradable")["expected_alpha"].mean() == pytest.approx(0.6, abs=0.1)


@pytest.mark.parametrize("options", [{}, {"cost": 0.25}, {"q": 0.001}, {"catalog": None}])
def test_each_label_goes_with_its_probability(data, options):
    found = table(data, **options)
    better_than_even = found["p_tradable"] > 0.5
    listed = found["verdict"].is_in(["tradable", "likely"])
    assert listed.equals(better_than_even & (found["t"] > 1.96))
    assert not (better_than_even & found["verdict"].is_in(["past", "negligible"])).any()
    assert "likely" in found["verdict"] or "q" not in options


def test_forecasts_agree_with_the_plain_version(data):
    after = np.broadcast_to(MONTHS.year.to_numpy()[:, None] > 2012, (600, 60))
    returns, factors = (100 * data[part].to_numpy() for part in ("zoo", "benchmark"))
    mean, sd = plain_forecasts(returns, factors, ~after, after, np.ones(60, dtype=bool))
    found = table(data)
    np.testing.assert_allclose(found["expected_alpha"], mean, atol=1e-3)
    np.testing.assert_allclose((found["expected_high"] - mean) / 1.645, sd, rtol=0.02)


@pytest.mark.parametrize(
    "options", [{}, {"benchmark": None, "cost": 0.1}, {"catalog": None, "cost": 0.01}]
)
def test_vet_gives_a_member_the_numbers_of_rank(data, options):
    ragged = data["zoo"].assign(
        a03=data["zoo"]["a03"]["1990":], a50=-data["zoo"]["a04"] + data["zoo"]["a50"]
    )
    given = data | {"zoo": ragged, "catalog": data["catalog"].drop(index=25)} | options
    found = table(given)
    for row in found[[3, 25, 40, 50]].iter_rows(named=True):
        vetted = factorzoo.vet(factorzoo.Source(ragged[row["name"]], returns="excess"), **given)
        expected = (
            vetted.expected_return if vetted.expected_alpha is None else vetted.expected_alpha
        )
        assert (vetted.hurdle, vetted.settings["direction"] * expected, vetted.p_tradable) == (
            pytest.approx((row["hurdle"], row["expected_alpha"], row["p_tradable"]))
        )
        assert vetted.verdict != "tradable" or row["verdict"] in ("tradable", "likely")
        dated = "catalog" not in options and row["name"] != "a25"
        assert (vetted.member, vetted.backtest_end) == (row["name"], "2012-12" if dated else None)


def test_a_member_sees_nothing_after_as_of_and_takes_a_stated_date(data):
    changed = data["zoo"].copy()
    changed.loc["2019-01":] = 0.01 - changed.loc["2019-01":]
    plain, other = (
        factorzoo.vet(zoo["a03"], **data | {"zoo": zoo}, as_of="2018")
        for zoo in (data["zoo"], changed)
    )
    assert plain.p_tradable == other.p_tradable
    assert plain.p_tradable == pytest.approx(table(data, end="2018")["p_tradable"][3])
    later = factorzoo.vet(data["zoo"]["a03"], **data, published="2020")
    assert later.after_publication["months"] == 48


def test_costs_shorten_the_list_and_change_the_headline(data):
    dear = factorzoo.rank(**data, cost=1)
    count = dict(dear.verdicts.select("verdict", "count").rows())
    assert f"{count['past']} cleared the hurdle in the past but" in dear.page().finding
    assert f"{count['negligible']} never earned" in dear.page().finding
    assert (
        "none is likely to be tradable" in dear.summary() and "after assumed costs" in dear.finding
    )
    catalog = data["catalog"].assign(cost=[1.0] * 5 + [None] * 55)
    partly = factorzoo.rank(**data | {"catalog": catalog})
    assert partly.anomalies.sort("name")["verdict"][:6].to_list() == ["past"] * 5 + ["tradable"]
    assert "after costs for the 5 that have one" in partly.page().finding


def test_leverage_changes_no_probability_and_a_series_of_unknown_sign_may_be_short(data):
    scales = np.linspace(0.5, 3, 60) * (-1) ** np.arange(60)
    plain, levered = (
        table(data, catalog=None, zoo=factorzoo.Source(data["zoo"] * by, signs="unknown"))
        for by in (1, scales)
    )
    np.testing.assert_allclose(levered["p_tradable"], plain["p_tradable"], atol=1e-9)
    assert levered["sign"][:2].to_list() == [1, -1]


@pytest.mark.parametrize(
    ("declared", "cost", "reversed_"),
    [({}, None, False), ({}, 0.05, True), ({"costs": "paid"}, 0.05, False),
     ({"signs": "as-given"}, 0.05, False), ({"signs": "unknown"}, None, True)],
)  # fmt: skip
def test_a_loser_is_reversed_only_if_the_short_pays_its_costs(data, declared, cost, reversed_):
    zoo = factorzoo.Source(data["zoo"].assign(a01=-data["zoo"]["a01"]), **declared)
    result = factorzoo.rank(zoo, data["benchmark"], cost=cost)
    row = result.anomalies.filter(name="a01").row(0, named=True)
    assert (row["verdict"], row["sign"]) == (("tradable", -1) if reversed_ else ("undecided", None))
    assert ("not judged in reverse: a01" in result.summary()) == (not declared and cost is None)


def test_a_sign_that_the_data_chose_doubles_the_odds_of_noise():
    zoo = pd.DataFrame(np.random.default_rng(0).normal(0.004, 0.03, (600, 20)), MONTHS, NAMES[:20])
    given, chosen = (
        factorzoo.rank(factorzoo.Source(zoo, returns="excess", signs=signs)).anomalies.sort("name")
        for signs in (None, "unknown")
    )
    np.testing.assert_allclose(given["alpha"], chosen["alpha"])
    odds = [each["p_noise"] / (1 - each["p_noise"]) for each in (given, chosen)]
    np.testing.assert_allclose(odds[1] / odds[0], 2, rtol=0.01)


def ranked_trials(count, **facts):
    returns = np.random.default_rng(0).normal(0.004, 0.03, (600, count))
    zoo = factorzoo.read_returns(pd.DataFrame(returns, MONTHS, NAMES[:count]))
    return factorzoo.rank(carrying(zoo.clone(), dict.fromkeys(NAMES[:count], Known(**facts))))


@pytest.mark.parametrize(("count", "tried", "counted"), [(40, 40, 1), (40, 120, 3), (5, 5, 5)])
def test_fellow_trials_count_as_tries_only_in_a_zoo_too_small_to_learn_from(count, tried, counted):
    alone, searched = (
        ranked_trials(count, tried=tries).anomalies.sort("name")["p_noise"] for tries in (1, tried)
    )
    np.testing.assert_allclose(searched / (1 - searched), counted * alone / (1 - alone), rtol=1e-6)


@pytest.mark.parametrize("later_months", [0, 6, 11, 12])
def test_series_chosen_in_the_last_year_take_the_decay_of_published_anomalies(later_months):
    found, is_recent = (
        ranked_trials(40, chosen_until=str(MONTHS[-1 - later_months])),
        later_months < 12,
    )
    assert (found.decay["kept"] == ranked_trials(1).decay["kept"]) == is_recent
    assert ("how published anomalies with such records have decayed" in found.finding) == is_recent
    assert not is_recent or found.anomalies["expected_alpha"].max() < 0.4  # The true mean.


def test_a_zoo_published_months_ago_does_not_take_those_months_luck_for_lasting_returns():
    catalog = pl.DataFrame({"name": NAMES[:40], "published": str(MONTHS[-5])})
    for seed in range(8):
        returns = np.random.default_rng(seed).normal(0.004, 0.03, (600, 40))
        found = factorzoo.rank(pd.DataFrame(returns, MONTHS, NAMES[:40]), catalog=catalog)
        assert found.anomalies["expected_alpha"].max() < 0.4  # The true mean.
    assert "takes the decay of published anomalies" in " ".join(found.page().caveats)


def test_a_few_real_signals_are_found_among_many_worthless_ones():
    returns = np.random.default_rng(2).normal(0, 0.03, (480, 105))
    returns[:, :5] += 0.03 * 5.5 / np.sqrt(480)
    zoo = pd.DataFrame(returns, MONTHS[-480:], [f"s{i:03}" for i in range(105)])
    listed = factorzoo.rank(zoo).anomalies.sort("name")["verdict"] == "tradable"
    assert listed[:5].sum() >= 4 and listed[5:].sum() <= 3


def test_nothing_after_the_end_is_used(data):
    changed = data["zoo"].copy()
    changed.loc["2019-01":] = 0.01 - changed.loc["2019-01":]
    assert_frame_equal(table(data, zoo=changed, end="2018"), table(data, end="2018"))


def test_dead_series_are_not_listed_and_an_early_end_is_called_hindsight(data):
    dead = data["zoo"].assign(a00=data["zoo"]["a00"].loc[:"2005"])
    assert table(data, zoo=dead)["verdict"][:2].to_list() == ["likely", "tradable"]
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


@pytest.mark.parametrize(("months", "cost"), [(300, None), (300, 0), (738, None)])
def test_noise_added_to_a_real_zoo_is_not_listed(shared, ff6, months, cost):
    osap = factorzoo.read_returns(shared / "osap" / "PredictorLSretWide.csv").tail(months)
    noise = np.random.default_rng(1).normal(0, 0.03, (months, 300))
    zoo = osap.hstack(pl.from_numpy(noise, [f"noise{i}" for i in range(300)]))
    result = factorzoo.rank(zoo, ff6, catalog=shared / "osap" / "SignalDoc.csv", cost=cost)
    listed = result.anomalies.filter(pl.col("verdict").is_in(["tradable", "likely"]))["name"]
    is_noise = listed.str.starts_with("noise")
    assert is_noise.sum() <= 0.05 * 300 and (~is_noise).sum() > 50


@pytest.mark.parametrize("count", [1, 5])
def test_a_zoo_too_small_to_show_what_lasts_takes_the_decay_of_published_anomalies(count):
    noise = np.random.default_rng(0).normal(0, 0.03, (600, count))
    zoo = pd.DataFrame(noise - noise.mean(axis=0) + 0.01, MONTHS, NAMES[:count])
    result = factorzoo.rank(zoo)
    assert result.anomalies["expected_alpha"].is_between(0.25, 0.6).all()  # Of 1% a month.
    assert "takes the decay of published anomalies" in result.to_html()
    member = factorzoo.vet(zoo[["a00"]], zoo=zoo)
    assert member.p_tradable == pytest.approx(result.anomalies.sort("name")["p_tradable"][0])
    assert any("published anomalies' decay stands in" in note for note in member.notes)
