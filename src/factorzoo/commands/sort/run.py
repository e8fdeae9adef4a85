"""`sort`: from stock-level signals to returns after costs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import polars as pl

from factorzoo.commands.common.models import NamedInputs, main_benchmark, model_fits, read_models
from factorzoo.commands.sort import closer, tables
from factorzoo.commands.sort.labels import ALL_CLOSELY, LEADING, SUSPECT
from factorzoo.commands.sort.outcomes import Inference, stacked
from factorzoo.commands.sort.result import SortResult
from factorzoo.data.files.months import format_month, parse_month
from factorzoo.data.files.sources import Input, Inputs
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.series.returns import Returns
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.options import SortOptions
from factorzoo.methods.sorts.overview import Overview, overview, sampled_periods
from factorzoo.methods.sorts.sorting import monthly, open_market, require_sorted
from factorzoo.methods.sorts.variations import designs_of, variations
from factorzoo.numerics.workers import Workers, core_count, open_workers
from factorzoo.options.panels import Timing
from factorzoo.options.rules import split_names
from factorzoo.options.sorts import Sort
from factorzoo.options.table import DEFAULTS
from factorzoo.report.progress import Progress, progress_bar
from factorzoo.runs.result import Folder
from factorzoo.runs.running import analysis, each_once, given_options, grouped

Item = TypeVar("Item")
Found = TypeVar("Found")

_MOST_TOGETHER = 10
# Each thread holds a signal and its sorts: about 50 bytes a row.
_MOST_THREADS = 8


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
    portfolio: Sort | int = DEFAULTS["portfolio"],
    weight: str | None = None,
    weight_cap: float | None = None,
    breakpoints: str | None = None,
    unadjusted_price: str | None = None,
    min_price: float | None = None,
    min_stocks: int = DEFAULTS["min_stocks"],
    spread: str | None = None,
    trade_cost: float | None = None,
    size: str | None = None,
    group: str | None = None,
    within: str | None = None,
    controls: str | Sequence[str] | None = None,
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
    """Sort stocks on each signal of a panel, and find what high less low earns after costs.

    Portfolios are formed at the end of each period from what is known then, and held for the
    next. Up to 20 signals all get a closer look: decay, cheaper trading and other designs. Among
    more, the leading three do; to see others, pick up to 20 and run again.

    Args:
        panel: A row per stock and month, week or day. Every other column of numbers is a signal;
            `::columns=A,B` picks some. A panel from `build_panel` needs no other option.
        id: The column that identifies stocks. The default is found by its usual names.
        month: The column of months or dates.
        returns: The column of returns, in decimals.
        timing: `"same-month"` if a row's signals are from the end of its return's period,
            `"lagged"` if from the period before, or `"lead"` if its return is the next period's.
        returns_file: A second file that holds the returns.
        prices: Instead of returns, adjusted prices: a row per date and a column per stock.
        portfolio: `"deciles"`, `"quintiles"`, `"30/30"`, or a number of portfolios.
        weight: A column of market values to weight by. The default is equal weights.
        weight_cap: Cap those at this quantile of the breakpoint stocks, such as 0.8.
        breakpoints: The stocks that set the breakpoints: a flag, or as in `"exchange=NYSE"`.
        unadjusted_price: A column of prices as quoted, for the price filter.
        min_price: The lowest price at formation. The default is 1, given that column.
        min_stocks: A period with fewer stocks is not sorted.
        spread: A column of full bid-ask spreads, as fractions of the price. Trades pay half.
        trade_cost: Instead, a cost in % of the value traded. Without either, 0.2 is assumed.
        size: A column of sizes, for size groups. The default is `weight`.
        group: A column of labels, such as sectors, for a sort that is neutral to them.
        within: A column to sort on first, for a conditional double sort.
        controls: Columns for the Fama-MacBeth regressions. The default is the log of size.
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
    first, last = (None if when is None else parse_month(when, "month") for when in (start, end))
    spec, rules = grouped(PanelSpec, options), grouped(SortOptions, options)
    threads = threads or min(core_count(), _MOST_THREADS)
    with progress_bar(progress) as report, open_workers(threads) as workers:
        market = open_market(panel, spec, rules, first, last)
        return _study(market, options, main, models, workers, report)


def _study(
    market: Market,
    options: Mapping[str, Any],
    benchmark: Returns | None,
    models: Mapping[str, Returns],
    workers: Workers,
    report: Progress,
) -> SortResult:
    def each(step: str, work: Callable[[Item], Found], items: Sequence[Item]) -> list[Found]:
        done: list[Found] = []
        for outcome in workers.map(lambda _, item: work(item), None, items):
            done.append(outcome)
            report(step, len(done), len(items))
        return done

    formation, named = market.formation, split_names(options["controls"] or ())
    inference = Inference(options["nw_lags"], options["significance"], formation.periods_per_year)
    controls, names = closer.control_values(market, named), _signal_names(market, named)
    for factors in models.values():
        formation.check_overlap(factors.first, factors.last, factors.label)
    sampled = sampled_periods(market, len(names))
    found = each("Sorting", lambda name: overview(market, name, sampled), names)
    gross = stacked([one.track.gross for one in found])
    remedy = "If that is all there are, lower --min-stocks. If not, check --id and --month."
    require_sorted(market, names, gross, max(int(one.stocks.max()) for one in found), remedy)

    signals = tables.signals(market, found, inference, benchmark)
    found = sorted(found, key=lambda one: signals["signal"].index_of(one.name) or 0)
    usable = signals.filter(pl.col("periods") > 0)["signal"].to_list()
    leading = usable if len(usable) <= ALL_CLOSELY else usable[:LEADING]
    designs, looks = designs_of(market) if options["designs"] else [], {}
    for done, name in enumerate(leading):
        report("Looking closer", done, len(leading))
        looks[name] = variations(market, name, designs, workers)
    plausible = signals.filter(pl.col("outcome") != SUSPECT)["signal"]
    together = [name for name in leading if name in plausible][:_MOST_TOGETHER]
    plans = [[name] for name in (usable if named else leading)] + [together] * (len(together) > 1)
    fits = each("Regressing", lambda n: closer.regressions(market, n, controls, inference), plans)

    returns, legs = tables.by_period(market, found)
    subsets, double_sorts = tables.subsets(found, inference)
    months = formation.months[np.isfinite(gross).any(axis=1)]
    records = [record for factors in models.values() for record in factors.inputs]
    return SortResult(
        settings=_settings(market, named, benchmark),
        inputs=(*formation.inputs, *each_once(records)),
        window=(format_month(months[0]), format_month(months[-1])),
        left_out=tables.left_out(market, found),
        returns=returns,
        signals=signals,
        quantiles=tables.quantiles(market, found, inference, benchmark),
        legs=legs,
        decay=closer.decay(looks, {one.name: one.ic for one in found}, inference),
        trading=closer.trading(looks, inference),
        subsets=subsets,
        double_sorts=double_sorts,
        fama_macbeth=pl.concat(fits),
        correlations=tables.correlations(found, market.options.min_stocks),
        designs=closer.designs(looks, market.design, inference),
        models=_models(market, found, models, inference),
        extremes=formation.extremes,
        only_survivors=market.only_survivors,
        period=market.noun,
        flat_cost=market.flat_cost,
        periods_without_spreads=market.periods_without_spreads,
    )


def _signal_names(market: Market, controls: list[str]) -> tuple[str, ...]:
    """A control is no signal, unless it was picked as one or there is no other."""
    formation, named = market.formation, {name.casefold() for name in controls}
    rest = tuple(name for name in formation.signals if name.casefold() not in named)
    return rest if rest and formation.source.columns is None else formation.signals


def _models(
    market: Market, found: list[Overview], models: Mapping[str, Returns], inference: Inference
) -> pl.DataFrame:
    formation, names = market.formation, tuple(one.name for one in found)
    series = monthly(formation, names, [one.track for one in found])
    return model_fits(series, models, inference.nw_lags if market.noun == "month" else None)


def _settings(market: Market, controls: list[str], benchmark: Returns | None) -> dict[str, Any]:
    """The options that the panel or the benchmark settled."""
    spec = market.formation.spec
    named = ["id", "month", "unadjusted_price", "size", "group"]
    named += ["returns", "timing"] if spec.prices is None else []
    return {
        **{name: getattr(spec, name) for name in named},
        "spread": spec.spread if market.flat_cost is None else None,
        "controls": controls or None,
        "factors": benchmark.names if benchmark else None,
    }
