"""Open the seal: a search's trials as the input of an audit."""

import sqlite3
from dataclasses import replace

import numpy as np
import polars as pl

from factorzoo.commands.audit.inputs import AuditOptions
from factorzoo.commands.audit.judging import audit_returns
from factorzoo.commands.audit.result import AuditResult
from factorzoo.commands.search.ledger import Ledger
from factorzoo.data.files.sources import Provenance
from factorzoo.data.known import Known
from factorzoo.data.series.periodic import Periodic
from factorzoo.errors import listed
from factorzoo.methods.sorts.inference import means_of, moved_by_extremes
from factorzoo.report.progress import Progress
from factorzoo.runs import encoding
from factorzoo.runs.result import left_out_table


def audit_of(
    ledger: Ledger, db: sqlite3.Connection, finalists: list[str], report: Progress
) -> AuditResult:
    path, given = ledger.table(db), ledger.settings["options"]
    options = AuditOptions(
        holdout=given["holdout"],
        finalists=finalists or [_best(path)],
        tried=path.height,
        significance=given["significance"],
    )
    trials = _returns(ledger, db, path.filter(~pl.col("failed")))
    result = audit_returns(trials, options, report)
    failed = path.filter("failed")["name"]
    why = f"failed, but counted as tried: {listed(failed)}"
    return replace(
        result,
        settings={**given, "finalists": finalists or None, "seed": options.seed, **result.settings},
        left_out=left_out_table([("trials", len(failed), why)]),
        path=path,
    )


def _best(path: pl.DataFrame) -> str:
    """The trial with the best net t in either direction. A suspect one only if all are."""
    t = pl.max_horizontal("net_t", "reversed_net_t")
    ranked = path.sort("failed", "suspect", -t, nulls_last=True, maintain_order=True)
    return str(ranked["name"][0])


def _returns(ledger: Ledger, db: sqlite3.Connection, scored: pl.DataFrame) -> Periodic:
    settings, sealed = ledger.settings, encoding.from_json(ledger.sealed_facts())
    gross, costs, ordinary = ledger.unsealed(db)
    per_year, names = settings["periods_per_year"], tuple(scored["name"])
    moved = moved_by_extremes(100 * means_of(gross), 100 * means_of(ordinary), per_year)
    known = Known(costs=settings["costs"], only_survivors=sealed["only_survivors"], ours=True)
    # Long only cannot be held in reverse. Its other try was the portfolio at the other end.
    long_only = settings["options"]["long_only"]
    known = replace(known, variants=2.0) if long_only else replace(known, direction_chosen=True)
    facts = {
        name: replace(known, suspect=suspect, extreme_returns=sealed["extremes"] if matter else 0)
        for name, suspect, matter in zip(names, scored["suspect"], moved, strict=True)
    }
    dates = pl.Series("date", np.array([*settings["dates"], *settings["holdout_dates"]], "M8[D]"))
    series = Periodic(names, dates, gross, settings["frequency"], per_year)
    inputs = tuple(Provenance(**record) for record in sealed["inputs"])
    return replace(series, costs=replace(series, values=costs), known=facts, inputs=inputs)
