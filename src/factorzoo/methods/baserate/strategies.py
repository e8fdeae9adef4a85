"""The benchmark strategy, and the same with its forecasts shrunk by the base rate.

Arrays are months × variables, in % a month. Forecasts and holdings have one row more than
returns, for the month after the data end.
"""

from dataclasses import dataclass, replace

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.alphas import MIN_MONTHS, Alphas
from factorzoo.stats.performance import performance


@dataclass(frozen=True)
class TradingRule:
    """Hold a variable when `scale` × direction × forecast is above `threshold`.

    With `absolute`, hold it when the forecast is that large in either direction. A month that holds
    anything pays `cost`: one number, or the mean of its holdings' costs (months × variables).
    """

    threshold: float
    scale: float
    absolute: bool
    cost: float | Floats

    def holds(self, forecast: Floats, direction: Floats) -> Bools:
        """Which variables are held. One whose forecast or direction is NaN is not."""
        expected = self.scale * direction * forecast
        return (np.abs(expected) if self.absolute else expected) > self.threshold


@dataclass(frozen=True)
class HeldVariables:
    """What a strategy holds, and in which months it exists at all."""

    held: Bools
    exists: Bools


@dataclass(frozen=True)
class Earnings:
    """A strategy's monthly returns; `unpriced` counts its holdings that had no return."""

    gross: Floats
    net: Floats
    held: Ints
    unpriced: Ints

    def over(self, months: Bools) -> "Earnings":
        """The same, with no return outside these months."""
        gross, net = (np.where(months, values, np.nan) for values in (self.gross, self.net))
        return Earnings(gross, net, self.held, self.unpriced)

    def paying(self, cost: float) -> "Earnings":
        """The same, with this as the only cost of a month that holds anything."""
        return replace(self, net=self.gross - np.where(self.held > 0, cost, 0.0))

    @property
    def can_be_judged(self) -> bool:
        """Whether there are enough months to report on."""
        return bool(np.isfinite(self.gross).sum() >= MIN_MONTHS)

    def summary(self, nw_lags: int | None) -> dict[str, float]:
        """The moments of the returns. Those that are not called gross are net of costs.

        `traded` is the share of months with a holding. `break_even` is the cost, in each of those
        months, that would leave no return.
        """
        net, gross = performance(self.net), performance(self.gross)
        traded = np.count_nonzero(self.held[np.isfinite(self.gross)]) / max(gross.months, 1)
        return {
            "months": net.months,
            "gross": gross.mean,
            "net": net.mean,
            "sd": net.sd,
            "skewness": net.skewness,
            "kurtosis": net.kurtosis,
            "sharpe": net.sharpe,
            "gross_t": Alphas.of(self.gross, None, nw_lags).t[0],
            "gross_sharpe": gross.sharpe,
            "traded": traded,
            "break_even": gross.mean / traded if traded else np.nan,
        }


def directions(slope: Floats, given: Floats, entry: Ints, window: int) -> Floats:
    """Each variable's direction in each month: NaN until it is in the zoo and that is known.

    One that is not given (NaN) is the sign of the mean slope before `entry`. With no slope that
    early, it is the sign over the first `window` months, and is known only after them.
    """
    month = np.arange(len(slope) + 1)[:, None]
    known = np.isfinite(slope)
    first = known.argmax(axis=0)
    learnt = np.where(entry > first, entry, first + window)
    total = np.where(known & (month[:-1] < learnt), slope, 0.0).sum(axis=0)
    estimated = np.where(total < 0, -1.0, 1.0)
    start = np.where(np.isnan(given), learnt, entry)
    return np.where(month >= start, np.where(np.isnan(given), estimated, given), np.nan)


def shrink(forecast: Floats, noise: Floats, prior_variance: Floats | float) -> Floats:
    """β̄·v̄² / (v̄² + s̄e²). A prior variance of 0 gives 0, whatever the noise."""
    with np.errstate(invalid="ignore"):
        weight = np.where(prior_variance == 0, 0.0, prior_variance / (prior_variance + noise))
    return forecast * weight


def select(
    forecast: Floats, adjusted: Floats, direction: Floats, rule: TradingRule
) -> dict[str, HeldVariables]:
    """The benchmark, adjusted and discarded strategies.

    The benchmark exists when some variable can be judged; the other two when all of those also
    have an adjusted forecast, so that they always split the benchmark between them.
    """
    eligible = np.isfinite(forecast * direction)
    trading: Bools = np.asarray(eligible.any(axis=1))
    adjusting = trading & ~(eligible & np.isnan(adjusted)).any(axis=1)
    benchmark = rule.holds(forecast, direction)
    kept = rule.holds(adjusted, direction) & adjusting[:, None]
    return {
        "benchmark": HeldVariables(benchmark, trading),
        "adjusted": HeldVariables(kept, adjusting),
        "discarded": HeldVariables(benchmark & ~kept & adjusting[:, None], adjusting),
    }


def earn(holdings: HeldVariables, returns: Floats, cost: float | Floats) -> Earnings:
    """Equal-weighted returns. A month that holds nothing earns 0 and pays no cost.

    A holding with no return is left out of its month's mean; if none has one, the month is NaN.
    """
    held = holdings.held[: len(returns)]
    priced = held & np.isfinite(returns)
    count, priced_count = held.sum(axis=1), priced.sum(axis=1)

    def mean_of(values: Floats) -> Floats:
        total = np.where(priced, values, 0.0).sum(axis=1)
        with np.errstate(invalid="ignore"):
            return np.where(count == 0, 0.0, total / priced_count)

    gross = np.where(holdings.exists[: len(returns)], mean_of(returns), np.nan)
    charged = mean_of(cost) if isinstance(cost, np.ndarray) else np.where(count > 0, cost, 0.0)
    return Earnings(gross, gross - charged, count, count - priced_count)
