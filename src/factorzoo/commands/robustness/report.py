"""The report of a grid of scans."""

from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from factorzoo.commands.common.status_map import draw_statuses, map_size
from factorzoo.commands.robustness import headline
from factorzoo.commands.robustness.headline import described_models, described_settings
from factorzoo.commands.robustness.result import RobustnessResult
from factorzoo.commands.robustness.tables import REMAINS
from factorzoo.report import references
from factorzoo.report.page import Chart, Column, Page, Section, TableView

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SETTING = ("q", "train_share")
_ROWS_ON_A_PAGE = 45


def report(result: RobustnessResult) -> Page:
    counts = _counts_view(result)
    count, charts = result.anomalies.height, []
    for name, shown in {"heat_map_top": _ROWS_ON_A_PAGE, "heat_map": count}.items():
        which = "each anomaly" if shown >= count else f"the {shown} most robust anomalies"
        caption = (
            f"The status of {which} in each scan, the most robust first. Within a period, the "
            f"settings run by q and then by training share ({described_settings(result)})."
        )
        if shown < count or name == "heat_map":
            charts.append(Chart(name, caption, partial(_heat_map, result, shown), map_size(shown)))
    return Page(
        "Robustness",
        headline.finding(result),
        headline.facts(result),
        headline.caveats(result),
        [
            Section("What holds throughout", [_alphas_view(result), counts, *charts[:-1]]),
            Section("Each anomaly in each scan", [charts[-1], _survival_view(result)]),
        ],
        counts,
        methods=headline.methods(result),
        references=[references.CHIB_XIAO_ZHAO, references.NEWEY_WEST],
    )


def _short_periods(result: RobustnessResult) -> dict[str, str]:
    """Each period by its years alone, unless two would then look the same."""
    rows = result.scans.select("subperiod", "start", "end").unique(maintain_order=True).rows()
    short = {period: f"{start[:4]}–{end[:4]}" for period, start, end in rows}
    return short if len(set(short.values())) == len(short) else {period: period for period in short}


def _models_and_periods(result: RobustnessResult) -> str:
    exact = [period for period, short in _short_periods(result).items() if period != short]
    months = f" The periods that split a year are {', '.join(exact)}." if exact else ""
    return f"The models are {described_models(result)}.{months}"


def _counts_view(result: RobustnessResult) -> TableView:
    periods = result.scans["subperiod"].unique(maintain_order=True).to_list()
    keys = ["model", *_SETTING]
    counts = result.scans.pivot("subperiod", index=keys, values="remaining")
    always = result.grid.group_by(*keys, "name").agg(always=REMAINS.all())
    counts = counts.join(always.group_by(keys).agg(pl.sum("always")), keys, maintain_order="left")
    columns = {
        "q": Column("q", "g"),
        "train_share": Column("Training share", "g"),
        **{period: Column(period) for period in periods},
        **({"always": Column("In every period")} if len(periods) > 1 else {}),
    }
    note = (
        "q is the expected false discovery rate among groups, and the training share is the part "
        f"of each period that sets the prior. The models are {described_models(result)}."
    )
    caption = "Number of anomalies that remain after the spanning scan."
    return TableView("remaining", caption, counts, columns, note, panel="model")


def _by_model_and_period(
    result: RobustnessResult, anomalies: pl.DataFrame, value: pl.Expr, below: pl.Expr | None = None
) -> tuple[pl.DataFrame, dict[str, Column]]:
    """These anomalies with a column for each model and period, from their rows of the grid."""
    columns, short = {"name": Column("Anomaly")}, _short_periods(result)
    parts = result.grid.partition_by("model", "subperiod", as_dict=True)
    for at, ((model, period), part) in enumerate(parts.items()):
        cells = {f"value_{at}": value} | ({} if below is None else {f"below_{at}": below})
        anomalies = anomalies.join(
            part.group_by("name").agg(**cells), "name", maintain_order="left"
        )
        under = None if below is None else f"below_{at}"
        columns[f"value_{at}"] = Column(short[period], below=under, group=model)
    return anomalies, columns


def _alphas_view(result: RobustnessResult) -> TableView | None:
    titles = pl.lit("Hold throughout"), pl.lit("Remain throughout, with a weak alpha somewhere")
    always = result.anomalies.filter("always_remains").select(
        "name", panel=pl.when("holds").then(titles[0]).otherwise(titles[1])
    )
    frame, columns = _by_model_and_period(result, always, pl.first("alpha"), pl.first("t"))
    note = (
        "Alphas are in % a month, before costs, with Newey-West t-statistics in brackets. "
        + _models_and_periods(result)
    )
    caption = "Alphas of the anomalies that remain in every scan, by model and period."
    view = TableView("alphas", caption, frame, columns, note, panel="panel")
    return view if always.height else None


def _survival_view(result: RobustnessResult) -> TableView:
    count = pl.when((pl.col("status") != "untested").all()).then(REMAINS.sum())
    frame, columns = _by_model_and_period(result, result.anomalies, count)
    columns |= {"remaining": Column("Total"), "holds": Column("Holds")}
    note = (
        f"Each count is out of {result.scans.n_unique(_SETTING)} ({described_settings(result)}). "
        f"A dash marks a gap, or a model's own factor. {_models_and_periods(result)}"
    )
    caption = "Number of settings in which each anomaly remains, by model and period."
    return TableView("survival", caption, frame, columns, note)


def _heat_map(result: RobustnessResult, rows: int, figure: "Figure") -> None:
    names = result.anomalies["name"].head(rows).to_list()
    axes = draw_statuses(figure, result.grid.filter(pl.col("name").is_in(names)), names, left=0)
    blocks = [key for key, _ in groupby(result.scans.select("model", "subperiod").rows())]
    width = result.scans.height // len(blocks)
    edges = np.arange(len(blocks)) * width
    upright = all(max(len(model), 10) <= 80 / len(blocks) for model, _ in blocks)
    short = _short_periods(result)
    labels = [("\n" if upright else ", ").join([model, short[period]]) for model, period in blocks]
    axes.set_xticks(edges + width / 2, labels, fontsize=8, rotation=0 if upright else 90)
    axes.tick_params(labeltop=True, labelbottom=False)
    for at, edge in enumerate(edges[1:], 1):
        axes.axvline(edge, color="white", linewidth=1 if blocks[at][0] == blocks[at - 1][0] else 4)
