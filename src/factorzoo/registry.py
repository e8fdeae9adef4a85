"""The commands, each with its function and its result. None is imported until it is used."""

import importlib
from typing import Any, NamedTuple


class Entry(NamedTuple):
    """`package` is under `analyses`, with the function in `run` and the class in `result`."""

    package: str
    result: str | None


COMMANDS = {
    "sort": Entry("sort", "SortResult"),
    "audit": Entry("audit", "AuditResult"),
    "vet": Entry("vet", "VetResult"),
    "rank": Entry("rank", "RankResult"),
    "scan": Entry("scan", "ScanResult"),
    "evaluate": Entry("evaluate", "EvaluateResult"),
    "walk-forward": Entry("walk_forward", "WalkForwardResult"),
    "robustness": Entry("robustness", "RobustnessResult"),
    "select": Entry("select", "SelectResult"),
    "combine": Entry("combine", "CombineResult"),
    "base-rate": Entry("base_rate", "BaseRateResult"),
    "simulate": Entry("simulate", "SimulationResult"),
    "demo": Entry("demo", "DemoResult"),
    "fetch": Entry("fetch", None),
    "build-panel": Entry("build_panel", "PanelResult"),
}


def function_name(command: str) -> str:
    return command.replace("-", "_")


def homes() -> dict[str, str]:
    """The module of each command's function and result class, by their names."""
    found = {}
    for command, (package, result) in COMMANDS.items():
        found[function_name(command)] = f"analyses.{package}.run"
        if result:
            found[result] = f"analyses.{package}.result"
    return found


def imported(name: str, module: str) -> Any:
    return getattr(importlib.import_module(f"factorzoo.{module}"), name)


def result_class(command: str) -> Any:
    """The class of a command's results, or None if no command of that name saves any."""
    name = COMMANDS[command].result if command in COMMANDS else None
    return name and imported(name, homes()[name])
