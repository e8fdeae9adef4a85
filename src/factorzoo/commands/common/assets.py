"""Sets of test assets: which files form a set, and which of its months and columns are usable."""

import glob
from dataclasses import dataclass, replace

from factorzoo.commands.common.models import NamedInputs, named_inputs, trusted
from factorzoo.data.files.months import format_span
from factorzoo.data.files.sources import Source
from factorzoo.data.series.comparisons import check_against
from factorzoo.data.series.reading import read_parts
from factorzoo.data.series.returns import Returns, join_returns
from factorzoo.data.series.window import describe_gaps, shared_span
from factorzoo.errors import listed, require


@dataclass(frozen=True, eq=False)
class AssetSet:
    """Complete excess returns, and the names of the assets left out for their gaps."""

    name: str
    returns: Returns
    incomplete: list[str]

    @property
    def left_out(self) -> tuple[str, int, str]:
        names = self.incomplete
        return f"assets of {self.name}", len(names), f"Gaps in {listed(names, 200)}."


def read_test_assets(
    given: NamedInputs | None, benchmark: Returns, risk_free: Returns | None
) -> list[AssetSet]:
    """Each set, within the benchmark's months. Total returns have the rate taken off."""
    named = named_inputs(given, "set")
    return [_read_set(name, sources, benchmark, risk_free) for name, sources in named.items()]


def _matching_files(source: Source) -> list[Source]:
    if source.path is None or source.path.exists() or not glob.has_magic(str(source.path)):
        return [source]
    paths = sorted(glob.glob(str(source.path)))  # noqa: PTH207 (the pattern may be absolute)
    require(paths, f"No file matches {source.data}. Check the pattern.")
    return [replace(source, data=path) for path in paths]


def _read_set(
    name: str, sources: list[Source], benchmark: Returns, risk_free: Returns | None
) -> AssetSet:
    files = [file for source in sources for file in _matching_files(source)]
    parts = [trusted(part).less(risk_free) for part in read_parts(files)]
    for part in parts:
        check_against(part, benchmark)
    require(any(part.names for part in parts), f"The test assets {name} hold no returns.")
    if len(parts) > 1:
        parts = [
            replace(part, names=tuple(f"{own} of file {number}" for own in part.names))
            for number, part in enumerate(parts, 1)
        ]
    joined = join_returns(parts)
    covered = [part.months_with_any for part in parts]
    first, last = shared_span([benchmark.months, *covered])
    require(
        first <= last,
        f"The test assets {name} ({format_span(joined.first, joined.last)}) have no month in "
        f"which all their files overlap the factors' "
        f"({format_span(benchmark.first, benchmark.last)}). Check their dates.",
    )
    returns = joined.window(first, last)
    gaps = describe_gaps(returns)
    kept = [own for own in returns.names if own not in gaps]
    require(
        kept,
        f"None of the test assets {name} is complete in {format_span(first, last)}: "
        f"{listed((f'{own} has {gap}' for own, gap in gaps.items()), 2)}. Fill the gaps.",
    )
    return AssetSet(name, returns.select(kept), list(gaps))
