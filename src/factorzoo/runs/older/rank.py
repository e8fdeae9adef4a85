"""Runs of `rank` in formats 1 and 2. Format 1 judged its own months only, and has no forecast."""

import polars as pl

from factorzoo.errors import listed
from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import counted
from factorzoo.runs.older.stored import StoredRun

_FORECASTS = (
    *("p_tradable", "expected_alpha", "expected_low", "expected_high", "hurdle", "cost"),
    *("first_alpha", "recent_alpha", "recent_t"),
)


def convert(run: StoredRun) -> None:
    run.values |= {"unreversed": (), "doubts": {}, "assumptions": ()}
    run.add_columns("anomalies", p_noise=pl.Float64, cost_kind=pl.String)
    run.add_columns("themes", likely=pl.Int64)
    if run.version > 1:
        run.headline = _forward_headline(run)
        return
    run.headline = _window_headline(run)
    run.values["decay"] = None
    run.add_columns("anomalies", **dict.fromkeys(_FORECASTS, pl.Float64), recent_months=pl.Int64)
    run.add_columns("themes", expected_alpha=pl.Float64, past=pl.Int64)
    run.tables["models"] = pl.DataFrame()
    run.add_columns("models", name=pl.String, model=pl.String, term=pl.String)
    run.add_columns("models", estimate=pl.Float64, t=pl.Float64, r2=pl.Float64, months=pl.Int64)


def _forward_headline(run: StoredRun) -> Headline:
    table, factors = run.tables["anomalies"], run.settings["factors"]
    against = f" against {listed(factors)}" if factors else ""
    costs = "after any known costs" if table["cost"].count() else "before costs"
    tradable = counted(table.filter(verdict="tradable").height, "is", "are")
    return Headline(
        f"Of {counted(table.height, 'anomaly', 'anomalies')}, {tradable} likely to be tradable "
        f"from now on{against}, {costs}.",
        _counts(run),
    )


def _counts(run: StoredRun) -> list[Fact]:
    rows = run.tables["verdicts"].select("verdict", "count").rows()
    return [Fact(verdict.title(), f"{count:,}") for verdict, count in rows]


def _window_headline(run: StoredRun) -> Headline:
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
    return Headline(finding, _counts(run), [caveat])
