"""Open the scans to evaluate, and check that they belong together."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from factorzoo.commands.common.own_factors import SAME_RETURN
from factorzoo.commands.scan.result import ScanResult
from factorzoo.data.series.returns import Returns
from factorzoo.errors import InputError, listed, require
from factorzoo.runs.loading import load
from factorzoo.runs.result import Folder

Scan: TypeAlias = ScanResult | Folder
Scans: TypeAlias = Scan | Sequence[Scan] | Mapping[str, Scan]


def open_scans(given: Scans) -> dict[str, ScanResult]:
    """Each scan under its label: the key of a mapping, the folder's name, or its number."""
    if isinstance(given, Mapping):
        labelled = {str(label): scan for label, scan in given.items()}
    else:
        items: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
        labels = [_label(item, number) for number, item in enumerate(items, 1)]
        if len(set(labels)) < len(labels):
            labels = [f"{label} ({number})" for number, label in enumerate(labels, 1)]
        labelled = dict(zip(labels, items, strict=True))
    require(labelled, "No scan was given. Name a folder that `factorzoo scan --out` wrote.")
    scans = {label: _open(label, scan) for label, scan in labelled.items()}
    _check_comparable(scans)
    return scans


def _label(scan: object, number: int) -> str:
    return Path(scan).resolve().name if isinstance(scan, str | os.PathLike) else f"scan {number}"


def _open(label: str, given: object) -> ScanResult:
    scan = load(given) if isinstance(given, str | os.PathLike) else given
    if not isinstance(scan, ScanResult):
        kind = f"a run of {scan.command}" if hasattr(scan, "command") else type(scan).__name__
        raise InputError(f"{label} is {kind}, not a scan. Give the result or folder of a scan.")
    return scan


def _check_comparable(scans: Mapping[str, ScanResult]) -> None:
    windows = {label: scan.window for label, scan in scans.items() if scan.window}
    starts, ends = zip(*windows.values(), strict=True)
    covers = "; ".join(
        f"{label} covers {start} to {end}" for label, (start, end) in windows.items()
    )
    shared = f"--start {max(starts)} --end {min(ends)}"
    require(
        len(set(starts)) == len(set(ends)) == 1,
        f"Scans must share a window, but {covers}. Run them again with "
        f"{shared if max(starts) < min(ends) else 'the same --start and --end'}.",
    )
    (first, zoo), *others = ((key, Returns.from_frame(s.zoo_returns)) for key, s in scans.items())
    for label, other in others:
        require(
            set(zoo.names) & set(other.names),
            f"{first} and {label} have no anomaly in common. Compare scans of the same zoo.",
        )
        check_same_returns(zoo, other, f"{first} and {label}")


def check_same_returns(saved: Returns, other: Returns, which: str) -> None:
    """Refuse series that have the same name, and other returns in the saved months."""
    names = sorted(set(saved.names) & set(other.names))
    gaps = saved.select(names).values - other.select(names).window(saved.first, saved.last).values
    differ = np.flatnonzero((np.abs(gaps) > SAME_RETURN).any(axis=0))
    require(
        not differ.size,
        f"{which} hold different returns for {listed(names[at] for at in differ)}. "
        "Use the same files, in the same units, for both.",
    )
