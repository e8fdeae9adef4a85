"""The tables of `compare`'s report."""

import polars as pl

from factorzoo.commands.common import contest_views as shared
from factorzoo.commands.common.columns import usual
from factorzoo.commands.compare.result import CompareResult
from factorzoo.report.estimates import side_by_side
from factorzoo.report.page import Column, TableView
from factorzoo.report.wording import chance

_SUBSETS_SHOWN = 10


def summary(result: CompareResult) -> TableView:
    columns = {
        **usual("model"),
        "factors": Column("Factors"),
        "unbiased": Column("Squared Sharpe, adjusted", ".3f"),
    }
    if result.returns.height:
        columns["test_sharpe"] = Column("Backtest Sharpe")
    return TableView("top", "", result.comparison, columns)


def differences(result: CompareResult, remark: str) -> TableView | None:
    view = TableView(
        "differences",
        "Differences between models.",
        result.differences.with_columns(pair=pl.format("{} − {}", "first", "second")),
        {
            "pair": Column("Models"),
            "test": Column("Test"),
            "difference": Column("Difference", ".3f", group=shared.IN_SAMPLE),
            "p": Column("Plain p", ".3f", group=shared.IN_SAMPLE),
            "p_adjusted": Column("Adjusted p", ".3f", group=shared.IN_SAMPLE),
            "better": Column("Better"),
            **shared.backtest_column(result.comparison, "test_difference", "Difference"),
        },
        "Squared Sharpe ratios are monthly and bias-adjusted. The plain p-value is that of the GRS "
        "test of the extra factors for nested models, and of the test of Barillas, Kan, Robotti "
        "and Shanken (2020) for others. It can be too small, so the adjusted one decides: it "
        "allows for fat tails, autocorrelation, changing volatility, the number of pairs and any "
        f"known search. {remark} {shared.samples(result.comparison)}",
    )
    return view if result.differences.height else None


def distinct_factors(result: CompareResult) -> pl.DataFrame:
    """A row for each distinct factor, with the models that have it, the likeliest first."""
    version = pl.format("{} (as {})", "model", "factor")
    renamed = pl.col("factor") != pl.col("factor").first()
    models = pl.when(renamed).then(version).otherwise("model").str.join(", ")
    groups = result.factors.drop_nulls("counted_as").group_by("counted_as", maintain_order=True)
    rows = groups.agg(pl.col("probability").first(), models=models)
    return rows.sort("probability", descending=True, maintain_order=True)


def factors(result: CompareResult, remark: str) -> TableView:
    mixes = result.factors.filter(pl.col("counted_as").is_null())
    names = ", ".join(f"{factor} of {model}" for model, factor, *_ in mixes.rows())
    left_out = f" Left out as mixes of the others: {names}." if names else ""
    return TableView(
        "factors",
        "Each factor's posterior probability of belonging in the model.",
        distinct_factors(result),
        {
            "counted_as": Column("Factor"),
            "models": Column("In"),
            "probability": Column("Probability", ".3f"),
        },
        f"Versions of one factor count once, with the first model's returns.{left_out} "
        f"{_prior(result)} {remark}",
    )


def subsets(result: CompareResult, remark: str) -> TableView:
    shown, count = result.subsets.head(_SUBSETS_SHOWN), distinct_factors(result).height
    return TableView(
        "subsets",
        "The likeliest subsets of the models' factors.",
        shown,
        {
            "factors": Column("Factors"),
            "size": Column("Number"),
            "probability": Column("Probability", ".3f"),
        },
        f"These are {shown.height} of {2**count - 1:,} subsets, and hold "
        f"{chance(float(shown['probability'].sum()))} of the posterior probability. "
        f"{_prior(result)} {remark}",
    )


def _prior(result: CompareResult) -> str:
    return (
        "All subsets are equally likely beforehand, and the first "
        f"{result.settings['train_share']:.0%} of the months set the prior of the mean returns."
    )


def pricing(rows: pl.DataFrame, suffix: str) -> TableView:
    return TableView(
        f"pricing{suffix}",
        f"How well each model prices {rows['test_assets'][0]}.",
        rows,
        {
            **usual("model", "grs", "p"),
            "mean_abs_alpha": Column("Mean size, %", ".3f", group="Alphas"),
            "significant": Column("Significant", group="Alphas"),
            "r2": Column("OLS", ".3f", group="Cross-sectional R²"),
            "gls_r2": Column("GLS", ".3f", group="Cross-sectional R²"),
        },
        "GRS tests that all the alphas are 0. Alphas are monthly, and significant if their "
        "Newey-West t-statistic exceeds 1.96 in size, as about 5% would by luck. The R² are those "
        f"of mean returns on a constant and the betas. {_sample(rows)}",
    )


def risk_prices(prices: pl.DataFrame, rows: pl.DataFrame, suffix: str) -> TableView | None:
    if not prices.height:
        return None
    frame, columns = side_by_side(prices, ["factor"], "model", value="price")
    return TableView(
        f"risk_prices{suffix}",
        f"Prices of risk in {rows['test_assets'][0]}, in % a month.",
        frame,
        {"factor": Column("Factor"), **columns},
        "From OLS regressions of mean excess returns on a constant and the betas. Shanken's "
        "t-statistics are in brackets. They take the model to be true, and overstate a factor on "
        f"which the assets barely load. {_sample(rows)}",
    )


def _sample(rows: pl.DataFrame) -> str:
    assets, start, end = rows.select("assets", "start", "end").row(0)
    return f"{assets:,} assets, {start} to {end}. No trading costs are taken off."
