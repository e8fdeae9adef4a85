"""The search that produced the candidate: a number of signals tried, or the trials themselves."""

import math
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from factorzoo.commands.vet.inputs import Identity, factors_beside
from factorzoo.data.known import Known
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed, require
from factorzoo.methods.verdicts.decay import Record
from factorzoo.methods.verdicts.mining import (
    counted_share,
    observed_share,
    search_p_value,
    tries_behind,
)
from factorzoo.methods.verdicts.novelty import is_same
from factorzoo.methods.verdicts.outlook import Outlook
from factorzoo.runs.result import LeftOut
from factorzoo.stats.alphas import MIN_MONTHS


@dataclass(frozen=True)
class Search:
    """What the candidate was picked from.

    Attributes:
        tried: The number of tries, the candidate included. A sign that the data chose doubles it.
        rivals: The other trials' returns over the backtest, in the claimed direction, if known.
        either_way: Whether the search could have claimed either sign.
        audited: The p-value that an audit gave it.
        held_out: Whether that is the p-value of a holdout, and not of the search itself.
    """

    tried: int
    rivals: Returns | None = None
    either_way: bool = False
    audited: float | None = None
    held_out: bool = False
    left_out: list[LeftOut] = field(default_factory=list)

    @classmethod
    def inherited(cls, facts: Known) -> "Search":
        """The search that an earlier command recorded."""
        signs = 2 if facts.direction_chosen else 1
        tried = math.ceil(facts.tried * facts.variants) * signs
        return cls(tried, audited=facts.p_search, held_out=facts.chosen_until is not None)

    @classmethod
    def observed(
        cls, trials: Returns, candidate: Identity, direction: int, *, sign_chosen: bool
    ) -> "Search":
        alike = candidate.correlations(trials)
        twin = candidate.has_name_of(trials) | is_same(alike)
        usable = Record.of(trials.percent, None, 0).usable
        require(
            (usable & ~twin).any(),
            f"{trials.label} has no trial but the candidate with {MIN_MONTHS} months in use. "
            "Give the returns of the other signals tried, or their number with --tried.",
        )
        rivals = trials.select(list(compress(trials.names, usable & ~twin)))
        reasons = {
            "the candidate itself": twin,
            f"constant, or fewer than {MIN_MONTHS} months": ~usable & ~twin,
        }
        return cls(
            tried=int((~twin).sum()) + 1,
            rivals=Returns(rivals.names, rivals.first, direction * rivals.values, rivals.inputs),
            either_way=sign_chosen or direction < 0 or bool((alike[twin] < 0).any()),
            left_out=[
                ("trials", int(rows.sum()), f"{reason}: {listed(compress(trials.names, rows))}")
                for reason, rows in reasons.items()
            ],
        )

    def share(self, outlook: Outlook, benchmark: Returns | None, nw_lags: int | None) -> float:
        """The share of the signals tried that are like published ones; the rest are noise."""
        if self.tried == 1:
            return 1.0 if np.isfinite(outlook.centre) else counted_share(1)
        if self.audited is not None and not self.held_out:
            # The audit knew how alike the trials were, so its p-value tells what they are worth.
            return counted_share(tries_behind(self.audited, outlook.before.t[0], self.tried))
        if self.rivals is None:
            return counted_share(self.tried)
        factors = factors_beside(self.rivals, benchmark)
        observed = observed_share(self.rivals.percent, factors, outlook.published_t, nw_lags)
        return counted_share(self.tried) if observed is None else observed

    def p_value(self, backtest: Returns, benchmark: Returns | None, seed: int) -> float | None:
        """The chance that luck would do as well as the candidate in a search like this one."""
        if self.rivals is None:
            return self.audited
        first, last = min(backtest.first, self.rivals.first), max(backtest.last, self.rivals.last)
        own, rivals = (each.window(first, last) for each in (backtest, self.rivals))
        factors = factors_beside(own, benchmark)
        return search_p_value(
            own.percent, rivals.percent, factors, seed, either_way=self.either_way
        )
