"""A page as one HTML file that asks for nothing else."""

import base64
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import jinja2
import numpy as np

from factorzoo import __version__
from factorzoo.report import style
from factorzoo.report.page import MAX_ROWS, Chart, Page, Sparkline, TableView, upper_headings

_SPARK_HEIGHT = 40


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
        return [(_path(f"M%d {zero}V%d", across[i], down[i]), colour) for i, colour in sides]
    runs = np.split(np.arange(len(across)), np.flatnonzero(np.diff(across) > 1) + 1)
    lines = (_path("%d %d ", across[run], down[run]).rstrip() for run in runs if len(run))
    return [("".join(f"M{line}" for line in lines), style.BLUE)]


def _path(step: str, across: Any, down: Any) -> str:
    """One formatting of all the points is several times as fast as one of each."""
    return step * len(across) % tuple(np.column_stack([across, down]).ravel().tolist())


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
        spark_paths=_spark_paths,
        spark_height=_SPARK_HEIGHT,
        upper_headings=upper_headings,
        max_rows=MAX_ROWS,
        version=__version__,
    )
    return environment.get_template("report.html")


def _svg(chart: Chart) -> bytes:
    from factorzoo.report.figures import svg

    return svg(chart)


def render_html(page: Page, drawings: Callable[[], Mapping[str, bytes]] = dict) -> str:
    """`drawings` waits for any charts that are being drawn elsewhere, so it is called last."""
    text = _template().render(page=page)
    drawn, charts = drawings(), page.charts

    def image(place: re.Match[str]) -> str:
        picture = base64.b64encode(drawn.get(place[1]) or _svg(charts[place[1]])).decode()
        return f'<img src="data:image/svg+xml;base64,{picture}"'

    return re.sub(r'<img data-chart="([^"]*)"', image, text)
