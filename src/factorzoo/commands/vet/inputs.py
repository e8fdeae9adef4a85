"""The signal under review: its returns, or only the numbers quoted for it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from factorzoo.commands.common.inputs import between
from factorzoo.data.checks.scale import LARGEST_SPREAD, SMALLEST_SPREAD
from factorzoo.data.files.months import format_month, format_span
from factorzoo.data.files.sources import Input, Inputs
from factorzoo.data.series.reading import read_zoo, resolve_names
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed, require
from factorzoo.methods.verdicts.decay import Record
from factorzoo.methods.verdicts.novelty import is_twin, likeness
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.runs.result import LeftOut
from factorzoo.runs.running import refuse_given
from factorzoo.stats.alphas import MIN_MONTHS


@dataclass(frozen=True)
class Claim:
    """What is said of the candidate, with or without its returns."""

    name: str | None
    direction: int | None
    start: str | None
    end: str | None
    as_of: str | None
    published: str | None
    mean: float | None
    t: float | None
    sample_months: int | None
    tried: int | None
    trials: Inputs | None

    def check(self, *, has_returns: bool) -> None:
        dates = {"start": self.start, "end": self.end, "published": self.published}
        quote = {"mean": self.mean, "t": self.t, "sample_months": self.sample_months}
        if has_returns:
            refuse_given(
                quote, "is for a quoted result. Give that or a candidate's returns, not both"
            )
        else:
            require(
                None not in (self.mean, self.t),
                "Give a candidate's returns, or its --mean and --t.",
            )
            refuse_given(dates, "needs the candidate's returns")

    def quoted(self, usual_months: float) -> Record:
        """The record behind the quoted mean and t-statistic."""
        assert self.mean is not None and self.t is not None
        mean, t, months = self.mean, self.t, self.sample_months or int(usual_months)
        require(
            math.isfinite(mean) and math.isfinite(t) and mean * t > 0,
            f"--mean and --t must have the same sign and cannot be 0, but are {mean:g} and {t:g}.",
        )
        sign = self.direction or 1
        record = Record.quoted(sign * mean, sign * t, months)
        volatility = record.volatility[0] / 100
        require(
            SMALLEST_SPREAD <= volatility <= LARGEST_SPREAD,
            f"A mean of {mean:g} with a t of {t:g} over {months} months implies a volatility of "
            f"{volatility:.2%} a month, which no portfolio has. --mean is in % a month: for 6% a "
            "year, write 0.5.",
        )
        return record


@dataclass(frozen=True)
class Identity:
    """How to recognise the candidate in a zoo: by any of its names, or by its returns."""

    names: tuple[str, ...]
    returns: Returns | None

    def has_name_of(self, zoo: Returns) -> Bools:
        names = {name.casefold() for name in self.names}
        return np.array([name.casefold() in names for name in zoo.names], dtype=bool)

    def has_returns_of(self, zoo: Returns) -> Bools:
        return is_twin(self.correlations(zoo))

    def correlations(self, zoo: Returns) -> Floats:
        if self.returns is None:
            return np.zeros(len(zoo.names))
        own = self.returns.window(zoo.first, zoo.last).values[:, 0]
        return likeness(own, zoo.values)


@dataclass(frozen=True)
class Candidate:
    """A signal as it was given. The rest is for returns that were formed from stocks.

    Attributes:
        ordinary: Its returns without the extreme stock returns, if there are any.
        leak: Why its sort makes it suspect, if it does.
        direction: The sign with which its sort held it. None if it was not sorted here.
        controls: The long-short returns of the panel's other signals that were named as controls.
        cheaper: The option with which its sort found a significant net return, if any.
        left_out: Rows for the result's `left_out`.
    """

    identity: Identity
    ordinary: Returns | None = None
    leak: str | None = None
    direction: int | None = None
    controls: Returns | None = None
    cheaper: str | None = None
    notes: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()

    @property
    def name(self) -> str:
        return self.identity.names[0] if self.identity.names else "the quoted signal"


def read_series(
    given: Input | None, claim: Claim, signal: str | Sequence[str] | None, risk_free: Returns | None
) -> Candidate:
    """A candidate that is a series of returns, or only a quote. `signal` picks one of several."""
    names = (claim.name,) if claim.name else ()
    if given is None:
        refuse_given({"signal": signal}, "needs the candidate's returns")
        return Candidate(Identity(names, None))
    returns = read_zoo(given, risk_free)
    if signal is not None:
        returns = returns.select(resolve_names(signal, returns.names, returns.label))
    require(
        len(returns.names) == 1,
        f"{returns.label} holds {len(returns.names):,} series ({listed(returns.names, 4)}), and "
        f"vet takes one. Pick it, as in --signal {returns.names[0]}, or use rank or audit for "
        "them all.",
    )
    return Candidate(Identity((*names, *returns.names), returns))


def until(returns: Returns, month: int) -> Returns:
    """The returns up to a month; one empty row if they all come later."""
    return returns.window(min(returns.first, month), min(returns.last, month))


def factors_beside(returns: Returns, benchmark: Returns | None) -> Floats:
    """The benchmark on the months of these returns, in %. Without one, it has no columns."""
    if benchmark is None:
        return returns.values[:, :0]
    return benchmark.window(returns.first, returns.last).percent


def in_use(returns: Returns, claim: Claim, as_of: int) -> Returns:
    """The candidate from its first to its last month in use."""
    returns = between(returns, claim.start, claim.end)
    present = returns.months[np.isfinite(returns.values[:, 0]) & (returns.months <= as_of)]
    require(
        len(present) >= MIN_MONTHS,
        f"{returns.label} has {len(present)} returns of {returns.names[0]} up to "
        f"{format_month(as_of)}, and vet needs {MIN_MONTHS}. Check --start, --end and --as-of. For "
        "a shorter record of daily returns, use audit.",
    )
    return returns.window(int(present[0]), int(present[-1]))


def check_backtest(returns: Returns, launch: int) -> None:
    """Refuse a record up to `launch` that no forecast can start from."""
    before = Record.of(until(returns, launch).percent)
    require(
        before.months[0] >= MIN_MONTHS,
        f"{returns.label} has {before.months[0]:.0f} returns up to its publication in "
        f"{format_month(launch)}, and vet needs {MIN_MONTHS}. Check --published and --start.",
    )
    require(
        before.usable[0],
        f"{returns.label}: {returns.names[0]} is constant from "
        f"{format_span(returns.first, min(launch, returns.last))}. Give monthly returns.",
    )
    is_declared = any({"units", "values"} & record.options.keys() for record in returns.inputs)
    require(
        is_declared or before.volatility[0] / 100 >= SMALLEST_SPREAD,
        f"{returns.label}: {returns.names[0]} moves by {before.volatility[0]:.2g}% a month, which "
        "few portfolios do. Was it divided by 100 twice? A return of 1% is 0.01. If it is right, "
        "add ::units=decimal to the input.",
    )
