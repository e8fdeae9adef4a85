"""The scan's tables, as its report shows them."""

import polars as pl

from factorzoo.commands.common.columns import usual
from factorzoo.commands.scan.headline import (
    benchmark_name,
    has_alphas,
    has_costs,
    prior_and_test_months,
)
from factorzoo.commands.scan.result import ScanResult
from factorzoo.methods.verdicts.hurdle import describe_hurdle
from factorzoo.report.page import Column, TableView
from factorzoo.report.references import CHIB_XIAO_ZHAO

_STATUSES = pl.Enum(["remaining", "removed", "spanned", "untested"])


def _meanings(result: ScanResult) -> str:
    """For the note of a table that has statuses."""
    text = f"The benchmark is {benchmark_name(result)}."
    if has_alphas(result):
        hurdle = describe_hurdle(result.settings["min_premium"])
        text += f" Spanned: removed by the scan, and its alpha is shown to be under {hurdle}."
    return text


def _spanned_column(result: ScanResult) -> dict[str, Column]:
    return {"spanned": Column("Of which spanned")} if has_alphas(result) else {}


def stages(result: ScanResult) -> TableView:
    columns = {
        "size": Column("Stage"),
        "candidates": Column("Candidates"),
        "groups": Column("Groups"),
        "selected": Column("Selected"),
        "cutoff": Column("Cut-off lfdr", ".3f"),
        "efdr": Column("Group EFDR", ".3f"),
        "removed": Column("Removed"),
        **_spanned_column(result),
    }
    prior, test = prior_and_test_months(result)
    note = (
        "Selected counts groups, and Removed their members. An lfdr is the posterior probability "
        "of not being spanned, and the EFDR is its mean over those groups, at most "
        f"{result.settings['q']:g}. {prior} only set the prior, and {test} are tested. "
        + _meanings(result)
    )
    return TableView("stages", "The stages of the spanning scan.", result.stages, columns, note)


def themes(result: ScanResult) -> TableView:
    """As in the paper, the removed include the spanned, and a total comes last."""
    counts = result.themes.select(
        "theme", "spanned", "remaining", "untested", removed=pl.col("spanned") + pl.col("removed")
    )
    total = counts.select(pl.lit("Total").alias("theme"), pl.exclude("theme").sum())
    tested = pl.col("removed") + pl.col("remaining")
    frame = pl.concat([counts, total]).with_columns(
        share_removed=pl.col("removed") / tested, share_remaining=pl.col("remaining") / tested
    )
    columns = {
        **usual("theme"),
        "removed": Column("Removed"),
        **_spanned_column(result),
        "remaining": Column("Remaining"),
        "share_removed": Column("Share removed", ".1%"),
        "share_remaining": Column("Share remaining", ".1%"),
    }
    if result.untested:
        columns["untested"] = Column("Untested")
    caption = f"Removed and remaining anomalies by theme. {CHIB_XIAO_ZHAO.exhibit('Table 1')}"
    note = f"Shares are of the anomalies tested. {_meanings(result)}"
    return TableView("themes", caption, frame, columns, note)


def anomalies(result: ScanResult) -> TableView:
    table = result.anomalies.sort(pl.col("status").cast(_STATUSES), -pl.col("lfdr"), "name")
    net = {**usual("cost"), "net_alpha": Column("Net alpha, %", below="net_t")}
    columns = {
        "name": Column("Anomaly"),
        "status": Column("Status"),
        "stage": Column("Stage"),
        "alpha": Column("Alpha, %", below="t"),
        **(net if has_costs(result) else {}),
        "lfdr": Column("Own lfdr", ".3f"),
        "group": Column("Removed in group"),
        "group_lfdr": Column("Group lfdr", ".3f"),
        **usual("theme"),
        "description": Column("Description"),
        "reason": Column("Why untested"),
    }
    shown = {name: column for name, column in columns.items() if table[name].count()}
    caption = "Every anomaly: the remaining first, the strongest at the top."
    note = f"An lfdr is the posterior probability of not being spanned. {_meanings(result)}"
    if "alpha" in shown:
        note += (
            " Alphas are in % a month over the whole window, with Newey-West t-statistics in "
            "brackets."
        )
    if "net_alpha" in shown:
        note += (
            " The net alpha is that of the side that has the alpha, less the cost. A series that "
            "is net already is never reversed."
        )
    return TableView("anomalies", caption, table, shown, note)
