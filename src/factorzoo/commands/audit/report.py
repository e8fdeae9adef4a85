"""The report of an audit."""

from dataclasses import replace

from factorzoo.commands.audit import figures, views
from factorzoo.commands.audit.headline import is_log
from factorzoo.commands.audit.result import AuditResult
from factorzoo.methods.audit.overfitting import BLOCKS
from factorzoo.report import references as works
from factorzoo.report.page import Page, Section

_IN_SUMMARY = 5


def report(result: AuditResult) -> Page:
    trials, sections = views.trials(result), []
    top = replace(trials, frame=trials.frame.head(_IN_SUMMARY)) if trials.frame.height > 1 else None
    if result.finalists.height:
        finalists = views.finalists(result)
        sections.append(Section("The holdout", [figures.record(result), finalists]))
        top = finalists if result.finalists.height > 1 else None
    if result.path.height:
        sections.append(Section("The path of the search", [figures.path(result)]))
    sections.append(Section("The winner against luck", [figures.luck(result), trials]))
    if result.clusters.height:
        alone = "Each trial is a cluster of its own: no two are much alike."
        alike = result.clusters.height < result.trials.height or result.trials.height == 1
        sections.append(
            Section("How many ideas were tried", [views.clusters(result) if alike else alone])
        )
    if result.p_overfit is not None:
        meaning = (
            f"The sample is cut into {BLOCKS} blocks. Each half of them chooses a winner, which is "
            "then ranked in the other half. This judges the choice between trials, not the idea: "
            "among trials that are all equally good, the winner is below the median half the time."
        )
        sections.append(
            Section("Does choosing the best help?", [meaning, figures.overfitting(result)])
        )
    resampling = [works.ROMANO_WOLF, works.POLITIS_ROMANO, works.BAILEY_BORWEIN_LOPEZ_DE_PRADO_ZHU]
    return Page(
        title="Is the best backtest luck?",
        sections=sections,
        summary_table=None if result.verdict == "suspect" else top,
        methods=_methods(result),
        references=[works.BAILEY_LOPEZ_DE_PRADO, *([] if is_log(result) else resampling)],
    )


def _methods(result: AuditResult) -> str:
    settings = result.settings
    test = (
        f"We test the Sharpe ratios of {settings['tried']:,} trials by one-sided t-tests, with "
        "Holm's correction for their number."
    )
    if not is_log(result):
        test = (
            f"We test the mean {settings['frequency']} returns of {settings['tried']:,} trials"
            f"{views.hedge(result)}, by the one-sided step-down of {works.ROMANO_WOLF} on "
            f"t-statistics. It uses {settings['bootstraps']:,} stationary bootstrap samples of "
            "whole dates, as in "
            f"{works.POLITIS_ROMANO}, with a mean block length of the square root of the sample "
            "size and a correction for the variance that such blocks lose. The probability of "
            f"backtest overfitting follows {works.BAILEY_BORWEIN_LOPEZ_DE_PRADO_ZHU}, with "
            f"{BLOCKS} blocks."
        )
    if settings.get("costs"):
        test += f" Returns are {settings['costs']}."
    if settings.get("signs_chosen"):
        test += " Where the data chose a trial's sign, both signs count as tries."
    basis = "all trials"
    if result.finalists.height:
        basis = "the finalists' holdout"
        test += (
            f" Finalists and their signs are chosen on the returns before {settings['holdout']}. "
            "The verdict rests on one-sided Newey-West tests of their later returns, with Hall's "
            "correction for the trials' median skewness, if negative, and Holm's for their number."
        )
    return (
        f"{test} The deflated Sharpe ratio follows {works.BAILEY_LOPEZ_DE_PRADO}. The winner's "
        f"expected Sharpe ratio is its posterior mean under a mixture prior fitted to {basis}."
    )
