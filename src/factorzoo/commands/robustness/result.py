"""The result of `robustness`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import polars as pl

from factorzoo.commands.common.doubts import StoredFacts
from factorzoo.runs.result import Result

REMAINS = pl.col("status") == "remaining"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RobustnessResult(Result):
    """Each anomaly's status in a grid of scans: by model, subperiod, q and training share.

    Attributes:
        anomalies: A row per anomaly, the most robust first: whether it `holds` throughout, whether
            it `always_remains`, in how many scans it was `remaining` and `tested`, its lowest and
            highest alpha in % a month, and its `weakest_t`, the furthest from its usual sign.
            `weakest_net_t` is its lowest `net_t`.
        grid: A row per anomaly and scan: its `status` and `stage`, as `scan` gives them, and its
            `alpha`, `t` and `net_t` in that subperiod under that model.
        scans: A row per scan: its months, the `stages` that ran, and its count of each status.
        known: What was known about the series, by name, where anything was.
        benchmark_known: The same for the models' factors.
        suspects: The series that were left out because an earlier run found them suspect.
    """

    command: ClassVar[str] = "robustness"

    anomalies: pl.DataFrame
    grid: pl.DataFrame
    scans: pl.DataFrame
    known: StoredFacts
    benchmark_known: StoredFacts
    suspects: Sequence[str]

    @property
    def holding(self) -> list[str]:
        """The names of the anomalies that hold throughout, the strongest first."""
        return self.anomalies.filter("holds")["name"].to_list()
