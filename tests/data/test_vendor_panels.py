"""Panels as CRSP and JKP write them: delistings, bookkeeping columns and signed prices."""

import numpy as np
import polars as pl
import pytest

import factorzoo
from factorzoo import Source
from factorzoo.data.files.months import month_number
from factorzoo.data.files.tables import open_table
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.panels.panel import open_panel
from tests.data.opening import alerts, open_formation
from tests.helpers import refused


def monthly_panel(stocks=60, months=48):
    """Every third stock is delisted, in a month of its own, at a loss."""
    rng = np.random.default_rng(3)
    stock, t = np.divmod(np.arange(stocks * months), months)
    leaves = np.where(stock % 3, months, 5 + stock // 2)
    frame = pl.DataFrame(
        {
            "id": stock,
            "eom": (np.datetime64("2000-02") + t).astype("M8[D]") - 1,
            "ret": rng.normal(0.01, 0.08, len(t)),
            "x": rng.normal(size=len(t)),
            "size": np.exp(stock / 20 + rng.normal(0, 0.05, len(t))),
            "dlret": np.where(t == leaves, rng.uniform(-0.9, -0.1, len(t)), np.nan),
        }
    ).filter(t <= leaves)
    frame = frame.fill_nan(None).with_columns(
        ret=pl.when(pl.col("dlret").is_null() | (pl.col("id") % 2 == 0)).then("ret")
    )
    growth = (1 + pl.col("ret").fill_null(0)) * (1 + pl.col("dlret").fill_null(0))
    return frame.with_columns(whole=growth - 1)


PANEL = monthly_panel()
SIGNALS = PANEL.filter(pl.col("dlret").is_null()).select("id", "eom", "x")
TRUE_RETURNS = PANEL.select("id", "eom", ret="whole")


def both_samples(data, **spec):
    """The returns that a sort and a regression would use."""
    spec = PanelSpec(**{"timing": "same-month"} | spec)
    rows = open_panel(open_table(data), spec).sample()
    return np.append(open_formation(data, spec).returns, rows.returns)


@pytest.mark.parametrize("name", ["ret_exc", "ret"])
def test_jkps_same_month_returns_get_their_delistings_from_the_lead(name):
    jkp = PANEL.with_columns(ret_exc_lead1m=pl.col("whole").shift(-1).over("id"))
    jkp = jkp.filter(pl.col("dlret").is_null()).drop("dlret", "whole").rename({"ret": name})
    np.testing.assert_allclose(both_samples(jkp), both_samples(SIGNALS, returns_file=TRUE_RETURNS))
    bare = jkp.drop("ret_exc_lead1m").with_columns(obs_main=1)
    assert "Include the column" in alerts(open_formation(bare, PanelSpec(timing="same-month")))


def test_jkps_lead_replaces_only_the_returns_that_are_missing():
    rate = 0.004
    jkp = PANEL.with_columns(ret_exc_lead1m=pl.col("whole").shift(-1).over("id") - rate)
    jkp = jkp.filter(pl.col("dlret").is_null()).drop("dlret", "whole")
    mixed = pl.col("whole") - pl.when(pl.col("dlret").is_null()).then(0.0).otherwise(rate)
    expected = both_samples(SIGNALS, returns_file=PANEL.select("id", "eom", ret=mixed))
    np.testing.assert_allclose(both_samples(jkp, returns="ret"), expected)


@pytest.mark.parametrize("kind", ["legacy", "percent", "added already", "declared"])
def test_crsps_delisting_returns_count_once(kind, tmp_path):
    crsp = PANEL.select("id", "eom", RET="ret", DLRET="dlret")
    if kind == "legacy":
        letters = pl.col("RET").cast(pl.String).fill_null("B")
        crsp.with_columns(letters).write_csv(crsp := tmp_path / "crsp.csv")
    elif kind == "percent":
        crsp = Source(crsp.with_columns(pl.col("RET", "DLRET") * 100), units="percent")
    else:
        crsp = crsp.with_columns(RET=PANEL["whole"])
        crsp = Source(crsp, drop="DLRET") if kind == "declared" else crsp
    expected = both_samples(SIGNALS, returns_file=TRUE_RETURNS)
    np.testing.assert_allclose(both_samples(SIGNALS, returns_file=crsp), expected, atol=1e-12)


def test_no_return_after_the_end_is_looked_at():
    later = pl.col("eom").dt.year() > 2001
    crsp = PANEL.select("id", "eom", "ret", "dlret")
    changed = crsp.with_columns(
        pl.when(later).then(-7.0).otherwise(x).alias(x) for x in ("ret", "dlret")
    )
    one, other = (
        open_formation(
            SIGNALS, PanelSpec(timing="same-month", returns_file=x), end=month_number(2001, 12)
        )
        for x in (crsp, changed)
    )
    np.testing.assert_array_equal(one.returns, other.returns)
    assert alerts(one) == alerts(other) and "lacks" not in alerts(one)


def test_jkps_bookkeeping_is_no_signal_unless_picked():
    books = ["me", "me_company", "me_lag1", "shares", "tvol", "dolvol", "prc_high", "ret_exc_wins"]
    plain = PANEL.select("id", "eom", "ret", "x", **dict.fromkeys(books, "size"))
    jkp, spec = plain.with_columns(excntry=pl.lit("USA")), PanelSpec(timing="same-month")
    assert open_formation(jkp, spec).signals == ("x",)
    assert open_formation(Source(jkp, columns="me"), spec).signals == ("me",)
    assert len(open_formation(plain, spec).signals) == 1 + len(books)


def test_a_regression_does_not_earn_the_difference_between_countries():
    abroad = pl.col("id") % 2
    jkp = PANEL.select(
        "id", "eom", ret=pl.col("whole") + 0.03 * abroad, x=pl.col("x") + 3 * abroad,
        excntry=abroad.replace_strict({0: "USA", 1: "JPN"}),
    )  # fmt: skip
    sample = open_panel(open_table(jkp), PanelSpec(timing="same-month")).sample()
    used = sample.month < sample.months
    assert abs(np.corrcoef(sample.returns[used], jkp["x"].filter(used))[0, 1]) < 0.04


def weights(frame):
    spec = PanelSpec(timing="same-month", weight="size")
    return open_formation(frame.drop("dlret", "whole"), spec).numbers("size")


@pytest.mark.parametrize("share", [0.02, 0.3])
def test_crsps_minus_is_taken_off_a_weight(share):
    signs = np.where(np.random.default_rng(4).random(PANEL.height) < share, -1, 1)
    np.testing.assert_array_equal(
        weights(PANEL.with_columns(size=PANEL["size"] * signs)), weights(PANEL)
    )


@pytest.mark.parametrize("size", [pl.col("x"), pl.col("size") * (1 - 2 * (pl.col("id") % 2))])
def test_other_weights_that_are_often_negative_are_refused(size):
    with refused("values of size are negative"):
        weights(PANEL.with_columns(size=size))


@pytest.mark.parametrize("command", [factorzoo.sort, factorzoo.base_rate])
@pytest.mark.parametrize("timing", ["lagged", "lead"])
@pytest.mark.parametrize("copy", [pl.col("ret"), -100 * pl.col("ret").log1p()])
def test_the_return_among_the_characteristics_shows_that_all_come_too_late(command, timing, copy):
    frame = PANEL.select("id", "eom", "ret", "x", last=copy)
    with refused("last has a correlation of -?1.00 .* --timing same-month"):
        command(Source(frame, columns="last,x"), timing=timing, returns="ret")


RANK = (pl.col("whole").rank() / pl.len()).over("eom")
TARGETS = {
    "ranks": RANK,
    "bins": (4 * RANK).round() / 4,
    "centred ranks": RANK - 0.5,
    "ranks over all months": 2 * pl.col("whole").rank() / pl.len() - 1,
    "up or down": (pl.col("whole") > 0).cast(pl.Int8),
    "signs": pl.col("whole").sign(),
    "standard scores": ((pl.col("whole") - pl.col("whole").mean()) / pl.col("whole").std()).over(
        "eom"
    ),
    "standard scores over all months": (pl.col("whole") - pl.col("whole").mean())
    / pl.col("whole").std(),
    "probabilities": 1 / (1 + (-10 * pl.col("whole")).exp()),
}


@pytest.mark.parametrize("kind", TARGETS)
def test_a_target_for_machine_learning_is_no_return(kind):
    frame = PANEL.select("id", "eom", "x", ret=TARGETS[kind])
    with refused("as ranks, bins and scores do"):
        both_samples(frame)
    if "standard" not in kind:  # Those lose more than everything, which is no guess.
        assert np.isfinite(both_samples(Source(frame, values="as-given"))).any()
