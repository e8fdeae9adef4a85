"""What a candidate is judged against: factors, a zoo, and the prior, as they stood at a date."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from itertools import compress

import numpy as np

from factorzoo.commands.common.doubts import without_suspects
from factorzoo.commands.common.inputs import catalog_of, zoo_against
from factorzoo.commands.common.models import NamedInputs, main_benchmark, read_models
from factorzoo.commands.common.shipped_prior import shipped_prior
from factorzoo.commands.vet.forerunners import Forerunners, TooFewForerunnersError, find_forerunners
from factorzoo.commands.vet.inputs import Identity, until
from factorzoo.commands.vet.membership import Member
from factorzoo.data.catalog import Catalog, read_catalog
from factorzoo.data.files.months import format_month, parse_month
from factorzoo.data.files.sources import Inputs, Provenance
from factorzoo.data.known import MonthlyPrior
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.runs.result import LeftOut


@dataclass(frozen=True)
class References:
    """The inputs other than the candidate, as the user named them."""

    zoo: Inputs | None
    catalog: Inputs | None
    benchmark: Inputs | None
    factors: str | Sequence[str] | None
    model: NamedInputs | None

    def read(self) -> "Library":
        models = read_models(self.model)
        benchmark = main_benchmark(self.benchmark, self.factors, models)
        if self.zoo is None:
            return Library(benchmark, models, None, read_catalog(self.catalog))
        zoo = zoo_against(self.zoo, benchmark)
        catalog = catalog_of(zoo, self.catalog, self.zoo)
        zoo, left_out = without_suspects(zoo, "anomalies")
        held = zoo.held(dict(catalog.of(zoo.names).select("name", "direction").rows()))
        return Library(benchmark, models, held, catalog, tuple(left_out))


@dataclass(frozen=True)
class Background:
    """What was known at `now`.

    Attributes:
        peers: The zoo without the candidate's namesake.
        member: The zoo's series that is the candidate, if any is.
        monthly_prior: The prior of the `base_rate` run that the zoo came from, if it did.
    """

    now: int
    forerunners: Forerunners
    peers: Returns | None = None
    member: Member | None = None
    monthly_prior: MonthlyPrior | None = None


@dataclass(frozen=True)
class Library:
    """Those inputs, read. The zoo has no suspect, and each series is turned the way it is held."""

    benchmark: Returns | None
    models: dict[str, Returns]
    zoo: Returns | None
    catalog: Catalog
    left_out: tuple[LeftOut, ...] = ()

    @property
    def risk_free(self) -> Returns | None:
        return self.benchmark.risk_free if self.benchmark else None

    @property
    def inputs(self) -> list[Provenance]:
        read = [self.zoo, self.benchmark, *self.models.values(), self.catalog]
        return [record for each in read if each is not None for record in each.inputs]

    def at(self, as_of: str | None, candidate: Identity, nw_lags: int | None) -> Background:
        """What was known in the month `as_of`; by default, in the last month of any input."""
        zoo = self.zoo
        published = self.catalog.numbers("published", zoo.names if zoo else [])
        dated = bool(np.isfinite(published).any())
        last_months = [each.last for each in (zoo, candidate.returns) if each]
        now = max(last_months if dated else [*last_months, shipped_prior().last])
        now = now if as_of is None else parse_month(as_of, "--as-of")
        forerunners = Forerunners(*shipped_prior())
        if zoo and dated:
            # Without --as-of, the shipped prior stands in for a zoo that is too small to teach one.
            with suppress(TooFewForerunnersError) if as_of is None else nullcontext():
                forerunners = find_forerunners(
                    zoo, self.catalog, self.benchmark, candidate, now, nw_lags
                )
        require(
            as_of is None or now >= forerunners.last,
            f"The shipped prior uses returns to {format_month(forerunners.last)}, so it cannot "
            f"stand at --as-of {as_of}. Give a --zoo, such as osap, whose --catalog has "
            "publication dates.",
        )
        if zoo is None:
            return Background(now, forerunners)
        # Only the name that it goes by excuses it from being compared with itself.
        peer = ~Identity(candidate.names[:1], None).has_name_of(zoo)
        if as_of is not None and dated:
            peer &= published <= now
        peers = until(zoo, now).select(list(compress(zoo.names, peer)))
        member = Member.find(candidate, zoo, self.catalog, now)
        prior = next((facts.prior for facts in zoo.known.values() if facts.prior), None)
        if prior and parse_month(prior.month, "month") > now + 1:
            prior = None  # It was estimated from later months.
        return Background(now, forerunners, peers if peers.names else None, member, prior)
