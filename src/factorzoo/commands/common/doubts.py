"""The doubts that a series carries: who is left out, what a headline says, what is inherited.

A result keeps facts in a field of the type `StoredFacts`, and reads them back with `restored`.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from factorzoo.data.known import NOTHING, Known, MonthlyPrior
from factorzoo.data.series.periodic import Periodic
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed, require
from factorzoo.runs.result import LeftOut

StoredFacts: TypeAlias = Mapping[str, Mapping[str, Any]]

SUSPECT = "suspect, since its record is too good to be true"
_NAMES_SHOWN = 3


def found_suspect(series: Returns, names: Iterable[str]) -> Returns:
    """The same series, with these ones known to be suspect from now on."""
    marked = {name: replace(series.about(name), suspect=True) for name in names}
    return replace(series, known={**series.known, **marked})


def without_suspects(series: Returns, item: str = "series") -> tuple[Returns, list[LeftOut]]:
    """The series that may enter a model or a book, and a row for `left_out` that names the rest."""
    suspects = [name for name in series.names if series.about(name).suspect]
    if not suspects:
        return series, []
    require(
        len(suspects) < len(series.names),
        f"{series.label}: no series is left, because all are suspect, or too good to be true "
        f"({listed(suspects)}). Look for a leak from the future, and mend it.",
    )
    kept = [name for name in series.names if not series.about(name).suspect]
    return series.select(kept), [(item, len(suspects), f"{SUSPECT}: {listed(suspects)}")]


def refuse_suspect_factors(model: Returns | Periodic, label: str) -> None:
    """For commands in which leaving a factor out would answer another question than was asked."""
    suspects = [name for name in model.names if model.about(name).suspect]
    require(
        not suspects,
        f"{label}: an earlier run found {listed(suspects)} suspect, so it cannot be a factor. "
        f"Leave it out (FILE::drop={','.join(suspects)}).",
    )


def doubt_sentences(known: Mapping[str, Known], *, named: bool = True) -> list[str]:
    """One sentence for each kind of doubt among these series, the gravest first.

    The first belongs in the finding, and the rest in the caveats. A headline about a single series
    passes `named=False`, and the sentences then say "it".
    """
    suspect = [name for name, facts in known.items() if facts.suspect]
    survivors = [name for name, facts in known.items() if facts.only_survivors]
    extreme = [name for name, facts in known.items() if facts.extreme_returns]

    def who(names: list[str]) -> str:
        return listed(names, _NAMES_SHOWN) if named else "it"

    sentences = []
    if suspect:
        # A command that judges one series has its own words for what it found itself.
        opening = f"Take {who(suspect)} as" if named else "An earlier run found it"
        sentences.append(
            f"{opening} suspect: too good to be true, most often because a signal knows the future."
        )
    if survivors:
        sentences.append(
            f"Almost no stock leaves the panel behind {who(survivors)}, and a sample of survivors "
            "flatters risky stocks."
        )
    if extreme:
        sentences.append(
            f"A few extreme stock returns, which may be errors, change what was found for "
            f"{who(extreme)}: check them first."
        )
    return sentences


def last_choice(known: Mapping[str, Known], first: str) -> str | None:
    """The last month that chose any of these series, unless it lies before the month `first`."""
    until = inherited(known.values()).chosen_until
    return until if until and until >= first[: len(until)] else None


def hindsight_sentences(factors: Mapping[str, Known], first: str) -> list[str]:
    """A sentence, if the choice of a benchmark's factors saw months from `first` on."""
    if not (until := last_choice(factors, first)):
        return []
    chosen = listed([name for name, facts in factors.items() if facts.chosen_until], _NAMES_SHOWN)
    return [
        f"The benchmark was chosen in hindsight ({chosen}, on months up to {until}), so it "
        "explains those months better than it will explain later ones."
    ]


def benchmark_sentences(factors: StoredFacts, window: tuple[str, str] | None) -> list[str]:
    """What is known against the benchmark of a result with this window."""
    known = restored(factors)
    return [*hindsight_sentences(known, window[0] if window else ""), *doubt_sentences(known)]


def picking_sentences(known: Mapping[str, Known], first: str) -> list[str]:
    """A sentence, if these series were picked on months from `first` on, or from a wider search."""
    if until := last_choice(known, first):
        return [
            f"An earlier run picked some or all of these anomalies on months up to {until}, which "
            "flatters their alphas in those months."
        ]
    # A search that lacks a few trials, such as its suspects, is still more whole than picked.
    given = Counter(facts.tried for facts in known.values() if not facts.chosen_until)
    if searches := [tried for tried, count in given.items() if 2 * count <= tried]:
        return [
            f"This makes no allowance for picking from a search of {max(searches):,} trials, which "
            "flatters the picks: vet and audit do."
        ]
    return []


def inherited(parts: Iterable[Known]) -> Known:
    """The facts of a series that we made from these parts, such as a book or a model.

    It has every doubt of any part, and the latest month that chose any of them. The maker adds its
    own facts, such as its costs, with `dataclasses.replace`.
    """
    return Known(ours=True).with_doubts_of(list(parts))


def stored(known: Mapping[str, Known]) -> StoredFacts:
    """Facts as plain values, for a field of a result. Those at their defaults are left out."""
    defaults = vars(NOTHING)
    return {
        name: {
            fact: dict(vars(value)) if isinstance(value, MonthlyPrior) else value
            for fact, value in vars(facts).items()
            if value != defaults[fact]
        }
        for name, facts in known.items()
    }


def stored_doubts(series: Returns | Periodic | None) -> StoredFacts:
    """For a result's field: only the doubts about these series, and the months that chose them."""
    if series is None:
        return {}
    known = [name for name in series.names if name in series.known]
    doubts = {name: replace(inherited([series.about(name)]), ours=False) for name in known}
    return {name: facts for name, facts in stored(doubts).items() if facts}


def restored(facts: StoredFacts) -> dict[str, Known]:
    return {name: Known.from_saved(each) for name, each in facts.items()}
