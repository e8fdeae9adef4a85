import json

import numpy as np
import polars as pl
import pytest

from factorzoo import Source
from factorzoo.data.files.months import month_number
from factorzoo.data.panels.layout import PanelSpec
from tests.data.opening import open_formation
from tests.helpers import refused

STOCKS, PERIODS = 40, 12
DATES = {
    "monthly": (np.datetime64("1999-10") + np.arange(PERIODS + 1)).astype("M8[D]"),
    "weekly": np.datetime64("1999-12-03") + 7 * np.arange(PERIODS + 1),
    "daily": np.busday_offset("1999-12-22", np.arange(PERIODS + 1), holidays=["1999-12-24"]),
}


def ragged(frequency="monthly"):
    """Same-period timing, shuffled, with gaps. `t` counts the periods."""
    rng = np.random.default_rng(0)
    rows = STOCKS * PERIODS
    t = np.tile(np.arange(PERIODS), STOCKS)
    full = pl.DataFrame(
        {
            "id": np.repeat(np.arange(STOCKS), PERIODS),
            "date": DATES[frequency][t],
            "t": t,
            "ret": np.where(rng.random(rows) < 0.05, np.nan, rng.normal(0, 0.05, rows)),
            "a": rng.normal(size=rows),
            "cap": rng.lognormal(size=rows),
            "sector": rng.choice(["Oil", "Banks", ""], rows),
            "exchcd": rng.choice([1.0, 2.0, 10.0], rows),
        }
    )
    return full.sample(fraction=0.9, shuffle=True, seed=1)


def formed(data, timing="same-month", min_price=None, start=None, end=None, **spec):
    spec = PanelSpec(timing=timing, **spec)
    return open_formation(data, spec, min_price=min_price, start=start, end=end)


def joined(frame, column, later):
    """For each row but the last period's, by period and stock, a column so many periods later."""
    future = frame.select("id", pl.col("t") - later, found=column)
    rows = frame.filter(pl.col("t") < PERIODS - 1).join(future, on=["id", "t"], how="left")
    return rows.sort("t", "id")["found"].to_numpy()


@pytest.mark.parametrize(
    ("frequency", "per_year"), [("monthly", 12), ("weekly", 52), ("daily", 252)]
)
def test_rows_and_returns_match_a_join(frequency, per_year):
    frame = ragged(frequency)
    found = formed(frame)
    assert (found.frequency, found.periods_per_year) == (frequency, per_year)
    np.testing.assert_array_equal(found.stock, joined(frame, "id", 0))
    np.testing.assert_array_equal(found.period, joined(frame, "t", 0))
    np.testing.assert_array_equal(found.signal("a"), joined(frame, "a", 0))
    np.testing.assert_array_equal(found.numbers("cap"), joined(frame, "cap", 0))
    cells = frame.pivot("id", index="t", values="ret").sort("t")
    np.testing.assert_array_equal(found.return_grid(), cells[1:, [*map(str, range(STOCKS))]])
    for later in (0, 1, 5, 20):
        np.testing.assert_array_equal(found.later_returns(later), joined(frame, "ret", later + 1))
    held = DATES[frequency][1:-1].astype("M8[M]" if frequency == "monthly" else "M8[D]")
    assert found.labels.cast(pl.String).to_list() == held.astype(str).tolist()
    assert sum(found.left_out.values()) + len(found.rows) == frame.height


@pytest.mark.parametrize("frequency", DATES)
@pytest.mark.parametrize("timing", ["lead", "lagged"])
def test_every_timing_gives_the_same_formation(frequency, timing):
    frame = ragged(frequency)
    rows = frame.filter(pl.col("t") < PERIODS - 1).sort("t", "id")
    dates = DATES[frequency][rows["t"].to_numpy() + (timing == "lagged")]
    other = rows.with_columns(ret=joined(frame, "ret", 1), date=dates)
    found, expected = formed(other, timing, returns="ret"), formed(frame)
    assert found.labels.equals(expected.labels)
    np.testing.assert_array_equal(found.return_grid()[found.period, found.stock], expected.returns)
    np.testing.assert_array_equal(found.numbers("cap"), expected.numbers("cap"))


@pytest.mark.parametrize("lag", [1, 4])
def test_lagged_values_match_a_join(lag):
    found = formed(frame := ragged())
    earlier = found.lagged(found.signal("a"), lag)
    np.testing.assert_array_equal(earlier, joined(frame, "a", -lag))


def test_the_future_does_not_change_who_is_there_at_formation():
    frame = ragged()
    before, after = formed(frame), formed(frame.filter((pl.col("t") <= 5) | (pl.col("id") > 30)))
    known = before.bounds[6]
    np.testing.assert_array_equal(before.bounds[:7], after.bounds[:7])
    np.testing.assert_array_equal(before.signal("a")[:known], after.signal("a")[:known])
    assert np.isnan(after.returns[(after.period == 5) & (after.stock <= 30)]).all()


@pytest.mark.parametrize("frequency", DATES)
def test_no_return_after_the_end_is_seen(frequency):
    frame = ragged(frequency)
    found = formed(frame, end=month_number(1999, 12))
    assert found.months[-1] == month_number(1999, 12)
    assert np.isnan(found.later_returns(1)[found.period == found.periods - 1]).all()
    assert formed(frame, start=month_number(2000, 1)).periods + found.periods == PERIODS - 1
    with refused("--start and --end leave none"):
        formed(frame, start=month_number(2010, 1))


def test_columns_with_a_role_are_no_signals_unless_picked():
    frame = ragged().drop("t")
    roles = {"size": "cap", "group": "sector", "breakpoints": "exchcd=1"}
    assert formed(frame, **roles).signals == ("a",)
    assert formed(Source(frame, columns=["a", "cap"]), **roles).signals == ("a", "cap")


def test_any_column_gives_groups():
    frame = ragged()
    found = formed(frame, group="sector", breakpoints="exchcd=1")
    codes, labels = found.groups("sector")
    assert np.array([*labels, ""])[codes].tolist() == joined(frame, "sector", 0).tolist()
    assert found.is_numeric("exchcd") > found.is_numeric("sector")
    assert found.groups("exchcd")[1] == ["1", "2", "10"]
    np.testing.assert_array_equal(found.matches("exchcd=1,2"), joined(frame, "exchcd", 0) < 3)
    with refused("no stock has exchcd=nyse. Its values are 1, 2, 10"):
        found.matches("exchcd=NYSE")
    with refused("--breakpoints exchcd=1"):
        found.matches("exchcd")


def test_spreads_in_percent_are_refused():
    frame = ragged()
    with refused("fractions of the price"):
        formed(frame, spread="cap").panel.traits.spreads("cap")
    found = formed(frame.with_columns(pl.col("cap") / 100), spread="cap")
    by_row = found.panel.traits.spreads(found.spec.spread)
    for spreads in (by_row[found.rows], found.grid(by_row)[found.period, found.stock]):
        np.testing.assert_allclose(spreads, joined(frame, "cap", 0) / 100)


def test_spellings_of_one_group_are_one_group():
    frame = ragged()
    untidy = frame["sector"].clone()
    untidy.scatter((untidy == "Oil").arg_true()[:3], ["OIL", " Oil.", "Ｏil"])
    codes, labels = formed(frame.with_columns(untidy)).groups("sector")
    assert labels == ["Banks", "Oil"]
    np.testing.assert_array_equal(codes, formed(frame).groups("sector")[0])


@pytest.mark.parametrize("names_roles", [True, False])
def test_a_built_panel_needs_no_options(names_roles, tmp_path):
    exchange = pl.col("exchcd").replace_strict({1.0: "NYSE"}, default="Nasdaq")
    frame = ragged().with_columns(exchange=exchange, cost=pl.col("cap") / 100)
    described = {"format": 1, "id": "id", "month": "date", "returns": "ret", "timing": "lagged"}
    described |= {"weight": "cap", "catalog": [{"name": "a"}]}
    if names_roles:  # The first panels that were built do not.
        described |= {"size": "cap", "group": "sector", "spread": "cost"}
        described |= {"breakpoints": "exchange=NYSE"}
    frame.write_parquet(tmp_path / "p.parquet", metadata={"factorzoo": json.dumps(described)})
    found = open_formation(tmp_path / "p.parquet", PanelSpec())
    assert (found.signals, found.spec.size, found.offered.weight) == (("a",), "cap", "cap")
    assert found.matches(found.offered.breakpoints).sum() == (frame["exchcd"] == 1).sum()
    assert (found.spec.group, found.spec.spread) == (
        ("sector", "cost") if names_roles else (None, None)
    )


@pytest.mark.parametrize("name", ["^a.*$", "*"])
def test_a_name_is_no_pattern(name, tmp_path):
    frame = ragged()
    frame.to_pandas().rename(columns={"a": name}).to_csv(tmp_path / "p.csv", index=False)
    np.testing.assert_allclose(formed(tmp_path / "p.csv").signal(name), joined(frame, "a", 0))
