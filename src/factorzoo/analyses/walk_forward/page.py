"""The report of a walk forward."""

from functools import partial
from typing import Any

import polars as pl

from factorzoo.analyses.walk_forward import figures
from factorzoo.analyses.walk_forward.result import WalkForwardResult
from factorzoo.report.page import Block, Chart, Column, Fact, Page, Section, TableView
from factorzoo.stats.alphas import MIN_MONTHS

_FIGURES = {
    "months": Column("Months"),
    "mean": Column("Mean, %/mo"),
    "mean_se": Column("s.e."),
    "alpha": Column("Alpha, %/mo"),
    "alpha_se": Column("s.e."),
    "sharpe": Column("Sharpe"),
    "sharpe_se": Column("s.e."),
}


def walk_forward_page(result: WalkForwardResult) -> Page:
    performance = TableView(
        "performance",
        "Out-of-sample performance. Alphas are against the benchmark; Sharpe ratios are annual.",
        result.performance,
        {"weighting": Column("Weights"), "portfolio": Column("Portfolio"), **_FIGURES},
        f"Newey-West standard errors, with up to {result.performance['lags'].max()!s} lags. "
        f"They need {MIN_MONTHS} months.",
    )
    return Page(
        "Walk forward",
        _finding(result),
        _facts(result),
        _caveats(result),
        [_returns_section(result, performance), _status_section(result), *_stability(result)],
        performance,
    )


def _gap(result: WalkForwardResult) -> dict[str, Any]:
    return result.differences.filter(weighting="equal", against="spanned").row(0, named=True)


def _finding(result: WalkForwardResult) -> str:
    gap, months = _gap(result), result.returns["month"]
    both = f"{gap['months']} months between {months[0]} and {months[-1]}"
    if gap["alpha_se"] is None:
        return f"Remaining and spanned anomalies both existed in {both}: too few to compare them."
    held = f"Held after the scan that chose them, in the {both} when both existed,"
    clear = abs(gap["alpha"]) > 2 * gap["alpha_se"]
    return (
        f"{held} the remaining anomalies earned an alpha {abs(gap['alpha']):.2f}% a month "
        f"{'above' if gap['alpha'] >= 0 else 'below'} the spanned ones' (standard error "
        f"{gap['alpha_se']:.2f}). "
        + ("That is more than two standard errors." if clear else "That could be chance.")
    )


def _facts(result: WalkForwardResult) -> list[Fact]:
    first, last = (result.scans.row(at, named=True) for at in (0, -1))
    facts = [
        Fact(
            "Yearly scans",
            f"{result.scans.height}",
            f"{first['as_of']} to {last['as_of']}, groups of up to {result.settings['max_size']}",
        ),
        Fact("Remaining in the last", f"{last['remaining']:,}", f"of {last['tested']:,} tested"),
    ]
    before = pl.col("status").shift().over("name")
    tested = ["remaining", "spanned"]
    changed = (
        result.statuses.with_columns(before=before)
        .filter(pl.col("status").is_in(tested), pl.col("before").is_in(tested))
        .select((pl.col("status") != pl.col("before")).mean())
        .item()
    )
    if changed is not None:
        facts.append(Fact("Change status in a year", f"{changed:.0%}", "of tested anomalies"))
    if result.stability["bootstrap_share"].count():
        remaining = result.stability.filter(status="remaining")
        firm = (remaining["bootstrap_share"] < 0.5).sum()
        detail = f"of the {remaining.height:,} remaining, in most bootstrap scans"
        facts.append(Fact("Still remain", f"{firm:,}", detail))
    return facts


def _caveats(result: WalkForwardResult) -> list[str]:
    caveats = ["Returns are before trading costs."]
    if not result.dated:
        caveats.append(
            "No publication dates were given, so anomalies are held before anyone had found them, "
            "and publication bias is not removed. Add a --catalog with dates."
        )
    scans = pl.concat([result.scans["stages"], result.stability_scans["stages"]])
    stopped = scans.is_between(1, result.settings["max_size"] - 1).sum()
    if stopped:
        caveats.append(
            f"{stopped} scans stopped before groups of {result.settings['max_size']}, at a stage "
            f"with more than {result.settings['max_groups']:,} groups. Raise --max-groups to go on."
        )
    if result.left_out.height:
        counts = (f"{count:,} {item}" for item, count, _ in result.left_out.iter_rows())
        caveats.append(f"Left out, and listed in the report: {'; '.join(counts)}.")
    return caveats


def _returns_section(result: WalkForwardResult, performance: TableView) -> Section:
    return Section(
        "What the portfolios earned",
        [
            "Each December's scan sorts the anomalies, and the weights then stay fixed for twelve "
            "months. “Equal” weights a group's anomalies, or the benchmark's factors, equally. "
            "“Tangency” mixes the benchmark's factors with that equally weighted group, as the "
            "posterior at the time of the scan advised; those mixes differ in risk, so compare "
            "their Sharpe ratios. The zoo is every tested anomaly.",
            performance,
            TableView(
                "differences",
                "The remaining anomalies less each other portfolio, in the months both existed.",
                result.differences,
                {"weighting": Column("Weights"), "against": Column("Remaining less"), **_FIGURES},
            ),
            Chart(
                "cumulative_returns",
                "Monthly returns summed over time, each scaled in hindsight to 10% volatility a "
                "year. A line breaks where a group is empty.",
                partial(figures.cumulative_returns, result.returns),
            ),
        ],
    )


def _status_section(result: WalkForwardResult) -> Section:
    labels = ("As of", "From", "Months", "Tested", "Remaining", "Spanned", "Untested", "Stages")
    return Section(
        "Status over time",
        [
            Chart(
                "status_counts",
                "How many anomalies remained in each scan.",
                partial(figures.status_counts, result.scans),
                (8.0, 2.8),
            ),
            Chart(
                "status_map",
                "Each anomaly's status in each scan. Those that remain most often come first.",
                partial(figures.status_map, result.statuses),
                figures.status_map_size(result.statuses),
            ),
            TableView(
                "scans",
                "The yearly scans. An untested anomaly had a gap in that window.",
                result.scans,
                dict(zip(result.scans.columns, map(Column, labels), strict=True)),
            ),
        ],
    )


def _stability(result: WalkForwardResult) -> list[Section]:
    if not result.stability.height:
        return []
    settings = result.settings
    grid = result.stability_scans.filter(kind="grid").with_columns(
        pl.format("Training share {}", "train_share")
    )
    counts = grid.pivot("train_share", index="q", values="remaining")
    theme = {"theme": Column("Theme")} if result.stability["theme"].count() else {}
    blocks: list[Block] = [
        f"The last scan was repeated {settings['bootstraps']:,} times on months resampled in "
        f"blocks of {settings['block_months']}, and with {grid.height} pairs of q and training "
        "share. An anomaly near 0% or 100% has a firm status; one in between owes its status to "
        "this sample or to these settings.",
        Chart(
            "stability",
            "The share of repeated scans that remove each anomaly.",
            partial(figures.stability_scatter, result.stability),
        ),
        TableView(
            "stability_grid",
            "Anomalies that remain, by q and training share.",
            counts,
            {name: Column(name, "g") for name in counts.columns},
        ),
        TableView(
            "stability",
            "The share of repeated scans that remove each anomaly, the most durable first.",
            result.stability,
            {
                "name": Column("Anomaly"),
                **theme,
                "status": Column("In the last scan"),
                "bootstrap_share": Column("Bootstrap", ".0%"),
                "grid_share": Column("Grid", ".0%"),
            },
        ),
    ]
    return [Section("Stability", blocks)]
