"""The settings of a base-rate run, checked once."""

import math
from dataclasses import dataclass

from factorzoo.baserate.forecasts import Autoregression
from factorzoo.baserate.portfolios import LEG_SHARES, Recipe
from factorzoo.baserate.strategies import Rule
from factorzoo.errors import require


@dataclass(frozen=True)
class Settings:
    """See `base_rate` for their meanings. `start` and `end` are month numbers."""

    start: int | None
    end: int | None
    threshold: float
    scale: float
    absolute: bool
    min_premium: float
    estimator: str
    cap: float
    order: int
    window: int
    portfolio: str
    rank: bool
    winsorize: float
    weight: str | None
    min_price: float | None
    min_stocks: int
    nw_lags: int | None
    seed: int

    def __post_init__(self) -> None:
        require(
            self.estimator != "cv" or self.cap < math.inf,
            "--estimator cv needs a finite --cap: it is infinite whenever no shrinkage fits best.",
        )
        require(
            self.allows_order(self.order),
            f"--order {self.order} leaves too few rows in a --window of {self.window} months. "
            "Lower the order to a fifth of the window, or lengthen the window.",
        )
        if share := LEG_SHARES[self.portfolio]:
            require(
                share * self.min_stocks >= 2,
                f"--portfolio {self.portfolio} needs two stocks in each leg, so --min-stocks must "
                f"be at least {math.ceil(2 / share)}.",
            )
        require(
            self.portfolio == "slope" or not (self.rank or self.winsorize),
            "--rank and --winsorize do not apply to sorted portfolios. Leave them out.",
        )

    def allows_order(self, order: int) -> bool:
        """Whether the window leaves enough rows, also for the fit to the squared residuals."""
        return self.window - 2 * order >= Autoregression(order, self.window).min_rows

    @property
    def rule(self) -> Rule:
        return Rule(self.threshold, self.scale, self.absolute)

    @property
    def autoregression(self) -> Autoregression:
        return Autoregression(self.order, self.window)

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.portfolio, self.rank, self.winsorize)
