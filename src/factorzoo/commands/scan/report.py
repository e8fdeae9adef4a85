"""The scan's report."""

from functools import partial

import polars as pl

from factorzoo.commands.scan import figures, headline
from factorzoo.commands.scan.headline import benchmark_name, has_alphas, prior_and_test_months
from factorzoo.commands.scan.result import ScanResult
from factorzoo.methods.verdicts.hurdle import describe_hurdle
from factorzoo.report.page import Chart, Column, Page, Section, TableView

_STATUSES = pl.Enum(["remaining", "removed", "spanned", "untested"])


def report(result: ScanResult) -> Page:
    stages = _stages_view(result)
    return Page(
        title="Spanning scan",
        finding=headline.finding(result),
        facts=headline.facts(result),
        caveats=headline.caveats(result),
        summary_table=stages,
        sections=[
            _path_section(result, stages),
            _evidence_section(result),
            *([_themes_section(result)] if result.themes.height else []),
            _other_q_section(result),
            _anomalies_section(result),
        ],
        methods=headline.methods(result),
        references=headline.REFERENCES[: None if has_alphas(result) else -1],
    )


def _meanings(result: ScanResult) -> str:
    """For the note of a table that has statuses."""
    text = f"The benchmark is {benchmark_name(result)}."
    if has_alphas(result):
        hurdle = describe_hurdle(result.settings["min_premium"])
        text += f" Spanned: removed by the scan, and its alpha is shown to be under {hurdle}."
    return text


def _stages_view(result: ScanResult) -> TableView:
    columns = {
        "size": Column("Stage"),
        "candidates": Column("Candidates"),
        "groups": Column("Groups"),
        "selected": Column("Selected"),
        "cutoff": Column("Cut-off lfdr", ".3f"),
        "efdr": Column("Group EFDR", ".3f"),
        "removed": Column("Removed"),
    }
    if has_alphas(result):
        columns["spanned"] = Column("Of which spanned")
    else:
        columns |= {"selected": Column("Kept"), "anomaly_lfdr": Column("Their own lfdr", ".3f")}
    prior, test = prior_and_test_months(result)
    note = (
        f"{columns['selected'].label} counts groups, and Removed their members. An lfdr is the "
        "posterior probability of not being spanned, and the EFDR is its mean over those groups, "
        f"at most {result.settings['q']:g}. {prior} only set the prior, and {test} are tested. "
        + _meanings(result)
    )
    return TableView("stages", "The stages of the spanning scan.", result.stages, columns, note)


def _path_section(result: ScanResult, stages: TableView) -> Section:
    text = (
        "Stage 1 tests each anomaly alone, stage 2 every pair of those left, and so on. A group's "
        "lfdr is the probability that the benchmark does not span it. Each stage selects as many "
        "groups as it can while their mean lfdr, the expected false discovery rate (EFDR), stays "
        "within q, and removes their members."
    )
    if has_alphas(result):
        text += (
            " An anomaly with a real alpha can leave in weak company, so a removed one is called "
            "spanned only if its own alpha is negligible."
        )
    draw = partial(figures.path, result.stages)
    chart = Chart("path", "Anomalies by status after each stage.", draw, (8, 3))
    return Section("The path", [text, chart, stages])


def _evidence_section(result: ScanResult) -> Section:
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


def _themes_section(result: ScanResult) -> Section:
    statuses = [name for name in ("spanned", "removed", "remaining") if name in result.themes]
    columns = {
        "theme": Column("Theme"),
        **{name: Column(name.title()) for name in statuses + ["untested"] * bool(result.untested)},
        "share_spanned": Column("Share spanned", ".0%"),
    }
    caption = "Anomalies by theme and status. Each counts in one column."
    view = TableView("themes", caption, result.themes, columns, _meanings(result))
    return Section("Themes", [view])


def _other_q_section(result: ScanResult) -> Section:
    caption = (
        "Anomalies that each level of q would have removed, from the candidates that this scan "
        "had left at each stage. A scan run at another q would take its own path."
    )
    draw = partial(figures.other_q, result.other_q, result.settings["q"])
    return Section("Other values of q", [Chart("other_q", caption, draw, (8, 3))])


def _anomalies_section(result: ScanResult) -> Section:
    table = result.anomalies.sort(pl.col("status").cast(_STATUSES), pl.col("lfdr") * -1, "name")
    columns = {
        "name": Column("Anomaly"),
        "status": Column("Status"),
        "stage": Column("Stage"),
        "alpha": Column("Alpha", below="t"),
        "lfdr": Column("Own lfdr", ".3f"),
        "group": Column("Removed in group"),
        "group_lfdr": Column("Group lfdr", ".3f"),
        "theme": Column("Theme"),
        "description": Column("Description"),
        "reason": Column("Why untested"),
    }
    shown = {name: own for name, own in columns.items() if name in table and table[name].count()}
    caption = "Every anomaly: the remaining first, the strongest at the top."
    note = f"An lfdr is the posterior probability of not being spanned. {_meanings(result)}"
    if "alpha" in shown:
        note += (
            " Alphas are in % a month over the whole window, with Newey-West t-statistics in "
            "brackets."
        )
    return Section("Anomalies", [TableView("anomalies", caption, table, shown, note)])
