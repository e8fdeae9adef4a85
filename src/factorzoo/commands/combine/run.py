"""`combine`: the weights to hold now, and the record of the same rule."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from factorzoo.commands.combine import changes, stocks, tables
from factorzoo.commands.combine.inputs import backtest_input, read_series
from factorzoo.commands.combine.result import CombineResult
from factorzoo.commands.common.backtest import BacktestInput, reported_months
from factorzoo.commands.common.inputs import catalog_of
from factorzoo.commands.common.models import (
    NamedInputs,
    main_benchmark,
    model_fits,
    no_fits,
    read_models,
    with_benchmark,
)
from factorzoo.commands.common.record import record_table, returns_table, series_left_out
from factorzoo.commands.common.total_returns import excess_assumption
from factorzoo.data.files.months import format_month
from factorzoo.data.files.sources import Input, Inputs
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.methods.backtest.record import Record, Sharpe
from factorzoo.methods.combination.backtest import Combination
from factorzoo.methods.combination.rule import FEWEST_MONTHS, CombinationRules, Refit
from factorzoo.numerics.threads import one_blas_thread
from factorzoo.options.panels import Timing
from factorzoo.options.sorts import Sort
from factorzoo.options.table import defaults_of
from factorzoo.runs.result import Folder, LeftOut, left_out_table
from factorzoo.runs.running import analysis, given_options, grouped
from factorzoo.stats.alphas import MIN_MONTHS

DEFAULTS = defaults_of("combine")
_GAIN, _NO_GAIN = "the combination gains", "the combination is not shown to gain"


@analysis
@one_blas_thread()
def combine(
    zoo: Inputs,
    *,
    catalog: Inputs | None = None,
    cost: float | None = None,
    target_volatility: float = DEFAULTS["target_volatility"],
    max_weight: float | None = None,
    min_months: int = DEFAULTS["min_months"],
    previous: "Folder | CombineResult | None" = None,
    benchmark: Inputs | None = None,
    factors: str | Sequence[str] | None = None,
    model: NamedInputs | None = None,
    start: str | None = None,
    end: str | None = None,
    test_start: str | None = None,
    nw_lags: int | None = None,
    id: str | None = None,
    month: str | None = None,
    returns: str | None = None,
    timing: Timing | None = None,
    returns_file: Input | None = None,
    prices: Input | None = None,
    signal: str | Sequence[str] | None = None,
    portfolio: Sort | int = DEFAULTS["portfolio"],
    weight: str | None = None,
    weight_cap: float | None = None,
    cap_stocks: str | None = None,
    breakpoints: str | None = None,
    country: str | None = None,
    hold: int = DEFAULTS["hold"],
    rebalance: int | str = DEFAULTS["rebalance"],
    band: bool = DEFAULTS["band"],
    lag: int = DEFAULTS["lag"],
    neutral: str | Sequence[str] | None = None,
    long_only: bool = DEFAULTS["long_only"],
    unadjusted_price: str | None = None,
    min_price: float | None = None,
    min_stocks: int = DEFAULTS["min_stocks"],
    spread: str | None = None,
    trade_cost: float | None = None,
    volume: str | None = None,
    capital: float | None = None,
    impact: float = DEFAULTS["impact"],
    borrow_fee: float | str | None = None,
    size: str | None = None,
    group: str | None = None,
    out: Folder | None = None,
    export: str | Sequence[str] = "",
) -> CombineResult:
    """Combine signals into weights to hold, and backtest them.

    The weights favour series with high Sharpe ratios after costs and low correlations. Each series
    is held the way that it is signed, never short, and is dropped if it has lately broken down.
    The backtest refits the weights each December on what was known then, and compares them with
    equal weights on the same series.

    Given a stock panel, or a sort whose panel is still at hand, it also gives the stocks to hold
    and to trade. One signal's purchases then cancel another's sales, and only the rest pay costs.

    Args:
        zoo: Monthly long-short returns, signed as they would be held: files, frames, or `"osap"`.
            Or a sort, or a stock panel with the options of `sort` below.
        catalog: Publication dates, costs and themes, by name.
        cost: The trading cost of each series, in % a month. The default is the catalog's, or the
            one that `sort` measured.
        target_volatility: The predicted volatility, in % a month. The realised one is often higher.
        max_weight: The largest weight on one series, per unit of capital.
        min_months: The months of returns that a series needs before it is held.
        previous: An earlier result or its folder, to see what it has earned and what has changed.
        benchmark: Factors to measure the record's alpha against. They do not move the weights.
        factors: The benchmark columns to use. The default is all.
        model: More models to measure it against, side by side.
        start: The first month of data, as `YYYY-MM`. The default is the zoo's first.
        end: The last month, at which the weights are set. The default is the zoo's last.
        test_start: The first month of the record. Its weights use all earlier data.
        nw_lags: Newey-West lags for the alphas. The default is ⌊4 (months / 100)^(2/9)⌋.
        id: The column that identifies stocks. The default is found by its usual names.
        month: The column of months or dates.
        returns: The column of returns, in decimals.
        timing: `"same-month"` if a row's signals are from the end of its return's period,
            `"lagged"` if from the period before, or `"lead"` if its return is the next period's.
        returns_file: A second file that holds the returns.
        prices: Instead of returns, adjusted prices: a row per date and a column per stock.
        signal: The signals to sort on. The default is all.
        portfolio: `"deciles"`, `"quintiles"`, `"30/30"`, or a number of portfolios.
        weight: A column of market values to weight by. The default is equal weights.
        weight_cap: Cap those at this quantile, such as 0.8.
        cap_stocks: The stocks that set the cap. The default is those of `breakpoints`.
        breakpoints: The stocks that set the breakpoints: a flag, or as in `"exchange=NYSE"`.
        country: A column of countries, each of which is sorted apart. The default is JKP's
            `excntry`; `"none"` sorts all stocks as one market.
        hold: The periods for which each purchase is kept, so that purchases overlap.
        rebalance: Trade only every so many periods, or `"june"` for the end of each June.
        band: Whether to keep a stock while it stays in a tail twice as wide as it entered by.
        lag: Trade on the signal of so many periods earlier.
        neutral: Columns of sectors and exposures to take out of the signal before sorting.
        long_only: Whether to hold only the winning portfolio, and measure it against all stocks.
        unadjusted_price: A column of prices as quoted, for the price filter.
        min_price: The lowest price at formation. The default is 1, given that column.
        min_stocks: A period with fewer stocks is not sorted.
        spread: A column of full bid-ask spreads, as fractions of the price. Trades pay half.
        trade_cost: The cost in % of the value traded, for stocks without a spread. Without either
            option, 0.2 is assumed.
        volume: A column of the mean value traded in a day, for price impact and capacity.
        capital: The book's capital, in the currency of `volume`. Trades pay its price impact.
        impact: The coefficient of the square-root law of price impact.
        borrow_fee: The fee for borrowing stocks to short, in % a year: one for all, or a column.
        size: A column of sizes, for the exposures. The default is `weight`.
        group: A column of labels, such as sectors, for the exposures.
        out: A folder for the report and the tables.
        export: Any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`, to write to `out` too.

    Raises:
        InputError: If the data or the settings cannot be used.

    Example:
        >>> import factorzoo
        >>> result = factorzoo.combine("demo/inputs/zoo.csv", cost=0.05, max_weight=0.05)
        >>> result.weights["weight"].max() <= 0.05
        True
    """
    require(
        min_months >= FEWEST_MONTHS,
        f"--min-months must be at least {FEWEST_MONTHS}: fewer say nothing about a series' risk.",
    )
    rules = grouped(CombinationRules, given_options())
    earlier, named = changes.earlier_run(previous), read_models(model)
    base = main_benchmark(benchmark, factors, named)
    models = with_benchmark(named, base)
    series, book = read_series(zoo, base, given_options())
    signals = [name for name in series.names if series.about(name).stock_level]
    details = catalog_of(series, catalog, zoo)
    given = backtest_input(reported_months(series, start, end), details, cost, book)
    series, universe = given.series, given.universe

    now = Refit.at(universe, len(series.values) - 1, min_months)
    notes = tables.notes(given, min_months)
    omitted = _left_out(series, notes)
    sizes = now.weights(target_volatility, max_weight)
    past = Combination.of(universe, given.schedule(test_start), rules)
    records, stock_fields = past.records(), stocks.no_stocks()
    if book:
        signed = tables.spread(given, now, sizes * now.signs, 0.0) * given.directions
        records, figures = stocks.netted_records(book, given, past, cost)
        period = book.period_after(None if end is None else series.last)
        stock_fields = stocks.stock_fields(book, period, signed, earlier, figures)
    weights = tables.weights(given, now, sizes, past.gains(), notes)

    held = np.count_nonzero(past.weights["combined"], axis=0) > 0
    held[now.columns[sizes > 0]] = True
    missing = "returns", int(records["combined"].missing.sum()), "missing while held, so 0"
    return CombineResult(
        settings={"model": list(named) or None, "costs_assumed": given.costs_assumed or None},
        inputs=(*(r for own in (series, *models.values()) for r in own.inputs), *details.inputs),
        window=(format_month(series.first), format_month(series.last)),
        left_out=left_out_table([*omitted, missing]),
        weights=weights,
        returns=returns_table(series.months, records),
        record=record_table(series.months, records),
        costs=tables.costs(records),
        history=tables.history(given, past),
        models=_alphas(series, records, models, nw_lags),
        changes=changes.changed_weights(earlier, weights, given),
        since=changes.earned_since(earlier, given),
        previous=None if earlier is None else changes.description(earlier),
        volatility=now.risk(sizes * now.volatility),
        assumption=_assumption(given, past, base, cost),
        drops_broken=True,
        without_panel=() if book else tuple(signals),
        **stock_fields,
        **given.result_fields(held, base, holds_benchmark=False),
    )


def _left_out(zoo: Returns, notes: list[str | None]) -> list[LeftOut]:
    """Refuses a zoo in which no series can be judged. One that is all broken just holds nothing."""
    omitted = series_left_out(zoo.names, notes)
    require(
        None in notes or tables.BROKEN in notes,
        f"{zoo.label}: no series can be held in {format_month(zoo.last)} "
        f"({'; '.join(reason for *_, reason in omitted)}). Give a longer history or a lower "
        "--min-months, or check --start, --end and the catalog's dates.",
    )
    return omitted


def _alphas(
    zoo: Returns, records: dict[str, Record], models: dict[str, Returns], nw_lags: int | None
) -> pl.DataFrame:
    rows = records["combined"].rows
    if len(rows) < MIN_MONTHS:
        return no_fits()
    net = np.column_stack([record.net[rows] for record in records.values()])
    return model_fits(Returns(tuple(records), zoo.first + int(rows[0]), net / 100), models, nw_lags)


def _assumption(
    given: BacktestInput, past: Combination, benchmark: Returns | None, cost: float | None
) -> tuple[str, ...]:
    """What a gain assumes of series that could be total returns."""

    def verdict(combination: Combination) -> str:
        record = combination.records()["combined"]
        gains = Sharpe.of(record.net[record.rows]).above_zero(given.possible_picks)
        return _GAIN if gains else _NO_GAIN

    def judge(series: Returns) -> str:
        universe = backtest_input(series, given.catalog, cost, None).universe
        return verdict(Combination.of(universe, past.schedule, past.rules))

    if verdict(past) != _GAIN:
        return ()
    return excess_assumption(given.series, benchmark, _GAIN, judge)
