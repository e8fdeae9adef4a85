"""What `vet` returns."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from factorzoo.analyses.vet.page import vet_page
from factorzoo.report.page import Page
from factorzoo.report.result import Result


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class VetResult(Result):
    """A referee's report on one signal. Returns are in % a month, in the claimed direction.

    Tables that need the candidate's returns are empty for a quoted mean and t-statistic.

    Attributes:
        name: The candidate's name.
        zoo: The zoo that the prior came from.
        base_rate: The probability that a newly published signal is tradable, before seeing it.
        p_tradable: The probability that this one's true mean from now on exceeds `min_premium`.
        expected_return: The expectation of that true mean.
        sd: Its standard deviation.
        interval: A 90% interval for it.
        predictive_interval: A 90% interval for the mean that the next ten years will show.
        p_spanned: The scan's stage-1 probability that the whole benchmark spans the candidate.
        in_sample: The mean, t, months and volatility that the forecast starts from.
        after_publication: The same for its recent post-publication months, if they were used.
        model: kept (the share of a shrunk in-sample mean that lasts), kept_low, kept_high,
            spread (per unit of volatility), tried, genuine_share (of the signals tried), and
            p_noise (the probability that the candidate is pure noise).
        notes: Warnings about this run.
        sensitivity: prior, expected_return, min_premium, p_tradable.
        forerunners: The anomalies behind the prior, in sample and after publication.
        alphas: benchmark, factors, alpha, t, r2 (adjusted), months, nw_lags, p_spanned.
        hurdles: method, t (needed), passed.
        percentiles: measure, candidate, zoo_median, percentile.
        neighbours: name, correlation, alpha, t, r2, months.
        subsamples: period, start, end, months, mean, t, alpha, alpha_t.
        cumulative: month, ret, cumulative, hedged (running sums).
    """

    command = "vet"

    name: str
    zoo: str
    base_rate: float
    p_tradable: float
    expected_return: float
    sd: float
    interval: tuple[float, float]
    predictive_interval: tuple[float, float]
    p_spanned: float | None
    in_sample: Mapping[str, float]
    after_publication: Mapping[str, float] | None
    model: Mapping[str, float]
    notes: tuple[str, ...]
    sensitivity: pl.DataFrame
    forerunners: pl.DataFrame
    alphas: pl.DataFrame
    hurdles: pl.DataFrame
    percentiles: pl.DataFrame
    neighbours: pl.DataFrame
    subsamples: pl.DataFrame
    cumulative: pl.DataFrame

    def page(self) -> Page:
        return vet_page(self)
