"""The returns of a walk forward, and when each anomaly became known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from factorzoo.commands.common.backtest import BacktestInput
from factorzoo.commands.common.doubts import without_suspects
from factorzoo.commands.common.inputs import catalog_of, factors_for, read_both
from factorzoo.commands.common.own_factors import own_factors, with_hindsight
from factorzoo.data.files.months import format_month
from factorzoo.data.files.sources import Inputs, Provenance
from factorzoo.data.series.reading import MAX_FACTORS
from factorzoo.data.series.returns import Returns
from factorzoo.data.series.window import choose_window
from factorzoo.errors import require
from factorzoo.methods.scan.stages import ScanInput
from factorzoo.runs.result import LeftOut


@dataclass(frozen=True, eq=False)
class History:
    """The series that may ever be held, and the benchmark, on the same months.

    Attributes:
        market: The same returns as the scans take them.
        undated: The series that were left out for want of a publication date.
        own_factors: Those that are factors of the benchmark, which no scan tests.
        suspects: Rows of `left_out` for the suspect series and factors.
    """

    zoo: BacktestInput
    benchmark: BacktestInput
    market: ScanInput
    undated: list[str]
    own_factors: list[str]
    suspects: list[LeftOut]
    inputs: tuple[Provenance, ...]

    @property
    def months(self) -> int:
        return len(self.market.zoo)

    def month(self, row: int) -> str:
        return format_month(self.zoo.series.first + int(row))


def read_history(
    zoo: Inputs,
    benchmark: Inputs,
    factors: str | Sequence[str] | None,
    catalog: Inputs | None,
    cost: float | None,
    months: tuple[str | None, str | None],
) -> History:
    series, base = read_both(zoo, benchmark, factors, most=MAX_FACTORS)
    details = catalog_of(series, catalog, zoo)
    first, last = _window(series, base, *months)
    every = BacktestInput.of(series.window(first, last), details).screened()
    suspects = without_suspects(every.series, "suspect series")[1]
    base, suspect_factors = without_suspects(with_hindsight(base, series), "suspect factors")

    undated = np.isnan(every.published)
    names = list(compress(series.names, ~undated & ~every.suspect))
    require(names, f"{series.label}: every series with a publication date is suspect.")
    series = series.select(names).window(first, last)
    own = own_factors(series, base)
    held, base = BacktestInput.of(series, details, cost), base.held()
    # A suspect series counts as given, so that leaving it out does not look like a pick.
    held = replace(held, possible_picks=every.possible_picks, leaks=every.leaks)
    market = ScanInput(factors_for(series, base), held.series.percent, base.names, names)
    market.zoo[:, np.isin(names, own)] = np.nan
    return History(
        held,
        BacktestInput.of(base.window(first, last)),
        market,
        list(compress(every.series.names, undated)),
        own,
        suspects + suspect_factors,
        series.inputs + base.inputs + details.inputs,
    )


def _window(zoo: Returns, factors: Returns, start: str | None, end: str | None) -> tuple[int, int]:
    """By default, the months in which the whole benchmark and at least one anomaly have begun."""
    months = np.intersect1d(zoo.months_with_any, factors.months_with_all)
    require(months.size, f"{zoo.label} and {factors.label} share no month. Check their dates.")
    # With both ends given, the choice does not depend on which series turn out to be complete.
    earliest, latest = format_month(months[0]), format_month(months[-1])
    return choose_window(zoo, factors, start or earliest, end or latest)
