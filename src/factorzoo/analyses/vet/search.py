"""The search that produced the candidate: a number of signals tried, or the trials themselves."""

from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from factorzoo.analyses.vet.candidate import Identity
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed, require
from factorzoo.numerics.arrays import Floats
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.dependence import effective_count
from factorzoo.verdicts.decay import Record
from factorzoo.verdicts.mining import counted_share, genuine_share


@dataclass(frozen=True)
class Search:
    """What the candidate was picked from.

    Attributes:
        tried: The number of signals, the candidate included.
        share: The share of them that are like published signals; the rest are noise.
        rival_t: The t-statistics of the other tests that are in view.
        unseen: The number of other tests that are not.
    """

    tried: int
    share: float
    rival_t: Floats
    unseen: int = 0
    left_out: list[tuple[str, int, str]] = field(default_factory=list)

    @classmethod
    def counted(cls, tried: int, published_t: Floats) -> "Search":
        """With no search, the zoo's tests are the rivals."""
        rival_t = published_t if tried == 1 else np.empty(0)
        return cls(tried, counted_share(tried), rival_t, tried - 1)

    @classmethod
    def observed(
        cls, trials: Returns, candidate: Identity, published_t: Floats, nw_lags: int | None
    ) -> "Search":
        record, twin = Record.of(100 * trials.values, nw_lags), candidate.matches(trials)
        used, short = record.usable & ~twin, ~record.usable & ~twin
        require(
            used.any(),
            f"{trials.label} has no trial but the candidate with {MIN_MONTHS} months in use. "
            "Give the returns of the other signals tried, or their number with --tried.",
        )
        effective = effective_count(100 * trials.values[:, used] - record.mean[used])
        reasons = {
            "the candidate itself": twin,
            f"constant, or fewer than {MIN_MONTHS} months": short,
        }
        return cls(
            tried=int((~twin).sum()) + 1,
            share=genuine_share(record[used].score, published_t, effective),
            rival_t=record.t[used],
            unseen=int(short.sum()),
            left_out=[
                ("trials", int(rows.sum()), f"{reason}: {listed(compress(trials.names, rows))}")
                for reason, rows in reasons.items()
            ],
        )
