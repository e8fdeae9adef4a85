"""Find series that the scan cannot tell apart, and name them."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from factorzoo.errors import InputError, listed, require
from factorzoo.methods.scan.evidence import SplitMoments
from factorzoo.methods.scan.terms import Candidates
from factorzoo.numerics.arrays import SINGULAR, Floats

# Stricter than the kernel's own test, so that what passes here cannot fail there.
_NOTHING_LEFT = 4 * SINGULAR
_MONTHS = "over the months that estimate"


def _leave_out(names: Sequence[str]) -> str:
    return f"Leave {'it' if len(names) == 1 else 'them'} out (ZOO::drop={','.join(names[:30])})."


def collinear_error(names: Sequence[str]) -> InputError:
    return InputError(
        f"{listed(names)} are collinear {_MONTHS}: {names[-1]} is a combination of the others, "
        f"perhaps with benchmark factors. {_leave_out(names[-1:])}"
    )


def check_varies(moments: SplitMoments, names: Sequence[str]) -> None:
    sd = np.linalg.norm(moments.centred, axis=0)
    constant = list(compress(names, sd <= 1e-12 * np.abs(moments.mean)))
    require(not constant, f"{listed(constant)} is constant {_MONTHS}. Remove it from its file.")


def _first_dependency(rows: Floats, most: int) -> list[int]:
    """At most `most` rows, of norm 1 or less, whose last is a combination of the others."""
    kept = np.arange(len(rows))
    while True:
        triangle = np.asarray(np.linalg.qr(rows[kept].T, mode="r"))
        dependent = np.flatnonzero(np.diag(triangle) ** 2 <= _NOTHING_LEFT)
        if not dependent.size:
            return []
        at = dependent[0]
        weights = np.linalg.solve(triangle[:at, :at], triangle[:at, at])
        involved = [*kept[:at][np.abs(weights) > 1e-4].tolist(), int(kept[at])]
        if len(involved) <= most:
            return involved
        kept = np.delete(kept, at)  # No group is large enough to hold this dependency.


def check_benchmark(benchmark: SplitMoments, names: Sequence[str]) -> None:
    check_varies(benchmark, names)
    involved = [names[i] for i in _first_dependency(benchmark.standardised().centred.T, len(names))]
    require(
        not involved,
        f"The benchmark's {listed(involved)} are duplicates or collinear {_MONTHS}. "
        "Leave one out with --factors.",
    )


def _duplicates(residuals: Floats) -> list[tuple[int, int]]:
    """Pairs of proportional rows. They are neighbours once sorted by any one projection."""
    unit = residuals / np.linalg.norm(residuals, axis=1, keepdims=True)
    probes = np.abs(unit @ np.random.default_rng(0).normal(size=(unit.shape[1], 3)))
    order = np.argsort(probes[:, 0], kind="stable")
    reach = 10 * np.sqrt(_NOTHING_LEFT)
    originals: dict[int, int] = {}
    for distance in range(1, len(order)):
        a, b = order[:-distance], order[distance:]
        near = np.abs(probes[a] - probes[b]) < reach
        if not near[:, 0].any() or len(originals) > 1000:
            break
        a, b = a[near.all(axis=1)], b[near.all(axis=1)]
        same = 1 - np.einsum("ij,ij->i", unit[a], unit[b]) ** 2 <= _NOTHING_LEFT
        originals |= zip(
            np.maximum(a, b)[same].tolist(), np.minimum(a, b)[same].tolist(), strict=True
        )
    return sorted((first, copy) for copy, first in originals.items())


def check_candidates(
    zoo: Candidates, names: Sequence[str], benchmark: Sequence[str], max_size: int
) -> None:
    """Refuse anomalies that are collinear with the benchmark or, in small groups, each other.

    In a zoo of more series than months, only the kernel can find dependencies among three or more.
    """
    copies = list(compress(names, (zoo.residuals**2).sum(axis=1) <= _NOTHING_LEFT))
    require(
        not copies,
        f"{listed(copies)} is a duplicate of a benchmark factor, or collinear with them "
        f"({listed(benchmark, 10)}), {_MONTHS}. {_leave_out(copies)}",
    )
    pairs = _duplicates(zoo.residuals)
    require(
        not pairs,
        f"Duplicated series {_MONTHS}, up to scale and benchmark factors: "
        f"{listed(f'{names[copy]} repeats {names[first]}' for first, copy in pairs)}. "
        + _leave_out([names[copy] for _, copy in pairs]),
    )
    room = zoo.sample.estimation - len(benchmark) - 1
    if len(names) <= room and (involved := _first_dependency(zoo.residuals, max_size)):
        raise collinear_error([names[i] for i in involved])
