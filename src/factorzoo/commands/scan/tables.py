"""The scan's finished stages as the tables of its result."""

import math
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import polars as pl

from factorzoo.commands.common.costs import Costs
from factorzoo.commands.common.inputs import Windowed
from factorzoo.commands.common.spanned import facts_of
from factorzoo.commands.scan.result import NO_THEME, ScanResult
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.months import format_month, format_months
from factorzoo.data.series.returns import Returns
from factorzoo.methods.scan.histograms import HISTOGRAM_BINS
from factorzoo.methods.scan.stages import ScanSettings, StageOutcome, removal_stages
from factorzoo.methods.verdicts.spanned import WindowAlphas, statuses
from factorzoo.numerics.arrays import Ints
from factorzoo.runs.result import left_out_table


def assemble(
    data: Windowed,
    catalog: Catalog,
    stages: Sequence[StageOutcome],
    alphas: WindowAlphas,
    costs: Costs,
    settings: ScanSettings,
) -> ScanResult:
    zoo, benchmark = data.tested, data.benchmark
    anomalies = _anomalies(data, catalog, stages, alphas, costs, settings.q)
    remaining = np.flatnonzero(removal_stages(stages, len(zoo.names)) == 0)
    stopped = len(stages) < settings.max_size
    rate = benchmark.risk_free or Returns((), zoo.first, zoo.values[:, :0])
    return ScanResult(
        settings={"factors": benchmark.names},
        inputs=(*zoo.inputs, *benchmark.inputs, *catalog.inputs),
        window=(format_month(zoo.first), format_month(zoo.last)),
        left_out=left_out_table(
            (name, 1, f"Untested: {gap}.") for name, gap in data.untested.items()
        ),
        anomalies=anomalies,
        stages=_stages(stages, anomalies),
        other_q=_other_q(stages),
        histograms=_histograms(stages),
        themes=_themes(anomalies),
        zoo_returns=zoo.to_frame(),
        benchmark_returns=benchmark.to_frame(),
        risk_free=rate.window(zoo.first, zoo.last).to_frame(),
        remaining_returns=_remaining_returns(zoo, costs, remaining),
        known=facts_of(zoo, costs),
        benchmark_known=facts_of(benchmark),
        next_groups=math.comb(len(remaining), len(stages) + 1) if stopped else None,
    )


def _anomalies(
    data: Windowed,
    catalog: Catalog,
    stages: Sequence[StageOutcome],
    alphas: WindowAlphas,
    costs: Costs,
    q: float,
) -> pl.DataFrame:
    names = data.tested.names
    removals = pl.DataFrame(
        [
            (names[r.anomaly], stage.size, ", ".join(names[i] for i in r.group), r.lfdr)
            for stage in stages
            for r in stage.removals
        ],
        {"name": pl.String, "stage": pl.Int64, "group": pl.String, "group_lfdr": pl.Float64},
        orient="row",
    )
    net_alpha, net_t = alphas.net(costs.mean, costs.paid)
    columns = {
        "name": names,
        "status": statuses(removal_stages(stages, len(names)), alphas.negligible(q)),
        "alpha": alphas.fits.alpha,
        "t": alphas.fits.t,
        "hurdle": alphas.hurdles,
        "lfdr": stages[0].lfdrs,
    }
    tested = (
        pl.DataFrame(columns, nan_to_null=True)
        .sort("lfdr", "name")
        .with_columns(efdr=pl.col("lfdr").cum_sum() / pl.col("lfdr").cum_count())
        .join(removals, on="name", how="left")
    )
    untested = pl.DataFrame(
        list(data.untested.items()), {"name": pl.String, "reason": pl.String}, orient="row"
    )
    rows = pl.concat([tested, untested.with_columns(status=pl.lit("untested"))], how="diagonal")
    first = "name", "status", "stage"
    rows = rows.sort("name").select(*first, pl.exclude(first))
    known = catalog.of(rows["name"].to_list()).select("theme", "description", "citation")
    net = {"name": names, "cost": costs.mean, "net_alpha": net_alpha, "net_t": net_t}
    after_costs = pl.DataFrame(net, nan_to_null=True)
    return rows.hstack(known).join(after_costs, "name", "left", maintain_order="left")


def _remaining_returns(zoo: Returns, costs: Costs, remaining: Ints) -> pl.DataFrame:
    months = len(zoo.values)
    columns = {
        "month": format_months(zoo.months).gather(np.tile(np.arange(months), len(remaining))),
        "anomaly": pl.Series(zoo.names).gather(np.repeat(remaining, months)),
        "percent": 100 * zoo.values[:, remaining].T.ravel(),
        "cost": costs.by_period[:, remaining].T.ravel(),
    }
    return pl.DataFrame(columns, nan_to_null=True)


def _stages(stages: Sequence[StageOutcome], anomalies: pl.DataFrame) -> pl.DataFrame:
    rows = []
    for stage in stages:
        choice, spread = stage.choices[0], stage.distribution
        own = [stages[0].lfdrs[removal.anomaly] for removal in stage.removals]
        rows.append(
            {
                "size": stage.size,
                "candidates": stage.candidates,
                "groups": stage.groups,
                "selected": choice.selected,
                "removed": choice.removed,
                "spanned": anomalies.filter(status="spanned", stage=stage.size).height,
                "efdr": choice.efdr or 0.0,
                "cutoff": choice.cutoff,
                "remaining": stage.candidates - choice.removed,
                "anomaly_lfdr": float(np.mean(own)) if own else None,
                "mean_lfdr": spread.mean_lfdr if spread else None,
                "mean_efdr": spread.mean_efdr if spread else None,
            }
        )
    optional = ("cutoff", "anomaly_lfdr", "mean_lfdr", "mean_efdr")
    return pl.DataFrame(rows, schema_overrides=dict.fromkeys(optional, pl.Float64))


def _other_q(stages: Sequence[StageOutcome]) -> pl.DataFrame:
    rows = [{"size": stage.size, **asdict(choice)} for stage in stages for choice in stage.choices]
    table = pl.DataFrame(rows, schema_overrides={"cutoff": pl.Float64, "efdr": pl.Float64})
    return table.with_columns(pl.col("efdr").fill_null(0.0)).sort("size", "q")


def _histograms(stages: Sequence[StageOutcome]) -> pl.DataFrame:
    lows = np.arange(HISTOGRAM_BINS) / HISTOGRAM_BINS
    return pl.concat(
        pl.DataFrame(
            {
                "size": np.full(HISTOGRAM_BINS, stage.size),
                "low": lows,
                "lfdr_groups": stage.distribution.lfdr_counts,
                "efdr_groups": stage.distribution.efdr_counts,
            }
        )
        for stage in stages
        if stage.distribution
    )


def _themes(anomalies: pl.DataFrame) -> pl.DataFrame:
    known = anomalies if anomalies["theme"].is_not_null().any() else anomalies.clear()
    every = ("spanned", "removed", "remaining", "untested")
    spanned, removed, remaining = map(pl.col, every[:3])
    tested = spanned + removed + remaining
    return (
        known.group_by(pl.col("theme").fill_null(NO_THEME))
        .agg((pl.col("status") == status).sum().cast(pl.Int64).alias(status) for status in every)
        .with_columns(share_spanned=spanned / tested, share_removed=(spanned + removed) / tested)
        .fill_nan(None)
        .sort("remaining", "theme")
    )
