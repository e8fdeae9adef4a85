"""`vet`: a referee's report on one signal."""

from collections.abc import Sequence

import numpy as np

from factorzoo.commands.common.costs import costs_of, stated_costs
from factorzoo.commands.common.inputs import between
from factorzoo.commands.common.models import NamedInputs
from factorzoo.commands.vet.assemble import assemble
from factorzoo.commands.vet.background import Library, References
from factorzoo.commands.vet.candidate import Candidate, Claim, claimed, read_candidate, until
from factorzoo.commands.vet.questions import rule
from factorzoo.commands.vet.result import VetResult
from factorzoo.commands.vet.review import Review, Standards, launch_month
from factorzoo.commands.vet.search import Search
from factorzoo.data.files.sources import Input, Inputs
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.series.reading import join_zoo, read_parts
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.methods.sorts.options import SortOptions
from factorzoo.options.panels import Timing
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
    as_of: str | None = None,
    cost: float | None = None,
    min_premium: float | None = None,
    name: str | None = None,
    direction: int = DEFAULTS["direction"],
    start: str | None = None,
    end: str | None = None,
    published: str | None = None,
    mean: float | None = None,
    t: float | None = None,
    sample_months: int | None = None,
    tried: int = DEFAULTS["tried"],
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
    """Give a verdict on one signal: is it real, is it new, and is it worth its costs?

    Its forecast comes from how published anomalies did after their publication. It uses nothing
    later than `as_of`, and never the candidate, which is recognised in the zoo by its name or its
    returns. Missing months stay gaps; the candidate needs 36 returns.

    Args:
        candidate: One series of monthly long-short returns: a file, a frame or a pandas Series.
            Or a stock panel with one signal, given `timing`. Or None, given `mean` and `t`.
        zoo: Anomalies' long-short returns, signed as published, or a name like `"osap"`. Without
            one, or without its dates, the prior is the one that comes with the package.
        benchmark: Factor returns for the alphas. Several inputs join into one benchmark.
        factors: The benchmark columns to use. The default is all.
        model: Models to show side by side: short names, `"NAME=FILE"`, or a mapping from names.
            Without a benchmark, the largest is the benchmark.
        catalog: The zoo's publication dates and sample periods, and any cost of the candidate.
        as_of: The month to stand at, as `YYYY-MM`. The default is the last in the data.
        cost: The candidate's trading cost, in % a month. A stock-level signal brings its own.
        min_premium: The hurdle, in % a month. By default it is a Sharpe ratio of 0.1 a year.
        name: The candidate's name. The default is its column's.
        direction: 1 if the claim is that the returns are positive, −1 if negative.
        start: The first month to use of the candidate and the trials.
        end: The last such month.
        published: The candidate's month of publication, or the last of its backtest. Its later
            returns count as live. By default all its months are in sample.
        mean: A quoted mean return, in % a month.
        t: Its t-statistic.
        sample_months: The length of its sample. The default is published anomalies' median.
        tried: The number of signals that the candidate was picked from.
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
    given = signal.identity.returns
    series = claimed(given, claim, background.now) if given else None
    search = _search(tried, trials, signal, claim, library, background.now)

    paid = _cost(cost, signal, series, library)
    review = Review(series, claim, library.benchmark, background, search, paid, standards)
    ruling = rule(review, signal.ic, adjusted_price=signal.adjusted_price)
    return assemble(signal, library, review, ruling, train_share)


def _search(
    tried: int, trials: Inputs | None, signal: Candidate, claim: Claim, library: Library, now: int
) -> Search:
    if trials is None:
        return Search(tried)
    require(tried == 1, "Give --tried or --trials, not both.")
    returns = between(join_zoo(read_parts(trials), library.benchmark), claim.start, claim.end)
    backtests = until(returns, launch_month(claim, now))
    return Search.observed(backtests, signal.identity, claim.direction)


def _cost(
    cost: float | None, signal: Candidate, series: Returns | None, library: Library
) -> float | None:
    found = stated_costs([signal.name], cost, library.catalog)[0]
    if series:
        found = costs_of(series, None if np.isnan(found) else found, library.catalog).mean[0]
    return None if np.isnan(found) else float(found)
