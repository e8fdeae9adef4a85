"""The published anomalies that were known at a date, and the priors that they teach."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from factorzoo.commands.common import periods
from factorzoo.commands.vet.inputs import Identity, factors_beside, until
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.months import format_month, format_months
from factorzoo.data.series.returns import Returns
from factorzoo.errors import InputError, listed, require
from factorzoo.methods.verdicts.decay import HORIZON, Record, recent_record
from factorzoo.methods.verdicts.listing import MIN_PUBLISHED
from factorzoo.methods.verdicts.outlook import SignalPrior
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.runs.result import LeftOut
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.performance import mean_and_sd

_SCHEMA = {
    **dict.fromkeys(("name", "published"), pl.String),
    **dict.fromkeys(("mean_in_sample", "t_in_sample"), pl.Float64),
    "months_in_sample": pl.Int64,
    **dict.fromkeys(("mean_after", "se_after"), pl.Float64),
    "months_after": pl.Int64,
}


class TooFewForerunnersError(InputError):
    """The zoo has too few published anomalies to learn a prior from."""


@dataclass(frozen=True)
class Forerunners:
    """Priors for a new signal's mean and alpha, and where they come from.

    Attributes:
        alpha: None if there is no benchmark, or it covers too few of the papers' samples.
        last: The last month of their recent records.
        volatility: Their median raw volatility, in % a month.
        before: Their in-sample means, unless only the shipped aggregates are at hand.
        left_out: Rows for the result's `left_out`.
    """

    mean: SignalPrior
    alpha: SignalPrior | None
    source: str
    count: int
    last: int
    volatility: float
    before: Record | None = None
    table: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=_SCHEMA))
    left_out: list[LeftOut] = field(default_factory=list)

    @property
    def shipped(self) -> bool:
        return self.before is None


def find_forerunners(
    zoo: Returns,
    catalog: Catalog,
    benchmark: Returns | None,
    candidate: Identity,
    as_of: int,
    nw_lags: int | None,
) -> Forerunners:
    """Learn from the anomalies published by `as_of`, reading no later return."""
    require(
        zoo.first <= as_of,
        f"{zoo.label} begins in {format_month(zoo.first)}, after --as-of {format_month(as_of)}.",
    )
    zoo = until(zoo, as_of)
    published = catalog.numbers("published", zoo.names)
    twin = candidate.has_name_of(zoo) | candidate.has_returns_of(zoo)
    undated, future = np.isnan(published) & ~twin, (published > as_of) & ~twin
    public = ~(twin | undated | future)

    known = zoo.select(list(compress(zoo.names, public)))
    # A series that is not in the prior, such as the candidate, must not move its ten years.
    known = until(known, _last_month(known, np.isfinite(known.values).any(axis=1)))
    entries = catalog.of(known.names)
    before, after, later = _records(known, entries, None, nw_lags)
    usable, seasoned = before.usable & after.usable, _seasoned(before, after)
    if seasoned < MIN_PUBLISHED:
        raise TooFewForerunnersError(
            f"As of {format_month(as_of)}, {seasoned} anomalies of {zoo.label} can inform the "
            f"prior, and it needs {MIN_PUBLISHED}. Of the others, {future.sum():,} were not yet "
            f"published, {undated.sum():,} have no date, and {len(usable) - seasoned:,} have fewer "
            f"than {MIN_MONTHS} months in sample, or in the last {HORIZON} after publication. "
            "Choose a later --as-of or a larger zoo.",
        )
    before, after, names = before[usable], after[usable], list(compress(known.names, usable))
    columns = (
        *(names, format_months(published[public][usable].astype(np.int64))),
        *(before.mean, before.t, before.months, after.mean, after.se, after.months),
    )
    return Forerunners(
        mean=SignalPrior.fit(before, after, later[:, usable]),
        alpha=_alpha_prior(known, entries, benchmark, nw_lags) if benchmark else None,
        source=zoo.label,
        count=len(names),
        last=known.last,
        volatility=float(np.median(mean_and_sd(known.percent[:, usable])[1])),
        before=before,
        table=pl.DataFrame(dict(zip(_SCHEMA, columns, strict=True))).cast(pl.Schema(_SCHEMA)),
        left_out=[
            _left(zoo.names, twin, "not in the prior, as the candidate by name or by its returns"),
            _left(zoo.names, future, f"published after {format_month(as_of)}"),
            _left(zoo.names, undated, "no publication date, so not in the prior"),
            _left(known.names, ~usable, "not in the prior, with too short a record"),
        ],
    )


def _alpha_prior(
    zoo: Returns, entries: pl.DataFrame, benchmark: Returns, nw_lags: int | None
) -> SignalPrior | None:
    covered = np.isfinite(benchmark.window(zoo.first, zoo.last).values).all(axis=1)
    zoo = until(zoo, _last_month(zoo, covered))
    factors = factors_beside(zoo, benchmark)
    before, after, later = _records(zoo, entries, factors, nw_lags)
    usable = before.usable & after.usable
    if _seasoned(before, after) < MIN_PUBLISHED:
        return None
    return SignalPrior.fit(before[usable], after[usable], later[:, usable])


def _records(
    zoo: Returns, entries: pl.DataFrame, factors: Floats | None, nw_lags: int | None
) -> tuple[Record, Record, Floats]:
    returns = zoo.percent
    before = Record.of(np.where(periods.in_sample(zoo, entries), returns, np.nan), factors, nw_lags)
    return before, *recent_record(returns, factors, periods.after(zoo, entries, "published"))


def _seasoned(before: Record, after: Record) -> int:
    """How many anomalies have enough months both in sample and after publication."""
    return int((before.usable & (after.months >= MIN_MONTHS)).sum())


def _last_month(zoo: Returns, rows: ArrayLike) -> int:
    return int(zoo.months[np.asarray(rows)].max(initial=zoo.first))


def _left(names: Iterable[str], chosen: Bools, reason: str) -> LeftOut:
    return "anomalies", int(chosen.sum()), f"{reason}: {listed(compress(names, chosen))}"
