"""Panels whose numbers are not what they seem. Each remedy that a refusal gives is followed."""

import re

import numpy as np
import polars as pl
import pytest

from factorzoo import Source
from factorzoo.data.catalog import read_catalog
from factorzoo.data.files.months import month_number
from factorzoo.data.files.tables import open_table
from factorzoo.data.panels.formation import form
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.panels.panel import open_panel
from factorzoo.data.panels.signs import is_signed
from factorzoo.methods.baserate.panel_slopes import estimate_slopes
from factorzoo.methods.baserate.portfolios import Recipe
from factorzoo.numerics.workers import Threads
from tests.data.opening import open_formation
from tests.helpers import refused

STOCKS, MONTHS = 60, 72
ROWS = STOCKS * MONTHS
RNG = np.random.default_rng(0)
NOISE, ROW = RNG.normal(size=ROWS), np.arange(ROWS)
PANEL = pl.DataFrame(
    {
        "id": ROW // MONTHS,
        "month": (np.datetime64("1990-01") + ROW % MONTHS).astype("M8[D]"),
        "ret": RNG.normal(0, 0.08, ROWS) + RNG.normal(0.01, 0.05, MONTHS)[ROW % MONTHS],
        "a": RNG.normal(size=ROWS),
    }
)


def opened(data, catalog=None, **spec):
    return open_panel(open_table(data), PanelSpec(timing="same-month", **spec), catalog)


def slopes(data, **spec):
    panel = opened(data, **spec)
    return estimate_slopes(panel, panel.sample(), Recipe(), Threads(2)).slope


def saved(frame, folder, name="p.parquet"):
    frame.write_parquet(folder / name)
    return str(folder / name)


def advice(caught):
    return re.findall(r"'([^']*::[^']*)'", caught.value.with_flags)[-1]


def forward(months, skip=0):
    total = pl.col("ret").log1p().cum_sum()
    return (total.shift(-months) - total.shift(-skip)).over("id").exp() - 1


def alerts(opened_panel):
    return " ".join(alert for record in opened_panel.inputs for alert in record.alerts)


def test_forward_returns_are_known_by_their_values_and_named_at_once(tmp_path):
    labels = {
        "p": forward(3),
        "q": -100 * forward(9).log1p(),
        "r": forward(30),
        "s": forward(12, skip=1),
        "t": pl.col("s") > pl.col("s").median().over("month"),
    }
    frame = PANEL.with_columns(z=NOISE)
    for name, label in labels.items():
        frame = frame.with_columns(label.alias(name))
    with refused(r"still to come.*p \(about 3 months\), q .*, r .*, s .*, t ") as caught:
        slopes(saved(frame, tmp_path) + "::drop=z")
    np.testing.assert_array_equal(slopes(advice(caught)), slopes(PANEL))
    with refused("still to come"):
        form(opened(frame)).signal("p")


def test_a_strong_lasting_predictor_is_no_forward_return():
    lasting = NOISE[ROW // MONTHS] + 0.1 * NOISE
    frame = PANEL.with_columns(a=lasting, ret=pl.col("ret") + 0.02 * pl.Series(lasting))
    assert np.mean(slopes(frame)) == pytest.approx(2 * NOISE[:STOCKS].std(), rel=0.15)


@pytest.mark.parametrize("noise", [0, 0.05, 0.18])
def test_a_leak_reaches_sorts_but_not_regressions(noise, tmp_path):
    frame = PANEL.with_columns(b=forward(1) + noise * pl.Series(NOISE), c=-forward(1))
    assert np.isfinite(form(opened(frame)).signal("b")).all()
    with refused(r"b has a correlation of .*, c has a correlation of -1\.00") as caught:
        slopes(saved(frame, tmp_path))
    np.testing.assert_array_equal(slopes(advice(caught)), slopes(PANEL))


def test_a_picked_leak_is_regressed_with_an_alert():
    panel = opened(Source(PANEL.with_columns(a=forward(1) + 0.15 * pl.Series(NOISE)), columns="a"))
    estimate_slopes(panel, panel.sample(), Recipe(), Threads(1))
    assert "a has a correlation of 0.4" in alerts(panel)


def test_a_forward_return_under_review_is_let_through_only_if_its_leak_is_plain():
    assert np.isfinite(form(opened(PANEL.with_columns(a=forward(3)))).signal("a")).any()
    with refused("still to come"):
        form(opened(PANEL.with_columns(a=forward(24)))).signal("a")


@pytest.mark.parametrize("wrong", [forward(2), forward(12), pl.col("ret").cum_sum().over("id") / 9])
def test_overlapping_returns_are_refused(wrong):
    frame = PANEL.with_columns(ret=wrong, one="ret")
    with refused("each value of ret is much like the next.*--returns"):
        opened(frame)
    np.testing.assert_array_equal(slopes(Source(frame, columns="a"), returns="one"), slopes(PANEL))


@pytest.mark.parametrize("dtype", [pl.Float32, pl.Float64])
def test_codes_in_characteristics_are_named_at_once(dtype, tmp_path):
    values = {"b": NOISE, "c": np.exp(5 + 2 * NOISE), "d": 900 * NOISE, "e": NOISE**2}
    codes = {"b": (-999, 10), "c": (-99.99, ROWS), "d": (-99, 8), "e": (9999, 500)}
    coded, blank = (
        PANEL.with_columns(
            pl.Series(name, np.where(ROW % every == 5, fill or code, values[name]), dtype)
            for name, (code, every) in codes.items()
        )
        for fill in (None, np.nan)
    )
    with refused("b holds -999, c holds -99.99, d holds -99, e holds 9999") as caught:
        slopes(saved(coded, tmp_path))
    np.testing.assert_array_equal(slopes(advice(caught)), slopes(blank))
    with refused("b holds -999"):
        form(opened(coded)).signal("b")
    with refused("e holds 9999"):
        form(opened(coded, weight="e")).numbers("e")


@pytest.mark.parametrize(
    "values",
    [
        ROW % 100,
        ROW % 199 - 99,
        np.minimum(np.exp(5 + 2 * NOISE), 999),
        np.round(40 * NOISE),
        np.round(70 * NOISE).clip(-99, 99),
        (700 * NOISE).clip(-999),
        np.round(6 * NOISE).clip(-9, 9),
        (20 * np.round(4 * NOISE)).clip(-99, 99),
        5 * np.round(12 * NOISE),
    ],
)
def test_nines_among_their_neighbours_are_values(values):
    assert np.isfinite(form(opened(PANEL.with_columns(a=values))).signal("a")).all()


def with_returns(value, rows=(7, 300, 900)):
    return PANEL.with_columns(ret=PANEL["ret"].clone().scatter(list(rows), value))


@pytest.mark.parametrize("code", [-999.0, 999.0])
def test_codes_among_returns_are_refused(code, tmp_path):
    with refused("code for a missing value") as caught:
        opened(saved(with_returns(code), tmp_path))
    np.testing.assert_array_equal(slopes(advice(caught)), slopes(with_returns(None)))


def test_no_stock_loses_much_more_than_everything():
    with refused(r"3 returns are below that, such as id 0 in 1990-08 \(-1.9\)"):
        opened(with_returns(-1.9))
    with refused("lose more than 100%"):
        opened(Source(with_returns(-1.9).with_columns(pl.col("ret") * 100), units="percent"))
    assert np.nanmin(form(opened(with_returns(-1.012))).returns) == -1.012


def test_percent_padded_with_zeros_is_refused(tmp_path):
    padded = PANEL.with_columns(pl.col("ret") * pl.Series(ROW % MONTHS > 45))
    with refused("percent") as caught:
        opened(saved(padded.with_columns(pl.col("ret") * 100), tmp_path))
    np.testing.assert_allclose(slopes(advice(caught)), slopes(padded), atol=1e-12)


def test_extreme_returns_are_used_listed_and_can_be_left_out():
    frame = with_returns([6.0, 82.0, 4.0])
    found = form(opened(frame))
    assert found.extremes.rows() == [("4", "1991-01", 8200.0), ("0", "1990-08", 600.0)]
    assert found.returns[found.extreme].tolist() == [6.0, 82.0]
    assert "4 in 1991-01 (+8,200%), 0 in 1990-08 (+600%)" in alerts(found)
    blank = with_returns([None, None, 4.0])
    np.testing.assert_array_equal(
        found.without_extremes().return_grid(), form(opened(blank)).return_grid()
    )
    panel = opened(frame)
    assert panel.sample().extremes.equals(found.extremes)
    without = panel.sample(keep_extremes=False)
    np.testing.assert_array_equal(without.returns, opened(blank).sample().returns)
    assert alerts(panel) == alerts(found)


def test_large_omissions_raise_alerts():
    signals, returns = PANEL.drop("ret"), PANEL.drop("a")
    assert not alerts(opened(signals, returns_file=returns))
    short = returns.filter(pl.col("month").dt.year() < 1993)
    assert "1990-01 to 1992-12, so it lacks 36 of" in alerts(opened(signals, returns_file=short))
    few = returns.filter(pl.col("id") < 40)
    assert "lacks 20 of the panel's 60 stocks" in alerts(opened(signals, returns_file=few))
    catalog = read_catalog(pl.DataFrame({"name": ["A", "Gone"]}))
    assert "1 of the catalog's 2 names match no column: Gone" in alerts(opened(PANEL, catalog))
    found = form(opened(PANEL))
    found.check_overlap(month_number(1992, 1), month_number(2020, 1), "factors.csv")
    assert "factors.csv runs from 1992-01 to 2020-01, so it lacks 23 of" in alerts(found)


def test_two_files_may_name_their_keys_differently(tmp_path):
    signals, returns = PANEL.drop("ret"), PANEL.drop("a")
    expected = slopes(PANEL)
    found = slopes(signals.rename({"id": "LPERMNO"}), returns_file=returns.rename({"id": "PERMNO"}))
    np.testing.assert_array_equal(found, expected)
    with refused("has no column id; its columns are firm") as caught:
        opened(signals, returns_file=saved(returns.rename({"id": "firm"}), tmp_path))
    found = slopes(signals, returns_file=advice(caught).replace("COLUMN", "firm"))
    np.testing.assert_array_equal(found, expected)
    found = slopes(Source(signals.rename({"id": "co"}), columns="co:id,a"), returns_file=returns)
    np.testing.assert_array_equal(found, expected)
    with refused("no stock in common"):
        opened(signals, returns_file=returns.with_columns(pl.col("id") + 100))


SIGNAL_DOC = pl.DataFrame(
    {
        "name": ["Mom12m", "BMdec", "IdioVol3F", "Accruals", "Illiquid"],
        "direction": [1, 1, -1, -1, -1],
    }
)


def signed(name, folder, **signals):
    frame = PANEL.select("ret", permno="id", yyyymm="month", **signals)
    return is_signed(opened(saved(frame, folder, f"{name}.parquet"), read_catalog(SIGNAL_DOC)))


@pytest.mark.parametrize("file", ["Predictors", "predictors_subset", "x"])
@pytest.mark.parametrize("signal", ["IdioVol3F", "Illiquid"])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_values_of_any_subset_of_osap_say_if_it_is_signed(file, signal, sign, tmp_path):
    assert signed(file, tmp_path, **{signal: sign * pl.col("a").abs()}) is (sign < 0)


def test_osap_signals_whose_values_do_not_say_need_a_known_name_or_the_user(tmp_path):
    assert signed("signed_predictors_dl_wide", tmp_path, Accruals="a")
    assert not signed("Predictors", tmp_path, Accruals="a")
    assert not signed("mine", tmp_path, Mom12m="a")
    with refused("whether Accruals has been multiplied.*--signed"):
        signed("predictors_subset", tmp_path, Accruals="a", Mom12m="a")


@pytest.mark.parametrize(("name", "extremes"), [("monthly", 3), ("wide", 24)])
def test_real_panels_raise_no_false_alarm(shared, name, extremes):
    path = shared / "stocks" / f"us_{name}_panel.parquet"
    found = open_formation(path, PanelSpec(timing="same-month"))
    assert all(np.isfinite(found.signal(signal)).any() for signal in found.signals)
    assert 0.8 * extremes < found.extremes.filter(pl.col("value") > 0).height <= extremes
    assert all(alert.startswith("Returns ") for alert in found.inputs[0].alerts)
