"""Tables of periods × stocks whose size follows the stocks alive at once, not all there ever were.

Each stock has a seat: a column that passes to another stock some time after it has left.
"""

from dataclasses import dataclass

import numpy as np

from factorzoo.methods.sorts.ranking import Indices
from factorzoo.numerics.arrays import Ints


@dataclass(frozen=True, eq=False)
class Seats:
    """Tables have `count` columns. The last is nobody's, and stands in for any stock that has left.

    Attributes:
        column: Of each stock.
        leavers: The stocks in the order in which they give up their columns.
        last: For each of those, the last period in which its column is its own.
    """

    column: Indices
    leavers: Ints
    last: Ints
    count: int

    def gone(self, periods: int) -> Ints:
        """`leavers[gone[t]:gone[t + 1]]` have no column from period t on."""
        return np.append(0, np.searchsorted(self.last, np.arange(periods)))


def seated(first: Ints, last: Ints) -> Seats:
    """Seat stocks that need a column from their first period to their last.

    With K stocks present at the busiest time, the first K to arrive get new columns. Each later one
    gets the column that has been free for the longest.
    """
    present = np.flatnonzero(last >= first)
    arrivals = present[np.argsort(first[present], kind="stable")]
    departures = present[np.argsort(last[present], kind="stable")]
    gone = np.searchsorted(last[departures], first[arrivals])
    busiest = int((np.arange(1, len(present) + 1) - gone).max())
    predecessor = np.arange(len(first))
    predecessor[arrivals[busiest:]] = departures[: len(present) - busiest]
    # Follow each line of predecessors back to the stock that had the column first.
    while ((earlier := predecessor[predecessor]) != predecessor).any():
        predecessor = earlier
    column = np.full(len(first), busiest)
    column[np.sort(arrivals[:busiest])] = np.arange(busiest)
    return Seats(column[predecessor].astype(np.uint32), departures, last[departures], busiest + 1)
