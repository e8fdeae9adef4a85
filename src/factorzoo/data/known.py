"""What is known about a series, as it travels from the command that made it to the next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

CostKind: TypeAlias = Literal["measured", "assumed", "paid"]


@dataclass(frozen=True)
class MonthlyPrior:
    """How widely a zoo's true slopes will be spread in one month, as `base_rate` forecast it.

    Attributes:
        month: The month after the data, as YYYY-MM.
        variance: The variance of true slopes, in %². That of true returns is `scale`² times it.
        scale: A variable's return is this times its slope.
        threshold: The return that is worth trading, in % a month.
        upper_bound: Whether sampling error could not be taken out of the variance.
    """

    month: str
    variance: float
    scale: float
    threshold: float
    upper_bound: bool


@dataclass(frozen=True)
class Known:
    """The facts about one series. The defaults describe a user's own series, of which none is.

    Attributes:
        costs: Whether the costs that come with it were `measured` or `assumed`. `paid` means that
            the returns are net already, so that they must never be reversed.
        mean_cost: Its cost in % a month, if the table that it came in has no room for costs.
        direction: The sign that turns the returns, as they stand, into the way it is held.
        direction_chosen: Whether these same returns chose that sign, which makes it a second try.
        sign_unknown: Whether the user said that it may as well be held in reverse.
        stock_level: Whether it is a sort's high less low, to which a catalog's direction applies.
        turned: Whether the returns have been multiplied by −1 since they were read.
        tried: The number of trials that it was picked from, itself included.
        variants: The number of independent trials that its other ways of trading are worth, if
            its holding period, band or lag may have been picked from among them.
        p_search: Its p-value after allowing for that search, if an audit gave one.
        suspect: Whether its record is too good to be true. It then enters no model or book.
        only_survivors: Whether it comes from a panel that almost no stock ever leaves.
        extreme_returns: The number of its stocks' returns that are so large that they may be
            errors, if they change what was found.
        chosen_until: The last month, as YYYY-MM, that was used to choose it. No month up to then
            is out of sample, and the later ones are a live record.
        published, sample_start, sample_end: Its paper's dates, as YYYY-MM. They complete a catalog.
        prior: The prior of the zoo that it belongs to, if `base_rate` estimated one.
        ours: Whether factorzoo made it, so that the input checks do not judge it again.
    """

    costs: CostKind | None = None
    mean_cost: float | None = None
    direction: Literal[1, -1] = 1
    direction_chosen: bool = False
    sign_unknown: bool = False
    stock_level: bool = False
    turned: bool = False
    tried: int = 1
    variants: float = 1.0
    p_search: float | None = None
    suspect: bool = False
    only_survivors: bool = False
    extreme_returns: int = 0
    chosen_until: str | None = None
    published: str | None = None
    sample_start: str | None = None
    sample_end: str | None = None
    prior: MonthlyPrior | None = None
    ours: bool = False

    @classmethod
    def from_saved(cls, facts: Mapping[str, Any]) -> "Known":
        prior = facts.get("prior")
        return cls(**{**facts, "prior": MonthlyPrior(**prior) if prior else None})

    def merged(self, other: "Known") -> "Known":
        """Of a series that two runs made: the facts of the wider search, and the doubts of both."""
        return max(self, other, key=lambda facts: facts.tried).with_doubts_of([self, other])

    def with_doubts_of(self, parts: Sequence["Known"]) -> "Known":
        """With every doubt of any part in place of its own, and the latest month that chose one."""
        chosen = [part.chosen_until for part in parts if part.chosen_until]
        return replace(
            self,
            suspect=any(part.suspect for part in parts),
            only_survivors=any(part.only_survivors for part in parts),
            extreme_returns=max((part.extreme_returns for part in parts), default=0),
            chosen_until=max(chosen, default=None),
        )

    def signed(self) -> "Known":
        """The facts once the user has settled the sign, so that nothing turns the series again."""
        return replace(self, direction=1, direction_chosen=False, stock_level=False)


NOTHING = Known()
