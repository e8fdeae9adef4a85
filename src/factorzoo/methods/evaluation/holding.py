"""What portfolios formed from a scan earn in the months after it."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from factorzoo.methods.evaluation.posterior import Posterior
from factorzoo.methods.evaluation.systems import CollinearError
from factorzoo.methods.scan.rescans import Job, Rescan
from factorzoo.methods.scan.stages import ScanInput
from factorzoo.numerics.arrays import Floats, Ints

PORTFOLIOS = ("remaining", "removed", "zoo", "benchmark")
WEIGHTINGS = ("equal", "tangency")


@dataclass(frozen=True)
class Holding:
    """Returns as (weighting, portfolio, month): NaN for a portfolio with no anomaly to hold.

    `held` counts each portfolio's anomalies, and `missing` those without a return, by month.
    """

    returns: Floats
    held: Ints
    missing: Ints


def hold(market: ScanInput, job: Job, outcome: Rescan, months: Ints) -> Holding:
    """Fix weights on the scan's rows and keep them through `months`.

    `equal` weights a group's anomalies, or the benchmark's factors, equally. `tangency` is the
    posterior tangency portfolio of the benchmark's factors and that equally weighted group.
    A missing return counts as 0: its weight could not have been moved in advance.
    """
    remains = outcome.removed_in == 0
    groups = job.columns[remains], job.columns[~remains], job.columns, job.columns[:0]
    rows = np.concatenate([job.rows, months])
    returns = np.full((len(WEIGHTINGS), len(PORTFOLIOS), len(months)), np.nan)
    missing = np.zeros(returns.shape[1:], np.int64)
    for at, (portfolio, columns) in enumerate(zip(PORTFOLIOS, groups, strict=True)):
        own, assets = market.zoo[np.ix_(rows, columns)], market.benchmark[rows]
        missing[at] = np.isnan(own[len(job.rows) :]).sum(axis=1)
        if portfolio == "benchmark":
            equal = assets.mean(axis=1)
        elif columns.size:
            equal = np.nan_to_num(own).mean(axis=1)
            assets = np.column_stack([assets, equal])
        else:
            continue
        past, later = np.split(assets, [len(job.rows)])
        returns[0, at] = equal[len(job.rows) :]
        with suppress(CollinearError):
            returns[1, at] = later @ Posterior.of(past, job.sample).tangency_weights()
    return Holding(returns, np.array([len(columns) for columns in groups]), missing)
