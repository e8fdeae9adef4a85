"""The result of `walk_forward`."""

from dataclasses import dataclass
from typing import ClassVar

import polars as pl

from factorzoo.commands.common.record import BacktestResult


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WalkForwardResult(BacktestResult):
    """What each year's scan said, and what its anomalies earned in the year after.

    A `portfolio` is `remaining`, `removed`, `zoo` (both) or `benchmark`. Its `weighting` is
    `equal`, or `tangency`: the best mix of the benchmark's factors and the equally weighted group.
    Returns and alphas are in % a month, Sharpe ratios annual, and errors Newey-West. An error
    needs 36 months.

    Attributes:
        performance: Each portfolio's mean, alpha and Sharpe ratio, each with its standard error.
        differences: The same for `remaining` less each other portfolio, in their common months.
        returns: Monthly returns after any known `cost`, with the anomalies `held` and those
            `missing` a return. A group with no anomalies has no return.
        statuses: Each anomaly's status as of each December: `remaining`, `removed`, `untested`
            (its returns have gaps) or `unpublished`.
        scans: Each December's window and counts, and the `stages` that were run.
        stability: On request, the share of bootstrap scans and of grid scans that remove each
            anomaly of the last December's scan.
        stability_scans: Those scans' settings, and how many anomalies remained in each.
    """

    command: ClassVar[str] = "walk-forward"

    performance: pl.DataFrame
    differences: pl.DataFrame
    returns: pl.DataFrame
    statuses: pl.DataFrame
    scans: pl.DataFrame
    stability: pl.DataFrame
    stability_scans: pl.DataFrame
