"""Runs of `vet` in formats 1 and 2. Format 1 had a probability but no verdict, and gets none."""

from typing import Any

import polars as pl

from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import chance, number, percent
from factorzoo.runs.older.stored import StoredRun

_WORDS = (
    (0.9, "is very likely"),
    (2 / 3, "is probably"),
    (1 / 3, "may or may not be"),
    (0.1, "is probably not"),
    (0.0, "is very unlikely to be"),
)
_TEXT, _NUMBER = pl.String, pl.Float64


def convert(run: StoredRun) -> None:
    values = run.values
    if run.version == 1:
        run.headline = _headline(values, run.settings["min_premium"])
        _add_verdict_fields(run)
    survivors = any(note.startswith("Almost no stock leaves") for note in values["notes"])
    known = {
        "costs": None if values["cost"] is None else "assumed",
        "tried": values["model"]["tried"],
        "p_search": values["p_search"],
        "suspect": values["verdict"] == "suspect",
        "only_survivors": survivors,
        "chosen_until": run.settings["published"],
        "ours": True,
    }
    values |= {"known": {values["name"]: known}, "backtest_end": run.settings["published"]}
    values |= {"member": None, "cheaper": None, "next_month": None, "assumptions": ()}
    values["benchmark_known"] = {}
    gross, cost = pl.col("ret"), pl.lit(values["cost"], _NUMBER)
    run.tables["returns"] = (
        run.tables["cumulative"]
        .drop_nulls("ret")
        .select(
            "month",
            signal=pl.lit(values["name"]),
            gross=gross,
            turnover=pl.lit(None, _NUMBER),
            cost=cost,
            net=gross - cost.fill_null(0),
        )
    )


def _add_verdict_fields(run: StoredRun) -> None:
    run.values |= dict.fromkeys(("verdict", "cost", "break_even", "p_search", "without_extremes"))
    run.values |= dict.fromkeys(("expected_alpha", "alpha_interval"))
    run.values |= {"hurdle": run.settings["min_premium"], "shipped_prior": False}
    run.tables |= {name: pl.DataFrame() for name in ("answers", "models", "spanning")}
    run.add_columns("answers", question=_TEXT, answer=_TEXT, reason=_TEXT)
    run.add_columns("spanning", term=_TEXT, estimate=_NUMBER, t=_NUMBER, months=pl.Int64)
    run.add_columns("models", name=_TEXT, model=_TEXT, term=_TEXT, estimate=_NUMBER, t=_NUMBER)
    run.add_columns("models", r2=_NUMBER, months=pl.Int64)
    run.add_columns("subsamples", alpha_months=pl.Int64)


def _headline(values: dict[str, Any], hurdle: float) -> Headline:
    words = next(words for least, words in _WORDS if values["p_tradable"] >= least)
    tried, own = values["model"]["tried"], values["in_sample"]
    picked = f", picked from {tried:,} tried," if tried > 1 else ""
    finding = (
        f"This signal{picked} {words} tradable. It earned {percent(own['mean'])} a month in sample "
        f"(t = {number(own['t'])}); from now on, expect {percent(values['expected_return'])}."
    )
    detail = f"true mean above {hurdle:g}% a month"
    facts = [Fact("Probability tradable", chance(values["p_tradable"]), detail)]
    return Headline(finding, facts, ["Returns are before trading costs.", *values["notes"]])
