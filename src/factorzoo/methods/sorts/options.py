"""TRANSITION: the options of `vet`'s own sort, until it calls `sort`."""

from dataclasses import dataclass

from factorzoo.options.table import DEFAULTS


@dataclass(frozen=True)
class SortOptions:
    portfolio: str | int = DEFAULTS["portfolio"]
    weight_cap: float | None = None
    trade_cost: float | None = None
    min_price: float | None = None
    min_stocks: int = DEFAULTS["min_stocks"]
