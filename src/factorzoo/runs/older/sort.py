"""Format 2 had one design, no positions and no capacity, and chose every signal's side."""

from typing import Any

import polars as pl

from factorzoo.options.table import DEFAULTS
from factorzoo.runs.older.stored import StoredRun

_NEW_OPTIONS = (
    "signal", "cap_stocks", "country", "hold", "rebalance", "band", "lag", "neutral", "long_only",
    "volume", "capital", "impact", "borrow_fee", "horizons",
    "independent", "rank", "raw_slopes", "size_weighted", "effects",
)  # fmt: skip
_SHARES = ("weight_without_return", "without_weight", "without_spread", "without_volume")


def convert(run: StoredRun) -> None:
    tables = run.tables
    run.settings = run.settings | {name: DEFAULTS[name] for name in _NEW_OPTIONS}
    run.values |= {"neutral_labels": (), "signed": False, "panel_files": {}}
    _add_paper_tables(run)
    period = tables["returns"].to_series(0).clear()
    columns = {"id": pl.String, "signal": pl.String, "weight": pl.Float64}
    tables["positions"] = pl.DataFrame(schema={period.name: period.dtype, **columns})
    for table in "signals", "trading", "subsets", "designs":
        run.add_columns(table, impact=pl.Float64, borrow=pl.Float64, capacity=pl.Float64)
    run.add_columns("decay", critical_t=pl.Float64)
    run.add_columns("trading", band=pl.Boolean, lag=pl.Int64)
    shares = dict.fromkeys((*_SHARES, "weight_stopped"), pl.Float64)
    run.add_columns("signals", twin_of=pl.String, spacing=pl.Int64, **shares)
    tables["signals"] = tables["signals"].with_columns(
        direction=pl.when(pl.col("gross") < 0).then(-1).otherwise(1).cast(pl.Int64),
        direction_chosen=True,
        variants=1.0,
        moved_by_extremes=pl.col("outcome") != pl.col("ordinary_outcome"),
    )


def _add_paper_tables(run: StoredRun) -> None:
    """Its regressors were not winsorised, and its portfolios' alphas were over all stocks."""
    tables, text, number = run.tables, pl.String, pl.Float64
    run.settings["winsorize"], run.values["stock_returns"] = 0.0, None
    period = tables["returns"].to_series(0)
    figures = "mean sd skewness p5 p25 median p75 p95 stocks coverage size_coverage"
    empty: dict[str, dict[str, Any]] = {
        "description": dict.fromkeys(figures.split(), number),
        "characteristics": {"variable": text, "portfolio": pl.Int64, "mean": number},
        "control_correlations": {"control": text, "correlation": number},
        "persistence": {"lag": pl.Int64, "correlation": number},
    }
    tables |= {name: pl.DataFrame(schema={"signal": text, **own}) for name, own in empty.items()}
    columns: dict[str, Any] = {
        "portfolio": pl.Int64,
        "return": number,
        "kind": text,
        "suspect": pl.Boolean,
    }
    schema = {period.name: period.dtype, "signal": text, **columns}
    tables["portfolio_returns"] = pl.DataFrame(schema=schema)

    has_alphas = tables["models"].height > 0
    benchmark = "Benchmark" if "Benchmark" in tables["models"]["model"] else None
    if has_alphas and not benchmark:  # It was the last of the largest models.
        sizes = tables["models"].group_by("model", maintain_order=True).len()
        benchmark = sizes.filter(pl.col("len") == pl.col("len").max())["model"][-1]
    tables["quantiles"] = tables["quantiles"].with_columns(model=pl.lit(benchmark, text))
    run.add_columns(
        "double_sorts", stocks=number, t=number, alpha=number, alpha_t=number, model=text
    )
    means = [
        pl.col("portfolio").cast(text),
        pl.lit("return").alias("measure"),
        pl.lit(None, text).alias("model"),
        pl.col("mean").alias("estimate"),
        pl.lit(None, number).alias("t"),
        pl.lit(None, pl.Int64).alias("periods"),
        pl.col("ordinary_mean").alias("ordinary_estimate"),
        pl.lit(None, number).alias("ordinary_t"),
    ]
    weights = pl.lit("value" if run.settings["weight"] else "equal").alias("weights")
    tables["sort_table"] = tables["quantiles"].select("signal", weights, *means)
    tables["double_sort_table"] = tables["double_sorts"].select(
        "signal", "family", "subset", *means
    )
