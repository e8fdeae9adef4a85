"""How a signal is traded, and what trading costs. Import nothing heavy here."""

from dataclasses import dataclass

from factorzoo.options.rules import split_names
from factorzoo.options.sorts import JUNE, TWO_BY_THREE
from factorzoo.options.table import DEFAULTS

# In % of the value traded, where no spread is known.
ASSUMED_COST = 0.2
# As a `country`: all stocks are sorted together, even if the panel names their countries.
ONE_MARKET = "none"


@dataclass(frozen=True)
class Design:
    """The rules that turn a signal into positions. Most are the options of the same name.

    Attributes:
        low_wins: Whether it is held long the low values. Long-short returns stay high less low,
            but the high leg is then the one that is borrowed, and long only holds the low one.
        no_small: Whether the smallest fifth of the stocks is left out.
        sectors: A column of labels. Each label's stocks are sorted apart, and it gets the same
            weight in both legs.
    """

    portfolio: str | int = DEFAULTS["portfolio"]
    weight: str | None = None
    weight_cap: float | None = None
    cap_stocks: str | None = None
    breakpoints: str | None = None
    country: str | None = None
    min_price: float | None = None
    min_stocks: int = DEFAULTS["min_stocks"]
    hold: int = DEFAULTS["hold"]
    rebalance: int | str = DEFAULTS["rebalance"]
    band: bool = DEFAULTS["band"]
    lag: int = DEFAULTS["lag"]
    neutral: tuple[str, ...] = ()
    long_only: bool = DEFAULTS["long_only"]
    independent: bool = DEFAULTS["independent"]
    low_wins: bool = False
    no_small: bool = False
    sectors: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "neutral", tuple(split_names(self.neutral or ())))

    @property
    def each_june(self) -> bool:
        return self.rebalance == JUNE

    @property
    def is_two_by_three(self) -> bool:
        return self.portfolio == TWO_BY_THREE

    @property
    def direction(self) -> int:
        """The sign that turns its returns into those of the side that is held."""
        return -1 if self.low_wins and not self.long_only else 1

    @property
    def is_tuned(self) -> bool:
        """Whether it has a holding period, band or lag, which may have been picked from several."""
        return self.hold > 1 or self.band or self.lag > 0


@dataclass(frozen=True)
class TradingCosts:
    """What trading and shorting cost. These are the options of the same name."""

    spread: str | None = None
    trade_cost: float | None = None
    volume: str | None = None
    capital: float | None = None
    impact: float = DEFAULTS["impact"]
    borrow_fee: float | str | None = None
