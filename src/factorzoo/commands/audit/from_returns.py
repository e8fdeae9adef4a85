"""Audit a search from its trials' returns, at their own frequency."""

import math
from dataclasses import replace

import numpy as np
import polars as pl

from factorzoo.commands.audit.result import LIKE_LONG_ONLY, AuditResult
from factorzoo.commands.audit.winner import AuditOptions, TestedSearch, judge_winner
from factorzoo.data.checks.portfolios import hold_the_market
from factorzoo.data.series.alignment import Timeline
from factorzoo.data.series.periodic import Periodic
from factorzoo.errors import listed, require
from factorzoo.methods.audit import likeness as audit_likeness
from factorzoo.methods.audit.overfitting import compare_halves
from factorzoo.methods.audit.trials import TrialRecords
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.report.progress import Progress
from factorzoo.runs.result import left_out_table
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.dependence import effective_count
from factorzoo.stats.performance import performance, yearly
from factorzoo.stats.stepdown import DRAWS, step_down

MOST_TRIALS, MOST_RETURNS, MOST_RESAMPLED_ROWS = 50_000, 100_000_000, 200_000_000
# So many draws should fall beyond the critical value.
_DRAWS_IN_TAIL = 50
_STEPS = 4


def audit_returns(given: Periodic, options: AuditOptions, report: Progress) -> AuditResult:
    def step(done: int) -> None:
        report("Auditing", done, _STEPS)

    rows = _window(given, options)
    labels, per_year = given.labels[rows], options.periods_per_year or given.periods_per_year
    require(
        0.5 < per_year / given.periods_per_year < 2,
        f"{_label(given)} has {given.frequency} dates, so --periods-per-year cannot be "
        f"{per_year:g}. Leave it out.",
    )
    draws = _draws(len(labels), len(given.names), options)
    step(0)
    records = _records(given, rows)
    names = pl.Series(given.names).filter(records.usable)
    step(1)
    tested = step_down(records.tested, options.seed, draws)
    step(2)
    independent, cluster, correlation = _likeness(records.hedged, tested.t, options.seed)
    step(3)
    halves = compare_halves(records.hedged)

    best, present = int(tested.t.argmax()), np.isfinite(records.hedged)
    periods, winner = records.periods[records.usable], performance(records.hedged[:, best])
    # A sample of the trials tells how alike they are, and saves a copy of all of them.
    some = np.argsort(tested.t)[:: max(len(names) // 500, 1)]
    alike = effective_count(records.hedged[:, some] - records.mean[some])
    search = TestedSearch(
        names=names.to_list(),
        sharpe=records.sharpe,
        se=records.se,
        periods=periods,
        t=tested.t,
        p=tested.p,
        shape=(winner.skewness, winner.kurtosis),
        luck=(max(tested.luck.mean(), 0), tested.critical(options.significance)),
        independent=independent,
        informative=alike,
        periods_per_year=per_year,
    )
    result = judge_winner(
        search,
        options.significance,
        mean=records.mean,
        start=labels.gather(present.argmax(axis=0)),
        cluster=cluster,
        correlation=correlation,
    )
    dates = labels.gather(np.flatnonzero(present.any(axis=1)))
    per_t = records.beta_noise[best] / np.sqrt(periods[best])
    return replace(
        result,
        settings={
            **result.settings,
            "input": "returns",
            "frequency": given.frequency,
            "tried": len(names),
            "bootstraps": draws,
            "factors": given.benchmark.names if given.benchmark else None,
            "assumed": _assumed(given, rows),
        },
        inputs=(*given.inputs, *(given.benchmark.inputs if given.benchmark else ())),
        window=(dates[0], dates[-1]) if given.dated else None,
        left_out=_left_out(given, records),
        p_overfit=float(halves.overfit.mean()) if len(halves.rank) else None,
        effective_trials=independent,
        clusters=_clusters(result.trials),
        halves=pl.DataFrame(
            {
                "winner": names.gather(halves.winner),
                "in_sample": yearly(halves.in_sample, per_year),
                "out_of_sample": yearly(halves.out_of_sample, per_year),
                "rank": halves.rank,
            }
        ),
        luck=pl.DataFrame({"sharpe": yearly(tested.luck * per_t, per_year)}),
    )


def _assumed(given: Periodic, rows: slice) -> str | None:
    """What the returns were taken to be, where neither the user nor a benchmark says.

    Variants of one long-short idea move together too, so this is said and not refused.
    """
    if given.benchmark or not given.undeclared:
        return None
    values = given.values[rows, :: len(given.names) // 200 + 1]
    # Without dates, months are counted from the year 0, which keeps them clear of any crash.
    months = np.arange(len(values)) * 12 // given.periods_per_year
    if given.dated:
        months = Timeline(given.frequency, given.dates[rows].to_physical().to_numpy()).months
    months, starts = np.unique(months, return_index=True)
    monthly = np.add.reduceat(np.nan_to_num(values), starts)
    monthly[~np.logical_or.reduceat(np.isfinite(values), starts)] = np.nan
    return LIKE_LONG_ONLY if hold_the_market(monthly, months) else "excess returns"


def _label(returns: Periodic) -> str:
    return listed(record.name for record in returns.inputs)


def _window(given: Periodic, options: AuditOptions) -> slice:
    """The rows from the first to the last that is in the window and has every factor."""
    months = given.labels.str.head(7)
    inside = months.is_between(pl.lit(options.start or "0"), pl.lit(options.end or "z")).to_numpy()
    if given.benchmark:
        inside = inside & np.isfinite(given.benchmark.values).all(axis=1)
    rows = np.flatnonzero(inside)
    limited = options.start or options.end or given.benchmark
    require(
        len(rows) >= MIN_MONTHS,
        f"{_label(given)} has {len(rows)} {given.frequency} returns to test, and an audit needs "
        f"{MIN_MONTHS}. "
        + ("Check --start, --end and any benchmark's dates." if limited else "Give a longer test."),
    )
    return slice(int(rows[0]), int(rows[-1]) + 1)


def _draws(rows: int, trials: int, options: AuditOptions) -> int:
    """The number of bootstrap samples, for a search that is within the limits of size."""
    require(
        trials <= MOST_TRIALS and rows * trials <= MOST_RETURNS,
        f"An audit takes up to {MOST_TRIALS:,} trials and {MOST_RETURNS:,} returns, not {trials:,} "
        f"trials of {rows:,}. Give a log of their Sharpe ratios, which can be of any length.",
    )
    draws = options.bootstraps or max(DRAWS, math.ceil(_DRAWS_IN_TAIL / options.significance))
    require(
        (draws + 1) * options.significance >= 1,
        f"With --bootstraps {draws} no p-value can reach {options.significance:g}. Raise it.",
    )
    require(
        draws * rows <= MOST_RESAMPLED_ROWS,
        f"{draws:,} bootstrap samples of {rows:,} returns would take too much memory. Give "
        f"--bootstraps {MOST_RESAMPLED_ROWS // rows} or fewer.",
    )
    return draws


def _records(given: Periodic, rows: slice) -> TrialRecords:
    model = given.benchmark
    records = TrialRecords.of(given.percent[rows], model.percent[rows] if model else None)
    apart = (
        f" apart from {_label(model)}, whose factors must differ. Check --factors" if model else ""
    )
    require(
        records.usable.any(),
        f"No trial of {_label(given)} can be tested. Each needs {MIN_MONTHS} returns that "
        f"vary{apart}.",
    )
    return records


def _likeness(hedged: Floats, t: Floats, seed: int) -> tuple[float, Ints, Floats]:
    """The effective number of trials, and each one's cluster, from 1, and correlation in it."""
    unit, order = audit_likeness.directions(hedged), np.argsort(-t, kind="stable")
    leader, correlation = audit_likeness.clusters(unit, order)
    cluster = np.unique(np.argsort(order)[leader], return_inverse=True)[1] + 1
    return audit_likeness.effective_trials(unit, seed), cluster, correlation


def _clusters(trials: pl.DataFrame) -> pl.DataFrame:
    return trials.group_by("cluster", maintain_order=True).agg(
        best=pl.first("name"),
        trials=pl.len().cast(pl.Int64),
        sharpe=pl.first("sharpe"),
        p_adjusted=pl.first("p_adjusted"),
        survivors=pl.sum("survives").cast(pl.Int64),
        mean_correlation=pl.col("correlation").slice(1).mean(),
    )


def _left_out(given: Periodic, records: TrialRecords) -> pl.DataFrame:
    def trials(which: Bools, why: str) -> tuple[str, int, str]:
        return "trials", int(which.sum()), f"{why}: {listed(pl.Series(given.names).filter(which))}"

    short = records.periods < MIN_MONTHS
    unused = int(np.count_nonzero(np.isfinite(given.values)) - records.periods.sum())
    flat = "no variation apart from the benchmark" if given.benchmark else "no variation"
    return left_out_table(
        [
            trials(short, f"fewer than {MIN_MONTHS} returns"),
            trials(~records.usable & ~short, flat),
            ("returns", unused, "outside the window, or on a date with no benchmark"),
        ]
    )
