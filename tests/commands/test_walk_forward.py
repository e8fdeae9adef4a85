import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo import scan, walk_forward
from tests.helpers import refused
from tests.reference import evaluation as reference
from tests.reference.evaluation import known_zoo, values

ZOO, BENCHMARK = known_zoo(0, 210)
QUICK = {"max_size": 2, "threads": 1}
STABLE = {"stability": True, "bootstraps": 12, "q_grid": "0.1,0.3", "train_share_grid": [0.25]}
MONTH = pl.col("month")


@pytest.fixture(scope="module")
def result():
    return walk_forward(ZOO, BENCHMARK, **QUICK)


@pytest.fixture(scope="module")
def stable():
    return walk_forward(ZOO, BENCHMARK, **QUICK, **STABLE)


def earned(result, weighting, portfolio):
    return result.returns.filter(weighting=weighting, portfolio=portfolio)


def without(zoo, name, months):
    return zoo.with_columns(pl.when(~months).then(name))


def test_each_year_holds_what_a_scan_to_that_december_leaves(result):
    assert result.scans["as_of"].to_list() == [f"{year}-12" for year in range(1999, 2007)]
    then = scan(ZOO, BENCHMARK, start="1990-01", end="2002-12", max_size=2)
    found = result.statuses.filter(as_of="2002-12").select("name", "status", "stage")
    status = pl.col("status").replace("spanned", "removed")
    assert found.rows() == then.anomalies.select("name", status, "stage").sort("name").rows()

    groups = {"remaining": then.remaining, "removed": then.removed, "zoo": ZOO.columns[1:]}
    for portfolio in (*groups, "benchmark"):
        assets = values(BENCHMARK)
        equal = (values(ZOO, groups[portfolio]) if portfolio in groups else assets).mean(axis=1)
        assets = np.column_stack([assets, equal]) if portfolio in groups else assets
        _, scale, mean, _ = reference.posterior(assets[:156], 39, reference.kappa(39, 117))
        weights = np.linalg.solve(scale, mean)
        tangency = assets @ weights / abs(weights.sum())
        for weighting, expected in (("equal", equal), ("tangency", tangency)):
            year = earned(result, weighting, portfolio).filter(MONTH.str.starts_with("2003"))
            np.testing.assert_allclose(year["excess_return"], 100 * expected[156:168])


def test_known_alphas_are_found_with_statsmodels_errors(result):
    import statsmodels.api as sm

    remaining, removed = (
        earned(result, "equal", p)["excess_return"] for p in ("remaining", "removed")
    )
    design = sm.add_constant(values(BENCHMARK)[120:])
    fit = sm.OLS((remaining - removed).to_numpy(), design).fit(
        cov_type="HAC", cov_kwds={"maxlags": 3}
    )
    gap = result.differences.filter(weighting="equal", against="removed").row(0, named=True)
    assert (gap["months"], gap["lags"]) == (90, 3)
    assert (gap["alpha"], gap["alpha_se"]) == pytest.approx((fit.params[0], fit.bse[0]))
    assert 0.4 < gap["alpha"] < 1.0
    said = f"{fit.params[0]:.2f}% a month above the removed ones' (standard error {fit.bse[0]:.2f})"
    assert f"{said}. That is more than two standard errors." in result.page().finding
    assert "before the anomalies were published" in result.page().finding
    assert f"({fit.tvalues[0]:.2f})" in result.to_html()
    assert "spanned" not in result.summary()


def test_the_headline_sees_noise_and_reversals():
    noise = walk_forward(*known_zoo(0, 300, real=0, fake=30), q=0.15, **QUICK)
    assert "That could be chance" in noise.page().finding
    real, late = pl.col("^real.*$"), MONTH >= "2005-01"
    zoo, benchmark = known_zoo(0, 216)
    reversed_later = zoo.with_columns(real - 0.016 * late)
    finding = walk_forward(reversed_later, benchmark, min_months=180, **QUICK).page().finding
    assert "below the removed ones'" in finding


@pytest.mark.parametrize("start", [None, "1991-01"])
@pytest.mark.parametrize("future", ["changed", "absent"])
def test_the_future_does_not_move_the_past(start, future):
    names = ZOO.columns[1:]
    catalog = pl.DataFrame({"name": names, "published": [1995 + at % 11 for at in range(19)]})
    zoo = without(without(ZOO, "real_1", MONTH < "1992-06"), "fake_01", MONTH == "2001-04")
    past = MONTH <= "2003-12"
    other_zoo, other_benchmark = zoo.filter(past), BENCHMARK.filter(past)
    if future == "changed":
        new_zoo, new_benchmark = (table.filter(~past) for table in known_zoo(1, 210))
        new_zoo = without(
            without(new_zoo, "real_0", MONTH > "2004-01"), "fake_02", MONTH == "2004-01"
        )
        other_zoo = pl.concat([other_zoo, new_zoo])
        other_benchmark = pl.concat([other_benchmark, new_benchmark])
    first, second = (
        walk_forward(*data, catalog=catalog, start=start, **QUICK)
        for data in ((zoo, BENCHMARK), (other_zoo, other_benchmark))
    )
    for name, column in (("statuses", "as_of"), ("scans", "as_of"), ("returns", "month")):
        before = [run.tables()[name].filter(pl.col(column) <= "2003-12") for run in (first, second)]
        assert before[0].height
        assert_frame_equal(*before, check_exact=True)
    assert not first.returns.equals(second.returns)


def test_an_anomaly_enters_once_published_and_undated_ones_never():
    dates = dict.fromkeys(ZOO.columns[3:], "1985") | {"real_1": "2002-06", "real_2": "2030"}
    catalog = pl.DataFrame({"name": list(dates), "published": list(dates.values())})
    result = walk_forward(ZOO, BENCHMARK, catalog=catalog, **QUICK)
    unpublished = result.statuses.filter(name="real_1")["status"] == "unpublished"
    assert unpublished.to_list() == [True] * 3 + [False] * 5
    held = dict(earned(result, "equal", "zoo").select("month", "held").iter_rows())
    assert (held["2002-12"], held["2003-01"]) == (16, 17)
    listed = dict(result.left_out.select("item", "reason").iter_rows())
    assert "real_0" in listed["undated series"]
    assert "real_2" in listed["unpublished series"]
    assert "publication bias" not in " ".join(result.page().caveats)


def test_without_dates_the_result_says_so(result):
    assert not result.dated
    assert "publication bias is not removed" in " ".join(result.page().caveats)


def test_a_gap_while_held_is_counted_and_earns_nothing(result):
    gaps = MONTH.is_between(pl.lit("2003-05"), pl.lit("2003-06"))
    gappy = walk_forward(without(ZOO, "real_0", gaps), BENCHMARK, **QUICK)
    whole, broken = (earned(run, "equal", "remaining").filter(gaps) for run in (result, gappy))
    assert broken["missing"].to_list() == [1, 1]
    assert broken["held"].equals(whole["held"])
    lost = 100 * ZOO.filter(gaps)["real_0"] / whole["held"]
    np.testing.assert_allclose(broken["excess_return"], whole["excess_return"] - lost)
    row = gappy.left_out.filter(item="returns missing while held").row(0)
    assert row[1:] == (2, "Each counts as 0: real_0 (2).")
    assert gappy.statuses.filter(name="real_0")["status"][3:5].to_list() == [
        "remaining",
        "untested",
    ]


def test_years_with_nothing_to_hold_or_scan_stay_empty(tmp_path):
    zoo, benchmark = known_zoo(2, 210, real=3, fake=0)
    zoo = without(zoo, pl.exclude("month"), MONTH == "2004-02")
    result = walk_forward(zoo, benchmark, q=0.01, out=tmp_path, **QUICK)
    assert result.scans["tested"].to_list() == [3] * 5 + [0] * 3
    assert result.performance.filter(weighting="equal")["months"].to_list() == [60, 0, 60, 60]
    assert "too few to compare" in result.page().finding


@pytest.mark.parametrize(
    "change",
    [
        {"q": 0.05},
        {"max_size": 1},
        {"train_share": 0.5},
        {"max_groups": 19},
        {"min_months": 150},
        {"start": "1991-01"},
        {"end": "2005-06"},
        {"factors": "F0"},
        {"nw_lags": 0},
    ],
)
def test_each_option_changes_the_performance(result, change):
    other = walk_forward(ZOO, BENCHMARK, **QUICK | change)
    assert not other.performance.equals(result.performance)
    assert ("scans stopped before" in other.summary()) == ("max_groups" in change)


def test_stability_counts_the_scans_that_remove_each_anomaly(stable, result):
    assert result.stability.is_empty()
    window = {"start": "1990-01", "end": "2006-12", "max_size": 2}
    removed = [scan(ZOO, BENCHMARK, q=q, **window).removed for q in (0.1, 0.3)]
    for name, share in stable.stability.select("name", "grid_share").iter_rows():
        assert share == np.mean([name in names for names in removed])
    means = stable.stability.group_by(pl.col("name").str.head(4)).agg(pl.mean("bootstrap_share"))
    shares = dict(means.iter_rows())
    assert shares["real"] < 0.1 < 0.5 < shares["fake"]
    assert stable.stability_scans["kind"].to_list() == ["bootstrap"] * 12 + ["grid"] * 2


@pytest.mark.parametrize("change", [{"seed": 1}, {"block_months": 3}, {"bootstraps": 5}])
def test_each_bootstrap_option_changes_the_shares(stable, change):
    other = walk_forward(ZOO, BENCHMARK, **QUICK, **STABLE | change)
    assert not other.stability.equals(stable.stability)


def test_a_grid_cell_with_too_few_months_is_counted():
    options = STABLE | {"train_share_grid": "0.01,0.25"}
    result = walk_forward(ZOO, BENCHMARK, **QUICK, **options)
    assert result.left_out.select("item", "count").rows() == [("stability scans", 2)]
    assert set(result.stability["grid_share"]) <= {0.0, 0.5, 1.0}
    assert "Too few months" in result.to_html()


def test_threads_and_a_cluster_give_the_same_tables(stable, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"max_size": 2, **STABLE}
    local = {"processes": False, "n_workers": 2, "protocol": "tcp://", "host": "127.0.0.1"}
    local |= {"dashboard_address": "127.0.0.1:0", "local_directory": str(tmp_path)}
    with distributed.Client(**local, set_as_default=False) as client:
        spread = walk_forward(ZOO, BENCHMARK, cluster=client, **options)
    for other in (spread, walk_forward(ZOO, BENCHMARK, threads=2, **options)):
        for name, table in stable.tables().items():
            assert_frame_equal(other.tables()[name], table, check_exact=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_months": 240}, "210 months, 1990-01 to 2007-06"),
        ({"end": "1999-12"}, "Nothing can be held"),
        ({"min_months": 12}, "as of 1990-12 was refused. Too few months"),
        ({"start": "1980-01"}, "1980-01 is outside"),
        ({"max_groups": 5}, "--max-groups"),
        ({"train_share": 1.5}, "--train-share"),
        ({"bootstraps": 10}, "need --stability"),
        ({"stability": True, "bootstraps": 10**9}, "--bootstraps must be .* at most 100,000"),
        ({"seed": 3}, "need --stability"),
        ({"stability": True, "q_grid": "10,20"}, "--q-grid"),
        ({"stability": True, "block_months": 60}, "51 training months"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with refused(message):
        walk_forward(ZOO, BENCHMARK, **QUICK | options)


def test_a_gap_in_the_benchmark_is_refused():
    with refused("F1 has no return in 2001-04"):
        walk_forward(ZOO, without(BENCHMARK, "F1", MONTH == "2001-04"))


def test_the_command_saves_what_the_function_returns(stable, cli, tmp_path):
    ZOO.write_csv(tmp_path / "zoo.csv")
    BENCHMARK.write_csv(tmp_path / "benchmark.csv")
    options = "--max-size 2 --stability --bootstraps 12 --q-grid 0.1,0.3 --train-share-grid 0.25"
    arguments = f"walk-forward zoo.csv --benchmark benchmark.csv --out out {options}"
    run = cli(*arguments.split(), cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    saved = factorzoo.load(tmp_path / "out")
    assert saved.summary() in run.stdout
    for name, table in stable.tables().items():
        assert_frame_equal(saved.tables()[name], table)


def test_jkp_leaves_out_its_undated_series(shared, jkp, ff6):
    catalog = shared / "jkp" / "factor_details.xlsx"
    result = walk_forward(jkp, ff6, catalog=catalog, start="1985-01", max_size=2)
    assert result.left_out.select("item", "count").rows() == [("undated series", 11)]
    assert result.scans["tested"].is_sorted()
    assert result.scans["tested"][-1] == 142


@pytest.mark.parametrize(("end", "judged"), [("2000-08", False), ("2002-12", True)])
def test_a_short_holding_period_gets_no_standard_errors(end, judged):
    short = walk_forward(ZOO, BENCHMARK, end=end, **QUICK)
    gap = short.differences.filter(weighting="equal", against="removed").row(0, named=True)
    assert gap["alpha"] is not None
    assert [gap[f"{name}_se"] is not None for name in ("mean", "alpha", "sharpe")] == [judged] * 3
    assert ("too few to compare" in short.page().finding) != judged
