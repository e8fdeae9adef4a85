"""The kinds of value that an option can take. Import nothing heavy here."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

from factorzoo.errors import InputError, listed, require


def split_names(names: str | Iterable[object]) -> list[str]:
    """Names given as a list, or as one text with commas. `(16, 60)` is one name."""
    parts = re.split(r",(?![^(]*\))", names) if isinstance(names, str) else names
    return [str(part).strip() for part in parts if str(part).strip()]


def name_sets(given: str | Iterable[Any] | None) -> list[list[str]]:
    """Each list in a list of lists of names. Text, or a plain list of names, is one list."""
    items = split_names(given) if isinstance(given, str) else list(() if given is None else given)
    if any(isinstance(item, list | tuple) for item in items):
        sets = [split_names(item if isinstance(item, Iterable) else [item]) for item in items]
    else:
        sets = [split_names(items)]
    return [list(dict.fromkeys(names)) for names in sets if names]


def all_names(given: str | Iterable[Any] | None) -> list[str]:
    """The names in any of those lists, each once."""
    return list(dict.fromkeys(name for names in name_sets(given) for name in names))


class Rule:
    """Any value, to be checked where it is used.

    Attributes:
        typed: What the command line turns its text into.
        placeholder: What `--help` shows for the value.
        recorded: Whether the numbers depend on it, so that it belongs in a result's settings.
    """

    typed: ClassVar[Any] = str

    def __init__(self, placeholder: str | None = None, *, recorded: bool = True) -> None:
        self.placeholder, self.recorded = placeholder, recorded

    def checked(self, value: Any, flag: str) -> Any:
        """The value in its one standard form."""
        return value

    def from_command_line(self, value: Any) -> Any:
        """What was typed, as Python would give it."""
        return value


class File(Rule):
    """An input. It is recorded among a result's inputs, with its hash."""

    def __init__(self, placeholder: str = "FILE") -> None:
        super().__init__(placeholder, recorded=False)


class Files(File):
    typed = list[str]


class Text(Rule):
    def checked(self, value: Any, flag: str) -> str:
        require(isinstance(value, str), f"{flag} must be text, not {value!r}.")
        return str(value)


class Names(Rule):
    def checked(self, value: Any, flag: str) -> Any:
        require(isinstance(value, Iterable), f"{flag} takes names, not {value!r}.")
        return value


class NameSets(Names):
    """One list of names, or a list of such lists. On the command line, each mention is one list."""

    typed = list[str]

    def from_command_line(self, value: Any) -> Any:
        return [split_names(names) for names in value] if value else None

    def checked(self, value: Any, flag: str) -> Any:
        sets = name_sets(super().checked(value, flag))
        return sets if len(sets) > 1 else next(iter(sets), None)


class Month(Rule):
    """A bare year stands for its month `year_means`."""

    def __init__(self, year_means: int) -> None:
        super().__init__("YYYY-MM")
        self.year_means = year_means


class Flag(Rule):
    typed = bool

    def checked(self, value: Any, flag: str) -> bool:
        require(not isinstance(value, str), f"{flag} must be True or False, not {value!r}.")
        return bool(value)


class Choice(Rule):
    def __init__(self, *choices: str) -> None:
        super().__init__("|".join(choices))
        self.choices = choices

    def checked(self, value: Any, flag: str) -> str:
        word = str(value).strip().lower()
        require(word in self.choices, f"{flag} is one of {listed(self.choices)}, not {value!r}.")
        return word


class SortChoice(Choice):
    """A named sort, or a number of portfolios."""

    def checked(self, value: Any, flag: str) -> str | int:  # type: ignore[override]
        if str(value).strip().isdecimal():
            return int(Whole(2, 100).checked(int(value), flag))
        return super().checked(value, flag)


@dataclass(frozen=True)
class Number(Rule):
    """From `low` to `high`, without the ends that are `open`. `hint` follows a refusal."""

    low: float = -math.inf
    high: float = math.inf
    open: tuple[float, ...] = (-math.inf, math.inf)
    hint: str = ""
    recorded: bool = True
    placeholder = None
    typed: ClassVar[Any] = float
    noun: ClassVar[str] = "a number"

    def accepts(self, value: Any) -> bool:
        return self.low <= value <= self.high and value not in self.open

    def checked(self, value: Any, flag: str) -> Any:
        if not isinstance(value, Real) or isinstance(value, bool) or not self.accepts(value):
            shown = repr(value) if isinstance(value, str) else value
            raise InputError(f"{flag} must be {self._range()}, not {shown}. {self.hint}".strip())
        return self.typed(value)

    def _range(self) -> str:
        ends = ((self.low, "above", "at least"), (self.high, "below", "at most"))
        limits = [
            f"{strictly if end in self.open else loosely} {end:,}"
            for end, strictly, loosely in ends
            if math.isfinite(end)
        ]
        return f"{self.noun} that is {' and '.join(limits)}" if limits else self.noun


class Whole(Number):
    typed = int
    noun = "a whole number"

    def accepts(self, value: Any) -> bool:
        return super().accepts(value) and value % 1 == 0


class NumberOrText(Rule):
    """A number, or else text such as a column's name. Given `words`, the text must be one."""

    def __init__(self, placeholder: str, number: Number, *words: str) -> None:
        super().__init__(placeholder)
        self.number, self.words = number, words

    def checked(self, value: Any, flag: str) -> Any:
        if not isinstance(value, str):
            return self.number.checked(value, flag)
        try:
            number = float(value)
        except ValueError:
            word = value.strip().lower()
            require(
                not self.words or word in self.words,
                f"{flag} takes {self.number.noun} or {listed(self.words)}, not {value!r}.",
            )
            return word if self.words else value
        return self.number.checked(number, flag)


class Numbers(Rule):
    """Several numbers, as a list or with commas. They come back in order, each once."""

    def __init__(self, each: Number) -> None:
        super().__init__("A,B,...")
        self.each = each

    def checked(self, value: Any, flag: str) -> tuple[Any, ...]:
        try:
            numbers = [float(text) for text in split_names(value)]
        except (TypeError, ValueError):
            numbers = []
        require(numbers, f"{flag} takes numbers with commas between them, not {value!r}.")
        return tuple(sorted({self.each.checked(number, f"Each of {flag}") for number in numbers}))
