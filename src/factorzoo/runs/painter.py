"""Share the drawing of a report's charts between a command and its second process."""

import sys
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from factorzoo.registry import imported, module_of
from factorzoo.runs.second_process import submit

if TYPE_CHECKING:
    from factorzoo.report.page import Chart

# Loading Matplotlib takes as long as drawing this many charts.
_WORTH_LOADING = 4

# In the command: for each result, the drawings that it waits for.
_orders: dict[object, dict[str, Future[bytes]]] = {}
# In the second process: the charts of the result that it was last sent.
_received: dict[str, "Chart"] = {}


def prepare(command: str) -> None:
    """In the second process: load what drawing needs, while the analysis runs."""
    from factorzoo.report.page import Chart

    _svg(Chart("", "", lambda figure: figure.subplots()))  # This loads the fonts.
    imported("report", module_of(command, "report"))


def order(result: object, fields: Mapping[str, Any], charts: Iterable[str]) -> None:
    """Have the second process begin on these charts of a result, unless it has been asked to."""
    if result not in _orders and submit(_receive, type(result), fields):
        _orders[result] = {name: future for name in charts if (future := submit(_draw, name))}


def collect(result: object, charts: Mapping[str, "Chart"]) -> dict[str, bytes]:
    """The charts that were ordered, as SVG. Instead of waiting, we join in from the other end."""
    orders, drawn = _orders.pop(result, {}), {}
    left = sum(not future.done() for future in orders.values())
    if left > _WORTH_LOADING or "matplotlib.figure" in sys.modules:
        for name in reversed(orders):
            if orders[name].cancel():
                drawn[name] = _svg(charts[name])
    return drawn | {name: future.result() for name, future in orders.items() if name not in drawn}


def _receive(kind: type, fields: Mapping[str, Any]) -> None:
    _received.update(kind(**fields).report().charts)


def _draw(name: str) -> bytes:
    return _svg(_received[name])


def _svg(chart: "Chart") -> bytes:
    from factorzoo.report.figures import svg

    return svg(chart)
