"""The settings of a base-rate run, checked once."""

import math
from dataclasses import dataclass
from numbers import Integral

from factorzoo.baserate.forecasts import Autoregression
from factorzoo.baserate.portfolios import LEG_SHARES, Recipe
from factorzoo.baserate.strategies import Rule
from factorzoo.errors import listed, require

ESTIMATORS = ("moment", "constrained", "cv")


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
        for option, value, choices in (
            ("estimator", self.estimator, ESTIMATORS),
            ("portfolio", self.portfolio, tuple(LEG_SHARES)),
        ):
            require(value in choices, f"--{option} is one of {listed(choices)}, not {value!r}.")
        for name in ("order", "window", "min_stocks", "nw_lags", "seed"):
            number = getattr(self, name)
            require(
                isinstance(number, Integral | None),
                f"--{name.replace('_', '-')} must be an integer, not {number!r}.",
            )
        for name in ("threshold", "min_premium", "min_price", "order", "nw_lags", "seed"):
            number = getattr(self, name)
            option = name.replace("_", "-")
            require(0 <= (number or 0) < math.inf, f"--{option} must be 0 or more, not {number}.")
        require(0 < self.scale < math.inf, f"--scale must be above 0, not {self.scale}.")
        require(self.cap > 0, f"--cap must be above 0, not {self.cap}. For no cap, give inf.")
        require(
            self.estimator != "cv" or self.cap < math.inf,
            "--estimator cv needs a finite --cap: it is infinite whenever no shrinkage fits best.",
        )
        require(self.window >= 12, f"--window must be at least 12 months, not {self.window}.")
        require(
            self.allows_order(self.order),
            f"--order {self.order} leaves too few rows in a --window of {self.window} months. "
            "Lower the order to a fifth of the window, or lengthen the window.",
        )
        require(self.min_stocks >= 3, f"--min-stocks must be at least 3, not {self.min_stocks}.")
        if share := LEG_SHARES[self.portfolio]:
            require(
                share * self.min_stocks >= 2,
                f"--portfolio {self.portfolio} needs two stocks in each leg, so --min-stocks must "
                f"be at least {math.ceil(2 / share)}.",
            )
        require(
            0 <= self.winsorize < 0.5,
            f"--winsorize is the share in each tail, such as 0.01; it cannot be {self.winsorize}.",
        )
        require(
            self.portfolio == "slope" or not (self.rank or self.winsorize),
            "--rank and --winsorize do not apply to sorted portfolios. Leave them out.",
        )
        require(
            self.start is None or self.end is None or self.start <= self.end,
            "--start is after --end.",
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
