"""`vet`: a referee's report on one signal."""

from collections.abc import Sequence

from factorzoo.commands.common.models import NamedInputs
from factorzoo.commands.vet.assemble import assemble
from factorzoo.commands.vet.background import References
from factorzoo.commands.vet.inputs import Claim, read_series
from factorzoo.commands.vet.result import VetResult
from factorzoo.commands.vet.review import Standards
from factorzoo.commands.vet.stocks import Sorting, sorted_candidate
from factorzoo.commands.vet.terms import review_of
from factorzoo.data.files.headers import match_names
from factorzoo.data.files.sources import Input, Inputs
from factorzoo.data.panels.layout import PanelSpec, is_panel
from factorzoo.methods.sorts.design import Design, TradingCosts
from factorzoo.options.panels import Timing
from factorzoo.options.rules import all_names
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
            result. Or a stock panel, given `timing`, as in `sort`. Or None, given `mean` and `t`.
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
        signal: The signal to judge, if the panel or the earlier result has several.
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
        capital: The value of each leg, in the currency of `volume`. Trades pay its price impact.
        impact: The coefficient of the square-root law of price impact.
        borrow_fee: The fee for borrowing stocks to short, in % a year: one for all, or a column.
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
    sorting = Sorting(
        grouped(PanelSpec, options), grouped(Design, options), grouped(TradingCosts, options)
    )
    claim.check(has_returns=candidate is not None)
    library, named = grouped(References, options).read(), all_names(controls)

    if candidate is not None and is_panel(candidate, sorting.spec):
        in_zoo = match_names(named, library.zoo.names if library.zoo else ())
        in_panel = [each for each in named if each not in in_zoo]
        given = sorted_candidate(candidate, claim, sorting, signal, in_panel, library.catalog)
    else:
        refuse_given(sorting.options, "applies only to a stock-level signal, which needs --timing")
        given = read_series(candidate, claim, signal, library.risk_free)
    if not (given.identity.returns and library.benchmark):
        reason = "is for the spanning probability, which needs returns and a --benchmark"
        refuse_given({"train_share": train_share}, reason)
    return assemble(
        given, library, review_of(given, claim, library, cost, named, standards), train_share
    )
