"""What both kinds of input lead to, and the rules that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from factorzoo.commands.base_rate.result import COPIES
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.months import format_month
from factorzoo.data.files.sources import Provenance
from factorzoo.data.known import NOTHING, Known
from factorzoo.errors import listed
from factorzoo.methods.baserate.study import Study
from factorzoo.methods.baserate.zoo import ZooSlopes
from factorzoo.numerics.arrays import Floats
from factorzoo.runs.result import LeftOut

WITHOUT_EXTREMES = "without extreme returns"


@dataclass(frozen=True, eq=False)
class Estimates:
    """The slopes, and what was found in making them.

    Attributes:
        settings: Those that were taken from the data.
        variants: For a panel, the study again on slopes that were made in other ways.
        known: The facts about each variable, as the slopes stand.
        impossible: The variants that could not be made, each with the reason.
        negative_means: How many series lose money, if so many do that they look unsigned.
        extremes: How many extreme stock returns went into the slopes.
    """

    zoo: ZooSlopes
    left_out: list[LeftOut]
    notes: list[str]
    inputs: tuple[Provenance, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    variants: Mapping[str, Study] = field(default_factory=dict)
    known: Mapping[str, Known] = field(default_factory=dict)
    impossible: Mapping[str, str] = field(default_factory=dict)
    negative_means: int = 0
    extremes: int = 0


def named(what: str, names: Sequence[str], why: str) -> LeftOut:
    """A row of `left_out` that lists its names."""
    return what, len(names), f"{why}: {', '.join(names)}"


def dated(names: Sequence[str], catalog: Catalog) -> tuple[list[str], list[LeftOut]]:
    """The names with a publication date, or all of them if none has one."""
    undated = np.isnan(catalog.numbers("published", names))
    if undated.all():
        return list(names), []
    kept, dropped = np.array(names)[~undated].tolist(), np.array(names)[undated].tolist()
    return kept, [named("variables", dropped, "no publication date")]


def each_once(zoo: ZooSlopes) -> tuple[ZooSlopes, list[LeftOut]]:
    """The zoo without the variables that only repeat another."""
    if not (copies := zoo.copies()):
        return zoo, []
    pairs = [f"{zoo.names[copy]} (as {zoo.names[original]})" for copy, original in copies.items()]
    return zoo.without(copies), [named(COPIES, pairs, "the same slopes as another variable")]


def with_samples(
    names: Sequence[str], catalog: Catalog, known: Mapping[str, Known]
) -> dict[str, Known]:
    """The facts about each variable, with the dates of its paper's sample."""
    samples = catalog.of(names).select("name", "sample_start", "sample_end")
    return {
        name: replace(
            known.get(name, NOTHING),
            sample_start=start and format_month(start),
            sample_end=end and format_month(end),
        )
        for name, start, end in samples.rows()
    }


def directions(names: Sequence[str], catalog: Catalog, signed: bool) -> tuple[Floats, list[str]]:
    """Each variable's direction, or NaN where it has to be learnt; and any note on that."""
    given = catalog.numbers("direction", names)
    if not signed:
        return given, []
    note = (
        "The data were taken as already signed, so that high means a high expected return; "
        "the catalog's directions were not applied again. If they are not, give --no-signed."
    )
    return np.ones(len(names)), [note] if (given < 0).any() else []


def learnt_directions(zoo: ZooSlopes) -> list[str]:
    """A note that names the variables whose direction is learnt, if there are any."""
    learnt = np.array(zoo.names)[np.isnan(zoo.given)]
    note = f"No direction is given for {listed(learnt, 5)}; each is the sign of its early slopes."
    return [note] if len(learnt) else []
