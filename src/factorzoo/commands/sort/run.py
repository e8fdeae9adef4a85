"""`sort`: from stock-level signals to returns after costs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import polars as pl

from factorzoo.commands.common.models import NamedInputs, main_benchmark, model_fits, read_models
from factorzoo.commands.sort import closer, inputs, tables
from factorzoo.commands.sort.inputs import Scope
from factorzoo.commands.sort.paper.estimates import Estimator
from factorzoo.commands.sort.paper.regressions import RegressionOptions
from factorzoo.commands.sort.paper.tables import Paper
from factorzoo.commands.sort.result import SortResult
from factorzoo.data.files.months import format_month
from factorzoo.data.files.sources import Input, Inputs
from factorzoo.data.panels.signs import is_signed
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.methods.sorts import labels
from factorzoo.methods.sorts.correlations import mean_correlations
from factorzoo.methods.sorts.inference import Inference, stacked
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.opening import require_sorted, require_spreads
from factorzoo.methods.sorts.overview import Overview, overview, sampled_rows
from factorzoo.methods.sorts.rates import periods_without_spreads
from factorzoo.methods.sorts.rehearsal import rehearse
from factorzoo.methods.sorts.variations import Variations, variations
from factorzoo.numerics.arrays import Ints
from factorzoo.numerics.workers import Workers, core_count, open_workers
from factorzoo.options.panels import Timing
from factorzoo.options.rules import split_names
from factorzoo.options.sorts import Sort
from factorzoo.options.table import DEFAULTS
from factorzoo.report.progress import Progress, progress_bar
from factorzoo.runs.result import Folder
from factorzoo.runs.running import analysis, each_once, given_options, grouped
from factorzoo.runs.second_process import compiling_too

Item = TypeVar("Item")
Found = TypeVar("Found")

# Each thread holds a signal and its sorts: about 50 bytes a row.
_MOST_THREADS = 8
# The most rows × signals for which every period's positions are kept.
_MOST_POSITIONS = 200_000_000
# The most rows × signals that stay ranked in memory for the closer look, at 16 bytes each.
_MOST_AT_HAND = 16_000_000


@analysis
def sort(
    panel: Input,
    *,
    id: str | None = None,
    month: str | None = None,
    returns: str | None = None,
    timing: Timing | None = None,
    returns_file: Input | None = None,
    prices: Input | None = None,
    signal: str | Sequence[str] | None = None,
    direction: int | None = None,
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
    within: str | None = None,
    independent: bool = DEFAULTS["independent"],
    controls: str | Sequence[str | Sequence[str]] | None = None,
    winsorize: float = DEFAULTS["winsorize"],
    rank: bool = DEFAULTS["rank"],
    raw_slopes: bool = DEFAULTS["raw_slopes"],
    size_weighted: bool = DEFAULTS["size_weighted"],
    effects: str | None = None,
    horizons: str | Sequence[int] | None = None,
    positions: str = DEFAULTS["positions"],
    designs: bool = DEFAULTS["designs"],
    benchmark: Inputs | None = None,
    factors: str | Sequence[str] | None = None,
    model: NamedInputs | None = None,
    start: str | None = None,
    end: str | None = None,
    significance: float = DEFAULTS["significance"],
    nw_lags: int | None = None,
    threads: int | None = None,
    progress: bool = DEFAULTS["progress"],
    out: Folder | None = None,
    export: str | Sequence[str] = "",
) -> SortResult:
    """Find what a stock signal earns after costs, and what to hold.

    At the end of each period, stocks are sorted into portfolios on what is known then. The strategy
    buys the highest portfolio and sells the lowest. Every figure is about the design that you give:
    how stocks are weighted, how long they are held, and what trading costs.

    Args:
        panel: A row per stock and month, week or day. Every other column of numbers is a signal.
            A panel from `build_panel` needs no other option.
        id: The column that identifies stocks. The default is found by its usual names.
        month: The column of months or dates.
        returns: The column of returns, in decimals.
        timing: `"same-month"` if a row's signals are from the end of its return's period,
            `"lagged"` if from the period before, or `"lead"` if its return is the next period's.
        returns_file: A second file that holds the returns.
        prices: Instead of returns, adjusted prices: a row per date and a column per stock.
        signal: The signals to sort on. The default is all.
        direction: 1 if high values are claimed to win, −1 if low ones. By default the data choose.
        portfolio: `"deciles"`, `"quintiles"`, `"30/30"`, a number of portfolios, or `"2x3"`
            for a factor as Fama and French build one.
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
        capital: The value of each leg, in the currency of `volume`. Trades pay its price impact.
        impact: The coefficient of the square-root law of price impact.
        borrow_fee: The fee for borrowing stocks to short, in % a year: one for all, or a column.
        size: A column of sizes, for size groups. The default is `weight`.
        group: A column of labels, such as sectors, for a sort that is neutral to them.
        within: A column to sort on first, for a double sort.
        independent: Whether all groups of a double sort share the signal's breakpoints.
        controls: Columns for a Fama-MacBeth regression, or a list of such lists for several
            regressions. The default is the log of size.
        winsorize: The share in each tail of a regressor that is pulled in, each period.
        rank: Whether the regressions take ranks instead.
        raw_slopes: Whether slopes are per unit of a regressor, not per standard deviation.
        size_weighted: Whether the regressions weight stocks by size.
        effects: A column of labels, such as industries, which each get an intercept in them.
        horizons: The numbers of periods over which to show decay and longer holding. The default
            runs to 12 months, 26 weeks or 63 days.
        positions: `"last"` gives the weights to hold now, and `"all"` those of every period.
        designs: Whether to rerun over the choices of design that the columns allow.
        benchmark: Monthly factor returns, for alphas and loadings.
        factors: The benchmark columns to use. The default is all.
        model: Models to compare side by side: names such as `"ff6"`, files, or a dict of them.
        start: The first month held, as `YYYY-MM`.
        end: The last month held.
        significance: The level of the tests, over all the signals together.
        nw_lags: Newey-West lags, in periods. The default is ⌊4 (periods / 100)^(2/9)⌋.
        threads: The default is one per core, up to 8.
        progress: Whether to show a progress bar in a terminal or notebook.
        out: A folder for the report and the tables.
        export: Any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`, to write those to `out` too.

    Raises:
        InputError: If the data or the settings cannot be used.

    Example:
        >>> import factorzoo
        >>> found = factorzoo.sort(
        ...     "demo/inputs/stocks.parquet", timing="same-month", spread="spread", size="size"
        ... )
        >>> found.signals.select("signal", "outcome").rows()
        [('slow', 'survives costs'), ('fast', 'too costly'), ('noise', 'no evidence')]
    """
    options = given_options()
    models = read_models(model)
    main = main_benchmark(benchmark, factors, models)
    if main and benchmark is not None:
        models = {"Benchmark": main} | models
    threads = threads or min(core_count(), _MOST_THREADS)
    with (
        progress_bar(progress) as report,
        open_workers(threads) as workers,
        compiling_too(rehearse),
    ):
        market = inputs.market_of(options)
        inference = Inference(nw_lags, significance, market.formation.periods_per_year)
        estimator = Estimator.of(market, inference, models, main)
        paper = Paper.of(estimator, grouped(RegressionOptions, options))
        study = _Study(market, grouped(Scope, options), inference, paper, workers, report)
        result = study.result(main, models)
    sources = inputs.sources_of(options)
    files = {name: str(source.data) if source.path else None for name, source in sources.items()}
    return replace(result, panel_files=files, _sources=sources)


@dataclass(frozen=True, eq=False)
class _Study:
    """The steps of one run."""

    market: Market
    scope: Scope
    inference: Inference
    paper: Paper
    workers: Workers
    report: Progress

    def result(self, benchmark: Returns | None, models: Mapping[str, Returns]) -> SortResult:
        market, formation, inference = self.market, self.market.formation, self.inference
        for factors in models.values():
            formation.check_overlap(factors.first, factors.last, factors.label)
        names = inputs.in_file_order(market, inputs.signal_names(market, self.scope))
        sampled, their_bounds = sampled_rows(market, len(names))
        unordered = self._overviews(names, sampled)
        likeness, compared = mean_correlations(
            [x.levels for x in unordered], their_bounds, market.design.min_stocks
        )
        signals = tables.signals(market, unordered, likeness, inference, benchmark)
        order = tables.names_of(unordered).to_list()
        places = np.array([order.index(name) for name in signals["signal"]])
        found = [unordered[place] for place in places]
        looks = self._closer_looks(found, signals)

        returns, legs = tables.by_period(market, found)
        gross = stacked([one.record.gross for one in found])
        months = formation.months[np.flatnonzero(np.isfinite(gross).any(axis=1))]
        monthly = tables.monthly(market, gross, tuple(signals["signal"]))
        records = [record for factors in models.values() for record in factors.inputs]
        return SortResult(
            settings=self._settings(benchmark),
            inputs=(*formation.inputs, *each_once(records)),
            window=(format_month(months[0]), format_month(months[-1])),
            left_out=tables.left_out(market, found),
            returns=returns,
            signals=signals.with_columns(closer.variants(looks, market.design)),
            positions=tables.positions(market, found),
            legs=legs,
            decay=closer.decay(looks, market.horizons, inference),
            trading=closer.trading(looks, inference),
            subsets=tables.subsets(found, inference),
            **self.paper.tables(found, signals, list(looks), self._each),
            correlations=tables.correlations(unordered, likeness, compared, places),
            designs=closer.designs(looks, inference),
            models=model_fits(monthly, models, tables.monthly_lags(market, inference)),
            extremes=formation.extremes,
            only_survivors=market.only_survivors,
            period=market.noun,
            flat_cost=market.flat_cost,
            periods_without_spreads=periods_without_spreads(market),
            neutral_labels=tuple(filter(market.is_labels, market.design.neutral)),
            signed=is_signed(formation.panel),
            panel_files={},
        )

    def _each(
        self,
        step: str,
        work: Callable[[Item], Found],
        items: Sequence[Item],
        meanwhile: Sequence[Callable[[], object]] = (),
    ) -> list[Found]:
        """What `work` gives for each item. Threads that have no item left do `meanwhile`."""
        tasks: list[Callable[[], object]] = [*(partial(work, item) for item in items), *meanwhile]
        done: list[Any] = []
        for outcome in self.workers.map(lambda _, task: task(), None, tasks):
            done.append(outcome)
            self.report(step, min(len(done), len(items)), len(items))
        return done[: len(items)]

    def _overviews(self, names: tuple[str, ...], sampled: Ints) -> list[Overview]:
        market, kept = self.market, self.scope.positions
        require(
            kept != "all" or len(names) * len(market.stock) <= _MOST_POSITIONS,
            f"--positions all takes at most {_MOST_POSITIONS:,} rows × signals, and this is "
            f"{len(names) * len(market.stock):,}. Pick fewer signals with --signal.",
        )
        declared = inputs.declared_directions(market, names, self.scope)
        at_hand = (
            names[: _MOST_AT_HAND // len(market.stock)] if len(names) <= labels.ALL_CLOSELY else ()
        )

        def sort_one(name: str) -> Overview:
            one = overview(
                market, name, self.inference, declared[name], kept, sampled, name in at_hand
            )
            require_spreads(market, name, one.gaps.without_spread)
            return one

        for_closer_looks = [partial(market.later_levels, h) for h in market.horizons]
        found = self._each("Sorting", sort_one, names, for_closer_looks)
        gross = stacked([one.record.gross for one in found])
        require_sorted(market, names, gross, max(int(one.stocks.max()) for one in found))
        return found

    def _closer_looks(self, found: list[Overview], signals: pl.DataFrame) -> dict[str, Variations]:
        """For every signal; or among many, for all that sort stocks and the leading few."""
        usable = [one for one in found if np.isfinite(one.record.gross).any()]
        if len(usable) > labels.ALL_CLOSELY:
            passed = signals["outcome"].is_in(labels.SORTS_STOCKS).sum()
            usable = usable[: max(int(passed), labels.LEADING)]
        looks = {}
        for done, one in enumerate(usable):
            self.report("Looking closer", done, len(usable))
            looks[one.name] = variations(
                self.market, one.name, one.design, self.scope.designs, self.workers, one.signal
            )
        return looks

    def _settings(self, benchmark: Returns | None) -> dict[str, Any]:
        """The options that the panel or the benchmark settled, and lists in their standard form."""
        market, spec = self.market, self.market.formation.spec
        named = ["id", "month", "unadjusted_price", "size", "group"]
        named += ["returns", "timing"] if spec.prices is None else []
        return {
            **{name: getattr(spec, name) for name in named},
            "signal": split_names(self.scope.signal or ()) or None,
            "neutral": list(market.design.neutral) or None,
            "spread": market.costs.spread,
            "weight": market.design.weight,
            "horizons": market.horizons,
            "factors": benchmark.names if benchmark else None,
            **({"country": market.design.country} if market.design.country else {}),
        }
