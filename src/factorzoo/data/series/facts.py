"""What is known about an input's series: from the command that made them, and from the user."""

from collections.abc import Sequence
from dataclasses import replace

from factorzoo.data.files.sources import renaming
from factorzoo.data.files.tables import Table
from factorzoo.data.known import NOTHING, Known
from factorzoo.data.series.rows import find_series
from factorzoo.errors import require


def known_in(table: Table, names: Sequence[str]) -> dict[str, Known]:
    """The facts of each series that has any, by the name that it has after `::columns`."""
    source, known = table.source, dict(table.known)
    for old, new in renaming(source.columns or ()).items():
        if old != new and (found := find_series(old, list(table.known))):
            known[new] = table.known[found]
    known = {name: known[name] for name in names if name in known}
    signs = source.signs if isinstance(source.signs, str) else None
    if source.costs == "paid":
        require(
            source.signs is None or signs == "as-given",
            f"{source.label} is net of costs, so it cannot be reversed: the costs would become "
            "gains. Remove the option signs, or give returns before costs.",
        )
        return {name: replace(known.get(name, NOTHING), costs="paid") for name in names}
    if signs == "unknown":
        return {name: replace(known.get(name, NOTHING), sign_unknown=True) for name in names}
    if signs == "as-given":
        return {name: facts.signed() for name, facts in known.items()}
    return known
