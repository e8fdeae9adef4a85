"""The returns of a walk forward, and when each anomaly became known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from factorzoo.data.catalog import read_catalog
from factorzoo.data.months import format_month, format_span, parse_month
from factorzoo.data.returns import Returns
from factorzoo.data.series import read_benchmark, read_zoo
from factorzoo.data.sources import Input, Provenance
from factorzoo.errors import InputError, listed, require
from factorzoo.evaluation.rescans import Market
from factorzoo.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class History:
    """Row 0 of `market` is the month `first`. `published` is in rows too: −∞ without dates."""

    market: Market
    first: int
    published: Floats
    themes: list[str | None]
    undated: list[str]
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
    zoo: Input | Sequence[Input],
    benchmark: Input | Sequence[Input],
    factors: str | Sequence[str] | None,
    catalog: Input | Sequence[Input] | None,
    start: str | None,
    end: str | None,
) -> History:
    known_factors = read_benchmark(benchmark, factors)
    series = read_zoo(zoo, known_factors.risk_free)
    details = read_catalog(catalog, zoo)
    details.check_covers(series.names)
    first, last = _window(series, known_factors, start, end)

    published = details.numbers("published", series.names) - first
    if np.isnan(published).all():
        published[:] = -np.inf
    dated = ~np.isnan(published)
    names = [name for name, known in zip(series.names, dated, strict=True) if known]
    market = Market(
        known_factors.window(first, last).values,
        series.select(names).window(first, last).values,
        known_factors.names,
        names,
    )
    undated = sorted(set(series.names) - set(names))
    inputs = series.inputs + known_factors.inputs + details.inputs
    themes = details.of(names)["theme"].to_list()
    return History(market, first, published[dated], themes, undated, inputs)


def _window(zoo: Returns, factors: Returns, start: str | None, end: str | None) -> tuple[int, int]:
    """By default, the months in which the whole benchmark and at least one anomaly have begun."""
    months = np.intersect1d(
        zoo.months[np.isfinite(zoo.values).any(axis=1)],
        factors.months[np.isfinite(factors.values).all(axis=1)],
    )
    require(months.size, f"{zoo.label} and {factors.label} share no month. Check their dates.")
    first = int(months[0]) if start is None else parse_month(start, "--start", year_means=1)
    last = int(months[-1]) if end is None else parse_month(end, "--end")
    require(
        months[0] <= first <= last <= months[-1],
        f"The window {format_span(first, last)} must run forwards and lie within the months that "
        f"{zoo.label} and {factors.label} share, {format_span(months[0], months[-1])}. "
        "Change --start or --end.",
    )
    rows, columns = np.nonzero(np.isnan(factors.window(first, last).values))
    if rows.size:
        raise InputError(
            f"{factors.label} has no {factors.names[columns[0]]} for "
            f"{listed(map(format_month, first + rows[columns == columns[0]]), 3)}. A benchmark "
            "must be complete: fill it in, or change --start or --end."
        )
    return first, last
