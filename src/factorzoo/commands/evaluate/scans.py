"""Open the scans to evaluate, check that they belong together, and compare what they remove."""

import os
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from factorzoo.commands.common.own_factors import SAME_RETURN
from factorzoo.commands.evaluate.result import TOTAL
from factorzoo.commands.scan.result import ScanResult
from factorzoo.data.series.returns import Returns
from factorzoo.errors import InputError, listed, require
from factorzoo.methods.scan.overlap import Overlap, overlap
from factorzoo.runs.loading import load
from factorzoo.runs.result import Folder
from factorzoo.stats.performance import sharpe_ratio
from factorzoo.stats.regression import newey_west

Scan: TypeAlias = ScanResult | Folder
Scans: TypeAlias = Scan | Sequence[Scan] | Mapping[str, Scan]

_NO_THEME = "No theme"
_DETAILS = ("theme", "description", "citation")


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


def long_statuses(scans: Mapping[str, ScanResult]) -> pl.DataFrame:
    """A row per scan and anomaly, with the catalog's details where the scan has them."""
    status = pl.col("status").replace("spanned", "removed")
    return pl.concat(
        scan.anomalies.select("name", status, "stage", *_DETAILS, scan=pl.lit(label))
        for label, scan in scans.items()
    )


def combined_anomalies(statuses: pl.DataFrame) -> pl.DataFrame:
    """Removed by any scan, remaining in all, or untested if any scan did not test it."""
    removed, tested = pl.col("status") == "removed", pl.col("status") != "untested"
    status = (
        pl.when(tested.sum() < statuses["scan"].n_unique())
        .then(pl.lit("untested"))
        .when(removed.any())
        .then(pl.lit("removed"))
        .otherwise(pl.lit("remaining"))
    )
    return (
        statuses.group_by("name")
        .agg(
            pl.col(_DETAILS).drop_nulls().first(),
            status=status,
            removed_by=pl.col("scan").filter(removed).str.join(", ").replace("", None),
            removed_by_all=removed.sum() == statuses["scan"].n_unique(),
        )
        .select("name", "status", "removed_by", "removed_by_all", *_DETAILS)
        .sort("name")
    )


def scans_table(scans: Mapping[str, ScanResult]) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "scan": label,
            "benchmark": ", ".join(scan.benchmark_returns.columns[1:]),
            **{name: scan.settings[name] for name in ("q", "max_size", "train_share")},
            "complete": scan.complete,
            **{name: len(getattr(scan, name)) for name in ("remaining", "removed", "untested")},
        }
        for label, scan in scans.items()
    )


def survivors_table(anomalies: pl.DataFrame, scan: ScanResult) -> pl.DataFrame:
    """Those that remain in every scan, with their figures in this scan's months and benchmark."""
    survivors = anomalies.filter(status="remaining").sort("theme", "name", nulls_last=True)
    returns = Returns.from_frame(scan.zoo_returns).select(survivors["name"].to_list()).percent
    lags, factors = scan.settings.get("nw_lags"), Returns.from_frame(scan.benchmark_returns).percent
    means, alphas = newey_west(returns, lags=lags), newey_west(returns, factors, lags)
    numbers: dict[str, Any] = {}
    for name, t, fit in (("mean", "mean_t", means), ("alpha", "t", alphas)):
        numbers |= {name: fit.coefficients[:, 0], t: fit.coefficients[:, 0] / fit.se[:, 0]}
    own = pl.DataFrame(numbers | {"sharpe": sharpe_ratio(returns)}, nan_to_null=True)
    return survivors.select("name", *_DETAILS).hstack(own)


def stages_table(scans: Mapping[str, ScanResult]) -> pl.DataFrame:
    return pl.concat(
        scan.stages.select(
            pl.lit(label).alias("scan"),
            "size",
            "removed",
            remaining=pl.col("candidates") - pl.col("removed"),
        )
        for label, scan in scans.items()
    )


def overlap_table(statuses: pl.DataFrame, anomalies: pl.DataFrame) -> pl.DataFrame:
    """For each pair of scans, their agreement by theme and in total, on what all scans tested."""
    tested = anomalies.filter(pl.col("status") != "untested")
    names = tested["name"].to_list()
    marks = {}
    for (label,), own in statuses.partition_by("scan", as_dict=True).items():
        removed = set(own.filter(status="removed")["name"])
        marks[label] = np.array([name in removed for name in names], dtype=bool)
    themes = tested["theme"].fill_null(_NO_THEME)
    named = themes.unique().sort().to_list() if tested["theme"].count() else []
    parts = [(theme, (themes == theme).to_numpy()) for theme in named]
    rows = [
        (first, second, theme, *overlap(marks[first][inside], marks[second][inside]))
        for first, second in combinations(marks, 2)
        for theme, inside in (*parts, (TOTAL, np.ones(len(names), dtype=bool)))
    ]
    schema = dict.fromkeys(("first", "second", "theme"), pl.String) | {
        name: pl.Int64 if kind is int else pl.Float64
        for name, kind in Overlap.__annotations__.items()
    }
    return pl.DataFrame(rows, schema, orient="row")
