"""Which factors are the same as others, and so count as one."""

from typing import NamedTuple, Self

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats, Ints

# Two versions of one factor differ by little, but that difference may have a steady mean, which
# would pass for an alpha. A factor is another's version above this R² on the other's model.
SHARED_R2 = 0.99
# The same for the correlation of two factors that are both named as the market.
SHARED_MARKET = 0.98


class Factors(NamedTuple):
    """Complete (months, factors) returns, and which of them are named as the market."""

    returns: Floats
    is_market: Bools

    def at(self, columns: Bools | Ints | list[int]) -> Self:
        return type(self)(self.returns[:, columns], self.is_market[columns])

    def beyond(self, other: "Factors") -> Bools:
        """Which of these factors the other model does not have too."""
        own, theirs = (x.returns - x.returns.mean(axis=0) for x in (self, other))
        left = own - theirs @ np.linalg.lstsq(theirs, own)[0]
        markets = np.outer(self.is_market, other.is_market)
        same_market = (markets & (self.correlations(other) > SHARED_MARKET)).any(axis=1)
        return np.asarray((left.var(axis=0) > (1 - SHARED_R2) * own.var(axis=0)) & ~same_market)

    def correlations(self, other: "Factors") -> Floats:
        """(these factors, the other's)."""
        own, theirs = (x.returns - x.returns.mean(axis=0) for x in (self, other))
        sizes = np.outer(np.linalg.norm(own, axis=0), np.linalg.norm(theirs, axis=0))
        return np.asarray(own.T @ theirs / sizes)

    def distinct(self) -> list[int]:
        """The columns that add something to those before them."""
        kept = [0]
        for column in range(1, len(self.is_market)):
            if self.at([column]).beyond(self.at(kept))[0]:
                kept.append(column)
        return kept

    def twin(self, column: int, among: list[int]) -> int | None:
        """The one of these columns that is the same factor, if it takes no more than one."""
        factor = self.at([column])
        closest = among[int(np.abs(factor.correlations(self.at(among))).argmax())]
        return None if factor.beyond(self.at([closest]))[0] else closest
