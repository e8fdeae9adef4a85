"""What is known about a series, as it travels from the command that made it to the next."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

CostKind: TypeAlias = Literal["measured", "assumed", "paid"]


@dataclass(frozen=True)
class Known:
    """The facts about one series. The defaults describe a user's own series, of which none is.

    Attributes:
        costs: Whether the costs that come with it were `measured` or `assumed`. `paid` means that
            the returns are net already, so that they must never be reversed.
        direction: The sign that turns the returns, as they stand, into the way it is held.
        direction_chosen: Whether these same returns chose that sign, which makes it a second try.
        sign_unknown: Whether the user said that it may as well be held in reverse.
        stock_level: Whether it is a sort's high less low, to which a catalog's direction applies.
        turned: Whether the returns have been multiplied by −1 since they were read.
        tried: The number of trials that it was picked from, itself included.
        p_search: Its p-value after allowing for that search, if an audit gave one.
        suspect: Whether its record is too good to be true. It then enters no model or book.
        only_survivors: Whether it comes from a panel that almost no stock ever leaves.
        extreme_returns: The number of its stocks' returns that are so large that they may be
            errors, if they change what was found.
        chosen_until: The last month, as YYYY-MM, that was used to choose it. No month up to then
            is out of sample, and the later ones are a live record.
        ours: Whether factorzoo made it, so that the input checks do not judge it again.
    """

    costs: CostKind | None = None
    direction: Literal[1, -1] = 1
    direction_chosen: bool = False
    sign_unknown: bool = False
    stock_level: bool = False
    turned: bool = False
    tried: int = 1
    p_search: float | None = None
    suspect: bool = False
    only_survivors: bool = False
    extreme_returns: int = 0
    chosen_until: str | None = None
    ours: bool = False

    def signed(self) -> "Known":
        """The facts once the user has settled the sign, so that nothing turns the series again."""
        return replace(self, direction=1, direction_chosen=False, stock_level=False)


NOTHING = Known()
