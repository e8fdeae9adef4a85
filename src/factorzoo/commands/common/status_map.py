"""A heat map of many anomalies' statuses in many scans."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from factorzoo.report import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COLOURS = {**style.STATUS, "unpublished": "white"}
# Beyond this many rows, names would overlap or the figure would outgrow a page.
_MOST_NAMED = 250


def map_size(anomalies: int) -> tuple[float, float]:
    return 8.0, 1.6 + 0.125 * anomalies if anomalies <= _MOST_NAMED else 9.0


def draw_statuses(
    figure: "Figure", statuses: pl.DataFrame, order: Sequence[str], left: float = -0.5
) -> "Axes":
    """A row per name in `order`, whose rows of `statuses` are its cells, from x = `left` on."""
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    rows = statuses.sort(pl.col("name").cast(pl.Enum(order)), maintain_order=True)
    codes = rows["status"].cast(pl.Enum(list(COLOURS))).to_physical().to_numpy()
    codes = codes.reshape(len(order), -1)
    axes = figure.subplots()
    axes.imshow(
        codes,
        cmap=ListedColormap(list(COLOURS.values())),
        vmin=-0.5,
        vmax=len(COLOURS) - 0.5,
        aspect="auto",
        interpolation="none",
        extent=(left, left + codes.shape[1], len(order) - 0.5, -0.5),
    )
    named = order if len(order) <= _MOST_NAMED else []
    axes.set_yticks(range(len(named)), named, fontsize=7)
    axes.tick_params(length=0)
    axes.grid(False)
    shown = [name for code, name in enumerate(COLOURS) if np.any(codes == code)]
    keys = [Patch(facecolor=COLOURS[name], edgecolor=style.GREY, label=name) for name in shown]
    figure.legend(handles=keys, loc="outside upper center", ncols=4)
    return axes
