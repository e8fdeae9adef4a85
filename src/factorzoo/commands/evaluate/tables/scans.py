"""The tables that compare the scans, and describe the anomalies that remain in all of them."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import polars as pl

from factorzoo.commands.evaluate.result import TOTAL
from factorzoo.commands.scan.result import NO_THEME, ScanResult
from factorzoo.data.series.returns import Returns
from factorzoo.methods.evaluation.summaries import OwnFigures
from factorzoo.methods.scan.overlap import Overlap, overlap

_DETAILS = ("theme", "description", "citation")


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
    factors = Returns.from_frame(scan.benchmark_returns).percent
    figures = OwnFigures.of(returns, factors, scan.settings["nw_lags"])
    own = pl.DataFrame(figures._asdict(), nan_to_null=True)
    net = scan.anomalies.select("name", "cost", "net_alpha", "net_t")
    return survivors.select("name", *_DETAILS).hstack(own).join(net, "name", maintain_order="left")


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
    themes = tested["theme"].fill_null(NO_THEME)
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
