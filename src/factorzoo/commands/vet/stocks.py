"""A stock-level signal as a candidate: `sort` turns it into returns, with its costs and facts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import polars as pl

from factorzoo.commands.vet.inputs import Candidate, Claim, Identity
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.sources import Input, as_sources
from factorzoo.data.panels.layout import PanelSpec, is_panel
from factorzoo.data.series.reading import read_zoo
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed, require
from factorzoo.methods.sorts.biases import ADJUSTED_PRICE, is_adjusted_price
from factorzoo.methods.sorts.design import Design, TradingCosts
from factorzoo.methods.sorts.labels import BAND
from factorzoo.methods.verdicts.plausibility import BEST_IC
from factorzoo.options.table import OPTIONS
from factorzoo.report.wording import number, share

if TYPE_CHECKING:
    from factorzoo.commands.sort.result import SortResult


@dataclass(frozen=True)
class Sorting:
    """The options that `vet` passes on to `sort`."""

    spec: PanelSpec
    design: Design
    costs: TradingCosts

    @property
    def options(self) -> dict[str, Any]:
        given = vars(self.spec) | vars(self.design) | vars(self.costs)
        given["neutral"] = self.design.neutral or None
        return {name: value for name, value in given.items() if name in OPTIONS}

    def run(self, panel: Input, claim: Claim, **more: Any) -> "SortResult":
        """No return after `--end` or `--as-of` is seen."""
        from factorzoo.commands.sort.run import sort  # Slow to import.

        end = min(filter(None, (claim.end, claim.as_of)), default=None)
        return sort(panel, **self.options, **more, end=end, designs=False, progress=False)


def sorted_candidate(
    panel: Input,
    claim: Claim,
    sorting: Sorting,
    signal: str | Sequence[str] | None,
    controls: Sequence[str],
    catalog: Catalog,
) -> Candidate:
    """The claim is that high values win, unless `--direction` or a catalog says otherwise.

    `controls` are other signals of the panel, which are traded in the same way.
    """
    # A panel that describes itself has its own directions, which `sort` reads.
    direction = claim.direction or (None if is_panel(panel, PanelSpec()) else 1)
    picked = {"signal": signal, "controls": list(controls) or None}
    found = sorting.run(panel, claim, **picked, direction=direction)
    names = found.signals["signal"].to_list()
    require(
        len(names) == 1,
        f"{found.inputs[0].name} has several signals ({listed(sorted(names))}), and vet takes one. "
        f"Pick it, as in --signal {min(names)}.",
    )
    if claim.direction is None and _reversed_by(catalog, found):
        found = sorting.run(panel, claim, **picked, direction=-1)

    returns = replace(read_zoo(found), inputs=found.inputs)
    ordinary = None
    if "ordinary_gross" in found.returns.columns:
        table = found.returns.with_columns(gross=pl.col("ordinary_gross"))
        ordinary = read_zoo(replace(found, returns=table))
    return Candidate(
        Identity((*filter(None, [claim.name]), *names), returns),
        ordinary=ordinary,
        leak=_leak(found) if returns.about(names[0]).suspect else None,
        direction=returns.about(names[0]).direction,
        controls=_sorted_controls(panel, claim, sorting, controls),
        cheaper=_cheaper(found),
        notes=_described(found),
        left_out=tuple(
            (f"panel's {item}", count, why) for item, count, why in found.left_out.rows()
        ),
    )


def _reversed_by(catalog: Catalog, found: "SortResult") -> bool:
    """Whether the catalog says that low values win, of a signal that is not signed already."""
    from factorzoo.commands.sort.inputs import reopened_market
    from factorzoo.data.panels.signs import is_signed

    name, direction = found.signals.select("signal", "direction").row(0)
    if direction == -1 or catalog.numbers("direction", [name])[0] != -1:
        return False
    market = reopened_market(found)
    return not (market and is_signed(market.formation.panel))


def _sorted_controls(
    panel: Input, claim: Claim, sorting: Sorting, names: Sequence[str]
) -> Returns | None:
    if not names:
        return None
    source = as_sources(panel)[0]
    return read_zoo(sorting.run(replace(source, columns=None), claim, signal=list(names)))


def _leak(found: "SortResult") -> str:
    name, ic, sharpe = found.signals.select("signal", "ic", "sharpe").row(0)
    if is_adjusted_price(name):
        return f"Its name gives the cause: {ADJUSTED_PRICE}"
    sign = f"Its Sharpe ratio of {number(sharpe, '.1f')} a year is beyond any real signal's."
    if abs(ic or 0) > BEST_IC:
        sign = (
            f"Its rank correlation with the return that it should predict averages {number(ic)}, "
            f"where real signals stay under {BEST_IC:g}."
        )
    return (
        f"{sign} Most likely it already knows that return: check --timing, and when its inputs "
        "were known."
    )


def _cheaper(found: "SortResult") -> str | None:
    """The option for the way of trading that `sort` names as better, if it names one."""
    from factorzoo.commands.sort.reading import Reading

    ways = Reading(found).cheaper(found.signals["signal"][0])
    if not ways.height:
        return None
    return "--band" if ways["way"][0] == BAND else f"--hold {ways['holding'][0]}"


def _described(found: "SortResult") -> tuple[str, ...]:
    from factorzoo.commands.sort.caveats import on_costs
    from factorzoo.commands.sort.reading import Reading

    reading, row = Reading(found), found.signals.row(0, named=True)
    design = ", ".join([reading.sort, reading.weighting, *reading.trading_rules])
    note = (
        f"Stocks were sorted into {design}, with a turnover of {share(row['turnover'])} a "
        f"{found.period}. Unless a cost was given, trading pays {reading.costs}."
    )
    return (note, *on_costs(reading))
