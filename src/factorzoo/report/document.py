"""A page as a LaTeX document, which pdflatex compiles in one run beside its figures' PDF files."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from factorzoo import __version__
from factorzoo.report.latex import render_latex
from factorzoo.report.page import MAX_ROWS, Block, Chart, Column, Page, TableView
from factorzoo.report.tex_text import escape

_ROWS_IN_THE_TEXT = 45
_TEXT_INCHES = 6.5
# Figures are drawn for a screen. On paper their type may be this much smaller.
_FIGURE_SCALE = 0.85
_PREAMBLE = r"""\documentclass[12pt]{article}
\usepackage[margin=1in]{geometry}
\ifdefined\Umathchar\usepackage{fontspec}\else\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\usepackage{booktabs,longtable,graphicx,float}
\usepackage[font=small,labelfont=bf,labelsep=period,tableposition=top]{caption}
\floatplacement{table}{H}
\floatplacement{figure}{H}
\sloppy
\raggedbottom
\begin{document}"""


def figure_file(name: str, kind: str) -> str:
    return f"figure_{name}.{kind}"


def render_document(page: Page, command: str) -> str:
    parts = [_PREAMBLE, *_opening(page, command)]
    long = [view for view in page.tables.values() if view.frame.height > _ROWS_IN_THE_TEXT]
    for section in page.sections:
        parts.append(_heading(section.title))
        parts += [
            escape(f"In the appendix: {block.caption}")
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
    return rf"\section{{{escape(title)}}}"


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
        share = min(_FIGURE_SCALE * block.size[0] / _TEXT_INCHES, 1)
        size = rf"width={share:.2f}\linewidth,height=0.75\textheight,keepaspectratio"
        return (
            "\\begin{figure}\\centering\n"
            f"\\includegraphics[{size}]{{{figure_file(block.name, 'pdf')}}}\n"
            f"\\caption{{{escape(block.caption)}}}\\label{{fig:{command}-{block.name}}}\n"
            "\\end{figure}"
        )
    if isinstance(block, TableView):
        if block.frame.height > MAX_ROWS:
            cut = f"The first {MAX_ROWS:,} of {block.frame.height:,} rows. {block.note}"
            block = replace(block, frame=block.frame.head(MAX_ROWS), note=cut)
        return render_latex(block, command)
    return escape(block)
