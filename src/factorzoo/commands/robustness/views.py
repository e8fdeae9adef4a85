"""The tables of a grid of scans, as its report shows them."""

from dataclasses import replace

import polars as pl

from factorzoo.commands.robustness.headline import basis, described_models, described_settings
from factorzoo.commands.robustness.result import REMAINS, RobustnessResult
from factorzoo.report.estimates import side_by_side
from factorzoo.report.page import Column, TableView

_SETTING = ("q", "train_share")


def short_periods(result: RobustnessResult) -> dict[str, str]:
    """Each period by its years alone, unless two would then look the same."""
    rows = result.scans.select("subperiod", "start", "end").unique(maintain_order=True).rows()
    short = {period: f"{start[:4]}–{end[:4]}" for period, start, end in rows}
    return short if len(set(short.values())) == len(short) else {period: period for period in short}


def _models_and_periods(result: RobustnessResult) -> str:
    exact = [period for period, short in short_periods(result).items() if period != short]
    months = f" The periods that split a year are {', '.join(exact)}." if exact else ""
    return f"The models are {described_models(result)}.{months}"


def remaining(result: RobustnessResult) -> TableView:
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
    result: RobustnessResult, anomalies: pl.DataFrame, value: pl.Expr, t: pl.Expr
) -> tuple[pl.DataFrame, dict[str, Column]]:
    """These anomalies with a column for each model and period, from their rows of the grid."""
    block = ["model", "subperiod"]
    cells = result.grid.group_by(*block, "name", maintain_order=True).agg(estimate=value, t=t)
    frame, numbered = side_by_side(
        cells.with_columns(block=pl.struct(block).rle_id()), ["name"], "block"
    )
    headings, short = cells.select(block).unique(maintain_order=True).rows(), short_periods(result)
    columns = {"name": Column("Anomaly")}
    for (name, column), (model, period) in zip(numbered.items(), headings, strict=True):
        columns[name] = replace(column, label=short[period], group=model)
    return anomalies.join(frame, "name", maintain_order="left"), columns


def alphas(result: RobustnessResult) -> TableView | None:
    titles = pl.lit("Hold throughout"), pl.lit("Remain throughout, with a weak alpha somewhere")
    always = result.anomalies.filter("always_remains").select(
        "name", panel=pl.when("holds").then(titles[0]).otherwise(titles[1])
    )
    frame, columns = _by_model_and_period(result, always, pl.first("alpha"), pl.first("t"))
    note = (
        "Alphas are in % a month, with no costs taken off and Newey-West t-statistics in brackets. "
        f"Whether one holds is judged {basis(result)}. {_models_and_periods(result)}"
    )
    caption = "Alphas of the anomalies that remain in every scan, by model and period."
    view = TableView("alphas", caption, frame, columns, note, panel="panel")
    return view if always.height else None


def survival(result: RobustnessResult) -> TableView:
    count = pl.when((pl.col("status") != "untested").all()).then(REMAINS.sum())
    frame, columns = _by_model_and_period(result, result.anomalies, count, pl.lit(None))
    columns = {name: replace(column, below=None) for name, column in columns.items()}
    columns |= {"remaining": Column("Total"), "holds": Column("Holds")}
    note = (
        f"Each count is out of {result.scans.n_unique(_SETTING)} ({described_settings(result)}). "
        f"A dash marks a gap, or a model's own factor. {_models_and_periods(result)}"
    )
    caption = "Number of settings in which each anomaly remains, by model and period."
    return TableView("survival", caption, frame, columns, note)
