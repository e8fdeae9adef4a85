"""The zoo, the benchmark and the named models of `select`, on the same months."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from factorzoo.commands.common.backtest import BacktestInput, reported_months
from factorzoo.commands.common.inputs import catalog_of, factors_for, zoo_against
from factorzoo.commands.common.models import (
    NamedInputs,
    main_benchmark,
    read_models,
    with_benchmark,
)
from factorzoo.commands.common.own_factors import with_hindsight
from factorzoo.data.files.months import format_span
from factorzoo.data.files.sources import Inputs, Provenance
from factorzoo.data.series.returns import Returns
from factorzoo.data.series.window import describe_gaps
from factorzoo.errors import InputError, require
from factorzoo.methods.selection.reselection import COVERAGE, SelectionRules
from factorzoo.numerics.arrays import Bools
from factorzoo.runs.result import LeftOut

_BOOTSTRAPS, _BLOCK_MONTHS = 200, 12


class Resampling(NamedTuple):
    bootstraps: int
    block_months: int
    seed: int

    @classmethod
    def of(cls, months: int, bootstraps: int | None, block_months: int | None, seed: int) -> Self:
        block = block_months or min(_BLOCK_MONTHS, months // 10)
        require(
            block <= months // 4,
            f"With {months} months, blocks of {block} would give much the same sample every time. "
            f"Use --block-months {months // 4} or less.",
        )
        return cls(bootstraps or _BOOTSTRAPS, block, seed)


@dataclass(frozen=True)
class SelectInputs:
    """`compared` has the named models and then the benchmark. It is empty if none was named."""

    zoo: BacktestInput
    benchmark: BacktestInput
    named: list[str]
    compared: dict[str, Returns]
    uncovered: LeftOut
    files: tuple[Provenance, ...]

    def window(self, rules: SelectionRules) -> tuple[int, Bools]:
        """The first row, and the candidates, of the selection on all months."""
        series = self.zoo.series
        first, candidates = rules.window(np.isfinite(series.values), ~self.zoo.suspect)
        require(
            candidates.any(),
            f"{series.label}: no series has returns in the last month and in {COVERAGE:.0%} of "
            f"{format_span(series.first + first, series.last)}. Choose other months with --start "
            "and --end.",
        )
        if first:  # All the months together were checked as they were read.
            factors_for(series.window(series.first + first, series.last), self.benchmark.series)
        return first, candidates


def read_inputs(
    zoo: Inputs,
    benchmark: Inputs | None,
    factors: str | Sequence[str] | None,
    model: NamedInputs | None,
    catalog: Inputs | None,
    cost: float | None,
    months: tuple[str | None, str | None],
) -> SelectInputs:
    named = read_models(model)
    given = main_benchmark(benchmark, factors, named)
    if given is None:
        raise InputError("No benchmark was given. Add --benchmark, such as capm, or a --model.")
    series = zoo_against(zoo, given)
    details = catalog_of(series, catalog, zoo)
    base = with_hindsight(given, series)
    models = with_benchmark(named, given) if named else {}
    compared = {label: with_hindsight(own, series) for label, own in models.items()}
    series, outside = _shared_months(reported_months(series, *months), base)
    files = tuple(file for own in (series, base, *named.values()) for file in own.inputs)
    return SelectInputs(
        BacktestInput.of(series, details, cost).screened(),
        BacktestInput.of(base.window(series.first, series.last)),
        list(named),
        compared,
        outside,
        files + details.inputs,
    )


def _shared_months(zoo: Returns, benchmark: Returns) -> tuple[Returns, LeftOut]:
    """The zoo over the months in which the benchmark is complete."""
    covered = zoo.months[np.isfinite(factors_for(zoo, benchmark)).all(axis=1)]
    first, last = int(covered[0]), int(covered[-1])
    gaps = describe_gaps(benchmark.window(first, last))
    require(
        not gaps,
        f"The benchmark ({benchmark.label}) must be complete in {format_span(first, last)}, but "
        f"{'; '.join(f'{name} has {gap}' for name, gap in gaps.items())}. "
        "Fill those months, or avoid them with --start and --end.",
    )
    outside = "months", len(zoo.values) - len(covered), "the benchmark does not cover them"
    return zoo.window(first, last), outside
