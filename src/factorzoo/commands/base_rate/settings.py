"""The options of a base-rate run that shape its numbers, and the rules that join them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from factorzoo.data.series.window import parse_window
from factorzoo.errors import require
from factorzoo.methods.baserate.forecasts import Autoregression
from factorzoo.methods.baserate.portfolios import LEG_SHARES, Recipe
from factorzoo.methods.baserate.study import StudyOptions
from factorzoo.options.base_rate import AS_PRINTED, SlopeOrSort
from factorzoo.options.table import DEFAULTS

_PAPER_COST = 1.0


@dataclass(frozen=True)
class BaseRateOptions(StudyOptions):
    """These, and the options that shape the slopes. See `base_rate` for their meanings."""

    end: str | None
    signed: bool | None
    portfolio: SlopeOrSort
    rank: bool
    winsorize: float
    weight: str | None
    min_price: float | None
    min_stocks: int
    robustness: bool
    seed: int
    keep_extremes: bool = True

    def __post_init__(self) -> None:
        require(
            self.estimator != "cv" or self.cap < math.inf,
            "--estimator cv needs a finite --cap: it is infinite whenever no shrinkage fits best.",
        )
        require(
            Autoregression(self.order, self.window).has_enough_rows,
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

    @property
    def last_month(self) -> int | None:
        return parse_window(None, self.end)[1]

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.portfolio, self.rank, self.winsorize)


def defaults_for(given: Mapping[str, Any], is_panel: bool) -> dict[str, Any]:
    """Values for the options that were not given, and whose default depends on the others."""
    if given["as_printed"]:
        defaults = {**AS_PRINTED, "cost": given["threshold"]}
    else:
        defaults = {name: DEFAULTS[name] for name in AS_PRINTED}
        defaults["cost"] = _PAPER_COST if is_panel else 0.0
    return {name: value for name, value in defaults.items() if given[name] is None}
