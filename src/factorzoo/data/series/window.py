"""Choose the months of an analysis that needs complete series."""

from collections.abc import Iterable, Sequence

import numpy as np

from factorzoo.data.files.months import format_month, format_span, parse_month
from factorzoo.data.series.returns import Returns
from factorzoo.errors import InputError, listed, require
from factorzoo.numerics.arrays import Bools, Ints

MIN_SHARED_MONTHS = 240


def parse_window(start: object, end: object) -> tuple[int | None, int | None]:
    first = None if start is None else parse_month(start, "--start", year_means=1)
    last = None if end is None else parse_month(end, "--end")
    require(
        first is None or last is None or first <= last,
        f"--start ({start}) is after --end ({end}). Swap them.",
    )
    return first, last


def _spans(returns: Returns) -> tuple[Ints, Ints]:
    """The first and last month of each series that has any returns."""
    present = np.isfinite(returns.values)
    present = present[:, present.any(axis=0)]
    require(present.size, f"{returns.label} holds no returns.")
    return returns.first + present.argmax(axis=0), returns.last - present[::-1].argmax(axis=0)


def choose_window(zoo: Returns, benchmark: Returns, start: object, end: object) -> tuple[int, int]:
    """The first and last month. What is not given defaults to the months that all series share.

    With only one end given, the other is the furthest that the most series reach from it.
    """
    first, last = parse_window(start, end)
    (zoo_firsts, zoo_lasts), (factor_firsts, factor_lasts) = _spans(zoo), _spans(benchmark)
    zoo_span = int(zoo_firsts.min()), int(zoo_lasts.max())
    factor_span = int(factor_firsts.max()), int(factor_lasts.min())
    earliest, latest = max(zoo_span[0], factor_span[0]), min(zoo_span[1], factor_span[1])
    require(
        earliest <= latest,
        f"{zoo.label} ({format_span(*zoo_span)}) and the benchmark "
        f"({format_span(*factor_span)}) have no month in common.",
    )
    for option, month in (("--start", first), ("--end", last)):
        require(
            month is None or earliest <= month <= latest,
            f"{option} {format_month(month or 0)} is outside {format_span(earliest, latest)}, "
            f"the months that {zoo.label} and the benchmark ({benchmark.label}) both cover. "
            "Choose a month within them.",
        )
    if first is None or last is None:
        reach = (earliest if first is None else first, latest if last is None else last)
        # A series that is absent at the given end is untested anyway, so it has no say.
        given = first if first is not None else last
        voting = (zoo_firsts <= given) & (given <= zoo_lasts) if given is not None else slice(None)
        if first is None:
            first = int(zoo_firsts[voting].max(initial=earliest))
        if last is None:
            last = int(zoo_lasts[voting].min(initial=latest))
        gaps = given is None and np.isnan(zoo.window(first, last).values).any()
        if gaps or last - first + 1 < MIN_SHARED_MONTHS:
            raise InputError(_proposal(zoo, benchmark, reach, first, last))
    incomplete = describe_gaps(benchmark.window(first, last))
    require(
        not incomplete,
        f"The benchmark ({benchmark.label}) must be complete in {format_span(first, last)}, but "
        f"{'; '.join(f'{name} has {gap}' for name, gap in incomplete.items())}. "
        "Fill those months, or choose another window with --start and --end.",
    )
    return first, last


def describe_gaps(returns: Returns) -> dict[str, str]:
    """What each incomplete series lacks."""
    missing = np.isnan(returns.values)
    gaps = {}
    for column in np.flatnonzero(missing.any(axis=0)):
        months = returns.months[missing[:, column]]
        if len(months) == 1:
            text = f"no return in {format_month(months[0])}"
        else:
            text = f"no return in {len(months)} months from {format_span(months[0], months[-1])}"
        gaps[returns.names[column]] = text
    return gaps


def _run_lengths(present: Bools) -> Ints:
    """For each month and series, how many months in a row it has been present by then."""
    row = np.arange(1, len(present) + 1)[:, None]
    return np.asarray(row - np.maximum.accumulate(np.where(present, 0, row), axis=0))


def _proposal(zoo: Returns, benchmark: Returns, reach: Sequence[int], first: int, last: int) -> str:
    """Why there is no default window, and the window that holds the most returns."""
    zoo, benchmark = zoo.window(*reach), benchmark.window(*reach)
    present = np.isfinite(zoo.values) & np.isfinite(benchmark.values).all(axis=1, keepdims=True)
    runs = _run_lengths(present)
    lengths = np.sort(runs, axis=1)
    held = lengths * np.arange(len(zoo.names), 0, -1)
    long_enough = lengths >= min(MIN_SHARED_MONTHS, int(lengths.max()))
    row, column = np.unravel_index((held * long_enough).argmax(), held.shape)
    length, end = int(lengths[row, column]), zoo.first + int(row)
    lost = [name for name, run in zip(zoo.names, runs[row], strict=True) if run < length]
    shared = int(present.all(axis=1).sum())
    if last - first + 1 >= MIN_SHARED_MONTHS:
        name, gap = next(iter(describe_gaps(zoo.window(first, last)).items()))
        cause = f"The months that all series share are not consecutive: {name} has {gap}."
    else:
        cause = (
            f"The {len(zoo.names):,} series and the benchmark share only {shared} months, "
            f"and a default window needs {MIN_SHARED_MONTHS}."
        )
    cost = f"leave {len(lost):,} untested: {listed(lost)}" if lost else "leave nothing out"
    return (
        f"{zoo.label}: {cause} Choose the window yourself. --start "
        f"{format_month(end - length + 1)} --end {format_month(end)} would test "
        f"{len(zoo.names) - len(lost):,} series over {length} months and {cost}."
    )


def shared_span(months: Iterable[Ints]) -> tuple[int, int]:
    """From when all these sets of months have begun until the first one ends.

    If they share no stretch, or one is empty, the first month comes after the last.
    """
    spans = [(int(own.min()), int(own.max())) if own.size else (1, 0) for own in months]
    return max(first for first, _ in spans), min(last for _, last in spans)
