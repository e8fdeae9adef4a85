"""The result of the demo."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Self

import polars as pl

from factorzoo.runs import folder
from factorzoo.runs.loading import load
from factorzoo.runs.result import Folder, Result

_PARTS = ("sort", "audit", "vet", "scan", "rank", "select", "combine", "base-rate")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DemoResult(Result):
    """Verdicts on simulated data beside the truth. Alphas and returns are in % a month.

    Attributes:
        story: For each `command`, what it `found`, and the `truth`.
        anomalies: Each anomaly's `true_alpha`, with what `scan` and `rank` made of it.
        verdicts: How often each verdict was `given`, and how often it `missed`.
        prior: The base rate's `forecast` of the prior variance and its `truth`, by month, in %².
        candidate: What `vet` expects of a new signal, and its true mean.
    """

    command: ClassVar[str] = "demo"

    anomalies: pl.DataFrame
    verdicts: pl.DataFrame
    prior: pl.DataFrame
    candidate: Mapping[str, float]
    story: pl.DataFrame
    _parts: Sequence[Result] = ()
    _inputs: Mapping[str, folder.Writer] = field(default_factory=dict)

    @property
    def parts(self) -> dict[str, Result]:
        """Each analysis' full result, by the name of its command."""
        return {part.command: part for part in self._parts}

    def save(self, out: Folder, *, export: str | Sequence[str] = ()) -> Path:
        root = Path(out).expanduser()
        self.check_output(root, export)
        for name, part in self.parts.items():
            part.check_output(root / name, export)
        if self._inputs:
            folder.write_folder(root / "inputs", {"command": "demo inputs"}, self._inputs)
        for name, part in self.parts.items():
            part.save(root / name, export=export)
        return super().save(root, export=export)

    def reopened(self, folder: Path) -> Self:
        kept = [folder / name for name in _PARTS if (folder / name).is_dir()]
        return replace(self, _parts=tuple(map(load, kept)))
