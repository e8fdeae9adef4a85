"""What to believe about the candidate's true mean from now on, under our prior and others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from factorzoo.analyses.vet.forerunners import Forerunners
from factorzoo.analyses.vet.search import Search
from factorzoo.baserate.variance import constrained_variance
from factorzoo.stats.mixture import Mixture
from factorzoo.verdicts.decay import Record
from factorzoo.verdicts.mining import counted_share, diluted, p_genuine

_SEARCHES = (10, 100, 1000)
_THRESHOLDS = np.arange(21) / 20
_MOST_FORERUNNERS = 1000
# "Exceeds 0" must not count the point mass at 0.
_JUST_ABOVE = 1e-12


@dataclass(frozen=True)
class Outlook:
    """The candidate's records before and after publication, with what it is judged against."""

    before: Record
    after: Record | None
    forerunners: Forerunners
    search: Search

    @cached_property
    def belief(self) -> Mixture:
        return self._picked_from(self.search.share)

    @cached_property
    def beforehand(self) -> Mixture:
        """The belief about each forerunner, had it come today. An unseen signal is like one."""
        beliefs = self._forecast(self.forerunners.before, counted_share(1))
        return beliefs[np.argsort(beliefs.mean)[:: len(beliefs.means) // _MOST_FORERUNNERS + 1]]

    def sensitivity(self, min_premium: float) -> pl.DataFrame:
        """The chance of clearing each threshold under each prior, the one in use first."""
        beliefs = {"not mined": self._picked_from(counted_share(1))}
        if self.search.tried > 1:
            beliefs = {"your search": self.belief, **beliefs}
        beliefs |= {f"best of {n:,}": self._picked_from(counted_share(n)) for n in _SEARCHES}
        after = self.forerunners.after
        sd = np.sqrt(constrained_variance(after.mean, after.se).mean())
        zero_mean = Mixture.of(1.0, 0.0, sd).given(self.before.mean, self.before.se)
        beliefs |= {
            "zero-mean normal": self._updated(zero_mean),
            "face value": self._updated(Mixture.of(1.0, self.before.mean, self.before.se)),
            "base rate": self.beforehand,
        }
        rows = [
            (prior, float(belief.mean.mean()), threshold, chance(belief, threshold))
            for prior, belief in beliefs.items()
            for threshold in np.union1d(_THRESHOLDS, [min_premium]).tolist()
        ]
        columns = ["prior", "expected_return", "min_premium", "p_tradable"]
        return pl.DataFrame(rows, columns, orient="row")

    def _picked_from(self, share: float) -> Mixture:
        return self._updated(self._forecast(self.before, share))

    def _forecast(self, record: Record, share: float) -> Mixture:
        genuine = p_genuine(record.score, self.forerunners.before.t, share)
        return diluted(self.forerunners.model.forecast(record), genuine)

    def _updated(self, belief: Mixture) -> Mixture:
        return belief if self.after is None else belief.given(self.after.mean, self.after.se)


def chance(belief: Mixture, threshold: float) -> float:
    """The probability of exceeding the threshold, averaged over the belief's rows."""
    return float(belief.above(threshold + _JUST_ABOVE).mean())
