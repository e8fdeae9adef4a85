"""The series that `combine` is given and, where they are signals, the stocks behind them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from factorzoo.commands.common.backtest import BacktestInput
from factorzoo.commands.common.costs import costs_of
from factorzoo.commands.common.inputs import zoo_against
from factorzoo.commands.sort.result import SortResult
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.sources import Inputs, Source, as_sources, renaming
from factorzoo.data.panels.layout import PanelSpec, is_panel
from factorzoo.data.series.returns import Returns
from factorzoo.errors import InputError
from factorzoo.methods.combination.long_only import LongOnly
from factorzoo.methods.sorts.design import Design, TradingCosts
from factorzoo.runs.folder import read_manifest
from factorzoo.runs.loading import load
from factorzoo.runs.result import Result
from factorzoo.runs.running import grouped, refuse_given

if TYPE_CHECKING:
    from factorzoo.methods.combination.book import Book

_PANEL_OPTIONS = {
    "signal",
    *(name for group in (PanelSpec, Design, TradingCosts) for name in group.__dataclass_fields__),
}
# With any other option, a sort's returns are no longer those of its positions.
_HARMLESS = {"columns", "drop", "rename", "signs"}


def read_series(
    zoo: Inputs, benchmark: Returns | None, options: Mapping[str, Any]
) -> "tuple[Returns, Book | None]":
    """The monthly series, and a book with a strategy for each if their panel is at hand."""
    if is_panel(zoo, grouped(PanelSpec, options)):
        from factorzoo.commands.combine.signals import sorted_panel  # Slow to import.

        return sorted_panel({**options, "panel": zoo})
    refuse_given(
        {name: value for name, value in options.items() if name in _PANEL_OPTIONS},
        "would need a stock panel, with --timing or --prices. A sort keeps the design that it had",
        "combine",
    )
    series, (source, *others) = zoo_against(zoo, benchmark), as_sources(zoo)
    unedited = all(series.about(name).ours for name in series.names)
    result = _sort_behind(source) if unedited and not others else None
    if result is None:
        return series.saying([] if others else _how_to_trade(source)), None
    from factorzoo.commands.combine.signals import reopened_sort

    renamed = renaming(source.rename or ()) | renaming(source.columns or ())
    signals = {new: old for old, new in renamed.items()}
    names = [signals.get(name, name) for name in series.names]
    return reopened_sort(result, series, names, options["catalog"])


def backtest_input(
    series: Returns, catalog: Catalog | None, cost: float | None, book: "Book | None"
) -> BacktestInput:
    """What the rule may hold, and what that costs."""
    given = BacktestInput.of(series, catalog, cost).screened().all_paying()
    if not book or not book.low_ends:
        return given
    low = book.low_ends.returns.window(series.first, series.last)
    high, low_costs = given.universe, costs_of(low, cost, catalog)
    universe = LongOnly(
        high.returns, high.costs, high.known_from, high.either_sign, high.long_only,
        low.percent, low_costs.by_period, book.low_ends.declared,
    )  # fmt: skip
    is_low_now = universe.signs(len(low.values) - 1) < 0
    costs = replace(given.costs, mean=np.where(is_low_now, low_costs.mean, given.costs.mean))
    return replace(given, universe=universe, costs=costs)


def _how_to_trade(source: Source) -> list[str]:
    """A result that has returns but no stocks may name the commands that lead to those."""
    if source.path:
        settings = (read_manifest(source.path) or {}).get("settings", {})
    else:
        settings = source.data.settings if isinstance(source.data, Result) else {}
    if "to_trade" not in settings:
        return []
    return [
        "There are no positions, since these returns came without their signals' values. Add each "
        f"signal to the panel as a column, unless it is one, and run: {settings['to_trade']}"
    ]


def _sort_behind(source: Source) -> SortResult | None:
    """The sort that an input is: as a result, as its folder, or as the returns in that folder."""
    if not _HARMLESS.issuperset(source.options):
        return None
    result = source.data
    if source.path:
        folder = source.path if source.path.is_dir() else source.path.parent
        with suppress(InputError):  # A folder whose other tables were edited has only returns.
            if (read_manifest(folder) or {}).get("command") == SortResult.command:
                result = load(folder)
    return result if isinstance(result, SortResult) else None
