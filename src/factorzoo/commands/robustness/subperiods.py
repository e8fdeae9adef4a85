"""The stretches of months that are scanned apart."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from factorzoo.data.files.months import format_month, format_span, parse_month
from factorzoo.data.series.returns import Returns
from factorzoo.data.series.window import choose_window
from factorzoo.errors import require
from factorzoo.options.rules import Whole, split_names
from factorzoo.stats.alphas import MIN_MONTHS

Subperiods: TypeAlias = int | str | Sequence[str]

_PARTS = Whole(1, 20, hint="To name the subperiods, write them as in 1985:2004,2005:2024.")


class Subperiod(NamedTuple):
    first: int
    last: int

    @property
    def label(self) -> str:
        if self.first % 12 == 0 and self.last % 12 == 11:
            return f"{format_month(self.first)[:4]}–{format_month(self.last)[:4]}"
        return format_span(self.first, self.last)


def choose_subperiods(
    given: Subperiods | None, zoo: Returns, factors: Returns, start: str | None, end: str | None
) -> list[Subperiod]:
    """Those that are named, or else the whole window and its equal parts."""
    if isinstance(given, str) and given.strip().isdecimal():
        given = int(given)
    if isinstance(given, str | list | tuple):
        require(
            start is None and end is None,
            "Give --start and --end, or named --subperiods, not both.",
        )
        chosen = [_parsed(text) for text in split_names(given)]
        require(chosen, f"--subperiods is empty. {_PARTS.hint}")
        for subperiod in chosen:
            require(
                subperiod.first >= max(zoo.first, factors.first)
                and subperiod.last <= min(zoo.last, factors.last),
                f"The subperiod {subperiod.label} is not within both {zoo.label} "
                f"({format_span(zoo.first, zoo.last)}) and the months that all factors have "
                f"({format_span(factors.first, factors.last)}). Change --subperiods.",
            )
            choose_window(zoo, factors, *map(format_month, subperiod))
    else:
        parts = _PARTS.checked(2 if given is None else given, "--subperiods")
        first, last = choose_window(zoo, factors, start, end)
        edges = [first + (last + 1 - first) * part // parts for part in range(parts + 1)]
        chosen = [Subperiod(first, last), *(Subperiod(a, b - 1) for a, b in pairwise(edges))]
    for first, last in chosen:
        require(
            last + 1 - first >= MIN_MONTHS,
            f"{format_span(first, last)} has {last + 1 - first} months, and an alpha needs "
            f"{MIN_MONTHS}. Use fewer or longer --subperiods.",
        )
    return list(dict.fromkeys(chosen))


def _parsed(text: str) -> Subperiod:
    start, colon, end = text.partition(":")
    require(colon, f"--subperiods: {text!r} has no colon. {_PARTS.hint}")
    first = parse_month(start.strip(), "--subperiods", year_means=1)
    last = parse_month(end.strip(), "--subperiods", year_means=12)
    require(first <= last, f"--subperiods: {text} ends before it starts. Swap its two months.")
    return Subperiod(first, last)
