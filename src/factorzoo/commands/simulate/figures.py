"""The figures of the simulations."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl

from factorzoo.commands.simulate.tables import MEANS_VARIANCE
from factorzoo.report import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_OBJECTIVES = {
    "ridge": ("Penalised ridge error", style.BLUE, "-", "o"),
    "cross_validated": ("Ten-fold cross-validation", style.RED, "--", "^"),
    "lasso_printed": ("Threshold λ, as printed", style.RED, "--", "^"),
    "lasso_halved": ("Threshold λ/2", style.BLUE, "-", "o"),
}
_ESTIMATORS = {
    "moment": ("β̂² − se²", style.BLUE, "o"),
    "constrained": ("Floored at zero in each run", style.ORANGE, "s"),
}
_PRIORS = {"normal": "Normal", "laplace": "Laplace", "student_t": "Student's t, 3 d.f."}
_TRUE, _ESTIMATE = "True σ², %²", "Mean estimate, %²"


def publication_bias(densities: pl.DataFrame, figure: "Figure") -> None:
    axes, slope = figure.subplots(), densities["slope"]
    for column, colour in (("estimated", style.ORANGE), ("true", style.BLUE)):
        label = f"{column.capitalize()} slopes"
        axes.fill_between(
            slope, densities[column], step="mid", color=colour, alpha=0.55, lw=0, label=label
        )
    label = "Normal with the true slopes' mean and variance"
    axes.plot(slope, densities["normal"], color=style.BLACK, label=label)
    axes.set(xlabel="Slope, % a month", ylabel="Density", ylim=(0, None))
    _legend(figure, axes)


def objectives(fits: pl.DataFrame, names: Sequence[str], figure: "Figure") -> None:
    regimes = fits.partition_by("variance", as_dict=True)
    panels = figure.subplots(1, len(regimes))
    for axes, ((variance,), regime) in zip(panels, regimes.items(), strict=True):
        for name in names:
            label, colour, line, marker = _OBJECTIVES[name]
            curve = regime.filter(objective=name)
            best = curve.sort("fit").head(1)
            axes.plot(curve["candidate"], curve["fit"], line, color=colour, label=label)
            axes.plot(best["candidate"], best["fit"], marker, color=colour, mec="white", ms=8)
        axes.axvline(variance, color=style.GREY, ls=":", label="True σ²")
        axes.set(xscale="log", title=f"σ² = {variance:g}", xlabel="Candidate v², %²")
    panels[0].set_ylabel("Error above OLS, %²")
    _legend(figure, panels[0])


def nonzero_mean(means: pl.DataFrame, figure: "Figure") -> None:
    axes = figure.subplots()
    axes.axvspan(-0.3, 0.3, color=style.PALE, alpha=0.6, lw=0, label="The paper's main range")
    axes.axhline(MEANS_VARIANCE, color=style.GREY, ls=":", label="True σ²")
    _estimates(axes, means, "mean")
    axes.set(xlabel="Mean of the true slopes, % a month", ylabel=_ESTIMATE)
    _legend(figure, axes)


def other_priors(priors: pl.DataFrame, figure: "Figure") -> None:
    panels = figure.subplots(1, len(_PRIORS), sharey=True)
    for axes, (prior, title) in zip(panels, _PRIORS.items(), strict=True):
        _against_truth(axes, priors.filter(prior=prior))
        axes.set_title(title)
    panels[0].set_ylabel(_ESTIMATE)
    _legend(figure, panels[0])


def floor(table: pl.DataFrame, figure: "Figure") -> None:
    table = table.filter(pl.col("variance") <= 1)
    variances, rates = figure.subplots(1, 2)
    _against_truth(variances, table)
    variances.set_ylabel(_ESTIMATE)
    rates.plot(table["variance"], table["base_rate"], ":", color=style.GREY)
    for name, (_, colour, marker) in _ESTIMATORS.items():
        rates.plot(table["variance"], table[f"{name}_base_rate"], marker, color=colour, ms=4)
    rates.set(xlabel=_TRUE, ylabel="Implied base rate")
    rates.yaxis.set_major_formatter("{x:.0%}")
    _legend(figure, variances)


def _against_truth(axes: "Axes", table: pl.DataFrame) -> None:
    axes.axline((0, 0), slope=1, color=style.GREY, ls=":", label="Truth")
    _estimates(axes, table, "variance")
    axes.set_xlabel(_TRUE)


def _estimates(axes: "Axes", table: pl.DataFrame, x: str) -> None:
    for name, (label, colour, marker) in _ESTIMATORS.items():
        margin = 2 * table[f"{name}_se"]
        axes.errorbar(
            table[x], table[name], margin, fmt=marker, color=colour, ms=4, lw=1, label=label
        )


def _legend(figure: "Figure", axes: "Axes") -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper left", ncols=4)
