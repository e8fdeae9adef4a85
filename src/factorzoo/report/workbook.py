"""A result as one Excel workbook: the report on the first sheet, then each table whole."""

import datetime
import io
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl
import xlsxwriter

from factorzoo.report.page import MAX_ROWS, Page, TableView

MAX_CELLS = 1_000_000
_MAX_COLUMNS, _MAX_CHARACTERS, _MAX_SHEET_NAME = 16_384, 32_767, 31
_CUT = " [cut: the CSV file has the rest]"
_PROSE_COLUMNS, _PROSE_CHARACTERS, _LINE_POINTS = 8, 115, 15


class _Sheet:
    """Writes rows downwards. Text is always stored as text, never as a formula, link or number."""

    def __init__(self, book: Any, name: str) -> None:
        self.book, self.cells, self.row = book, book.add_worksheet(name[:_MAX_SHEET_NAME]), 0
        self._looks: dict[tuple[tuple[str, Any], ...], Any] = {}

    def look(self, **look: Any) -> Any:
        key = tuple(look.items())
        if key not in self._looks:
            self._looks[key] = self.book.add_format(look)
        return self._looks[key]

    def put(self, column: int, value: Any, **look: Any) -> None:
        if value is None or value != value:
            return
        if isinstance(value, bool):
            self.cells.write_boolean(self.row, column, value, self.look(**look))
        elif isinstance(value, int | float) and math.isfinite(value):
            self.cells.write_number(self.row, column, value, self.look(**look))
        else:
            self._put_text(column, str(value), self.look(**look | {"num_format": "@"}))

    def _put_text(self, column: int, text: str, look: Any) -> None:
        if len(text) > _MAX_CHARACTERS:
            text = text[: _MAX_CHARACTERS - len(_CUT)] + _CUT
        if text.startswith("<r>"):  # XlsxWriter would take it for its own markup.
            self.cells.write_rich_string(self.row, column, text[0], text[1], text[2:], look)
        else:
            self.cells.write_string(self.row, column, text, look)

    def line(self, values: Iterable[Any], **look: Any) -> None:
        for column, value in enumerate(values):
            self.put(column, value, **look)
        self.row += 1

    def paragraph(self, text: str, **look: Any) -> None:
        if text:
            look |= {"text_wrap": True, "valign": "top"}
            self.cells.merge_range(self.row, 0, self.row, _PROSE_COLUMNS - 1, "", self.look())
            lines = math.ceil(len(text) / _PROSE_CHARACTERS)
            self.cells.set_row(self.row, min(_LINE_POINTS * lines, 409))
            self.line([text], **look)


def render_workbook(page: Page, tables: Mapping[str, pl.DataFrame]) -> bytes:
    file = io.BytesIO()
    book = xlsxwriter.Workbook(file, {"in_memory": True})
    # With no time of day in it, the same result is the same file.
    book.set_properties({"created": datetime.datetime(2000, 1, 1)})
    _write_report(_Sheet(book, "Report"), page)
    for name, table in tables.items():
        _write_table(_Sheet(book, name), name, table)
    book.close()
    return file.getvalue()


def _write_table(sheet: _Sheet, name: str, table: pl.DataFrame) -> None:
    if table.height * table.width > MAX_CELLS or table.width > _MAX_COLUMNS:
        size = f"{table.height:,} rows and {table.width:,} columns"
        sheet.line([f"With {size}, this table is too large for the workbook. It is in {name}.csv."])
        return
    sheet.line(table.columns, bold=True, bottom=1)
    for row in table.iter_rows():
        sheet.line(row)
    sheet.cells.freeze_panes(1, 1)
    for place, column in enumerate(table.head(MAX_ROWS)):
        texts = [column.name, *(column.drop_nulls() if column.dtype == pl.String else [])]
        sheet.cells.set_column(place, place, min(max(10, *map(len, texts)) + 2, 50))


def _write_report(sheet: _Sheet, page: Page) -> None:
    sheet.cells.hide_gridlines(2)
    sheet.cells.set_column(0, 0, 36)
    sheet.cells.set_column(1, 40, 14)
    sheet.paragraph(page.title, bold=True)
    sheet.paragraph(page.finding)
    sheet.row += 1
    for fact in page.facts:
        detail = f" ({fact.detail})" if fact.detail else ""
        sheet.paragraph(f"{fact.label}: {fact.value}{detail}")
    references = [f"{work.entry} {work.outlet}." for work in sorted(set(page.references))]
    parts = [(section.title, section.blocks) for section in page.sections]
    closing = [("Methods", [page.methods]), ("References", references)]
    for title, blocks in (("Caveats", page.caveats), *parts, *closing):
        if shown := [block for block in blocks if block and isinstance(block, str | TableView)]:
            sheet.row += 1
            sheet.paragraph(title, bold=True)
            for block in shown:
                if isinstance(block, str):
                    sheet.paragraph(block)
                else:
                    _write_view(sheet, block)


def _write_view(sheet: _Sheet, view: TableView) -> None:
    columns = view.text_columns
    sheet.paragraph(view.caption, italic=True)
    for place, (name, column) in enumerate(columns.items()):
        label = f"{column.group}: {column.label}" if column.group else column.label
        side = "right" if view.is_numeric(name) else "left"
        sheet.put(place, label, bold=True, bottom=1, text_wrap=True, align=side)
    sheet.row += 1
    for title, rows in view.row_groups(MAX_ROWS):
        sheet.paragraph(title, italic=True)
        for row in rows:
            cells = [row[name] for name in columns]
            for place, cell in enumerate(cells):
                value = cell.text if isinstance(cell.value, bool) else cell.value
                sheet.put(place, value, num_format=_number_format(cell.text))
            sheet.row += 1
            if any(cell.below for cell in cells):
                sheet.line([cell.below or None for cell in cells], align="right")
    if view.frame.height > MAX_ROWS:
        sheet.paragraph(f"The first {MAX_ROWS:,} of {view.frame.height:,} rows.")
    sheet.paragraph(view.note, font_size=9)
    sheet.row += 1


def _number_format(shown: str) -> str:
    """Excel's format for a number that the report shows as this text."""
    found = re.fullmatch(r"[−+]?([\d,]+)(\.\d+)?(%?)", shown)
    if not found:
        return "General"
    whole, decimals, sign = found.groups("")
    return ("#,##0" if "," in whole else "0") + re.sub(r"\d", "0", decimals) + sign
