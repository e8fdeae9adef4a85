"""A page as a LaTeX document, which pdflatex compiles in one run beside its figures' PDF files."""

import math
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from factorzoo import __version__
from factorzoo.report.latex import render_latex
from factorzoo.report.page import MAX_ROWS, Block, Chart, Column, FigureKind, Page, TableView
from factorzoo.report.tex_text import escape

_ROWS_IN_THE_TEXT = 45
_INCHES_ACROSS, _INCHES_DOWN, _INCHES_OF_OVERLAP = 6.45, 7.5, 0.2
# Figures are drawn for a screen. On paper their type is smaller, within these limits.
_USUAL_SCALE, _LEAST_SCALE = 0.85, 0.65
_PREAMBLE = r"""\documentclass[12pt]{article}
\usepackage[margin=1in]{geometry}
\ifdefined\Umathchar\usepackage{fontspec}\else\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\usepackage{booktabs,longtable,graphicx,float}
\usepackage[font=small,labelfont=bf,labelsep=period,tableposition=top]{caption}
\floatplacement{table}{H}
\floatplacement{figure}{H}
\sloppy
\raggedbottom
\newcommand{\needroom}{\par\penalty0
  \ifdim\dimexpr\pagegoal-\pagetotal<12\baselineskip\newpage\fi}
\begin{document}"""


def figure_file(name: str, kind: FigureKind) -> str:
    return f"figure_{name}.{kind}"


def render_document(page: Page, command: str) -> str:
    parts = [_PREAMBLE, *_opening(page, command)]
    long = [view for view in page.tables.values() if view.frame.height > _ROWS_IN_THE_TEXT]
    # Counted here, because a \ref would need a second run.
    first_long = len(page.tables) - len(long) + (2 if page.facts else 1)
    for section in page.sections:
        parts.append(_heading(section.title))
        parts += [
            escape(f"Table {first_long + long.index(block)}, in the appendix: {block.caption}")
            if isinstance(block, TableView) and block in long
            else _block(block, command)
            for block in filter(None, section.blocks)
        ]
    if page.references:
        parts.append(r"\section*{References}")
        parts += [
            rf"\noindent\hangindent=2em {escape(work.entry)} \emph{{{escape(work.outlet)}}}."
            for work in sorted(set(page.references))
        ]
    if long:
        parts += [r"\clearpage\appendix", _heading("Long tables")]
        parts += [_block(view, command) for view in long]
    return "\n\n".join([*parts, "\\end{document}\n"])


def _heading(title: str) -> str:
    return rf"\needroom\section{{{escape(title)}}}"


def _opening(page: Page, command: str) -> Iterator[str]:
    yield rf"\begin{{center}}{{\Large {escape(page.title)}\par}}\medskip"
    yield rf"{{\small Made by factorzoo {__version__}}}\end{{center}}"
    yield _heading("Finding")
    yield escape(page.finding)
    if page.facts:
        rows = [(fact.label, fact.value, fact.detail) for fact in page.facts]
        facts = pl.DataFrame(rows, ["label", "value", "detail"], orient="row")
        columns = {"label": Column("Measure"), "value": Column("Value")}
        if any(fact.detail for fact in page.facts):
            columns["detail"] = Column("Remark")
        yield render_latex(TableView("headline", "Headline figures.", facts, columns), command)
    if page.caveats:
        items = "\n".join(rf"\item {escape(caveat)}" for caveat in page.caveats)
        yield f"\\subsection*{{Caveats}}\n\\begin{{itemize}}\n{items}\n\\end{{itemize}}"
    if page.methods:
        yield from (_heading("Methods"), escape(page.methods))


def _block(block: Block, command: str) -> str:
    if isinstance(block, Chart):
        return "\n\n".join(_figures(block, command))
    if isinstance(block, TableView):
        if block.frame.height > MAX_ROWS:
            cut = f"The first {MAX_ROWS:,} of {block.frame.height:,} rows. {block.note}"
            block = replace(block, frame=block.frame.head(MAX_ROWS), note=cut)
        return render_latex(block, command)
    return escape(block)


def _figures(chart: Chart, command: str) -> Iterator[str]:
    """A chart that would be illegible on one page is cut into strips, one to a page."""
    across, down = chart.size
    strips = math.ceil(down * min(_LEAST_SCALE, _INCHES_ACROSS / across) / _INCHES_DOWN)
    height = (down + (strips - 1) * _INCHES_OF_OVERLAP) / strips
    scale = min(_USUAL_SCALE, _INCHES_ACROSS / across, _INCHES_DOWN / height)
    for strip in range(strips):
        top = down - strip * (height - _INCHES_OF_OVERLAP)
        shown = f"viewport=0 {72 * (top - height):.0f} {72 * across:.0f} {72 * top:.0f},clip,"
        size = f"{shown if strips > 1 else ''}width={scale * across:.2f}in"
        caption = rf"\caption{{{escape(chart.caption)}}}\label{{fig:{command}-{chart.name}}}"
        picture = rf"\includegraphics[{size}]{{{figure_file(chart.name, 'pdf')}}}"
        words = r"\ContinuedFloat\caption{Continued.}" if strip else caption
        yield "\n".join([r"\begin{figure}\centering", picture, words, r"\end{figure}"])
