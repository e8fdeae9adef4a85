"""The commands, and where each one's parts are. None is imported until it is used."""

import importlib
from pathlib import Path
from typing import Any, NamedTuple


class Entry(NamedTuple):
    """The name of a command's result class, and the option that it takes without a flag."""

    result: str | None
    argument: str | None


COMMANDS = {
    "sort": Entry("SortResult", "panel"),
    "audit": Entry("AuditResult", "trials"),
    "vet": Entry("VetResult", "candidate"),
    "combine": Entry("CombineResult", "zoo"),
    "rank": Entry("RankResult", "zoo"),
    "select": Entry("SelectResult", "zoo"),
    "compare": Entry("CompareResult", None),
    "base-rate": Entry("BaseRateResult", "data"),
    "simulate": Entry("SimulationResult", None),
    "scan": Entry("ScanResult", "zoo"),
    "evaluate": Entry("EvaluateResult", "scans"),
    "walk-forward": Entry("WalkForwardResult", "zoo"),
    "robustness": Entry("RobustnessResult", "zoo"),
    "demo": Entry("DemoResult", None),
    "fetch": Entry(None, "names"),
    "build-panel": Entry("PanelResult", "crsp_monthly"),
}


def function_name(command: str) -> str:
    """Also the name of the command's package."""
    return command.replace("-", "_")


def module_of(command: str, part: str) -> str:
    """A command's `run`, `result`, `headline` or `report`."""
    return f"commands.{function_name(command)}.{part}"


def source_file(module: str) -> Path:
    return Path(__file__).parent.joinpath(*module.split(".")).with_suffix(".py")


def homes() -> dict[str, str]:
    """The module of each command's function and result class, by their names."""
    found = {}
    for command, entry in COMMANDS.items():
        found[function_name(command)] = module_of(command, "run")
        if entry.result:
            found[entry.result] = module_of(command, "result")
    return found


def imported(name: str, module: str) -> Any:
    return getattr(importlib.import_module(f"factorzoo.{module}"), name)


def result_class(command: str) -> Any:
    """The class of a command's results, or None if no command of that name saves any."""
    name = COMMANDS[command].result if command in COMMANDS else None
    return name and imported(name, module_of(command, "result"))
