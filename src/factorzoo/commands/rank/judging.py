"""Each series of a zoo, judged on its past and forecast from now on. All is in % a month.

`vet` uses the same steps for a member of a zoo, so that the two commands agree.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl

from factorzoo.commands.common import periods
from factorzoo.commands.common.costs import Costs
from factorzoo.commands.common.shipped_prior import shipped_prior
from factorzoo.data.files.months import parse_month
from factorzoo.data.series.returns import Returns
from factorzoo.methods.verdicts.decay import HORIZON
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T, hurdles
from factorzoo.methods.verdicts.judgement import Judgement, judge
from factorzoo.methods.verdicts.listing import (
    History,
    ZooForecast,
    forecast_zoo,
    is_likely,
    select_tradable,
)
from factorzoo.methods.verdicts.plausibility import too_good_hedged
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.stats.alphas import Alphas
from factorzoo.stats.performance import mean_and_sd


@dataclass(frozen=True)
class Criteria:
    """The options that decide a verdict."""

    min_premium: float | None
    q: float
    significance: float
    nw_lags: int | None


@dataclass(frozen=True)
class Screening:
    """Which series of a zoo can be tested: those with an alpha that are not suspect."""

    fits: Alphas
    suspect: Bools

    @classmethod
    def of(cls, zoo: Returns, factors: Floats) -> "Screening":
        fits = Alphas.of(zoo.percent, factors, 0)
        known = np.array([zoo.about(name).suspect for name in zoo.names])
        return cls(fits, known | (fits.usable & too_good_hedged(zoo.percent, factors, fits)))

    @property
    def passed(self) -> Bools:
        return self.fits.usable & ~self.suspect

    def tested(self, zoo: Returns, factors: Floats) -> tuple[Returns, Floats]:
        """Those series and the factors, from the first month that they share to the last."""
        zoo = zoo.select(list(compress(zoo.names, self.passed)))
        rows = np.flatnonzero(np.isfinite(with_factors(zoo, factors)).any(axis=1))
        first, last = zoo.months[rows[[0, -1]]].tolist()
        return zoo.window(first, last), factors[rows[0] : rows[-1] + 1]


@dataclass(frozen=True)
class Signs:
    """The sign that turns each series the way it is held, and whether its own returns chose it."""

    direction: Floats
    chosen: Bools

    @classmethod
    def of(cls, zoo: Returns, entries: pl.DataFrame, factors: Floats, costed: Bools) -> "Signs":
        """Returns are taken as signed, unless they came with a direction.

        One that lost is reversed only if its sign is said to be unknown, or if it is `costed`, so
        that the short pays its costs too, and nobody has settled its sign. One that is net of costs
        is never reversed: its costs would become gains.
        """
        stated = dict(entries.select("name", "direction").rows())
        held = zoo.held(stated)
        published = entries["published"].is_not_null().to_list()
        lost = np.nansum(held.values[np.isfinite(factors).all(axis=1)], axis=0) < 0
        direction, chosen = np.ones(len(zoo.names)), np.zeros(len(zoo.names), dtype=bool)
        for at, name in enumerate(zoo.names):
            facts, source = zoo.about(name), zoo.sources.get(name)
            settled = (
                published[at]
                or facts.ours
                or (facts.stock_level and stated[name] is not None)
                or (source is not None and source.signs is not None)
            )
            reversible = facts.costs != "paid" and (
                facts.sign_unknown or (costed[at] and not settled)
            )
            reverse = bool(reversible and lost[at])
            turned = held.about(name).turned != facts.turned
            direction[at] = -1 if turned != reverse else 1
            chosen[at] = reverse or facts.sign_unknown or held.about(name).direction_chosen
        return cls(direction, chosen)


def with_factors(zoo: Returns, factors: Floats) -> Floats:
    """The returns in %, in the months that have all the factors."""
    return np.where(np.isfinite(factors).all(axis=1, keepdims=True), zoo.percent, np.nan)


def forecast(
    zoo: Returns, entries: pl.DataFrame, factors: Floats, signs: Signs, nw_lags: int | None
) -> ZooForecast:
    """The forecast of each series as it is held. A sign that the data chose is not its paper's."""
    facts = [zoo.about(name) for name in zoo.names]
    chosen_until = pl.Series(
        [each.chosen_until and parse_month(each.chosen_until, "chosen_until") for each in facts],
        dtype=pl.Int32,
    )
    dates = entries.with_columns(published=pl.max_horizontal("published", chosen_until))
    # Trials whose later months helped to choose them tell the model nothing, so count as unseen.
    shown = Counter(each.tried for each in facts if not each.chosen_until)
    tried = np.array([each.tried for each in facts])
    ways = np.array([each.variants for each in facts]) * np.where(signs.chosen, 2, 1)
    history = History(
        in_sample=periods.in_sample(zoo, dates) & dates["published"].is_not_null().to_numpy(),
        public=periods.after(zoo, dates, "published"),
        published=entries["published"].is_not_null().to_numpy() & ~signs.chosen,
        tries=ways * tried,
        unseen_tries=ways * np.maximum(tried / [shown[count] or 1 for count in tried.tolist()], 1),
        chosen=bool(chosen_until.count()),
    )
    usual = shipped_prior().alpha if factors.size else shipped_prior().mean
    held = signs.direction * with_factors(zoo, factors)
    return forecast_zoo(held, factors, history, usual, nw_lags)


@dataclass(frozen=True)
class JudgedZoo:
    """The series that can be tested, with their catalog's entries, benchmark and costs."""

    zoo: Returns
    entries: pl.DataFrame
    factors: Floats
    costs: Costs
    criteria: Criteria

    @cached_property
    def fits(self) -> Alphas:
        return Alphas.of(self._returns, self.factors, self.criteria.nw_lags)

    @cached_property
    def hurdle(self) -> Floats:
        return hurdles(mean_and_sd(self._returns)[1], self.criteria.min_premium)

    @cached_property
    def past(self) -> Judgement:
        fits = self.fits
        residuals = fits.hedged(self._returns, self.factors) - fits.alpha
        themes = self.entries["theme"].rank("dense").fill_null(0).to_numpy().astype(np.int64)
        return judge(fits.alpha, fits.widened_se, residuals, themes, self.hurdle, self.criteria.q)

    @cached_property
    def signs(self) -> Signs:
        return Signs.of(self.zoo, self.entries, self.factors, self.costs.known)

    @cached_property
    def future(self) -> ZooForecast:
        return forecast(self.zoo, self.entries, self.factors, self.signs, self.criteria.nw_lags)

    @cached_property
    def held_t(self) -> Floats:
        return self.signs.direction * self.fits.t

    @cached_property
    def clear_losers(self) -> Bools:
        """The series whose past alpha was clearly large, and against the way that they are held."""
        return self.past.tradable & (self.held_t < -SIGNIFICANT_T)

    @cached_property
    def p_tradable(self) -> Floats:
        return self.future.outlook.belief.above(self.hurdle + np.nan_to_num(self.costs.mean))

    @cached_property
    def likely(self) -> Bools:
        """A series that an audit put down to luck has no evidence of its own."""
        p_search = np.array([self.zoo.about(name).p_search or 0 for name in self.zoo.names])
        return is_likely(self.p_tradable, self.held_t) & (p_search <= self.criteria.significance)

    @cached_property
    def tradable(self) -> Bools:
        alive = np.isfinite(self.zoo.values[-HORIZON:]).any(axis=0)
        return select_tradable(self.p_tradable, self.likely & alive, self.criteria.q)

    @cached_property
    def verdicts(self) -> list[str]:
        unlikely = ~(self.p_tradable > 0.5)
        calls = {
            "tradable": self.tradable,
            "likely": self.likely,
            "past": unlikely & self.past.tradable & (self.held_t > SIGNIFICANT_T),
            "negligible": unlikely & self.past.negligible,
        }
        return list(np.select(list(calls.values()), list(calls), "undecided").tolist())

    @cached_property
    def _returns(self) -> Floats:
        return with_factors(self.zoo, self.factors)
