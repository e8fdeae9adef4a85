"""Every option in one table, for the functions and the command line alike.

An option means the same wherever it appears. Rules that join two options stay with the command.
"""

from dataclasses import replace
from typing import Any

from factorzoo.options import (
    base_rate,
    general,
    panels,
    portfolios,
    scans,
    searches,
    sort_tables,
    sorts,
    verdicts,
)
from factorzoo.options.option import Option

# The headings of a command's `--help`, in order.
SUBJECTS: dict[str, dict[str, Option]] = {
    "Data": general.DATA | base_rate.DATA | panels.EXTRACTS,
    "Months": general.MONTHS,
    "The signal": verdicts.CANDIDATE,
    "The search": searches.SEARCH,
    "A stock panel": panels.PANEL,
    "The design": sorts.DESIGN,
    "Costs": verdicts.COSTS | sorts.COSTS,
    "Further tables": sort_tables.TABLES,
    "Method": verdicts.HURDLES
    | scans.SCAN
    | scans.EVALUATION
    | portfolios.PORTFOLIO
    | base_rate.METHOD
    | general.INFERENCE,
    "Output and computing": general.OUTPUT,
}
OPTIONS = {name: option for group in SUBJECTS.values() for name, option in group.items()}

_EXCEPTIONS = {
    "base-rate": base_rate.EXCEPTIONS,
    # It repeats the scan every year, so it stops one stage earlier.
    "walk-forward": {"max_size": replace(OPTIONS["max_size"], default=5)},
    # It estimates no model, so it needs fewer months than a scan or a selection.
    "combine": {"min_months": replace(OPTIONS["min_months"], default=60)},
    # CRSP always has prices, so the filter is always on.
    "build-panel": {"min_price": replace(OPTIONS["min_price"], default=1.0)},
}


def options_of(command: str | None) -> dict[str, Option]:
    return OPTIONS | _EXCEPTIONS.get(command or "", {})


def defaults_of(command: str | None) -> dict[str, Any]:
    return {name: option.default for name, option in options_of(command).items()}


def flag(name: str) -> str:
    """An option as messages write it. Python callers see it as a keyword: see `errors`."""
    return "--" + name.replace("_", "-")


DEFAULTS = defaults_of(None)
