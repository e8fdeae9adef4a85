"""What is known about an input's series: from the command that made them, and from the user."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from factorzoo.data.catalog import read_catalog
from factorzoo.data.files.months import format_month, parse_month
from factorzoo.data.files.sources import Source, renaming
from factorzoo.data.known import NOTHING, Known
from factorzoo.data.series.layouts import Layout
from factorzoo.data.series.returns import Returns
from factorzoo.data.series.rows import find_series
from factorzoo.errors import listed, require
from factorzoo.options.rules import split_names

LOST_FACTS = (
    "This is a copy of a result's table, which no longer says which signals are suspect, which "
    "are held in reverse, or how many were tried. To keep that, give the result or its folder, "
    "and pick signals with ::columns."
)


def has_lost_facts(layout: Layout) -> bool:
    return layout.name == "sort" and not layout.table.known


def known_in(layout: Layout, names: Sequence[str], periods_per_year: int) -> dict[str, Known]:
    """The facts of each series that has any, by the name that it has after `::columns`."""
    table, stated = layout.table, layout.table.known or layout.known
    source, known = table.source, dict(stated)
    for old, new in renaming(source.columns or ()).items():
        if old != new and (found := find_series(old, list(stated))):
            known[new] = stated[found]
    known = {name: known[name] for name in names if name in known}
    if has_lost_facts(layout):
        is_a_sort = len(table.sample("turnover")) > 0  # An audit's table has the same columns.
        known = dict.fromkeys(names, Known(stock_level=is_a_sort, ours=True))
    if source.shift:
        months = -(-source.shift * 12 // periods_per_year)  # Rounded up: hindsight never shrinks.
        known = {name: _shifted(facts, months) for name, facts in known.items()}
    return _declared(known, names, source)


def _shifted(facts: Known, months: int) -> Known:
    if facts.chosen_until is None:
        return facts
    return replace(facts, chosen_until=format_month(parse_month(facts.chosen_until, "") + months))


def _declared(known: dict[str, Known], names: Sequence[str], source: Source) -> dict[str, Known]:
    """The facts after the options `costs` and `signs`."""
    signs = source.signs if isinstance(source.signs, str) else None
    if source.costs == "paid":
        known = {name: replace(known.get(name, NOTHING), costs="paid") for name in names}
    require(
        source.signs is None
        or signs == "as-given"
        or all(facts.costs != "paid" for facts in known.values()),
        f"{source.label} is net of costs, so it cannot be reversed: the costs would become gains. "
        "Remove the option signs, or give returns before costs.",
    )
    if signs == "unknown":
        return {name: replace(known.get(name, NOTHING), sign_unknown=True) for name in names}
    if signs == "as-given":
        return {name: facts.signed() for name, facts in known.items()}
    return known


def signed_by_catalog(series: Returns, source: Source) -> Returns:
    """Each series times its direction, if `signs` names a catalog. Costs stay as they are."""
    signs = source.signs
    if signs is None or (isinstance(signs, str) and signs in ("as-given", "unknown")):
        return series
    require(series.excess, f"{source.label} holds total returns, which have no sign to turn.")
    if isinstance(signs, str) and not Path(signs).exists():
        signs = split_names(signs)
    catalog = read_catalog(signs)
    directions = catalog.matched(series.names).numbers("direction", series.names)
    alerts = [f"Turned {(directions == -1).sum():,} series round, as their direction is −1."]
    if len(unknown := np.array(series.names)[np.isnan(directions)]):
        alerts.append(f"Left {listed(unknown)} as given, for lack of a direction.")
    known = dict(series.known)
    for name, direction in zip(series.names, directions, strict=True):
        if name in known and not np.isnan(direction):
            known[name] = replace(known[name].signed(), turned=bool(direction == -1))
    values = series.values * np.nan_to_num(directions, nan=1)
    signed = replace(series, values=values, known=known).saying(alerts)
    return replace(signed, inputs=(*signed.inputs, *catalog.inputs))
