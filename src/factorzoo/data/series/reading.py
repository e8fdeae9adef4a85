"""Read zoos, benchmarks and other monthly series, from any publisher or the user's own tables."""

from collections.abc import Sequence

from factorzoo.data.files.sources import Inputs
from factorzoo.data.series.checked import Role, read_files
from factorzoo.data.series.comparisons import check_against, check_distinct
from factorzoo.data.series.layouts import is_risk_free
from factorzoo.data.series.returns import Returns, join_returns
from factorzoo.data.series.rows import known_series
from factorzoo.data.series.totals import check_no_rate_beside
from factorzoo.errors import listed, require
from factorzoo.options.rules import split_names

# What the scan's algorithm can take.
MAX_FACTORS = 10


def read_zoo(zoo: Inputs, risk_free: Returns | None = None) -> Returns:
    """Long-short or excess returns from one or more inputs, with the series sorted by name."""
    return _joined(read_parts(zoo), risk_free)


def join_zoo(parts: Sequence[Returns], benchmark: Returns | None, period: str = "month") -> Returns:
    """As `read_zoo`, with the benchmark's risk-free rate and the checks that need its factors."""
    zoo = _joined(parts, benchmark.risk_free if benchmark else None)
    if benchmark:
        check_against(zoo, benchmark, period)
    return zoo


def _joined(parts: Sequence[Returns], risk_free: Returns | None) -> Returns:
    for part in parts:
        check_no_rate_beside(part)
    joined = join_returns([part.less(risk_free) for part in parts])
    require(joined.names, f"{joined.label} holds no series of returns.")
    # One order for any input, so that not even rounding depends on the order of the columns.
    return joined.select(sorted(joined.names))


def read_benchmark(
    benchmark: Inputs, factors: str | Sequence[str] | None = None, *, most: int | None = None
) -> Returns:
    """One benchmark from one or more inputs. `factors` picks among their columns."""
    return join_benchmark(read_parts(benchmark, factors, role="factors"), factors, most)


def join_benchmark(
    parts: Sequence[Returns], factors: str | Sequence[str] | None, most: int | None = None
) -> Returns:
    require(parts, "No benchmark was given. Add --benchmark with a file or a name such as ff6.")
    wanted = None if factors is None else split_names(factors)
    if wanted is not None:
        rates = [name for name in wanted if is_risk_free(name)]
        require(not rates, f"{listed(rates)} is the risk-free rate, not a factor. Leave it out.")
        known = list(dict.fromkeys(name for part in parts for name in part.names))
        wanted = resolve_names(wanted, known, listed(part.label for part in parts))
        parts = [part.select([name for name in part.names if name in wanted]) for part in parts]
    rate = next((part.risk_free for part in parts if part.risk_free), None)
    joined = join_returns([part.less(rate) for part in parts])
    require(joined.names, f"{joined.label} holds no factor. Give a benchmark with at least one.")
    require(
        most is None or len(joined.names) <= most,
        f"This analysis takes a benchmark of 1 to {most} factors, but {joined.label} gives "
        f"{len(joined.names)} ({listed(joined.names)}). Pick them with --factors.",
    )
    check_distinct(joined)
    return joined.select(wanted) if wanted else joined


def read_parts(
    given: Inputs | None, factors: str | Sequence[str] | None = None, *, role: Role = "series"
) -> list[Returns]:
    """The monthly returns of each file. Given `factors`, other columns are not read."""
    return [file.by_month().returns for file in read_files(given, factors, role=role)]


def read_returns(given: Inputs, *, as_returns: bool = True) -> Returns:
    """The series of one or more inputs, in the order given.

    With `as_returns` false the numbers need not look like returns, as standard errors do not.
    """
    return join_returns(read_parts(given, role="series" if as_returns else "numbers"))


def resolve_names(names: str | Sequence[str], known: Sequence[str], label: str) -> list[str]:
    """The known series that the user means, each once."""
    asked = [names] if isinstance(names, str) and names in known else split_names(names)
    return list(dict.fromkeys(known_series(name, known, label) for name in asked))
