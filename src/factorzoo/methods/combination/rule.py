"""The rule that combines a zoo into one portfolio. Returns and costs are in % a month."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from factorzoo.methods.backtest.holding import Universe
from factorzoo.methods.combination.quadratic import maximise
from factorzoo.numerics.arrays import SINGULAR, Bools, Floats, Ints
from factorzoo.stats.performance import mean_and_sd

FEWEST_MONTHS = 6
MIN_RECENT = 36
VOLATILITY_MONTHS = 120
CORRELATION_MONTHS = 240
# A series is broken if its mean over one of these spans is so many standard errors below 0.
BROKEN_SPANS, BROKEN_ERRORS = (12, 36), 3.0
_FEWEST_BEFORE = 24
# A risk appetite this many times the uncapped one leaves the caps alone to set the weights.
_BOLDEST = 1e4


@dataclass(frozen=True)
class CombinationRules:
    """The volatility to aim at, in % a month, the largest weight, and the months a series needs."""

    target_volatility: float
    max_weight: float | None
    min_months: int


def broken(history: Floats) -> Bools:
    """Which series have lost far more than luck explains, over the last one or three years.

    The volatility is the larger of those months' and that of the ten years before, so that neither
    a crash nor a calm spell makes an ordinary loss look extraordinary.
    """
    found = np.zeros(history.shape[1], bool)
    for months in BROKEN_SPANS:
        lately, before = history[-months:], history[-months - VOLATILITY_MONTHS : -months]
        mean, sd = mean_and_sd(lately)
        volatility = np.maximum(sd, mean_and_sd(before)[1])
        lost = mean * np.sqrt(np.isfinite(lately).sum(axis=0)) < -BROKEN_ERRORS * volatility
        found |= lost & (np.isfinite(before).sum(axis=0) >= _FEWEST_BEFORE)
    return found


def shortfalls(history: Floats, min_months: int) -> dict[str, Bools]:
    """The ways in which a series can fail to qualify at the last row, and which series do."""
    present = np.isfinite(history)
    mean, sd = mean_and_sd(history[-VOLATILITY_MONTHS:])
    return {
        "not live": ~present[-1],
        "short": present.sum(axis=0) < min_months,
        "sparse": present[-VOLATILITY_MONTHS:].sum(axis=0) < min(MIN_RECENT, min_months),
        "constant": ~(sd**2 > SINGULAR * mean**2),
        "broken": broken(history),
    }


@dataclass(frozen=True)
class Refit:
    """The series that qualify at one date, each the way that it would be held, and their moments.

    Risk is measured by C = ½(I + ZZ′): the correlations, shrunk half-way to none. An exposure v
    is a weight times its series' volatility.

    Attributes:
        columns: Their places in the zoo.
        signs: −1 for a series whose sign is open, and that has lost so far.
        sharpe: The monthly Sharpe ratio on all months so far, less cost over volatility.
        volatility: The standard deviation over the last 120 months.
        scores: Z, (series, months): the last 240 months, demeaned, gaps as 0, of unit length.
        barred: A place in the zoo that gets no weight.
    """

    columns: Ints
    signs: Floats
    sharpe: Floats
    volatility: Floats
    scores: Floats
    barred: int | None = None

    @classmethod
    def at(cls, universe: Universe, row: int, min_months: int) -> Self:
        """At the end of one row. No later row plays a part."""
        known, signs = np.flatnonzero(universe.known(row)), universe.signs(row)
        universe = universe.facing(signs)
        history = universe.returns[: row + 1, known] * signs[known]
        qualifies = ~np.any(list(shortfalls(history, min_months).values()), axis=0)
        columns, history = known[qualifies], history[:, qualifies]
        mean, sd = mean_and_sd(history)
        volatility = mean_and_sd(history[-VOLATILITY_MONTHS:])[1]
        sharpe = mean / sd - universe.expected_costs[row, columns] / volatility
        recent = history[-CORRELATION_MONTHS:]
        scores = np.nan_to_num(recent - mean_and_sd(recent)[0])
        scores = np.ascontiguousarray((scores / np.linalg.norm(scores, axis=0)).T)
        return cls(columns, signs[columns], sharpe, volatility, scores)

    def without(self, column: int) -> Self:
        """The same refit, with one series of the zoo barred."""
        return replace(self, barred=column)

    def _limits(self, cap: float) -> Floats:
        return np.where(self.columns == self.barred, 0.0, cap * self.volatility)

    def exposures(
        self, appetite: float = 1.0, cap: float = np.inf, guess: Floats | None = None
    ) -> Floats:
        """The v that maximises appetite × v′sharpe − ½v′Cv, with weights from 0 to `cap`."""
        return maximise(2 * appetite * self.sharpe, self.scores, self._limits(cap), guess)

    def covariances(self, exposures: Floats) -> Floats:
        """Cv: each series' covariance with the portfolio, per unit of its own volatility."""
        return (exposures + self.scores @ (exposures @ self.scores)) / 2

    def risk(self, exposures: Floats) -> float:
        """√(v′Cv): the portfolio's predicted volatility."""
        return float(np.sqrt(exposures @ self.covariances(exposures)))

    def risk_shares(self, weights: Floats) -> Floats:
        """Each series' share of the predicted variance. They sum to 1, unless nothing is held."""
        exposures = weights * self.volatility
        parts = np.where(weights > 0, exposures * self.covariances(exposures), 0.0)
        return np.asarray(parts / (parts.sum() or 1.0))

    def weights(self, target: float, cap: float | None = None) -> Floats:
        """The best weights whose risk is `target`, or less where the cap allows no more."""
        best = self.exposures()
        if not best.any():
            return best
        appetite = target / self.risk(best)
        weights = appetite * best / self.volatility
        if cap is None or weights.max() <= cap:
            return weights
        return np.minimum(self._capped(appetite, target, cap) / self.volatility, cap)

    def _capped(self, appetite: float, target: float, cap: float) -> Floats:
        """Risk rises with the appetite, so raise it until the capped portfolio meets the target."""
        from scipy.optimize import brentq

        latest = self.exposures(appetite, cap)

        def excess(tried: float) -> float:
            nonlocal latest
            latest = self.exposures(tried, cap, latest)
            return self.risk(latest) - target

        low, high = appetite / 2, 2 * appetite
        while excess(high) < 0:
            if high > _BOLDEST * appetite:
                return latest
            low, high = high, 4 * high
        excess(brentq(excess, low, high, xtol=1e-12 * appetite))
        return latest

    def added_sharpe(self, places: Ints) -> Floats:
        """How far the uncapped portfolio's monthly Sharpe ratio falls if refitted without each.

        At the optimum that ratio equals the risk √(v′Cv).
        """
        best = self.exposures()
        fewer = (self.without(column).exposures(guess=best) for column in self.columns[places])
        return np.array([max(self.risk(best) - self.risk(v), 0.0) for v in fewer])
