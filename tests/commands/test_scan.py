import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo.simulation.zoo import simulate_zoo
from tests.helpers import refused

WINDOW = {"start": "1985-01", "end": "2024-12"}


@pytest.fixture(scope="module")
def small():
    return simulate_zoo(anomalies=20, factors=3, seed=2)


def test_the_reference_command(cli, shared, jkp, ff6, tmp_path):
    benchmark = ["--benchmark", ff6[0], "--benchmark", ff6[1]]
    catalog = ["--catalog", shared / "jkp" / "cluster_labels.csv"]
    window = ["--start", "1985-01", "--end", "2024-12"]
    done = cli("scan", jkp, *benchmark, *catalog, *window, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    stages = pl.read_csv(tmp_path / "stages.csv")
    assert stages["groups"].to_list() == [153, 8778, 37820, 557845, 2598960, 20358520]
    assert stages["selected"].to_list() == [20, 1487, 0, 6, 0, 0]
    assert stages["removed"].to_list() == [20, 71, 0, 10, 0, 0]
    result = factorzoo.load(tmp_path)
    lfdrs = dict(result.anomalies.select("name", "lfdr").iter_rows())
    expected = {"cop_at": 0.99997126, "ret_12_1": 0.77102357, "be_me": 0.42437192}
    assert {name: lfdrs[name] for name in expected} == pytest.approx(expected, abs=1e-8)
    assert len(result.removed) == 101 and 51 <= len(result.spanned) < 80
    said = " ".join(done.stdout.split())
    assert "removes 101 of the 153 anomalies tested over 1985-01 to 2024-12, and 52 remain" in said
    assert f"Of the removed, {len(result.spanned)} are shown" in said
    themes = result.page().tables["themes"].frame
    assert themes["theme", "removed", "share_removed"].row(-1) == ("Total", 101, 101 / 153)
    assert themes["share_removed"][:-1].equals(result.themes["share_removed"])
    assert result.anomaly_lfdr == pytest.approx(0.39, abs=0.005)
    assert result.group_efdr <= 0.2
    assert result.themes.height == 13
    manifest = json.loads((tmp_path / "run.json").read_text())
    assert manifest["window"] == ["1985-01", "2024-12"]
    assert all(len(record["sha256"]) == 64 for record in manifest["inputs"])


def test_the_building_blocks_give_the_reference_values(jkp, ff6):
    everything = "Mkt-RF,SMB,HML,RMW,CMA,Mom"
    assert factorzoo.log_evidence(ff6, everything, **WINDOW) == pytest.approx(4478.975130, abs=1e-6)
    assert factorzoo.log_evidence(ff6, "Mkt-RF", **WINDOW) == pytest.approx(4469.374846, abs=1e-6)
    pair = factorzoo.lfdr(jkp, ff6, ["qmj", "be_me"], **WINDOW)
    triple = factorzoo.lfdr(jkp, ff6, "ret_12_1,be_me,at_gr1", **WINDOW)
    assert (pair, triple) == pytest.approx((0.99761757, 0.72275290), abs=1e-8)
    table = factorzoo.splits(jkp, ff6, "be_me", **WINDOW)
    assert (table.height, table["group_spanned"].sum()) == (127, 63)
    # Models 7, 13, 33 and 120 of the paper's Table A.1.
    assert table["unspanned"].gather([6, 12, 32, 119]).to_list() == [
        "be_me",
        "Mkt-RF, be_me",
        "Mkt-RF, SMB, be_me",
        everything.replace(",", ", "),
    ]


def test_osap_needs_a_window_and_gets_a_proposal_that_works(shared, ff6):
    osap = shared / "osap" / "PredictorLSretWide.csv"
    with refused(r"share only 79 months.*untested: ") as caught:
        factorzoo.scan(osap, ff6)
    words = caught.value.with_flags.split()
    start, end, tested = (words[words.index(key) + 1] for key in ("--start", "--end", "test"))
    result = factorzoo.scan(osap, ff6, start=start, end=end, max_size=1)
    assert result.stages["candidates"][0] == int(tested)
    assert len(factorzoo.scan(osap, ff6, max_size=1, **WINDOW).untested) == 212 - 183


def test_a_removed_anomaly_names_its_group_and_that_groups_lfdr(small):
    result = factorzoo.scan(small.zoo, small.benchmark, max_size=3)
    later = result.anomalies.filter(pl.col("stage") > 1)
    assert later.height
    for row in later.iter_rows(named=True):
        assert row["name"] in row["group"].split(", ")
        expected = factorzoo.lfdr(small.zoo, small.benchmark, row["group"])
        assert row["group_lfdr"] == pytest.approx(expected, abs=1e-9)


def test_other_levels_of_q_match_scans_at_those_levels(small):
    table = factorzoo.scan(small.zoo, small.benchmark, max_size=1).other_q
    for q, removed in table.select("q", "removed").iter_rows():
        assert len(factorzoo.scan(small.zoo, small.benchmark, max_size=1, q=q).removed) == removed


def test_order_frames_and_threads_change_no_bit(small):
    plain = factorzoo.scan(small.zoo, small.benchmark, threads=1)
    zoo = small.zoo.select(reversed(small.zoo.columns)).reverse().to_pandas().set_index("month")
    factors = [small.benchmark.select("month", name) for name in ("F3", "F1", "F2")]
    other = factorzoo.scan(zoo, factors, threads=3)
    assert_frame_equal(other.anomalies, plain.anomalies, check_exact=True)
    assert_frame_equal(other.stages, plain.stages, check_exact=True)


@pytest.mark.parametrize(
    "option",
    [
        {"factors": "f1,F2"},
        {"start": "1990"},
        {"end": "2020-06"},
        {"q": 0.3},
        {"max_size": 2},
        {"train_share": 0.4},
        {"max_groups": 20},
    ],
    ids=lambda option: next(iter(option)),
)
def test_each_option_changes_the_stages(small, option):
    plain = factorzoo.scan(small.zoo, small.benchmark)
    assert not factorzoo.scan(small.zoo, small.benchmark, **option).stages.equals(plain.stages)


def test_a_stage_past_the_limit_is_not_started(small):
    result = factorzoo.scan(small.zoo, small.benchmark, max_groups=20)
    assert not result.complete and result.stages.height == 1
    assert f"--max-groups {result.next_groups}" in " ".join(result.summary().split())
    assert "incomplete" in result.to_html()


def with_gap(frame, name):
    return frame.with_columns(pl.when(pl.col("month") != "2000-05").then(name))


def test_gaps_are_never_closed_up(small):
    zoo = with_gap(small.zoo, "sim_03")
    with refused("sim_03 has no return in 2000-05"):
        factorzoo.scan(zoo, small.benchmark)
    result = factorzoo.scan(zoo, small.benchmark, **WINDOW)
    assert result.untested == ["sim_03"]
    assert "2000-05" in result.anomalies.filter(name="sim_03")["reason"][0]
    assert result.left_out["item"].to_list() == ["sim_03"]
    with refused("F2 has no return in 2000-05"):
        factorzoo.scan(small.zoo, with_gap(small.benchmark, "F2"))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda zoo, factors: zoo["sim_02"] * -2, "zzz repeats sim_02"),
        (lambda zoo, factors: zoo["sim_02"] * 0 + 0.01, "zzz is constant"),
        (lambda zoo, factors: zoo["sim_02"] - zoo["sim_09"], "sim_02, sim_09, zzz are collinear"),
        (lambda zoo, factors: factors["F1"] + factors["F2"], "zzz is a duplicate of a benchmark"),
    ],
)
def test_degenerate_series_are_named(small, make, message):
    zoo = small.zoo.with_columns(zzz=make(small.zoo, small.benchmark))
    with refused(message):
        factorzoo.scan(zoo, small.benchmark)
    assert factorzoo.scan(factorzoo.Source(zoo, drop="zzz"), small.benchmark, max_size=1).complete


def test_a_dependency_larger_than_any_group_is_harmless(small):
    zoo = small.zoo.with_columns(mean=pl.mean_horizontal(pl.exclude("month")))
    assert np.isfinite(factorzoo.scan(zoo, small.benchmark).anomalies["lfdr"].to_numpy()).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "2023-01", "end": "2024-12"}, "Too few months: of 24, 6 would set the prior"),
        ({"start": "1970-01"}, "--start 1970-01 is outside 1985-01 to 2024-12"),
        ({"start": "2020-01", "end": "2010-01"}, "is after --end"),
        ({"start": "soon"}, "--start: 'soon' is not a date"),
        ({"factors": "F9"}, "no series 'F9'"),
        ({"q": 20}, "write 0.2"),
        ({"export": "pdf"}, "--export needs --out"),
        ({"catalog": pl.DataFrame({"name": ["other"]})}, "names none of the series"),
    ],
)
def test_bad_settings_get_a_message(small, options, message):
    with refused(message):
        factorzoo.scan(small.zoo, small.benchmark, **options)


def test_the_risk_free_rate_is_no_factor(small):
    with refused("risk-free rate, not a factor"):
        factorzoo.scan(small.zoo, small.benchmark.with_columns(RF=0.003), factors="F1,RF")


def test_a_collinear_benchmark_is_named(small):
    benchmark = small.benchmark.with_columns(F4=pl.col("F1") - pl.col("F3"))
    with refused("F4 is constant or a combination of the factors before it"):
        factorzoo.scan(small.zoo, benchmark)


def test_more_than_ten_factors_are_refused():
    world = simulate_zoo(anomalies=3, factors=11)
    for analysis in (factorzoo.scan, factorzoo.walk_forward):
        with refused("--factors"):
            analysis(world.zoo, world.benchmark)


def test_a_zoo_of_one_runs_through_empty_stages(small, tmp_path):
    result = factorzoo.scan(small.zoo.select("month", "sim_01"), small.benchmark, out=tmp_path)
    assert result.stages["groups"].to_list() == [1, 0, 0, 0, 0, 0]
