"""The signal under review: its returns, or only the numbers quoted for it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from factorzoo.analyses.common.inputs import between
from factorzoo.data.files.months import format_month, format_span
from factorzoo.data.files.sources import Input, as_sources
from factorzoo.data.panels.layout import PanelSpec, is_panel
from factorzoo.data.series.reading import read_zoo
from factorzoo.data.series.returns import Returns
from factorzoo.data.units import LARGEST_SPREAD, SMALLEST_SPREAD
from factorzoo.errors import listed, require
from factorzoo.numerics.arrays import Bools
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.dependence import correlations
from factorzoo.verdicts.decay import HORIZON, Record

PORTFOLIO = "deciles"
_TWIN_CORRELATION = 0.98
_TWIN_MONTHS = 12


@dataclass(frozen=True)
class Identity:
    """How to recognise the candidate in a zoo: by any of its names, or by its returns."""

    names: tuple[str, ...]
    returns: Returns | None

    def matches(self, zoo: Returns) -> Bools:
        return self.has_name_of(zoo) | self.has_returns_of(zoo)

    def has_name_of(self, zoo: Returns) -> Bools:
        names = {name.casefold() for name in self.names}
        return np.array([name.casefold() in names for name in zoo.names])

    def has_returns_of(self, zoo: Returns) -> Bools:
        if self.returns is None:
            return np.zeros(len(zoo.names), bool)
        own = self.returns.window(zoo.first, zoo.last).values[:, 0]
        return np.abs(correlations(own, zoo.values, _TWIN_MONTHS)) >= _TWIN_CORRELATION


def read_candidate(
    candidate: Input,
    risk_free: Returns | None,
    spec: PanelSpec,
    portfolio: str,
    min_price: float | None,
) -> tuple[Returns | None, dict[str, int] | None]:
    """One series of long-short returns and, if it was sorted from stocks, what that left out."""
    if candidate is not None and is_panel(candidate, spec):
        from factorzoo.stocks.slopes import long_short_returns  # Slow to import.

        return long_short_returns(candidate, spec, portfolio=portfolio, min_price=min_price)
    refuse(
        "applies only to a stock-level signal, which needs --timing",
        **vars(spec),
        portfolio=None if portfolio == PORTFOLIO else portfolio,
        min_price=min_price,
    )
    if candidate is None:
        return None, None
    returns = read_zoo(candidate, risk_free)
    pick = as_sources(candidate)[0].spelled("columns", returns.names[0])
    require(
        len(returns.names) == 1,
        f"{returns.label} holds {len(returns.names):,} series ({listed(returns.names, 4)}), and "
        f"vet takes one. Pick it, as in {pick}, or use rank for them all.",
    )
    return returns, None


def refuse(reason: str, **options: object) -> None:
    """Refuse options that were given but would be ignored."""
    idle = ["--" + name.replace("_", "-") for name, value in options.items() if value is not None]
    require(not idle, f"{listed(idle)} {reason}.")


def until(returns: Returns, month: int) -> Returns:
    """The returns up to a month; one empty row if they all come later."""
    return returns.window(min(returns.first, month), min(returns.last, month))


def claimed(
    returns: Returns, start: str | None, end: str | None, as_of: int, direction: int
) -> Returns:
    """The candidate from its first to its last month in use, long the side claimed to win."""
    returns = between(returns, start, end)
    present = returns.months[np.isfinite(returns.values[:, 0]) & (returns.months <= as_of)]
    require(
        len(present) >= MIN_MONTHS,
        f"{returns.label} has {len(present)} returns of {returns.names[0]} up to "
        f"{format_month(as_of)}, and vet needs {MIN_MONTHS}. Check --start, --end and --as-of.",
    )
    returns = returns.window(int(present[0]), int(present[-1]))
    return replace(returns, values=direction * returns.values)


def records(
    returns: Returns, published: int | None, as_of: int, nw_lags: int | None
) -> tuple[Record, Record | None]:
    """The in-sample record, and the recent post-publication one if it is long enough to use."""
    last = as_of if published is None else published
    before = Record.of(100 * until(returns, last).values, nw_lags)
    require(
        before.months[0] >= MIN_MONTHS,
        f"{returns.label} has {before.months[0]:.0f} returns up to its publication in "
        f"{format_month(last)}, and vet needs {MIN_MONTHS}. Check --published and --start.",
    )
    require(
        before.usable[0],
        f"{returns.label}: {returns.names[0]} is constant from "
        f"{format_span(returns.first, min(last, returns.last))}. Give monthly returns.",
    )
    require(
        before.volatility[0] / 100 >= SMALLEST_SPREAD,
        f"{returns.label}: {returns.names[0]} moves by {before.volatility[0]:.2g}% a month, which "
        "no portfolio does. Was it divided by 100 twice? A return of 1% is 0.01.",
    )
    recent = returns.window(max(last, as_of - HORIZON) + 1, as_of)
    after = Record.of(100 * recent.values, nw_lags) if len(recent.values) else None
    return before, after if after is not None and after.usable[0] else None


def quoted(mean: float, t: float, months: float, direction: int) -> Record:
    """The record behind a quoted mean and t-statistic."""
    require(
        math.isfinite(mean) and math.isfinite(t) and mean * t > 0,
        f"--mean and --t must have the same sign and cannot be 0, but are {mean:g} and {t:g}.",
    )
    require(months >= MIN_MONTHS, f"--sample-months must be at least {MIN_MONTHS}, not {months:g}.")
    record = Record.quoted(direction * mean, direction * t, months)
    volatility = record.volatility[0] / 100
    require(
        SMALLEST_SPREAD <= volatility <= LARGEST_SPREAD,
        f"A mean of {mean:g} with a t of {t:g} over {months:.0f} months implies a volatility of "
        f"{volatility:.2%} a month, which no portfolio has. --mean is in % a month: for 6% a "
        "year, write 0.5.",
    )
    return record
