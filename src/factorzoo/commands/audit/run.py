"""Hold the best of a search against luck."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from factorzoo.commands.audit.from_log import (
    HOW_TO_GIVE_A_LOG,
    audit_log,
    is_log,
    is_numbers,
    open_log,
)
from factorzoo.commands.audit.from_returns import audit_returns
from factorzoo.commands.audit.result import AuditResult
from factorzoo.commands.audit.winner import AuditOptions
from factorzoo.data.files.sources import Inputs
from factorzoo.data.series.periodic import Periodic, read_periodic
from factorzoo.data.series.rows import UndatedError
from factorzoo.errors import InputError, require
from factorzoo.numerics.arrays import Floats
from factorzoo.options.table import DEFAULTS
from factorzoo.report.progress import progress_bar
from factorzoo.runs.result import Folder
from factorzoo.runs.running import analysis, given_options, grouped, refuse_given

_NEED_RETURNS = ("benchmark", "factors", "start", "end", "bootstraps")


@analysis
def audit(
    trials: Inputs | Sequence[float] | Floats,
    benchmark: Inputs | None = None,
    *,
    factors: str | Sequence[str] | None = None,
    start: str | None = None,
    end: str | None = None,
    periods: int | None = None,
    periods_per_year: float | None = None,
    significance: float = DEFAULTS["significance"],
    bootstraps: int | None = None,
    seed: int = DEFAULTS["seed"],
    out: Folder | None = None,
    export: str | Sequence[str] = "",
    progress: bool = True,
) -> AuditResult:
    """Test whether the best of many backtests beats what luck would give such a search.

    All trials are resampled together, in blocks of dates, with their means taken out. A trial's
    p-value is the share of those samples in which luck does as well, in it or in any trial that
    did worse (Romano and Wolf's step-down). The result also has the deflated Sharpe ratio, the
    probability of backtest overfitting, and the Sharpe ratio to expect from the winner.

    Args:
        trials: Every trial's daily, weekly or monthly returns, long-short or in excess of the
            risk-free rate; they may start on different dates. Or, with `periods`, their yearly
            Sharpe ratios: a list, or a table with `sharpe` and any of `name`, `skewness` and
            `kurtosis`.
        benchmark: Factors of the same frequency. Alphas are then tested, not means.
        factors: The benchmark columns to use.
        start: The first month used.
        end: The last month used.
        periods: For a log, the number of returns behind each Sharpe ratio.
        periods_per_year: The number of returns in a year. Dates tell it. A log needs it, and so
            does a table or array of returns without dates.
        significance: The largest chance of passing any worthless trial.
        bootstraps: The number of samples. By default 1,000, or 50 / `significance` if that is more.
        seed: The same seed gives the same result.
        out: A folder for the report and the tables.
        export: Any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`, for tables and figures too.
        progress: Show a progress bar in a terminal or notebook.

    Raises:
        InputError: If the data or the settings cannot be used.

    Example:
        >>> import factorzoo
        >>> result = factorzoo.audit([0.3, -0.2, 0.9, 0.1], periods=1260, periods_per_year=252)
        >>> result.best, result.verdict, round(result.p_best, 2)
        ('trial 3', 'unproven', 0.09)
    """
    given = given_options()
    options = grouped(AuditOptions, given)
    if periods is not None:
        reason = (
            "cannot apply to a log of Sharpe ratios. Give the trials' returns, without --periods"
        )
        refuse_given({name: given[name] for name in _NEED_RETURNS}, reason)
        return audit_log(open_log(trials), options)
    require(benchmark is not None or factors is None, "--factors needs --benchmark.")
    require(not is_numbers(trials), HOW_TO_GIVE_A_LOG)
    returns = _read_returns(given["trials"], benchmark, factors, periods_per_year)
    if not returns.dated:
        refuse_given({"start": start, "end": end}, "cannot apply to trials without dates")
    with progress_bar(progress) as report:
        return audit_returns(returns, options, report)


def _read_returns(
    trials: Inputs | Floats,
    benchmark: Inputs | None,
    factors: str | Sequence[str] | None,
    periods_per_year: float | None,
) -> Periodic:
    """The trials' returns. A log that came without its length is told what it lacks."""
    if isinstance(trials, np.ndarray):
        require(
            trials.ndim == 2, "An array of returns has a row per period and a column per trial."
        )
        names = [f"trial {i + 1}" for i in range(trials.shape[1])]
        trials = pl.DataFrame(trials, names, orient="row")
    try:
        returns = read_periodic(trials, benchmark, factors, periods_per_year)
    except InputError as error:
        if is_log(trials):
            raise InputError(f"{HOW_TO_GIVE_A_LOG} As returns: {error.with_flags}") from None
        if isinstance(error, UndatedError) and periods_per_year is None:
            raise InputError(
                f"{error.with_flags} Trials need no dates if you say how many rows make a year, "
                "as in --periods-per-year 252."
            ) from None
        raise
    require(
        returns.dated or not is_log(trials),
        f"{HOW_TO_GIVE_A_LOG} If these are returns, give them dates, or a table whose columns are "
        "named after the trials.",
    )
    return returns
