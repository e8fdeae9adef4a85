"""The report of a grid of scans."""

from functools import partial

from factorzoo.commands.common.status_map import map_size
from factorzoo.commands.robustness import figures, views
from factorzoo.commands.robustness.headline import basis, described_models, described_settings
from factorzoo.commands.robustness.result import RobustnessResult
from factorzoo.errors import listed
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T
from factorzoo.report import references
from factorzoo.report.page import Chart, Page, Section

_ROWS_ON_A_PAGE = 45


def report(result: RobustnessResult) -> Page:
    remaining, count = views.remaining(result), result.anomalies.height
    top = None
    if count > _ROWS_ON_A_PAGE:
        which = f"the {_ROWS_ON_A_PAGE} most robust anomalies"
        top = _heat_map(result, "heat_map_top", _ROWS_ON_A_PAGE, which)
    whole = _heat_map(result, "heat_map", count, "each anomaly")
    return Page(
        title="Robustness",
        sections=[
            Section("What holds throughout", [views.alphas(result), remaining, top]),
            Section("Each anomaly in each scan", [whole, views.survival(result)]),
        ],
        summary_table=remaining,
        methods=_methods(result),
        references=[references.CHIB_XIAO_ZHAO, references.NEWEY_WEST],
    )


def _heat_map(result: RobustnessResult, name: str, rows: int, which: str) -> Chart:
    caption = (
        f"The status of {which} in each scan, the most robust first. Within a period, the "
        f"settings run by q and then by training share ({described_settings(result)})."
    )
    return Chart(name, caption, partial(figures.heat_map, result, rows), map_size(rows))


def _methods(result: RobustnessResult) -> str:
    periods = listed(result.scans["subperiod"].unique(maintain_order=True), 50)
    return (
        f"We repeat the Bayesian spanning scan of {references.CHIB_XIAO_ZHAO}, with groups of up "
        f"to {result.settings['max_size']} anomalies, for each model, period and setting. The "
        f"models are {described_models(result)}. The periods are {periods}. A setting is an "
        "expected false discovery rate q, and the share of the period's months that sets the prior "
        f"({described_settings(result)}). An anomaly holds throughout if it remains in all "
        f"{result.scans.height:,} scans, and its alpha has one sign and a t-statistic beyond "
        f"{SIGNIFICANT_T} in each period under each model, {basis(result)}. Standard errors "
        f"follow {references.NEWEY_WEST}."
    )
