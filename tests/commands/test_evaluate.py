from contextlib import contextmanager
from itertools import combinations, pairwise

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo import evaluate, scan
from factorzoo.data.series.reading import read_returns
from tests.helpers import refused
from tests.reference import evaluation as reference
from tests.reference.evaluation import frame, known_zoo, values

ZOO, BENCHMARK = known_zoo(0, 240)
ASSETS = frame(reference.correlated_returns(1, 240, 6), list("abcdef"))
QUICK = {"set_size": 2, "splits": 2, "recursive_months": 24, "threads": 1}


@pytest.fixture(scope="module")
def scanned():
    return scan(ZOO, BENCHMARK, max_size=2)


@pytest.fixture(scope="module")
def result(scanned):
    return evaluate(scanned, test_assets={"own": ASSETS}, **QUICK)


def models(names, size=2):
    return [np.hstack([values(BENCHMARK), values(ZOO, list(c))]) for c in combinations(names, size)]


def reasons(result):
    return dict(result.not_made.iter_rows())


@pytest.mark.parametrize("group", ["remaining", "removed"])
def test_tables_are_means_over_one_model_at_a_time(scanned, result, group):
    every = models(getattr(scanned, group))
    row = result.sharpe.filter(panel="B", group=group)
    assert row.select("combinations", "sampled").row(0) == (len(every), False)
    expected = np.mean([reference.tangency_sharpe(model) for model in every], axis=0)
    assert row.select("full_sample", "second_half").row(0) == pytest.approx(expected)

    assets = values(ASSETS)
    windows = {
        "full sample": [reference.pricing_errors(assets, model) for model in every],
        "second half": [reference.pricing_errors(assets[120:], model[120:]) for model in every],
        "second half, earlier betas": [
            reference.later_pricing_errors(assets, model, 120) for model in every
        ],
    }
    for window, errors in windows.items():
        row = result.pricing.filter(window=window, group=group)
        found = row.select(pl.col("rms_alpha", "rmse", "mean_abs_alpha", "total_r2") / 100, "grs")
        assert found.row(0)[: len(errors[0])] == pytest.approx(np.mean(errors, axis=0))


def test_predictive_and_recursive_tables_keep_the_scans_prior(scanned, result):
    kappa, every = reference.kappa(60, 180), models(scanned.remaining)
    scores = [reference.block_likelihoods(m, m[:, :0], 60, kappa, (12, 24)) for m in every]
    row = result.predictive.filter(
        measure="log_score_per_month", group="remaining", with_benchmark=True
    )
    assert row["mean"].item() == pytest.approx(np.mean(np.divide(scores, (12, 24))))
    ratios = [reference.sharpe(reference.recursive_returns(m, 60, kappa, 24)) for m in every]
    best = list(combinations(scanned.remaining, 2))[np.argmax(ratios)]
    row = result.recursive_sharpe.row(2, named=True)
    assert (row["mean"], row["max"]) == pytest.approx((np.mean(ratios), np.max(ratios)))
    assert (row["best"], row["start"], row["end"]) == (", ".join(best), "2008-01", "2009-12")
    assert result.recursive_histogram.filter(added=2)["count"].sum() == len(every)


def test_real_alphas_show_in_every_exhibit(result):
    ratio = result.predictive.filter(measure="log_ratio", with_benchmark=True)["mean"]
    assert ratio[0] > 1 > ratio[1]
    real = pl.col("name").str.starts_with("real")
    assert (result.risk_prices.filter(real)["low"] > 0).all()
    assert not result.spanning_check.filter(real)["priced"].any()
    assert result.spanning_check.filter(~real)["priced"].all()


def test_the_headline_gives_each_group_its_own_sharpe_ratio(scanned, result):
    remaining, removed, alone = (
        np.mean([reference.tangency_sharpe(model)[1] for model in every])
        for every in (models(scanned.remaining), models(scanned.removed), [values(BENCHMARK)])
    )
    assert remaining > max(removed, alone) + 0.3
    said = (
        f"ratio of {remaining:.2f}, against {removed:.2f} with removed ones and {alone:.2f} alone"
    )
    page = result.page()
    assert said in page.finding.replace("−", "-")
    assert page.facts[0].value == str(len(scanned.remaining))
    assert page.facts[0].detail == f"{len(scanned.removed)} removed"
    assert "spanned" not in result.summary()


def test_survivors_have_the_scans_alphas_beside_their_names(scanned, result):
    own = scanned.anomalies.filter(status="remaining")
    assert_frame_equal(result.survivors["name", "alpha", "t"], own["name", "alpha", "t"])
    returns = values(ZOO, scanned.remaining)
    assert result.survivors["mean"].to_list() == pytest.approx(100 * returns.mean(axis=0))
    assert result.survivors["sharpe"][0] == pytest.approx(reference.sharpe(returns[:, 0]))


def test_months_that_the_scan_saw_are_labelled(result):
    for table in result.tables().values():
        assert "start" not in table or table["overlaps_scan"].all()
    page = result.page()
    for name in ("sharpe", "recursive_sharpe", "log_ratio", "pricing", "risk_prices"):
        assert "overlaps the scan" in page.tables[name].note
    for name in ("recursive_sharpe", "risk_prices"):
        assert "overlaps the scan" in page.charts[name].caption
    assert "not out of sample" in page.finding


def test_later_months_give_an_evaluation_out_of_sample():
    early = scan(ZOO, BENCHMARK, start="1990-01", end="1999-12", max_size=2)
    lost = early.remaining[0]
    zoo = ZOO.with_columns(pl.when(pl.col("month") != "2005-03").then(lost))
    later = evaluate(early, zoo=zoo, benchmark=BENCHMARK, **QUICK)
    assert (later.window[1], later.scan_window[1]) == ("2009-12", "1999-12")
    assert not later.sharpe["overlaps_scan"].any()
    assert later.risk_prices["overlaps_scan"].all()
    assert "saw none" in later.page().finding
    assert lost in later.left_out.filter(item="remaining anomalies")["reason"].item()
    expected = np.mean([reference.tangency_sharpe(m)[1] for m in models(early.remaining[1:])])
    assert later.sharpe.filter(panel="B")["second_half"][0] == pytest.approx(expected)
    earned = reference.recursive_returns(values(BENCHMARK), 30, reference.kappa(30, 90), 24)
    assert later.recursive_sharpe["mean"][0] == pytest.approx(reference.sharpe(earned))

    shorter = evaluate(early, zoo=zoo, benchmark=BENCHMARK, end="2004-12", **QUICK)
    assert shorter.sharpe["overlaps_scan"].all()
    assert not shorter.recursive_sharpe["overlaps_scan"].any()
    with refused("different returns for fake_00"):
        evaluate(early, zoo=ZOO.with_columns(-pl.col("fake_00")), benchmark=BENCHMARK)


@pytest.mark.parametrize(
    "change",
    [{"set_size": 3}, {"draws": 5}, {"max_sets": 5}, {"splits": 3}, {"recursive_months": 36}],
)
def test_each_option_changes_a_table(scanned, result, change):
    other = evaluate(scanned, **QUICK | change)
    table = "recursive_sharpe" if "recursive_months" in change else "predictive"
    assert not np.allclose(other.tables()[table]["mean"], result.tables()[table]["mean"])


def test_samples_are_seeded_and_announced(scanned):
    options = QUICK | {"max_sets": 5, "draws": 7}
    first, again = evaluate(scanned, **options), evaluate(scanned, **options | {"threads": 2})
    assert first.sharpe.filter(panel="B").select("combinations", "sampled").rows() == [
        (5, True),
        (7, True),
    ]
    assert "were sampled" in " ".join(first.page().caveats)
    assert_frame_equal(first.predictive, again.predictive, check_exact=True)
    assert not first.predictive.equals(evaluate(scanned, **options, seed=1).predictive)


def test_a_very_large_group_is_sampled_and_counted(scanned, monkeypatch):
    monkeypatch.setattr("factorzoo.commands.evaluate.inputs.returns.LARGEST_GROUP", 8)
    result = evaluate(scanned, **QUICK)
    assert result.sharpe.filter(panel="B", group="removed")["combinations"].item() == 28
    left_out = result.left_out.select("item", "count").rows()
    assert left_out == [("removed anomalies not drawn", len(scanned.removed) - 8)]


def test_more_assets_than_months_gets_the_numbers(scanned):
    wide = frame(reference.correlated_returns(2, 240, 130), [f"p{i}" for i in range(130)])
    result = evaluate(scanned, test_assets=wide, **QUICK)
    assert "120 months for 130 assets and 4 factors" in " ".join(result.summary().split())
    assert result.pricing.filter(window="second half")["grs"].is_null().all()
    assert result.pricing.filter(window="full sample")["grs"].is_not_null().all()
    assert result.pricing["rmse"].is_not_null().all()


def test_what_cannot_be_made_is_named_with_its_reason():
    zoo, benchmark = known_zoo(3, 140, real=2, fake=6)
    short = scan(zoo, benchmark, start="1990-01", end="2001-08", max_size=2, q=0.4)
    result = evaluate(short, test_assets=ASSETS.head(40))
    assert len(short.remaining) < 5
    assert "Holding out 108 months needs 117" in reasons(result)["predictive"]
    assert "there are 105" in reasons(result)["recursive_sharpe"]
    assert f"--set-size {len(short.remaining)}" in reasons(result)["sharpe"]
    assert "0 in the second" in reasons(result)["pricing of set 1, second half"]
    assert result.recursive_sharpe.columns[:4] == ["added", "combinations", "mean", "max"]
    assert "Not made" in result.to_html()


@pytest.mark.parametrize(("real", "fake", "q"), [(0, 4, 0.9), (4, 0, 0.01)])
def test_an_empty_group_still_gives_a_report(real, fake, q, tmp_path):
    scanned = scan(*known_zoo(4, 240, real, fake), max_size=1, q=q)
    assert (len(scanned.remaining), len(scanned.removed)) == (real, fake)
    result = evaluate([scanned, scanned], test_assets=ASSETS, out=tmp_path, **QUICK)
    assert result.recursive_sharpe["added"][0] == 0
    assert "could not be compared" in factorzoo.load(tmp_path).summary()


def test_several_files_form_one_set(scanned, result, tmp_path):
    for number, names in enumerate(("abc", "def")):
        part = ASSETS.select(*names).rename(dict(zip(names, "XYZ", strict=True)))
        part.write_csv(tmp_path / f"tree_{number}.csv")
    undated = "::first-month=1990-01"
    named = [f"own={tmp_path}/tree_{number}.csv{undated}" for number in (0, 1)]
    for given in (named, f"own={tmp_path}/tree_*.csv{undated}"):
        assert_frame_equal(evaluate(scanned, test_assets=given, **QUICK).pricing, result.pricing)
    apart = evaluate(scanned, test_assets=[name[4:] for name in named], **QUICK).pricing
    assert set(apart.select("test_assets", "assets").rows()) == {("tree_0", 3), ("tree_1", 3)}


def test_a_set_states_its_months_and_its_gaps(scanned):
    ragged = ASSETS[12:200].with_columns(pl.when(pl.col("month") != "1995-05").then("c"))
    result = evaluate(scanned, test_assets=ragged, **QUICK)
    spans = result.pricing.select("start", "end", "months", "assets").unique(maintain_order=True)
    assert spans.rows() == [("1991-01", "2006-08", 188, 5), ("2000-01", "2006-08", 80, 5)]
    assert result.left_out.rows() == [("assets of set 1", 1, "Gaps in c.")]


def test_scans_are_compared_on_what_all_of_them_tested():
    names = ZOO.columns[1:]
    catalog = pl.DataFrame({"name": names, "theme": [name[:4] for name in names]})
    catalog = catalog.with_columns(citation=pl.lit("<b>A & B</b>"))
    gappy = ZOO.with_columns(
        pl.when(pl.col("month") != "1995-05").then(pl.col("fake_00", "real_0"))
    )
    window = {"start": "1990-01", "end": "2009-12", "max_size": 1}
    strict = scan(ZOO, BENCHMARK, q=0.2, catalog=catalog, **window)
    loose = scan(gappy, BENCHMARK, factors="F1", q=0.3, **window)
    result = evaluate({"strict": strict, "loose": loose}, **QUICK)

    first, second = (set(each.removed) - {"fake_00", "real_0"} for each in (strict, loose))
    assert first != second
    total = result.overlap.row(-1, named=True)
    assert (total["anomalies"], total["union"]) == (17, len(first | second))
    assert total["jaccard"] == len(first & second) / len(first | second)
    assert result.overlap["theme"].to_list() == ["fake", "real", "Total"]
    assert set(result.anomalies.filter("removed_by_all")["name"]) == first & second
    survivors = set(strict.remaining) & set(loose.remaining)
    assert set(result.survivors["name"]) == survivors
    assert set(result.risk_prices["name"]) == survivors | {"F0", "F1"}
    assert result.left_out.select("item", "count").rows() == [("untested anomalies", 2)]
    assert {"themes", "scan_stages"} <= set(result.page().charts)
    assert "<b>A" not in result.to_html()


def test_scans_that_do_not_belong_together_are_refused(scanned, result):
    shorter = scan(ZOO, BENCHMARK, start="1990-01", end="2008-12", max_size=1)
    with refused("--start 1990-01 --end 2008-12"):
        evaluate([scanned, shorter])
    with refused("different returns"):
        evaluate([scanned, scan(known_zoo(9, 240)[0], BENCHMARK, max_size=1)])
    with refused("a run of evaluate, not a scan"):
        evaluate(result)


def test_a_folder_that_is_no_scan_is_refused(demo_folder):
    with refused("not a run"):
        evaluate(demo_folder / "inputs")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"set_size": 0}, "--set-size"),
        ({"draws": 2.5}, "--draws"),
        ({"splits": 16}, "at most 15"),
        ({"end": "2005-01"}, "--end needs --zoo"),
        ({"zoo": ZOO}, "go together"),
        ({"benchmark": BENCHMARK}, "go together"),
        ({"zoo": ZOO, "benchmark": BENCHMARK}, "must end after the scan"),
        ({"test_assets": "nowhere_*.csv"}, "No file matches"),
        ({"test_assets": frame(values(ASSETS), list("abcdef"), "1950-01")}, "1950-01 to 1969-12"),
    ],
)
def test_bad_settings_are_refused(scanned, options, message):
    with refused(message):
        evaluate(scanned, **options)


def test_the_command_needs_only_the_saved_scan(scanned, result, cli, tmp_path):
    scanned.save(tmp_path / "scan")
    ASSETS.write_csv(tmp_path / "own.csv")
    options = [f"--{name.replace('_', '-')}={value}" for name, value in QUICK.items()]
    arguments = "scan", "--test-assets", "own.csv", "--out", "out", *options
    run = cli("evaluate", *arguments, cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    saved = factorzoo.load(tmp_path / "out")
    assert saved.summary() in run.stdout
    for name in ("predictive", "sharpe", "pricing", "recursive_sharpe", "risk_prices"):
        assert_frame_equal(saved.tables()[name], result.tables()[name])


def test_the_reference_run(shared, jkp, ff6):
    scanned = scan(jkp, ff6, start="1985-01", end="2024-12", max_size=4)
    industries = shared / "french" / "49_Industry_Portfolios_CSV.zip"
    trees = f"{shared}/ptree/*.csv::first-month=1981-01::returns=excess"
    result = evaluate(scanned, test_assets=[industries, trees], max_sets=5000, draws=5000)
    alone = result.recursive_sharpe.row(0, named=True)
    assert (alone["start"], alone["end"]) == ("2015-01", "2024-12")
    assert alone["mean"] == pytest.approx(0.93, abs=0.01)
    assert result.not_made.is_empty()
    full = result.pricing.filter(window="full sample", group="benchmark")
    assert full.select("assets", "end").rows() == [(49, "2024-12"), (100, "2020-12")]

    raw = read_returns(industries).window(12 * 1985, 12 * 2024 + 11).values
    excess = raw - values(scanned.risk_free)
    expected = reference.pricing_errors(excess, values(scanned.benchmark_returns))
    assert full["grs"][0] == pytest.approx(expected[-1])


def test_all_steps_share_one_count_that_was_planned_beforehand(scanned, monkeypatch):
    seen = []

    @contextmanager
    def recorded(enabled):
        yield lambda *report: seen.append(report)

    monkeypatch.setattr("factorzoo.commands.evaluate.run.progress_bar", recorded)
    evaluate(scanned, test_assets=ASSETS, **QUICK)
    steps, done, totals = zip(*seen, strict=True)
    assert len(set(totals)) == 1 and list(done) == sorted(done) and done[-1] == totals[0]
    starts = [steps.index(step) for step in dict.fromkeys(steps)]
    assert [steps[at][0] for at in starts] == list("12345")
    # Each step's sets fill its share, and not early. Only the search for pricing sets may differ.
    for first, after in pairwise(starts[:4]):
        assert done[after - 1] == pytest.approx(done[after], abs=1)
        assert done[after - 3] < done[after] and done[first] < done[after]
