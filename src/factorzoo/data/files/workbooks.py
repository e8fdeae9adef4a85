"""A workbook's table, with each cell as it would be in a text file."""

import logging
from collections import defaultdict
from pathlib import Path
from typing import Any

import polars as pl

from factorzoo.data.files import archives
from factorzoo.data.files.delimited import Scanned, french_block, is_french
from factorzoo.data.files.headers import column_names, read_header
from factorzoo.data.files.sources import Source
from factorzoo.errors import InputError, listed, require

# fastexcel's names for what an error cell holds. Any other cell that it cannot read is "#ERROR!".
_ERRORS = {
    "NA": "#N/A", "Div0": "#DIV/0!", "Ref": "#REF!", "Value": "#VALUE!", "Num": "#NUM!",
    "Name": "#NAME?", "Null": "#NULL!",
}  # fmt: skip

# Or it prints a warning for every empty column.
logging.getLogger("fastexcel").addHandler(logging.NullHandler())


def read_workbook(path: Path, source: Source) -> Scanned:
    import fastexcel

    archives.check_workbook(path, source)
    try:
        book = fastexcel.read_excel(path)
        sheet = source.sheet or _first_table(book)
        require(
            sheet in book.sheet_names,
            f"{source.label} has no sheet {sheet!r}. Its sheets are {listed(book.sheet_names)}.",
        )
        whole = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string")
        cells, errors = whole.to_arrow_with_errors()
        top = pl.DataFrame(cells)
        rows = [[(cell or "").strip() for cell in row] for row in top.head(200).rows()]
        header = read_header(rows, source.label)
        preamble = "\n".join(" ".join(row) for row in rows[: header.row])
        below = ([(cell or "").strip() for cell in row] for row in top[header.body :].iter_rows())
        height = len(list(french_block(below))) if is_french(preamble) else None
        # Read again below the header: as text, numbers keep only nine decimals.
        body = book.load_sheet(
            sheet, header_row=None, skip_rows=header.body, n_rows=height, schema_sample_rows=None
        ).to_polars()
    except fastexcel.FastExcelError as error:
        raise InputError(f"{source.label} is not a readable workbook. Save it again.") from error
    body.columns = column_names(header.cells, source.label)
    _restore_errors(body, errors.errors if errors else [], header.body)
    others = [name for name in book.sheet_names if name != sheet]
    alerts = [f"Read the sheet {sheet}, and not {listed(others)}."] if others else []
    return Scanned(body.lazy(), preamble, alerts=(*alerts, *header.alerts))


def _first_table(book: Any) -> str:
    """The first visible sheet that is not a cover with a single column of text."""
    ranks = {}
    for name in book.sheet_names:
        sheet = book.load_sheet(name, n_rows=1)  # This parses the whole sheet, so stop early.
        ranks[name] = sheet.visible == "visible", sheet.width > 1
        if all(ranks[name]):
            break
    return str(max(ranks, key=ranks.__getitem__))


def _restore_errors(body: pl.DataFrame, errors: list[Any], first_row: int) -> None:
    """Error cells arrive empty. As text, #N/A is missing and the others are no numbers."""
    texts: dict[int, dict[int, str]] = defaultdict(dict)
    for error in errors:
        row, column = error.offset_position
        text = _ERRORS.get(error.detail.rpartition("(")[2].rstrip(")'"), "#ERROR!")
        if 0 <= row - first_row < body.height and text != "#N/A":
            texts[column][row - first_row] = text
    for column, cells in texts.items():
        restored = body.to_series(column).cast(pl.String).scatter([*cells], [*cells.values()])
        body.replace_column(column, restored)
