"""The report on the simulations."""

from functools import partial

from factorzoo.commands.simulate import figures
from factorzoo.commands.simulate.result import SimulationResult
from factorzoo.commands.simulate.tables import MEANS_VARIANCE, PUBLISHED_VARIANCE, REGIMES
from factorzoo.report.page import Chart, Column, Fact, Page, Section, TableView
from factorzoo.report.references import CHINCO_NEUHIERL_WEBER

_PANELS = (8.0, 3.0)
_BARS = "Bars are ±2 Monte Carlo standard errors."


def report(result: SimulationResult) -> Page:
    settings, low = result.settings, REGIMES[0]
    floor = result.floor.filter(variance=low).row(0, named=True)
    minima = result.minima.filter(variance=low).row(0, named=True)
    noise = result.floor.filter(variance=0).row(0, named=True)
    table = _minima(result)
    return Page(
        title="Simulations with a known prior variance",
        finding=(
            f"When the true prior variance is {low:g} %², the estimate β̂² − se² averages "
            f"{floor['moment']:.2f}. Flooring it at zero in each run, as the paper's Proposition "
            f"2.2 does, makes that {floor['constrained']:.2f}. The LASSO objective of its "
            f"Proposition B is least at {minima['lasso_printed']:.2f}."
        ),
        facts=[
            Fact(
                "Runs", f"{settings['runs']:,}", f"for each point, of {settings['stocks']:,} stocks"
            ),
            Fact("Standard error of a slope", f"{settings['se']:g}%", "a month"),
            Fact(
                "Base rate of pure noise, floored",
                f"{noise['constrained_base_rate']:.0%}",
                f"{noise['moment_base_rate']:.0%} without the floor, by sampling error; truly 0%",
            ),
        ],
        methods=(
            f"Following {CHINCO_NEUHIERL_WEBER}, each of {settings['runs']:,} runs draws a true "
            f"slope from a prior with variance σ², and then the returns of {settings['stocks']:,} "
            "stocks on a standardised normal characteristic, with normal noise that gives the "
            f"estimated slope a standard error of {settings['se']:g}% a month. Each estimator of "
            "σ² is averaged over the runs and compared with the truth."
        ),
        references=[CHINCO_NEUHIERL_WEBER],
        summary_table=table,
        sections=[
            _publication(result),
            _recovery(result, table),
            _other_priors(result),
            _floor(result),
            _lasso(result),
        ],
    )


def _minima(result: SimulationResult) -> TableView:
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
    caption = "The variance, in %², that each objective picks from all runs together."
    return TableView("minima", caption, result.minima, columns, note)


def _publication(result: SimulationResult) -> Section:
    estimated, true = result.publication.rows(named=True)
    return Section(
        "Publication bias",
        [
            f"With σ² = {PUBLISHED_VARIANCE:g}, {true['share_published']:.0%} of the runs are "
            "significant at 5%. In the direction found, their estimated slopes average "
            f"{estimated['signed_mean']:.2f}% a month and their true slopes "
            f"{true['signed_mean']:.2f}%. The latter have variance {true['variance']:.2f} %² "
            f"and kurtosis {true['excess_kurtosis'] + 3:.2f}, where a normal has 3.",
            Chart(
                "publication_bias",
                "Slopes of the runs that are significant at 5% (the paper's Figure 2).",
                partial(figures.publication_bias, result.densities),
            ),
        ],
    )


def _recovery(result: SimulationResult, minima: TableView) -> Section:
    return Section(
        "Recovering the prior variance",
        [
            "Averaged over runs first, the penalised ridge error is least near the true σ².",
            Chart(
                "ridge",
                "The mean objective of Proposition 2.2, with a dot at its minimum "
                "(the paper's Figure 3).",
                partial(figures.objectives, result.fits, ["ridge"]),
                _PANELS,
            ),
            "Cross-validation fits each slope on nine tenths of the stocks. Those slopes are "
            "noisier, so it shrinks more, and its expected minimum is at 0.9 σ².",
            Chart(
                "cross_validation",
                "That objective beside the error on held-out stocks (the paper's Figure 5).",
                partial(figures.objectives, result.fits, ["ridge", "cross_validated"]),
                _PANELS,
            ),
            minima,
        ],
    )


def _other_priors(result: SimulationResult) -> Section:
    return Section(
        "Other priors",
        [
            "The estimate β̂² − se² has expectation σ² + μ², whatever the shape of the prior. So a "
            "small mean μ matters little, and fat tails only add noise.",
            Chart(
                "nonzero_mean",
                f"Normal slopes with σ² = {MEANS_VARIANCE:g} and a mean other than zero "
                f"(the paper's Figure 4, top). {_BARS}",
                partial(figures.nonzero_mean, result.means),
                _PANELS,
            ),
            Chart(
                "priors",
                "Three priors, each scaled to variance σ² (the paper's Figure 4, bottom). "
                f"{_BARS} Under Student's t they are too short, because β̂² has no finite variance.",
                partial(figures.other_priors, result.priors),
                _PANELS,
            ),
        ],
    )


def _floor(result: SimulationResult) -> Section:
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
    return Section(
        "The bias of the floor",
        [
            "In a single run the objective is least at max(β̂² − se², 0). The floor cuts off the "
            "errors on one side only, so the mean of these estimates is too high, most of all "
            "when there is little to find.",
            Chart(
                "floor",
                f"Mean estimates with and without the floor. {_BARS}",
                partial(figures.floor, result.floor),
                _PANELS,
            ),
            TableView(
                "floor", "Mean estimates, in %², and base rates.", result.floor, columns, note
            ),
        ],
    )


def _lasso(result: SimulationResult) -> Section:
    return Section(
        "Proposition B",
        [
            "With Laplace slopes, the paper tunes a LASSO with penalty λ = √8·se²/v. The v² that "
            "predicts best is not the prior's variance, whether slopes are cut by the printed λ "
            "or by λ/2, which solves the stated problem. The pooled Laplace likelihood, in the "
            "last column of the table of minima, is the estimator to use.",
            Chart(
                "lasso",
                "The mean objective of Proposition B, with a mark at its minimum.",
                partial(figures.objectives, result.fits, ["lasso_printed", "lasso_halved"]),
                _PANELS,
            ),
        ],
    )
