"""The part of `combine`'s report that shows a book of stocks."""

import polars as pl

from factorzoo.commands.combine.result import CombineResult
from factorzoo.report.page import Column, Section, TableView

_MOST_STOCKS = 25
_WEIGHT = "+.4f"
_KINDS = {"total": "Total", "size": "By size", "beta": "Weights times betas"}


def stock_section(result: CombineResult) -> Section:
    assert result.book
    text = (
        "Each stock's weight is the sum over the signals, so one signal's purchase cancels "
        "another's sale. Weights are shares of capital, and a negative one is a short."
    )
    views = [_exposures(result), _positions(result), _trades(result)]
    return Section(f"Positions for {result.book['held_in']}", [text, *views])


def _largest(
    name: str, caption: str, table: pl.DataFrame, columns: dict[str, Column], note: str = ""
) -> TableView | None:
    """The rows with the largest numbers in the first of these columns."""
    shown = table.sort(-pl.col(next(iter(columns))).abs(), "id").head(_MOST_STOCKS)
    note = f"{note} The largest {shown.height} of {table.height:,}; {name}.csv has all.".strip()
    columns = {"id": Column("Stock"), **columns}
    view = TableView(name, caption, shown.cast({"id": pl.String}), columns, note)
    return view if table.height else None


def _positions(result: CombineResult) -> TableView | None:
    columns = {"weight": Column("Weight", _WEIGHT)}
    return _largest("positions", "The largest positions.", result.positions, columns)


def _trades(result: CombineResult) -> TableView | None:
    labels = {"change": "Change", "before": "Before", "now": "Now", "after_drift": "After drift"}
    columns = {name: Column(label, _WEIGHT) for name, label in labels.items()}
    note = "After drift is the trade for one who has left the earlier positions untouched."
    return _largest("trades", "The largest trades since last time.", result.trades, columns, note)


def _exposures(result: CombineResult) -> TableView:
    kind = pl.col("kind").replace_strict(_KINDS, default=pl.format("By {}", "kind"))
    legs = {name: Column(name.capitalize(), "+.3f") for name in ("long", "short", "net")}
    return TableView(
        "exposures",
        "The book's exposures.",
        result.exposures.with_columns(kind),
        {"group": Column("Stocks"), **legs},
        "Sums of weights, as shares of capital. Size groups are fifths. Betas are against the "
        "panel's own mean return, and a stock with too short a history counts as 1.",
        panel="kind",
    )
