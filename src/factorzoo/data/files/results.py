"""One command's output as the next one's input: its table, and what is known about its series."""

import shlex
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from factorzoo import registry
from factorzoo.data.known import Known
from factorzoo.errors import InputError, require

# The file that marks a folder as a search's.
LEDGER = "ledger.sqlite"
_NO_SERIES = (
    "has no series of returns to pass on. Give the input that it was made from (::columns=A,B "
    "picks series)"
)


class Handover(NamedTuple):
    """The name of the table that a result stands for, and the facts of each series in it."""

    table: str
    known: Mapping[str, Known]


# A frame has no room for facts, so those of a result's own table are kept here, by its identity.
_KNOWN_OF_FRAMES: dict[int, Mapping[str, Known]] = {}
# Users filter the tables that have a row per series and period. The hashes of their rows outlive
# them, so that what is known of such rows never depends on which results are still in memory.
_KNOWN_OF_ROWS: list[tuple[pl.Schema, NDArray[np.uint64], Mapping[str, Known]]] = []
_RETURNS = "gross"


def remember(result: Any) -> None:
    """Let the table that this result stands for carry its facts when it is passed on alone."""
    if handover := result.handover():
        carrying(getattr(result, handover.table), handover.known)


def carrying(frame: pl.DataFrame, known: Mapping[str, Known]) -> pl.DataFrame:
    """This very frame, which from now on brings these facts to whatever reads it."""
    _KNOWN_OF_FRAMES[id(frame)] = known
    if _RETURNS in frame.columns:
        _KNOWN_OF_ROWS.append((frame.schema, frame.hash_rows().to_numpy(), known))
    weakref.finalize(frame, _KNOWN_OF_FRAMES.pop, id(frame), None)
    return frame


def frame_of(data: Any) -> tuple[Any, Mapping[str, Known]]:
    """A result's table with its facts; or any other object as it is, with the facts that it has."""
    if isinstance(data, pl.DataFrame):
        return data, _KNOWN_OF_FRAMES.get(id(data), {})
    if not hasattr(type(data), "handover"):
        return data, {}
    if handover := data.handover():
        return getattr(data, handover.table), handover.known
    raise InputError(f"A {type(data).__name__} {_NO_SERIES}, or one of its tables.")


def known_of_rows(rows: pl.LazyFrame) -> Mapping[str, Known]:
    """The facts of the result whose table holds all these rows, as when it has been filtered.

    Where several results hold them, the widest search counts, with the doubts of them all.
    """
    schema = rows.collect_schema()
    alike = [(held, known) for theirs, held, known in _KNOWN_OF_ROWS if theirs == schema]
    if not alike:
        return {}
    hashes = rows.fill_nan(None).collect().hash_rows().to_numpy()
    found: dict[str, Known] = {}
    for held, known in alike:
        if len(hashes) and hashes[0] in held and np.isin(hashes, held).all():
            found |= {name: facts.merged(found.get(name, facts)) for name, facts in known.items()}
    return found


def loaded_run(folder: Path) -> Any:
    return registry.imported("load", "runs.loading")(folder)


def refuse_unfinished_search(folder: Path) -> None:
    require(
        not (folder / LEDGER).is_file() or (folder / "run.json").is_file(),
        f"The search in {folder} is not finished, so it has no result yet. When you have scored "
        f"all your signals, run: factorzoo search finish {shlex.quote(str(folder))}",
    )


def unreadable_folder(folder: Path) -> InputError:
    """The error for a folder that hands nothing on."""
    if (folder / "run.json").is_file():
        return InputError(f"The run in {folder} {_NO_SERIES}, or name a file in that folder.")
    return InputError(f"{folder} is a folder. Name a file inside it.")


def saved_handover(folder: Path, table: str | None = None) -> Handover | None:
    """What the run in a folder hands on, if anything. Given a `table`, only if it is that one."""
    if not (folder / "run.json").is_file():
        return None
    # Only `runs` knows the stored formats, and it sits above this package.
    handover: Handover | None = registry.imported("load_handover", "runs.loading")(folder, table)
    return handover if handover and table in (None, handover.table) else None
