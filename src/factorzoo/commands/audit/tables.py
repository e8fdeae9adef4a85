"""An audit's tables, from its arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from factorzoo.methods.audit.holdout import HoldoutTest
from factorzoo.methods.audit.overfitting import Halves
from factorzoo.methods.audit.winner import TestedSearch
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.stats.performance import yearly

# The columns of `trials` that a log cannot fill.
_DETAILS = pl.Schema(
    {
        "mean": pl.Float64,
        "start": pl.String,
        "cluster": pl.Int64,
        "correlation": pl.Float64,
        "direction": pl.Int64,
        "blend": pl.Boolean,
    }
)


def trials(
    names: Sequence[str],
    search: TestedSearch,
    suspect: Bools,
    periods_per_year: float,
    significance: float,
    **details: object,
) -> pl.DataFrame:
    """Best first. The search's arrays may go on after the named trials, with their other sides."""
    own = slice(len(names))
    table = pl.DataFrame(
        {
            "name": names,
            "sharpe": yearly(search.sharpe[own], periods_per_year),
            "t": search.t[own],
            "p_adjusted": search.p[own],
            "survives": (search.p[own] <= significance) & (search.sharpe[own] > 0) & ~suspect,
            "suspect": suspect,
            "periods": search.periods[own],
            **dict.fromkeys(_DETAILS),
            **details,
        }
    )
    return table.cast(_DETAILS).sort("t", descending=True, maintain_order=True)


def finalists(
    names: Sequence[str], before: Floats, test: HoldoutTest, passed: Bools, periods_per_year: float
) -> pl.DataFrame:
    columns = {
        "name": names,
        "sharpe_before": yearly(before, periods_per_year),
        "sharpe": yearly(test.sharpe, periods_per_year),
        "t": test.t,
        "p_adjusted": test.p,
        "survives": passed,
        "periods": test.periods,
        "mean": test.mean,
    }
    return pl.DataFrame(columns, nan_to_null=True).sort("p_adjusted", maintain_order=True)


def held_t(options: Mapping[str, Any]) -> pl.Expr:
    """Each trial's net t in a search's path, on the best side that the search's options allow."""
    sides = {1: ["net_t"], -1: ["reversed_net_t"], None: ["net_t", "reversed_net_t"]}
    return pl.max_horizontal(sides[1 if options["long_only"] else options["direction"]])


def returns(labels: pl.Series, name: str, gross: Floats, cost: Floats) -> pl.DataFrame:
    """In the layout of `sort`'s returns, which every command reads."""
    columns = {
        labels.name: labels.str.to_date() if labels.name == "date" else labels,
        "signal": [name] * len(labels),
        "gross": gross,
        "turnover": np.full(len(labels), np.nan),
        "cost": cost,
        "net": gross - cost,
    }
    return pl.DataFrame(columns, nan_to_null=True).filter(np.isfinite(gross))


def clusters(trials: pl.DataFrame) -> pl.DataFrame:
    return trials.group_by("cluster", maintain_order=True).agg(
        best=pl.first("name"),
        trials=pl.len().cast(pl.Int64),
        sharpe=pl.first("sharpe"),
        p_adjusted=pl.first("p_adjusted"),
        survivors=pl.sum("survives").cast(pl.Int64),
        mean_correlation=pl.col("correlation").slice(1).mean(),
    )


def halves(names: pl.Series, found: Halves, periods_per_year: float) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "winner": names.gather(found.winner),
            "in_sample": yearly(found.in_sample, periods_per_year),
            "out_of_sample": yearly(found.out_of_sample, periods_per_year),
            "rank": found.rank,
        }
    )
