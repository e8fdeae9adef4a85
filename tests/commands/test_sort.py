"""The numbers of `sort`, against a plain version, published values and the future."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from polars.testing import assert_frame_equal

import factorzoo
from factorzoo.commands.sort.reading import Reading
from factorzoo.simulation.stocks import simulate_stocks
from tests.helpers import refused
from tests.reference import sorts as plain

MONTHS = 40
COLUMNS = {"timing": "same-month", "spread": "spread", "size": "size", "progress": False}


@pytest.fixture(scope="module")
def ragged():
    """One signal, with holes in every column."""
    panel = simulate_stocks(stocks=130, months=MONTHS, first_month="2005-01", seed=3).rename(
        {"slow": "signal"}
    )
    rng = np.random.default_rng(0)
    panel = panel.drop("fast", "noise").filter(rng.random(panel.height) > 0.03)
    return panel.with_columns(
        (
            pl.when(pl.Series(rng.random(panel.height) > 0.05)).then(name).alias(name)
            for name in ("ret", "size", "spread", "signal")
        ),
        nyse=pl.col("id") % 3 == 0,
    )


@pytest.fixture(scope="module")
def as_dicts(ragged):
    months = [
        {row["id"]: row for row in part.fill_null(np.nan).iter_rows(named=True)}
        for part in ragged.partition_by("month")
    ]

    def known(column, parts):
        return [{s: r[column] for s, r in part.items() if np.isfinite(r[column])} for part in parts]

    return months[:-1], known("ret", months[1:]), known("spread", months[:-1])


@pytest.fixture(scope="module")
def found(ragged):
    options = {"weight": "size", "breakpoints": "nyse", "group": "sector", "within": "sector"}
    return factorzoo.sort(ragged, portfolio="quintiles", **options, **COLUMNS)


def assert_means(row, books, as_dicts, holding=1):
    gross, traded, cost = np.nanmean(plain.record(books, *as_dicts[1:], holding), axis=0)
    expected = 100 * gross, traded / 4, 100 * cost, 100 * (gross - cost), 100 * gross / traded
    assert_allclose(row.select("gross", "turnover", "cost", "net", "break_even").row(0), expected)


def quintiles(periods, weighted=True, subset=True, min_stocks=30):
    return [plain.legs(period, (1,) * 5, weighted, subset, min_stocks) for period in periods]


def test_each_month_equals_the_plain_version(found, as_dicts):
    periods, returns, spreads = as_dicts
    gross, traded, cost = plain.record(quintiles(periods), returns, spreads).T
    ic = [plain.ic(plain.universe(p, True), r) for p, r in zip(periods, returns, strict=True)]
    assert found.returns.columns == ["month", "signal", "gross", "turnover", "cost", "net", "ic"]
    assert found.window == (found.returns["month"][0], "2008-04") == ("2005-02", "2008-04")
    expected = 100 * gross, traded / 4, 100 * cost, 100 * (gross - cost), ic
    assert_allclose(found.returns[:, 2:].to_numpy().T, expected, atol=1e-10)
    fit = sm.OLS(gross, np.ones(len(gross))).fit(cov_type="HAC", cov_kwds={"maxlags": 3})
    assert found.signals["t"][0] == pytest.approx(fit.tvalues[0])
    assert found.quantiles["mean"][-1] - found.quantiles["mean"][0] == pytest.approx(
        100 * gross.mean()
    )
    lacking = sum(
        len(plain.universe(p, True).keys() - r.keys())
        for p, r in zip(periods, returns, strict=True)
    )
    assert found.left_out.filter(item="returns")["count"].item() == lacking > 0


def test_other_ways_to_trade_equal_the_plain_version(found, as_dicts):
    periods = as_dicts[0]
    for holding in 1, 3, 6, 12:
        assert_means(found.trading.filter(holding=holding), quintiles(periods), as_dicts, holding)
    stale = plain.lagged(periods, 1)
    assert_means(found.trading.filter(way="one period late"), quintiles(stale), as_dicts)
    band = plain.banded(periods, (1,) * 5, (2, 1, 2), weighted=True, subset=True)
    assert_means(found.trading.filter(way="buy/hold band"), band, as_dicts)


def test_decay_equals_the_plain_version(found, as_dicts):
    periods, returns, _ = as_dicts
    for horizon, ic, lags in found.decay.select("horizon", "ic", "nw_lags").rows():
        later = [plain.over(returns, t, horizon) for t in range(len(periods))]
        ics = [plain.ic(plain.universe(p, True), r) for p, r in zip(periods, later, strict=True)]
        assert ic == pytest.approx(np.nanmean(ics))
        assert lags >= horizon


def test_designs_and_groups_equal_the_plain_version(found, as_dicts):
    periods, designs = as_dicts[0], found.designs.filter(portfolio="quintiles")
    assert found.designs.height == 3 * 3 * 2 * 2 * 3
    assert found.designs.filter("chosen")["t"].item() == pytest.approx(found.signals["t"][0])
    row = designs.filter(weights="equal", breakpoints="all stocks", stocks="all", holding=3)
    assert_means(row, quintiles(periods, False, False), as_dicts, 3)

    def limit(period, share):
        return np.nanquantile([row["size"] for row in period.values() if row["nyse"]], share)

    capped = [
        {s: row | {"size": np.minimum(row["size"], cap)} for s, row in period.items()}
        for period, cap in ((period, limit(period, 0.8)) for period in periods)
    ]
    row = designs.filter(weights="capped", breakpoints="nyse", stocks="all", holding=1)
    assert_means(row, quintiles(capped), as_dicts)
    larger = [
        {s: row for s, row in period.items() if row["size"] > least}
        for period, least in ((period, limit(period, 0.2)) for period in periods)
    ]
    row = found.subsets.filter(subset="Without the smallest fifth")
    assert_means(row, quintiles(larger), as_dicts)
    retail = [{s: row for s, row in p.items() if row["sector"] == "retail"} for p in periods]
    books = quintiles(retail, subset=False, min_stocks=10)
    gross = 100 * np.nanmean(plain.record(books, *as_dicts[1:])[:, 0])
    assert found.subsets.filter(subset="retail")["gross"].item() == pytest.approx(gross)
    means = found.double_sorts.filter(subset="retail")["mean"]
    assert means[-1] - means[0] == pytest.approx(gross)


@pytest.mark.parametrize("future", ["scrambled", "vanished"])
def test_the_future_does_not_move_the_past(ragged, found, future):
    later = pl.col("month") > "2007-01"
    if future == "scrambled":
        names = "ret", "size", "spread", "signal"
        changed = ragged.with_columns(
            pl.when(later).then(pl.col(x).shuffle(1)).otherwise(x).alias(x) for x in names
        )
    else:
        changed = ragged.filter(~(later & (pl.col("id") % 2 == 0)))
    options = {"portfolio": "quintiles", "weight": "size", "breakpoints": "nyse", "designs": False}
    other = factorzoo.sort(changed, **options, **COLUMNS)
    assert_frame_equal(other.returns.filter(~later), found.returns.filter(~later))
    # February's book was formed in January, whoever then went on to have a return.
    trades = [x.returns.filter(month="2007-02").select("turnover", "cost") for x in (other, found)]
    assert_frame_equal(*trades)
    assert other.signals["gross"][0] != found.signals["gross"][0]


@pytest.mark.parametrize(
    ("signal", "options", "expected"),
    [
        ("momentum", {"spread": "spread"}, (-0.355946, 0.261746, 0.910824, 0.031085)),
        ("reversal", {}, (0.537933, 0.775159, 0.620127, 0.019855)),
        (
            "momentum",
            {"spread": "spread", "weight": "dollar_volume"},
            (0.558100, 0.323369, 0.526129, 0.031098),
        ),
    ],
)
def test_reference_values_on_the_real_panel(shared, signal, options, expected):
    panel = f"{shared}/stocks/us_wide_panel.parquet::columns={signal}"
    found = factorzoo.sort(panel, timing="same-month", portfolio=5, designs=False, **options)
    for table in found.returns, found.signals:
        means = table.select("gross", "turnover", "cost", "ic").mean().row(0)
        assert means == pytest.approx(expected, abs=1e-6)


def test_a_discrete_signal_keeps_a_row_for_each_value(ragged):
    grade = pl.col("signal").round().clip(-1, 1)
    early = pl.when(pl.col("month") < "2006-01").then(grade.clip(0, 1)).otherwise(grade)
    found = factorzoo.sort(ragged.drop("nyse").with_columns(signal=early), designs=False, **COLUMNS)
    assert found.quantiles.select("value", "periods").rows() == [(-1, 27), (0, 39), (1, 39)]
    assert "a portfolio per value" in found.summary()


def test_fama_macbeth_finds_that_a_copy_adds_nothing():
    panel = simulate_stocks(stocks=200, months=120).select("id", "month", "ret", "slow", "noise")
    panel = panel.with_columns(copy=pl.col("slow") + 0.5 * pl.col("noise").shuffle(0)).drop("noise")
    found = factorzoo.sort(panel, timing="same-month", controls="slow", designs=False)
    assert found.signals["signal"].to_list() == ["copy"]
    slopes = {
        (kind, term): x
        for kind, term, x in found.fama_macbeth["regression", "term", "slope"].rows()
    }
    assert slopes["Alone", "copy"] == pytest.approx(0.4 / 1.25**0.5, abs=0.12)
    assert abs(slopes["With controls", "copy"]) < 0.25 < slopes["With controls", "slow"]
    both = factorzoo.sort(panel, timing="same-month", designs=False)
    assert both.correlations["correlation"].item() == pytest.approx(0.88, abs=0.03)


def test_a_signal_with_prices_equals_its_panel_of_returns():
    rng, days = np.random.default_rng(1), np.busday_offset("2021-01-04", np.arange(90))
    prices, signal = np.exp(rng.normal(0, 0.02, (90, 40)).cumsum(axis=0)), rng.normal(size=(90, 40))
    names = [f"s{i}" for i in range(40)]
    keys = pl.DataFrame({"date": days.repeat(40), "id": names * 90, "x": signal.ravel()})
    wide = pl.DataFrame(prices, names).insert_column(0, pl.Series("date", days))
    series = keys.to_pandas().set_index(["date", "id"])["x"].rename_axis(["date", "asset"])
    by_prices = factorzoo.sort(series, prices=wide, portfolio=4)
    returns = np.vstack([np.full(40, np.nan), prices[1:] / prices[:-1] - 1])
    by_returns = factorzoo.sort(
        keys.with_columns(ret=returns.ravel()), timing="same-month", portfolio=4
    )
    assert_frame_equal(by_prices.returns, by_returns.returns)
    assert by_prices.returns["date"][0] == days[1].item()
    order = returns[1][signal[0].argsort()]
    assert by_prices.returns["gross"][0] == pytest.approx(
        100 * (order[-10:].mean() - order[:10].mean())
    )
    gross = by_prices.returns["gross"]
    assert by_prices.signals["sharpe"][0] == pytest.approx(252**0.5 * gross.mean() / gross.std())
    assert "a day before costs" in by_prices.page().finding


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"capital": 1e6}, "--capital and --impact need --volume"),
        ({"long_only": True, "borrow_fee": 1}, "borrows no stock"),
        ({"rebalance": "july"}, "a whole number or june"),
        ({"rebalance": "june", "end": "2005-05"}, "at the end of any June"),
        ({"hold": 0}, "--hold must be"),
        ({"hold": 39}, "nothing would ever be sold"),
        ({"signal": "absent"}, "absent"),
        ({"neutral": "signal", "signal": "signal"}, "in more than signal"),
        ({"weight_cap": 0.8}, "--weight-cap needs --weight"),
        ({"min_stocks": 500}, "has 500 stocks with .*; the most is"),
        ({"controls": "absent"}, "absent"),
        ({"breakpoints": "id=1"}, "never separates the stocks"),
    ],
)
def test_bad_options_are_refused(ragged, options, message):
    with refused(message):
        factorzoo.sort(ragged.drop("nyse"), **COLUMNS | options)


def test_a_signal_that_loses_before_costs_is_shown_no_break_even_cost():
    stocks = simulate_stocks(stocks=100, months=48)
    found = factorzoo.sort(stocks, timing="same-month", signal="slow", direction=-1, designs=False)
    assert found.signals["gross"].item() > 0
    fact = next(fact for fact in found.page().facts if fact.label == "Break-even cost")
    assert fact.detail == "it lost money before costs" and not any(map(str.isdigit, fact.value))
    assert Reading(found).signals["break_even"].item() is None
