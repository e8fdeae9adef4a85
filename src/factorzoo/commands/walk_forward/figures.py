"""The figures of a walk forward."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from factorzoo.commands.common.status_map import draw_statuses
from factorzoo.report import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COLOURS = {**style.STATUS, "zoo": style.GREEN, "benchmark": style.BLACK}
_MONTHLY_SD = 10 / 12**0.5
_TITLES = {"equal": "Equal weights", "tangency": "Tangency, with the benchmark"}


def cumulative_returns(returns: pl.DataFrame, figure: "Figure") -> None:
    parts = returns.partition_by("weighting", as_dict=True)
    for axes, ((weighting,), part) in zip(figure.subplots(1, 2), parts.items(), strict=True):
        for (portfolio,), own in part.partition_by("portfolio", as_dict=True).items():
            months = own["month"].str.to_date("%Y-%m").to_numpy()
            earned = pl.col("excess_return")
            total = own.select((earned / earned.std() * _MONTHLY_SD).cum_sum()).to_numpy()[:, 0]
            axes.plot(months, total, color=COLOURS[portfolio], label=portfolio)
        axes.set(title=_TITLES[weighting], ylabel="Sum of returns at 10% volatility, %")
        _few_dates(axes)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)


def _few_dates(axes: "Axes") -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]


def status_counts(scans: pl.DataFrame, figure: "Figure") -> None:
    axes, below = figure.subplots(), np.zeros(scans.height)
    for status in style.STATUS:
        if status in scans and scans[status].sum():
            axes.bar(
                _years(scans), scans[status], bottom=below, color=COLOURS[status], label=status
            )
            below = below + scans[status].to_numpy()
    axes.set(xlabel="Scan as of December", ylabel="Anomalies")
    axes.locator_params(integer=True)
    figure.legend(loc="outside upper right", ncols=3)


def _years(frame: pl.DataFrame) -> list[int]:
    return frame["as_of"].unique().sort().str.head(4).cast(pl.Int64).to_list()


def status_map(statuses: pl.DataFrame, figure: "Figure") -> None:
    years = (pl.col("status") == "remaining").sum()
    tested = years + pl.col("stage").count()
    rows = statuses.group_by("name").agg(share=(years / tested).fill_nan(-1), years=years)
    order = rows.sort("share", "years", "name", descending=[True, True, False])["name"]
    axes = draw_statuses(figure, statuses, order.to_list(), _years(statuses)[0] - 0.5)
    axes.locator_params(axis="x", integer=True)
    axes.tick_params(labeltop=True)
    axes.set_xlabel("Scan as of December")


def stability_scatter(stability: pl.DataFrame, figure: "Figure") -> None:
    axes = figure.subplots()
    for (status,), own in stability.partition_by("status", as_dict=True).items():
        marker = "o" if status == "remaining" else "^"
        shares = own["bootstrap_share"], own["grid_share"]
        axes.plot(*shares, marker, color=COLOURS[status], alpha=0.65, label=status)
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.05, 1.05))
    axes.set(xlabel="Share of bootstrap scans that remove it", ylabel="Share of grid scans")
    axes.legend(title="In the last scan", loc="upper left")
