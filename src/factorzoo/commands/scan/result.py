"""The result of a scan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import polars as pl

from factorzoo.commands.common.doubts import StoredFacts, inherited, restored
from factorzoo.data.files.results import Handover
from factorzoo.data.known import NOTHING
from factorzoo.runs.result import Folder, Result

# The theme of an anomaly that the catalog gives none.
NO_THEME = "No theme"


def checkpoint_path(out: Folder) -> Path:
    return Path(out).expanduser() / ".factorzoo-checkpoint.json"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ScanResult(Result):
    """Which anomalies a benchmark spans.

    Attributes:
        anomalies: Per anomaly: `status`, the `stage` that removed it, its `alpha` over the whole
            window with `t` and `hurdle` (in % a month), its own stage-1 `lfdr` and the running
            `efdr` there, the most clearly spanned `group` that removed it with `group_lfdr`, the
            `reason` if it is untested, and what the catalog says. The status is `spanned` (removed,
            and its alpha is negligible), `removed` (but not shown to be), `remaining` or
            `untested`. `net_alpha` and `net_t` are what a trader keeps, on the side that has the
            alpha and after the mean `cost`, which is null where it is unknown.
        stages: Per group `size`: `candidates`, `groups`, groups `selected`, anomalies `removed`
            and how many of them are `spanned`, the selection's `efdr` (0 if empty) and `cutoff`,
            the removed anomalies' mean own lfdr (`anomaly_lfdr`), and the means over all groups,
            to 0.005.
        other_q: What other levels would have selected among each stage's same candidates.
        histograms: Groups per bin of width 0.01, by lfdr and by running EFDR.
        themes: Counts by theme and status, with the `share_removed` (the spanned included) and the
            `share_spanned` of those tested. Empty without a catalog of themes.
        zoo_returns: The tested series over the window, in decimals.
        benchmark_returns: The benchmark, likewise.
        risk_free: The rate that came with the benchmark, if any.
        remaining_returns: What the scan stands for as an input: each remaining `anomaly`'s return
            (`percent`) and `cost` in each `month`, both in %.
        known: What was known about the tested series, by name, where anything was.
        benchmark_known: The same for the benchmark's factors.
        next_groups: The size of the stage that was not started, if the scan is incomplete.
    """

    command: ClassVar[str] = "scan"

    anomalies: pl.DataFrame
    stages: pl.DataFrame
    other_q: pl.DataFrame
    histograms: pl.DataFrame
    themes: pl.DataFrame
    zoo_returns: pl.DataFrame
    benchmark_returns: pl.DataFrame
    risk_free: pl.DataFrame
    remaining_returns: pl.DataFrame
    known: StoredFacts
    benchmark_known: StoredFacts
    next_groups: int | None

    @property
    def complete(self) -> bool:
        """Whether every stage up to `max_size` ran."""
        return self.next_groups is None

    @property
    def spanned(self) -> list[str]:
        """The names of the anomalies that were removed and whose alphas are negligible."""
        return self._names("spanned")

    @property
    def removed(self) -> list[str]:
        """The names of all the anomalies that a stage removed, the spanned ones included."""
        return self._names("spanned", "removed")

    @property
    def remaining(self) -> list[str]:
        """The names of the anomalies that were tested and not removed."""
        return self._names("remaining")

    @property
    def untested(self) -> list[str]:
        """The names of the series that have gaps, are suspect, or are benchmark factors."""
        return self._names("untested")

    @property
    def group_efdr(self) -> float:
        """The expected share of mistakes among all selected groups. At most q."""
        selected = self.stages["selected"]
        return float((selected * self.stages["efdr"]).sum()) / max(int(selected.sum()), 1)

    @property
    def anomaly_lfdr(self) -> float | None:
        """The mean of the removed anomalies' own lfdrs. It is not an error rate."""
        own = self.anomalies.drop_nulls("stage")["lfdr"]
        return float(own.sum()) / len(own) if len(own) else None

    def handover(self) -> Handover:
        """The remaining anomalies, which the scan's months and its benchmark chose."""
        known = restored(self.known)
        benchmark_until = inherited(restored(self.benchmark_known).values()).chosen_until
        last = max(self.benchmark_returns["month"][-1], benchmark_until or "")
        tested, remaining = len(self.removed) + len(self.remaining), {}
        for name in self.remaining:
            facts = known.get(name, NOTHING)
            until = max(last, facts.chosen_until or "")
            tried = max(facts.tried, tested)
            remaining[name] = replace(facts, tried=tried, chosen_until=until, ours=True)
        return Handover("remaining_returns", remaining)

    def save(self, out: Folder, *, export: str | Sequence[str] = ()) -> Path:
        report = super().save(out, export=export)
        checkpoint_path(out).unlink(missing_ok=True)
        return report

    def _names(self, *statuses: str) -> list[str]:
        return self.anomalies.filter(pl.col("status").is_in(statuses))["name"].to_list()
