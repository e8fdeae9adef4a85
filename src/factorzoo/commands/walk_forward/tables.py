"""The tables of a walk forward, from its yearly scans. Returns are reported in % a month."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from factorzoo.commands.walk_forward.history import History
from factorzoo.methods.evaluation.holding import PORTFOLIOS, WEIGHTINGS, hold
from factorzoo.methods.scan.rescans import Job, Rescan
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.performance import sharpe_test
from factorzoo.stats.regression import newey_west


class Year(NamedTuple):
    """A year's end, as a row of the history, with its scan."""

    row: int
    job: Job
    outcome: Rescan

    def months_held(self, history: History) -> Ints:
        return np.arange(self.row + 1, min(self.row + 13, history.months))


def scans_table(history: History, years: Sequence[Year]) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "as_of": history.month(row),
            "start": history.month(job.rows[0]) if job.rows.size else None,
            "months": len(job.rows),
            "tested": len(job.columns),
            "remaining": int((outcome.removed_in == 0).sum()),
            "removed": int((outcome.removed_in > 0).sum()),
            "untested": int((history.published <= row).sum()) - len(job.columns),
            "stages": outcome.stages,
        }
        for row, job, outcome in years
    )


def status_frame(history: History, year: Year) -> pl.DataFrame:
    """Each anomaly's name, theme, status and stage after one scan."""
    status = np.where(history.published <= year.row, "untested", "unpublished")
    status[year.job.columns] = np.where(year.outcome.removed_in > 0, "removed", "remaining")
    stage = np.zeros(len(status), np.int64)
    stage[year.job.columns] = year.outcome.removed_in
    columns = {"name": history.market.names, "theme": history.themes, "status": status}
    frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    return frame.with_columns(stage=pl.Series(stage).replace(0, None))


def statuses_table(history: History, years: Sequence[Year]) -> pl.DataFrame:
    return pl.concat(
        status_frame(history, year).select(pl.lit(history.month(year.row)).alias("as_of"), pl.all())
        for year in years
    )


def returns_table(history: History, years: Sequence[Year]) -> pl.DataFrame:
    rows = []
    for year in years:
        months = year.months_held(history)
        if year.job.columns.size:
            holding = hold(history.market, year.job, year.outcome, months)
            earned, held, missing = holding.returns, holding.held, holding.missing
        else:
            earned = np.full((len(WEIGHTINGS), len(PORTFOLIOS), len(months)), np.nan)
            held, missing = np.zeros(len(PORTFOLIOS), int), np.zeros(earned.shape[1:], int)
        rows += [
            (history.month(month), weighting, portfolio, earned[w, p, m], held[p], missing[p, m])
            for m, month in enumerate(months)
            for w, weighting in enumerate(WEIGHTINGS)
            for p, portfolio in enumerate(PORTFOLIOS)
        ]
    schema = dict.fromkeys(("month", "weighting", "portfolio"), pl.String)
    numbers = {"excess_return": pl.Float64, "held": pl.Int64, "missing": pl.Int64}
    return pl.DataFrame(rows, schema | numbers, orient="row").fill_nan(None)


def gaps_in_holdings(history: History, years: Sequence[Year]) -> dict[str, int]:
    """For each anomaly that lacked a return while held, in how many months."""
    counts = np.zeros(len(history.published), np.int64)
    for year in years:
        held = history.market.zoo[np.ix_(year.months_held(history), year.job.columns)]
        counts[year.job.columns] += np.isnan(held).sum(axis=0)
    return {history.market.names[at]: int(counts[at]) for at in np.flatnonzero(counts).tolist()}


def figures(
    returns: Floats, factors: Floats, lags: int | None, against: Floats | None = None
) -> dict[str, float]:
    """The mean, alpha and Sharpe ratio less those of `against`, in the months that both have."""
    gap = returns if against is None else returns - against
    sharpe, mean = sharpe_test(returns, against, lags), newey_west(gap, lags=lags)
    row: dict[str, float] = {"months": sharpe.months, "lags": int(mean.lags[0])}
    for name, fit in (("mean", mean), ("alpha", newey_west(gap, factors, lags))):
        row |= {name: fit.coefficients[0, 0], f"{name}_se": fit.se[0, 0]}
    return row | {"sharpe": sharpe.estimate, "sharpe_se": sharpe.se}


def performance_tables(
    returns: pl.DataFrame, benchmark: Floats, nw_lags: int | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each portfolio's own figures, and those of `remaining` less each other portfolio's.

    A figure from few months gets no standard error, which would be far too small.
    """
    series = {
        key: part["excess_return"].to_numpy()
        for key, part in returns.partition_by("weighting", "portfolio", as_dict=True).items()
    }
    given = benchmark[-returns["month"].n_unique() :], nw_lags
    own, gaps = [], []
    for (weighting, portfolio), earned in series.items():
        own.append({"weighting": weighting, "portfolio": portfolio, **figures(earned, *given)})
        if (weighting, portfolio) == ("equal", "benchmark"):  # It is its own regressors.
            own[-1] |= {"alpha": np.nan, "alpha_se": np.nan}
        if portfolio != "remaining":
            gap = figures(series[weighting, "remaining"], *given, earned)
            gaps.append({"weighting": weighting, "against": portfolio, **gap})
    errors = pl.when(pl.col("months") >= MIN_MONTHS).then(pl.col("^.*_se$"))
    first, second = (pl.DataFrame(rows).fill_nan(None).with_columns(errors) for rows in (own, gaps))
    return first, second
