"""What `Search.score` answers."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from factorzoo.report.wording import counted, number


@dataclass(frozen=True)
class Score:
    """One trial on the periods before the holdout. Returns are high less low, in % a period.

    Attributes:
        name: Its name in the ledger. A name that another trial has gets a number.
        trials: How many trials have been made by now, failed ones included.
        luck_t: The best t that luck would reach in as many independent trials. Each is tried both
            ways, unless the search has a `direction`.
        gross, t: The mean return before costs, and its Newey-West t-statistic.
        net, net_t: The same after costs.
        reversed_net, reversed_net_t: The same if it is held in reverse. NaN for long only.
        ic: The mean rank correlation of the signal with the return that follows.
        turnover: The share of both legs that is replaced in a period.
        periods, stocks: The number of periods with a return, and of stocks in a mean one.
        similar, similarity: The earlier trial whose returns are most like its own, in either
            direction, and their correlation.
        suspect: Whether it looks ahead, or is too good to be true.
        failed: Whether it could not be scored.
        message: Why it is suspect or failed, or that long only buys its lowest values.
        repeat: Whether it was scored before, so that it is no new trial.
    """

    name: str
    trials: int = 0
    luck_t: float = math.nan
    gross: float = math.nan
    t: float = math.nan
    net: float = math.nan
    net_t: float = math.nan
    reversed_net: float = math.nan
    reversed_net_t: float = math.nan
    ic: float = math.nan
    turnover: float = math.nan
    periods: int = 0
    stocks: float = math.nan
    similar: str | None = None
    similarity: float = math.nan
    suspect: bool = False
    failed: bool = False
    message: str | None = None
    repeat: bool = False

    def to_dict(self) -> dict[str, Any]:
        """The attributes as JSON takes them, with None in place of NaN."""
        return {name: value if value == value else None for name, value in asdict(self).items()}

    def __str__(self) -> str:
        if self.failed:
            return f"{self.name} failed, and counts as tried: {self.message}"
        parts = [f"{self.name} is suspect. {self.message}" if self.suspect else f"{self.name}:"]
        parts.append(
            f"Gross {number(self.gross, '.3f')}% (t = {number(self.t)}), net "
            f"{number(self.net, '.3f')}% (t = {number(self.net_t)}), IC {number(self.ic, '.3f')}, "
            f"turnover {number(self.turnover)}, among {self.stocks:,.0f} stocks."
        )
        if self.message and not self.suspect:
            parts.append(self.message)
        if self.reversed_net > self.net:
            net, t = number(self.reversed_net, ".3f"), number(self.reversed_net_t)
            parts.append(f"In reverse it nets {net}% (t = {t}).")
        if self.repeat:
            parts.append("It was scored before, and counts once.")
        elif self.similar:
            parts.append(f"It is most like {self.similar} ({number(self.similarity)}).")
        tried = counted(self.trials, "trial")
        return " ".join([*parts, f"In {tried}, luck would reach t = {number(self.luck_t)}."])
