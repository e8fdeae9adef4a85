"""What the exhibits share: the sets to evaluate, and the record of what could not be made."""

from dataclasses import dataclass, field
from itertools import product
from typing import Any

from factorzoo.commands.evaluate.inputs.returns import ScannedReturns
from factorzoo.commands.evaluate.result import GROUPS
from factorzoo.data.series.returns import Returns
from factorzoo.methods.evaluation.sets import Sets, choose_sets
from factorzoo.methods.evaluation.summaries import without_singular
from factorzoo.numerics.arrays import Floats
from factorzoo.numerics.workers import Workers
from factorzoo.runs.result import LeftOut

Row = dict[str, Any]


@dataclass(frozen=True)
class SetSettings:
    set_size: int
    draws: int
    max_sets: int
    splits: int
    recursive_months: int
    seed: int

    def limit(self, group: str) -> int:
        """The most sets of one size that stand for this group."""
        return self.draws if group == "removed" else self.max_sets


@dataclass(eq=False)
class Plan:
    data: ScannedReturns
    settings: SetSettings
    workers: Workers
    not_made: list[tuple[str, str]] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    _sets: dict[tuple[str, int], Sets] = field(default_factory=dict)

    def pool(self, group: str) -> Returns:
        """The anomalies of a group. The group `benchmark` has none."""
        groups = self.data.groups
        return groups[group] if group in groups else self.data.benchmark.select([])

    def sets(self, group: str, size: int) -> Sets:
        if (group, size) not in self._sets:
            count, limit = len(self.pool(group).names), self.settings.limit(group)
            self._sets[group, size] = choose_sets(count, size, limit, self.settings.seed)
        return self._sets[group, size]

    def choose_all_sets(self, workers: Workers) -> None:
        """Side by side, since a draw of many sets takes about as long as a step's work on them."""
        wanted = product(GROUPS, range(self.settings.set_size + 1))
        list(workers.map(lambda plan, which: plan.sets(*which), self, wanted))

    def groups_with(self, size: int, exhibit: str, remedy: bool = True) -> list[str]:
        """The groups that have `size` anomalies. The others are recorded as not made."""
        for group in GROUPS:
            count = len(self.pool(group).names)
            advice = f" Use --set-size {count}." if remedy and count else ""
            self.possible(
                count >= size,
                exhibit,
                f"Sets of {size} need as many {group} anomalies, and there are {count}.{advice}",
            )
        return [group for group in GROUPS if len(self.pool(group).names) >= size]

    def possible(self, condition: bool, exhibit: str, reason: str) -> bool:
        """The condition. If it fails, the exhibit is recorded as not made, for this reason."""
        if not condition:
            self.not_made.append((exhibit, reason))
        return condition

    def usable(self, values: Floats, exhibit: str, group: str) -> Floats:
        """The values of sets that are not singular, along the last axis. The rest are counted."""
        kept = without_singular(values)
        reason = "Their returns are linearly dependent in these months."
        lost = values.shape[-1] - kept.shape[-1]
        self.left_out.append((f"{exhibit}: sets of {group} anomalies", lost, reason))
        return kept


def set_counts(sets: Sets, values: Floats) -> Row:
    """How many sets a figure rests on, and whether they are a sample."""
    return {"combinations": values.shape[-1], "sampled": sets.sampled}
