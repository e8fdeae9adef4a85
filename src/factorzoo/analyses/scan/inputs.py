"""A zoo and a benchmark over one window, with the incomplete series set aside."""

from collections.abc import Sequence
from dataclasses import dataclass

from factorzoo.data.months import format_span
from factorzoo.data.returns import Returns
from factorzoo.data.series import read_benchmark, read_zoo
from factorzoo.data.sources import Input
from factorzoo.data.window import choose_window, describe_gaps
from factorzoo.errors import InputError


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
    zoo: Input, benchmark: Input | Sequence[Input], factors: str | Sequence[str] | None
) -> tuple[Returns, Returns]:
    factor_returns = read_benchmark(benchmark, factors)
    return read_zoo(zoo, factor_returns.risk_free), factor_returns
