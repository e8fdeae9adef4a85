"""Tables for a paper. They need the booktabs package, and long ones longtable."""

import re
import string
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from factorzoo.report.page import Cell, RowGroup, TableView
from factorzoo.report.tex_layout import SIZES, Fitting, SetColumn, fit, total_width
from factorzoo.report.tex_text import escape, width, wrapped

_PAGE_POINTS = 600  # Of the 650 on letter paper with one-inch margins.
_ROWS_IN_LARGE_TYPE = 25
_LINES_IN_A_CELL = 15  # LaTeX breaks no page inside a row, so a longer cell takes several.
_SHARE_TO_STRETCH = 0.6
_NARROW = "tabular", "", "1em"
_CONTINUED = r"\emph{\tablename~\thetable, continued}"


class _Row(NamedTuple):
    """A row's LaTeX, and how many lines it takes."""

    tex: str
    lines: float = 1


def render_latex(view: TableView, command: str = "", label: str | None = None) -> str:
    """A table that fits a 12-point page with one-inch margins. Its label is `tab:COMMAND-NAME`."""
    sizes = SIZES[1:] if view.frame.height > _ROWS_IN_LARGE_TYPE else SIZES
    layout = fit(view, _lettered(view.row_groups()), sizes)
    own = re.sub(r"[^\w-]", "-", f"{command}-{view.name}", flags=re.ASCII).strip("-")
    label = label or f"tab:{own}"
    caption = rf"\caption{{{escape(view.caption)}}}\label{{{label}}}"
    setup = rf"{layout.size.command}\setlength{{\tabcolsep}}{{{layout.size.gap / 2}em}}"
    note = rf"\par\smallskip\noindent{{\footnotesize\raggedright {escape(view.note)}\par}}"
    bodies = [
        list(_body(part, panels, layout.room))
        for part, panels in zip(layout.parts, layout.panels, strict=True)
    ]
    rows = [row for part in layout.parts for row in _head(part)]
    table_lines = sum(row.lines for part in (rows, *bodies) for row in part)
    prose_lines = sum(len(wrapped(text, 36)) for text in (view.caption, view.note))
    if layout.size.leading * table_lines + 14.5 * prose_lines > _PAGE_POINTS:
        lines = [rf"\begingroup{setup}\setlength{{\LTcapwidth}}{{\linewidth}}"]
        lines += _longtables(layout, bodies, caption)
        end = r"\endgroup\bigskip"
    else:
        lines = [r"\begin{table}", caption, rf"\smallskip{setup}", *_tabulars(layout, bodies)]
        end = r"\end{table}"
    if view.note:
        lines.append(note)
    return "\n".join([*lines, end]) + "\n"


def _lettered(groups: list[RowGroup]) -> list[RowGroup]:
    if len(groups) > 26 or any(title.startswith("Panel") for title, _ in groups):
        return groups
    return [
        RowGroup(title and f"Panel {letter}: {title}", rows)
        for letter, (title, rows) in zip(string.ascii_uppercase, groups, strict=False)
    ]


def _alignments(part: Sequence[SetColumn], between: str) -> str:
    sides = "".join("l" if column.tail is None else "r" for column in part)
    return rf"{{@{{\extracolsep{{{between}}}}}{sides}@{{}}}}"


def _is_stretched(part: Sequence[SetColumn], layout: Fitting) -> bool:
    """A table takes the page's width, unless its columns would then stand far apart."""
    return len(layout.parts) > 1 or total_width(part) + len(part) > _SHARE_TO_STRETCH * layout.room


def _tabulars(layout: Fitting, bodies: Sequence[Sequence[_Row]]) -> Iterator[str]:
    for number, (part, body) in enumerate(zip(layout.parts, bodies, strict=True)):
        wide = _is_stretched(part, layout)
        kind, size, between = ("tabular*", r"{\linewidth}", r"\fill") if wide else _NARROW
        yield r"\medskip{\centering" if number else r"{\centering"
        yield rf"\begin{{{kind}}}{size}{_alignments(part, between)}"
        yield from (row.tex for row in (*_head(part), *body))
        yield rf"\bottomrule\end{{{kind}}}\par}}"


def _longtables(layout: Fitting, bodies: Sequence[Sequence[_Row]], caption: str) -> Iterator[str]:
    yield r"\setlength{\LTpost}{0pt}"
    for number, (part, body) in enumerate(zip(layout.parts, bodies, strict=True)):
        spare = (layout.room - total_width(part)) / max(len(part) - 1, 1)
        between = f"{max(spare - 0.01, 0) if _is_stretched(part, layout) else 1:.2f}em"
        head = [row.tex for row in _head(part, fixed=True)]
        continued = rf"\multicolumn{{{len(part)}}}{{@{{}}l}}{{\rlap{{{_CONTINUED}}}}} \\"
        if number:
            yield r"\addtocounter{table}{-1}"
        yield rf"\begin{{longtable}}{_alignments(part, between)}"
        yield from (continued if number else rf"{caption} \\", *head, r"\endfirsthead")
        # With a foot, a table that ends at the bottom of a page would overfill it.
        yield from (continued, *head, r"\endhead", *(row.tex for row in body), r"\bottomrule")
        yield r"\end{longtable}"


def _box(text: str, room: float, place: str, ragged: str, fixed: bool = False) -> str:
    """The text, in a paragraph of its own if it is too wide for one line."""
    if width(text) <= room and not fixed:
        return escape(text, room)
    return rf"\parbox[{place}]{{{room:.1f}em}}{{\{ragged}\strut {escape(text, room)}\strut}}"


def _centred(box: str, first: int, last: int, count: int) -> str:
    edges = ("@{}c" if first == 1 else "c") + ("@{}" if last == count else "")
    return rf"\multicolumn{{{last - first + 1}}}{{{edges}}}{{{box}}}"


def _head(part: Sequence[SetColumn], fixed: bool = False) -> Iterator[_Row]:
    """`fixed` headings set the columns' widths, which longtable would learn only on a later run."""
    yield _Row(r"\toprule", 2)
    if any(column.group for column in part):
        cells, rules, first, lines = [], "", 1, 1
        for title, run in groupby(part, lambda column: column.group):
            under = list(run)
            room, last = total_width(under), first + len(under) - 1
            box = _box(title, room, "b", "centering")
            cells += [_centred(box, first, last, len(part))] if title else [""] * len(under)
            trim = ("l" if first > 1 else "") + ("r" if last < len(part) else "")
            rules += rf"\cmidrule({trim}){{{first}-{last}}}" if title else ""
            first, lines = last + 1, max(lines, len(wrapped(title, room)))
        yield _Row(" & ".join(cells) + rf" \\ {rules}", lines + 0.5)
    labels = [
        _box(column.label, column.width, "b", "raggedright", fixed)
        if column.tail is None
        else _centred(_box(column.label, column.width, "b", "centering", fixed), at, at, len(part))
        for at, column in enumerate(part, 1)
    ]
    lines = max(len(wrapped(column.label, column.width)) for column in part)
    yield _Row(" & ".join(labels) + r" \\ \midrule", lines)


def _body(part: Sequence[SetColumn], groups: Sequence[RowGroup], room: float) -> Iterator[_Row]:
    for number, (title, rows) in enumerate(groups):
        if number:
            yield _Row(r"\addlinespace", 0.5)
        if title:
            line = 0.85 * room  # Italics are wider.
            box = rf"\itshape {_box(title, line, 't', 'raggedright')}"
            cell = rf"\multicolumn{{{len(part)}}}{{@{{}}l@{{}}}}{{{box}}}"
            yield _Row(rf"{cell} \\*", len(wrapped(title, line)))
        for row in rows:
            yield from _rows_of(part, [row[column.name] for column in part])


def _rows_of(part: Sequence[SetColumn], cells: Sequence[Cell]) -> Iterator[_Row]:
    if not any(cell.below for cell in cells):
        yield from _lines(part, [cell.text for cell in cells], r"\\")
        return
    upper, lower = zip(*map(_halves, part, cells), strict=True)
    yield from _lines(part, upper, r"\\*")
    yield from (_Row(tex, lines + 0.2) for tex, lines in _lines(part, lower, r"\\[2pt]"))


def _halves(column: SetColumn, cell: Cell) -> tuple[str, str]:
    """Prose runs on beside the t-statistics, so that they stay right under their estimates."""
    if cell.below:
        return cell.text, cell.below
    first, *rest = wrapped(cell.text, column.width)
    return first.strip(), "".join(rest).strip()


def _lines(part: Sequence[SetColumn], texts: Sequence[str], end: str) -> Iterator[_Row]:
    lines = [wrapped(text, column.width) for text, column in zip(texts, part, strict=True)]
    for first in range(0, max(map(len, lines)), _LINES_IN_A_CELL):
        shown = [cell[first : first + _LINES_IN_A_CELL] for cell in lines]
        cells = [_cell("".join(cell).strip(), c) for cell, c in zip(shown, part, strict=True)]
        yield _Row(f"{' & '.join(cells)} {end}", max(map(len, shown)))


def _cell(text: str, column: SetColumn) -> str:
    padding, padded = column.padding(text)
    if padding and width(text) + padded <= column.width:
        return escape(text, column.width) + padding
    return _box(text, column.width, "t", "raggedright" if column.tail is None else "raggedleft")
