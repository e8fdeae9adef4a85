"""The figures of the report on a panel."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from factorzoo.report import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def sample(by_year: pl.DataFrame, figure: "Figure") -> None:
    axes = figure.subplots()
    axes.bar(by_year["year"], by_year["stocks"], color=style.BLUE)
    axes.set_ylabel("Stocks")
    _whole_years(axes)


def coverage(table: pl.DataFrame, figure: "Figure") -> None:
    names = table["name"].unique(maintain_order=True)
    years = table["year"].to_numpy()
    first, last = years.min(), years.max()
    shares = np.full((len(names), last - first + 1), np.nan)
    rows = table["name"].cast(pl.Enum(names)).to_physical().to_numpy()
    shares[rows, years - first] = table["share"]
    axes = figure.subplots()
    image = axes.imshow(
        100 * shares,
        cmap="Blues",
        vmin=0,
        vmax=100,
        aspect="auto",
        interpolation="nearest",
        extent=(first - 0.5, last + 0.5, len(names) - 0.5, -0.5),
    )
    axes.set_yticks(range(len(names)), names, fontsize=7.5)
    axes.tick_params(labeltop=True, length=0)
    axes.grid(False)
    _whole_years(axes)
    figure.colorbar(
        image, location="top", label="Stock-months with a value, %", shrink=0.5, aspect=30, pad=0.03
    )


def _whole_years(axes: "Axes") -> None:
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
