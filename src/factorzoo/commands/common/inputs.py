"""A zoo and a benchmark, read and put on the same months."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from factorzoo.data.catalog import Catalog, read_catalog
from factorzoo.data.files.months import format_span
from factorzoo.data.files.sources import Inputs
from factorzoo.data.series.comparisons import check_against, check_signed
from factorzoo.data.series.reading import join_zoo, read_benchmark, read_parts
from factorzoo.data.series.returns import Returns
from factorzoo.data.series.totals import check_alone
from factorzoo.data.series.window import choose_window, describe_gaps, parse_window
from factorzoo.errors import InputError, listed, require
from factorzoo.numerics.arrays import Floats
from factorzoo.stats.alphas import MIN_MONTHS, Alphas


@dataclass(frozen=True)
class Windowed:
    """`tested` holds the complete series; `untested` says what each other one lacks."""

    tested: Returns
    benchmark: Returns
    untested: dict[str, str]


def windowed(zoo: Returns, benchmark: Returns, start: object, end: object) -> Windowed:
    first, last = choose_window(zoo, benchmark, start, end)
    zoo = zoo.window(first, last)
    gaps = describe_gaps(zoo)
    complete = [name for name in zoo.names if name not in gaps]
    if not complete:
        name, gap = next(iter(gaps.items()))
        raise InputError(
            f"{zoo.label}: no series is complete in {format_span(first, last)} ({name} has {gap}). "
            "Choose another window with --start and --end.",
        )
    return Windowed(zoo.select(complete), benchmark.window(first, last), gaps)


def read_both(
    zoo: Inputs, benchmark: Inputs, factors: str | Sequence[str] | None, *, most: int | None = None
) -> tuple[Returns, Returns]:
    """The zoo, and a benchmark of at most `most` factors."""
    factor_returns = read_benchmark(benchmark, factors, most=most)
    return zoo_against(zoo, factor_returns), factor_returns


def zoo_against(zoo: Inputs, benchmark: Returns | None) -> Returns:
    """Long-short or excess returns, checked against the benchmark or, without one, each other."""
    series = join_zoo(read_parts(zoo), benchmark)
    if benchmark is None:
        check_alone(series)
    return series


def catalog_of(
    zoo: Returns, catalog: Inputs | None, given: Inputs, *, signed: bool = True
) -> Catalog:
    """The zoo's catalog: the one named, or the one that comes with the zoo as it was `given`.

    Its `inputs` say which series it lacks. A zoo that should be `signed` is refused if it is not.
    """
    known = read_catalog(catalog, given).matched(zoo.names).completed_by(zoo.known)
    if signed:
        check_signed(zoo, known)
    return known


def between(returns: Returns, start: str | None, end: str | None) -> Returns:
    """The returns from `start` to `end`, where either may be open."""
    first, last = parse_window(start, end)
    first, last = max(first or 0, returns.first), min(last or returns.last, returns.last)
    remedy = "Change them."
    if first > returns.last and any(returns.about(name).chosen_until for name in returns.names):
        remedy = (
            "To test a choice on later months, take its series from the files that they came "
            "from, as in ZOO::columns=A,B."
        )
    require(
        first <= last,
        f"{returns.label} runs from {format_span(returns.first, returns.last)}, and --start and "
        f"--end leave none of those months. {remedy}",
    )
    return returns.window(first, last)


def factors_for(returns: Returns, benchmark: Returns) -> Floats:
    """The benchmark on the months of `returns`, in %. Refuses one that no alpha could come from."""
    values = benchmark.window(returns.first, returns.last).percent
    complete = values[np.isfinite(values).all(axis=1) & np.isfinite(returns.values).any(axis=1)]
    require(
        len(complete) >= MIN_MONTHS,
        f"{returns.label} ({format_span(returns.first, returns.last)}) and {benchmark.label} "
        f"({format_span(benchmark.first, benchmark.last)}) share {len(complete)} months, and an "
        f"alpha needs {MIN_MONTHS}. Use a benchmark that covers more of them.",
    )
    check_against(returns, benchmark)
    for i, name in enumerate(benchmark.names):
        require(
            Alphas.of(complete[:, i], complete[:, :i], 0).usable[0],
            f"{benchmark.label}: {name} is constant or a combination of the factors before it "
            f"({listed(benchmark.names[:i]) or 'none'}). Leave it out with --factors.",
        )
    return values
