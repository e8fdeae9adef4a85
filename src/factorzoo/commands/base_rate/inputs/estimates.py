"""What both kinds of input lead to, and the rules that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from factorzoo.data.catalog import Catalog
from factorzoo.data.files.sources import Provenance
from factorzoo.errors import listed
from factorzoo.methods.baserate.study import Study
from factorzoo.methods.baserate.zoo import ZooSlopes
from factorzoo.numerics.arrays import Floats

LeftOut = list[tuple[str, int, str]]

WITHOUT_EXTREMES = "without extreme returns"


@dataclass(frozen=True, eq=False)
class Estimates:
    """The slopes, and what was found in making them.

    Attributes:
        settings: Those that were taken from the data.
        variants: For a panel, the study again on slopes that were made in other ways.
        extremes: How many extreme stock returns went into the slopes.
    """

    zoo: ZooSlopes
    left_out: LeftOut
    notes: list[str]
    inputs: tuple[Provenance, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    variants: Mapping[str, Study] = field(default_factory=dict)
    extremes: int = 0


def named(what: str, names: Sequence[str], why: str) -> tuple[str, int, str]:
    """A row of `left_out` that lists its names."""
    return what, len(names), f"{why}: {', '.join(names)}"


def dated(names: Sequence[str], catalog: Catalog) -> tuple[list[str], LeftOut]:
    """The names with a publication date, or all of them if none has one."""
    undated = np.isnan(catalog.numbers("published", names))
    if undated.all():
        return list(names), []
    kept, dropped = np.array(names)[~undated].tolist(), np.array(names)[undated].tolist()
    return kept, [named("variables", dropped, "no publication date")]


def directions(names: Sequence[str], catalog: Catalog, signed: bool) -> tuple[Floats, list[str]]:
    """Each variable's direction, or NaN where it has to be learnt; and notes that say so."""
    given = catalog.numbers("direction", names)
    if signed:
        note = (
            "The data were taken as already signed, so that high means a high expected return; "
            "the catalog's directions were not applied again. If they are not, give --no-signed."
        )
        return np.ones(len(names)), [note] if (given < 0).any() else []
    learnt = np.array(names)[np.isnan(given)]
    note = f"No direction is given for {listed(learnt, 5)}; each is the sign of its early slopes."
    return given, [note] if len(learnt) else []
