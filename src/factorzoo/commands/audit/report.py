"""The report of an audit."""

from dataclasses import replace

import polars as pl

from factorzoo.commands.audit import figures
from factorzoo.commands.audit import headline as summary
from factorzoo.commands.audit.result import AuditResult
from factorzoo.errors import listed
from factorzoo.methods.audit.likeness import CLUSTER_CORRELATION
from factorzoo.methods.audit.overfitting import BLOCKS
from factorzoo.report import references as works
from factorzoo.report.page import Column, Page, Section, TableView

_SHOWN, _IN_SUMMARY = 25, 5
_P = Column("Adjusted p", ".3f")


def report(result: AuditResult) -> Page:
    trials, is_log = _trials(result), summary.is_log(result)
    sections = [Section("The winner against luck", [figures.luck(result), trials])]
    if result.clusters.height:
        alone = "Each trial is a cluster of its own: no two are much alike."
        alike = result.clusters.height < result.trials.height or result.trials.height == 1
        sections.append(
            Section("How many ideas were tried", [_clusters(result) if alike else alone])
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
    top = replace(trials, frame=trials.frame.head(_IN_SUMMARY))
    return Page(
        title="Is the best backtest luck?",
        finding=summary.finding(result),
        facts=summary.facts(result),
        caveats=summary.caveats(result),
        sections=sections,
        summary_table=top if result.verdict != "suspect" and result.trials.height > 1 else None,
        methods=_methods(result),
        references=[works.BAILEY_LOPEZ_DE_PRADO, *([] if is_log else resampling)],
    )


def _trials(result: AuditResult) -> TableView:
    settings = result.settings
    columns = {
        "name": Column("Trial"),
        "sharpe": Column("Yearly Sharpe"),
        "t": Column("t-statistic"),
    }
    columns |= {"p_adjusted": _P, "survives": Column("Survives")}
    note = "The p-values are one-sided, and allow for the search"
    if summary.is_log(result):
        note += " by Holm's rule."
    else:
        period = summary.PERIODS[settings["frequency"]]
        mean = Column("Alpha, %" if settings["factors"] else "Mean, %", ".3f")
        columns |= {
            "mean": mean,
            "periods": Column(f"{period.title()}s"),
            "cluster": Column("Cluster"),
        }
        note += (
            " and for autocorrelation, which the t-statistics do not. Returns are in % a "
            f"{period}{_hedge(result)}."
        )
    frame = result.trials.head(max(_SHOWN, len(result.survivors)))
    caption = "The trials, best first."
    if frame.height < result.trials.height:
        caption = f"The best {frame.height:,} of {result.trials.height:,} trials."
    return TableView("trials", caption, frame, columns, note)


def _hedge(result: AuditResult) -> str:
    factors = result.settings["factors"]
    return f", hedged against {listed(factors, 20)}" if factors else ""


def _clusters(result: AuditResult) -> TableView:
    columns = {
        "cluster": Column("Cluster"),
        "trials": Column("Trials"),
        "mean_correlation": Column("Correlation"),
        "survivors": Column("Survivors"),
        "best": Column("Name", group="Best trial"),
        "sharpe": Column("Sharpe", group="Best trial"),
        "p_adjusted": replace(_P, group="Best trial"),
    }
    frame = result.clusters.filter((pl.col("cluster") <= _SHOWN) | (pl.col("survivors") > 0))
    caption = "Clusters of similar trials, best first."
    if frame.height < result.clusters.height:
        caption = (
            f"The best {frame.height:,} of {result.clusters.height:,} clusters of similar trials."
        )
    note = (
        f"A cluster is its best trial and those whose correlation with it is {CLUSTER_CORRELATION} "
        "or more; the table gives the mean of those correlations. Sharpe ratios are annualised."
    )
    return TableView("clusters", caption, frame, columns, note)


def _methods(result: AuditResult) -> str:
    settings = result.settings
    test = (
        f"We test the Sharpe ratios of {settings['tried']:,} trials by one-sided t-tests, with "
        "Holm's correction for their number."
    )
    if not summary.is_log(result):
        test = (
            f"We test the mean {settings['frequency']} returns of {settings['tried']:,} trials"
            f"{_hedge(result)}, by the one-sided step-down of {works.ROMANO_WOLF} on t-statistics. "
            f"It uses {settings['bootstraps']:,} stationary bootstrap samples of whole dates, as "
            f"in {works.POLITIS_ROMANO}, with a mean block length of the square root of the sample "
            "size and a correction for the variance that such blocks lose. The probability of "
            f"backtest overfitting follows {works.BAILEY_BORWEIN_LOPEZ_DE_PRADO_ZHU}, with "
            f"{BLOCKS} blocks."
        )
    return (
        f"{test} The deflated Sharpe ratio follows {works.BAILEY_LOPEZ_DE_PRADO}. The winner's "
        "expected Sharpe ratio is its posterior mean under a mixture prior fitted to all trials."
    )
