"""How to sort. Import nothing heavy here."""

from dataclasses import dataclass

from factorzoo.options.table import DEFAULTS

# In % of the value traded, where no spread is known.
ASSUMED_COST = 0.2
NO_SMALL = "Without the smallest fifth"


@dataclass(frozen=True)
class SortOptions:
    """The columns of weights, breakpoints and spreads are in the `PanelSpec`."""

    portfolio: str | int = DEFAULTS["portfolio"]
    weight_cap: float | None = None
    trade_cost: float | None = None
    min_price: float | None = None
    min_stocks: int = DEFAULTS["min_stocks"]
