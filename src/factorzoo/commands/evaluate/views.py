"""The evaluation's tables, as its report shows them."""

import polars as pl

from factorzoo.commands.common.columns import usual
from factorzoo.commands.evaluate.headline import basis, has_costs, overlap_label
from factorzoo.commands.evaluate.result import CARRIED, EvaluateResult
from factorzoo.commands.scan.result import NO_THEME
from factorzoo.report.page import Column, TableView
from factorzoo.report.references import CHIB_XIAO_ZHAO

_exhibit = CHIB_XIAO_ZHAO.exhibit
_REMOVED = pl.col("group") != "remaining"
_SETS = {
    "group": Column("Anomalies"),
    "factors": Column("Factors"),
    "combinations": Column("Sets"),
}
_PANELS = {
    "A": "Panel A: anomalies alone",
    "B": "Panel B: with the benchmark",
    "C": "Panel C: with the benchmark, as many as remain",
    "benchmark": "The benchmark alone",
}
_SPREAD = {"mean": "Mean", "sd": "SD", "median": "Median", "low": "2.5%", "high": "97.5%"}
_MEASURES = {
    "log_ratio": (
        "Log predictive ratio of “these anomalies are unspanned” to “they are spanned”, on the "
        "same series and so free of scale. Above 0 favours unspanned.",
        ".2f",
    ),
    "log_average_likelihood": (
        "Log average predictive likelihood. It compares densities of different series, so it "
        f"mostly rewards low volatility, and the longest block rules it. {_exhibit('Table 2')}",
        ".2f",
    ),
    "log_score_per_month": (
        "Mean log score per held-out month. It rewards low volatility too.",
        ".3f",
    ),
}


def months_label(result: EvaluateResult, table: pl.DataFrame) -> str:
    """The months of a table's figures, and whether they are out of sample."""
    return f"{min(table['start'])} to {max(table['end'])}: {overlap_label(result, table)}"


def _drawn(table: pl.DataFrame) -> str:
    groups = table.filter("sampled")["group"].unique().sort()
    return f" Sets of {' and '.join(groups)} anomalies are a seeded sample." if len(groups) else ""


def _benchmark(result: EvaluateResult) -> str:
    return f"The benchmark is {', '.join(result.settings['factors'])}."


def _evaluated_on(result: EvaluateResult, table: pl.DataFrame) -> str:
    return f"{_benchmark(result)} Evaluated on {months_label(result, table)}."


def _filled(table: pl.DataFrame, columns: dict[str, Column]) -> dict[str, Column]:
    return {name: column for name, column in columns.items() if table[name].count()}


def _numbered(name: str, number: int) -> str:
    return name if number == 1 else f"{name}_{number}"


def sharpe(result: EvaluateResult) -> TableView | None:
    table = result.sharpe.with_columns(pl.col("panel").replace(_PANELS))
    if not table.height:
        return None
    columns = {
        "group": Column("Anomalies"),
        "added": Column("Set size"),
        "combinations": Column("Sets"),
        "full_sample": Column("Full sample"),
        "second_half": Column("Second half"),
        "second_half_net": Column("Second half, net"),
    }
    costs = "The last column is" if has_costs(result) else "Returns are"
    note = (
        f"{_benchmark(result)} The full sample is in sample, and overlaps the scan's months. The "
        f"second half uses the first half's weights, {months_label(result, table)}. {costs} "
        f"{basis(result)}.{_drawn(table)}"
    )
    caption = (
        "Annual Sharpe ratios of tangency portfolios, as means over sets of anomalies. "
        + _exhibit("Table 3")
    )
    return TableView("sharpe", caption, table, _filled(table, columns), note, panel="panel")


def recursive_sharpe(result: EvaluateResult) -> TableView | None:
    table, adding = result.recursive_sharpe, "Adding remaining anomalies"
    if not table.height:
        return None
    columns = {
        "added": Column("Set size"),
        "combinations": Column("Sets"),
        "mean": Column("Mean", group=adding),
        "max": Column("Best", group=adding),
        "share_below_benchmark": Column("Below benchmark", ".1%", group=adding),
        "removed_mean": Column("Mean", group="Adding removed"),
        "best": Column("Best set, in hindsight"),
    }
    note = f"{_evaluated_on(result, table)} No costs are taken off."
    if table["sampled"].any():
        note += " Some sets are a seeded sample."
    caption = "Annual Sharpe ratios when the posterior tangency portfolio is renewed each month."
    return TableView("recursive_sharpe", caption, table, columns, note)


def predictive(result: EvaluateResult) -> list[TableView]:
    panel = pl.when("with_benchmark").then(pl.lit(_PANELS["B"])).otherwise(pl.lit(_PANELS["A"]))
    views = []
    for measure, (caption, digits) in _MEASURES.items():
        own = result.predictive.filter(measure=measure).with_columns(panel=panel)
        columns = _SETS | {name: Column(label, digits) for name, label in _SPREAD.items()}
        columns |= _filled(own, {"share_positive": Column("Above 0", ".0%")})
        note = f"The distribution over sets, in natural logarithms. {_evaluated_on(result, own)}"
        views.append(TableView(measure, caption, own, columns, note + _drawn(own), panel="panel"))
    return views


def pricing(result: EvaluateResult) -> list[TableView]:
    columns = {
        **_SETS,
        "rms_alpha": Column("RMS alpha", ".3f"),
        "rmse": Column("RMSE", ".3f"),
        "mean_abs_alpha": Column("Mean |alpha|", ".3f"),
        **usual("grs"),
        "share_rejected": Column("Rejected at 5%", ".0%"),
        "total_r2": Column("Total R², %", ".1f"),
    }
    views = []
    for number, own in enumerate(result.pricing.partition_by("test_assets"), 1):
        name, assets = own["test_assets"][0], own["assets"][0]
        caption = f"Pricing errors of {name}: {assets:,} assets. {_exhibit('Table 4')}"
        spans = [
            f"{part['window'][0].capitalize()}, {months_label(result, part)}."
            for part in own.filter(pl.col("window") != CARRIED).partition_by("window")
        ]
        note = (
            "Time-series regressions on the benchmark and a set of anomalies, as means over the "
            "sets. Alphas and RMSE are in % a month, and GRS is the Gibbons-Ross-Shanken test. "
            f"{_benchmark(result)} {' '.join(spans)}{_drawn(own)}"
        )
        titles = {window: window.capitalize() for window in own["window"]}
        shown = own.with_columns(pl.col("window").replace(titles))
        views.append(
            TableView(_numbered("pricing", number), caption, shown, columns, note, panel="window")
        )
    return views


def _search_note(result: EvaluateResult) -> str:
    note = _evaluated_on(result, result.spanning_check)
    if result.spanning_check["sampled"].any():
        note += " The largest sets were sampled, so a set that prices an anomaly may be missed."
    return note


def spanning_counts(result: EvaluateResult) -> TableView:
    counts = (
        result.spanning_check.group_by(needed=pl.when("priced").then("added"))
        .agg(removed=_REMOVED.sum(), remaining=(~_REMOVED).sum())
        .sort("needed", nulls_last=True)
        .with_columns(pl.col("needed").cast(pl.String).fill_null("no set found"))
    )
    columns = {
        "needed": Column("Set size"),
        "removed": Column("Removed"),
        "remaining": Column("Remaining"),
    }
    caption = "Anomalies by the fewest remaining ones that the benchmark needs to price them."
    return TableView("spanning_counts", caption, counts, columns, _search_note(result))


def spanning_check(result: EvaluateResult) -> TableView | None:
    table = result.spanning_check.filter(_REMOVED).sort("priced", "added", descending=[False, True])
    columns = {
        "name": Column("Anomaly"),
        "priced": Column("Priced"),
        "by": Column("Added to the benchmark"),
        "alpha": Column("Alpha, %", below="t"),
        "p_spanned": Column("P(spanned)"),
        "share_of_sets": Column("Share of sets", ".2%"),
    }
    note = (
        "Alphas are in % a month, with ordinary t-statistics in brackets. The share is of the "
        f"sets of this size that price the anomaly. {_search_note(result)}"
    )
    caption = "Each removed anomaly with the smallest set that prices it, or else the nearest."
    return TableView("spanning_check", caption, table, columns, note) if table.height else None


def risk_prices(result: EvaluateResult) -> TableView:
    table = result.risk_prices.with_columns(pl.col("group").str.to_titlecase())
    columns = {
        "name": Column("Factor"),
        **_filled(table, usual("theme")),
        "mean": Column("Mean", ".1f", below="sd", below_format=".1f"),
        **{name: Column(_SPREAD[name], ".1f") for name in ("median", "low", "high")},
        "excludes_zero": Column("Excludes 0"),
    }
    note = (
        "Posterior means, with standard deviations in brackets, for returns in decimals. Estimated "
        f"on {months_label(result, table)}. The intervals do not allow for the selection."
    )
    caption = (
        "Prices of risk, with the benchmark and all remaining anomalies in one model. "
        + _exhibit("Table 7")
    )
    return TableView("risk_prices", caption, table, columns, note, panel="group")


def scans(result: EvaluateResult) -> TableView:
    columns = {
        "scan": Column("Scan"),
        "benchmark": Column("Benchmark"),
        "q": Column("q", "g"),
        "max_size": Column("Largest group"),
        **{name: Column(name.title()) for name in ("remaining", "removed", "untested")},
    }
    caption = "The scans of {} to {}, and their counts of anomalies.".format(*result.scan_window)
    note = "q is the largest expected false discovery rate among a stage's groups."
    return TableView("scans", caption, result.scans, columns, note)


def overlaps(result: EvaluateResult) -> list[TableView]:
    note = (
        "The Jaccard index is Both over Either. A scan's precision is the share of its removed "
        "anomalies that are removed in the other too."
    )
    views = []
    for number, pair in enumerate(result.overlap.partition_by("first", "second"), 1):
        first, second = pair["first"][0], pair["second"][0]
        columns = {
            **usual("theme"),
            "anomalies": Column("Tested"),
            "removed_first": Column(first, group="Removed in"),
            "removed_second": Column(second, group="Removed in"),
            "intersection": Column("Both", group="Removed in"),
            "union": Column("Either", group="Removed in"),
            "jaccard": Column("Jaccard"),
            "precision_first": Column(first, group="Precision"),
            "precision_second": Column(second, group="Precision"),
            "f1": Column("F1"),
        }
        caption = f"Agreement of {first} and {second} on what is removed. {_exhibit('Table 5')}"
        views.append(TableView(_numbered("overlap", number), caption, pair, columns, note))
    return views


def survivors(result: EvaluateResult) -> TableView | None:
    table, panel = result.survivors, None
    if not table.height:
        return None
    net = {**usual("cost"), "net_alpha": Column("Net alpha, %", below="net_t")}
    columns = {
        "name": Column("Anomaly"),
        "mean": Column("Mean, %", below="mean_t"),
        "alpha": Column("Alpha, %", below="t"),
        **(net if table["cost"].count() else {}),
        **usual("sharpe"),
        "description": Column("Description"),
        "citation": Column("Citation"),
    }
    note = (
        "Means and alphas are in % a month, before costs, with Newey-West t-statistics in "
        f"brackets. Sharpe ratios are annual. {_benchmark(result)} The months are "
        f"{' to '.join(result.scan_window)}, which also chose these anomalies."
    )
    if table["theme"].count():
        table, panel = table.with_columns(pl.col("theme").fill_null(NO_THEME)), "theme"
    where = " in every scan" if result.overlap.height else ""
    caption = f"The anomalies that remain{where}. {_exhibit('Table 6')}"
    return TableView("survivors", caption, table, _filled(table, columns), note, panel=panel)
