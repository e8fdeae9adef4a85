"""Runs of `rank` in formats 1 and 2. Format 1 judged its own months only, and has no forecast."""

import polars as pl

from factorzoo.errors import listed
from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import counted, share
from factorzoo.runs.older.stored import StoredRun

_FORECASTS = (
    *("p_tradable", "expected_alpha", "expected_low", "expected_high", "hurdle", "cost"),
    *("first_alpha", "recent_alpha", "recent_t"),
)


def convert(run: StoredRun) -> None:
    run.values |= {"unreversed": (), "doubts": {}, "benchmark_known": {}, "assumptions": ()}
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
    costed, tested = table["cost"].count(), table["alpha"].count()
    costs = "after costs" if costed == tested else "before costs"
    if 0 < costed < tested:
        costs = f"after costs for the {costed:,} that have one and before costs for the rest"
    listing = run.tables["verdicts"].filter(verdict="tradable").row(0, named=True)
    tradable = counted(listing["count"], "is", "are") if listing["count"] else "none is"
    sentences = [
        f"Of {counted(table.height, 'anomaly', 'anomalies')}, {tradable} likely to be tradable "
        f"from now on{against}, {costs}."
    ]
    if listing["count"]:
        sentences.append(f"Expect about {share(listing['efdr'])} of that list to fall short.")
    if early := run.values["decay"]["unpublished"]:
        sentences.append(
            f"That is hindsight: {early:,} were published only after the window's end."
        )
    return Headline(" ".join(sentences), _counts(run), _forward_caveats(run))


def _forward_caveats(run: StoredRun) -> list[str]:
    assert run.window
    table = run.tables["anomalies"]
    caveats = [
        f"The forecast stands at the end of the window, {run.window[1]}. An earlier release made "
        "it, whose forecasts were too spread out: run it again for today's."
    ]
    if not run.settings["factors"]:
        caveats.append(
            "With no benchmark, a series can be tradable and add nothing to known factors."
        )
    if undated := run.values["decay"]["undated"]:
        caveats.append(
            f"For {int(undated):,} series with no publication date, the last ten years stand in "
            "for life after publication. If they helped to pick them, the forecast is too hopeful."
        )
    untested = table.drop_nulls("note").group_by("note", maintain_order=True).agg("name")
    caveats += [f"Not judged ({why}): {listed(names)}." for why, names in untested.rows()]
    return [*caveats, *_opposed(run)]


def _opposed(run: StoredRun) -> list[str]:
    """The key to the star that the tables put on some verdicts."""
    names = run.tables["anomalies"].filter("opposes_published")["name"].to_list()
    return [f"With an alpha against the published direction (*): {listed(names)}."] if names else []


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
    return Headline(finding, _counts(run), [caveat, *_opposed(run)])
