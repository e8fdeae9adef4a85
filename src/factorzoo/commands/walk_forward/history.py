"""The returns of a walk forward, and when each anomaly became known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from factorzoo.commands.common.inputs import catalog_of, factors_for, read_both
from factorzoo.commands.common.own_factors import own_factors
from factorzoo.data.files.months import format_month
from factorzoo.data.files.sources import Inputs, Provenance
from factorzoo.data.series.reading import MAX_FACTORS
from factorzoo.data.series.returns import Returns
from factorzoo.data.series.window import choose_window
from factorzoo.errors import require
from factorzoo.methods.scan.stages import ScanInput
from factorzoo.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class History:
    """Row 0 of `market`, in %, is the month `first`. `published` is in rows: −∞ without dates."""

    market: ScanInput
    first: int
    published: Floats
    themes: list[str | None]
    undated: list[str]
    own_factors: list[str]
    inputs: tuple[Provenance, ...]

    @property
    def months(self) -> int:
        return len(self.market.zoo)

    @property
    def dated(self) -> bool:
        return bool(np.isfinite(self.published).any())

    @property
    def year_ends(self) -> range:
        """The rows of all Decembers."""
        return range(11 - self.first % 12, self.months, 12)

    def month(self, row: int) -> str:
        return format_month(self.first + int(row))


def read_history(
    zoo: Inputs,
    benchmark: Inputs,
    factors: str | Sequence[str] | None,
    catalog: Inputs | None,
    start: str | None,
    end: str | None,
) -> History:
    series, known_factors = read_both(zoo, benchmark, factors, most=MAX_FACTORS)
    details = catalog_of(series, catalog, zoo)
    first, last = _window(series, known_factors, start, end)

    published = details.numbers("published", series.names) - first
    if np.isnan(published).all():
        published[:] = -np.inf
    dated = ~np.isnan(published)
    names = [name for name, known in zip(series.names, dated, strict=True) if known]
    held = series.select(names).window(first, last)
    market = ScanInput(factors_for(held, known_factors), held.percent, known_factors.names, names)
    own = own_factors(held, known_factors)
    market.zoo[:, np.isin(names, own)] = np.nan  # No scan then tests them.
    undated = sorted(set(series.names) - set(names))
    inputs = series.inputs + known_factors.inputs + details.inputs
    themes = details.of(names)["theme"].to_list()
    return History(market, first, published[dated], themes, undated, own, inputs)


def _window(zoo: Returns, factors: Returns, start: str | None, end: str | None) -> tuple[int, int]:
    """By default, the months in which the whole benchmark and at least one anomaly have begun."""
    months = np.intersect1d(
        zoo.months[np.isfinite(zoo.values).any(axis=1)],
        factors.months[np.isfinite(factors.values).all(axis=1)],
    )
    require(months.size, f"{zoo.label} and {factors.label} share no month. Check their dates.")
    # With both ends given, the choice does not depend on which series turn out to be complete.
    earliest, latest = format_month(months[0]), format_month(months[-1])
    return choose_window(zoo, factors, start or earliest, end or latest)
