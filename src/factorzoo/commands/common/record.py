"""An out-of-sample record: when weights are set, what was known then, and what they earned."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from factorzoo.commands.common.inputs import between
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.limits import check_limit
from factorzoo.data.files.months import format_month, parse_month
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed, require
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T
from factorzoo.methods.verdicts.plausibility import too_good
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.alphas import MIN_MONTHS, null_spread
from factorzoo.stats.performance import drawdowns, performance, sharpe_ratio, sharpe_test

WHOLE, RECENT = "whole record", "last ten years"
RECENT_MONTHS = 120
# 20,000 series over 60 years.
MAX_RETURNS = 15_000_000
# Sharpe ratios that differ by less than this are those of one portfolio, but for rounding.
_ROUNDING = 1e-6
_SCHEMA = {
    **dict.fromkeys(("period", "strategy", "start", "end"), pl.String),
    "months": pl.Int64,
    **dict.fromkeys(
        ("mean", "volatility", "max_drawdown", "sharpe", "se", "lead", "lead_se"), pl.Float64
    ),
}

LeftOut = tuple[str, int, str]


def reported_months(zoo: Returns, start: str | None, end: str | None) -> Returns:
    """The zoo from `start` to `end`, less any last months that most series have yet to report.

    Otherwise the one series that was updated first would be the only live one.
    """
    zoo = between(zoo, start, end)
    check_limit(zoo.label, zoo.values.size, MAX_RETURNS, "months × series")
    counts = np.isfinite(zoo.values).sum(axis=1)
    require(counts.any(), f"{zoo.label} has no returns from --start to --end. Change them.")
    first, last = np.flatnonzero(counts)[[0, -1]].tolist()
    while 2 * counts[last] < counts[max(last - 12, 0) : last + 1].max() or not counts[last]:
        last -= 1
    kept = zoo.window(zoo.first + first, zoo.first + last)
    alert = f"Left out the months after {format_month(kept.last)}: most series have no return yet."
    return kept.saying([alert]) if counts[last + 1 :].any() else kept


@dataclass(frozen=True)
class Calendar:
    """The rows of a zoo at which decisions are made, and what could be known by each.

    Attributes:
        decembers: The rows after which weights change.
        first_held: The first row that may be in the record.
        known_from: The row of each series' publication, or NaN if it has no date.
        dated: Whether any series has a date. If none has, all are known from the start.
    """

    decembers: Ints
    first_held: int
    known_from: Floats
    dated: bool

    @classmethod
    def of(cls, zoo: Returns, catalog: Catalog, test_start: str | None) -> Self:
        first_held = parse_month(test_start, "--test-start") - zoo.first if test_start else 0
        require(
            first_held < len(zoo.values),
            f"--test-start {test_start} is after the last month, {format_month(zoo.last)}. "
            "Choose an earlier one.",
        )
        decembers = np.flatnonzero(zoo.months[:-1] % 12 == 11)
        known_from = catalog.numbers("published", zoo.names) - zoo.first
        dated = bool(np.isfinite(known_from).any())
        known_from = known_from if dated else np.zeros(len(zoo.names))
        return cls(decembers[decembers >= first_held - 12], max(first_held, 0), known_from, dated)

    def held(self, earned: Floats) -> Bools:
        """The rows of the record."""
        return np.isfinite(earned) & (np.arange(len(earned)) >= self.first_held)


def publication_months(catalog: Catalog, zoo: Returns) -> pl.Series:
    months = catalog.of(zoo.names)["published"]
    return pl.Series([month and format_month(month) for month in months], dtype=pl.String)


class Sharpe(NamedTuple):
    """A yearly Sharpe ratio, or a difference of two. It has no error under three years."""

    estimate: float
    se: float

    @classmethod
    def of(cls, returns: Floats, against: Floats | None = None) -> Self:
        ratios = sharpe_ratio(returns) - (0 if against is None else sharpe_ratio(against))
        test = sharpe_test(returns, against)
        if test.months < MIN_MONTHS or test.nw_lags is None:
            return cls(float(ratios), np.nan)
        spread = null_spread(np.asarray(test.months), 1, np.asarray(test.nw_lags))
        return cls(test.estimate, test.se * float(spread))

    @classmethod
    def in_row(cls, row: Mapping[str, float | None], estimate: str, se: str) -> Self:
        return cls(*(np.nan if (x := row[name]) is None else x for name in (estimate, se)))

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return SIGNIFICANT_T * self.se

    @property
    def above_zero(self) -> bool:
        return self.estimate > self.margin + _ROUNDING

    @property
    def below_zero(self) -> bool:
        return -self.estimate > self.margin + _ROUNDING


def record_table(months: Ints, strategies: Mapping[str, Floats]) -> pl.DataFrame:
    """A row per period and strategy. `lead` is a Sharpe ratio less that of the last strategy."""
    periods = {WHOLE: slice(None)} if len(months) else {}
    if len(months) > RECENT_MONTHS:
        periods[RECENT] = slice(-RECENT_MONTHS, None)
    rows, (*_, rival) = [], strategies.values()
    for period, part in periods.items():
        span = format_month(months[part][0]), format_month(months[part][-1])
        for strategy, earned in strategies.items():
            own, moments = earned[part], performance(earned[part])
            lead = (np.nan, np.nan) if earned is rival else Sharpe.of(own, rival[part])
            figures = moments.mean, moments.sd, float(drawdowns(own).min()), *Sharpe.of(own), *lead
            rows.append((period, strategy, *span, len(own), *figures))
    return pl.DataFrame(rows, _SCHEMA, orient="row").fill_nan(None)


def implausible(returns: Floats) -> Bools:
    """Which (months, series) records are too good to be true."""
    return too_good(sharpe_ratio(returns), np.isfinite(returns).sum(axis=0))


def first_reasons(reasons: Mapping[str, Bools]) -> list[str | None]:
    """For each series, the first reason that applies to it."""
    return [str(text) or None for text in np.select(list(reasons.values()), list(reasons), "")]


def series_left_out(names: Iterable[str], reasons: Iterable[str | None]) -> list[LeftOut]:
    """A row for each reason, with the names that have it."""
    named: dict[str, list[str]] = {}
    for name, reason in zip(names, reasons, strict=True):
        if reason:
            named.setdefault(reason, []).append(name)
    return [("series", len(own), f"{reason}: {listed(own)}") for reason, own in named.items()]
