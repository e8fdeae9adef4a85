"""The result of `evaluate`."""

from dataclasses import dataclass
from typing import ClassVar

import polars as pl

from factorzoo.commands.common.doubts import StoredFacts
from factorzoo.runs.result import Result

# The two groups of anomalies that are compared.
GROUPS = ("remaining", "removed")
# The windows of the table `pricing`.
FULL, SECOND, CARRIED = "full sample", "second half", "second half, earlier betas"
# The theme that stands for all of them.
TOTAL = "Total"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EvaluateResult(Result):
    """How the anomalies that remain after a scan compare with the removed ones.

    A row's `group` is `remaining`, `removed` or `benchmark` (no anomaly added). Its `start` and
    `end` are the months evaluated, and `overlaps_scan` says whether any of them had a part in
    choosing the anomalies or the benchmark.
    Figures are means over `combinations` sets; `sampled` says that these were not all the sets.

    Attributes:
        predictive: The distribution over sets of each `measure` of predictive likelihood:
            `log_ratio` (scale-free), `log_score_per_month` and `log_average_likelihood`.
        sharpe: Annual Sharpe ratios of tangency portfolios, in the `full_sample` and, with the
            first half's weights, in the `second_half`. `second_half_net` is after the anomalies'
            costs, and null if none is known.
        pricing: Pricing errors of each set of test assets in each `window`: the full sample, the
            second half, and the second half with the first's betas. Alphas and RMSE are in % a
            month, and total R² in %.
        spanning_check: For each anomaly, whether the benchmark and a few remaining anomalies
            price it, and `by` which.
        recursive_sharpe: Sharpe ratios of monthly renewed tangency portfolios, by the number of
            remaining anomalies `added` to the benchmark.
        recursive_histogram: Their distribution over sets.
        risk_prices: The posterior of each factor's price of risk; `low` to `high` holds 95%.
        scans: Each scan's benchmark, settings and counts.
        scan_stages: How many anomalies each stage of each scan removed.
        anomalies: Each anomaly's status across scans. `removed` is the union of the scans'
            removed sets, and `removed_by_all` marks their intersection.
        survivors: The anomalies that remain in every scan, with their descriptions and citations,
            and their `mean`, `alpha` (both in % a month, with `mean_t` and `t`) and yearly `sharpe`
            ratio in the scans' months; and the first scan's `cost`, `net_alpha` and `net_t`.
        overlap: For each pair of scans, their agreement by theme and in total.
        not_made: Each exhibit, or part of one, that could not be made, and why.
        scan_window: The first and last month that the scans saw.
        chosen_until: The last month that had a part in choosing the anomalies or the benchmark.
        known: What was known about the anomalies, by name, where anything was.
        benchmark_known: The same for the benchmark's factors.
    """

    command: ClassVar[str] = "evaluate"

    predictive: pl.DataFrame
    sharpe: pl.DataFrame
    pricing: pl.DataFrame
    spanning_check: pl.DataFrame
    recursive_sharpe: pl.DataFrame
    recursive_histogram: pl.DataFrame
    risk_prices: pl.DataFrame
    scans: pl.DataFrame
    scan_stages: pl.DataFrame
    anomalies: pl.DataFrame
    survivors: pl.DataFrame
    overlap: pl.DataFrame
    not_made: pl.DataFrame
    scan_window: tuple[str, str]
    chosen_until: str
    known: StoredFacts
    benchmark_known: StoredFacts
