"""The public function."""

from collections.abc import Sequence

import polars as pl

from factorzoo.commands.build_panel import tables
from factorzoo.commands.build_panel.result import PanelResult
from factorzoo.data.files.sources import Input
from factorzoo.errors import require
from factorzoo.options.table import DEFAULTS, defaults_of
from factorzoo.report.progress import progress_bar
from factorzoo.runs.result import Folder
from factorzoo.runs.running import analysis, given_options, grouped
from factorzoo.wrds import requirements
from factorzoo.wrds.panel import BuiltPanel, CheckedExtracts, assemble
from factorzoo.wrds.readers.compustat import read_compustat, read_links
from factorzoo.wrds.readers.crsp import open_crsp_daily, read_crsp_monthly
from factorzoo.wrds.readers.french_factors import read_french_factors
from factorzoo.wrds.sample import SampleRules


@analysis
def build_panel(
    crsp_monthly: Input,
    *,
    french: Input,
    compustat: Input | None = None,
    links: Input | None = None,
    crsp_daily: Input | None = None,
    french_daily: Input | None = None,
    delistings: Input | None = None,
    start: str | None = None,
    end: str | None = None,
    min_price: float = defaults_of("build-panel")["min_price"],
    min_history: int = DEFAULTS["min_history"],
    missing_delisting_return: float | None = None,
    out: Folder | None = None,
    export: str | Sequence[str] = "",
    progress: bool = True,
) -> PanelResult:
    """Build a stock panel from CRSP and Compustat extracts.

    The panel holds the 85 variables of Chinco, Neuhierl and Weber (2019), and `sort` and
    `base-rate` read it with no further options.

    A row of the panel holds a stock's excess return in one month, with the variables as they were
    known at the end of the month before. Accounts for a fiscal year that ends in 2000 are used
    from July 2001 to June 2002. A variable is missing where one of its inputs is missing, or where
    its denominator is not positive. One whose columns are not in the extracts is reported as not
    built.

    Args:
        crsp_monthly: CRSP's monthly stock file, CIZ, legacy or tidyfinance's. Like every input, a
            path or a frame; `"msf.csv::rename=id:permno"` renames a column.
        french: Ken French's monthly factors, with Mkt-RF and RF; `"ff3"` downloads them.
        compustat: Compustat's annual fundamentals. Without them, set `min_history` to 0.
        links: The CRSP/Compustat link table. Goes with `compustat`.
        crsp_daily: CRSP's daily stock file, for seven variables and the spreads. It is streamed.
        french_daily: French's daily three factors. Goes with `crsp_daily`.
        delistings: CRSP's delistings: msedelist, if a legacy monthly file has no `dlret`, or CIZ's
            stkdelists, for the causes of delistings and the returns that `mthret` lacks.
        start: The first month of returns. Earlier data still feed the lags.
        end: The last month of returns.
        min_price: The least price, in dollars, at the end of the month before.
        min_history: The least number of annual reports. With 0, stocks need no link to Compustat.
        missing_delisting_return: The decimal return, such as -0.3, for a delisting for poor
            performance that has none. In CIZ without `delistings`, for any that has none. By
            default nothing is filled in.
        out: A folder for `panel.parquet`, `catalog.csv` and the report.
        export: Any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`, for tables and figures.
        progress: Show a progress bar in a terminal or notebook.

    Raises:
        InputError: An extract lacks its keys, has repeated rows that disagree, or leaves no sample.

    Example:
        >>> import factorzoo
        >>> from factorzoo.simulation.extracts import simulate_extracts
        >>> result = factorzoo.build_panel(**vars(simulate_extracts(stocks=20, years=6)))
        >>> result.catalog.height, result.window
        (85, ('1995-02', '2000-12'))
    """
    rules = grouped(SampleRules, given_options())
    require(
        (compustat is None) == (links is None),
        "Give --compustat and --links together: the links match Compustat's firms to stocks.",
    )
    require(
        (crsp_daily is None) == (french_daily is None),
        "Give --crsp-daily and --french-daily together: daily returns need daily factors.",
    )
    require(
        compustat is not None or min_history == 0,
        f"The sample needs {min_history} years of Compustat history. Give --compustat and --links, "
        "or set --min-history 0 for the variables from CRSP alone.",
    )

    with progress_bar(progress) as report:
        report("Reading the extracts", 0, 1)
        # The small files come first, so that a mistake in one shows at once.
        monthly_factors = read_french_factors(french, daily=False)
        daily = accounting = None
        if crsp_daily is not None:
            daily = open_crsp_daily(crsp_daily), read_french_factors(french_daily, daily=True)
        if compustat is not None:
            items = requirements.needed_fields(requirements.COMPUSTAT)
            accounting = read_compustat(compustat, items), read_links(links)
        monthly = read_crsp_monthly(crsp_monthly, delistings, missing_delisting_return)
        inputs = CheckedExtracts(monthly, monthly_factors, accounting, daily)
        return _result(inputs, assemble(inputs, rules, report))


def _result(inputs: CheckedExtracts, panel: BuiltPanel) -> PanelResult:
    frame, extracts = panel.frame, inputs.read_whole
    records = [record for one in extracts for record in (one.provenance, *one.supplements)]
    if inputs.daily:
        days, _ = inputs.daily
        records.append(days.table.provenance(days.layout))
    variables, by_year = tables.variables(inputs, panel), tables.by_year(panel)
    built = variables.filter(pl.col("status") != "not built")
    return PanelResult(
        settings={},
        inputs=tuple(records),
        window=frame.select(first=pl.col("month").min(), last=pl.col("month").max()).row(0),
        left_out=tables.left_out(inputs, panel),
        variables=variables,
        catalog=built.select("name", "published", "direction", "citation", "description"),
        coverage=tables.coverage(by_year),
        sample=by_year.select("year", "stocks", "stock_months"),
        stocks=frame["permno"].n_unique(),
        warnings=(*panel.warnings, *(text for one in extracts for text in one.warnings)),
        spreads=tables.spreads(panel),
        _panel=frame,
    )
