"""The scan's report."""

from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from factorzoo.analyses.scan import figures
from factorzoo.errors import listed
from factorzoo.report.page import Chart, Column, Fact, Page, Section, TableView

if TYPE_CHECKING:
    from factorzoo.analyses.scan.result import ScanResult


def scan_page(result: "ScanResult") -> Page:
    stages = _stages_view(result)
    return Page(
        title="Spanning scan",
        finding=_finding(result),
        facts=_facts(result),
        caveats=_caveats(result),
        summary_table=stages,
        sections=[
            _path_section(result, stages),
            _evidence_section(result),
            *([_themes_section(result)] if result.themes.height else []),
            _other_q_section(result),
            _anomalies_section(result),
        ],
    )


def _finding(result: "ScanResult") -> str:
    spanned, remaining = len(result.spanned), len(result.remaining)
    first, last = result.window or ("", "")
    return (
        f"{'' if result.complete else 'The scan is incomplete. So far: '}"
        f"The benchmark ({', '.join(result.settings['factors'])}) explains {spanned:,} of the "
        f"{spanned + remaining:,} anomalies tested over {first} to {last}. "
        f"{remaining:,} remain{'s' * (remaining == 1)}: not shown to be spanned, which is not "
        "the same as shown to be real."
    )


def _facts(result: "ScanResult") -> list[Fact]:
    spanned, remaining = len(result.spanned), len(result.remaining)
    share = spanned / (spanned + remaining)
    facts = [
        Fact("Spanned", f"{spanned:,}", f"{share:.0%} of those tested"),
        Fact("Remaining", f"{remaining:,}", f"{1 - share:.0%} of those tested"),
    ]
    if result.anomaly_lfdr is not None:
        bound = f"group-level EFDR, at most q = {result.settings['q']:.3g}"
        own = "mean own lfdr of those removed; q does not bound it"
        facts += [
            Fact("Expected errors among groups", f"{result.group_efdr:.1%}", bound),
            Fact("Expected errors among anomalies", f"{result.anomaly_lfdr:.1%}", own),
        ]
    return facts


def _caveats(result: "ScanResult") -> list[str]:
    caveats = []
    if result.next_groups is not None:
        caveats.append(
            f"Stage {result.stages.height + 1} was not started: its {result.next_groups:,} groups "
            f"are past the limit of {result.settings['max_groups']:,}. To go on, run again with "
            f"--max-groups {result.next_groups} or more, and --cluster if that is too much for one "
            f"machine. To stop here, use --max-size {result.stages.height}."
        )
    if result.untested:
        caveats.append(
            f"Untested, because of gaps in the window ({len(result.untested):,}): "
            f"{listed(result.untested)}."
        )
    return caveats


def _stages_view(result: "ScanResult") -> TableView:
    columns = {
        "size": Column("Stage"),
        "candidates": Column("Candidates"),
        "groups": Column("Groups"),
        "selected": Column("Kept"),
        "cutoff": Column("Cut-off lfdr", ".3f"),
        "efdr": Column("Group EFDR", ".3f"),
        "removed": Column("Removed"),
        "anomaly_lfdr": Column("Their own lfdr", ".3f"),
    }
    note = (
        "Kept counts groups and Removed counts anomalies. Their own lfdr is the mean probability, "
        "judged one at a time, that a removed anomaly is not spanned."
    )
    return TableView("stages", "The stages.", result.stages, columns, note)


def _path_section(result: "ScanResult", stages: TableView) -> Section:
    text = (
        "Stage 1 tests each anomaly alone, stage 2 every pair of those left, and so on. A group's "
        "lfdr is the probability that the benchmark does not span it. Each stage keeps as many "
        "groups as it can while their mean lfdr, the expected false discovery rate (EFDR), stays "
        "within q, and removes their members."
    )
    draw = partial(figures.path, result.stages)
    chart = Chart("path", "Anomalies spanned and remaining after each stage.", draw, (8, 3))
    return Section("The path", [text, chart, stages])


def _evidence_section(result: "ScanResult") -> Section:
    q = result.settings["q"]
    tested = result.anomalies.drop_nulls("lfdr").sort("lfdr", "name")
    rows = -(-result.histograms["size"].n_unique() // 3)
    return Section(
        "The evidence",
        [
            Chart(
                "lfdr",
                "Stage 1: each anomaly's lfdr, and the EFDR of removing it with all to its left.",
                partial(figures.lfdr_by_anomaly, tested, q),
            ),
            Chart(
                "histograms",
                "Groups by lfdr and by running EFDR in each stage. Counts are on a log scale.",
                partial(figures.histograms, result.histograms, result.stages, q),
                (8, 0.6 + 2 * rows),
            ),
        ],
    )


def _themes_section(result: "ScanResult") -> Section:
    columns = {
        "theme": Column("Theme"),
        "spanned": Column("Spanned"),
        "remaining": Column("Remaining"),
        **({"untested": Column("Untested")} if result.untested else {}),
        "share_spanned": Column("Share spanned", ".0%"),
    }
    return Section("Themes", [TableView("themes", "Anomalies by theme.", result.themes, columns)])


def _other_q_section(result: "ScanResult") -> Section:
    caption = (
        "Anomalies that each level of q would have removed, from the candidates that this scan "
        "had left at each stage. A scan run at another q would take its own path."
    )
    draw = partial(figures.other_q, result.other_q, result.settings["q"])
    return Section("Other values of q", [Chart("other_q", caption, draw, (8, 3))])


def _anomalies_section(result: "ScanResult") -> Section:
    table = result.anomalies.sort("status", pl.col("lfdr") * -1, "name")
    columns = {
        "name": Column("Anomaly"),
        "status": Column("Status"),
        "stage": Column("Stage"),
        "lfdr": Column("Own lfdr", ".3f"),
        "group": Column("Removed with"),
        "group_lfdr": Column("Group lfdr", ".3f"),
        "theme": Column("Theme"),
        "description": Column("Description"),
        "reason": Column("Why untested"),
    }
    shown = {name: column for name, column in columns.items() if table[name].is_not_null().any()}
    caption = "Every anomaly: the remaining first, the strongest at the top."
    return Section("Anomalies", [TableView("anomalies", caption, table, shown)])
