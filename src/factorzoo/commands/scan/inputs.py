"""The series that a scan tests, and why it leaves the others untested."""

from collections.abc import Sequence
from dataclasses import replace

from factorzoo.commands.common.inputs import Windowed, catalog_of, read_both, windowed
from factorzoo.commands.common.own_factors import IS_A_FACTOR, own_factors
from factorzoo.commands.common.spanned import IS_SUSPECT, held_factors, held_without_suspects
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.sources import Inputs
from factorzoo.data.series.reading import MAX_FACTORS


def read_scan_inputs(
    zoo: Inputs,
    benchmark: Inputs,
    factors: str | Sequence[str] | None,
    catalog: Inputs | None,
    start: str | None,
    end: str | None,
) -> tuple[Windowed, Catalog]:
    series, model = read_both(zoo, benchmark, factors, most=MAX_FACTORS)
    entries = catalog_of(series, catalog, zoo)
    series, suspects = held_without_suspects(series, entries)
    data = windowed(series, held_factors(model), start, end)
    own = dict.fromkeys(own_factors(data.tested, data.benchmark), IS_A_FACTOR)
    tested = data.tested.select([name for name in data.tested.names if name not in own])
    untested = data.untested | own | dict.fromkeys(suspects, IS_SUSPECT)
    return replace(data, tested=tested, untested=untested), entries
