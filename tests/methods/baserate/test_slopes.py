import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from factorzoo.methods.baserate.portfolios import Recipe, fit_months
from factorzoo.methods.baserate.slopes import MonthlySums
from factorzoo.methods.sorts.breakpoints import cut, parts_of
from factorzoo.methods.sorts.ranking import ranked
from tests.reference import base_rate as reference


def stream(x, r, month=None, valid=None, months=1):
    sums = MonthlySums(months)
    month = np.zeros(len(x)) if month is None else month
    valid = np.ones(len(x), bool) if valid is None else valid
    sums.add(x, month.astype(np.int32), r, np.packbits(valid, bitorder="little"))
    return sums.slopes()


def fit(x, r, weights=None, portfolio=None, **recipe):
    bounds = np.array([0, len(x)])
    sides = cut(ranked(x, bounds), parts_of(portfolio), 30).sides() if portfolio else None
    fits = fit_months(x, r, weights, bounds, Recipe(**recipe), 30, sides)
    return fits.slope[0], fits.se[0]


@pytest.fixture
def stocks():
    rng = np.random.default_rng(0)
    x = rng.lognormal(size=200)
    return x, x + 10 * rng.normal(size=200), rng.lognormal(size=200)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.sampled_from([np.float32, np.float64]), st.floats(0, 0.5))
def test_rows_in_any_order_match_statsmodels(seed, dtype, missing):
    rng = np.random.default_rng(seed)
    x, r = rng.standard_t(3, 1203).astype(dtype), rng.normal(size=1203)
    month, valid = rng.integers(0, 4, 1203), rng.random(1203) > missing
    x[rng.random(1203) < 0.1] = np.nan
    found = stream(x, r, month, valid, months=3)
    for t in range(3):
        used = (month == t) & valid & np.isfinite(x)
        expected = reference.slope(x[used].astype(float), r[used])
        assert (found.slope[t], found.se[t]) == pytest.approx(expected)
        assert found.stocks[t] == used.sum()
        assert found.correlation[t] == pytest.approx(np.corrcoef(x[used], r[used])[0, 1])


def test_an_offset_of_1e8_costs_no_precision(stocks):
    x, r, _ = stocks
    found = stream(x + 1e8, r)
    assert (found.slope[0], found.se[0]) == pytest.approx(reference.slope(x, r), rel=1e-7)
    assert fit(x + 1e8, r) == pytest.approx(reference.slope(x, r), rel=1e-7)


def test_constant_and_thin_months_have_no_slope(stocks):
    x, r, _ = stocks
    assert np.isnan(stream(np.full(200, 0.1), r).slope[0])
    assert np.isnan(stream(x[:29], r[:29]).slope[0])
    assert np.isfinite(stream(x[:30], r[:30]).slope[0])
    assert np.isnan(fit(np.full(200, 0.1), r, portfolio="deciles")[0])
    assert np.isnan(fit(x[:29], r[:29])[0])


def test_infinite_values_are_counted_and_left_out(stocks):
    x, r, _ = stocks
    x[[0, 1]] = np.inf, -np.inf
    found = stream(x, r)
    assert (found.infinite[0], found.stocks[0]) == (2, 198)
    assert found.slope[0] == pytest.approx(reference.slope(x[2:], r[2:])[0])


def test_ranks_and_winsorising_match_scipy(stocks):
    x, r, _ = stocks
    tied = x.round(1)
    assert fit(tied, r, rank=True) == pytest.approx(reference.slope(stats.rankdata(tied), r))
    clipped = np.asarray(stats.mstats.winsorize(x, (0.05, 0.05)))
    assert fit(x, r, winsorize=0.05) == pytest.approx(reference.slope(clipped, r))


def test_value_weights_match_weighted_least_squares(stocks):
    x, r, w = stocks
    sd = np.sqrt(np.cov(x, aweights=w, ddof=0) * 200 / 199)
    expected = sm.WLS(r, sm.add_constant(x / sd), w).fit(cov_type="HC2")
    assert fit(x, r, w) == pytest.approx((expected.params[1], expected.bse[1]))


@pytest.mark.parametrize(("portfolio", "leg"), [("30/30", 60), ("deciles", 20)])
def test_a_sort_is_the_top_less_the_bottom(stocks, portfolio, leg):
    x, r, w = stocks
    low, high = np.argsort(x)[:leg], np.argsort(x)[-leg:]
    spread, se = fit(x, r, portfolio=portfolio)
    assert spread == pytest.approx(r[high].mean() - r[low].mean())
    assert spread / se == pytest.approx(stats.ttest_ind(r[high], r[low]).statistic)
    weighted = np.average(r[high], weights=w[high]) - np.average(r[low], weights=w[low])
    assert fit(x, r, w, portfolio=portfolio)[0] == pytest.approx(weighted)


@pytest.mark.parametrize("ones", [1, 5, 100, 195])
def test_a_dummy_is_sorted_into_its_two_values(stocks, ones):
    _, r, w = stocks
    dummy = (np.arange(200) < ones).astype(float)
    expected = r[:ones].mean() - r[ones:].mean()
    assert fit(dummy, r, portfolio="deciles")[0] == pytest.approx(expected)
    assert fit(-dummy, r, portfolio="30/30")[0] == pytest.approx(-expected)
    assert fit(dummy, r, w, portfolio="deciles")[1] > 0.5
