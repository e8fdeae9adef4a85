"""The scan's report."""

import math
from functools import partial

from factorzoo.commands.scan import figures, views
from factorzoo.commands.scan.headline import (
    benchmark_name,
    has_alphas,
    has_costs,
    prior_and_test_months,
)
from factorzoo.commands.scan.result import ScanResult
from factorzoo.methods.verdicts.hurdle import describe_hurdle
from factorzoo.report.page import Chart, Page, Section, TableView
from factorzoo.report.references import CHIB_XIAO_ZHAO, CHIB_ZENG_ZHAO, NEWEY_WEST
from factorzoo.report.wording import counted

_NO_THEMES = (
    "These anomalies have no themes, so the paper's Table 1 cannot be made. Give a catalog with a "
    "column theme: --catalog FILE. For JKP's factors, that is their file of cluster labels."
)
_ELSEWHERE = (
    "For the paper's Tables 2 to 7 and Figures 5 and 6, run factorzoo evaluate on this scan. Its "
    "Tables A.1 to A.3 list the splits behind one group's lfdr, which the Python function "
    "factorzoo.splits gives for any group. Its Table A.4 only describes test assets."
)


def report(result: ScanResult) -> Page:
    stages, methods = views.stages(result), _methods(result)
    works = CHIB_XIAO_ZHAO, CHIB_ZENG_ZHAO, NEWEY_WEST
    return Page(
        title="Spanning scan",
        summary_table=stages,
        sections=[
            _path_section(result, stages),
            _evidence_section(result),
            Section("Themes", [views.themes(result) if result.themes.height else _NO_THEMES]),
            _other_q_section(result),
            Section("Anomalies", [views.anomalies(result)]),
            Section("The paper's other exhibits", [_ELSEWHERE]),
        ],
        methods=methods,
        references=[work for work in works if str(work) in methods],
    )


def _path_section(result: ScanResult, stages: TableView) -> Section:
    text = (
        "Stage 1 tests each anomaly alone, stage 2 every pair of those left, and so on. A group's "
        "lfdr is the probability that the benchmark does not span it. Each stage selects as many "
        "groups as it can while their mean lfdr, the expected false discovery rate (EFDR), stays "
        "within q, and removes their members."
    )
    if has_alphas(result):
        text += (
            " The paper calls all of these fake. But an anomaly with a real alpha can leave in "
            "weak company, so a removed one is called spanned only if its own alpha is negligible."
        )
    caption = (
        f"Anomalies by status after each stage. {CHIB_XIAO_ZHAO.exhibit('Figure 1')} Their Figure "
        "4 is the same for their second benchmark, and Figure A.2 for q = 0.1."
    )
    chart = Chart("path", caption, partial(figures.path, result.stages), (8, 3))
    return Section("The path", [text, chart, stages])


def _evidence_section(result: ScanResult) -> Section:
    q = result.settings["q"]
    tested = result.anomalies.drop_nulls("lfdr").sort("lfdr", "name")
    rows = math.ceil(result.histograms["size"].n_unique() / figures.PANELS_ACROSS)
    by_anomaly = Chart(
        "lfdr",
        "Stage 1: each anomaly's lfdr, and the EFDR of removing it with all to its left. "
        + CHIB_XIAO_ZHAO.exhibit("Figure 2"),
        partial(figures.lfdr_by_anomaly, tested, q),
    )
    by_stage = Chart(
        "histograms",
        "Groups by lfdr and by running EFDR in each stage. Counts are on a log scale. "
        + CHIB_XIAO_ZHAO.exhibit("Figure 3"),
        partial(figures.histograms, result.histograms, result.stages, q),
        (8, 0.6 + 2 * rows),
    )
    return Section("The evidence", [by_anomaly, by_stage])


def _other_q_section(result: ScanResult) -> Section:
    caption = (
        "Anomalies that each level of q would have removed, from the candidates that this scan "
        "had left at each stage. A scan run at another q would take its own path. "
        + CHIB_XIAO_ZHAO.exhibit("Figure A.1")
    )
    draw = partial(figures.other_q, result.other_q, result.settings["q"])
    return Section("Other values of q", [Chart("other_q", caption, draw, (8, 3))])


def _methods(result: ScanResult) -> str:
    prior, test = prior_and_test_months(result)
    tested = counted(len(result.removed) + len(result.remaining), "anomaly", "anomalies")
    text = (
        f"We apply the Bayesian spanning scan of {CHIB_XIAO_ZHAO} to {tested}, against the factors "
        f"{benchmark_name(result)}. The months {prior} set a prior modelled on {CHIB_ZENG_ZHAO}, "
        f"and {test} give the marginal likelihoods. Stage s tests every group of s remaining "
        f"anomalies, up to s = {result.stages.height}, selects groups at an expected false "
        f"discovery rate of {result.settings['q']:g}, and removes their members."
    )
    if has_alphas(result):
        text += (
            " A removed anomaly is called spanned if its alpha over the whole window is "
            f"negligible: under {describe_hurdle(result.settings['min_premium'])}, by an "
            "empirical Bayes prior learned from all the alphas, at the same false discovery rate. "
            f"The alphas' standard errors follow {NEWEY_WEST}."
        )
    if has_costs(result):
        text += (
            " The stages take no trading costs off the returns. A net alpha is the size of the "
            "alpha less the series' mean cost."
        )
    return text
