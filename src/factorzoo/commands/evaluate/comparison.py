"""The section of an evaluation's report on the scans themselves, and on their survivors."""

from functools import partial

import polars as pl

from factorzoo.commands.evaluate import figures
from factorzoo.commands.evaluate.result import TOTAL, EvaluateResult
from factorzoo.commands.evaluate.sections import benchmark_note, filled
from factorzoo.report.page import Block, Chart, Column, Section, TableView


def comparison(result: EvaluateResult) -> Section:
    removed = result.removed_label
    columns = {
        "scan": Column("Scan"),
        "benchmark": Column("Benchmark"),
        "q": Column("q", "g"),
        "max_size": Column("Largest group"),
        **{name: Column(name.title()) for name in ("remaining", removed, "untested")},
    }
    caption = "The scans of {} to {}, and their counts of anomalies.".format(*result.scan_window)
    note = "q is the largest expected false discovery rate among a stage's groups."
    blocks: list[Block | None] = [TableView("scans", caption, result.scans, columns, note)]
    if result.scans.height > 1:
        draw = partial(figures.scan_stages, result.scan_stages)
        blocks.append(Chart("scan_stages", "Anomalies left after each stage.", draw, (8.0, 2.8)))
    themes = result.overlap.filter(pl.col("theme") != TOTAL)
    if themes.height:
        height = 1.2 + 0.15 * result.scans.height * themes["theme"].n_unique()
        caption = f"The share of each theme that is {removed} in each scan."
        draw = partial(figures.theme_shares, themes, removed)
        blocks.append(Chart("themes", caption, draw, (8.0, height)))
    for number, pair in enumerate(result.overlap.partition_by("first", "second"), 1):
        name = "overlap" if number == 1 else f"overlap_{number}"
        blocks.append(_overlap_view(pair, name, removed))
    return Section("The scans and their survivors", [*blocks, _survivors_view(result)])


def _survivors_view(result: EvaluateResult) -> TableView | None:
    survivors, columns, note = result.survivors, {"name": Column("Anomaly")}, ""
    if "alpha" in survivors:
        columns |= {
            "mean": Column("Mean", below="mean_t"),
            "alpha": Column("Alpha", below="t"),
            "sharpe": Column("Sharpe ratio"),
        }
        note = (
            "Means and alphas are in % a month, before costs, with Newey-West t-statistics in "
            f"brackets. Sharpe ratios are annual. {benchmark_note(result)} The months are "
            f"{' to '.join(result.scan_window)}, which also chose these anomalies."
        )
    columns |= filled(survivors, description="Description", citation="Citation")
    panel = None
    if survivors["theme"].count():
        survivors, panel = survivors.with_columns(pl.col("theme").fill_null("No theme")), "theme"
    caption = f"The anomalies that remain{' in every scan' if result.overlap.height else ''}."
    view = TableView("survivors", caption, survivors, columns, note, panel=panel)
    return view if survivors.height else None


def _overlap_view(pair: pl.DataFrame, name: str, removed: str) -> TableView:
    first, second, counts = pair["first"][0], pair["second"][0], f"{removed.title()} in"
    return TableView(
        name,
        f"Agreement of {first} and {second} on what is {removed}.",
        pair,
        {
            "theme": Column("Theme"),
            "anomalies": Column("Tested"),
            f"{removed}_first": Column(first, group=counts),
            f"{removed}_second": Column(second, group=counts),
            "intersection": Column("Both", group=counts),
            "union": Column("Either", group=counts),
            "jaccard": Column("Jaccard"),
            "precision_first": Column(first, group="Precision"),
            "precision_second": Column(second, group="Precision"),
            "f1": Column("F1"),
        },
        f"The Jaccard index is Both over Either. A scan's precision is the share of its {removed} "
        f"anomalies that are {removed} in the other too.",
    )
