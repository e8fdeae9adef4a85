"""The demo's report."""

from functools import partial

from factorzoo.commands.demo import figures
from factorzoo.commands.demo.result import DemoResult
from factorzoo.methods.verdicts.hurdle import describe_hurdle
from factorzoo.report.page import Chart, Column, Page, Section, TableView


def report(result: DemoResult) -> Page:
    verdicts = _verdicts_view(result)
    steps = {"command": Column("Step"), "found": Column("Found"), "truth": Column("Truth")}
    story = TableView("story", "Each step, and the truth behind it.", result.story, steps)
    return Page(
        title="Demo, on simulated data",
        summary_table=story if result.story.height else verdicts,
        links={f"The {name} report": f"{name}/report.html" for name in result.parts},
        sections=[
            *([Section("From a signal to the positions", [story])] if result.story.height else []),
            Section(
                "Verdicts against the truth",
                [
                    verdicts,
                    Chart(
                        "verdicts",
                        "Each anomaly's estimated alpha against its true one, marked by verdict.",
                        partial(figures.draw_verdicts, result.anomalies),
                    ),
                ],
            ),
            Section(
                "The base rate against the truth",
                [
                    Chart(
                        "prior",
                        "The forecast of the prior variance. It rests on the 60 months before, "
                        "so it turns after the truth does.",
                        partial(figures.draw_prior, result.prior),
                    )
                ],
            ),
        ],
    )


def _verdicts_view(result: DemoResult) -> TableView:
    columns = {
        "command": Column("Command"),
        "verdict": Column("Verdict"),
        "given": Column("Anomalies"),
        "miss": Column("Wrong if it truly"),
        "missed": Column("Wrong"),
        "share_missed": Column("Share", ".0%"),
    }
    note = (
        f"The hurdle is {describe_hurdle(result.settings.get('min_premium'))}. The scan's q of "
        f"{result.settings['q']:g} is about groups, and remaining means only that spanning was not "
        "shown."
    )
    return TableView("verdicts", "How often each verdict is wrong.", result.verdicts, columns, note)
