"""The files that `--export` adds to a run."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from factorzoo.data.files.sources import Provenance
from factorzoo.errors import listed, require
from factorzoo.options.rules import split_names
from factorzoo.report.document import figure_file, render_document
from factorzoo.report.latex import render_latex
from factorzoo.report.page import Chart, FigureKind, Page, TableView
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


def with_samples(
    page: Page, window: tuple[str, str] | None, inputs: Sequence[Provenance], factors: Sequence[str]
) -> Page:
    """End each table's note with the sample and the benchmark, since a paper shows it alone."""
    data = ["simulated data" if first.layout == SIMULATED else first.name for first in inputs[:1]]

    def noted(view: TableView) -> TableView:
        said = view.caption + view.note
        dated = re.search(r"\d{4}-\d\d to \d{4}-\d\d", said)
        sample = data + ([" to ".join(window)] if window and not dated else [])
        ending = [f"{'Data' if dated else 'Full sample'}: {', '.join(sample)}."] if sample else []
        if "model" not in said and not all(name in said for name in factors):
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
