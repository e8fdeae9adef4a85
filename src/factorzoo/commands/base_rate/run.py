"""Estimate the anomaly base rate, and trade on it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from factorzoo.commands.base_rate.inputs.panel import from_panel
from factorzoo.commands.base_rate.inputs.series import from_series
from factorzoo.commands.base_rate.result import BaseRateResult
from factorzoo.commands.base_rate.settings import BaseRateOptions, defaults_for
from factorzoo.commands.base_rate.tables.assemble import assemble
from factorzoo.commands.common.models import main_benchmark
from factorzoo.data.catalog import read_catalog
from factorzoo.data.files.sources import Input, Inputs, as_sources
from factorzoo.data.files.tables import open_table
from factorzoo.data.panels import layout as panel_layout
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.panels.panel import open_panel
from factorzoo.data.series.macro import read_macro
from factorzoo.errors import require
from factorzoo.numerics.workers import open_workers
from factorzoo.options.base_rate import Estimator, SlopeOrSort
from factorzoo.options.panels import Timing
from factorzoo.options.table import DEFAULTS, defaults_of
from factorzoo.report.progress import progress_bar
from factorzoo.runs.result import Folder
from factorzoo.runs.running import analysis, given_options, grouped, refuse_given

_PANEL_ONLY = (
    "month", "returns", "unadjusted_price", "portfolio", "rank", "winsorize", "weight", "min_price",
    "min_stocks", "robustness",
)  # fmt: skip
_NEEDS_PANEL = (
    "applies to a stock panel only. For a panel, add --timing; for long-short returns, leave it out"
)
_OWN_DEFAULTS = defaults_of("base-rate")


@analysis
def base_rate(
    data: Input,
    *,
    id: str | None = None,
    month: str | None = None,
    returns: str | None = None,
    timing: Timing | None = None,
    returns_file: Input | None = None,
    catalog: Inputs | None = None,
    signed: bool | None = None,
    standard_errors: Input | None = None,
    start: str | None = None,
    end: str | None = None,
    as_printed: bool = False,
    threshold: float = DEFAULTS["threshold"],
    cost: float | None = None,
    scale: float | None = None,
    absolute: bool | None = None,
    min_premium: float = _OWN_DEFAULTS["min_premium"],
    estimator: Estimator | None = None,
    cap: float | None = None,
    order: int = DEFAULTS["order"],
    window: int = DEFAULTS["window"],
    portfolio: SlopeOrSort = _OWN_DEFAULTS["portfolio"],
    rank: bool = False,
    winsorize: float = _OWN_DEFAULTS["winsorize"],
    weight: str | None = None,
    unadjusted_price: str | None = None,
    min_price: float | None = None,
    min_stocks: int = DEFAULTS["min_stocks"],
    robustness: bool = False,
    benchmark: Inputs | None = None,
    factors: str | Sequence[str] | None = None,
    macro: Inputs | None = None,
    macro_volatility: Inputs | None = None,
    macro_growth: Inputs | None = None,
    nw_lags: int | None = None,
    seed: int = DEFAULTS["seed"],
    threads: int | None = None,
    out: Folder | None = None,
    export: str | Sequence[str] = "",
    progress: bool = True,
) -> BaseRateResult:
    """Estimate how often a published predictor is worth trading.

    This is the method of Chinco, Neuhierl and Weber (2019), "Estimating the Anomaly Base Rate". It
    learns from how predictors did after their publication, and gives two rates. The monthly base
    rate is the chance that a predictor's true return next month exceeds `threshold` in size. The
    long-run base rate is the chance that its lasting mean return exceeds `min_premium` in size. It
    also tests whether a strategy that heeds the base rate beats one that does not.

    Give it a stock panel or long-short returns. Returns without standard errors get only the
    long-run rate. The report has the paper's tables and figures, each with its number there. To
    judge a new result by the base rate, give the saved run to vet as its zoo.

    Args:
        data: A stock panel, or long-short returns (a file, a frame, `"jkp"` or `"osap"`).
        id: The panel's column of stock identifiers. By default a usual name, such as `permno`.
        month: Its column of months.
        returns: Its column of returns, in decimals unless the input says `units=percent`.
        timing: Required for a panel that factorzoo did not write. `"same-month"`: a row's
            characteristics are from the end of its return's month. `"lagged"`: they are from
            the month before. `"lead"`: the row's return is next month's.
        returns_file: A second file or frame that holds the returns, with the same identifiers.
        catalog: Names the variables, and gives their publication dates and directions.
        signed: Whether high values already mean high expected returns, so that the catalog's
            directions are not applied. By default true of long-short returns and of OSAP's signals.
        standard_errors: Monthly standard errors of long-short returns, laid out like them.
        start: The first month of the strategies. The prior and the base rates use all months.
        end: The last month of returns used.
        as_printed: Follow the paper's text, and not our readings and corrections of it: the
            `"constrained"` estimator, no cap, a scale of 1, absolute forecasts, and the threshold
            as the cost. Any of these that is given beside it overrules it.
        threshold: The forecast that a month's trade must clear, in % a month.
        cost: What a month's trading costs, in %. By default the paper's 1 for a stock panel, and
            for long-short returns any costs that the catalog or the series themselves have.
        scale: A variable's return is this times its direction and slope. 5 by default.
        absolute: Hold a variable when its forecast is large in either direction.
        min_premium: The smallest lasting mean return worth having, in % a month.
        estimator: `"moment"` (the default), `"constrained"` (floored at 0 each month) or `"cv"`.
        cap: Monthly variance estimates are kept within ± this, 16 %² by default. `math.inf`
            lifts it.
        order: The number of lags in the forecasts.
        window: The number of months that they are fitted to.
        portfolio: `"slope"`, or sorts: `"30/30"` or `"deciles"`.
        rank: Replace characteristics by their ranks within the month.
        winsorize: Pull in this share of each tail of a characteristic, within the month.
        weight: A column of market values, to weight stocks by.
        unadjusted_price: A column of prices as they were quoted, not adjusted for splits.
        min_price: Leave out stocks whose lagged price is lower. 1 by default, given a price.
        min_stocks: The fewest stocks in a monthly regression.
        robustness: Read the panel again to add sorts, ranks, price filters and `cv` to the grid.
        benchmark: Factors for the strategies' alphas.
        factors: The benchmark columns to use. The first also joins the macroeconomic series.
        macro: Series to compare the prior variance with, taken at their month-end values.
        macro_volatility: Daily returns, whose realised volatility joins those series.
        macro_growth: Levels, whose log growth joins those series.
        nw_lags: Newey-West lags. By default ⌊4 (observations / 100)^(2/9)⌋.
        seed: Seeds the folds of `cv`.
        threads: How many characteristics to work on at once. By default one per core.
        out: A folder to save the result in.
        export: Also save tables and figures as any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`.
        progress: Show a progress bar in a terminal or notebook.

    Raises:
        InputError: If the data or the settings cannot be used.

    Example:
        >>> import factorzoo
        >>> result = factorzoo.base_rate("demo/inputs/zoo.csv", catalog="demo/inputs/catalog.csv")
        >>> 0 < result.long_run["base_rate"] < 1
        True
    """
    given = given_options()
    spec = grouped(PanelSpec, given)
    is_panel = panel_layout.is_panel(data, spec)
    chosen = defaults_for(given, is_panel)
    options = grouped(
        BaseRateOptions, given | chosen | {"threshold_is_cost": as_printed and cost is None}
    )
    require(benchmark is not None or factors is None, "--factors needs --benchmark.")
    model = main_benchmark(benchmark, factors, {})
    macro_series = read_macro(macro, macro_volatility, macro_growth)
    if is_panel:
        require(standard_errors is None, "A panel gives its own errors. Drop --standard-errors.")
        panel = open_panel(open_table(as_sources(data)[0]), spec, read_catalog(catalog, data))
        with open_workers(threads) as workers, progress_bar(progress) as report:
            estimates = from_panel(panel, options, model, workers, report)
    else:
        refuse_given({name: given[name] for name in _PANEL_ONLY}, _NEEDS_PANEL, "base-rate")
        require(estimator != "cv", f"--estimator cv {_NEEDS_PANEL}.")
        require(
            estimator != "constrained" or standard_errors is not None,
            "--estimator constrained needs --standard-errors, or a stock panel. Without errors no "
            "estimate is negative, so there is nothing to floor.",
        )
        estimates = from_series(data, catalog, standard_errors, cost, model, options)
        chosen |= dict.fromkeys(_PANEL_ONLY)
    settings = {**chosen, **estimates.settings, "factors": model.names if model else None}
    # The matrices are small, so more threads would only spin.
    with ThreadPoolExecutor(1) as spare_core, threadpool_limits(1):
        if out is not None:  # Saving needs the files' hashes, and the rest uses one core.
            spare_core.map(lambda record: record.sha256, estimates.inputs)
        return assemble(estimates, options, settings, model, macro_series)
