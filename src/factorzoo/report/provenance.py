"""The closing section of every report: what went in, and what was left out."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from factorzoo.data.files.sources import Provenance
from factorzoo.report.page import Column, Section, TableView

# The layout of an input that factorzoo made up.
SIMULATED = "simulated"


def input_caveats(inputs: Sequence[Provenance]) -> list[str]:
    """What the readers left out, and the publishers' terms for files that factorzoo downloaded."""
    omissions = [f"{record.name}: {alert}" for record in inputs for alert in record.alerts]
    downloads = [record.download for record in inputs if record.download]
    terms = [f"Data: {item['citation']} {item['terms']}" for item in downloads]
    made_up = ["The data are simulated." for record in inputs if record.layout == SIMULATED]
    return list(dict.fromkeys([*made_up, *omissions, *terms]))


def _shown(value: Any) -> str:
    if not isinstance(value, list | tuple):
        return str(value)
    return ", ".join(f"({_shown(x)})" if isinstance(x, list | tuple) else str(x) for x in value)


def _described(record: Provenance) -> tuple[str | None, ...]:
    digest = record.sha256[:12] if record.sha256 else "file changed"
    return record.name, record.layout, record.units, digest, " ".join(record.notes) or None


def provenance_section(
    settings: Mapping[str, Any],
    inputs: Sequence[Provenance],
    window: tuple[str, str] | None,
    left_out: pl.DataFrame,
) -> Section:
    files = pl.DataFrame(
        list(dict.fromkeys(map(_described, inputs))),
        dict.fromkeys(("name", "layout", "units", "hash", "notes"), pl.String),
        orient="row",
    )
    labels = ("Input", "Read as", "Units", "SHA-256 begins", "Notes")
    file_columns = dict(zip(files.columns, map(Column, labels), strict=True))
    left_columns = {"item": Column("What"), "count": Column("Count"), "reason": Column("Why")}
    given = "; ".join(
        f"{name} = {_shown(value)}" for name, value in settings.items() if value is not None
    )
    return Section(
        "Inputs and settings",
        [
            f"Sample: {window[0]} to {window[1]}." if window else None,
            TableView("inputs", "Inputs.", files, file_columns) if inputs else None,
            TableView("left_out", "Left out.", left_out, left_columns) if left_out.height else None,
            f"Settings: {given}." if given else None,
        ],
    )
