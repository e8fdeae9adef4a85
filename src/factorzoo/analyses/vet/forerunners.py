"""The published anomalies that were known at a date, and what they had earned by then."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import polars as pl

from factorzoo.analyses.common import periods
from factorzoo.analyses.vet.candidate import Identity, until
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.months import format_month, format_months
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed, require
from factorzoo.numerics.arrays import Bools, Ints
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.verdicts.decay import HORIZON, Decay, Record

MIN_FORERUNNERS = 10


@dataclass(frozen=True)
class Forerunners:
    """Records in % a month, and the model fitted to them.

    Attributes:
        last: The last month of their recent records.
        known: The zoo as it stood at the date, without the candidate, for comparisons.
        twins: The series that were left out as the candidate.
        namesakes: Those of them that share its name, but not its returns.
        left_out: Rows for the result's `left_out`.
    """

    names: list[str]
    published: Ints
    before: Record
    after: Record
    model: Decay
    last: int
    known: Returns
    twins: list[str]
    namesakes: list[str]
    left_out: list[tuple[str, int, str]]

    def table(self) -> pl.DataFrame:
        return pl.DataFrame(
            {
                "name": self.names,
                "published": format_months(self.published),
                "mean_in_sample": self.before.mean,
                "t_in_sample": self.before.t,
                "months_in_sample": self.before.months.astype(np.int64),
                "mean_after": self.after.mean,
                "se_after": self.after.se,
                "months_after": self.after.months.astype(np.int64),
            }
        )


def find_forerunners(
    zoo: Returns,
    catalog: Catalog,
    candidate: Identity,
    as_of: int,
    nw_lags: int | None,
    *,
    undated_known: bool,
) -> Forerunners:
    """Learn from the anomalies published by `as_of`, reading no later return."""
    require(
        zoo.first <= as_of,
        f"{zoo.label} begins in {format_month(zoo.first)}, after --as-of {format_month(as_of)}.",
    )
    zoo = until(zoo, as_of)
    entries = catalog.of(zoo.names)
    published = catalog.numbers("published", zoo.names)
    require(
        np.isfinite(published).any(),
        f"vet learns from returns after publication, but has no publication date for any series "
        f"of {zoo.label}. Give a --catalog with the columns `name` and `published`.",
    )
    named, alike = candidate.has_name_of(zoo), candidate.has_returns_of(zoo)
    twin = named | alike
    undated, future = np.isnan(published) & ~twin, (published > as_of) & ~twin
    public = ~(twin | undated | future)

    def names(chosen: Bools) -> list[str]:
        return list(compress(zoo.names, chosen))

    def left(chosen: Bools, reason: str) -> tuple[str, int, str]:
        return "anomalies", int(chosen.sum()), f"{reason}: {listed(names(chosen))}"

    public_zoo, entries = zoo.select(names(public)), entries.filter(public)
    original = np.where(periods.in_sample(public_zoo, entries), public_zoo.values, np.nan)
    # A series that is not in the prior, such as the candidate, must not move its ten years.
    last = int(zoo.months[np.isfinite(public_zoo.values).any(axis=1)].max(initial=zoo.first))
    recent = public_zoo.window(last - HORIZON + 1, last)
    later = 100 * np.where(periods.after(recent, entries, "published"), recent.values, np.nan)
    before, after = Record.of(100 * original, nw_lags), Record.of(later, nw_lags)

    usable = before.usable & after.usable
    used = public.copy()
    used[public] = usable
    short = f"fewer than {MIN_MONTHS} months in sample, or in the last {HORIZON} after publication"
    require(
        usable.sum() >= MIN_FORERUNNERS,
        f"As of {format_month(as_of)}, {usable.sum()} anomalies of {zoo.label} can inform the "
        f"prior, and it needs {MIN_FORERUNNERS}. Of the others, {future.sum():,} were not yet "
        f"published, {undated.sum():,} have no date, and {(~usable).sum():,} have {short}. "
        "Choose a later --as-of or a larger zoo.",
    )
    before, after = before[usable], after[usable]
    return Forerunners(
        names=names(used),
        published=published[used].astype(np.int64),
        before=before,
        after=after,
        model=Decay.fit(before, after, later[:, usable]),
        last=last,
        known=zoo.select(names(public | (undated & undated_known))),
        twins=names(twin),
        namesakes=names(named & ~alike) if candidate.returns else [],
        left_out=[
            left(twin, "the candidate itself, by name or by its returns"),
            left(future, f"published after {format_month(as_of)}"),
            left(undated, "no publication date, so not in the prior"),
            left(public & ~used, f"not in the prior, with {short}"),
        ],
    )
