"""What a run gives to a paper: single tables, and the files that `--export` adds."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from factorzoo.data.files.sources import Provenance
from factorzoo.errors import listed, require
from factorzoo.options.rules import Text, Whole, split_names
from factorzoo.report.document import figure_file, render_document
from factorzoo.report.latex import render_latex
from factorzoo.report.page import MAX_ROWS, Chart, Column, FigureKind, Page, TableView
from factorzoo.report.provenance import SIMULATED
from factorzoo.runs.folder import Writer

KINDS = ("latex", "xlsx", "pdf", "png")
SINGLE_FILES = {"latex": "report.tex", "xlsx": "report.xlsx"}
_FIGURES: dict[FigureKind, set[str]] = {"pdf": {"pdf", "latex"}, "png": {"png"}}


def export_kinds(export: str | Sequence[str]) -> list[str]:
    kinds = [kind.lower() for kind in split_names(export)]
    unknown = set(kinds) - set(KINDS)
    require(not unknown, f"--export takes any of {listed(KINDS)}, not {listed(unknown)}.")
    return kinds


def table_view(page: Page, tables: Mapping[str, pl.DataFrame], name: str) -> TableView:
    """The report's table of that name, or the one that shows the result's. Else that one, plain."""
    if view := page.tables.get(name):
        return view
    if views := [view for view in page.tables.values() if name in view.shows]:
        return views[0]
    known = dict.fromkeys([*page.tables, *tables])
    require(name in tables, f"The report has no table {name!r}. It has {listed(known, 60)}.")
    frame = tables[name]
    require(frame.height, f"The table {name} is empty in this run.")
    require(
        frame.height <= MAX_ROWS,
        f"The table {name} has {frame.height:,} rows, and LaTeX takes at most {MAX_ROWS:,}. Use "
        "its frame, or the file that a saved run has.",
    )
    filled = [column.name for column in frame if column.count()]
    columns = {column: Column(_as_words(column)) for column in filled}
    return TableView(name, f"{_as_words(name)}.", frame, columns)


def _as_words(name: str) -> str:
    words = name.replace("_", " ")
    return words[0].upper() + words[1:] if len(words) > 1 else words


def styled(view: TableView, caption: str | None, digits: int | None) -> TableView:
    if caption is not None:
        view = replace(view, caption=Text().checked(caption, "caption"))
    return view if digits is None else view.with_digits(Whole(0, 12).checked(digits, "digits"))


def checked_label(label: str | None) -> str | None:
    require(
        label is None or (isinstance(label, str) and re.fullmatch(r"[\w:./+-]+", label, re.ASCII)),
        f"A label takes letters, digits and any of _:./+-, as in 'tab:deciles', not {label!r}.",
    )
    return label


def with_samples(
    page: Page, window: tuple[str, str] | None, inputs: Sequence[Provenance], factors: Sequence[str]
) -> Page:
    """End each table's note with the sample and the benchmark, since a paper shows it alone."""
    data = [] if page.names_its_data else [first.name for first in inputs[:1]]
    if inputs and inputs[0].layout == SIMULATED:
        data = ["simulated data"]

    def noted(view: TableView) -> TableView:
        said = view.caption + view.note
        dated = re.search(r"\d{4}-\d\d to \d{4}-\d\d", said)
        sample = data + ([" to ".join(window)] if window and not dated else [])
        ending = [f"{'Data' if dated else 'Full sample'}: {', '.join(sample)}."] if sample else []
        is_named = page.names_its_models or "model" in said or all(x in said for x in factors)
        if not is_named:
            ending.append(f"Benchmark factors: {listed(factors, 12)}.")
        return replace(view, note=" ".join([view.note, *ending]).strip())

    sections = [
        replace(part, blocks=[noted(x) if isinstance(x, TableView) else x for x in part.blocks])
        for part in page.sections
    ]
    return replace(page, sections=sections)


def export_files(
    kinds: Sequence[str], command: str, page: Page, whole: Page, tables: Mapping[str, pl.DataFrame]
) -> dict[str, Writer]:
    """`page` has the analysis's own exhibits, and `whole` its inputs and settings too."""
    files: dict[str, Callable[[], bytes | str]] = {}
    if "latex" in kinds:
        files[SINGLE_FILES["latex"]] = partial(render_document, whole, command)
        for name, view in page.tables.items():
            files[f"table_{name}.tex"] = partial(render_latex, view, command)
    if "xlsx" in kinds:
        from factorzoo.report.workbook import render_workbook

        files[SINGLE_FILES["xlsx"]] = partial(render_workbook, whole, tables)
    for kind, asked_by in _FIGURES.items():
        for name, chart in page.charts.items() if asked_by & set(kinds) else ():
            files[figure_file(name, kind)] = partial(_figure, chart, kind)
    return {name: partial(_write, render) for name, render in files.items()}


def _figure(chart: Chart, kind: FigureKind) -> bytes:
    from factorzoo.report.figures import chart_bytes

    return chart_bytes(chart, kind)


def _write(render: Callable[[], bytes | str], path: Path) -> None:
    content = render()
    path.write_bytes(content.encode() if isinstance(content, str) else content)
