"""From a zoo, and what is known about its series, to what a backtest may hold and when."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self

import numpy as np
import polars as pl

from factorzoo.commands.common.costs import Costs, costs_of
from factorzoo.commands.common.doubts import (
    SUSPECT,
    found_suspect,
    inherited,
    stored,
    without_suspects,
)
from factorzoo.commands.common.inputs import between
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.limits import check_limit
from factorzoo.data.files.months import format_month, parse_month
from factorzoo.data.known import Known
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.methods.backtest.holding import Universe
from factorzoo.methods.backtest.record import LEVEL
from factorzoo.methods.backtest.schedule import Schedule
from factorzoo.methods.verdicts.mining import tries_behind
from factorzoo.methods.verdicts.plausibility import too_good_raw
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.stats.performance import mean_and_sd

# 20,000 series over 60 years.
MAX_RETURNS = 15_000_000
# A search that allows more picks than this is counted as allowing this many.
_MOST_PICKS = 10**15


@dataclass(frozen=True, eq=False)
class BacktestInput:
    """Named series with their arrays.

    Attributes:
        series: Each one turned the way that it is held.
        published: The row of each one's publication: NaN with no date, or 0 if none has a date.
        dated: Whether any series has a date.
        universe: Here a series is known once it is published and the months that chose it are
            over. A suspect one never is.
        leaks: The series that this run, and no earlier one, found suspect.
        costs_assumed: The series that have no known cost, and are charged that of others.
    """

    series: Returns
    catalog: Catalog | None
    costs: Costs
    published: Floats
    dated: bool
    possible_picks: int
    universe: Universe
    leaks: tuple[str, ...] = ()
    costs_assumed: tuple[str, ...] = ()

    @classmethod
    def of(cls, given: Returns, catalog: Catalog | None = None, cost: float | None = None) -> Self:
        names = given.names
        unknown = np.full(len(names), np.nan)
        series = given.held(catalog.directions(names) if catalog else {})
        facts, costs = [series.about(name) for name in names], costs_of(series, cost, catalog)

        published = catalog.numbers("published", names) - series.first if catalog else unknown
        dated = bool(np.isfinite(published).any())
        published = published if dated else np.zeros(len(names))
        chosen = [_last_used(known) - series.first for known in facts]
        suspect = [known.suspect for known in facts]
        known_from = np.where(suspect, np.nan, np.maximum(published, chosen))
        open_sign = np.array([known.direction_chosen or known.sign_unknown for known in facts])
        universe = Universe(
            series.percent, costs.by_period, known_from, open_sign & ~costs.paid, costs.paid
        )
        return cls(series, catalog, costs, published, dated, _possible_picks(series), universe)

    def screened(self) -> Self:
        """With every series barred whose own record is too good to be true."""
        return self.barring(too_good_raw(self.series.values))

    def barring(self, suspect: Bools) -> Self:
        """With these series suspect too, and so never held. Refuses if no other is left."""
        leaks = tuple(compress(self.series.names, suspect & ~self.suspect))
        series = found_suspect(self.series, leaks)
        without_suspects(series)
        known_from = np.where(suspect, np.nan, self.universe.known_from)
        universe = replace(self.universe, known_from=known_from)
        return replace(self, series=series, universe=universe, leaks=self.leaks + leaks)

    def all_paying(self) -> Self:
        """With a series that has no known cost charged the others' highest, so as not to win."""
        lacking, paying = ~self.costs.known & ~self.suspect, (self.costs.mean > 0) & ~self.suspect
        if not lacking.any() or not paying.any():
            return self
        costs = self.costs.assuming_highest(lacking, paying)
        names = tuple(compress(self.series.names, lacking))
        universe = replace(self.universe, costs=costs.by_period)
        return replace(self, costs=costs, universe=universe, costs_assumed=names)

    @property
    def facts(self) -> list[Known]:
        return [self.series.about(name) for name in self.series.names]

    @property
    def suspect(self) -> Bools:
        return np.array([known.suspect for known in self.facts])

    @property
    def directions(self) -> Floats:
        """−1 for each series that has been turned since it was read."""
        return np.array([-1.0 if known.turned else 1.0 for known in self.facts])

    def schedule(self, test_start: str | None) -> Schedule:
        """Each December that has a month after it."""
        series = self.series
        first_held = parse_month(test_start, "--test-start") - series.first if test_start else 0
        require(
            first_held < len(series.values),
            f"--test-start {test_start} is after the last month, {format_month(series.last)}. "
            "Choose an earlier one.",
        )
        return Schedule.each_december(series.months[:-1], first_held)

    def described(self) -> dict[str, pl.Series]:
        """The columns `theme` and `published`."""
        assert self.catalog is not None
        entries = self.catalog.of(self.series.names)
        months = [month and format_month(month) for month in entries["published"]]
        return {"theme": entries["theme"], "published": pl.Series(months, dtype=pl.String)}

    def notes(self, reasons: dict[str, Bools]) -> list[str | None]:
        """For each series, the first reason to leave it out that applies, if any does."""
        reasons = {SUSPECT: self.suspect, **reasons}
        return [str(text) or None for text in np.select(list(reasons.values()), list(reasons), "")]

    def result_fields(
        self, held: Bools, benchmark: Returns | None, *, holds_benchmark: bool = True
    ) -> dict[str, Any]:
        """The fields of a `BacktestResult`, given which series were ever held."""
        held = held if held.any() else ~self.suspect
        named = list(compress(zip(self.series.names, self.facts, strict=True), held))
        if benchmark and holds_benchmark:
            named += [(name, benchmark.about(name)) for name in benchmark.names]
        given = Counter(known.tried for known in self.facts)
        doubts = {
            # A search that was given whole leaves no doubt.
            name: replace(
                inherited([x]), ours=False, tried=x.tried if given[x.tried] < x.tried else 1
            )
            for name, x in named
        }
        charged = self.costs.mean[held & self.costs.known & ~self.costs.paid]
        return {
            "dated": self.dated,
            "live": all(x.chosen_until and x.p_search is not None for x in self.facts),
            "known": {name: facts for name, facts in stored(doubts).items() if facts},
            "hindsight": chosen_until(benchmark) if benchmark else {},
            "cost_kinds": tuple(dict.fromkeys(compress(self.costs.kinds, held))),
            "mean_cost": float(charged.mean()) if charged.size else None,
            "possible_picks": self.possible_picks,
            "suspects": self.leaks,
        }


def _possible_picks(series: Returns) -> int:
    """In how many ways these series could have been picked from the searches that they came from.

    It is 1 for a whole search, since each refit then does its own picking. Series that carry the
    months that chose them do not count, as those months are kept out of the record.
    """
    facts = [known for known in map(series.about, series.names) if not known.chosen_until]
    given = Counter(known.tried for known in facts)
    usable = [known for known in facts if not known.suspect]
    searches = {known.tried for known in usable}
    ways = math.prod(math.comb(tried, min(given[tried], tried)) for tried in searches)
    designs = max((known.variants for known in usable), default=1.0)
    return round(min(max(ways, _tries_of_failed_audits(series)), _MOST_PICKS) * designs)


def _tries_of_failed_audits(series: Returns) -> float:
    """The most tries that an audit found a series to be worth, when it put it down to luck.

    A blend of the best trials is worth far more tries than there were trials.
    """
    most = 1.0
    for name, values in zip(series.names, series.values.T, strict=True):
        known = series.about(name)
        if known.p_search and known.p_search > LEVEL and not (known.chosen_until or known.suspect):
            mean, sd = mean_and_sd(values)
            t = float(mean / sd * np.sqrt(np.isfinite(values).sum()))
            most = max(most, tries_behind(min(known.p_search, 0.5), t, _MOST_PICKS))
    return most


def chosen_until(series: Returns) -> dict[str, str]:
    """For each series that was chosen in hindsight, the last month that was used."""
    return {name: month for name in series.names if (month := series.about(name).chosen_until)}


def _last_used(known: Known) -> float:
    return parse_month(known.chosen_until, "chosen_until") if known.chosen_until else -np.inf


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
