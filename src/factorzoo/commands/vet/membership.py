"""A candidate that is one of the zoo's series. It takes that one's dates, and `rank`'s forecast."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import polars as pl

from factorzoo.commands.common import periods
from factorzoo.commands.rank.judging import Screening, Signs, forecast
from factorzoo.commands.vet.inputs import Identity, factors_beside, until
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.months import format_month
from factorzoo.data.known import NOTHING
from factorzoo.data.series.returns import Returns
from factorzoo.methods.verdicts.novelty import is_same, is_twin
from factorzoo.methods.verdicts.outlook import Outlook
from factorzoo.stats.alphas import MIN_MONTHS


@dataclass(frozen=True)
class Member:
    """The series `name` of a zoo that holds nothing later than the month at which `vet` stands."""

    name: str
    zoo: Returns
    catalog: Catalog

    @classmethod
    def find(cls, candidate: Identity, zoo: Returns, catalog: Catalog, now: int) -> "Member | None":
        """One with its name and nearly its returns, or with the very same returns."""
        known = ~(catalog.numbers("published", zoo.names) > now)
        zoo = until(zoo, now).select(list(compress(zoo.names, known)))
        if not zoo.names:
            return None
        alike = candidate.correlations(zoo)
        for matches in (candidate.has_name_of(zoo) & is_twin(alike), is_same(alike)):
            if matches.any():
                return cls(zoo.names[matches.argmax()], zoo, catalog)
        return None

    @property
    def entry(self) -> pl.DataFrame:
        return self.catalog.of([self.name])

    @property
    def dates(self) -> dict[str, str]:
        """Those of its paper that are known, as YYYY-MM."""
        row = self.entry.select("published", "sample_start", "sample_end").row(0, named=True)
        return {name: format_month(month) for name, month in row.items() if month is not None}

    def published(self, series: Returns) -> int | None:
        """Its month of publication, if the series has enough of its paper's months."""
        in_sample = periods.in_sample(series, self.entry) & np.isfinite(series.values)
        return self.entry["published"][0] if in_sample.sum() >= MIN_MONTHS else None

    def outlook(
        self,
        series: Returns,
        benchmark: Returns | None,
        published: int | None,
        nw_lags: int | None,
    ) -> Outlook | None:
        """What `rank` forecasts, with the candidate, as it is held, in this member's place.

        `published` overrules the catalog's date. None if `rank` would not test the candidate.
        """
        facts = series.about(series.names[0])
        zoo = self.zoo.window(min(self.zoo.first, series.first), max(self.zoo.last, series.last))
        entries, column = self.catalog.of(zoo.names), zoo.names.index(self.name)
        # Held against its paper's direction, it is not the claim that was published.
        opposed = Identity((), series).correlations(zoo.select([self.name]))[0] < 0
        own = replace(NOTHING, direction_chosen=opposed or facts.direction_chosen)
        own = replace(own, chosen_until=facts.chosen_until)
        if published is not None and entries["published"][column] is None:
            own = replace(own, chosen_until=format_month(published))
        elif published is not None:
            entries = entries.with_columns(entries["published"].clone().scatter(column, published))
        values = zoo.values.copy()
        values[:, column] = series.window(zoo.first, zoo.last).values[:, 0]
        zoo = replace(zoo, values=values, known={**zoo.known, self.name: own})

        factors = factors_beside(zoo, benchmark)
        screening = Screening.of(zoo, factors)
        if not screening.passed[column]:
            return None
        zoo, factors = screening.tested(zoo, factors)
        entries, row = entries.filter(screening.passed), zoo.names.index(self.name)
        # Costs could only reverse unpublished series, and their signs do not move the fit.
        signs = Signs.of(zoo, entries, factors, np.zeros(len(zoo.names), dtype=bool))
        outlook = forecast(zoo, entries, factors, signs, nw_lags).outlook.one(row)
        return outlook if outlook.before.usable[0] else None
