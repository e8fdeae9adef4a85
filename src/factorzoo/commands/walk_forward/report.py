"""The report of a walk forward."""

from functools import partial

import polars as pl

from factorzoo.commands.common.record_views import basis
from factorzoo.commands.common.status_map import map_size
from factorzoo.commands.walk_forward import figures
from factorzoo.commands.walk_forward.result import WalkForwardResult
from factorzoo.report import references
from factorzoo.report.page import Block, Chart, Column, Page, Section, TableView
from factorzoo.stats.alphas import MIN_MONTHS

_ESTIMATES = {"mean": "Mean", "alpha": "Alpha", "sharpe": "Sharpe ratio"}
_WEIGHTS = {"equal": "Equal weights", "tangency": "Tangency weights, with the benchmark"}


def report(result: WalkForwardResult) -> Page:
    caption = "Performance in the twelve months after each yearly scan."
    performance = _estimates(result, "performance", caption, {"portfolio": Column("Portfolio")})
    return Page(
        title="Walk forward",
        sections=[
            _returns_section(result, performance),
            _status_section(result),
            *_stability(result),
        ],
        summary_table=performance,
        methods=_methods(result),
        references=[references.CHIB_XIAO_ZHAO, references.NEWEY_WEST],
    )


def _benchmark(result: WalkForwardResult) -> str:
    return f"the benchmark ({', '.join(result.settings['factors'])})"


def _estimates(
    result: WalkForwardResult, name: str, caption: str, labels: dict[str, Column]
) -> TableView:
    table, months = getattr(result, name), result.returns["month"]
    ratios = {f"{each}_t": pl.col(each) / pl.col(f"{each}_se") for each in _ESTIMATES}
    columns = {each: Column(label, below=f"{each}_t") for each, label in _ESTIMATES.items()}
    return TableView(
        name,
        caption,
        table.with_columns(pl.col("weighting").replace(_WEIGHTS), **ratios).fill_nan(None),
        {**labels, "months": Column("Months"), **columns},
        f"Held from {months[0]} to {months[-1]}, {basis(result)}. Means and alphas are in % a "
        f"month, alphas are against {_benchmark(result)}, and Sharpe ratios are yearly. "
        f"Newey-West t-statistics, with up to {table['lags'].max()} lags, are in brackets. They "
        f"need {MIN_MONTHS} months.",
        panel="weighting",
    )


def _methods(result: WalkForwardResult) -> str:
    settings, scanned = result.settings, result.scans["as_of"]
    known = "the anomalies published by then" if result.dated else "all the anomalies"
    return (
        f"Each December from {scanned[0][:4]} to {scanned[-1][:4]}, we apply the spanning scan of "
        f"{references.CHIB_XIAO_ZHAO} to {known}, on the returns up to that month, against "
        f"{_benchmark(result)}. It tests groups of up to {settings['max_size']} at an expected "
        f"false discovery rate of {settings['q']:g}, and the first {settings['train_share']:.0%} "
        "of its months set the prior. The anomalies that remain, and those that it removes, are "
        "then held for twelve months: with equal weights, and in the posterior tangency portfolio "
        "of the benchmark's factors and that equally weighted group. Returns are "
        f"{basis(result)}, and standard errors follow {references.NEWEY_WEST}."
    )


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
            _estimates(
                result,
                "differences",
                "The remaining anomalies less each other portfolio, in the months both existed.",
                {"against": Column("Compared with")},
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
    labels = {name: name.capitalize() for name in result.scans.columns}
    labels |= {"as_of": "Sample end", "start": "Sample start"}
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
                map_size(result.statuses["name"].n_unique()),
            ),
            TableView(
                "scans",
                "The yearly scans, and their counts of anomalies.",
                result.scans,
                {name: Column(label) for name, label in labels.items()},
                f"Scans are against {_benchmark(result)}. Untested: a gap, or a factor.",
            ),
        ],
    )


def _stability(result: WalkForwardResult) -> list[Section]:
    if not result.stability.height:
        return []
    settings = result.settings
    grid = result.stability_scans.filter(kind="grid")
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
            {
                name: Column(name, "g", group="" if name == "q" else "Training share")
                for name in counts.columns
            },
            f"The last scan, against {_benchmark(result)}. q is the expected false discovery rate.",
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
            f"{settings['bootstraps']:,} block-bootstrap scans, and {grid.height} on the grid of q "
            f"and training share, against {_benchmark(result)}.",
        ),
    ]
    return [Section("Stability", blocks)]
