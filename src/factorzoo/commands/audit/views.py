"""The tables of an audit's report."""

from dataclasses import replace

import polars as pl

from factorzoo.commands.audit.headline import is_log, period
from factorzoo.commands.audit.result import AuditResult
from factorzoo.errors import listed
from factorzoo.methods.audit.likeness import CLUSTER_CORRELATION
from factorzoo.report.page import Column, TableView

_SHOWN = 25
_P = Column("Adjusted p", ".3f")


def trials(result: AuditResult) -> TableView:
    settings = result.settings
    columns = {
        "name": Column("Trial"),
        "sharpe": Column("Yearly Sharpe"),
        "t": Column("t-statistic"),
    }
    columns |= {"p_adjusted": _P, "survives": Column("Survives")}
    note = "The p-values are one-sided, and allow for the search"
    if is_log(result):
        note += " by Holm's rule."
    else:
        mean = Column("Alpha, %" if settings["factors"] else "Mean, %", ".3f")
        columns |= {
            "mean": mean,
            "periods": Column(f"{period(result).title()}s"),
            "cluster": Column("Cluster"),
        }
        note += (
            " and for autocorrelation, which the t-statistics do not. Returns are in % a "
            f"{period(result)}{hedge(result)}."
        )
    if settings.get("costs"):
        note += f" They are {settings['costs']}."
    name = pl.when(pl.col("direction") == -1).then(pl.col("name") + " (reversed)").otherwise("name")
    frame = result.trials.head(max(_SHOWN, int(result.trials["survives"].sum())))
    frame = frame.with_columns(name=name)
    caption = "The trials, best first."
    if frame.height < result.trials.height:
        caption = f"The best {frame.height:,} of {result.trials.height:,} trials."
    if result.finalists.height:
        del columns["survives"]
        note = f"All is from before the holdout, and does not decide the verdict. {note}"
    return TableView("trials", caption, frame, columns, note)


def hedge(result: AuditResult) -> str:
    factors = result.settings["factors"]
    return f", hedged against {listed(factors, 20)}" if factors else ""


def clusters(result: AuditResult) -> TableView:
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


def finalists(result: AuditResult) -> TableView:
    columns = {
        "name": Column("Finalist"),
        "sharpe_before": Column("Sharpe before"),
        "sharpe": Column("Sharpe", group="On the holdout"),
        "t": Column("t-statistic", group="On the holdout"),
        "p_adjusted": replace(_P, group="On the holdout"),
        "survives": Column("Passes", group="On the holdout"),
    }
    caption = f"The finalists, before the holdout and from {result.settings['holdout']} on."
    note = (
        f"Sharpe ratios are yearly{hedge(result)}. The t-statistics are Newey-West. The p-values "
        "are one-sided, and allow for the number of finalists by Holm's rule."
    )
    return TableView("finalists", caption, result.finalists, columns, note)
