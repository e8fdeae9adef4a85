"""The heat map of a grid of scans."""

from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from factorzoo.commands.common.status_map import draw_statuses
from factorzoo.commands.robustness.result import RobustnessResult
from factorzoo.commands.robustness.views import short_periods

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# In characters: the width of the map, and that of a period's label.
_MAP_WIDTH, _PERIOD_WIDTH = 80, 10


def heat_map(result: RobustnessResult, rows: int, figure: "Figure") -> None:
    names = result.anomalies["name"].head(rows).to_list()
    axes = draw_statuses(figure, result.grid.filter(pl.col("name").is_in(names)), names, left=0)
    blocks = [key for key, _ in groupby(result.scans.select("model", "subperiod").rows())]
    width = result.scans.height // len(blocks)
    edges = np.arange(len(blocks)) * width
    upright = all(max(len(model), _PERIOD_WIDTH) <= _MAP_WIDTH / len(blocks) for model, _ in blocks)
    short = short_periods(result)
    labels = [("\n" if upright else ", ").join([model, short[period]]) for model, period in blocks]
    axes.set_xticks(edges + width / 2, labels, fontsize=8, rotation=0 if upright else 90)
    axes.tick_params(labeltop=True, labelbottom=False)
    for at, edge in enumerate(edges[1:], 1):
        axes.axvline(edge, color="white", linewidth=1 if blocks[at][0] == blocks[at - 1][0] else 4)
