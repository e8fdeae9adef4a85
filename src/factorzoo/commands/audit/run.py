"""`audit`: hold the best of a search against luck."""

from collections.abc import Sequence
from dataclasses import replace

from factorzoo.commands.audit.inputs import AuditOptions, first_of_holdout, label_of, read_trials
from factorzoo.commands.audit.judging import audit_log, audit_returns
from factorzoo.commands.audit.log import HOW_TO_GIVE_A_LOG, is_numbers, read_log
from factorzoo.commands.audit.result import AuditResult
from factorzoo.data.files.sources import Inputs
from factorzoo.errors import InputError, require
from factorzoo.numerics.arrays import Floats
from factorzoo.options.table import DEFAULTS
from factorzoo.report.progress import progress_bar
from factorzoo.runs.result import Folder
from factorzoo.runs.running import analysis, given_options, grouped, refuse_given

_NEED_RETURNS = ("benchmark", "factors", "start", "end", "holdout", "finalists", "bootstraps")


@analysis
def audit(
    trials: Inputs | Sequence[float] | Floats,
    benchmark: Inputs | None = None,
    *,
    holdout: str | None = None,
    finalists: str | Sequence[str] | None = None,
    tried: int | None = DEFAULTS["tried"],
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
    """Test whether the best of many backtests is more than luck.

    Give every trial that you ran. They are resampled together, with their means taken out, to see
    how well the best of so many worthless trials would do. That assumes that no trial was built on
    the others' results. If some were, keep the last years from the search and name them with
    `holdout`: the winner of the earlier years is then tested on those alone.

    Args:
        trials: Every trial's daily, weekly or monthly returns, long-short or in excess of the
            risk-free rate; they may start on different dates. Or a result of `sort`. Or, with
            `periods`, their yearly Sharpe ratios: a list, or a table with `sharpe` and any of
            `name`, `skewness` and `kurtosis`.
        benchmark: Factors of the same frequency. Alphas are then tested, not means.
        holdout: The first month of the holdout, or for daily and weekly returns its first day.
        finalists: The trials to test on the holdout. The default is the best of the earlier rows.
        tried: The number of all trials, if that is more than are given.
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
        if periods_per_year is None:
            raise InputError(HOW_TO_GIVE_A_LOG)
        return audit_log(read_log(trials), periods, periods_per_year, options)
    require(benchmark is not None or factors is None, "--factors needs --benchmark.")
    require(holdout is not None or finalists is None, "--finalists needs --holdout.")
    require(not is_numbers(trials), HOW_TO_GIVE_A_LOG)
    returns = read_trials(given["trials"], benchmark, factors, periods_per_year)
    if not returns.dated:
        dates = {"start": start, "end": end, "holdout": holdout}
        refuse_given(dates, "cannot apply to trials without dates")
    if periods_per_year is not None:
        require(
            0.5 < periods_per_year / returns.periods_per_year < 2,
            f"{label_of(returns)} has {returns.frequency} dates, so --periods-per-year cannot be "
            f"{periods_per_year:g}. Leave it out.",
        )
    if holdout is not None:
        first = first_of_holdout(holdout, by_day=returns.frequency != "monthly")
        options = replace(options, holdout=first)
    with progress_bar(progress) as report:
        return audit_returns(returns, options, report)
