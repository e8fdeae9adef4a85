"""Open the seal: a search's trials as the input of an audit."""

import shlex
import sqlite3
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.audit.inputs import AuditOptions
from factorzoo.commands.audit.judging import audit_returns
from factorzoo.commands.audit.result import AuditResult
from factorzoo.commands.audit.tables import held_t
from factorzoo.commands.search.ledger import Ledger
from factorzoo.data.files.sources import Provenance
from factorzoo.data.known import Known
from factorzoo.data.series.periodic import Periodic
from factorzoo.errors import listed, require
from factorzoo.methods.sorts.inference import means_of, moved_by_extremes
from factorzoo.options.table import OPTIONS, flag
from factorzoo.report.progress import Progress
from factorzoo.runs import encoding
from factorzoo.runs.result import left_out_table


def audit_of(
    ledger: Ledger, db: sqlite3.Connection, finalists: list[str], report: Progress
) -> AuditResult:
    path, given = ledger.table(db), ledger.settings["options"]
    options = AuditOptions(
        holdout=given["holdout"],
        finalists=finalists or [_best(path, given)],
        tried=path.height,
        significance=given["significance"],
    )
    trials = _returns(ledger, db, path.filter(~pl.col("failed")))
    _require_holdout(trials, options)
    result = audit_returns(trials, options, report)
    failed = path.filter("failed")["name"]
    why = f"failed, but counted as tried: {listed(failed)}"
    to_trade = _commands_to_trade(ledger, list(options.finalists or ()))
    own = {"finalists": finalists or None, "seed": options.seed, "to_trade": to_trade}
    return replace(
        result,
        settings={**given, **own, **result.settings},
        left_out=left_out_table([("trials", len(failed), why)]),
        path=path,
    )


def _commands_to_trade(ledger: Ledger, signals: list[str]) -> str:
    """The commands that sort these signals by the search's design, and give their positions."""
    words = []
    for option, record in ledger.sealed_facts()["files"].items():
        path = ledger.folder / record["places"][-1]
        path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        read_as = [f"{flag(name)[2:]}={_typed(x)}" for name, x in record["options"].items()]
        file = "::".join([str(path), *read_as])
        words += [file] if option == "panel" else [flag(option), file]
    for name, value in (ledger.settings["options"] | {"signal": signals}).items():
        # The positions are for the period after the panel's last, wherever the search ended.
        if name not in ("holdout", "end") and value != OPTIONS[name].default:
            words += [flag(name)] if value is True else [flag(name), _typed(value)]
    return f"factorzoo sort {shlex.join(words)} --out sorted && factorzoo combine sorted --out book"


def _typed(value: Any) -> str:
    """An option's value as it is typed on the command line."""
    if isinstance(value, Mapping):
        return ",".join(f"{old}:{new}" for old, new in value.items())
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _require_holdout(trials: Periodic, options: AuditOptions) -> None:
    """Code may have failed on the holdout's returns. That must not cost the user the holdout."""
    sealed = trials.values[(trials.labels >= options.holdout).to_numpy()]
    has_returns = dict(zip(trials.names, np.isfinite(sealed).any(axis=0), strict=True))
    empty = [name for name in options.finalists or () if not has_returns[name]]
    require(
        not empty,
        f"{listed(empty)} has no returns in the holdout, where its code may have failed. The "
        "search stays open: name other --finalists.",
    )


def _best(path: pl.DataFrame, options: Mapping[str, Any]) -> str:
    """The trial with the best net t, as it may be held. A suspect one only if all are."""
    ranked = path.sort("failed", "suspect", -held_t(options), nulls_last=True, maintain_order=True)
    return str(ranked["name"][0])


def _returns(ledger: Ledger, db: sqlite3.Connection, scored: pl.DataFrame) -> Periodic:
    settings, sealed = ledger.settings, encoding.from_json(ledger.sealed_facts())
    gross, costs, ordinary = ledger.unsealed(db)
    per_year, names = settings["periods_per_year"], tuple(scored["name"])
    moved = moved_by_extremes(100 * means_of(gross), 100 * means_of(ordinary), per_year)
    known = Known(costs=settings["costs"], only_survivors=sealed["only_survivors"], ours=True)
    # Long only cannot be held in reverse. Its other try was the portfolio at the other end.
    direction = settings["options"]["direction"]
    if settings["options"]["long_only"]:
        known = replace(known, variants=1.0 if direction else 2.0)
    else:
        known = replace(known, direction=direction or 1, direction_chosen=not direction)
    facts = {
        name: replace(known, suspect=suspect, extreme_returns=sealed["extremes"] if matter else 0)
        for name, suspect, matter in zip(names, scored["suspect"], moved, strict=True)
    }
    dates = pl.Series("date", np.array([*settings["dates"], *settings["holdout_dates"]], "M8[D]"))
    series = Periodic(names, dates, gross, settings["frequency"], per_year)
    inputs = tuple(Provenance(**record) for record in sealed["inputs"])
    return replace(series, costs=replace(series, values=costs), known=facts, inputs=inputs)
