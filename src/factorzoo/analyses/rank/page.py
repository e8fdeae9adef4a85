"""The report of `rank`."""

from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from factorzoo.analyses.rank import figures
from factorzoo.errors import listed
from factorzoo.report.page import Chart, Column, Fact, Page, Section, TableView
from factorzoo.stats.mixture import INTERVAL

if TYPE_CHECKING:
    from factorzoo.analyses.rank.result import RankResult

_MOST_ROWS = 1000
_FEW_INDEPENDENT = 8
_NAME = {"name": Column("Anomaly")}
_VERDICT = {
    "call": Column("Verdict"),
    "shrunk_alpha": Column("Shrunk alpha, %"),
    "shrunk_low": Column("From"),
    "shrunk_high": Column("To"),
    "p_negligible": Column("P(negligible)"),
}
_ESTIMATE = {"alpha": Column("Alpha, %"), "t": Column("t")}


def rank_page(result: "RankResult") -> Page:
    settings, table = result.settings, _with_calls(result.anomalies)
    count = dict(result.verdicts.select("verdict", "count").rows())
    efdr = dict(result.verdicts.select("verdict", "efdr").rows())
    limit = settings["min_premium"]

    def false_share(verdict: str) -> str:
        return f"{efdr[verdict]:.0%} of them expected to be wrong" if count[verdict] else ""

    untested = table["note"].count()
    return Page(
        title="A verdict on each anomaly",
        finding=(
            f"Of {table.height:,} anomalies, {count['tradable']:,} have a tradable alpha against "
            f"{', '.join(settings['factors'])}: at least {limit:g}% a month, in either direction. "
            f"For {count['negligible']:,} it is negligible, and for {count['undecided']:,} the "
            "data cannot tell."
        ),
        facts=[
            Fact("Tradable", f"{count['tradable']:,}", false_share("tradable")),
            Fact("Negligible", f"{count['negligible']:,}", false_share("negligible")),
            Fact(
                "Undecided",
                f"{count['undecided']:,}",
                f"{untested:,} could not be tested" if untested else "",
            ),
        ],
        caveats=_caveats(result),
        sections=[
            _verdicts(result, table),
            _prior(result),
            _hurdles(result, table),
            *([_periods(result, table)] if result.periods.height else []),
        ],
        summary_table=TableView("top", "", table, _NAME | _VERDICT | _ESTIMATE),
    )


def _with_calls(anomalies: pl.DataFrame) -> pl.DataFrame:
    sign = pl.col("sign").replace_strict({1: " (+)", -1: " (−)"}, default="")
    flag = pl.when("opposes_published").then(pl.lit("*")).otherwise(pl.lit(""))
    return anomalies.with_columns(call=pl.col("verdict") + sign + flag)


def _caveats(result: "RankResult") -> list[str]:
    caveats = [
        "Alphas are before trading costs, and average over the months used, those before "
        "publication included. For what to expect from now on, use vet."
    ]
    opposed = result.anomalies.filter("opposes_published")["name"]
    if len(opposed):
        caveats.append(f"Tradable, but against the published direction (*): {listed(opposed)}.")
    if result.effective_count < _FEW_INDEPENDENT:
        caveats.append(
            f"These series are worth only {result.effective_count:.1f} independent ones, so the "
            "prior is poorly known and few verdicts can be given."
        )
    return caveats


def _listing(name: str, caption: str, table: pl.DataFrame, columns: dict[str, Column]) -> TableView:
    known = {key: column for key, column in columns.items() if table[key].count()}
    note = f"The first {_MOST_ROWS:,} rows; anomalies.csv has all." * (table.height > _MOST_ROWS)
    return TableView(name, caption, table.head(_MOST_ROWS), _NAME | known, note)


def _verdicts(result: "RankResult", table: pl.DataFrame) -> Section:
    limit = result.settings["min_premium"]
    return Section(
        "Verdicts",
        [
            "A verdict needs the anomaly's own probability above one half. Among the anomalies "
            f"that get it, at most {result.settings['q']:.0%} are expected to be wrong, "
            "with room left for error in the prior.",
            Chart(
                "alphas",
                f"Shrunk alphas with {INTERVAL:.0%} intervals. Inside the band an alpha is "
                "negligible.",
                partial(figures.ladder, result.anomalies, limit),
                (8.0, 4.0),
            ),
            _listing(
                "anomalies",
                f"Verdicts. Alphas are in % a month, with {INTERVAL:.0%} intervals. A star marks "
                "a sign that opposes the published direction.",
                table,
                _VERDICT | _ESTIMATE | {"theme": Column("Theme")},
            ),
        ],
    )


def _prior(result: "RankResult") -> Section:
    themes = TableView(
        "themes",
        "Themes. Each has its own prior, pooled toward the zoo's. Means are in % a month.",
        result.themes.head(_MOST_ROWS),
        {
            "theme": Column("Theme"),
            "anomalies": Column("Anomalies"),
            "alpha": Column("Mean alpha, %"),
            "shrunk_alpha": Column("Mean shrunk alpha, %"),
            "tradable": Column("Tradable"),
            "negligible": Column("Negligible"),
        },
    )
    return Section(
        "The prior",
        [
            "The prior is learned from the zoo, and need be neither normal nor centred on 0. "
            f"Allowing for their correlation, the {result.anomalies['alpha'].count():,} estimates "
            f"are worth about {result.effective_count:,.0f} independent ones.",
            Chart(
                "prior",
                "The estimates, and the true alphas that would explain them.",
                partial(figures.prior, result.prior, result.settings["min_premium"]),
            ),
            themes if result.themes.height else None,
        ],
    )


def _hurdles(result: "RankResult", table: pl.DataFrame) -> Section:
    settings = result.settings
    return Section(
        "Multiple testing",
        [
            "These tests ask whether an alpha differs from 0, not whether it is large enough to "
            f"matter. They count {table['alpha'].count():,} tests seen and "
            f"{settings['unseen']:,} unseen.",
            TableView(
                "hurdles",
                f"Hurdles at the {100 * settings['significance']:g}% level, two-sided.",
                result.hurdles,
                {"method": Column("Rule"), "t": Column("|t| needed"), "passed": Column("Passed")},
            ),
            _listing(
                "tests",
                "Newey-West t-statistics and adjusted p-values. The lfdr is the scan's stage-1 "
                "probability that the anomaly is unspanned, on its own months.",
                table,
                {
                    "t": Column("t"),
                    "p": Column("p", ".3f"),
                    "p_holm": Column("Holm", ".3f"),
                    "p_bh": Column("BH", ".3f"),
                    "p_by": Column("BY", ".3f"),
                    "t_above_3": Column("|t| > 3"),
                    "lfdr": Column("lfdr"),
                    "months": Column("Months"),
                    "nw_lags": Column("Lags"),
                },
            ),
        ],
    )


def _periods(result: "RankResult", table: pl.DataFrame) -> Section:
    return Section(
        "Before and after publication",
        [
            TableView(
                "periods",
                "Mean return of the anomalies that have months in every period.",
                result.periods,
                {
                    "period": Column("Period"),
                    "anomalies": Column("Anomalies"),
                    "mean": Column("Mean, % a month"),
                },
            ),
            _listing(
                "decay",
                "Mean returns, % a month. The months after the sample include those after "
                "publication.",
                table,
                {
                    "mean_in_sample": Column("Original sample"),
                    "mean_post_sample": Column("After the sample"),
                    "mean_post_publication": Column("After publication"),
                },
            ),
        ],
    )
