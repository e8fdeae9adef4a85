"""One count of the work in all of `evaluate`'s steps, for the estimate of the time left."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from factorzoo.commands.common.assets import AssetSet
from factorzoo.commands.evaluate.inputs.returns import ScannedReturns
from factorzoo.commands.evaluate.result import GROUPS
from factorzoo.commands.evaluate.tables.plan import SetSettings
from factorzoo.methods.evaluation.systems import months_needed
from factorzoo.numerics.workers import Workers
from factorzoo.report.progress import Progress


def set_work(size: int) -> float:
    """Of factoring one set. Gathering its entries takes longest, until the sets are very large."""
    return (size + 2) ** 2 * (1 + size / 100)


class Step(NamedTuple):
    """The `set_work` of all the sets that a step goes through, and what it does with each.

    `weight` is the time of that, as a multiple of the time to factor the set.
    """

    label: str
    sets: float
    weight: float


def planned_steps(
    data: ScannedReturns, settings: SetSettings, assets: Sequence[AssetSet]
) -> dict[str, Step]:
    """Each table's step, in the order they run. The weights were fitted to timings."""
    size, remaining = settings.set_size, len(data.groups["remaining"].names)

    def sets(sizes: Sequence[int], groups: Sequence[str] = GROUPS) -> float:
        pools = [(len(data.groups[group].names), settings.limit(group)) for group in groups]
        return sum(
            min(math.comb(anomalies, own), limit) * set_work(own)
            for anomalies, limit in pools
            for own in sizes
        )

    has_panel_c = months_needed(len(data.benchmark.names) + remaining) <= data.months // 2
    sharpe = sets([size, size, remaining] if has_panel_c else [size, size])
    windows, asset_counts = 3, [len(each.returns.names) for each in assets]
    return {
        "predictive": Step("predictions", 2 * (settings.splits + 1) * sets([size]), 1.2),
        "sharpe": Step("Sharpe ratios", sharpe * (2 if data.costs else 1), 2),
        "pricing": Step(
            "pricing of test assets",
            windows * len(assets) * sets([size]),
            3 + sum(asset_counts) / max(len(assets), 1) / 100,
        ),
        # This search ends early for most anomalies: about a tenth of those that remain go on.
        "spanning_check": Step(
            "sets that price each anomaly", sets(range(size + 1), ["remaining"]), 2 + remaining / 80
        ),
        "recursive_sharpe": Step(
            "monthly portfolios", sets(range(size + 1)), 1 + settings.recursive_months / 16
        ),
    }


@dataclass
class CountingWorkers:
    """Workers that report each chunk of sets as it is done. `steps` are in the order they run."""

    workers: Workers
    report: Progress
    steps: Mapping[str, Step]
    label: str = ""
    weight: float = 0.0
    done: float = 0.0
    end_of_step: float = 0.0

    def begin(self, name: str) -> None:
        """What earlier steps did not need of their share counts as done."""
        place = list(self.steps).index(name)
        shares = [each.sets * each.weight for each in self.steps.values()]
        step = self.steps[name]
        self.label, self.weight = f"{place + 1} of {len(shares)}: {step.label}", step.weight
        self.done, self.end_of_step = sum(shares[:place]), sum(shares[: place + 1])
        self._report()

    def grain(self, pieces: int) -> int:
        return self.workers.grain(pieces)

    def map(
        self, function: Callable[[Any, Any], Any], shared: Any, items: Iterable[Any]
    ) -> Iterator[Any]:
        chunks = list(items)
        for chunk, outcome in zip(chunks, self.workers.map(function, shared, chunks), strict=True):
            work = len(chunk) * set_work(chunk.shape[1]) * self.weight
            self.done = min(self.done + work, self.end_of_step)
            self._report()
            yield outcome

    def _report(self) -> None:
        total = sum(step.sets * step.weight for step in self.steps.values())
        self.report(self.label, round(self.done), round(total))
