"""A search's panel: where its files are, whether they changed, and its two sides of the seal."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.audit.inputs import require_both_parts
from factorzoo.commands.search.ledger import SEALED, Ledger
from factorzoo.commands.sort.inputs import market_of, sources_of
from factorzoo.data.files.months import format_month, parse_month
from factorzoo.data.files.sources import Source
from factorzoo.data.files.tables import open_table
from factorzoo.errors import InputError, require
from factorzoo.methods.sorts.biases import ONLY_SURVIVORS
from factorzoo.methods.sorts.design import Design
from factorzoo.methods.sorts.market import Market
from factorzoo.options.table import OPTIONS
from factorzoo.report.provenance import input_caveats
from factorzoo.runs import encoding

# The holdout is traded from so many months before it, so that its first trades and costs count.
_MONTHS_TO_WARM_UP = 24


def create_search(folder: Path, given: dict[str, Any]) -> None:
    """What comes from the earlier periods goes to the ledger, and all else is sealed."""
    sources, holdout = sources_of(given), given["holdout"]
    files = {name: _kept_file(name, source, folder) for name, source in sources.items()}
    options = given | sources
    whole, refusal = _whole_market(options)
    later = [date for date in _dates(whole) if date >= holdout]
    require_both_parts(whole.formation.label, holdout, len(_dates(whole)) - len(later), len(later))
    early = early_market(options)
    _require_enough_stocks(early)
    cost, formation = early.flat_cost, early.formation
    formation.panel.screen.check_timing_of_all()
    settings = {
        "options": {name: x for name, x in options.items() if OPTIONS[name].rule.recorded},
        "frequency": formation.frequency,
        "periods_per_year": formation.periods_per_year,
        "dates": _dates(early),
        "holdout_dates": later,
        "costs": "measured" if cost is None else "assumed",
        "cost_words": _cost_words(early),
        "caveats": [
            *input_caveats(formation.inputs),
            *([ONLY_SURVIVORS] if early.only_survivors else []),
        ],
    }
    first, *others = whole.formation.inputs
    alerts = [f"With its holdout, the panel fails a check. {refusal}"] if refusal else []
    sealed = {
        "files": files,
        "refused": bool(refusal),
        "inputs": (first.adding(alerts=alerts), *others),
        "only_survivors": whole.only_survivors,
        "extremes": whole.formation.extremes.height,
    }
    Ledger.create(folder, encoding.to_json(settings), encoding.to_json(sealed))


def _cost_words(market: Market) -> str:
    if market.flat_cost is None:
        return "the stocks' spreads"
    kind = "assumed costs" if market.costs.trade_cost is None else "costs"
    return f"{kind} of {market.flat_cost:g}% of the value traded"


def _require_enough_stocks(early: Market) -> None:
    """The design is fixed at the start, so one that no signal could meet is refused then."""
    most, needed = np.diff(early.bounds)[: early.formation.realised].max(), early.design.min_stocks
    require(
        most >= needed,
        f"No {early.noun} of {early.formation.label} before the holdout has {needed} stocks; the "
        f"most is {most}. If that is all there are, lower --min-stocks. If not, check --id, "
        "--month and the filters.",
    )


def _dates(market: Market) -> list[str]:
    return list(market.formation.labels.head(market.formation.realised).cast(pl.String))


def _kept_file(option: str, source: Source, folder: Path) -> dict[str, Any]:
    """How to find an input again. A frame is copied into the folder."""
    path = source.path
    if path is None:
        path = folder / SEALED / f"{option}.parquet"
        open_table(Source(source.data)).frame.collect().write_parquet(path)
    places = [str(path.absolute())] if source.path else []
    if path.absolute().drive == folder.drive:  # So that both can be moved together.
        places.insert(0, os.path.relpath(path.resolve(), folder.resolve()))
    return {
        "places": places,
        "options": source.options,
        "sha256": _hash(Source(path, **source.options)),
    }


def _hash(source: Source) -> str | None:
    return open_table(source).provenance().sha256


class PanelFiles:
    """The inputs of a search, as `_kept_file` recorded them."""

    def __init__(self, folder: Path, records: Mapping[str, Any]) -> None:
        self._folder, self._records = folder, records
        self._checked: set[tuple[Path, int, int, int]] = set()

    def unchanged(self) -> dict[str, Source]:
        """Each input by its option. A file is hashed again only if it was written to."""
        return {option: self._unchanged(record) for option, record in self._records.items()}

    def _unchanged(self, record: Mapping[str, Any]) -> Source:
        found = [path for place in record["places"] if (path := self._folder / place).exists()]
        for path in found:
            source, status = Source(path, **record["options"]), path.stat()
            version = path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
            if version in self._checked or _hash(source) == record["sha256"]:
                self._checked.add(version)
                return source
        raise InputError(
            f"{record['places'][-1]} {'has changed' if found else 'has gone'} since this search "
            "started, and trials on different data cannot be compared. Restore it, or finish this "
            "search and start another."
        )


def early_market(options: Mapping[str, Any]) -> Market:
    """The panel as it stood before the holdout. No later price or return is read."""
    end = format_month(parse_month(options["holdout"], "--holdout") - 1)
    return market_of({**options, "end": end}, needs_signals=False)


def late_market(options: Mapping[str, Any], design: Design) -> Market:
    """The panel for the holdout. A design that remembers earlier trades is run from the start."""
    if design.is_tuned or design.rebalance != 1:
        return market_of(options, needs_signals=False)
    start = format_month(parse_month(options["holdout"], "--holdout") - _MONTHS_TO_WARM_UP)
    return market_of({**options, "start": max(start, options["start"] or "")}, needs_signals=False)


def _whole_market(options: Mapping[str, Any]) -> tuple[Market, str | None]:
    """The whole panel, and the reason for which a check of its values would have refused it.

    Such a refusal would tell of the holdout's returns, so it waits until the search is finished.
    """
    try:
        return market_of(options, needs_signals=False), None
    except InputError as error:
        return market_of(believed(options), needs_signals=False), error.with_flags


def believed(options: Mapping[str, Any]) -> dict[str, Any]:
    """The same options, with the values of each input taken as given."""
    return {
        name: replace(value, values="as-given") if isinstance(value, Source) else value
        for name, value in options.items()
    }
