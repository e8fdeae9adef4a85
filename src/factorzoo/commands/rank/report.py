"""The report of `rank`."""

from functools import partial
from typing import cast

import polars as pl

from factorzoo.commands.common.models import alphas_view, loadings_view
from factorzoo.commands.rank import figures, headline
from factorzoo.commands.rank.result import RankResult
from factorzoo.errors import listed
from factorzoo.methods.verdicts.hurdle import describe_hurdle
from factorzoo.report.page import Chart, Column, Page, Section, TableView
from factorzoo.report.references import EFRON, MCLEAN_PONTIFF, NEWEY_WEST
from factorzoo.report.wording import share
from factorzoo.stats.mixture import INTERVAL

_MOST_ROWS = 1000
_NAME = {"name": Column("Anomaly")}
_FORECAST = {
    "call": Column("Verdict"),
    "p_tradable": Column("P(tradable)"),
    "expected_alpha": Column("Expected", group="Alpha, % a month"),
    "alpha": Column("Past", below="t", group="Alpha, % a month"),
    "recent_alpha": Column("Recent", below="recent_t", group="Alpha, % a month"),
    "cost": Column("Cost"),
}
_PAST = {
    "call": Column("Verdict"),
    "alpha": Column("Alpha", below="t"),
    "shrunk_alpha": Column("Shrunk alpha"),
    "shrunk_low": Column("5%", group="Interval"),
    "shrunk_high": Column("95%", group="Interval"),
    "p_negligible": Column("P(negligible)"),
}
_ERRORS = "Newey-West t-statistics are in brackets."


def report(result: RankResult) -> Page:
    table = _with_calls(result)
    brief = {key: Column(column.label) for key, column in _filled(table, _FORECAST).items()}
    best = table.filter(pl.col("verdict").is_in(["tradable", "likely"]))
    models = [alphas_view(result.models), loadings_view(result.models)]
    sections = [
        _forecasts(result, table),
        _past(result, table),
        Section("Under each model", models) if result.models.height else None,
        _prior(result),
        _hurdles(result, table),
        _periods(result, table) if result.periods.height else None,
    ]
    return Page(
        title="Which anomalies will last?",
        sections=list(filter(None, sections)),
        summary_table=TableView("top", "", best, _NAME | brief) if best.height else None,
        methods=_methods(result) if table["p_noise"].count() else "",
        references=[NEWEY_WEST, EFRON, MCLEAN_PONTIFF],
    )


def _filled(table: pl.DataFrame, columns: dict[str, Column]) -> dict[str, Column]:
    """Those of the columns that hold any value."""
    return {key: column for key, column in columns.items() if table[key].count()}


def _with_calls(result: RankResult) -> pl.DataFrame:
    short = pl.when(sign=-1).then(pl.lit(" (short)")).otherwise(pl.lit(""))
    flag = pl.when("opposes_published").then(pl.lit("*")).otherwise(pl.lit(""))
    return result.anomalies.with_columns(call=pl.col("verdict") + short + flag)


def _measured(result: RankResult) -> str:
    factors = result.settings["factors"]
    return f"Alphas against {listed(factors, 20)}" if factors else "Mean returns"


def _methods(result: RankResult) -> str:
    return (
        f"{_measured(result)} are estimated by least squares, with the errors of {NEWEY_WEST}. As "
        f"{MCLEAN_PONTIFF} find that anomalies decay, each series' lasting Sharpe ratio "
        "is modelled as a common share of its shrunk first record plus a part of its own, and is "
        "updated by its own later months within the last ten years. A published anomaly keeps half "
        "of its lead over the others, and any other series is given an allowance for being noise. "
        "A series is listed as tradable if it has t > 1.96 and is likely, "
        "net of known costs, to exceed "
        f"{describe_hurdle(result.settings['min_premium'])}; the list's expected false share is "
        f"held to {share(result.settings['q'])}. Alphas over the whole window are shrunk under a "
        f"mixture prior that is learned from the zoo, in the manner of {EFRON}."
    )


def _typical_hurdle(result: RankResult) -> float:
    return cast(float, result.settings["min_premium"] or result.anomalies["hurdle"].median())


def _listing(name: str, caption: str, table: pl.DataFrame, columns: dict[str, Column]) -> TableView:
    cut = table.height > _MOST_ROWS
    note = f"The first {_MOST_ROWS:,} rows; anomalies.csv has all." if cut else ""
    return TableView(name, caption, table.head(_MOST_ROWS), _NAME | _filled(table, columns), note)


def _forecasts(result: RankResult, table: pl.DataFrame) -> Section:
    verdicts = _listing(
        "anomalies",
        f"Verdicts. {_measured(result)}, in % a month before costs. Past ones are over the whole "
        f"window, and any recent ones over the months since publication among the last 120. "
        "In brackets are t-statistics: Newey-West for the past, and plain for the recent.",
        table,
        _FORECAST | {"theme": Column("Theme")},
    )
    decay = result.decay
    if not decay:
        return Section("Verdicts", [verdicts])
    whose = "published anomalies" if "borrowed" in decay else "these series"
    kept = (
        f"In their recent months {whose} kept {share(decay['kept'])} of their first "
        f"records, once those are shrunk for noise ({INTERVAL:.0%} interval "
        f"{share(decay['kept_low'])} to {share(decay['kept_high'])}). Each forecast starts "
        "from that share, and moves toward the series' own recent record."
    )
    if (table["p_noise"] == 0).any():
        kept += " A published anomaly then keeps half of its lead over the others."
    if not decay["recent"] and "borrowed" not in decay:
        kept = "No series has a later record, so this zoo does not show how much lasts."
    outlook = Chart(
        "outlook",
        f"Each series' expected {headline.measure(result)} against what it has earned.",
        partial(figures.outlook, result.anomalies),
        (8.0, 3.8),
    )
    return Section("What to expect", [kept, outlook, verdicts])


def _past(result: RankResult, table: pl.DataFrame) -> Section:
    return Section(
        "What was earned",
        [
            "These figures describe the window, with any months for which a series was published. "
            f"Among the series called negligible, at most {share(result.settings['q'])} are "
            "expected to be wrong, with room left for error in the prior.",
            Chart(
                "alphas",
                f"Shrunk alphas with {INTERVAL:.0%} intervals. The band is the typical hurdle.",
                partial(figures.ladder, result.anomalies, _typical_hurdle(result)),
                (8.0, 4.0),
            ),
            _listing(
                "past",
                f"{_measured(result)} over the window, in % a month. {_ERRORS} A star marks a sign "
                "that opposes the published direction.",
                table,
                _PAST,
            ),
        ],
    )


def _prior(result: RankResult) -> Section:
    columns = {
        "theme": Column("Theme"),
        "anomalies": Column("Anomalies"),
        "alpha": Column("Estimated", group="Mean alpha"),
        "shrunk_alpha": Column("Shrunk", group="Mean alpha"),
        "expected_alpha": Column("Expected", group="Mean alpha"),
        **{verdict: Column(verdict.title()) for verdict in ("tradable", "likely", "past")},
        "negligible": Column("Negligible"),
    }
    themes = TableView(
        "themes",
        "Themes. Each has its own prior, pooled toward the zoo's. Means are in % a month.",
        result.themes.head(_MOST_ROWS),
        _filled(result.themes, columns),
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
                partial(figures.prior, result.prior, _typical_hurdle(result)),
            ),
            themes if result.themes.height else None,
        ],
    )


def _hurdles(result: RankResult, table: pl.DataFrame) -> Section:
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
                {"method": Column("Rule"), "t": Column("Critical |t|"), "passed": Column("Passed")},
            ),
            _listing(
                "tests",
                "Newey-West t-statistics, and p-values adjusted by Holm, Benjamini-Hochberg (BH) "
                "and Benjamini-Yekutieli (BY). The lfdr is the scan's stage-1 "
                "probability that the anomaly is unspanned, on its own months.",
                table,
                {
                    "t": Column("t-statistic"),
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


def _periods(result: RankResult, table: pl.DataFrame) -> Section:
    return Section(
        "Before and after publication",
        [
            TableView(
                "periods",
                "Mean return before costs of the anomalies that have months in every period.",
                result.periods,
                {
                    "period": Column("Period"),
                    "anomalies": Column("Anomalies"),
                    "mean": Column("Mean, % a month"),
                },
            ),
            _listing(
                "decay",
                "Mean returns before costs, in % a month. The months after the sample include "
                "those after publication.",
                table,
                {
                    "mean_in_sample": Column("Original sample"),
                    "mean_post_sample": Column("After the sample"),
                    "mean_post_publication": Column("After publication"),
                },
            ),
        ],
    )
