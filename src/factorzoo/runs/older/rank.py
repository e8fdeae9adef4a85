"""Runs of `rank` in formats 1 and 2. Format 1 judged its own months only, and has no forecast."""

import polars as pl

from factorzoo.errors import listed
from factorzoo.report.page import Fact, Headline
from factorzoo.runs.older.stored import StoredRun

_FORECASTS = (
    *("p_tradable", "expected_alpha", "expected_low", "expected_high", "hurdle", "cost"),
    *("first_alpha", "recent_alpha", "recent_t"),
)


def convert(run: StoredRun) -> None:
    if run.version > 1:
        return
    run.headline = _headline(run)
    run.values["decay"] = None
    run.add_columns("anomalies", **dict.fromkeys(_FORECASTS, pl.Float64), recent_months=pl.Int64)
    run.add_columns("themes", expected_alpha=pl.Float64, past=pl.Int64)
    run.tables["models"] = pl.DataFrame()
    run.add_columns("models", name=pl.String, model=pl.String, term=pl.String)
    run.add_columns("models", estimate=pl.Float64, t=pl.Float64, r2=pl.Float64, months=pl.Int64)


def _headline(run: StoredRun) -> Headline:
    count, settings = dict(run.tables["verdicts"].select("verdict", "count").rows()), run.settings
    finding = (
        f"Of {sum(count.values()):,} anomalies, {count['tradable']:,} have a tradable alpha "
        f"against {listed(settings['factors'], 20)}: at least {settings['min_premium']:g}% a "
        f"month, in either direction. For {count['negligible']:,} it is negligible, and for "
        f"{count['undecided']:,} the data cannot tell."
    )
    caveat = (
        "Alphas are before trading costs, and average over the months used, those before "
        "publication included. They are no forecast."
    )
    facts = [Fact(verdict.title(), f"{given:,}") for verdict, given in count.items()]
    return Headline(finding, facts, [caveat])
