import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats
from statsmodels.stats.multitest import multipletests

import factorzoo
from factorzoo import audit
from factorzoo.data.files.months import format_months
from factorzoo.simulation.trials import simulate_search
from tests.helpers import refused

SMALL = {"trials": 24, "families": 6, "days": 756}
NOISE = simulate_search(**SMALL).trials
SKILL = simulate_search(**SMALL, sharpe=3).trials
LOG = {"periods": 1250, "periods_per_year": 250}


def sharpe(returns, periods_per_year=252):
    return returns.mean() / returns.std() * periods_per_year**0.5


@pytest.fixture(scope="module")
def result():
    return audit(SKILL)


def test_a_true_family_is_found(result):
    ratios = {name: sharpe(SKILL[name]) for name in SKILL.columns[1:]}
    best = max(ratios, key=ratios.get)
    assert (result.verdict, result.best) == ("real", best)
    assert sorted(result.survivors) == SKILL.columns[1:5]
    assert result.trials["mean"][0] == pytest.approx(100 * SKILL[best].mean())
    assert result.interval[0] < 3 < result.interval[1]
    assert result.luck_sharpe < result.needed_sharpe < result.sharpe
    assert result.p_overfit < 0.05
    assert result.clusters["trials"].to_list() == [4] * 6
    assert result.clusters["survivors"].to_list() == [4, 0, 0, 0, 0, 0]
    assert 6 < result.effective_trials < 24
    assert result.page().finding.startswith(
        f"The best of 24 trials, {best}, beats luck, assuming that no trial was built on the "
        f"others' results. Its Sharpe ratio of {ratios[best]:.2f} compares with "
        f"{result.luck_sharpe:.2f} that luck gives"
    )


@pytest.mark.parametrize("seed", range(3))
def test_noise_does_not_beat_luck(seed):
    found = audit(simulate_search(trials=40, families=40, days=504, seed=seed).trials)
    assert (found.verdict, found.survivors, found.effective_trials) == ("unproven", [], 40)
    assert "does not beat luck" in found.page().finding
    assert "It may well be worth nothing." in found.page().finding
    assert found.expected_sharpe < found.sharpe / 2
    assert found.luck_sharpe == pytest.approx(2.16 / 2**0.5, rel=0.06)


def test_the_needed_sharpe_ratio_is_where_the_verdict_turns():
    found = audit(NOISE)
    daily = NOISE[found.best].std() / 252**0.5
    for margin, verdict in ((-0.01, "unproven"), (0.01, "real")):
        lift = (found.needed_sharpe + margin - found.sharpe) * daily
        assert audit(NOISE.with_columns(pl.col(found.best) + lift)).verdict == verdict


def test_copies_are_one_trial_and_one_trial_is_no_search():
    one = SKILL.select("date", "trial_01")
    copies = one.with_columns((pl.col("trial_01") * (1 + i / 9)).alias(f"c{i}") for i in range(9))
    alone, copied = audit(one), audit(copies)
    assert "trial_01, beats luck, assuming that nothing else was tried" in alone.finding
    for name in ("p_best", "deflated_sharpe", "expected_sharpe", "effective_trials"):
        assert getattr(copied, name) == pytest.approx(getattr(alone, name), rel=1e-3)
    assert (alone.p_overfit, copied.p_overfit, copied.clusters.height) == (None, None, 1)


def test_a_leak_is_suspect_and_gets_no_probability():
    leak = pl.col("trial_05") * (pl.col("trial_05") + pl.col("trial_12")).sign()
    found = audit(NOISE.with_columns(leak))
    assert (found.verdict, found.best, found.survivors) == ("suspect", "trial_05", [])
    assert "too good to be true" in found.page().finding
    assert "%" not in found.summary()


def test_trials_that_all_lose_are_neither_suspect_nor_real():
    found = audit(NOISE.with_columns(pl.exclude("date") - 0.003))
    assert found.verdict == "unproven"
    assert "no trial made money" in found.page().finding


def test_short_samples_say_how_little_they_show():
    assert "60 days can show little" in audit(NOISE.head(60)).page().caveats[0]
    with refused("has 30 daily returns to test, and an audit needs 36"):
        audit(NOISE.head(30))


def test_a_benchmark_explains_a_trial_that_only_holds_it():
    market = SKILL.select("date", market="trial_01")
    trials = NOISE[:, [0, *range(5, 25)]].with_columns(pl.col("trial_09") / 4 + market["market"])
    assert audit(trials).survivors == ["trial_09"]
    hedged = audit(trials, market.slice(100))
    assert (hedged.verdict, hedged.trials["periods"].max()) == ("unproven", 656)
    assert "hedged Sharpe ratio" in hedged.page().finding
    assert hedged.left_out["count"].to_list() == [100 * 20]


def test_trials_may_start_late_and_unusable_ones_are_named():
    row = pl.int_range(pl.len())
    late, brief = pl.when(row >= 400).then("trial_01"), pl.when(row >= 740).then("trial_02")
    found = audit(SKILL.with_columns(late, brief))
    own = found.trials.filter(name="trial_01").row(0, named=True)
    assert (own["periods"], own["start"]) == (356, str(SKILL["date"][400]))
    assert own["sharpe"] == pytest.approx(sharpe(SKILL["trial_01"][400:]))
    assert found.left_out["reason"][0] == "fewer than 36 returns, but counted as tried: trial_02"
    assert found.settings["tried"] == 24


@pytest.mark.parametrize("per_year", [12, 52])
def test_other_frequencies_are_annualised_by_their_own(per_year):
    weeks = NOISE["date"].gather_every(5)[:120]
    dates = weeks if per_year == 52 else format_months(12 * 2000 + np.arange(120))
    found = audit(NOISE[:120, 1:].with_columns(dates))
    assert found.sharpe == pytest.approx(sharpe(NOISE[found.best][:120], per_year))


def test_trials_need_no_dates(result):
    plain = pd.DataFrame(SKILL[:, 1:].to_dict(as_series=False))
    found = audit(plain, periods_per_year=252)
    assert_frame_equal(found.trials.drop("start"), result.trials.drop("start"))
    assert (found.window, found.trials["start"][0]) == (None, "row 1")
    assert audit(plain.to_numpy(), periods_per_year=252).sharpe == pytest.approx(result.sharpe)
    for per_year in (12, 52):
        slower = audit(plain, periods_per_year=per_year)
        assert slower.sharpe == pytest.approx(sharpe(plain[slower.best], per_year))
    dated = audit(NOISE, SKILL.select("date", f="trial_24").with_columns(pl.col("f").reverse()))
    by_row = audit(NOISE[:, 1:], SKILL.select(f="trial_24").reverse(), periods_per_year=252)
    assert (by_row.sharpe, by_row.p_best) == (dated.sharpe, dated.p_best)


def test_trials_that_move_together_are_sent_to_a_benchmark(result):
    assert "just the market's premium" in " ".join(audit(SKILL[:, :5]).headline().caveats)
    assert "premium" not in result.summary()


def test_a_verdict_that_rests_on_the_risk_free_rate_gives_the_other_reading():
    calm = NOISE.select("date", pl.col("trial_01", "trial_09") / 10 + 0.03 / 252)
    found = audit(calm)
    assert found.verdict == "real"
    assert "taken off, 0 of 2 trials beat luck" in found.headline().caveats[0]


def test_the_headline_says_what_returns_were_taken_to_be(result):
    assert result.page().finding.endswith("long-short, or in excess of the risk-free rate.")
    assert "risk-free" not in audit(factorzoo.Source(SKILL, returns="excess")).page().finding


def test_unlike_trials_get_no_table_of_clusters(result):
    assert "clusters" in result.page().tables
    assert "clusters" not in audit(NOISE[:, [0, 1, 5, 9]]).page().tables


def test_what_follows_the_end_changes_nothing():
    early = SKILL.filter(pl.col("date").dt.year() < 2024)
    assert_frame_equal(audit(SKILL, end="2023").trials, audit(early).trials)


def test_the_seed_decides_the_draws(result):
    assert_frame_equal(audit(SKILL).trials, result.trials)
    assert not audit(SKILL, seed=1).luck.equals(result.luck)


def test_a_log_gives_the_published_figure_and_holms_p_values():
    rest = stats.norm.ppf((np.arange(99) + 0.5) / 99)
    rest *= ((0.5 * 99 - 2.5**2 * 0.99) / (rest @ rest)) ** 0.5
    log = pl.DataFrame({"Sharpe ratio": [2.5, *rest], "skewness": -3, "kurtosis": 10})
    found = audit(log, **LOG)
    assert found.deflated_sharpe == pytest.approx(0.9004, abs=5e-5)
    p = stats.t.sf(found.trials["sharpe"] * 5**0.5, 1249)
    np.testing.assert_allclose(found.trials["p_adjusted"], multipletests(p, method="holm")[1])
    assert (found.best, found.verdict, found.p_overfit) == ("trial 1", "real", None)
    assert "A log cannot show" in " ".join(found.page().caveats)


def test_a_log_may_be_a_named_series():
    assert audit(pd.Series({"slow": 0.2, "fast": 1.5}), **LOG).survivors == ["fast"]
    assert audit(pd.DataFrame({"sharpe": {"slow": 0.2, "fast": 1.5}}), **LOG).best == "fast"


def test_a_failed_run_in_a_log_still_counts_as_tried():
    log = pl.DataFrame({"name": ["a", "b", "c"], "sharpe": [0.9, None, 0.1]})
    assert audit(log, **LOG).p_best == audit([0.9, 0, 0.1], **LOG).p_best


@pytest.mark.parametrize("failure", ["", "inf", "-inf", "failed", "#DIV/0!", "-100", "-10", "1e9"])
def test_failures_count_as_tried_and_nothing_else(failure, tmp_path):
    ratios = ["0.4", failure, "1.4", "-0.3", failure, failure]
    lines = [f"{number},{ratio}\n" for number, ratio in enumerate(ratios)]
    (tmp_path / "log.csv").write_text("".join(["number,sharpe\n", *lines]))
    found, plain = audit(tmp_path / "log.csv", **LOG), audit([0.4, 1.4, -0.3], tried=6, **LOG)
    assert (found.best, found.settings["tried"], found.left_out["count"][0]) == ("2", 6, 3)
    assert (found.p_best, found.deflated_sharpe) == (plain.p_best, plain.deflated_sharpe)


@pytest.mark.parametrize(("code", "count"), [(0, 20), (-1, 6), (-2, 4), (-9.99, 1)])
def test_small_codes_for_failure_are_known_by_piling_up(code, count):
    ratios = [*np.random.default_rng(0).normal(0, 0.6, 30).round(3), 1.7]
    found, plain = audit(ratios + [code] * count, **LOG), audit(ratios, tried=31 + count, **LOG)
    assert (found.p_best, found.deflated_sharpe) == (plain.p_best, plain.deflated_sharpe)


def test_a_coarsely_rounded_log_keeps_its_zeros():
    assert audit(np.random.default_rng(0).normal(0, 0.6, 200).round(1), **LOG).trials.height == 200


def test_failed_trials_at_the_end_of_a_log_are_no_footnote():
    log = pl.DataFrame({"name": ["fast", "slow one", "last one"], "sharpe": [1.0, None, None]})
    assert audit(log, **LOG).settings["tried"] == 3
    assert audit([1.0, None, np.inf], **LOG).settings["tried"] == 3


def test_a_summary_row_is_no_trial_but_a_trial_may_have_its_name():
    names = ["a", "b", "max", "Average", "Total (3 trials)"]
    found = audit(pl.DataFrame({"name": names, "sharpe": [0.6, 0.4, 0.9, 0.5, 1.9]}), **LOG)
    assert found.trials["name"].to_list() == ["max", "a", "b"]


def test_a_grid_names_its_trials(tmp_path):
    index = pd.MultiIndex.from_product([[4, 16], [30, 60]], names=["quick", "slow"])
    grid = pd.Series([0.1, 0.2, 0.3, 1.5], index, name="sharpe_ratio")
    grid.to_frame().to_parquet(tmp_path / "grid.parquet")
    for log in (grid, grid.to_frame(), tmp_path / "grid.parquet"):
        assert audit(log, **LOG).best == "(16, 60)"


@pytest.mark.parametrize(
    ("trials", "options", "message"),
    [
        (pl.DataFrame({"name": ["a"], "sharpe": [1.0]}), {}, "give --periods 1260"),
        ([1.0, 0.5], {}, "give --periods 1260"),
        ([1.0, 0.5], {"periods": 500}, "--periods-per-year 252"),
        ([1.0, 0.5], LOG | {"benchmark": NOISE}, "--benchmark cannot apply"),
        (pl.DataFrame({"sharpe": [1.0], "kurtosis": [0.2]}), LOG, "add 3"),
        (NOISE, LOG, "leave out --periods"),
        (NOISE[:, 1:], {}, "as in --periods-per-year 252"),
        (NOISE[:, 1:], {"periods_per_year": 4}, "daily, weekly or monthly"),
        (NOISE[:, 1:], {"periods_per_year": 252, "end": "2023"}, "without dates"),
        (NOISE[:, 2:], {"periods_per_year": 252, "benchmark": NOISE[:, :2]}, "cannot be matched"),
        (NOISE[:, 2:], {"periods_per_year": 252, "benchmark": NOISE[9:, 1:2]}, "the same rows"),
        (NOISE.select(sharpe="trial_01"), {"periods_per_year": 252}, "give --periods 1260"),
        (NOISE, {"periods_per_year": 12}, "has daily dates"),
        (NOISE, {"bootstraps": 10}, "no p-value can reach 0.05"),
        (NOISE, {"significance": 1e-6}, "too much memory"),
        (NOISE, {"start": "2030"}, "Check --start"),
        (NOISE, {"holdout": "2030"}, "Change --holdout"),
        (NOISE, {"holdout": "2024", "finalists": "nobody"}, "--finalists names nobody"),
        (NOISE, {"finalists": "trial_01"}, "needs --holdout"),
        ([1.0, 0.5], LOG | {"holdout": "2024"}, "--holdout cannot apply"),
        (NOISE, {"factors": "mkt"}, "needs --benchmark"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused(trials, options, message):
    with refused(message):
        audit(trials, **options)


def test_the_command_saves_what_the_function_returns(result, cli, tmp_path):
    SKILL.write_csv(tmp_path / "trials.csv")
    done = cli("audit", tmp_path / "trials.csv", "--out", tmp_path / "run")
    assert done.returncode == 0, done.stderr
    saved = factorzoo.load(tmp_path / "run")
    assert saved.summary() == result.summary()
    assert saved.summary() in done.stdout
    assert saved.halves.height == 12_870
    assert set(saved.page().charts) == {"luck", "overfitting"}
