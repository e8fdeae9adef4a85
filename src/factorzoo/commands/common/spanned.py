"""What the commands that scan a zoo share: the series that may enter, their alphas, and doubts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress

import polars as pl

from factorzoo.commands.common.costs import Costs
from factorzoo.commands.common.doubts import (
    StoredFacts,
    doubt_sentences,
    found_suspect,
    hindsight_sentences,
    picking_sentences,
    refuse_suspect_factors,
    restored,
    stored,
    without_suspects,
)
from factorzoo.commands.common.inputs import factors_for
from factorzoo.data.catalog import Catalog
from factorzoo.data.known import NOTHING
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.methods.verdicts.plausibility import too_good_raw
from factorzoo.methods.verdicts.spanned import WindowAlphas
from factorzoo.stats.alphas import MIN_MONTHS

IS_SUSPECT = "an earlier run found it suspect"


@dataclass(frozen=True)
class AlphaSettings:
    min_premium: float | None
    nw_lags: int | None
    cost: float | None

    def __post_init__(self) -> None:
        message = "--min-premium must be above 0: no alpha is smaller than 0 in size."
        require(self.min_premium != 0, message)


def held_without_suspects(zoo: Returns, catalog: Catalog) -> tuple[Returns, list[str]]:
    """The series that may be scanned, each the way it is held; and the names of the suspects."""
    kept, _ = without_suspects(zoo)
    suspects = [name for name in zoo.names if zoo.about(name).suspect]
    return kept.held(catalog.directions(kept.names)), suspects


def held_factors(model: Returns) -> Returns:
    """A model's factors, each the way it is held. A suspect one is refused."""
    refuse_suspect_factors(model, model.label)
    return model.held()


def window_alphas(
    zoo: Returns, benchmark: Returns, catalog: Catalog, settings: AlphaSettings
) -> WindowAlphas:
    factors = factors_for(zoo, benchmark) if len(zoo.values) >= MIN_MONTHS else benchmark.percent
    themes = catalog.of(zoo.names)["theme"].rank("dense").fill_null(0).cast(pl.Int64).to_numpy()
    return WindowAlphas.of(zoo.percent, factors, themes, settings.min_premium, settings.nw_lags)


def facts_of(series: Returns, costs: Costs | None = None) -> StoredFacts:
    """For a result's field: what is known about these series, and which kind of cost each pays.

    One whose own record is too good to be true is suspect from now on.
    """
    series = found_suspect(series, compress(series.names, too_good_raw(series.values)))
    known = {name: series.about(name) for name in series.names}
    if costs is not None:
        kinds = zip(series.names, costs.kinds, strict=True)
        known |= {name: replace(known[name], costs=kind) for name, kind in kinds if kind}
    return stored({name: facts for name, facts in known.items() if facts != NOTHING})


def cost_kinds(known: StoredFacts, names: Iterable[str]) -> list[str | None]:
    return [known.get(name, {}).get("costs") for name in names]


def inherited_warnings(zoo: StoredFacts, benchmark: StoredFacts, first: str) -> list[str]:
    """A sentence for each doubt, and for each choice that saw months from `first` on."""
    anomalies, factors = restored(zoo), restored(benchmark)
    return [
        *doubt_sentences(factors | anomalies),
        *hindsight_sentences(factors, first),
        *picking_sentences(anomalies, first),
    ]
