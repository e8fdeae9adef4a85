"""The finished stages of a scan, kept in its output folder until the scan is saved."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from factorzoo import __version__
from factorzoo.commands.common.inputs import Windowed
from factorzoo.commands.scan.result import checkpoint_path
from factorzoo.methods.scan.histograms import Distribution
from factorzoo.methods.scan.stages import LevelOutcome, Removal, ScanSettings, StageOutcome
from factorzoo.runs.folder import writing
from factorzoo.runs.result import Folder


@dataclass(frozen=True)
class Checkpoint:
    """`key` covers the returns, the settings and the version: if any differs, nothing resumes."""

    path: Path
    key: str

    @classmethod
    def of(cls, out: Folder, data: Windowed, settings: ScanSettings) -> "Checkpoint":
        names = data.tested.names, data.benchmark.names
        digest = hashlib.sha256(repr((__version__, settings, data.tested.first, names)).encode())
        digest.update(data.tested.values.tobytes())
        digest.update(data.benchmark.values.tobytes())
        return cls(checkpoint_path(out), digest.hexdigest())

    def read(self) -> list[StageOutcome]:
        """The finished stages. A file that is damaged, or has another layout, holds none."""
        try:
            saved = json.loads(self.path.read_bytes())
            stages = saved["stages"] if saved["key"] == self.key else []
            return [_stage(**stage) for stage in stages]
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return []

    def write(self, stages: Sequence[StageOutcome]) -> None:
        text = json.dumps({"key": self.key, "stages": [asdict(stage) for stage in stages]})
        partial = self.path.with_suffix(".partial")
        with writing(self.path.parent):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_text(text, encoding="utf-8")
            partial.replace(self.path)


def _stage(choices: Any, removals: Any, distribution: Any, **plain: Any) -> StageOutcome:
    return StageOutcome(
        choices=[LevelOutcome(**choice) for choice in choices],
        removals=[Removal(**removal) for removal in removals],
        distribution=Distribution(*distribution) if distribution else None,
        **plain,
    )
