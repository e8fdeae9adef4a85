import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from polars.testing import assert_frame_equal

import factorzoo
from tests.helpers import refused
from tests.reference.scan import long_lfdr

MONTHS = pd.period_range("1971-01", periods=600, freq="M")
NAMES = [f"a{i:02}" for i in range(80)]
KEPT = 0.4


@pytest.fixture(scope="module")
def data():
    """Anomalies that keep 40% of their mean after publication, and a candidate near a07."""
    rng = np.random.default_rng(0)
    years, means = rng.integers(1990, 2016, 80), rng.uniform(0.002, 0.011, 80)
    decay = np.where(MONTHS.year.to_numpy()[:, None] > years, KEPT, 1)
    zoo = pd.DataFrame(rng.normal(means * decay, 0.025), MONTHS, NAMES)
    factors = pd.DataFrame(rng.normal(0.004, 0.03, (600, 3)), MONTHS, ["Mkt-RF", "HML", "Mom"])
    own = 0.3 * factors["HML"] + 0.5 * zoo["a07"] + rng.normal(0, 0.025, 600)
    return {
        "candidate": (own - own.mean() + 0.004).rename("idea"),
        "zoo": zoo,
        "benchmark": [factors[["Mkt-RF", "HML"]], factors[["Mom"]]],
        "catalog": pd.DataFrame({"name": NAMES, "published": years}),
    }


@pytest.fixture(scope="module")
def result(data):
    return factorzoo.vet(**data)


def vet(data, **changes):
    return factorzoo.vet(**data | changes)


def headline(result):
    return result.base_rate, result.expected_return, result.p_tradable, *result.interval


def noise(count, seed=1, mean=0.0):
    values = np.random.default_rng(seed).normal(mean, 0.025, (600, count))
    return pd.DataFrame(values, MONTHS).add_prefix("trial")


def test_the_forecast_decays_as_the_zoo_did(result):
    assert result.in_sample["mean"] == pytest.approx(0.4)
    assert result.expected_return == pytest.approx(0.4 * KEPT, abs=0.04)
    (low, high), (lower, higher) = result.interval, result.predictive_interval
    assert lower < low < result.expected_return < high < higher
    luck = result.in_sample["volatility"] / np.sqrt(120)
    assert higher - lower == pytest.approx(2 * 1.645 * np.hypot(result.sd, luck), rel=0.01)


def test_the_probability_agrees_with_the_interval(data, result):
    assert vet(data, min_premium=result.alpha_interval[1]).p_tradable == pytest.approx(
        0.05, abs=1e-4
    )


def test_the_base_rate_is_the_same_for_any_candidate(data, result):
    weak, strong = (vet(data, candidate=data["candidate"] + more) for more in (-0.004, 0.02))
    assert weak.base_rate == strong.base_rate == result.base_rate
    assert weak.p_tradable < 1 / 3 < 2 / 3 < result.base_rate < strong.p_tradable
    assert "extrapolates" in strong.notes[0]


def test_a_quote_gives_the_same_verdict_as_the_returns(data, result):
    data, limit = data | {"benchmark": None}, {"min_premium": 0.1}
    result = vet(data, **limit)
    own = result.in_sample
    quote = {"candidate": None, "mean": own["mean"], "t": own["t"]}
    heard = vet(data, **quote, **limit, sample_months=600)
    assert headline(heard) == pytest.approx(headline(result))
    assert heard.alphas.is_empty()
    assert "no returns to compare" in heard.to_html()
    assert vet(data, **quote).in_sample["months"] == int(
        result.forerunners["months_in_sample"].median()
    )


def test_alphas_agree_with_statsmodels_and_the_scan(data, result):
    factors = pd.concat(data["benchmark"], axis=1)
    expected = [None, "Mkt-RF", "Mkt-RF, HML, Mom"]
    assert result.alphas["factors"].to_list() == expected
    for row in result.alphas.iter_rows(named=True):
        design = factors[row["factors"].split(", ") if row["factors"] else []].assign(const=1.0)
        fit = sm.OLS(100 * data["candidate"], design).fit(cov_type="HAC", cov_kwds={"maxlags": 5})
        assert (row["alpha"], row["t"]) == pytest.approx(
            (fit.params["const"], fit.tvalues["const"])
        )
    lfdr = long_lfdr(factors.to_numpy(), data["candidate"].to_numpy()[:, None], 0.25)
    assert result.p_spanned == pytest.approx(1 - lfdr)


def test_a_benchmark_factor_has_no_alpha(data):
    result = vet(data, candidate=data["benchmark"][1])
    assert result.alphas["alpha"].is_null().to_list() == [False, False, True]
    assert (result.verdict, result.p_tradable, result.expected_alpha) == ("not new", 0, 0)
    assert "it has no alpha" in result.summary()


def test_the_other_evidence_agrees_with_pandas(data, result):
    own, nearest = 100 * data["candidate"], result.neighbours.row(0, named=True)
    assert nearest["name"] == "a07"
    assert nearest["correlation"] == pytest.approx(own.corr(data["zoo"]["a07"]))
    assert nearest["alpha"] == pytest.approx(np.polyfit(data["zoo"]["a07"], own, 1)[1])
    means = dict(result.subsamples.select("period", "mean").rows())
    assert means["second half"] == pytest.approx(own.iloc[300:].mean())
    assert means["1990s"] == pytest.approx(own["1990":"1999"].mean())
    assert result.cumulative["cumulative"][-1] == pytest.approx(own.sum())
    assert result.cumulative["hedged"][-1] == pytest.approx(600 * result.alphas["alpha"][-1])
    years = data["catalog"].set_index("name")["published"]
    before = [100 * data["zoo"].loc[: str(year), name].mean() for name, year in years.items()]
    np.testing.assert_allclose(result.forerunners["mean_in_sample"], before)
    assert result.percentiles["percentile"][0] == pytest.approx(100 * np.mean(np.less(before, 0.4)))


@pytest.mark.parametrize("options", [{}, {"published": "1999-12"}])
def test_nothing_after_as_of_is_used(data, options):
    def scrambled(frame):
        changed = frame.copy()
        changed.loc["2006-01":] = 0.02 - 2 * frame.loc["2006-01":]
        return changed

    data = data | options | {"trials": noise(20), "as_of": "2005-12"}
    later = data["catalog"].query("published > 2005")["name"]
    changed = vet(
        data,
        candidate=scrambled(data["candidate"]),
        zoo=scrambled(data["zoo"]).assign(
            **dict.fromkeys(later, data["candidate"] + noise(1)["trial0"])
        ),
        benchmark=[scrambled(frame) for frame in data["benchmark"]],
        trials=scrambled(data["trials"]),
    )
    original = vet(data)
    assert headline(changed) == headline(original)
    for name, table in original.tables().items():
        assert_frame_equal(changed.tables()[name], table)
    assert original.window == ("1971-01", "2005-12")


@pytest.mark.parametrize("disguise", ["name", "option", "returns"])
def test_a_candidate_that_is_no_member_never_informs_its_own_prior(data, disguise):
    own = data["zoo"]["a03"]
    options = {
        "name": {"candidate": data["candidate"].rename("A03")},
        "option": {"candidate": None, "mean": 0.5, "t": 3, "name": "a03"},
        "returns": {"candidate": (-2 * own + 0.1 * noise(1)["trial0"]).rename("x").iloc[100:300]},
    }[disguise]
    inside, outside = (
        vet(data, **options),
        vet(data, **options, zoo=data["zoo"].drop(columns="a03")),
    )
    assert headline(inside) == pytest.approx(headline(outside))
    assert "a03" not in inside.forerunners["name"]
    assert ("a03" in inside.neighbours["name"]) == (disguise == "returns")
    told = "a03 has its name but other returns" if disguise == "name" else "holds it as a03"
    assert told in inside.summary()


def test_mining_lowers_the_verdict_and_raises_the_hurdles(data):
    data = data | {"benchmark": None, "min_premium": 0.1}
    result, few, many = vet(data), vet(data, tried=10), vet(data, tried=10_000)
    assert result.p_tradable > few.p_tradable > 0.5 > 0.1 > many.p_tradable
    assert result.expected_return > few.expected_return > many.expected_return > 0
    assert (few.hurdles["passed"].all(), many.hurdles["passed"][1]) == (True, False)
    assert [run.answers["answer"][0] for run in (few, many)] == ["yes", "not shown"]
    assert many.model["p_noise"] > 0.9
    row = result.sensitivity.filter(prior="best of 10", min_premium=0.1)
    assert row["p_tradable"].item() == pytest.approx(few.p_tradable)


def test_an_insignificant_signal_is_not_believed_however_volatile(data):
    quotes = [(2.0, 1.0, 36), (1.0, 1.0, 360), (1.0, 5.0, 360)]
    short, weak, strong = (
        vet(data, candidate=None, mean=mean, t=t, sample_months=months)
        for mean, t, months in quotes
    )
    assert max(short.p_tradable, weak.p_tradable) < 0.5 < strong.p_tradable
    assert weak.expected_return < strong.expected_return / 2


def test_a_namesake_is_not_called_the_candidate_and_advice_can_be_followed(data):
    summary = vet(data, candidate=noise(1)["trial0"].rename("a03")).summary()
    assert "has its name but other returns" in summary and "holds it as" not in summary
    assert "--published" in vet(data, candidate=data["zoo"]["a03"], zoo=None).summary()
    assert "--published" not in vet(data, candidate=data["zoo"]["a03"][-40:], zoo=None).summary()


def test_the_best_of_many_noise_trials_is_not_believed(data):
    trials = noise(400)
    best = trials[(trials.mean() / trials.std()).idxmax()]
    naive, honest = vet(data, candidate=best), vet(data, candidate=best, trials=trials)
    assert honest.model["tried"] == 400
    assert honest.p_tradable < 0.15 < 0.45 < naive.p_tradable
    fertile = vet(data, candidate=best.rename("best"), trials=noise(400, seed=2, mean=0.005))
    assert fertile.model["p_noise"] < 0.01 and fertile.p_tradable > naive.p_tradable


def test_months_after_publication_count_as_out_of_sample(data):
    def expected(shift, **options):
        own = data["candidate"] + shift * (MONTHS.year > 2005)
        return vet(data, candidate=own, published="2005", **options)

    failed, thrived = expected(-0.01), expected(0.01)
    assert failed.in_sample == thrived.in_sample
    assert thrived.after_publication["months"] == 120
    assert (
        failed.expected_return
        < expected(0, end="2005-12").expected_return
        < thrived.expected_return
    )


def test_months_that_the_forecast_skips_are_counted(data):
    for published, skipped in (("1990", [240]), ("2019", [])):
        assert vet(data, published=published).left_out["count"].to_list() == skipped


def test_a_longer_twin_in_the_zoo_does_not_move_the_priors_years(data):
    zoo = data["zoo"].loc[:"2015"]
    twin = (data["candidate"] + 0.1 * noise(1)["trial0"]).rename("twin")
    inside, outside = vet(data, zoo=zoo.join(twin, how="outer")), vet(data, zoo=zoo)
    assert headline(inside) == pytest.approx(headline(outside))
    assert "returns end in 2015-12" in inside.summary()


def test_short_noise_trials_do_not_look_fertile(data):
    trials = noise(2000).iloc[-36:]
    result = vet(data, candidate=data["candidate"].iloc[-36:], trials=trials)
    assert result.model["genuine_share"] < 0.004


def test_a_mined_t_counts_for_less_in_a_short_sample(data):
    short, long = (
        vet(data, candidate=None, mean=1.0, t=3.8, sample_months=months, tried=400).model["p_noise"]
        for months in (36, 480)
    )
    assert short > long + 0.2


def test_direction_reverses_the_claim(data, result):
    assert headline(vet(data, candidate=-data["candidate"], direction=-1)) == headline(result)
    wrong_way = vet(data, candidate=-data["candidate"])
    assert wrong_way.verdict == "unproven" and wrong_way.expected_return < 0
    assert "reverse --direction" in " ".join(wrong_way.notes)


@pytest.mark.parametrize(
    ("option", "table", "column"),
    [
        ({"factors": "HML"}, "alphas", "alpha"),
        ({"benchmark": None}, "cumulative", "hedged"),
        ({"start": "1990-01"}, "percentiles", "candidate"),
        ({"end": "1999-12"}, "percentiles", "candidate"),
        ({"as_of": "2010-06"}, "forerunners", "mean_after"),
        ({"significance": 0.01}, "hurdles", "t"),
        ({"train_share": 0.4}, "alphas", "p_spanned"),
        ({"nw_lags": 0}, "sensitivity", "p_tradable"),
    ],
)
def test_each_option_changes_something(data, result, option, table, column):
    assert not vet(data, **option).tables()[table][column].equals(result.tables()[table][column])


def test_a_stock_level_signal_is_sorted_into_returns(data):
    rng = np.random.default_rng(3)
    signal = rng.standard_normal((120, 100))
    panel = pd.DataFrame(
        {
            "stock": np.tile(np.arange(100), 120),
            "when": MONTHS[-120:].astype(str).repeat(100),
            "gain": rng.normal(0.003 * signal, 0.08).ravel(),
            "score": signal.ravel(),
        }
    )
    columns = {"id": "stock", "month": "when", "returns": "gain", "timing": "lagged"}
    ranked = panel.sort_values("score").groupby("when")["gain"]
    for portfolio, count in (("deciles", 10), ("30/30", 30)):
        result = vet(data, candidate=panel, portfolio=portfolio, **columns)
        spread = ranked.apply(lambda gains, n=count: gains[-n:].mean() - gains[:n].mean())
        np.testing.assert_allclose(result.cumulative["ret"], 100 * spread)
    assert result.name == "score"
    assert vet(data, candidate=panel, **columns | {"timing": "same-month"}).in_sample["t"] < 2


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"candidate": None}, "--mean and --t"),
        ({"candidate": noise(2)}, "holds 2 series"),
        ({"candidate": noise(1) * 0}, "is constant"),
        ({"mean": 0.5, "t": 3}, "not both"),
        ({"candidate": None, "mean": 0.5, "t": -3}, "same sign"),
        ({"candidate": None, "mean": 0.005, "t": 3}, "in % a month"),
        ({"candidate": None, "mean": 0.5, "t": 3, "start": "1990"}, "--start needs"),
        ({"catalog": None, "as_of": "2010"}, "Give a --zoo, such as osap, whose --catalog"),
        ({"as_of": "1985-01"}, "0 anomalies .* 80 were not yet published"),
        ({"as_of": "1960-01"}, "begins in 1971-01"),
        ({"start": "2019-01"}, "has 24 returns"),
        ({"published": "1971-12"}, "12 returns up to its publication"),
        ({"published": "1960-12"}, "0 returns up to its publication"),
        ({"published": "2030"}, "--published is after"),
        ({"candidate": noise(1) / 100}, "divided by 100 twice"),
        ({"tried": 0}, "--tried"),
        ({"tried": 5, "trials": noise(3)}, "not both"),
        ({"trials": noise(3).iloc[500:], "as_of": "2005"}, "has no trial"),
        ({"benchmark": None, "train_share": 0.4}, "--train-share is for"),
        ({"direction": 0}, "--direction"),
        ({"weight": "size"}, "--weight applies only to a stock-level signal"),
        ({"benchmark": None, "factors": "HML"}, "No benchmark"),
    ],
)
def test_bad_input_is_refused(data, option, message):
    with refused(message):
        vet(data, **option)


def test_the_command_saves_what_the_function_returns(data, result, cli, tmp_path):
    frames = {**data, "benchmark": pd.concat(data["benchmark"], axis=1)}
    for name, frame in frames.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=name != "catalog", index_label="month")
    files = [part for name in list(frames)[1:] for part in (f"--{name}", f"{name}.csv")]
    done = cli("vet", "candidate.csv", *files, "--out", "run", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    loaded = factorzoo.load(tmp_path / "run")
    assert headline(loaded) == pytest.approx(headline(result))
    assert loaded.summary() in done.stdout
    assert "80 published anomalies in zoo.csv" in done.stdout
    assert list(loaded.figures()) == ["outlook", "forerunners", "cumulative", "sensitivity"]
