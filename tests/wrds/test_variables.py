"""Every variable against a slow, independent version, and against real prices."""

import re
import threading
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from polars.testing import assert_frame_equal

from factorzoo import build_panel
from factorzoo.data.files.months import format_month
from factorzoo.simulation.extracts import simulate_extracts
from factorzoo.wrds import grid, requirements, variables
from factorzoo.wrds.days import reduce_days
from factorzoo.wrds.readers import extracts as reading
from factorzoo.wrds.readers.crsp import open_crsp_daily, read_crsp_monthly
from factorzoo.wrds.readers.french_factors import read_french_factors
from factorzoo.wrds.variables.daily import REDUCTIONS
from factorzoo.wrds.variables.declaration import DIFFERS
from factorzoo.wrds.variables.differences import DIFFERENCES
from tests.helpers import refused
from tests.reference.variables import SlowPanel

SIZE = {"stocks": 40, "years": 8, "seed": 1}


def panel_of(market):
    return build_panel(**vars(market)).panel


@pytest.fixture(scope="module")
def market():
    return simulate_extracts(**SIZE)


@pytest.fixture(scope="module")
def panel(market):
    return panel_of(market)


@pytest.fixture(scope="module")
def slow(market):
    reference = SlowPanel(market)
    return pl.DataFrame(
        {"permno": permno, "month": format_month(month), **reference.row(permno, month)}
        for permno, month in reference.sample()
    )


def test_the_sample_is_the_slow_versions(panel, slow):
    columns = ["permno", "month", "ret_exc", "price", "market_cap"]
    assert_frame_equal(panel.select(columns), slow.select(columns), rel_tol=1e-12)


@pytest.mark.parametrize("name", [variable.name for variable in variables.ALL])
def test_each_variable_is_the_slow_versions(name, panel, slow):
    assert panel[name].count() > 400
    assert panel[name].is_finite().all()
    assert_allclose(panel[name].to_numpy(), slow[name].to_numpy(), rtol=1e-8, atol=1e-11)


def test_legacy_and_ciz_give_the_same_panel(panel):
    assert_frame_equal(panel_of(simulate_extracts(**SIZE, layout="ciz")), panel, rel_tol=1e-10)


def test_order_batches_blocks_and_repeated_days_change_nothing(market, panel, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_ROWS", 9_000)
    monkeypatch.setattr(grid, "BLOCK_ROWS", 700)
    days = pl.concat([market.crsp_daily, market.crsp_daily.sample(500, seed=0)])
    tables = {**vars(market), "crsp_daily": days}
    result = build_panel(
        **{k: t.sample(fraction=1, shuffle=True, seed=1) for k, t in tables.items()}
    )
    assert_frame_equal(result.panel, panel, rel_tol=1e-8, abs_tol=1e-11)
    assert result.left_out.filter(item="stock-days")["count"].to_list() == [500]


def test_an_interrupt_ends_the_daily_pass_at_its_next_batch(market, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_ROWS", 2_000)
    months = grid.month_grid(read_crsp_monthly(market.crsp_monthly).frame)
    factors = read_french_factors(market.french_daily, daily=True).frame
    read, threads = [], threading.active_count()

    def advance(step, done, total):
        read.append(done)
        if len(read) == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        reduce_days(months, open_crsp_daily(market.crsp_daily), factors, REDUCTIONS, advance)
    assert read[-1] == 10_000
    assert threading.active_count() <= threads


def test_days_outside_the_monthly_file_are_counted_and_change_nothing(market, panel):
    first = market.crsp_daily.head(1)
    strays = [first.with_columns(date=day) for day in (date(1994, 12, 31), date(2003, 1, 1))]
    days = pl.concat([*strays, first.with_columns(pl.col("permno") + 900), market.crsp_daily])
    result = build_panel(**vars(replace(market, crsp_daily=days)))
    assert result.left_out.filter(item="stock-days")["count"].to_list() == [3]
    assert_frame_equal(result.panel, panel)


def test_repeated_days_that_disagree_are_refused(market):
    days = pl.concat([market.crsp_daily, market.crsp_daily[40].with_columns(ret=0.5)])
    with refused(r"permno 10001 has rows for \d{4}-\d\d-\d\d that disagree"):
        panel_of(replace(market, crsp_daily=days))


def test_a_month_of_fewer_than_15_days_has_no_daily_statistic(market, panel):
    permno = panel.filter(month="2000-04")["permno"][0]
    day = pl.col("date")
    for last, known in ((21, True), (20, False)):  # 1 to 21 March 2000 has 15 weekdays.
        days = market.crsp_daily.filter(~day.is_between(date(2000, 3, last + 1), date(2000, 3, 31)))
        row = panel_of(replace(market, crsp_daily=days)).filter(month="2000-04", permno=permno)
        assert [row[name].count() == 1 for name in ("tot_vol", "idiovol_ff3")] == [known, known]


@pytest.mark.parametrize("cut", [date(2000, 6, 1), date(2000, 7, 1), date(2001, 1, 1)])
def test_nothing_looks_ahead(cut, market, panel):
    """Change all from month t on, and the accounts not yet in use: t's variables must stay."""
    rng = np.random.default_rng(0)

    def changed(table, future):
        noise = pl.Series(rng.uniform(0.2, 0.9, table.height))
        numbers = pl.col(pl.Float64)
        return table.with_columns(pl.when(future).then(numbers * noise).otherwise(numbers))

    future = pl.col("date") >= cut
    monthly = market.crsp_monthly.unique().with_columns(
        pl.when(future).then(value).otherwise(name).alias(name)
        for name, value in {"SICCD": 100, "EXCHCD": 4, "SHRCD": 73, "PERMCO": 1}.items()
    )
    unseen = pl.col("datadate").dt.year() >= cut.year - (cut.month < 7)
    # A later split rescales all of a stock's earlier adjustment factors.
    monthly = monthly.with_columns(pl.col("CFACSHR") * 4)
    days = market.crsp_daily.with_columns(pl.col("cfacpr") * 4)
    other = replace(
        market,
        crsp_monthly=changed(monthly, future),
        crsp_daily=changed(days, future),
        compustat=changed(market.compustat, unseen),
        french=changed(market.french, future),
        french_daily=changed(market.french_daily, future),
    )
    known = pl.col("month") <= f"{cut:%Y-%m}"
    before, after = (table.filter(known) for table in (panel, panel_of(other)))
    assert_frame_equal(before.drop("ret_exc"), after.drop("ret_exc"), rel_tol=1e-12, abs_tol=1e-14)
    assert not before["ret_exc"].equals(after["ret_exc"])


def test_the_declarations_are_table_1(shared):
    assert [variable.number for variable in variables.ALL] == list(range(1, 86))
    assert len({variable.name for variable in variables.ALL}) == 85
    paper = (shared.parent / "papers" / "anomaly-base-rate.txt").read_text(encoding="utf-8")
    dates = re.findall(r"^(\d+)\.\t.*\t(\d{4}-\d\d)\t", paper, re.MULTILINE)
    assert dates == [(str(variable.number), variable.published) for variable in variables.ALL]


def test_each_variable_that_differs_says_how():
    assert [v.name for v in variables.ALL if v.basis == DIFFERS] == list(DIFFERENCES)


def test_needs_are_read_off_the_expressions():
    def needs(name):
        variable = next(variable for variable in variables.ALL if variable.name == name)
        return {f"{extract}: {field}" for extract, field in requirements.needs(variable)}

    assert needs("beta") == {"CRSP monthly: ret"}
    assert needs("spread") == {"CRSP daily: bid", "CRSP daily: ask"}
    assert needs("assets_adj") == {"Compustat: at", "CRSP monthly: sic"}
    assert needs("rd_to_mcap") == {"Compustat: xrd", "CRSP monthly: price", "CRSP monthly: shares"}


def test_directions_agree_with_osap_where_the_signal_is_the_same(shared):
    same = {
        "kaplan_zingales": "KZ", "tangibility": "tang", "rd_capital": "RDcap", "beta": "Beta",
        "external_finance": "XFIN", "inventory_change": "ChInv", "return_on_cash": "CashProd",
        "leverage_to_price": "Leverage", "ret_36_12": "LRreversal", "ret_12_6": "IntMom",
        "operating_leverage": "OPLeverage", "price_52wk_hi": "High52", "idiovol_ff3": "IdioVol3F",
        "beta_sq": "BetaSquared", "accruals": "Accruals", "composite_issuance": "CompEquIss",
    }  # fmt: skip
    documented = pl.read_csv(shared / "osap" / "SignalDoc.csv", infer_schema=False)
    signs = dict(documented.select("Acronym", pl.col("Sign").cast(pl.Float64)).rows())
    ours = {v.name: v.direction for v in variables.ALL if v.name in same}
    assert ours == {name: signs[theirs] for name, theirs in same.items()}
