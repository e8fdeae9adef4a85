"""The rule that combines a zoo into one portfolio. Returns and costs are in % a month."""

from dataclasses import dataclass, replace

import numpy as np

from factorzoo.methods.combination.quadratic import maximise
from factorzoo.numerics.arrays import SINGULAR, Bools, Floats, Ints
from factorzoo.stats.performance import mean_and_sd

MIN_HISTORY = 60
MIN_RECENT = 36
VOLATILITY_MONTHS = 120
CORRELATION_MONTHS = 240
# A risk appetite this many times the uncapped one leaves the caps alone to set the weights.
_BOLDEST = 1e4


def shortfalls(history: Floats) -> dict[str, Bools]:
    """The ways in which a series can fail to qualify at the last row, and which series do."""
    present = np.isfinite(history)
    mean, sd = mean_and_sd(history[-VOLATILITY_MONTHS:])
    return {
        "not live": ~present[-1],
        "short": present.sum(axis=0) < MIN_HISTORY,
        "sparse": present[-VOLATILITY_MONTHS:].sum(axis=0) < MIN_RECENT,
        "constant": ~(sd**2 > SINGULAR * mean**2),
    }


@dataclass(frozen=True)
class Book:
    """The series that qualify at one date, as the rule sees them.

    Risk is measured by C = ½(I + ZZ′): the correlations, shrunk half-way to none. An exposure v
    is a weight times its series' volatility.

    Attributes:
        columns: Their places in the zoo.
        sharpe: The monthly Sharpe ratio on all months so far, less cost over volatility.
        volatility: The standard deviation over the last 120 months.
        scores: Z, (series, months): the last 240 months, demeaned, gaps as 0, of unit length.
        barred: A place in the zoo that gets no weight.
    """

    columns: Ints
    sharpe: Floats
    volatility: Floats
    scores: Floats
    barred: int | None = None

    @classmethod
    def of(cls, history: Floats, known: Bools, costs: Floats) -> "Book":
        """At the last row of (months, series) returns, among the `known` series."""
        columns = np.flatnonzero(known)
        columns = columns[~np.any(list(shortfalls(history[:, columns]).values()), axis=0)]
        own = history[:, columns]
        mean, sd = mean_and_sd(own)
        volatility = mean_and_sd(own[-VOLATILITY_MONTHS:])[1]
        recent = own[-CORRELATION_MONTHS:]
        scores = np.nan_to_num(recent - mean_and_sd(recent)[0])
        scores = np.ascontiguousarray((scores / np.linalg.norm(scores, axis=0)).T)
        return cls(columns, mean / sd - costs[columns] / volatility, volatility, scores)

    def without(self, column: int) -> "Book":
        """The same book, with one series of the zoo barred."""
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
