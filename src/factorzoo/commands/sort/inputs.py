"""The panel of `sort`: opening it, picking its signals, and finding it again later."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from factorzoo.commands.sort.result import SortResult
from factorzoo.data.files.months import parse_month
from factorzoo.data.files.sources import Provenance, Source, as_sources
from factorzoo.data.files.tables import open_table
from factorzoo.data.panels.layout import PanelSpec, one_panel
from factorzoo.data.panels.signs import is_signed
from factorzoo.errors import listed, require
from factorzoo.methods.sorts.design import Design, TradingCosts
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.opening import open_market
from factorzoo.options.rules import all_names, split_names
from factorzoo.runs.running import grouped

# The options that name a panel's files, in the order of a result's `inputs`.
_FILES = ("panel", "returns_file", "prices")


@dataclass(frozen=True)
class Scope:
    """What is worked out beside each signal's own design. These are options of the same name."""

    signal: Any = None
    direction: int | None = None
    controls: Any = None
    designs: bool = True
    positions: str = "last"


def market_of(options: Mapping[str, Any], *, needs_signals: bool = True) -> Market:
    """Open the panel as the checked options of a command say. Those that it lacks are defaults."""
    panel, picked = one_panel(options["panel"]), split_names(options.get("signal") or ())
    if picked and panel.columns is None:
        panel = replace(panel, columns=picked)
    spec = replace(grouped(PanelSpec, options), extra=_read_beside(panel, options))
    start, end = (
        options.get(name) and parse_month(options[name], name) for name in ("start", "end")
    )
    design, costs = grouped(Design, options), grouped(TradingCosts, options)
    return open_market(
        panel, spec, design, costs, start, end, options.get("horizons"), needs_signals=needs_signals
    )


def _read_beside(panel: Source, options: Mapping[str, Any]) -> tuple[str, ...]:
    """Where `signal` picks the columns, the controls must be read all the same."""
    controls = all_names(options.get("controls")) if options.get("signal") else []
    return (*controls, *filter(None, [options.get("effects")]))


def signal_names(market: Market, scope: Scope) -> tuple[str, ...]:
    """A control is no signal, unless it was picked as one or there is no other."""
    formation = market.formation
    if picked := {name.casefold() for name in split_names(scope.signal or ())}:
        names = tuple(name for name in formation.signals if name.casefold() in picked)
        require(
            len(names) == len(picked) or formation.source.columns == split_names(scope.signal),
            f"--signal names {listed(split_names(scope.signal))}, but the signals that "
            f"{formation.label} offers are {listed(formation.signals)}.",
        )
        return names if len(names) == len(picked) else formation.signals
    controls = {name.casefold() for name in all_names(scope.controls)}
    rest = tuple(name for name in formation.signals if name.casefold() not in controls)
    return rest if rest and formation.source.columns is None else formation.signals


def in_file_order(market: Market, names: tuple[str, ...]) -> tuple[str, ...]:
    """So that of two twins, the earlier column is the one that is reported."""
    panel = market.formation.panel
    places = {column: place for place, column in enumerate(panel.keys.columns.table.columns)}
    return tuple(sorted(names, key=lambda name: places.get(panel.variables[name], 0)))


def declared_directions(market: Market, names: tuple[str, ...], scope: Scope) -> dict[str, int]:
    """Each signal's direction, from the option or else from the panel itself; 0 for none."""
    stated = np.nan_to_num(market.formation.catalog.numbers("direction", names))
    if is_signed(market.formation.panel):
        stated = np.ones(len(names))
    return {name: int(scope.direction or own) for name, own in zip(names, stated, strict=True)}


def sources_of(options: Mapping[str, Any]) -> dict[str, Source]:
    """The panel and its returns or prices, by option."""
    return {name: as_sources(options[name])[0] for name in _FILES if options.get(name) is not None}


def reopened_market(result: SortResult) -> Market | None:
    """The panel of a sort, with its design and costs; None if it is no longer at hand.

    A fresh result keeps its inputs, frames included. A loaded one looks for its files by the paths
    that were given, from here and from each folder above its own. A file must be unchanged.
    """
    found = {}
    for (option, path), record in zip(result.panel_files.items(), result.inputs, strict=False):
        source = result._sources.get(option)
        if source is None or source.path:
            places = [*result._read_from, *_places(path, result._folder)]
            source = _unchanged(places, record, source or Source(path, **record.options))
        if source is None:
            return None
        found[option] = source
    return market_of({**result.settings, **found}) if found else None


def _places(path: str | None, folder: Path | None) -> list[Path]:
    if path is None:
        return []
    given, above = Path(path).expanduser(), folder.absolute().parents if folder else ()
    return [given, *(parent / part for parent in above for part in (given, given.name))]


def _unchanged(places: list[Path], record: Provenance, source: Source) -> Source | None:
    for place in dict.fromkeys(places):
        if place.name == record.name and place.exists():
            moved = replace(source, data=place)
            if record.sha256 and open_table(moved).provenance().sha256 == record.sha256:
                return moved
    return None
