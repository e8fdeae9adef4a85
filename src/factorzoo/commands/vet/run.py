"""`vet`: a referee's report on one signal."""

from collections.abc import Sequence

from factorzoo.commands.common.costs import costs_of
from factorzoo.commands.common.models import NamedInputs
from factorzoo.commands.vet import terms
from factorzoo.commands.vet.assemble import assemble
from factorzoo.commands.vet.background import References
from factorzoo.commands.vet.inputs import Claim, in_use, read_candidate
from factorzoo.commands.vet.result import VetResult
from factorzoo.commands.vet.review import Review, Standards
from factorzoo.data.files.sources import Input, Inputs
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.methods.sorts.options import SortOptions
from factorzoo.options.panels import Timing
from factorzoo.options.rules import split_names
from factorzoo.options.sorts import Sort
from factorzoo.options.table import DEFAULTS
from factorzoo.runs.result import Folder
from factorzoo.runs.running import analysis, given_options, grouped, refuse_given


@analysis
def vet(
    candidate: Input | None = None,
    *,
    zoo: Inputs | None = None,
    benchmark: Inputs | None = None,
    factors: str | Sequence[str] | None = None,
    model: NamedInputs | None = None,
    catalog: Inputs | None = None,
    controls: str | Sequence[str] | None = None,
    as_of: str | None = None,
    cost: float | None = None,
    min_premium: float | None = None,
    name: str | None = None,
    direction: int | None = None,
    start: str | None = None,
    end: str | None = None,
    published: str | None = None,
    mean: float | None = None,
    t: float | None = None,
    sample_months: int | None = None,
    tried: int | None = None,
    trials: Inputs | None = None,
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
    spread: str | None = None,
    trade_cost: float | None = None,
    unadjusted_price: str | None = None,
    min_price: float | None = None,
    significance: float = DEFAULTS["significance"],
    train_share: float = DEFAULTS["train_share"],
    nw_lags: int | None = None,
    seed: int = DEFAULTS["seed"],
    out: Folder | None = None,
    export: str | Sequence[str] = "",
) -> VetResult:
    """Judge one signal: is it real, new, and worth its costs?

    The forecast comes from how published anomalies did after their publication. A member of the
    zoo takes its dates from the catalog, and gets the forecast that `rank` gives it. What an
    earlier command found out about the candidate, such as its costs or the search behind it, is
    kept. Nothing later than `as_of` is used. The candidate needs 36 months of returns.

    Args:
        candidate: One series of long-short returns: a file, a frame, a pandas Series or an earlier
            result. Or a stock panel with one signal, given `timing`. Or None, given `mean` and `t`.
        zoo: Anomalies' long-short returns, signed as published, or a name like `"osap"`, or a run
            of `base_rate`. Without one, or without its dates, the prior is the shipped one.
        benchmark: Factor returns for the alphas. Several inputs join into one benchmark.
        factors: The benchmark columns to use. The default is all.
        model: Models to show side by side: short names, `"NAME=FILE"`, or a mapping from names.
            Without a benchmark, the largest is the benchmark.
        catalog: The zoo's publication dates and sample periods, and any cost of the candidate.
        controls: Series of the zoo, or other signals of the panel, that its alpha must hold
            against, besides those that the stepwise regression picks.
        as_of: The month to stand at, as `YYYY-MM`. The default is the last in the data.
        cost: The candidate's trading cost, in % a month. A stock-level signal brings its own.
        min_premium: The hurdle, in % a month. By default it is a Sharpe ratio of 0.1 a year.
        name: The candidate's name. The default is its column's.
        direction: 1 if the claim is that the returns as given are positive, −1 if negative. The
            default is the way that an earlier command or a catalog holds it, or else 1.
        start: The first month to use of the candidate and the trials.
        end: The last such month.
        published: The candidate's month of publication, or the last of its backtest. Its later
            returns count as live. The default is a zoo member's date; otherwise there is none.
        mean: A quoted mean return, in % a month.
        t: Its t-statistic.
        sample_months: The length of its sample. The default is published anomalies' median.
        tried: The number of signals that the candidate was picked from. The default is what
            an earlier `sort`, `audit` or `search` counted, or else 1.
        trials: Instead of `tried`, the long-short returns of those signals.
        id: A panel's column of stock identifiers. By default a usual name, such as `permno`.
        month: Its column of months.
        returns: Its column of returns.
        timing: `"same-month"`, `"lagged"` or `"lead"`, as in `base_rate`.
        returns_file: A second file or frame that holds the stocks' returns.
        prices: Instead of returns, a wide table of the stocks' prices.
        portfolio: `"deciles"`, `"quintiles"`, `"30/30"` or a number, as in `sort`.
        weight: A column of market values, to weight stocks by. The default is equal weights.
        weight_cap: Cap those at this quantile.
        breakpoints: The stocks that set the breakpoints, as `"COLUMN"` or `"COLUMN=VALUE"`.
        spread: A column of bid-ask spreads, as shares of the price.
        trade_cost: Without spreads, the cost in % of the value traded. The default is 0.2.
        unadjusted_price: A column of prices as they were quoted, for the price filter.
        min_price: Leave out stocks whose lagged price is lower. 1 by default, given a price.
        significance: The level of the tests of the search and of the live record.
        train_share: The share of months that sets the prior of the spanning probability.
        nw_lags: Newey-West lags. The default is ⌊4 (months / 100)^(2/9)⌋, for each series.
        seed: Seed of the bootstrap of `trials`.
        out: A folder for the report and the tables.
        export: Any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`, to write to `out` too.

    Raises:
        InputError: If the data or the settings cannot be used.

    Example:
        >>> import factorzoo
        >>> factorzoo.vet(mean=0.9, t=5.0, sample_months=480).verdict
        'tradable'
        >>> factorzoo.vet(mean=0.9, t=5.0, sample_months=480, cost=0.5).verdict
        'too costly'
    """
    options = given_options()
    claim, standards = grouped(Claim, options), grouped(Standards, options)
    spec, sorting = grouped(PanelSpec, options), grouped(SortOptions, options)

    library = grouped(References, options).read()
    signal = read_candidate(candidate, claim, spec, sorting, library.risk_free)
    if not (signal.identity.returns and library.benchmark):
        reason = "is for the spanning probability, which needs returns and a --benchmark"
        refuse_given({"train_share": train_share}, reason)

    background = library.at(as_of, signal.identity, nw_lags)
    given, stated = signal.identity.returns, terms.stated_cost(cost, signal, library)
    series, costs, sign = None, None, direction or 1
    if given:
        series = in_use(given, claim, background.now)
        costs = costs_of(series, stated)
        series, sign = terms.held(series, claim, library, background.member, costs)
        stated = float(costs.mean[0]) if costs.known[0] else None
    end_of_backtest = terms.backtest_end(series, claim, background)
    launch = end_of_backtest or background.now
    review = Review(
        series,
        claim,
        end_of_backtest,
        library.benchmark,
        background,
        terms.search_behind(series, signal, claim, library, direction=sign, launch=launch),
        stated,
        terms.controls_for(series, split_names(controls or ()), signal, library, background),
        standards,
    )
    return assemble(signal, library, review, costs, sign, train_share)
