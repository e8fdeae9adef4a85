"""What a candidate is judged against: factors, a zoo, and the prior, as they stood at a date."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from factorzoo.commands.common.inputs import catalog_of, zoo_against
from factorzoo.commands.common.models import NamedInputs, main_benchmark, read_models
from factorzoo.commands.common.shipped_prior import shipped_prior
from factorzoo.commands.vet.candidate import Identity, until
from factorzoo.commands.vet.forerunners import Forerunners, find_forerunners
from factorzoo.data.catalog import Catalog, read_catalog
from factorzoo.data.files.months import format_month, parse_month
from factorzoo.data.files.sources import Inputs, Provenance
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require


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
        return Library(benchmark, models, zoo, catalog_of(zoo, self.catalog, self.zoo))


@dataclass(frozen=True)
class Background:
    """`peers` is the zoo as it stood at `now`, without the candidate's namesake."""

    now: int
    forerunners: Forerunners
    peers: Returns | None


@dataclass(frozen=True)
class Library:
    """Those inputs, read."""

    benchmark: Returns | None
    models: dict[str, Returns]
    zoo: Returns | None
    catalog: Catalog

    @property
    def risk_free(self) -> Returns | None:
        return self.benchmark.risk_free if self.benchmark else None

    @property
    def inputs(self) -> list[Provenance]:
        read = [self.zoo, self.benchmark, *self.models.values(), self.catalog]
        return [record for each in read if each is not None for record in each.inputs]

    def at(self, as_of: str | None, candidate: Identity, nw_lags: int | None) -> Background:
        """A zoo with publication dates gives the prior. Otherwise it is the shipped one."""
        zoo = self.zoo
        published = self.catalog.numbers("published", zoo.names if zoo else [])
        shipped = None if np.isfinite(published).any() else Forerunners(*shipped_prior())
        latest = max(each.last for each in (zoo, shipped, candidate.returns) if each)
        now = latest if as_of is None else parse_month(as_of, "--as-of")
        if shipped:
            require(
                now >= shipped.last,
                f"The shipped prior uses returns to {format_month(shipped.last)}, so it cannot "
                f"stand at --as-of {as_of}. Give a --zoo, such as osap, whose --catalog has "
                "publication dates.",
            )
        if zoo is None:
            assert shipped
            return Background(now, shipped, None)
        learned = shipped or find_forerunners(
            zoo, self.catalog, self.benchmark, candidate, now, nw_lags
        )
        # Only the name that it goes by excuses it from being compared with itself.
        peer = ~Identity(candidate.names[:1], None).has_name_of(zoo)
        if as_of is not None and not shipped:
            peer &= published <= now
        peers = until(zoo, now).select(list(compress(zoo.names, peer)))
        return Background(now, learned, peers if peers.names else None)
