"""A page as one HTML file that asks for nothing else."""

import base64
from collections.abc import Sequence
from functools import cache
from typing import Any

import jinja2
import numpy as np

from factorzoo import __version__
from factorzoo.report import figures, style
from factorzoo.report.page import MAX_ROWS, Chart, Page, Sparkline, TableView, upper_headings

_SPARK_HEIGHT = 40


def _image(chart: Chart) -> str:
    svg = figures.figure_bytes(figures.draw(chart), "svg", dpi=150)
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def _spark_paths(values: Sequence[float | None], scale: Sparkline) -> list[tuple[str, str]]:
    """SVG paths and their colours, one unit across per value. Gaps stay open."""

    def height(value: Any) -> Any:
        share = (np.clip(value, scale.low, scale.high) - scale.low) / (scale.high - scale.low or 1)
        return np.rint(_SPARK_HEIGHT * (1 - share)).astype(int)

    points = np.array(values, dtype=float)
    across = np.flatnonzero(np.isfinite(points))
    down, zero = height(points[across]), height(0.0)
    if scale.bars:
        sides = ((down < zero, style.BLUE), (down > zero, style.ORANGE))
        return [
            ("".join(f"M{x} {zero}V{y}" for x, y in zip(across[i], down[i], strict=True)), colour)
            for i, colour in sides
        ]
    moves = np.where(np.diff(across, prepend=-2) > 1, "M", " ").tolist()
    steps = zip(moves, across.tolist(), down.tolist(), strict=True)
    return [("".join(f"{move}{x} {y}" for move, x, y in steps), style.BLUE)]


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("factorzoo.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["chart"] = lambda block: isinstance(block, Chart)
    environment.tests["table"] = lambda block: isinstance(block, TableView)
    environment.globals.update(
        image=_image,
        spark_paths=_spark_paths,
        spark_height=_SPARK_HEIGHT,
        upper_headings=upper_headings,
        max_rows=MAX_ROWS,
        version=__version__,
    )
    return environment.get_template("report.html")


def render_html(page: Page) -> str:
    return _template().render(page=page)
