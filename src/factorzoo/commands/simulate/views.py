"""The tables of the report on the simulations."""

from factorzoo.commands.simulate.result import SimulationResult
from factorzoo.report.page import Column, TableView


def minima(result: SimulationResult) -> TableView:
    columns = {
        "variance": Column("True σ², %²"),
        "ridge": Column("Ridge"),
        "cross_validated": Column("Cross-validated"),
        "lasso_printed": Column("LASSO, λ"),
        "lasso_halved": Column("LASSO, λ/2"),
        "laplace_likelihood": Column("Laplace likelihood"),
    }
    note = (
        "True slopes are normal in the first two columns and Laplace in the rest. Candidates are "
        "2% apart, and a minimum beyond a figure's axis shows as the end of that axis."
    )
    caption = (
        "The variance, in %², that each objective picks from all runs together (the dots in the "
        "paper's Figures 3 and 5, and its Proposition B)."
    )
    return TableView("minima", caption, result.minima, columns, note)


def floor(result: SimulationResult) -> TableView:
    columns = {
        "variance": Column("True σ², %²"),
        "moment": Column("Unfloored", ".3f", group="Mean of β̂² − se²"),
        "constrained": Column("Floored", ".3f", group="Mean of β̂² − se²"),
        "base_rate": Column("True", ".0%", group="Base rate"),
        "moment_base_rate": Column("Unfloored", ".0%", group="Base rate"),
        "constrained_base_rate": Column("Floored", ".0%", group="Base rate"),
    }
    note = (
        f"The base rate is the chance that {result.settings['scale']:g} times a true slope is "
        f"beyond ±{result.settings['threshold']:g}% a month. Near σ² = 0 it magnifies Monte Carlo "
        "error in the variance."
    )
    caption = "Mean estimates, in %², and base rates (the paper's Proposition 2.2, run by run)."
    return TableView("floor", caption, result.floor, columns, note)
