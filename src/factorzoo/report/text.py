"""A page's summary as plain text, for terminals and logs."""

import re
import textwrap

from factorzoo.report.page import Page, TableView

_WIDTH = 100
_MAX_ROWS = 15


def printable(text: str) -> str:
    """Text without control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "�", text)


def _wrapped(paragraph: str) -> str:
    return textwrap.fill(paragraph, _WIDTH, break_long_words=False, break_on_hyphens=False)


def _table(view: TableView) -> str:
    columns = view.text_columns
    top = TableView(view.name, view.caption, view.frame.head(_MAX_ROWS), columns)
    rows = [[column.label for column in columns.values()], *top.text_rows()]
    formats = [
        f"{'>' if view.is_numeric(name) else '<'}{max(len(row[i]) for row in rows)}"
        for i, name in enumerate(columns)
    ]
    lines = ["  " + "  ".join(map(format, row, formats)).rstrip() for row in rows]
    rest = view.frame.height - _MAX_ROWS
    return "\n".join([*lines, *([f"  and {rest:,} more rows"] if rest > 0 else [])])


def render_text(page: Page) -> str:
    width = max((len(fact.label) for fact in page.facts), default=0)
    facts = "\n".join(
        f"  {fact.label:<{width}}  {fact.value}" + (f"  ({fact.detail})" if fact.detail else "")
        for fact in page.facts
    )
    table = _table(page.summary_table) if page.summary_table else ""
    parts = [page.title, _wrapped(page.finding), facts, table, *map(_wrapped, page.caveats)]
    return printable("\n\n".join(filter(None, parts)))
