"""Draw charts with Matplotlib, leaving the user's own settings and pyplot alone."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager, ticker
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from factorzoo.report import style
from factorzoo.report.page import Chart, FigureKind

_WIDE_FONTS = (
    "Noto Sans CJK JP", "Noto Sans CJK SC", "Microsoft YaHei", "Malgun Gothic", "Hiragino Sans",
    "PingFang SC", "Arial Unicode MS",
)  # fmt: skip
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


@cache
def _settings() -> dict[Any, Any]:
    installed = set(font_manager.fontManager.get_font_names())
    fonts = ["DejaVu Sans", *[name for name in _WIDE_FONTS if name in installed][:1], "sans-serif"]
    # From Matplotlib's defaults, so that the user's own style cannot garble a report.
    plain = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    return plain | {**style.RC, "font.family": fonts, "axes.prop_cycle": cycler(color=style.CYCLE)}


@contextmanager
def _styled() -> Iterator[None]:
    with mpl.rc_context(_settings()):
        yield


@contextmanager
def _unwarned_of_glyphs() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


class StyledFigure(Figure):
    """Keeps its look wherever it is drawn, because Matplotlib makes tick labels only then."""

    def draw(self, renderer: Any) -> None:
        with _styled():
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        return figure_bytes(self, "png", dpi=110)


def draw(chart: Chart) -> Figure:
    with _styled():
        figure = StyledFigure(figsize=chart.size, layout="constrained")
        chart.draw(figure)
        for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
            # Matplotlib labels log axes in mathtext, which is switched off.
            if isinstance(axis.get_major_formatter(), ticker.LogFormatterMathtext):
                axis.set_major_formatter("{x:,.10g}")
            if isinstance(axis.get_minor_formatter(), ticker.LogFormatterMathtext):
                axis.set_minor_formatter(ticker.LogFormatter(minor_thresholds=(1, 0.4)))
    return figure


def figure_bytes(figure: Figure, kind: FigureKind, dpi: int = 200) -> bytes:
    """The figure as an SVG, PDF or PNG file."""
    file = io.BytesIO()
    # In an SVG the browser draws the text, with its own fonts.
    with _styled(), _unwarned_of_glyphs() if kind == "svg" else nullcontext():
        figure.savefig(file, format=kind, dpi=dpi, metadata=_UNDATED[kind])
    return file.getvalue()


def chart_bytes(chart: Chart, kind: FigureKind, dpi: int = 200) -> bytes:
    """The chart as a file. Left to `savefig`, its layout would cost a second drawing."""
    figure = draw(chart)
    with _styled(), _unwarned_of_glyphs():
        if layout := figure.get_layout_engine():
            layout.execute(figure)
        figure.set_layout_engine(None)
    return figure_bytes(figure, kind, dpi)


def svg(chart: Chart) -> bytes:
    return chart_bytes(chart, "svg", dpi=150)
