"""The report of `compare`."""

import math
from functools import partial

import polars as pl

from factorzoo.commands.common import contest_views as shared
from factorzoo.commands.common.costs import cost_basis
from factorzoo.commands.compare import figures, views
from factorzoo.commands.compare.headline import limits_of_assets
from factorzoo.commands.compare.result import CompareResult
from factorzoo.errors import listed
from factorzoo.report import references as works
from factorzoo.report.page import Chart, Page, Section


def report(result: CompareResult) -> Page:
    remark = _remark(result)
    comparison = shared.comparison_view(result.comparison, f"{_members(result)} {remark}")
    sets = enumerate(result.pricing.partition_by("test_assets", maintain_order=True), 1)
    cited = [works.BARILLAS_SHANKEN, works.BARILLAS_KAN_ROBOTTI_SHANKEN, works.NEWEY_WEST]
    return Page(
        title="Which factor model is better?",
        sections=[
            Section(
                "Sharpe ratios",
                [
                    "The better model is the one whose factors, in their best mix, reach the "
                    "higher Sharpe ratio, whatever the test assets. The backtest fits that mix on "
                    "past months only. The factors themselves may have been found on later ones.",
                    Chart(
                        "sharpe",
                        "The Sharpe ratio of each model's tangency portfolio.",
                        partial(figures.sharpe_ratios, result.comparison),
                        (8.0, 1.3 + 0.45 * result.comparison.height),
                    ),
                    comparison,
                    views.differences(result, remark),
                ],
            ),
            *_spanning(result, remark),
            _which_factors(result, remark),
            *(_test_assets(result, rows, number) for number, rows in sets),
        ],
        summary_table=views.summary(result),
        methods=_methods(result),
        names_its_data=True,
        references=[
            *cited,
            works.GIBBONS_ROSS_SHANKEN,
            *([works.CHIB_ZENG_ZHAO] if result.subsets.height else []),
            *([works.SHANKEN] if result.pricing.height else []),
        ],
    )


def _remark(result: CompareResult) -> str:
    """What every table of the factors must say, since a paper shows it alone."""
    basis = f"Returns are {cost_basis(result.cost_kinds)}."
    if not result.hindsight:
        return basis
    return f"{basis} Chosen on these months, and so flattered: {listed(result.hindsight)}."


def _members(result: CompareResult) -> str:
    models = result.factors.group_by("model", maintain_order=True).agg("factor").rows()
    return " ".join(f"{model} has {listed(names, 12)}." for model, names in models)


def _spanning(result: CompareResult, remark: str) -> list[Section]:
    blocks = [
        shared.spanning_view("spanning", result.spanning, result.comparison, remark),
        shared.factor_alphas_view(result.factor_alphas, result.comparison, remark),
    ]
    return [Section("Each model's factors under the others", blocks)] if any(blocks) else []


def _which_factors(result: CompareResult, remark: str) -> Section:
    if result.no_subsets:
        return Section("Which factors?", [result.no_subsets])
    factors = views.distinct_factors(result)
    return Section(
        "Which factors?",
        [
            "Every subset of the models' factors is weighed as a model of its own, which must "
            "explain the factors that it leaves out. A factor's chance of belonging is the sum "
            "over the subsets that hold it.",
            Chart(
                "factors",
                "Each factor's posterior probability of belonging. Beforehand it is about 50%.",
                partial(figures.inclusion, factors),
                (8.0, 1.0 + 0.22 * factors.height),
            ),
            views.factors(result, remark),
            views.subsets(result, remark),
        ],
    )


def _test_assets(result: CompareResult, pricing: pl.DataFrame, number: int) -> Section:
    name, suffix = pricing["test_assets"][0], f"_{number}" if number > 1 else ""
    assets, source = result.assets.filter(test_assets=name), "the second pass"
    if assets["predicted"].has_nulls():
        assets = assets.with_columns(predicted=pl.col("mean") - pl.col("alpha"))
        source = "their betas and the factors' means"
    shown = pricing.with_columns(r2=None) if pricing["r2"].has_nulls() else pricing
    chart = Chart(
        f"fit{suffix}",
        f"Mean excess returns of {name}, against those predicted by {source}.",
        partial(figures.fit, assets, shown),
        (8.0, 3.2 * math.ceil(pricing.height / figures.PANELS_ACROSS)),
    )
    prices = result.risk_prices.filter(test_assets=name).drop_nulls("price")
    # Versions of one factor share a row.
    prices = prices.join(result.factors, ["model", "factor"], "left", maintain_order="left")
    prices = prices.with_columns(factor=pl.coalesce("counted_as", "factor"))
    tables = views.pricing(pricing, suffix), views.risk_prices(prices, pricing, suffix)
    return Section(f"Test assets: {name}", [*limits_of_assets(pricing), *tables, chart])


def _methods(result: CompareResult) -> str:
    settings = result.settings
    sentences = [
        f"Following {works.BARILLAS_SHANKEN}, we compare models by the squared Sharpe ratios of "
        f"their factors, adjusted for small-sample bias and {cost_basis(result.cost_kinds)}. We "
        f"test non-nested models as in {works.BARILLAS_KAN_ROBOTTI_SHANKEN}, and nested ones by "
        f"applying the test of {works.GIBBONS_ROSS_SHANKEN} to the extra factors. We call a model "
        f"better only if the test also rejects with the variances of {works.NEWEY_WEST}, at 5% "
        "divided by the number of pairs."
    ]
    if result.returns.height:
        sentences.append(
            "Each December we fit each model's tangency portfolio on an expanding window of at "
            f"least {settings['min_months']} months, and hold it for a year."
        )
    if result.subsets.height:
        sentences.append(
            f"Subsets of the factors get marginal likelihoods after {works.CHIB_ZENG_ZHAO}, with "
            f"the first {settings['train_share']:.0%} of the months setting the prior."
        )
    if result.pricing.height:
        sentences.append(
            "Prices of risk come from regressing the test assets' mean excess returns on a "
            f"constant and their full-sample betas, with the standard errors of {works.SHANKEN}."
        )
    return " ".join(sentences)
