"""What `scan`, `evaluate` and `robustness` do with what is known about a series, and hand on."""

import re
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo import Source, evaluate, robustness, scan
from factorzoo.data.files.results import Handover
from factorzoo.data.known import Known
from factorzoo.data.series.reading import read_returns
from tests.helpers import refused
from tests.reference.evaluation import known_zoo, values

ZOO, BENCHMARK = known_zoo(0, 240)
QUICK = {"max_size": 2, "threads": 1}
SETS = {"set_size": 2, "splits": 2, "recursive_months": 24, "threads": 1}
GRID = {"subperiods": 1, "train_share_grid": [0.25], **QUICK}
FIRST_HALF = {"start": "1990-01", "end": "1999-12"}


class Earlier:
    """An earlier result, which hands on these returns and facts."""

    def __init__(self, returns, **known):
        self.returns, self.known = returns, known

    def handover(self):
        return Handover("returns", self.known)


def sentences(result):
    return re.split(r"(?<=\.) (?=[A-Z\d])", result.finding)


@pytest.fixture(scope="module")
def plain():
    return scan(ZOO, BENCHMARK, **QUICK)


def test_a_suspect_series_stays_out_and_is_listed():
    # Its gap would otherwise cut the window.
    leaky = ZOO.with_columns(pl.when(pl.col("month") > "1991").then("real_0"))
    zoo = Earlier(leaky, real_0=Known(suspect=True))
    scanned, grid = scan(zoo, BENCHMARK, **QUICK), robustness(zoo, BENCHMARK, **GRID)
    assert_frame_equal(scanned.stages, scan(ZOO.drop("real_0"), BENCHMARK, **QUICK).stages)
    assert scanned.untested == ["real_0"] and "real_0" not in grid.anomalies["name"]
    for result in (scanned, grid):
        assert "suspect (1): real_0" in " ".join(result.headline().caveats)
        assert "real_0" in str(result.left_out.rows())
    assert "real_0" not in evaluate(scanned, **SETS).risk_prices["name"]


@pytest.mark.parametrize("command", [scan, robustness])
def test_a_suspect_factor_is_refused(command):
    with refused("F1 suspect"):
        command(ZOO, Earlier(BENCHMARK, F1=Known(suspect=True)))


def test_a_series_found_suspect_after_the_scan_is_not_evaluated():
    early = scan(ZOO, BENCHMARK, **FIRST_HALF, **QUICK)
    zoo = Earlier(ZOO, real_0=Known(suspect=True))
    result = evaluate(early, zoo=zoo, benchmark=BENCHMARK, **SETS)
    assert "real_0" in early.remaining and "real_0" not in result.risk_prices["name"]
    assert "real_0" in result.left_out["reason"].item()


@pytest.mark.parametrize("by_catalog", [False, True])
def test_a_series_is_held_in_its_direction(plain, by_catalog):
    facts = Known(direction=1 if by_catalog else -1, stock_level=True)
    zoo = Earlier(ZOO.with_columns(-pl.col("real_0")), real_0=facts)
    catalog = pl.DataFrame({"name": ["real_0"], "direction": [-1]}) if by_catalog else None
    result = scan(zoo, BENCHMARK, catalog=catalog, **QUICK)
    assert_frame_equal(result.anomalies, plain.anomalies)
    assert result.handover().known["real_0"].direction == 1
    assert "negative" not in robustness(zoo, BENCHMARK, catalog=catalog, **GRID).finding

    early = scan(zoo, BENCHMARK, catalog=catalog, **FIRST_HALF, **QUICK)
    later = evaluate(early, zoo=zoo, benchmark=BENCHMARK, **SETS)
    assert later.risk_prices.filter(name="real_0")["low"].item() > 0


def test_doubts_reach_each_finding_and_are_handed_on(tmp_path):
    zoo = Earlier(ZOO, real_0=Known(only_survivors=True, extreme_returns=2, tried=40))
    scanned = scan(zoo, BENCHMARK, out=tmp_path, **QUICK)
    for result in (scanned, evaluate(tmp_path, **SETS), robustness(zoo, BENCHMARK, **GRID)):
        assert len(sentences(result)) == 3 and "survivors" in sentences(result)[2]
        assert "extreme stock returns" in result.headline().caveats[0]
    facts = read_returns(tmp_path).about("real_0")
    assert (facts.only_survivors, facts.extreme_returns, facts.tried) == (True, 2, 40)


@pytest.mark.parametrize("way", ["result", "frame", "folder", "columns"])
def test_a_scan_stands_for_its_remaining_anomalies(tmp_path, way):
    result = scan(ZOO, BENCHMARK, cost=0.1, out=tmp_path, **QUICK)
    given = {
        "result": result,
        "frame": result.remaining_returns,
        "folder": tmp_path,
        "columns": f"{tmp_path}::columns={','.join(result.remaining)}",
    }
    series = read_returns(given[way])
    assert list(series.names) == result.remaining
    assert series.values == pytest.approx(values(ZOO, result.remaining))
    assert series.costs.percent == pytest.approx(0.1)
    picked = Known(costs="assumed", tried=ZOO.width - 1, chosen_until="2009-12", ours=True)
    for name in series.names:
        assert series.about(name) == picked
    assert "An earlier run picked" in scan(given[way], BENCHMARK, **QUICK).finding


def test_an_edited_table_keeps_its_doubts_but_is_no_longer_ours(plain, tmp_path):
    file = plain.save(tmp_path).with_name("remaining_returns.csv")
    pl.read_csv(file).with_columns(pl.col("percent") + 0.1).write_csv(file)
    facts = read_returns(tmp_path).about("real_0")
    assert facts.chosen_until == "2009-12" and not facts.ours


def test_a_themes_share_removed_includes_the_spanned_and_not_the_untested():
    names = ZOO.columns[1:]
    catalog = pl.DataFrame({"name": names, "theme": np.resize(["a", "b"], len(names))})
    gappy = ZOO.with_columns(pl.when(pl.col("month") != "2000-01").then(names[0]))
    result = scan(gappy, BENCHMARK, catalog=catalog, start="1990-01", end="2009-12", **QUICK)
    assert result.spanned and result.untested
    tested = catalog.filter(~pl.col("name").is_in(result.untested))
    shares = tested.group_by("theme").agg(pl.col("name").is_in(result.removed).mean())
    for table in (result.themes, result.page().tables["themes"].frame[:-1]):
        assert dict(table["theme", "share_removed"].rows()) == pytest.approx(dict(shares.rows()))


def test_a_scan_that_leaves_nothing_is_no_input(tmp_path):
    result = scan(*known_zoo(4, 240, 0, 4), max_size=1, q=0.9, out=tmp_path)
    for given in (result, tmp_path):
        with refused("no anomaly remains"):
            factorzoo.rank(given, BENCHMARK)


def test_no_month_that_chose_the_benchmark_is_out_of_sample():
    chosen = Earlier(BENCHMARK, F1=Known(chosen_until="2005-12"))
    early = scan(ZOO, chosen, **FIRST_HALF, **QUICK)
    assert early.handover().known["real_0"].chosen_until == "2005-12"
    unaware = scan(ZOO, BENCHMARK, **FIRST_HALF, **QUICK)
    for result in (
        evaluate(early, zoo=ZOO, benchmark=BENCHMARK, **SETS),
        evaluate(unaware, zoo=ZOO, benchmark=chosen, **SETS),
    ):
        assert "not out of sample: the benchmark was chosen in hindsight" in result.finding
        assert result.sharpe["overlaps_scan"].all()
        assert not result.recursive_sharpe["overlaps_scan"].any()
        assert "2005-12" in result.page().tables["sharpe"].note
    for result in (early, robustness(ZOO, chosen, **GRID)):
        assert "chosen in hindsight (F1, on months up to 2005-12)" in result.finding
    assert "hindsight" not in scan(ZOO, chosen, start="2006-01", end="2009-12", **QUICK).finding


def test_costs_remove_nothing_but_decide_what_is_strong(plain):
    alpha = plain.anomalies.filter(name="real_0")["alpha"].item()
    catalog = pl.DataFrame({"name": ZOO.columns[1:]})
    catalog = catalog.with_columns(cost=pl.when(name="real_0").then(alpha).otherwise(0.0))
    result = scan(ZOO, BENCHMARK, catalog=catalog, **QUICK)
    assert_frame_equal(result.stages, plain.stages)
    assert result.anomalies.filter(name="real_0")["net_t"].item() == pytest.approx(0)
    strong = plain.anomalies.filter(pl.col("t").abs() > 1.96, status="remaining").height
    assert f"of the remaining, {strong - 1} have a strong alpha after assumed" in result.finding
    before = robustness(ZOO, BENCHMARK, **GRID)
    after = robustness(ZOO, BENCHMARK, catalog=catalog, **GRID)
    assert set(before.holding) - set(after.holding) == {"real_0"}
    assert "after assumed costs" in after.finding


def test_a_net_series_that_loses_is_not_reversed():
    losers = ZOO.with_columns(-pl.col("^real.*$"))
    assert robustness(losers, BENCHMARK, **GRID).holding
    net = Source(losers, costs="paid")
    assert not robustness(net, BENCHMARK, **GRID).holding
    result = scan(net, BENCHMARK, **QUICK)
    assert (result.anomalies.filter(pl.col("name").str.starts_with("real"))["net_t"] < 0).all()


def net_sharpe(returns, cost, paid):
    """One portfolio of the two factors and some anomalies, the plain way."""
    first, second = returns[:120], returns[120:]
    moments, means = np.cov(first.T), first.mean(axis=0)
    own = np.linalg.solve(moments, means)[2:]
    own = np.maximum(own, 0) if paid else own
    hedge = np.linalg.solve(moments[:2, :2], means[:2] - moments[:2, 2:] @ own)
    earned = second @ np.concatenate([hedge, own]) - cost * np.abs(own).sum()
    return np.sqrt(12) * earned.mean() / earned.std(ddof=1)


@pytest.mark.parametrize(("cost", "paid"), [(0.3, False), (0, True)])
def test_the_evaluation_leads_with_net_sharpe_ratios(cost, paid):
    zoo = Source(ZOO, costs="paid") if paid else ZOO
    scanned = scan(zoo, BENCHMARK, cost=cost, **QUICK)
    result = evaluate(scanned, **SETS)
    for group in ("remaining", "removed"):
        sets = combinations(getattr(scanned, group), 2)
        models = [np.hstack([values(BENCHMARK), values(ZOO, list(names))]) for names in sets]
        expected = np.mean([net_sharpe(model, cost / 100, paid) for model in models])
        found = result.sharpe.filter(panel="B", group=group)["second_half_net"].item()
        assert found == pytest.approx(expected)
        assert f"{expected:.2f}" in result.finding.replace("−", "-")
    assert "before costs" not in result.finding and result.left_out.is_empty()


@pytest.mark.parametrize("command", [scan, robustness])
def test_identical_series_are_refused_by_name(command):
    with refused("twin repeats real_0"):
        command(ZOO.with_columns(twin="real_0"), BENCHMARK, **QUICK)


def test_each_of_the_papers_exhibits_has_its_number():
    names = ZOO.columns[1:]
    catalog = pl.DataFrame({"name": names, "theme": [name[:4] for name in names]})
    scans = [scan(ZOO, BENCHMARK, catalog=catalog, q=q, **QUICK) for q in (0.2, 0.3)]
    assets = ZOO.select("month", a=pl.col("real_0") + pl.Series(np.sin(np.arange(240)) / 50))
    found = {}
    for page in (scans[0].page(), evaluate(scans, test_assets=assets, **SETS).page()):
        for exhibit in (*page.tables.values(), *page.charts.values()):
            if number := re.search(r"After (\w+ [\w.]+) of Chib", exhibit.caption):
                found[number[1]] = exhibit.name
    assert found == {
        "Figure 1": "path",
        "Figure 2": "lfdr",
        "Figure 3": "histograms",
        "Figure 5": "themes",
        "Figure 6": "recursive_sharpe",
        "Figure A.1": "other_q",
        "Table 1": "themes",
        "Table 2": "log_average_likelihood",
        "Table 3": "sharpe",
        "Table 4": "pricing",
        "Table 5": "overlap",
        "Table 6": "survivors",
        "Table 7": "risk_prices",
    }
