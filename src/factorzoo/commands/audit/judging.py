"""From a search's returns, or its log, to the audit's result."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.audit import tables
from factorzoo.commands.audit.contest import Contest, Final
from factorzoo.commands.audit.inputs import AuditOptions
from factorzoo.commands.audit.log import Log
from factorzoo.commands.audit.result import AuditResult, Verdict
from factorzoo.commands.common.doubts import stored, stored_doubts
from factorzoo.commands.common.total_returns import excess_assumption
from factorzoo.data.series.periodic import Periodic
from factorzoo.errors import listed
from factorzoo.methods.audit import likeness
from factorzoo.methods.audit.holdout import findable_sharpe
from factorzoo.methods.audit.overfitting import compare_halves
from factorzoo.methods.audit.winner import TestedSearch, Winner, gains_too_good, judge_winner
from factorzoo.numerics.arrays import Bools
from factorzoo.report.progress import Progress
from factorzoo.runs.result import LeftOut, left_out_table
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.performance import performance, yearly

_STEPS = 3


def audit_log(log: Log, periods: int, per_year: float, options: AuditOptions) -> AuditResult:
    level, tried = options.significance, max(log.tried, options.tried or 0)
    search = TestedSearch.of_log(log.sharpe / yearly(1.0, per_year), periods, tried, level)
    suspect, best = gains_too_good(search.sharpe, search.periods, per_year), int(search.t.argmax())
    trials = tables.trials(log.names, search, suspect, per_year, level)
    winner = judge_winner(search, best, log.shape, per_year, level)
    return AuditResult(
        **vars(_without_forecast(winner) if suspect[best] else winner),
        settings={"input": "log", "tried": tried},
        inputs=(log.record,),
        left_out=left_out_table(log.left_out),
        verdict=_verdict(suspect[best], trials["survives"][0]),
        best=log.names[best],
        trials=trials,
    )


def _verdict(suspect: bool, passed: bool) -> Verdict:
    if suspect:
        return "suspect"
    return "real" if passed else "unproven"


def _without_forecast(winner: Winner) -> Winner:
    return replace(winner, expected_sharpe=None, interval=None)


def audit_returns(given: Periodic, options: AuditOptions, report: Progress) -> AuditResult:
    report("Auditing", 0, _STEPS)
    contest = Contest.of(given, options)
    final = Final.of(contest, options) if options.holdout else None
    report("Auditing", 1, _STEPS)
    best = int(final.places[final.test.best]) if final else contest.leader()
    result = _audit_of_earlier_rows(contest, best, options)
    report("Auditing", 2, _STEPS)
    if final:
        result = _with_holdout(result, contest, final, options)

    def outcome(other: Periodic) -> str:
        again = Contest.of(other, options)
        return (Final.of(again, options) if final else again).outcome()

    if result.verdict == "real":
        found = (final or contest).outcome()
        result = replace(
            result, assumptions=excess_assumption(given, given.benchmark, found, outcome)
        )
    return _with_winners_series(result, contest, best, final)


def _audit_of_earlier_rows(contest: Contest, best: int, options: AuditOptions) -> AuditResult:
    trials, records, test, names = contest.trials, contest.records, contest.test, contest.names
    given, own, level = trials.given, slice(len(names)), options.significance
    per_year = options.periods_per_year or given.periods_per_year
    independent = likeness.effective_trials(contest.unit, options.seed) + contest.unseen
    search = TestedSearch.of_returns(records, test, independent, level)
    shape = performance(records.hedged[:, best])
    winner = judge_winner(search, best, (shape.skewness, shape.kurtosis), per_year, level)
    cluster, correlation = likeness.numbered_clusters(contest.unit[own], test.t[own])
    labels, present = given.labels[trials.earlier], np.isfinite(records.hedged[:, own])
    details: dict[str, Any] = {
        "mean": records.mean[own],
        "start": labels.gather(present.argmax(axis=0)),
        "cluster": cluster,
        "correlation": correlation,
        "direction": trials.direction[contest.columns],
        "blend": contest.blend,
    }
    table = tables.trials(names, search, contest.suspect, per_year, level, **details)
    halves = compare_halves(records.hedged)
    dates = labels.gather(np.flatnonzero(present.any(axis=1)))
    all_names = pl.Series(given.names)
    tries = pl.concat([all_names, all_names.filter(trials.either_way)])
    unforeseeable = contest.suspect[best] or contest.blend[best]
    return AuditResult(
        **vars(_without_forecast(winner) if unforeseeable else winner),
        settings={
            "input": "returns",
            "periods_per_year": per_year,
            "frequency": given.frequency,
            "holdout": options.holdout,
            "tried": contest.tried,
            "suspect_before": given.about(names[best]).suspect,
            "signs_chosen": bool(trials.either_way.any()),
            "costs": trials.costs.basis if trials.costs else None,
            "bootstraps": len(test.luck),
            "factors": given.benchmark.names if given.benchmark else None,
        },
        inputs=(*given.inputs, *(given.benchmark.inputs if given.benchmark else ())),
        window=(dates[0], dates[-1]) if given.dated else None,
        left_out=_left_out(contest),
        verdict=_verdict(contest.suspect[best], contest.passed[best]),
        best=names[best],
        benchmark_known=stored_doubts(given.benchmark),
        trials=table,
        p_overfit=float(halves.overfit.mean()) if len(halves.rank) else None,
        skewness=search.skewness,
        effective_trials=independent,
        clusters=tables.clusters(table),
        halves=tables.halves(tries.filter(records.usable), halves, per_year),
        luck=pl.DataFrame({"sharpe": yearly(records.sharpe_at(test.luck, best), per_year)}),
    )


def _with_holdout(
    result: AuditResult, contest: Contest, final: Final, options: AuditOptions
) -> AuditResult:
    """The holdout decides the verdict, and what to expect."""
    test, per_year = final.test, result.settings["periods_per_year"]
    dates, best = contest.trials.given.labels[contest.trials.holdout], test.best
    names, before = [contest.names[at] for at in final.places], contest.records.sharpe[final.places]
    finalists = tables.finalists(names, before, test, final.passed, per_year)
    expected, interval = None, None
    if np.isfinite(test.sharpe[best]) and not final.suspect[best]:
        expected, low, high = yearly(test.expected(), per_year).tolist()
        interval = low, high
    years = (test.periods[best] or len(dates)) / per_year
    return replace(
        result,
        window=result.window and (result.window[0], dates[-1]),
        verdict=_verdict(final.suspect[best], final.passed[best]),
        expected_sharpe=expected,
        interval=interval,
        holdout_sharpe=finalists["sharpe"][0],
        p_holdout=float(test.p[best]),
        findable_sharpe=findable_sharpe(years, options.significance / len(names)),
        finalists=finalists,
    )


def _with_winners_series(
    result: AuditResult, contest: Contest, best: int, final: Final | None
) -> AuditResult:
    """The winner's returns and facts, which the next command takes."""
    trials, column = contest.trials, contest.columns[best]
    given, rows, known = trials.given, trials.window, trials.given.about(result.best)
    chosen_until = known.chosen_until
    if final:
        # A holdout that picked a later finalist over the first has been used to choose.
        used = trials.earlier if final.test.best == 0 else rows
        chosen_until = given.labels[used][-1][:7]
    known = replace(
        known,
        direction=1 if trials.direction[column] == 1 else -1,
        direction_chosen=known.direction_chosen or bool(trials.either_way[column]),
        sign_unknown=False,
        tried=contest.tried,
        p_search=result.p_holdout if final else result.p_best,
        suspect=result.verdict == "suspect",
        chosen_until=chosen_until,
        ours=True,
    )
    gross = 100 * given.values[rows, column]
    cost = trials.costs.by_period[rows, column] if trials.costs else np.full(len(gross), np.nan)
    returns = tables.returns(given.labels[rows], result.best, gross, cost)
    return replace(
        result,
        known=stored({result.best: known}),
        returns=returns if given.dated else pl.DataFrame(),
    )


def _left_out(contest: Contest) -> pl.DataFrame:
    given, count = contest.trials.given, len(contest.trials.given.names)

    def untested(which: Bools, why: str) -> LeftOut:
        names = listed(pl.Series(given.names).filter(which))
        return "trials", int(which.sum()), f"{why}, but counted as tried: {names}"

    periods, usable = contest.records.periods[:count], contest.records.usable[:count]
    known = np.isfinite(given.values)
    unused = int(known.sum() - known[contest.trials.holdout].sum() - periods.sum())
    short = periods < MIN_MONTHS
    flat = "no variation apart from the benchmark" if given.benchmark else "no variation"
    return left_out_table(
        [
            untested(short, f"fewer than {MIN_MONTHS} returns"),
            untested(~usable & ~short, flat),
            ("trials", contest.tried - count, "no returns were given, but counted as tried"),
            ("returns", unused, "outside the window, or on a date with no benchmark"),
        ]
    )
