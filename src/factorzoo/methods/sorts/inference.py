"""The means of records with their errors, and what they say about each signal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factorzoo.methods.sorts import labels
from factorzoo.methods.sorts.biases import is_adjusted_price
from factorzoo.methods.sorts.strategy import TRADED_PER_TURNOVER, Record
from factorzoo.methods.verdicts.plausibility import leaks, too_good
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.alphas import MIN_MONTHS, null_spread
from factorzoo.stats.corrections import adjusted, critical_t, fixed_b_critical_t, p_values
from factorzoo.stats.performance import mean_and_sd, sharpe_ratio
from factorzoo.stats.regression import default_lags, newey_west

# Named columns, with an entry for each record or signal.
Columns = dict[str, NDArray[Any]]

_ORDINARY = ("gross", "t", "sharpe", "net", "net_t", "reversed_net", "reversed_net_t")
# With fewer spans that do not overlap, the error of a mean IC is too low to report.
_FEWEST_SPANS = 5
# Extreme returns matter if they move a mean by this share of itself.
MOVES = 0.1


def stacked(series: Sequence[Floats | Ints]) -> Floats:
    """(periods, series). With no series it has one period, so that means can still be taken."""
    return np.array(series, np.float64).T if series else np.empty((1, 0))


def means_of(series: Floats) -> Floats:
    return mean_and_sd(series)[0]


@dataclass(frozen=True)
class Inference:
    """How means are tested."""

    nw_lags: int | None
    significance: float
    periods_per_year: int

    def t(self, series: Floats, lags: int | None = None) -> Floats:
        """Each column's Newey-West t-statistic."""
        fits = newey_west(series, lags=self.nw_lags if lags is None else lags)
        mean, se = fits.coefficients[:, 0], fits.se[:, 0]
        return np.asarray(mean / np.where(se > 1e-9 * np.abs(mean), se, np.nan))

    def lags(self, periods: int) -> int:
        return int(default_lags(np.array(periods))) if self.nw_lags is None else self.nw_lags

    def summary(self, records: Sequence[Record]) -> Columns:
        """Each record's means, in %. The columns `ordinary_…` are without extreme stock returns."""
        given = ordinary = self._means(records)
        if others := [record.ordinary for record in records if record.ordinary]:
            ordinary = self._means(others)
        return given | {f"ordinary_{name}": ordinary[name] for name in _ORDINARY}

    def _means(self, records: Sequence[Record]) -> Columns:
        """A period in which a kind of cost cannot be counted is charged its mean."""
        gross, spread, impact, borrow, unit_impact = (
            100 * stacked([getattr(record, part) for record in records])
            for part in ("gross", "spread", "impact", "borrow", "unit_impact")
        )
        spread, charged = (np.where(np.isnan(x), means_of(x), x) for x in (spread, impact))
        costs = np.where(np.isnan(gross), np.nan, spread + np.nan_to_num(charged) + borrow)
        mean, cost = means_of(gross), means_of(costs)
        traded = means_of(stacked([record.traded for record in records]))
        held = mean * [record.direction for record in records]
        before_impact = np.maximum(held - means_of(spread) - means_of(borrow), 0)
        return {
            "periods": np.isfinite(gross).sum(axis=0),
            "gross": mean,
            "t": self.t(gross),
            "sharpe": sharpe_ratio(gross, self.periods_per_year),
            "turnover": traded / TRADED_PER_TURNOVER,
            "cost": cost,
            "net": mean - cost,
            "net_t": self.t(gross - costs),
            "net_sharpe": sharpe_ratio(gross - costs, self.periods_per_year),
            "break_even": mean / _positive(traded),
            "reversed_net": -mean - cost,
            "reversed_net_t": self.t(-gross - costs),
            "impact": means_of(impact),
            "borrow": means_of(borrow),
            # Impact grows as the square root of the capital.
            "capacity": (before_impact / _positive(means_of(unit_impact))) ** 2,
        }

    def decay(self, ic: Floats, horizon: int) -> tuple[float, float, float, int, int, float]:
        """The mean IC over a horizon, its error, t, periods and lags, and the 5% critical t.

        Overlapping returns share h − 1 periods. Bartlett weights need twice that many more lags.
        """
        dates = np.flatnonzero(np.isfinite(ic))
        spacing = int(np.median(np.diff(dates))) if len(dates) > 1 else 1
        overlap = -(-horizon // spacing)
        lags, mean = self.lags(len(dates)) + 2 * (overlap - 1), float(means_of(ic))
        if len(dates) < _FEWEST_SPANS * overlap:
            return mean, np.nan, np.nan, len(dates), lags, np.nan
        t = float(self.t(ic[dates] if spacing > 1 else ic, lags)[0])
        critical = fixed_b_critical_t(lags, len(dates))
        return mean, mean / t if t else np.nan, t, len(dates), lags, critical

    def outcomes(self, means: Mapping[str, NDArray[Any]], sides: Ints, doubts: "Doubts") -> Columns:
        """Each signal's outcome on the side that is held, allowing for how many were looked at."""
        periods = means["periods"]
        enough, count = periods >= MIN_MONTHS, np.maximum(periods, MIN_MONTHS)
        spread = null_spread(count * 1.0, 1, np.array([self.lags(n) for n in count]))

        def holm(t: Floats) -> Floats:
            # A twin, or a signal that is too short to pass, is no try and raises no one's hurdle.
            p = np.where(enough & (t > 0), p_values(t / spread), 1.0)
            tries = enough & (doubts.original == np.arange(len(p)))
            p[tries] = adjusted(p[tries], "holm")
            return p[doubts.original]

        net_t = np.where(sides < 0, means["reversed_net_t"], means["net_t"])
        p, net_p = holm(sides * means["t"]), holm(net_t)
        rules = {
            labels.SUSPECT: doubts.leaking
            | too_good(means["sharpe"], periods, self.periods_per_year),
            labels.TOO_SHORT: ~enough,
            labels.NO_EVIDENCE: p > self.significance,
            labels.TOO_COSTLY: ~(net_t > 0),
            labels.NO_ALPHA: doubts.explained,
            labels.UNCERTAIN: net_p > self.significance,
        }
        return {
            "outcome": np.select(list(rules.values()), list(rules), labels.SURVIVES),
            "p_adjusted": np.where(enough, p, np.nan),
            "net_p_adjusted": np.where(enough, net_p, np.nan),
        }

    def explained(self, sides: Ints, alpha: Floats, widened_se: Floats, net_alpha: Floats) -> Bools:
        """Whether a benchmark leaves no clear alpha, or none after costs. False without one."""
        unclear = sides * alpha < critical_t(self.significance) * widened_se
        return np.asarray(unclear | (sides * alpha <= alpha - net_alpha))


@dataclass(frozen=True, eq=False)
class Doubts:
    """What an outcome takes into account beside the means, by signal.

    Attributes:
        leaking: Whether it seems to know the future.
        explained: Whether the benchmark explains its return.
        original: The place of the signal that it is a twin of, or else its own.
    """

    leaking: Bools
    explained: Bools
    original: Ints


def is_leaking(ics: Floats, names: Sequence[str]) -> Bools:
    """Whether each signal has an IC beyond any real one's, or is named as an adjusted price."""
    return np.asarray(leaks(ics) | [is_adjusted_price(name) for name in names])


def moved_by_extremes(gross: Floats, ordinary_gross: Floats, periods_per_year: int) -> Bools:
    """Whether leaving out the extreme returns changes a mean, in %, by a tenth and visibly."""
    visible = 0.02 if periods_per_year <= 12 else 0.002
    return np.asarray(np.abs(gross - ordinary_gross) > np.maximum(MOVES * np.abs(gross), visible))


def monotonicity(returns: Floats) -> float:
    """The rank correlation of the portfolios' places with their mean returns."""
    means = means_of(returns)
    places = np.unique(means[np.isfinite(means)], return_inverse=True)[1]
    if len(places) < 3 or not places.any():
        return np.nan
    return float(np.corrcoef(places, np.arange(len(places)))[0, 1])


def _positive(values: Floats) -> Floats:
    return np.where(values > 0, values, np.nan)
