"""What `rank` returns."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from factorzoo.commands.common.doubts import StoredFacts
from factorzoo.runs.result import Result


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RankResult(Result):
    """A verdict on each anomaly. Alphas and returns are in % a month.

    Attributes:
        anomalies: A row per series, the likeliest to be tradable first. docs/guides/rank.md lists
            the columns.
        verdicts: verdict, count, efdr (the expected false share of those that got it).
        hurdles: method, t (the |t| needed), passed.
        themes: theme, anomalies, alpha, shrunk_alpha and expected_alpha (means), and counts.
        periods: period, anomalies, mean: the same anomalies before and after publication.
        prior: low, high, probability, share: the learned prior and the estimates, in bins of alpha.
        models: name, model, term, estimate, t, r2, months: alphas and loadings under each `model`.
        decay: kept (the share of a shrunk first record that lasts), kept_low, kept_high, spread,
            and how many series are `recent`, `undated` and `unpublished`. It has the key
            `borrowed` if that decay is published anomalies'. None if the run has no forecast.
        unreversed: The clear losers that were not reversed, because their costs are unknown.
        doubts: What earlier runs doubted about each series.
        benchmark_known: The doubts that came with the benchmark's factors.
        assumptions: What the list assumes of series that were not declared total or excess returns.
        effective_count: How many independent anomalies the zoo is worth.
    """

    command = "rank"

    anomalies: pl.DataFrame
    verdicts: pl.DataFrame
    hurdles: pl.DataFrame
    themes: pl.DataFrame
    periods: pl.DataFrame
    prior: pl.DataFrame
    effective_count: float
    models: pl.DataFrame
    decay: Mapping[str, float] | None
    unreversed: tuple[str, ...]
    doubts: StoredFacts
    benchmark_known: StoredFacts
    assumptions: tuple[str, ...]
