"""The report on the simulations."""

from functools import partial

from factorzoo.commands.simulate import figures, views
from factorzoo.commands.simulate.result import SimulationResult
from factorzoo.commands.simulate.tables import MEANS_VARIANCE, PUBLISHED_VARIANCE
from factorzoo.report.page import Chart, Page, Section, TableView
from factorzoo.report.references import CHINCO_NEUHIERL_WEBER

_PANELS = (8.0, 3.0)
_BARS = "Bars are ±2 Monte Carlo standard errors."


def report(result: SimulationResult) -> Page:
    settings, table = result.settings, views.minima(result)
    return Page(
        title="Simulations with a known prior variance",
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
    return Section(
        "The bias of the floor",
        [
            "In a single run the objective is least at max(β̂² − se², 0). The floor cuts off the "
            "errors on one side only, so the mean of these estimates is too high, most of all "
            "when there is little to find.",
            Chart(
                "floor",
                f"Mean estimates with and without the paper's floor (Proposition 2.2). {_BARS}",
                partial(figures.floor, result.floor),
                _PANELS,
            ),
            views.floor(result),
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
                "The mean objective of the paper's Proposition B, with a mark at its minimum.",
                partial(figures.objectives, result.fits, ["lasso_printed", "lasso_halved"]),
                _PANELS,
            ),
        ],
    )
