"""A page's summary as plain text, for terminals and logs."""

import re
import textwrap

from factorzoo.report.page import Page, TableView, upper_headings
from factorzoo.report.wording import counted

_WIDTH = 100
_MAX_ROWS = 15


def printable(text: str) -> str:
    """Text without control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "�", text)


def _wrapped(paragraph: str) -> str:
    return textwrap.fill(paragraph, _WIDTH, break_long_words=False, break_on_hyphens=False)


def _table(view: TableView) -> str:
    columns = view.text_columns
    # A line is a row of cells, or the title of a panel.
    lines: list[list[str] | str] = [[column.label for column in columns.values()]]
    if upper := upper_headings(columns.values()):
        lines.insert(0, [cell for title, span in upper for cell in [title, *[""] * (span - 1)]])
    for title, rows in view.row_groups(_MAX_ROWS):
        lines += [title] if title else []
        for row in rows:
            lines.append([row[name].text for name in columns])
            if any(below := [row[name].below for name in columns]):
                lines.append(below)
    cells = [line for line in lines if isinstance(line, list)]
    formats = [
        f"{'>' if view.is_numeric(name) else '<'}{max(len(row[i]) for row in cells)}"
        for i, name in enumerate(columns)
    ]
    texts = [
        f"{line}:" if isinstance(line, str) else "  ".join(map(format, line, formats))
        for line in lines
    ]
    rest = view.frame.height - _MAX_ROWS
    texts += [f"and {counted(rest, 'more row')}"] if rest > 0 else []
    return "\n".join(f"  {text}".rstrip() for text in texts)


def render_text(page: Page) -> str:
    width = max((len(fact.label) for fact in page.facts), default=0)
    facts = "\n".join(
        f"  {fact.label:<{width}}  {fact.value}" + (f"  ({fact.detail})" if fact.detail else "")
        for fact in page.facts
    )
    table = _table(page.summary_table) if page.summary_table else ""
    parts = [page.title, _wrapped(page.finding), facts, table, *map(_wrapped, page.caveats)]
    return printable("\n\n".join(filter(None, parts)))
