"""Which stock-return anomalies to believe.

Names load on first use, so that importing the package and `factorzoo --help` are instant.
"""

from typing import TYPE_CHECKING, Any

from factorzoo import registry

__version__ = "0.3.0"

_HOMES = {
    "commands.read_returns": ["read_returns"],
    "runs.loading": ["load"],
    "commands.scan.groups": ["lfdr", "log_evidence", "splits"],
    "commands.search.run": ["Search"],
    "commands.search.score": ["Score"],
    "data.files.sources": ["Source"],
    "errors": ["ClusterError", "DownloadError", "FactorzooError", "InputError", "OutputError"],
    "runs.result": ["Result"],
    "stats.efdr": ["select_efdr"],
}
_MODULES = registry.homes() | {name: module for module, names in _HOMES.items() for name in names}
__all__ = sorted(_MODULES)

if TYPE_CHECKING:
    from factorzoo.commands.audit.result import AuditResult as AuditResult
    from factorzoo.commands.audit.run import audit as audit
    from factorzoo.commands.base_rate.result import BaseRateResult as BaseRateResult
    from factorzoo.commands.base_rate.run import base_rate as base_rate
    from factorzoo.commands.build_panel.result import PanelResult as PanelResult
    from factorzoo.commands.build_panel.run import build_panel as build_panel
    from factorzoo.commands.combine.result import CombineResult as CombineResult
    from factorzoo.commands.combine.run import combine as combine
    from factorzoo.commands.compare.result import CompareResult as CompareResult
    from factorzoo.commands.compare.run import compare as compare
    from factorzoo.commands.demo.result import DemoResult as DemoResult
    from factorzoo.commands.demo.run import demo as demo
    from factorzoo.commands.evaluate.result import EvaluateResult as EvaluateResult
    from factorzoo.commands.evaluate.run import evaluate as evaluate
    from factorzoo.commands.fetch.run import fetch as fetch
    from factorzoo.commands.rank.result import RankResult as RankResult
    from factorzoo.commands.rank.run import rank as rank
    from factorzoo.commands.read_returns import read_returns as read_returns
    from factorzoo.commands.robustness.result import RobustnessResult as RobustnessResult
    from factorzoo.commands.robustness.run import robustness as robustness
    from factorzoo.commands.scan.groups import lfdr as lfdr
    from factorzoo.commands.scan.groups import log_evidence as log_evidence
    from factorzoo.commands.scan.groups import splits as splits
    from factorzoo.commands.scan.result import ScanResult as ScanResult
    from factorzoo.commands.scan.run import scan as scan
    from factorzoo.commands.search.run import Search as Search
    from factorzoo.commands.search.score import Score as Score
    from factorzoo.commands.select.result import SelectResult as SelectResult
    from factorzoo.commands.select.run import select as select
    from factorzoo.commands.simulate.result import SimulationResult as SimulationResult
    from factorzoo.commands.simulate.run import simulate as simulate
    from factorzoo.commands.sort.result import SortResult as SortResult
    from factorzoo.commands.sort.run import sort as sort
    from factorzoo.commands.vet.result import VetResult as VetResult
    from factorzoo.commands.vet.run import vet as vet
    from factorzoo.commands.walk_forward.result import WalkForwardResult as WalkForwardResult
    from factorzoo.commands.walk_forward.run import walk_forward as walk_forward
    from factorzoo.data.files.sources import Source as Source
    from factorzoo.errors import ClusterError as ClusterError
    from factorzoo.errors import DownloadError as DownloadError
    from factorzoo.errors import FactorzooError as FactorzooError
    from factorzoo.errors import InputError as InputError
    from factorzoo.errors import OutputError as OutputError
    from factorzoo.runs.loading import load as load
    from factorzoo.runs.result import Result as Result
    from factorzoo.stats.efdr import select_efdr as select_efdr
else:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'factorzoo' has no attribute {name!r}")
        return registry.imported(name, _MODULES[name])


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
