"""How far two scans agree on what they remove (equations 44 to 47 of Chib, Xiao and Zhao)."""

from typing import NamedTuple

from factorzoo.numerics.arrays import Bools


class Overlap(NamedTuple):
    """Counts of removed anomalies, and ratios that are None where they would divide by zero."""

    anomalies: int
    removed_first: int
    removed_second: int
    intersection: int
    union: int
    jaccard: float | None
    precision_first: float | None
    precision_second: float | None
    f1: float | None


def overlap(first: Bools, second: Bools) -> Overlap:
    """Compare two marks of "removed" on the same anomalies."""
    in_first, in_second = int(first.sum()), int(second.sum())
    both, either = int((first & second).sum()), int((first | second).sum())
    return Overlap(
        anomalies=len(first),
        removed_first=in_first,
        removed_second=in_second,
        intersection=both,
        union=either,
        jaccard=_share(both, either),
        precision_first=_share(both, in_first),
        precision_second=_share(both, in_second),
        f1=_share(2 * both, in_first + in_second),
    )


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
