"""What the variants of a run earned, for comparison with the run itself."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from factorzoo.commands.base_rate.tables.rates import outlook
from factorzoo.commands.base_rate.tables.shapes import from_rows, numbers, or_none
from factorzoo.commands.base_rate.tables.strategies import PERFORMANCE
from factorzoo.methods.baserate.study import Study
from factorzoo.methods.baserate.variants import Earned
from factorzoo.stats.performance import performance

_OF_THE_BENCHMARK = ("net", "sharpe", "gross", "gross_sharpe")


def grid(earned_by_variant: Mapping[str, Earned], nw_lags: int | None) -> pl.DataFrame:
    rows = []
    for label, earned in earned_by_variant.items():
        benchmark = earned["benchmark"].summary(nw_lags)
        beside = {f"benchmark_{name}": benchmark[name] for name in _OF_THE_BENCHMARK}
        rows.append({"variant": label, **earned["adjusted"].summary(nw_lags), **beside})
    columns = numbers(*(f"benchmark_{name}" for name in _OF_THE_BENCHMARK))
    return from_rows(rows, variant=pl.String, **PERFORMANCE, **columns)


def headline_numbers(study: Study) -> dict[str, Any]:
    """The numbers that the headline rests on, for a comparison with the main run's."""
    gross = {name: performance(earned.gross).mean for name, earned in study.judged.items()}
    return {
        "monthly": outlook(study)["base_rate"],
        "long_run": or_none(study.long_run.base_rate[-1]),
        **{name: gross.get(name) for name in ("adjusted", "benchmark")},
        "gain": study.gain(),
    }
