"""From monthly slopes to forecasts, the prior and holdings."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from factorzoo.methods.baserate import strategies
from factorzoo.methods.baserate.forecasts import Autoregression
from factorzoo.methods.baserate.pooling import Prior, forecast_prior
from factorzoo.methods.baserate.strategies import Earnings, HeldVariables, TradingRule
from factorzoo.numerics.arrays import Floats, Ints


@dataclass(frozen=True)
class Forecasts:
    """All that is known before each month. Arrays are months × variables.

    `slope` covers the data; the forecasts have one more row, for the month after. They start
    when a variable enters the zoo.
    """

    slope: Floats
    entry: Ints
    direction: Floats
    forecast: Floats
    noise: Floats
    prior: Prior
    autoregression: Autoregression

    @classmethod
    def fit(
        cls, slope: Floats, variance: Floats, entry: Ints, given: Floats, model: Autoregression
    ) -> Self:
        """Forecast slopes and variances.

        Args:
            slope: Monthly slopes, in % a month.
            variance: Their prior-variance estimates, in %².
            entry: Each variable's first row in the zoo, which may lie outside the data.
            given: Each variable's direction, or NaN to learn it from the early slopes.
            model: The forecasting rule.
        """
        direction = strategies.directions(slope, given, entry, model.window)
        forecast, noise = model.forecast_with_noise(slope, since=entry)
        prior = forecast_prior(variance, entry, model)
        return cls(slope, entry, direction, forecast, noise, prior, model)

    def with_variance(self, variance: Floats) -> Self:
        """The same slope forecasts, under another estimator of the prior variance."""
        return replace(self, prior=forecast_prior(variance, self.entry, self.autoregression))

    def returns(self, scale: float) -> Floats:
        """scale × direction × slope; NaN before a variable is in the zoo."""
        return scale * self.direction[:-1] * self.slope

    def adjusted(self, constant: float | None = None) -> Floats:
        """Forecasts shrunk by the others' prior variance, or by a constant in the same months."""
        variance = self.prior.others
        if constant is not None:
            variance = np.where(np.isnan(variance), np.nan, constant)
        return strategies.shrink(self.forecast, self.noise, variance)

    def holdings(
        self, rule: TradingRule, constant: float | None = None
    ) -> dict[str, HeldVariables]:
        """What the benchmark, adjusted and discarded strategies hold."""
        return strategies.select(self.forecast, self.adjusted(constant), self.direction, rule)

    def earnings(self, rule: TradingRule, constant: float | None = None) -> dict[str, Earnings]:
        """What they earn."""
        returns = self.returns(rule.scale)
        return {
            name: strategies.earn(holdings, returns, rule.cost)
            for name, holdings in self.holdings(rule, constant).items()
        }
