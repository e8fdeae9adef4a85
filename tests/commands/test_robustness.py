import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo import robustness, scan
from factorzoo.simulation.zoo import simulate_zoo
from tests.helpers import refused

WORLD = simulate_zoo(anomalies=20, factors=3, alpha_share=0, seed=1)
FACTORS = WORLD.benchmark
MODELS = {"Two": FACTORS.drop("F3"), "Three": FACTORS.with_columns(pl.col("F3") + 0.02)}
QUICK = {"max_size": 2, "threads": 1}
LATE = np.arange(480) >= 240


def planted():
    """Noise, and series whose alphas last, fade, reverse, or come from the third factor."""
    noise = np.random.default_rng(0).normal(0, 0.01, (6, 480))
    return WORLD.zoo.with_columns(
        steady=0.016 + noise[0],
        solid=0.011 + noise[1],
        wrong_way=-0.018 + noise[2],
        fades=0.008 * ~LATE + noise[3] - noise[3, 300:].mean(),
        reverses=np.where(LATE, -0.024, 0.008) + noise[4],
        hidden=FACTORS["F3"].to_numpy() + 0.02 + 0.3 * noise[5],
    )


ZOO = planted()


@pytest.fixture(scope="module")
def result():
    return robustness(ZOO, model=MODELS, **QUICK)


def test_the_headline_names_what_holds_and_nothing_else(result):
    assert result.holding == ["steady", "wrong_way", "solid"]
    page = result.page()
    assert page.finding.startswith(
        "Across 2 models, 3 periods in 1985-01 to 2024-12 and 3 settings"
    )
    assert "3 of 26 anomalies hold throughout: steady, wrong_way (negative), solid." in page.finding
    # The planted Sharpe ratios are beyond any real anomaly's, which is the graver thing to say.
    assert "Take solid, steady, wrong_way as suspect" in page.finding
    assert page.caveats[0] == "1 more remains in every scan, but without such an alpha: reverses."
    assert [fact.value for fact in page.facts[:2]] == ["3", "4"]


def test_the_grid_shows_where_each_one_fails(result):
    def remains_in(name, key):
        own = (
            result.grid.filter(name=name).group_by(key).agg(pl.col("status").eq("remaining").all())
        )
        return set(own.filter("status")[key])

    assert remains_in("hidden", "model") == {"Two"}
    assert "2005–2024" not in remains_in("fades", "subperiod") >= {"1985–2004"}
    row = result.anomalies.row(by_predicate=pl.col("name") == "reverses", named=True)
    assert (row["lowest_alpha"], row["highest_alpha"]) == pytest.approx((-2.4, 0.8), abs=0.15)
    survival = result.page().tables["survival"]
    assert survival.frame.filter(name="steady").select(list(survival.columns)).row(0) == (
        ("steady", *[3] * 6, 18, True)
    )


@pytest.mark.parametrize("at", [0, 5, 16])
def test_each_cell_is_that_scan(result, at):
    cell = result.scans.row(at, named=True)
    options = {name: cell[name] for name in ("start", "end", "q", "train_share")}
    alone = scan(ZOO, MODELS[cell["model"]], **options, **QUICK)
    own = result.grid.filter(**{key: cell[key] for key in ("model", "subperiod", "train_share")})
    columns = "name", "status", "stage", "alpha", "t"
    assert_frame_equal(own.select(columns), alone.anomalies.select(columns))
    assert (cell["remaining"], cell["spanned"]) == (len(alone.remaining), len(alone.spanned))


@pytest.mark.parametrize("seed", range(3))
def test_nothing_holds_in_noise_even_if_nothing_is_removed(seed):
    noise = simulate_zoo(anomalies=25, factors=2, alpha_share=0, seed=seed)
    result = robustness(noise.zoo, noise.benchmark, q_grid="0.001", **QUICK)
    assert result.anomalies["always_remains"].all()
    assert "none of 25 anomalies holds throughout" in result.page().finding


@pytest.mark.parametrize(
    ("options", "periods"),
    [
        ({"subperiods": 1}, ["1985–2024"]),
        (
            {"subperiods": "3", "start": "1995"},
            ["1995–2024", "1995–2004", "2005–2014", "2015–2024"],
        ),
        ({"subperiods": "1990:1999, 1995-07:2020-06"}, ["1990–1999", "1995-07 to 2020-06"]),
    ],
)
def test_subperiods_are_counted_or_named(options, periods):
    result = robustness(ZOO, FACTORS, train_share_grid=[0.25], **options, **QUICK)
    assert result.scans["subperiod"].to_list() == periods


def test_the_window_is_the_months_that_all_models_share():
    result = robustness(ZOO, FACTORS, model={"Short": FACTORS.head(456)}, subperiods=1, **QUICK)
    assert result.window == ("1985-01", "2022-12")
    assert result.scans["model"].unique(maintain_order=True).to_list() == ["Benchmark", "Short"]


def test_a_series_with_a_gap_is_tested_where_it_can_be_and_never_holds():
    zoo = ZOO.with_columns(pl.when(pl.col("month") != "2010-05").then("steady"))
    result = robustness(zoo, FACTORS, start="1985", end="2024", train_share_grid="0.25", **QUICK)
    statuses = result.grid.filter(name="steady")["status"].to_list()
    assert statuses == ["untested", "remaining", "untested"]
    assert "steady" not in result.holding and "of 25 anomalies" in result.page().finding
    assert "steady" in result.left_out["reason"].item()
    assert sum(int(fact.value) for fact in result.page().facts[1:4]) == 25


def test_incomplete_scans_reach_the_headline():
    assert "incomplete" in robustness(ZOO, FACTORS, max_groups=26, **QUICK).page().finding


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"benchmark": None}, "Add --model or --benchmark"),
        ({"benchmark": None, "model": MODELS, "factors": "F1"}, "--factors picks"),
        ({"model": {"Big": simulate_zoo(anomalies=2, factors=11).benchmark}}, "Big has 11 factors"),
        ({"subperiods": 0}, "--subperiods must be"),
        ({"subperiods": 20}, "has 24 months, and an alpha needs 36"),
        ({"subperiods": "1990"}, "as in 1985:2004"),
        ({"subperiods": "1990-01"}, "has no colon"),
        ({"subperiods": "2000:1990"}, "ends before it starts"),
        ({"subperiods": "1970:1990"}, "1970–1990 is not within"),
        ({"subperiods": "1990:2000", "end": "2000"}, "not both"),
        ({"train_share_grid": "0.01"}, "1985–2004 against Benchmark.*another --train-share-grid"),
        ({"q_grid": np.arange(1, 200) / 200}, "1,791 scans, and the limit is 1,000"),
        ({"zoo": ZOO.with_columns(twin="steady")}, "was refused. Duplicated series"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with refused(message):
        robustness(**{"zoo": ZOO, "benchmark": FACTORS} | options, **QUICK)


def test_the_command_saves_what_the_function_returns(result, cli, tmp_path):
    ZOO.write_csv(tmp_path / "zoo.csv")
    for name, factors in MODELS.items():
        factors.write_csv(tmp_path / f"{name}.csv")
    arguments = "robustness zoo.csv --model Two.csv --model Three.csv --max-size 2 --out out"
    run = cli(*arguments.split(), cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    saved = factorzoo.load(tmp_path / "out")
    assert saved.summary() in run.stdout and saved.page().finding == result.page().finding
    assert_frame_equal(saved.grid, result.grid)


def test_jkp_depends_on_the_half_and_on_the_training_share(shared, jkp, ff6):
    options = {"start": "1985-01", "end": "2023-12", "max_size": 4}
    halves = robustness(jkp, ff6, train_share_grid=[0.25], **options)
    assert halves.scans["remaining"].to_list()[1:] == [57, 22]
    both = halves.grid.filter(pl.col("subperiod") != "1985–2023", status="remaining")
    assert both["name"].is_duplicated().sum() == 2 * 15
    q5, shares = shared / "q" / "q5_factors_monthly_2023.csv", "0.15,0.2,0.25,0.3,0.35"
    varied = robustness(jkp, q5, subperiods=1, train_share_grid=shares, **options)
    assert varied.scans["remaining"].to_list() == [7, 16, 18, 26, 17]
