"""What `compare` returns."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from factorzoo.commands.common.doubts import StoredFacts
from factorzoo.runs.result import Result


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CompareResult(Result):
    """Factor models against each other. docs/guides/compare.md has the columns.

    Returns, alphas and prices of risk are in % a month. Squared Sharpe ratios are monthly, and
    Sharpe ratios yearly.

    Attributes:
        comparison: Each model's squared Sharpe ratio, and the Sharpe ratio of its backtest.
        differences: first, second, difference, p, p_adjusted, better and more: the test of each
            pair. `p` is the published test's, and `p_adjusted` decides.
        returns: month, model, net: what each model's tangency portfolio earned in the backtest.
        spanning: model, priced_by, factors, grs, p: each model's factors under each other one.
        factor_alphas: model, factor, priced_by, alpha, t: the same, factor by factor.
        factors: model, factor, counted_as, probability: each factor's chance of belonging.
        subsets: factors, size, probability: the likeliest subsets of all the factors.
        pricing: test_assets, model, grs, mean_abs_alpha, r2, gls_r2 and more.
        risk_prices: test_assets, model, factor, price, t: the second pass, with Shanken's t.
        assets: test_assets, model, asset, mean, predicted, alpha, t.
        months: How many months the models share.
        distinct: The models, less any that has the same factors as an earlier one.
        hindsight: For each model that was chosen on some of these months, the last month used.
        known: The doubts that came with each factor.
        assumptions: What a win assumes of factors that nobody declared total or excess returns.
        cost_kinds: The kinds of cost that the factors pay. None stands for no known cost.
        idle: For each model, any factors that are not worth holding after their costs.
        no_subsets: Why `subsets` is empty, if it is.
    """

    command = "compare"

    comparison: pl.DataFrame
    differences: pl.DataFrame
    returns: pl.DataFrame
    spanning: pl.DataFrame
    factor_alphas: pl.DataFrame
    factors: pl.DataFrame
    subsets: pl.DataFrame
    pricing: pl.DataFrame
    risk_prices: pl.DataFrame
    assets: pl.DataFrame
    months: int
    distinct: tuple[str, ...]
    hindsight: Mapping[str, str]
    known: StoredFacts
    assumptions: tuple[str, ...]
    cost_kinds: tuple[str | None, ...]
    idle: Mapping[str, tuple[str, ...]]
    no_subsets: str | None

    @property
    def leader(self) -> str:
        """The model with the highest bias-adjusted squared Sharpe ratio, be it by luck."""
        rows = self.comparison.filter(pl.col("model").is_in(self.distinct))
        return str(rows.sort("unbiased", descending=True, maintain_order=True)["model"][0])

    @property
    def best(self) -> str | None:
        """The model that is reliably better than every other, or None if the data cannot tell."""
        wins = self.contests_of(self.leader)["better"].to_list()
        return self.leader if set(wins) == {self.leader} else None

    def contests_of(self, model: str) -> pl.DataFrame:
        """Its rows of `differences` with each distinct `rival`, the closest contest first."""
        rival = pl.when(first=model).then("second").when(second=model).then("first")
        rows = self.differences.with_columns(rival=rival)
        rows = rows.filter(pl.col("rival").is_in(self.distinct))
        closest = pl.col("better").is_null(), "p_adjusted", "p"
        return rows.sort(closest, descending=True, maintain_order=True)
