"""Means of long-short tracks with their errors, and what they say about each signal."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from factorzoo.commands.sort.labels import (
    NO_EVIDENCE,
    SURVIVES,
    SUSPECT,
    TOO_COSTLY,
    TOO_SHORT,
    UNCERTAIN,
)
from factorzoo.methods.sorts.biases import is_adjusted_price
from factorzoo.methods.sorts.holding import TRADED_PER_TURNOVER, Track
from factorzoo.methods.sorts.market import Held
from factorzoo.methods.verdicts.plausibility import leaks, too_good
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.stats.alphas import MIN_MONTHS, null_spread
from factorzoo.stats.corrections import adjusted, p_values
from factorzoo.stats.performance import mean_and_sd, sharpe_ratio
from factorzoo.stats.regression import default_lags, newey_west

_ORDINARY = ("gross", "t", "sharpe", "net", "net_t", "reversed_net", "reversed_net_t")


def stacked(series: Sequence[Floats | Ints]) -> Floats:
    """(periods, series). With no series it has one period, so that means can still be taken."""
    return np.array(series, np.float64).T if series else np.empty((1, 0))


def frame(columns: dict[str, object]) -> pl.DataFrame:
    return pl.DataFrame(columns, nan_to_null=True)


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

    def summary(self, tracks: Sequence[Held]) -> pl.DataFrame:
        """A row per track, in %. The columns `ordinary_…` are without extreme stock returns."""
        given, others = self._means(tracks), [track.ordinary for track in tracks if track.ordinary]
        ordinary = (self._means(others) if others else given).select(_ORDINARY)
        return given.hstack(ordinary.select(pl.all().name.prefix("ordinary_")))

    def _means(self, tracks: Sequence[Track]) -> pl.DataFrame:
        """A period with no trades to count is charged the mean cost."""
        gross = 100 * stacked([track.gross for track in tracks])
        costs = 100 * stacked([track.cost for track in tracks])
        traded = mean_and_sd(stacked([track.traded for track in tracks]))[0]
        mean, cost = mean_and_sd(gross)[0], mean_and_sd(costs)[0]
        costs = np.where(np.isnan(costs), cost, costs)
        return frame(
            {
                "periods": np.isfinite(gross).sum(axis=0),
                "gross": mean,
                "t": self.t(gross),
                "sharpe": sharpe_ratio(gross, self.periods_per_year),
                "turnover": traded / TRADED_PER_TURNOVER,
                "cost": cost,
                "net": mean - cost,
                "net_t": self.t(gross - costs),
                "net_sharpe": sharpe_ratio(gross - costs, self.periods_per_year),
                "break_even": mean / np.where(traded > 0, traded, np.nan),
                "reversed_net": -mean - cost,
                "reversed_net_t": self.t(-gross - costs),
            }
        )

    def judged(self, summary: pl.DataFrame, ics: Floats, names: Sequence[str]) -> pl.DataFrame:
        """Each signal's outcome, on the side that won, allowing for how many were looked at."""
        periods, gross = summary["periods"].to_numpy(), summary["gross"].to_numpy()
        enough = periods >= MIN_MONTHS
        count = np.maximum(periods, MIN_MONTHS)
        spread = null_spread(count * 1.0, 1, np.array([self.lags(n) for n in count]))

        def holm(t: Floats) -> Floats:
            # A signal that is too short to pass is no try, so it raises no other's hurdle.
            p = np.where(enough & np.isfinite(t), p_values(t / spread), 1.0)
            p[enough] = adjusted(p[enough], "holm")
            return p

        net_t = np.where(gross < 0, summary["reversed_net_t"], summary["net_t"])
        p, net_p = holm(summary["t"].to_numpy()), holm(np.maximum(net_t, 0))
        suspect = leaks(ics) | too_good(
            summary["sharpe"].to_numpy(), periods, self.periods_per_year
        )
        rules = {
            SUSPECT: suspect | [is_adjusted_price(name) for name in names],
            TOO_SHORT: ~enough,
            NO_EVIDENCE: p > self.significance,
            TOO_COSTLY: ~(net_t > 0),
            UNCERTAIN: net_p > self.significance,
        }
        return frame(
            {
                "outcome": np.select(list(rules.values()), list(rules), SURVIVES).tolist(),
                "p_adjusted": np.where(enough, p, np.nan),
                "net_p_adjusted": np.where(enough, net_p, np.nan),
            }
        )
