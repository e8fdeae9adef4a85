"""How the paper's tables name models, stocks' returns and the design."""

import polars as pl

from factorzoo.commands.common.models import ALPHA
from factorzoo.commands.sort.reading import Reading
from factorzoo.commands.sort.result import SortResult
from factorzoo.data.panels.layout import EXCESS, PRESUMED_TOTAL, TOTAL
from factorzoo.errors import listed
from factorzoo.methods.sorts import labels

ERRORS = "Newey-West t-statistics are in brackets."
_UNNAMED = "Benchmark"


def factors_of(result: SortResult, model: str) -> list[str]:
    terms = result.models.filter(pl.col("term") != ALPHA, model=model)["term"]
    return terms.unique(maintain_order=True).to_list()


def model_title(result: SortResult, model: str) -> str:
    """A model's name. A benchmark that has none is called after its factors."""
    factors = factors_of(result, model)
    if model != _UNNAMED or not factors:
        return model
    return factors[0] if len(factors) == 1 else f"{len(factors)}-factor"


def benchmark_of(result: SortResult) -> str | None:
    """The name of the model that outcomes are judged against."""
    model: str | None = result.quantiles["model"][0] if result.quantiles.height else None
    return model


def alpha_title(result: SortResult, model: str | None = None) -> str:
    """Such as "FF6 alpha". The default is the benchmark's."""
    model = model or benchmark_of(result)
    return f"{model_title(result, model)} alpha" if model else "Alpha"


def on_models(result: SortResult, models: list[str]) -> list[str]:
    named = [
        f"{model_title(result, model)} ({listed(factors, 12)})"
        for model in models
        if (factors := factors_of(result, model))
    ]
    noun = "models" if len(named) > 1 else "model"
    return [f"Alphas are in % a month, under the {noun} {listed(named, 20)}."] if named else []


def on_stock_returns(result: SortResult, rows: pl.DataFrame) -> list[str]:
    """Whether they were taken as total or excess returns, and what follows for these estimates."""
    kind, measures = result.stock_returns, rows["measure"].to_list()
    if kind == EXCESS:
        return ["Stock returns were taken as excess returns, so no risk-free rate was taken off."]
    if kind not in (TOTAL, PRESUMED_TOTAL):
        return []
    if labels.EXCESS_RETURN in measures:
        return ["Stock returns were taken as total returns, and the risk-free rate was taken off."]
    if labels.ALPHA not in measures:
        return ["Stock returns were taken as total returns; no risk-free rate was given."]
    if kind == TOTAL:
        return [
            "Stock returns are total returns and no risk-free rate was given, so only differences "
            "between portfolios have an alpha."
        ]
    return [
        "No risk-free rate was given, so the alphas take stock returns as excess returns. If they "
        "are total returns, each portfolio's alpha is too high by that rate; differences are not."
    ]


def on_design(reading: Reading, *, breakpoints: bool = True) -> list[str]:
    """The rules of the sort, but for its weights. These tables show every portfolio, long."""
    setters = reading.settings["breakpoints"]
    rules = [f"at the breakpoints of the stocks with {setters}"] if setters and breakpoints else []
    rules += [rule for rule in reading.trading_rules if rule != "long only"]
    return [f"The sort is {', '.join(rules)}."] if rules else []
