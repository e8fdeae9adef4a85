"""Which stock-return anomalies to believe.

Names load on first use, so that importing the package and `factorzoo --help` are instant.
"""

from typing import TYPE_CHECKING, Any

from factorzoo import registry

__version__ = "0.2.0"

_HOMES = {
    "analyses.reading": ["read_returns"],
    "analyses.saved": ["load"],
    "analyses.scan.groups": ["lfdr", "log_evidence", "splits"],
    "data.files.sources": ["Source"],
    "errors": ["ClusterError", "DownloadError", "FactorzooError", "InputError", "OutputError"],
    "report.result": ["Result"],
    "stats.efdr": ["select_efdr"],
}
_MODULES = registry.homes() | {name: module for module, names in _HOMES.items() for name in names}
__all__ = sorted(_MODULES)

if TYPE_CHECKING:
    from factorzoo.analyses.audit.result import AuditResult as AuditResult
    from factorzoo.analyses.audit.run import audit as audit
    from factorzoo.analyses.base_rate.result import BaseRateResult as BaseRateResult
    from factorzoo.analyses.base_rate.run import base_rate as base_rate
    from factorzoo.analyses.build_panel.result import PanelResult as PanelResult
    from factorzoo.analyses.build_panel.run import build_panel as build_panel
    from factorzoo.analyses.combine.result import CombineResult as CombineResult
    from factorzoo.analyses.combine.run import combine as combine
    from factorzoo.analyses.demo.result import DemoResult as DemoResult
    from factorzoo.analyses.demo.run import demo as demo
    from factorzoo.analyses.evaluate.result import EvaluateResult as EvaluateResult
    from factorzoo.analyses.evaluate.run import evaluate as evaluate
    from factorzoo.analyses.fetch.run import fetch as fetch
    from factorzoo.analyses.rank.result import RankResult as RankResult
    from factorzoo.analyses.rank.run import rank as rank
    from factorzoo.analyses.reading import read_returns as read_returns
    from factorzoo.analyses.robustness.result import RobustnessResult as RobustnessResult
    from factorzoo.analyses.robustness.run import robustness as robustness
    from factorzoo.analyses.saved import load as load
    from factorzoo.analyses.scan.groups import lfdr as lfdr
    from factorzoo.analyses.scan.groups import log_evidence as log_evidence
    from factorzoo.analyses.scan.groups import splits as splits
    from factorzoo.analyses.scan.result import ScanResult as ScanResult
    from factorzoo.analyses.scan.run import scan as scan
    from factorzoo.analyses.select.result import SelectResult as SelectResult
    from factorzoo.analyses.select.run import select as select
    from factorzoo.analyses.simulate.result import SimulationResult as SimulationResult
    from factorzoo.analyses.simulate.run import simulate as simulate
    from factorzoo.analyses.sort.result import SortResult as SortResult
    from factorzoo.analyses.sort.run import sort as sort
    from factorzoo.analyses.vet.result import VetResult as VetResult
    from factorzoo.analyses.vet.run import vet as vet
    from factorzoo.analyses.walk_forward.result import WalkForwardResult as WalkForwardResult
    from factorzoo.analyses.walk_forward.run import walk_forward as walk_forward
    from factorzoo.data.files.sources import Source as Source
    from factorzoo.errors import ClusterError as ClusterError
    from factorzoo.errors import DownloadError as DownloadError
    from factorzoo.errors import FactorzooError as FactorzooError
    from factorzoo.errors import InputError as InputError
    from factorzoo.errors import OutputError as OutputError
    from factorzoo.report.result import Result as Result
    from factorzoo.stats.efdr import select_efdr as select_efdr
else:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'factorzoo' has no attribute {name!r}")
        return registry.imported(name, _MODULES[name])


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
