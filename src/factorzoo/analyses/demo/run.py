"""The `demo` function."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import polars as pl

from factorzoo.analyses.base_rate.run import base_rate
from factorzoo.analyses.common.running import analysis
from factorzoo.analyses.demo.result import DemoResult
from factorzoo.analyses.rank.run import rank
from factorzoo.analyses.scan.run import scan
from factorzoo.analyses.vet.run import vet
from factorzoo.options import DEFAULTS
from factorzoo.report.folder import Writer
from factorzoo.report.provenance import SIMULATED
from factorzoo.report.result import Folder, Result
from factorzoo.simulation.panel import SimulatedPanel, simulate_panel
from factorzoo.simulation.zoo import SimulatedZoo, simulate_zoo

Part = TypeVar("Part", bound=Result)


@analysis
def demo(
    *,
    seed: int = DEFAULTS["seed"],
    out: Folder | None = None,
    export: str | Sequence[str] = "",
    progress: bool = True,
) -> DemoResult:
    """Run `vet`, `scan`, `rank` and `base_rate` on simulated data, and compare with the truth.

    Needs no files and no network.

    Args:
        seed: The same seed gives the same data.
        out: A folder for the comparison. Each analysis and the inputs get a folder inside it.
        export: With `out`, any of `"latex"`, `"pdf"` and `"png"`.
        progress: Show a progress bar in a terminal or notebook.
    """
    DemoResult.check_output(out, export, needed_bytes=60_000_000)
    world, stocks = simulate_zoo(seed=seed), simulate_panel(seed=seed)
    inputs = _input_files(world, stocks)
    with tempfile.TemporaryDirectory(prefix="factorzoo-") as scratch:
        files = {Path(name).stem: Path(scratch, name) for name in inputs}
        for path, write in zip(files.values(), inputs.values(), strict=True):
            write(path)
        zoo, benchmark, catalog = files["zoo"], files["benchmark"], files["catalog"]
        vetted = _labelled(vet(files["candidate"], zoo=zoo, benchmark=benchmark, catalog=catalog))
        scanned = _labelled(scan(zoo, benchmark, catalog=catalog, progress=progress))
        ranked = _labelled(rank(zoo, benchmark, catalog=catalog))
        rated = _labelled(base_rate(files["panel"], progress=progress))
    anomalies = (
        world.truth.select("name", true_alpha="alpha")
        .join(scanned.anomalies.select("name", "status", "lfdr"), on="name")
        .join(ranked.anomalies.select("name", "alpha", "shrunk_alpha", "verdict"), on="name")
        .sort("name")
    )
    prior = rated.prior.select("month", forecast="variance").drop_nulls()
    assert vetted.interval and vetted.expected_return is not None and vetted.p_tradable is not None
    return DemoResult(
        settings={"seed": seed, "q": DEFAULTS["q"], "min_premium": 0.1},
        anomalies=anomalies,
        verdicts=_verdicts(anomalies),
        prior=prior.join(stocks.truth.select("month", truth="variance"), on="month").sort("month"),
        candidate={
            "truth": world.candidate_mean,
            "in_sample": vetted.in_sample["mean"],
            "expected": vetted.expected_return,
            "low": vetted.interval[0],
            "high": vetted.interval[1],
            "p_tradable": vetted.p_tradable,
        },
        _parts=(vetted, scanned, ranked, rated),
        _inputs=inputs,
    )


def _input_files(world: SimulatedZoo, stocks: SimulatedPanel) -> Mapping[str, Writer]:
    return {
        "zoo.csv": world.zoo.write_csv,
        "benchmark.csv": world.benchmark.write_csv,
        "catalog.csv": world.catalog.write_csv,
        "candidate.csv": world.candidate.write_csv,
        "panel.parquet": stocks.write_parquet,
        "panel_catalog.csv": stocks.catalog.write_csv,
    }


def _labelled(result: Part) -> Part:
    return replace(result, inputs=tuple(replace(r, layout=SIMULATED) for r in result.inputs))


def _verdicts(anomalies: pl.DataFrame) -> pl.DataFrame:
    """How often each verdict was given, and how often the truth contradicts it."""
    alpha = pl.col("true_alpha").abs()
    large = alpha >= 0.1
    claims = (
        ("scan", "status", "spanned", "has an alpha", alpha > 0),
        ("scan", "status", "remaining", "has no alpha", alpha == 0),
        ("rank", "verdict", "negligible", "has a large alpha", large),
        ("rank", "verdict", "tradable", "has no large alpha", ~large),
    )
    rows = []
    for command, column, verdict, miss, wrong in claims:
        given = anomalies.filter(pl.col(column) == verdict)
        rows.append((command, verdict, given.height, miss, given.filter(wrong).height))
    table = pl.DataFrame(rows, ["command", "verdict", "given", "miss", "missed"], orient="row")
    return table.with_columns(share_missed=(pl.col("missed") / pl.col("given")).fill_nan(None))
