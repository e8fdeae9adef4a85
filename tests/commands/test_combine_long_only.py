"""A long-only book picks each signal's high or low portfolio from the past only."""

from dataclasses import replace
from functools import partial
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo.data.files.months import format_months
from tests.reference import models as plain

OPTIONS = {
    "timing": "lead",
    "returns": "ret",
    "portfolio": 5,
    "long_only": True,
    "trade_cost": 0.02,
}
MONTH, STOCKS = pl.col("month"), 40
EARLY = MONTH <= "2003-12"


def made(seed, months, signals, slope=0.0):
    """A row's return is the next month's. It rises with the first signal by `slope`."""
    random, rows = np.random.default_rng(seed), months * STOCKS
    values = random.normal(size=(signals, rows))
    keys = {"month": format_months(12 * 2000 - 1 + np.arange(months).repeat(STOCKS))}
    returns = random.normal(0.005, 0.08, rows) + slope * values[0]
    named = {f"s{place}": own for place, own in enumerate(values)}
    return pl.DataFrame({**keys, "id": np.arange(rows) % STOCKS, "ret": returns, **named})


@pytest.fixture(scope="module")
def turning():
    """High values of s0 win for four years, and low ones for the eight after."""
    return made(0, 144, 3, np.where(np.arange(144) < 48, 0.008, -0.016).repeat(STOCKS))


def combine(panel, **options):
    return factorzoo.combine(panel, **OPTIONS | options, min_months=24)


def through_sort(panel):
    return factorzoo.combine(factorzoo.sort(panel, **OPTIONS, designs=False), min_months=24)


@pytest.mark.parametrize("run", [combine, through_sort])
def test_later_returns_change_no_earlier_weight_or_return(turning, run):
    whole, other = run(turning), run(made(0, 144, 3, 0.008))
    assert_frame_equal(whole.returns.filter(EARLY), other.returns.filter(EARLY))
    then = pl.col("as_of") <= "2003-12"
    assert_frame_equal(whole.history.filter(then), other.history.filter(then))
    assert whole.history.filter(name="s0")["direction"].gather([0, -1]).to_list() == [1, -1]
    assert whole.possible_picks == 1 and whole.positions["weight"].min() > 0


def test_weights_and_returns_are_those_of_the_ends_that_led_so_far(turning):
    found = combine(turning, cost=0.05)
    returns = turning["ret"].to_numpy().reshape(-1, STOCKS)
    ends = np.empty((2, len(returns), 3))
    for place in range(3):
        order = turning[f"s{place}"].to_numpy().reshape(-1, STOCKS).argsort(axis=1)
        fifths = np.take_along_axis(returns, order, 1).reshape(-1, 5, STOCKS // 5).mean(axis=2)
        ends[:, :, place] = 100 * (fifths[:, [0, -1]].T - returns.mean(axis=1))
    gross = []
    for stop in range(60, 144, 12):
        held = np.where(ends[0, :stop].sum(axis=0) > ends[1, :stop].sum(axis=0), *ends)
        weights = plain.combination(held[:stop], np.ones(3, bool), np.full(3, 0.05), 1)[0]
        gross.extend(held[stop : stop + 12] @ weights)
    earned = found.returns.filter(MONTH >= "2005-01", strategy="combined")
    assert earned["gross"].to_numpy() == pytest.approx(gross)
    # The book of stocks holds the same ends. Equal weights do not depend on the costs.
    equal = [run.returns.filter(strategy="equal")["gross"] for run in (combine(turning), found)]
    assert equal[0].to_numpy() == pytest.approx(equal[1].to_numpy())


def test_a_declared_end_is_kept_and_the_record_is_out_of_sample_either_way(turning):
    dated = pl.DataFrame({"name": ["s0", "s1", "s2"], "published": "1990-01"})
    picked = combine(turning, catalog=dated)
    stated = combine(turning, catalog=dated.with_columns(direction=-1))
    assert set(stated.history["direction"]) == {-1}
    low = factorzoo.sort(turning, **OPTIONS, direction=-1, designs=False)
    assert_frame_equal(factorzoo.combine(low, min_months=24).returns, stated.returns)
    for found in (picked, stated):
        assert "out of sample" in found.finding and "less all stocks" in found.finding
        said = " ".join(found.page().caveats)
        assert "low portfolio that is held for s0" in said and "in reverse" not in said


def test_what_a_low_end_has_earned_since_is_that_portfolios(turning):
    before = combine(turning, signal="s0", end="2010-12", cost=0)
    now = combine(turning, signal="s0", previous=before, cost=0)
    low = factorzoo.sort(turning, **OPTIONS, signal="s0", direction=-1, designs=False)
    earned = low.returns.filter(MONTH > "2010-12")["gross"].sum() * before.weights["weight"].item()
    assert now.since["earned", "broken"].row(0) == (pytest.approx(earned), False)


def test_a_saved_run_that_lists_its_low_ends_by_name_still_holds_them(turning, tmp_path):
    before = combine(turning, signal="s0", end="2010-12")
    unsigned = before.weights.with_columns(pl.col("direction").abs())
    replace(before, weights=unsigned, book={**before.book, "low_ends": ["s0"]}).save(tmp_path)
    now, expected = (combine(turning, signal="s0", previous=run) for run in (tmp_path, before))
    assert_frame_equal(now.since, expected.since)
    assert_frame_equal(now.changes, expected.changes)
    assert now.since["earned"].item() > 0


def test_earlier_weights_are_not_judged_by_another_portfolios_returns(turning, tmp_path):
    turning.write_parquet(panel := tmp_path / "panel.parquet")
    factorzoo.sort(panel, **OPTIONS, signal="s0", designs=False).save(tmp_path / "sort")
    panel.unlink()
    without_panel = partial(factorzoo.combine, tmp_path / "sort", min_months=24)
    long_only = partial(combine, turning, signal="s0")
    both_legs = partial(combine, turning, signal="s0", long_only=False)
    for first, second in permutations([without_panel, long_only]):
        now = second(previous=first(end="2010-12"))
        assert now.since.is_empty() and "reversed" not in now.changes["action"]
    now = long_only(previous=both_legs(end="2010-12"))
    assert now.since.is_empty() and now.trades.height


def test_noise_earns_nothing():
    runs = [combine(made(seed, 96, 10), cost=0) for seed in range(16)]
    sharpes = [found.record["sharpe"][0] for found in runs]
    assert abs(np.mean(sharpes)) < 2 * np.std(sharpes) / np.sqrt(len(runs))
    assert sum(found.gain for found in runs) <= 2


def by_fifth(months, extras):
    """Two signals. The fifths of s0, lowest first, earn `extras` more: (5,) or (months, 5)."""
    panel = made(1, months, 2)
    fifths = panel["s0"].to_numpy().reshape(-1, STOCKS).argsort().argsort() * 5 // STOCKS
    extra = np.take_along_axis(np.broadcast_to(extras, (months, 5)), fifths, 1)
    return panel.with_columns(ret=pl.col("ret") + extra.ravel())


def test_a_low_end_that_is_picked_pays_its_own_costs():
    # The same stocks are always highest, so only the low ends have to trade.
    ids, signals = pl.col("id"), pl.col("s0", "s1")
    panel = made(2, 96, 2).with_columns(signals + 10 * (ids < STOCKS // 5))
    panel = panel.with_columns(pl.col("ret") - 0.03 * (ids < STOCKS // 5))
    low = pl.DataFrame({"name": ["s0", "s1"], "direction": -1})
    picked, stated = combine(panel), combine(panel, catalog=low)
    assert_frame_equal(picked.history, stated.history)
    assert_frame_equal(picked.weights["name", "cost"], stated.weights["name", "cost"])
    assert picked.book["unnetted_cost"] == pytest.approx(stated.book["unnetted_cost"])
    assert stated.book["unnetted_cost"] > 0


def test_a_low_end_breaks_by_its_own_losses():
    extras = np.tile([0.012, 0, 0, 0, -0.012], (96, 1))
    extras[84:] = -0.05, 0.05, 0, 0, 0
    panel = by_fifth(96, extras)
    before = combine(panel, signal="s0", end="2006-12")
    assert before.weights["direction"].item() == -1
    assert combine(panel, signal="s0", previous=before).since["broken"].item()


def test_a_leak_that_shows_only_at_the_low_end_is_not_held():
    found = combine(by_fifth(96, [0.08, -0.08, 0, 0, 0]))
    row = found.weights.filter(name="s0").row(0, named=True)
    assert row["weight"] == 0 and "s0" not in found.history["name"]
    assert "too good to be true" in found.summary().lower()
