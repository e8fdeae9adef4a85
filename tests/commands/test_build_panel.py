import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo import build_panel
from factorzoo.simulation.extracts import simulate_extracts
from tests.helpers import refused
from tests.wrds.markets import build, stock

FACTORS = ("french", "french_daily")
NO_DAYS = {"crsp_daily": None, "french_daily": None}


@pytest.fixture(scope="module")
def market():
    return vars(simulate_extracts(30, 6))


@pytest.fixture(scope="module")
def result(market):
    return build_panel(**market)


def test_every_stock_month_is_either_in_the_panel_or_counted(market, result):
    repeats = result.left_out.filter(item="rows of CRSP monthly")["count"].sum()
    dropped = result.left_out.filter(item="stock-months")["count"].sum()
    assert repeats > 0
    assert result.panel.height + dropped + repeats == market["crsp_monthly"].height


def test_the_headline_counts_what_is_known_to_be_there():
    """Three stocks of ten months. One is a fund, and most windows are longer than that."""
    stocks = [stock(permno, "2000-01", 10, shrcd=code) for permno, code in enumerate((10, 11, 73))]
    page = build(pl.concat(stocks)).page()
    assert page.finding == (
        "Built 11 of the paper's 85 variables for 2 stocks, from 2000-02 to 2000-10. The other 74 "
        "need inputs that were not given. Of those built, 8 came out with no values."
    )
    assert [fact.value for fact in page.facts[:3]] == ["18", "11 of 85", "0%"]
    copies = build(pl.concat([*stocks, *stocks])).page()
    assert (copies.finding, copies.facts) == (page.finding, page.facts)


def test_factor_files_that_end_early_reach_the_summary(market, result):
    early = {name: market[name].filter(pl.col("date").dt.year() < 1999) for name in FACTORS}
    summary = " ".join(build_panel(**{**market, **early}).summary().split())
    assert "no risk-free rate for 24 of CRSP's months (1999-01 to 2000-12)" in summary
    days = market["crsp_daily"].filter(pl.col("date").dt.year() >= 1999).height
    assert f"no factors for {days:,} stock-days" in summary
    assert "cut short" not in result.summary()


def test_every_extracts_columns_can_be_renamed_as_the_refusal_advises(market, result, tmp_path):
    theirs = {
        "crsp_monthly": "PRC", "crsp_daily": "ret", "compustat": "gvkey", "links": "LINKDT",
        "french": "RF", "french_daily": "HML",
    }  # fmt: skip
    files = {role: tmp_path / f"{role}.parquet" for role in market}
    for role, name in theirs.items():
        market[role].rename({name: "mine"}).write_parquet(files[role])
    with refused(r"crsp_monthly\.parquet::rename=YOURS:prc"):
        build_panel(**{**market, "crsp_monthly": files["crsp_monthly"]})
    renamed = {role: f"{files[role]}::rename=mine:{name.lower()}" for role, name in theirs.items()}
    assert_frame_equal(build_panel(**renamed).panel, result.panel)


def test_external_finance_does_without_dlcch_and_says_so(market, result):
    fewer = build_panel(**{**market, **NO_DAYS, "compustat": market["compustat"].drop("dlcch")})
    assert fewer.panel["external_finance"].count() == result.panel["external_finance"].count()
    assert any("no column dlcch" in warning for warning in fewer.warnings)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_gets_a_plain_message(result, tmp_path, monkeypatch):
    write = pl.DataFrame.write_parquet
    monkeypatch.setattr(
        pl.DataFrame, "write_parquet", lambda frame, _, **more: write(frame, "/dev/full", **more)
    )
    with pytest.raises(factorzoo.OutputError, match="the disk is full"):
        result.save(tmp_path / "run")
    assert not list(tmp_path.glob("run/*.csv"))


def test_coverage_is_counted_from_the_panel(result):
    year = result.panel.filter(pl.col("month").str.starts_with("1998"))
    row = result.coverage.filter(name="accruals", year=1998).row(0, named=True)
    assert 0 < row["available"] == year["accruals"].count() < year.height
    assert row["share"] == row["available"] / year.height
    assert result.sample.filter(year=1998)["stocks"].item() == year["permno"].n_unique()


def test_variables_without_their_inputs_are_reported_and_the_rest_are_unchanged(market, result):
    fewer = {
        "compustat": market["compustat"].drop("xad"),
        "crsp_monthly": market["crsp_monthly"].drop("VOL"),
        "crsp_daily": market["crsp_daily"].drop("bid"),
    }
    smaller = build_panel(**{**market, **fewer})
    assert dict(smaller.variables.filter(status="not built").select("name", "lacks").rows()) == {
        "spread": "bid in CRSP daily",
        "turnover": "vol in CRSP monthly",
        "detrended_turnover": "vol in CRSP monthly",
        "advertising_to_sales": "xad in Compustat",
        "advertising_to_mcap": "xad in Compustat",
    }
    assert smaller.catalog.height == 80
    assert "xad in Compustat" in smaller.summary()
    rest = smaller.panel.drop("bid_ask_spread")
    assert_frame_equal(rest, result.panel.select(rest.columns))


def test_the_least_that_each_extract_can_hold(market):
    least = {
        "crsp_monthly": market["crsp_monthly"].select("PERMNO", "date", "RET", "PRC"),
        "crsp_daily": market["crsp_daily"].select("permno", "date", "ret"),
        "compustat": market["compustat"].filter(indfmt="INDL").select("gvkey", "datadate", "at"),
    }
    names = set(build_panel(**{**market, **least}).catalog["name"])
    assert {"beta", "tot_vol", "asset_growth"} < names
    assert not {"mcap", "assets_adj", "turnover_sd"} & names


def test_start_and_end_cut_the_months_but_not_the_lags(market, result):
    part = build_panel(**market, start="1998", end="1999-03")
    assert part.window == ("1998-01", "1999-03")
    months = pl.col("month").is_between(pl.lit("1998-01"), pl.lit("1999-03"))
    assert_frame_equal(part.panel, result.panel.filter(months))


def test_the_sample_options_change_the_sample(market, result):
    def rows(**option):
        return build_panel(**{**market, **NO_DAYS}, **option).panel.height

    assert rows(min_price=5) < result.panel.height
    assert rows(min_history=3) < result.panel.height < rows(min_history=1) < rows(min_history=0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"links": None}, "--compustat and --links together"),
        ({"french_daily": None}, "--french-daily together"),
        ({"links": None, "compustat": None}, "--min-history 0"),
        ({"start": "2000-01", "end": "1999-01"}, "is after --end"),
        ({"start": "2030-01"}, "before the first month asked for"),
        ({"min_price": float("nan")}, "--min-price"),
        ({"min_history": -1}, "--min-history"),
        ({"missing_delisting_return": -30}, "at least -1 and at most 0, not -30. It is a decimal"),
    ],
)
def test_bad_settings_are_refused(market, change, message):
    with refused(message):
        build_panel(**{**market, **change})


@pytest.mark.parametrize(
    ("role", "given", "message"),
    [
        ("crsp_daily", "crsp_monthly", "Give CRSP's daily file"),
        ("crsp_monthly", "crsp_daily", "Give CRSP's monthly file"),
        ("french", "french_daily", "a row for each month"),
        ("compustat", "links", "no column datadate"),
        ("delistings", "links", "delisting returns of its own"),
    ],
)
def test_a_file_in_the_wrong_place_is_refused(market, role, given, message):
    with refused(message):
        build_panel(**{**market, role: market[given]})


def test_a_saved_run_reopens_with_its_panel(result, tmp_path):
    result.save(tmp_path / "a")
    layout = json.loads(pl.read_parquet_metadata(tmp_path / "a" / "panel.parquet")["factorzoo"])
    assert layout["timing"] == "lagged"
    assert layout["catalog"] == pl.read_csv(tmp_path / "a" / "catalog.csv").to_dicts()
    assert {layout[key] for key in ("id", "month", "returns", "price", "weight")} < {
        *result.panel.columns
    }
    described = [layout[key] for key in ("size", "group", "spread", "breakpoints")]
    assert described == ["market_cap", "industry", "bid_ask_spread", "exchange=NYSE"]
    saved = factorzoo.load(tmp_path / "a")
    assert saved.summary() == result.summary()
    assert_frame_equal(saved.panel, result.panel)


def test_two_commands_lead_from_extracts_to_the_planted_effect(cli, tmp_path):
    files = simulate_extracts(150, 14, layout="ciz", premium=0.01).write(tmp_path)
    monthly = files.pop("crsp_monthly")
    options = [f"--{name.replace('_', '-')}={path}" for name, path in files.items()]
    built = cli("build-panel", monthly, *options, "--out", tmp_path / "panel")
    assert built.returncode == 0, built.stderr
    assert "Built 85 of" in built.stdout
    done = cli("base-rate", tmp_path / "panel" / "panel.parquet", "--out", tmp_path / "rate")
    assert done.returncode == 0, done.stderr
    slopes = pl.read_csv(tmp_path / "rate" / "slopes.csv")
    assert slopes.filter(name="asset_growth")["slope"].mean() == pytest.approx(-1, abs=0.25)
    assert set(slopes["name"]) <= set(pl.read_csv(tmp_path / "panel" / "catalog.csv")["name"])
    assert pl.read_csv(tmp_path / "rate" / "prior.csv")["base_rate"].count() > 50
    traded = factorzoo.sort(f"{tmp_path / 'panel' / 'panel.parquet'}::columns=asset_growth")
    assert (traded.settings["size"], traded.settings["group"]) == ("market_cap", "industry")
    # The simulated half spread averages 0.55%, and a turnover of 1 trades four times a leg's value.
    paid = traded.returns["cost"].sum() / traded.returns["turnover"].sum()
    assert paid == pytest.approx(4 * 0.55, rel=0.05)
