"""The portfolios that a walk forward forms from each year's scan, and what they earn."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from factorzoo.methods.backtest.holding import Universe
from factorzoo.methods.backtest.record import Record
from factorzoo.methods.backtest.schedule import Schedule
from factorzoo.methods.evaluation.posterior import Posterior
from factorzoo.methods.evaluation.systems import CollinearError
from factorzoo.methods.scan.rescans import Job, Rescan
from factorzoo.numerics.arrays import Floats, Ints

PORTFOLIOS = ("remaining", "removed", "zoo", "benchmark")
WEIGHTINGS = ("equal", "tangency")


class Year(NamedTuple):
    """A December, as a row of the returns, with its scan."""

    row: int
    job: Job
    outcome: Rescan

    def anomalies(self, portfolio: str) -> Ints:
        """The columns of the zoo that a portfolio holds."""
        tested, remains = self.job.columns, self.outcome.removed_in == 0
        groups = tested[remains], tested[~remains], tested, tested[:0]
        return groups[PORTFOLIOS.index(portfolio)]


def scan_records(
    zoo: Universe, benchmark: Universe, years: Sequence[Year]
) -> dict[tuple[str, str], Record]:
    """A record for each weighting and portfolio. It is NaN in a year with nothing to hold."""
    both, schedule = benchmark.beside(zoo), Schedule(np.array([year.row for year in years]))
    weights = {
        portfolio: np.array([_weights(both, benchmark.size, year, portfolio) for year in years])
        for portfolio in PORTFOLIOS
    }
    return {
        (weighting, portfolio): both.hold(schedule, weights[portfolio][:, place])
        for place, weighting in enumerate(WEIGHTINGS)
        for portfolio in PORTFOLIOS
    }


def _weights(both: Universe, factors: int, year: Year, portfolio: str) -> Floats:
    """(weighting, series), on the benchmark's factors and then the zoo.

    `equal` weights a group's anomalies, or the benchmark's factors, equally. `tangency` is the
    posterior tangency portfolio of the benchmark's factors and that equally weighted group.
    """
    weights = np.full((len(WEIGHTINGS), both.size), np.nan)
    group = factors + year.anomalies(portfolio)
    if not year.job.columns.size or (portfolio != "benchmark" and not group.size):
        return weights
    signs = both.signs(year.row)
    assets = np.eye(factors, both.size) * signs
    assets = assets[both.known(year.row)[:factors]]
    if group.size:
        equal = np.zeros(both.size)
        equal[group] = signs[group] / len(group)
        weights[0], assets = equal, np.vstack([assets, equal])
    elif len(assets):
        weights[0] = assets.mean(axis=0)
    with suppress(CollinearError):
        weights[1] = _tangency(both, assets, year)
    return weights


def _tangency(both: Universe, assets: Floats, year: Year) -> Floats:
    """The best mix of some portfolios, each a row of weights, by their returns after costs.

    One that has costs is dropped rather than shorted, since a short would not earn those costs.
    """
    costs = np.abs(assets) @ both.expected_costs[year.row]
    costly = (costs > 0) | (assets[:, both.long_only] != 0).any(axis=1)
    past = np.nan_to_num(both.returns[year.job.rows]) @ assets.T - costs
    kept = np.ones(len(assets), bool)
    while kept.any():
        mix = Posterior.of(past[:, kept], year.job.sample).tangency_weights()
        shorted = costly[kept] & (mix < 0)
        if not shorted.any():
            return np.asarray(mix @ assets[kept])
        kept[np.flatnonzero(kept)[shorted]] = False
    return np.zeros(both.size)
