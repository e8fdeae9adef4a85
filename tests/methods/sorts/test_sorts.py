from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import rankdata, spearmanr

from factorzoo.methods.sorts import correlations
from factorzoo.methods.sorts.breakpoints import cut, parts_of, quantiles
from factorzoo.methods.sorts.correlations import (
    centred_ranks,
    compounded,
    correlation_matrix,
    spearman,
)
from factorzoo.methods.sorts.fama_macbeth import Estimation, cross_sections
from factorzoo.methods.sorts.holding import Trading, hold
from factorzoo.methods.sorts.ranking import ranked
from factorzoo.methods.sorts.schedule import Schedule
from factorzoo.methods.sorts.seats import seated
from factorzoo.methods.sorts.targets import Buyer
from tests.reference import sorts as plain

SIGNALS = {
    "smooth": lambda x: x,
    "tied": lambda x: np.round(3 * x),
    "mostly zero": lambda x: np.where(x > 0.8, x, 0.0),
    "dummy": lambda x: 1.0 * (x > 1.5),
    "last bits": lambda x: 1e15 + np.round(40 * x),
}


class Ragged:
    """Stocks that come and go, with holes in every column, as arrays and as plain dicts."""

    def __init__(self, seed, kind="smooth", periods=9, stocks=45):
        rng = np.random.default_rng(seed)

        def holed(values, share=0.1):
            return np.where(rng.random(values.shape) < share, np.nan, values)

        shape = periods, stocks
        listed = rng.random(shape) < rng.choice([0.1, 0.9, 0.9, 0.9, 1], (periods, 1))
        listed[0] = True
        signal = holed(SIGNALS[kind](rng.normal(size=stocks) + rng.normal(0, 0.6, shape)))
        size, nyse = holed(rng.lognormal(size=shape)), rng.random(shape) < 0.4
        self.grid = holed(rng.normal(0.01, 0.15, shape).round(2))
        spreads = holed(rng.uniform(0, 0.05, shape))
        self.rates = np.where(np.isnan(spreads), np.nanmedian(spreads, 1)[:, None], spreads) / 2
        self.bounds = np.append(0, listed.sum(axis=1).cumsum())
        self.stock = np.nonzero(listed)[1].astype(np.uint32)
        self.signal, self.size, self.nyse = signal[listed], size[listed], nyse[listed]
        self.listed, self.ranking = listed, ranked(self.signal, self.bounds)
        self.periods = [
            {
                s: {"signal": signal[t, s], "size": size[t, s], "nyse": nyse[t, s]}
                for s in np.flatnonzero(listed[t])
            }
            for t in range(periods)
        ]
        self.returns, self.spreads = (
            [{s: x for s, x in enumerate(row) if np.isfinite(x)} for row in grid]
            for grid in (self.grid, spreads)
        )

    def check(self, portfolios, weights, books, holdings=(1,)):
        for holding in holdings:
            found = held(portfolios, self.stock, weights, self.grid, self.rates, holding)
            expected = plain.record(books, self.returns, self.spreads, holding, owing=False)
            assert_allclose(found, expected, atol=1e-12)


def held(portfolios, stock, weights, returns, rates, holding=1):
    """Rows of gross, traded and cost, when every period is a date."""
    every, stocks = np.arange(len(returns)), returns.shape[1]
    seats = seated(np.zeros(stocks, int), np.full(stocks, len(returns)))
    targets = Buyer(portfolios, Schedule(every, every), stock, weights).outermost()
    # Other holding periods share the pass, and must not disturb this one.
    trading = Trading((-1, 1), rates, keeps_trades=True)
    _, found, _ = hold(targets, returns, seats, [4, holding, 2], trading)
    assert_allclose([found.traded, found.spread], found.trades.charged(rates, seats), atol=1e-12)
    return np.column_stack([np.diff(found.returns), found.traded, found.spread])


seeds, kinds = st.integers(0, 10**6), st.sampled_from(list(SIGNALS))


@given(seeds, kinds, st.sampled_from(["deciles", "30/30", 2, 7]), st.booleans(), st.booleans())
def test_returns_turnover_and_costs_equal_the_plain_version(seed, kind, sort, weighted, subset):
    panel, parts = Ragged(seed, kind), parts_of(sort)
    members = panel.ranking.among(panel.size > 0) if weighted else panel.ranking
    portfolios = cut(members, parts, 30, members.among(panel.nyse) if subset else None)
    weights = panel.size if weighted else np.ones(len(panel.size))
    books = [plain.legs(period, parts, weighted, subset) for period in panel.periods]
    panel.check(portfolios, weights, books, (1, 2, 4))


@given(seeds, kinds)
def test_a_band_equals_the_plain_version(seed, kind):
    panel, parts, wider = Ragged(seed, kind), parts_of(5), (2, 1, 2)
    entry, stay = (cut(panel.ranking, sizes, 30) for sizes in (parts, wider))
    panel.check(
        replace(entry, band=stay),
        np.ones(len(panel.stock)),
        plain.banded(panel.periods, parts, wider),
    )


@given(seeds, kinds)
def test_rank_correlations_with_later_returns_equal_scipys(seed, kind):
    panel = Ragged(seed, kind)
    for horizon in 1, 3, 12:
        returns = compounded(panel.grid, panel.stock, panel.bounds, horizon)
        later = ranked(returns.round(9), panel.bounds)
        expected = [
            plain.ic(
                plain.universe(period, False),
                {s: np.round(x, 9) for s, x in plain.over(panel.returns, t, horizon).items()},
            )
            for t, period in enumerate(panel.periods)
        ]
        assert_allclose(
            spearman(panel.ranking.levels, later.levels, panel.bounds), expected, atol=1e-12
        )


def test_rank_correlations_are_the_same_a_few_periods_at_a_time(monkeypatch):
    monkeypatch.setattr(correlations, "_ROWS_AT_ONCE", 100)
    bounds = np.cumsum([0, 40, 12, 33, 25, 7, 38, 19, 30])
    x, y = np.random.default_rng(0).normal(size=(2, bounds[-1])).round(1)
    found = spearman(ranked(x, bounds).levels, ranked(y, bounds).levels.astype(np.uint8), bounds)
    periods = np.split(np.column_stack([x, y]), bounds[1:-1])
    assert_allclose(found, [spearmanr(rows).statistic for rows in periods])


@given(st.lists(st.floats(width=64) | st.sampled_from([0.0, -0.0, 0.3, 0.1 + 0.2]), min_size=1))
def test_any_floats_are_ranked_exactly(numbers):
    values = np.array(numbers)
    found, finite = ranked(values, np.array([0, len(values)])), np.isfinite(values)
    assert found.rows.tolist() == sorted(np.flatnonzero(finite), key=lambda row: values[row])
    assert found.levels[finite].tolist() == rankdata(values[finite], "dense").tolist()
    assert not found.levels[~finite].any()


def test_periods_are_ranked_apart_across_blocks():
    values = np.random.default_rng(0).normal(size=(7, 40_000))
    values[5] = 1 + values[5].round(2) * 1e-13
    found = ranked(values.ravel(), np.arange(8) * 40_000)
    assert (found.rows.reshape(7, -1) % 40_000 == values.argsort(axis=1, kind="stable")).all()
    assert_allclose(quantiles(found, 0.8), np.quantile(values, 0.8, axis=1))


def test_a_value_on_a_breakpoint_goes_to_the_lower_portfolio():
    portfolios = cut(ranked(np.arange(31.0), np.array([0, 31])), parts_of("deciles"), 30)
    assert portfolios.counts.tolist() == [[4, *[3] * 9]]
    assert portfolios.sides().tolist() == [-1] * 4 + [0] * 24 + [1] * 3


def test_replacing_both_legs_is_a_turnover_of_one():
    ranking = ranked(np.array([1.0, 2, 3, 4, 4, 3, 2, 1]), np.array([0, 4, 8]))
    stock, returns = np.arange(8, dtype=np.uint32) % 4, np.array([[0, 0.1, -1, -1], [0.0] * 4])
    found = held(cut(ranking, (1, 1), 3), stock, np.ones(8), returns, 0.002)
    assert_allclose(found, [[-1.05, 2, 0.004], [0, 4, 0.008]])


@pytest.mark.parametrize("sort", ["30/30", "deciles", 2])
def test_a_mostly_tied_signal_and_its_negative_have_the_same_legs(sort):
    values, bounds = np.append(np.zeros(280), -np.arange(1.0, 21)), np.array([0, 300])
    sides = [cut(ranked(x, bounds), parts_of(sort), 30).sides() for x in (values, -values)]
    assert sides[0].tolist() == (-sides[1]).tolist() == [1] * 280 + [-1] * 20


@given(seeds)
def test_stocks_share_a_seat_only_if_they_never_meet(seed):
    rng = np.random.default_rng(seed)
    first = rng.integers(0, 40, 200)
    last = first + rng.integers(-1, 6, 200)
    seats, periods = seated(first, last), np.arange(50)[:, None]
    present = (periods >= first) & (periods <= last)
    assert seats.count == present.sum(axis=1).max() + 1
    for row in present:
        assert len(set(seats.column[row]) - {seats.count - 1}) == row.sum()
    for period, stop in enumerate(seats.gone(50)[1:]):
        assert set(seats.leavers[:stop]) == set(np.flatnonzero((first <= last) & (last < period)))


@pytest.mark.parametrize("seed", range(3))
def test_a_sort_within_groups_is_neutral_to_them(seed):
    panel = Ragged(seed, stocks=80)
    sector = np.arange(80) % 5 - 1
    cells = panel.ranking.within(sector[panel.stock], 4)
    portfolios = replace(cut(cells, parts_of(3), 2), shares=1.0 * cells.counts)
    books = []
    for period in panel.periods:
        parts = [{s: row for s, row in period.items() if sector[s] == g} for g in range(4)]
        sorts = [
            (len(plain.universe(p, False)), plain.legs(p, (1, 1, 1), min_stocks=2)) for p in parts
        ]
        total = sum(count for count, legs in sorts if legs[0])
        books.append(
            [
                {s: w * n / total for n, legs in sorts for s, w in legs[side].items()}
                for side in (0, 1)
            ]
        )
    panel.check(portfolios, np.ones(len(panel.stock)), books)


def test_cross_sections_equal_statsmodels():
    panel = Ragged(1)
    returns, columns = panel.grid[panel.listed], [1e9 + panel.signal, panel.size]
    how = Estimation(min_stocks=20, winsorize=0)
    fits = cross_sections(returns, [ranked(x, panel.bounds) for x in columns], how)
    assert 0 < np.isnan(fits.r2).sum() < 5
    for t in np.flatnonzero(np.isfinite(fits.r2)):
        rows = np.column_stack([returns, *columns])[panel.bounds[t] : panel.bounds[t + 1]]
        rows = rows[np.isfinite(rows).all(axis=1)]
        x = rows[:, 1:] - rows[0, 1:]
        fit = sm.OLS(rows[:, 0], sm.add_constant(x / x.std(axis=0))).fit()
        assert_allclose([*fits.slopes[t], fits.r2[t]], [*fit.params[1:], fit.rsquared], atol=1e-10)
    copies = cross_sections(returns, [ranked(k * panel.size, panel.bounds) for k in (1, 2)], how)
    assert np.isnan(copies.slopes).all()


def test_correlations_among_signals_use_the_stocks_that_have_both():
    values = np.random.default_rng(2).normal(size=(3, 200)).cumsum(axis=0).round(1)
    values[2] = 7
    values[:, :40] = np.nan
    ranks = centred_ranks(np.array([ranked(row, np.array([0, 200])).levels for row in values]))
    found = correlation_matrix(ranks, 30)
    assert found[0, 1] == pytest.approx(
        np.corrcoef(rankdata(values[:2, 40:], axis=1))[0, 1], abs=1e-6
    )
    assert np.isnan(found[2]).all()
