"""Fit a table to a page: wrap its headings and prose, then use smaller type, then split it.

Widths are in ems of the table's type.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from factorzoo.report.page import Column, RowGroup, TableView
from factorzoo.report.tex_text import escape, width
from factorzoo.report.wording import MISSING


class TypeSize(NamedTuple):
    """A LaTeX command, with its em and the height of its lines in a 12-point document.

    `gap` is the least space between two columns. Cells wider than `prose` may wrap.
    """

    command: str
    em: float
    leading: float
    gap: float = 0.8
    prose: float = 11.0


SIZES = (
    TypeSize(r"\small", 10.95, 13.6),
    TypeSize(r"\footnotesize", 10.0, 12.0),
    TypeSize(r"\fontsize{9}{11}\selectfont", 9.25, 11.0),
)
# For a table that these keep in one piece, such as ten portfolios and their difference.
_DENSE_SIZES = (
    SIZES[-1]._replace(gap=0.4, prose=6.5),
    TypeSize(r"\fontsize{8}{10}\selectfont", 8.5, 10.0, gap=0.4, prose=6.5),
)
_PAGE_POINTS = 451.0  # A4 less two inches. Letter paper is wider.
_WHOLE_WORD, _LONG_PROSE, _HEADING_WORD = 15.0, 20.0, 9.0
_HEADING_LINES = 3
_BLANKS = {"", MISSING}
_NUMBER = re.compile(r"\(?[−+-]?\d[\d,]*((?:\.\d+)?(?:e[−+]\d+)?%?\)?\**)")


def _shape(ending: str) -> str:
    return re.sub(r"\d", "0", ending)  # All digits are equally wide.


@dataclass(frozen=True)
class SetColumn:
    """A column with its measures.

    Attributes:
        tail: For numbers, the widest text after the units, to which each is padded. Else None.
        body: The width of its widest cell.
        width: The room that it is given. At first, the least that it can be read in.
        gap: The least space between it and the next.
    """

    name: str
    label: str
    group: str
    tail: str | None
    body: float
    width: float
    gap: float = 0.0

    def padding(self, text: str) -> tuple[str, float]:
        """LaTeX to follow a number, so that its point stands under the others, and its width."""
        found = _NUMBER.fullmatch(text)
        if not found or not self.tail or (ending := _shape(found[1])) == self.tail:
            return "", 0
        lack = width(self.tail) - width(ending)
        if Counter(ending) <= Counter(self.tail):
            unseen = "".join((Counter(self.tail) - Counter(ending)).elements())
            return rf"\phantom{{{escape(unseen)}}}", lack
        return rf"\hspace{{{lack:.2f}em}}", lack


class Fitting(NamedTuple):
    """Each part is a tabular of its own, which repeats the columns that name the rows.

    Attributes:
        panels: For each part, the panels that it shows.
    """

    size: TypeSize
    parts: list[list[SetColumn]]
    panels: list[Sequence[RowGroup]]

    @property
    def room(self) -> float:
        return _PAGE_POINTS / self.size.em


def total_width(columns: Sequence[SetColumn]) -> float:
    return sum(column.width + column.gap for column in columns) - columns[-1].gap


def fit(view: TableView, groups: Sequence[RowGroup], sizes: Sequence[TypeSize] = SIZES) -> Fitting:
    """The table in one part if it can be. Otherwise each panel keeps only the columns it fills."""
    whole = _fewest_parts([(view, groups)], sizes)
    if len(whole.parts) == 1:
        return whole
    if len((dense := _fewest_parts([(view, groups)], _DENSE_SIZES)).parts) == 1:
        return dense
    if len(groups) < 2:
        return whole
    runs = groupby(groups, lambda group: _filled_columns(view, group))
    return _fewest_parts([(replace(view, columns=own), list(run)) for own, run in runs], sizes)


def _filled_columns(view: TableView, group: RowGroup) -> dict[str, Column]:
    return {
        name: column
        for place, (name, column) in enumerate(view.text_columns.items())
        if not place or any(row[name].text not in _BLANKS or row[name].below for row in group.rows)
    }


def _fewest_parts(
    pieces: Sequence[tuple[TableView, Sequence[RowGroup]]], sizes: Sequence[TypeSize]
) -> Fitting:
    """The fewest parts that hold the pieces, in the largest type that allows so few."""
    layouts = [Fitting(size, [], []) for size in sizes]
    for view, groups in pieces:
        columns = [_measured(view, name, groups, sizes[0].prose) for name in view.text_columns]
        for layout in layouts:
            spaced = [replace(column, gap=layout.size.gap) for column in columns]
            parts = _split(spaced, _key_count(spaced, groups), layout.room)
            layout.parts.extend(parts)
            layout.panels.extend([groups] * len(parts))
    best = min(layouts, key=lambda layout: len(layout.parts))
    return best._replace(parts=[_widened(part, best.room) for part in best.parts])


def _longest_word(text: str) -> float:
    return max(map(width, text.split(" ")))


def _measured(view: TableView, name: str, groups: Sequence[RowGroup], prose: float) -> SetColumn:
    column = view.columns[name]
    texts = {text for _, rows in groups for row in rows for text in row[name][1:]}
    numbers = [found for text in texts if (found := _NUMBER.fullmatch(text))]
    words = len(texts - _BLANKS) - len(numbers)
    tail = None
    if view.is_numeric(name) or (len(numbers) > words and name != next(iter(view.columns))):
        tail = max(sorted({_shape(found[1]) for found in numbers}), key=width, default="")
    plain = SetColumn(name, column.label, column.group, tail, 0, 0)
    least = body = max((width(text) + plain.padding(text)[1] for text in texts), default=0)
    if body > prose:
        word = min(max(map(_longest_word, texts)), _WHOLE_WORD)
        least = max(word, min(max(prose, body / 5), _LONG_PROSE))
    neighbours = sum(other.group == column.group for other in view.text_columns.values())
    for heading, sharing in ((column.label, 1), (column.group, neighbours)):
        word = min(_longest_word(heading), _HEADING_WORD)
        least = max(least, min(max(word, width(heading) / _HEADING_LINES) / sharing, _LONG_PROSE))
        least = max([least, *map(width, heading)])  # No line is narrower than a character.
    return replace(plain, body=body, width=math.ceil(10 * max(least, 1)) / 10)


def _key_count(columns: Sequence[SetColumn], groups: Sequence[RowGroup]) -> int:
    """The first column names the rows, with the second if it cannot tell them apart alone."""
    first, *others = columns
    labels = [(title, row[first.name].text) for title, rows in groups for row in rows]
    helps = len(set(labels)) < len(labels) and len(others) > 1 and not others[0].tail
    return 2 if helps and total_width(columns[:2]) < _LONG_PROSE else 1


def _split(columns: list[SetColumn], keys: int, room: float) -> list[list[SetColumn]]:
    """Parts of about equal width. Columns under one heading stay together where they can."""
    if total_width(columns) <= room:
        return [columns]
    named, units = columns[:keys], []
    for title, run in groupby(columns[keys:], lambda column: column.group):
        together = list(run)
        whole = title and total_width(named + together) <= room
        units += [together] if whole else [[column] for column in together]

    def packed(limit: float) -> list[list[SetColumn]]:
        parts = [named + units[0]]
        for unit in units[1:]:
            if total_width(parts[-1] + unit) > limit:
                parts.append(list(named))
            parts[-1] += unit
        return parts

    return min((packed(room * tenths / 10) for tenths in range(5, 11)), key=len)


def _widened(columns: list[SetColumn], room: float) -> list[SetColumn]:
    """Share out the spare room: among the cells that would wrap, and then among the headings."""
    for wish in (lambda column: column.body, _heading_wish):
        needs = [max(min(wish(column), room) + 0.1 - column.width, 0) for column in columns]
        spare = room - total_width(columns)
        for place in sorted(range(len(columns)), key=needs.__getitem__):
            # Small needs are met first, with at most half, so that names stay whole beside prose.
            last = needs[place] == max(needs) and needs.count(needs[place]) == 1
            extra = math.floor(10 * max(min(needs[place], spare / (1 if last else 2)), 0)) / 10
            columns[place] = replace(columns[place], width=columns[place].width + extra)
            spare -= extra
    return columns


def _heading_wish(column: SetColumn) -> float:
    """One line for a short heading, and two for a long one."""
    whole = width(column.label)
    return whole if whole < 6 else min(whole, (whole + _longest_word(column.label)) / 2)
