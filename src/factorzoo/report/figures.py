"""Draw charts with Matplotlib, leaving the user's own settings and pyplot alone."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager, ticker
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from factorzoo.report import style
from factorzoo.report.page import Chart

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


def figure_bytes(figure: Figure, kind: str, dpi: int = 200) -> bytes:
    """The figure as an SVG, PDF or PNG file."""
    file = io.BytesIO()
    with _styled(), warnings.catch_warnings():
        if kind == "svg":  # The browser draws the text, with its own fonts.
            warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(file, format=kind, dpi=dpi, metadata=_UNDATED[kind])
    return file.getvalue()
